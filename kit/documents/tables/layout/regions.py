"""A page as regions that are each read from the top down, where it has columns or tables side by side."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby

from kit.documents.pdf import Word
from kit.documents.tables.layout.lines import PrintedLine, WordRun, printed_lines
from kit.documents.tables.layout.row_groups import with_spanning_cells

MIN_LINES = 3
MAX_COLUMNS = 4
# A column takes at least this share of the page's width.
NARROWEST = 0.22
PROSE_WORDS = 6
MOST = 0.7

Region = list[PrintedLine]
Side = list[list[WordRun]]


def regions(words: list[Word], text: str, splits: int = MAX_COLUMNS - 1) -> list[Region]:
    lines = with_spanning_cells(printed_lines(words, text))
    for gutter in _gutters(lines) if splits else ():
        for stretch in _clear_stretches(lines, gutter):
            first, last = _without_wide_rows(lines, *stretch, gutter)
            left, right = _sides(lines[first:last], gutter)
            if _are_columns(left, right) or (
                stretch == (first, last)
                and not _amid_rows(lines, first, last)
                and _are_two_tables(left, right, gutter)
                and not _share_rows(lines[max(0, first - 1) : last], gutter)
            ):
                top = lines[first - 1].bottom if first else float("-inf")
                bottom = lines[last].top if last < len(lines) else float("inf")
                parts: list[list[Word]] = [[], [], [], []]
                for word in words:
                    middle = (word.top + word.bottom) / 2
                    parts[0 if middle < top else 3 if middle > bottom else 1 + (word.left > gutter)].append(
                        word
                    )
                return [region for part in parts if part for region in regions(part, text, splits - 1)]
    return [lines] if lines else []


def _is_worded(run: WordRun) -> bool:
    return not run.is_figure and sum(map(str.isalpha, run.text[:12])) > 3


def _gutters(lines: list[PrintedLine]) -> list[float]:
    """Just left of where many runs of words start, away from the margins."""
    if not lines:
        return []
    left, right = min(line.left for line in lines), max(line.right for line in lines)
    margin = NARROWEST * (right - left)
    starts = Counter(
        round(run.left)
        for line in lines
        for run in line.runs
        if left + margin < run.left < right - margin and _is_worded(run)
    )
    return sorted(start - 1.0 for start, times in starts.most_common(6) if times > 1)


def _clear_stretches(lines: list[PrintedLine], gutter: float) -> Iterator[tuple[int, int]]:
    first = 0
    for crossed, group in groupby(any(run.left <= gutter < run.right for run in line.runs) for line in lines):
        last = first + len(list(group))
        if not crossed and last - first >= MIN_LINES:
            yield first, last
        first = last


def _without_wide_rows(lines: list[PrintedLine], first: int, last: int, gutter: float) -> tuple[int, int]:
    """A table as wide as the page may have rows that leave the gutter clear, above or below the columns."""
    flush, wide = [], []
    for index, line in enumerate(lines[first:last], first):
        if run := next((run for run in line.runs if run.left > gutter), None):
            if run.is_figure and run is not line.runs[0]:
                wide.append(index)
            elif run.left < gutter + 3 * line.height:
                flush.append(index)

    def widest_gap(after: int, until: int) -> int:
        return max(range(after + 1, until + 1), key=lambda index: lines[index].top - lines[index - 1].bottom)

    if flush and (above := [index for index in wide if index < flush[0]]):
        first = widest_gap(above[-1], flush[0])
    if flush and (below := [index for index in wide if index > flush[-1] + 1]):
        last = widest_gap(flush[-1], below[0])
    return first, last


def _amid_rows(lines: list[PrintedLine], first: int, last: int) -> bool:
    """Whether rows that cross the gutter go on right above or below, and so show one wide table."""
    return any(
        line.has_columns and line.runs[-1].is_figure and lines[at].top - lines[at - 1].bottom < line.height
        for at, outer in ((first, first - 1), (last, last))
        if 0 < at < len(lines) and (line := lines[outer])
    )


def _sides(lines: list[PrintedLine], gutter: float) -> tuple[Side, Side]:
    left = [runs for line in lines if (runs := [run for run in line.runs if run.left <= gutter])]
    right = [runs for line in lines if (runs := [run for run in line.runs if run.left > gutter])]
    return left, right


def _are_columns(left: Side, right: Side) -> bool:
    """A table is written row by row, and a page column by column."""
    if min(len(left), len(right)) < 2 or 2 * sum(_is_worded(runs[0]) for runs in right) < len(right):
        return False
    order = sorted((runs[0].start, side) for side, each in enumerate((left, right)) for runs in each)
    turns = len(list(groupby(side for _, side in order)))
    prose = [sum(len(runs[0].words) >= PROSE_WORDS for runs in side) for side in (left, right)]
    labels = [len(_labels(side)) for side in (left, right)]
    in_order = turns <= 2 + min(len(left), len(right)) // 4 + 2 * (len(order) > 12)
    # The wrapped headings of a table are also written one after another.
    return in_order and bool(prose[1] or labels[1]) and max(*prose, min(labels)) >= MIN_LINES


def _are_two_tables(left: Side, right: Side, gutter: float) -> bool:
    """Rather than one with a column of words, which tend to repeat, or not to be flush left."""
    for side in (left, right):
        labels = _labels(side)
        described = sum(len(runs) > 2 and _is_worded(runs[1]) for runs in side)
        if len(labels) < max(2, len(side) / 3) or described > 1:
            return False
        if len({label.text for label in labels}) < MOST * len(labels):
            return False
    flush = [
        label.left - gutter < 2 * (label.words[0].bottom - label.words[0].top) for label in _labels(right)
    ]
    # After a name and an age comes more of the same row.
    has_amounts = any(runs[-1].is_figure and len(runs[-1].text) > 2 for runs in left)
    return has_amounts and sum(flush) > MOST * len(flush)


def _share_rows(lines: list[PrintedLine], gutter: float) -> bool:
    """Whether a column of words parts two groups of figures, in rows that all run right across.

    Two tables with as many rows as each other have the same headings or labels, or a total each.
    """
    rows = [line for line in lines if line.has_columns and any(run.is_figure for run in line.runs)]
    left, right = _sides(rows, gutter)
    if not len(left) == len(right) == len(rows) > 0:
        return False
    if all(any(runs[0].text.lower().startswith("total") for runs in side) for side in (left, right)):
        return False
    if 2 * sum(one[0].text == other[0].text for one, other in zip(left, right, strict=True)) > len(rows):
        return False
    above = [line for line in lines[: lines.index(rows[0])] if line.has_columns]
    headings = []
    for side, runs_above in zip((left, right), _sides(above, gutter), strict=True):
        start = min((run.left for runs in side for run in runs[1:] if run.is_figure), default=gutter)
        headings.append([run.text for runs in runs_above for run in runs if run.right > start])
    return headings[0] != headings[1] or any(runs[0].is_figure for runs in right)


def _labels(side: Side) -> list[WordRun]:
    return [runs[0] for runs in side if not runs[0].is_figure and runs[-1].is_figure]
