"""Tables of words alone. With no figures to show them, they need headings that are bold or underlined."""

from collections.abc import Container, Iterator

from kit.documents.tables.layout.block import LONGEST_BULLET, MAX_ROW_GAP, LineBlock, overlap
from kit.documents.tables.layout.lines import PrintedLine
from kit.documents.tables.layout.regions import Region

MIN_ROWS = 2
MOST_ROWS = 0.8
# In characters.
LONGEST_HEADING = 60


def worded_blocks(region: Region, floor: int, last: int, furniture: Container[int]) -> Iterator[LineBlock]:
    """Those among the lines from `floor` to `last`."""
    first = floor
    while first < last - MIN_ROWS:
        top, end = region[first], first + 1
        if _is_headings(top) and top.start not in furniture:
            while (
                end < last
                and _is_row(region[end], region[end - 1], top)
                and region[end].start not in furniture
            ):
                end += 1
            # The last lines may be the heading of what follows.
            while (
                end > first and region[end - 1].right < top.runs[1].left and region[end - 1].text[0].isupper()
            ):
                end -= 1
        body = region[first + 1 : end]
        full = [line for line in body if len(line.runs) == len(top.runs)]
        if sum(map(_is_whole, full)) >= max(MIN_ROWS, MOST_ROWS * len(full)):
            edge = min(line.runs[1].left for line in (top, *full))
            start = first - (first > floor and any(run.text[0].islower() for run in top.runs))
            block = LineBlock(region[start : first + 1], body, start, end, top.left, edge)
            for line in body:
                block.take(line)
            yield block
            first = floor = end
        else:
            first += 1


def _is_whole(line: PrintedLine) -> bool:
    """Columns of prose have lines that start or stop in the middle of a sentence."""
    return not any(run.bold or run.text[0].islower() or run.text.endswith(",") for run in line.runs[1:])


def _is_headings(line: PrintedLine) -> bool:
    if len(line.runs) < 2:
        return False
    marked = all(run.bold for run in line.runs) or len(line.rules) == len(line.runs)
    is_contents = line.runs[-1].text.lower().startswith("page")
    worded = not is_contents and all(
        run.text[0].isalpha() and len(run.text) < LONGEST_HEADING for run in line.runs
    )
    return marked and worded and line.has_columns and max(len(run.text) for run in line.runs) > LONGEST_BULLET


def _is_row(line: PrintedLine, above: PrintedLine, top: PrintedLine) -> bool:
    """Each of its runs reaches under one heading at most, and under its own if the row is full."""
    if line.top - above.bottom > MAX_ROW_GAP * line.height or _is_headings(line):
        return False
    under = [[at for at, heading in enumerate(top.runs) if overlap(heading, run)] for run in line.runs]
    if len(line.runs) == len(top.runs):
        return all(own in ([], [at]) for at, own in enumerate(under))
    is_close = line.top - above.bottom < line.height / 2
    return all(len(own) < 2 for own in under) and (is_close or line.has_columns)
