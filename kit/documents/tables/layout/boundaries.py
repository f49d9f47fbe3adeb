"""Where each table of a region starts and ends."""

import re
from collections import defaultdict
from collections.abc import Container, Iterator
from itertools import filterfalse, groupby, pairwise

from kit.documents.dates import YEAR
from kit.documents.tables import captions
from kit.documents.tables.headers import PERIOD
from kit.documents.tables.layout.bands import Band
from kit.documents.tables.layout.block import (
    COMMENT_WORDS,
    MAX_ROW_GAP,
    SENTENCE,
    SHORT_HEADING,
    LineBlock,
    crosses,
    is_bullet,
    overlap,
    stand_apart,
)
from kit.documents.tables.layout.lines import PrintedLine, is_unit_price
from kit.documents.tables.layout.listings import is_listing
from kit.documents.tables.layout.overleaf import is_last_row
from kit.documents.tables.layout.regions import Region
from kit.documents.tables.layout.tops import add_header
from kit.documents.tables.layout.worded import worded_blocks
from kit.documents.tables.values import CLOSER

# In heights of a line.
MAX_SECTION_GAP = 7
MAX_PARAGRAPH_GAP = 1.5
MAX_LABEL_LINES = 16
MIN_ROWS_OF_YEARS = 4
POSTAL_CODE = 5
# In words.
LONG_LABEL = 6

_NOTE = re.compile(r"\(\w\)|\(\d\d\)|[*†‡]|See .*[Nn]otes|The accompanying")
_STATEMENT = re.compile(r"^[A-Z].*(?: [a-z]{3,}){3}\.$")
_DATED = re.compile(r"(?i)\d|\bend(?:ed|ing)\b")
_YEAR = re.compile(rf"{YEAR}(?:$| \()")
_MARK = re.compile(r"[*†‡§]+")


def find_blocks(region: Region, furniture: Container[int], carried: list[Band]) -> Iterator[LineBlock]:
    """`carried` has the columns of a table that ended the page before."""
    return filterfalse(is_listing, _blocks(region, furniture, carried))


def _blocks(region: Region, furniture: Container[int], carried: list[Band]) -> Iterator[LineBlock]:
    _count_years_as_figures(region)
    floor = index = 0
    while index < len(region):
        if _opens_body(region, index) and not _is_furniture(region[index], furniture):
            block = _body(region, index, furniture)
            add_header(block, region, floor)
            if _is_table(block) or is_last_row(block, carried, region, furniture):
                yield from worded_blocks(region, floor, block.first, furniture)
                yield block
                floor = block.last
            index = block.last
        else:
            index += 1
    yield from worded_blocks(region, floor, len(region), furniture)


def _count_years_as_figures(region: Region) -> None:
    """Years head columns, but not when line after line has a plain label and nothing else."""
    years = [[run for run in line.runs[1:] if _YEAR.match(run.text)] for line in region]
    are_rows = [
        bool(own) and line.has_columns and not line.runs[0].bold
        for line, own in zip(region, years, strict=True)
    ]
    for is_row, group in groupby(range(len(region)), are_rows.__getitem__):
        rows = list(group)
        plain = [at for at in rows if len(years[at]) == len(region[at].runs) - 1]
        if is_row and len(plain) >= MIN_ROWS_OF_YEARS:
            for run in (run for at in rows for run in years[at]):
                run.is_figure = True


def _is_furniture(line: PrintedLine, furniture: Container[int]) -> bool:
    """A year that labels a page's first row looks like a page number, but has an amount beside it."""
    return line.start in furniture and not any(run.is_figure and "," in run.text for run in line.runs)


def _has_figures(line: PrintedLine) -> bool:
    """Among words, "(1)" more likely marks a footnote."""
    figures = [run.text for run in line.runs[1:] if run.is_figure]
    among_words = len(figures) < len(line.runs) - 1
    return any(not (_MARK.fullmatch(text) or (among_words and _NOTE.fullmatch(text))) for text in figures)


def _opens_body(region: Region, index: int) -> bool:
    line = region[index]
    if not (line.has_columns and _has_figures(line)):
        return False
    # Such as "10%" and "20%" over a sensitivity table.
    below = region[index + 1] if index + 1 < len(region) else line
    is_beside_label = any(
        each.right < line.left and abs(each.top - line.top) < 0.75 * line.height
        for each in region[max(0, index - 1) : index + 2]
    )
    unlabelled = line.left > below.runs[0].right and not (below.runs[0].is_figure or is_beside_label)
    return not (
        unlabelled and not any("$" in run.text or "," in run.text for run in line.runs if run.is_figure)
    )


def _body(region: Region, first: int, furniture: Container[int]) -> LineBlock:
    line = region[first]
    second = next(
        run
        for before, run in pairwise(line.runs)
        if run.is_figure
        or (run.left - before.right > line.height and not is_bullet(before))
        or run is line.runs[-1]
    )
    if line.runs[0].is_figure and "$" in line.runs[0].text and not line.runs[0].text.count("-"):
        second = line.runs[0]
    block = LineBlock([], [], first, first + 1, line.left, second.left)
    block.take(line)
    for index in range(first + 1, len(region)):
        line, waiting = region[index], region[block.last : index]
        gap = max(below.top - above.bottom for above, below in pairwise(region[block.last - 1 : index + 1]))
        if gap > MAX_SECTION_GAP * line.height or _is_furniture(line, furniture):
            break
        if _is_row(line, block, waiting):
            if gap > MAX_ROW_GAP * line.height and not _fills_columns(line, block):
                break
            block.take(line)
            block.last = index + 1
        elif not _is_label_line(line, block, waiting):
            break
    # The last label may run on below its figures.
    for line in region[block.last : block.last + 3]:
        tight = line.top - region[block.last - 1].bottom < line.height / 2
        if not (
            tight
            and line.right < block.edge
            and (line.text[0].islower() or line.left > region[block.last - 1].left + 1)
            and not _NOTE.match(line.text)
        ):
            break
        block.last += 1
    block.body = region[first : block.last]
    _part_descriptions(block)
    return block


def _fills_columns(line: PrintedLine, block: LineBlock) -> bool:
    figures = [run for run in line.runs[1:] if run.is_figure]
    return len(figures) > 1 and all(any(overlap(run, above) for above in block.figures) for run in figures)


def _part_descriptions(block: LineBlock) -> None:
    """A column of words that the first rows left empty was taken for part of the labels."""
    starts = defaultdict(list)
    for line in block.body:
        for before, run in pairwise(block.label(line)):
            if stand_apart(before, run, line):
                starts[round(run.left)].append(run)
    runs = max(starts.values(), key=len, default=[])
    if len(runs) > max(2, len(block.body) // 5):
        block.edge = block.longest = min(run.left for run in runs)
        block.words += runs


def _is_row(line: PrintedLine, block: LineBlock, waiting: list[PrintedLine]) -> bool:
    values = block.values(line)
    # A note such as "*  Not meaningful" reads as figures, but stands where the labels do.
    if not values or (line.runs[0].is_figure and line.right < block.longest):
        return False
    if figures := [run for run in values if run.is_figure or is_unit_price(run.text)]:
        in_line = any(overlap(run, above) for run in figures for above in reversed(block.figures))
        interrupted = any(crosses(each, block) for each in waiting)
        if len(line.runs) == 1:
            return in_line and not (interrupted and line.text.isdecimal())
        return in_line or (line.has_columns and not interrupted)
    # A label that is centred in a tall row stands a little above its values.
    beside = [each for each in waiting[-1:] if each.bottom > line.top + line.height / 4]
    if block.has_worded_amounts(line, *beside) and not any(crosses(each, block) for each in waiting):
        return all(any(overlap(run, above) for above in block.figures) for run in values)
    if block.is_comment(line) and not waiting:
        return line.top - block.bottom < MAX_PARAGRAPH_GAP * line.height
    if all(any(overlap(run, above) for above in block.words) for run in values) and not all(
        run.bold for run in values
    ):
        return len(values) < len(line.runs) or (not waiting and line.top - block.bottom < line.height / 2)
    in_words = [run for run in values if not run.bold and any(overlap(run, above) for above in block.words)]
    if len(values) < len(line.runs) and len(in_words) >= max(2, len(values) - 1):
        return True
    if not waiting and all(CLOSER.fullmatch(run.text) and run.text.isalpha() for run in line.runs):
        return line.top - block.bottom < line.height / 3
    # Words or years in place of figures, unless they are the next table's headings.
    headings = all(run.bold or PERIOD.search(run.text) for run in values) or captions.is_scale_note(line.text)
    label = line.runs[0]
    if len(label.words) >= LONG_LABEL and not (
        label.bold or _DATED.search(label.text) or captions.stated_scale(label.text)
    ):
        headings = False
    in_line = all(sum(overlap(run, above) for above in block.figures[-40:]) for run in values)
    return (
        len(values) < len(line.runs)
        and line.has_columns
        and in_line
        and not headings
        and not waiting
        and line.runs[0].right < block.edge
        and all(len(run.text) < SHORT_HEADING for run in values)
        and line.top - block.bottom < line.height
    )


def _is_label_line(line: PrintedLine, block: LineBlock, waiting: list[PrintedLine]) -> bool:
    """A heading over some rows, or part of a label."""
    if len(waiting) >= MAX_LABEL_LINES or block.values(line):
        return False
    if _STATEMENT.search(line.text) and line.top - block.bottom > 0.8 * line.height and not waiting:
        return False
    # A sentence that ends with a scale, or stands apart, introduces the next table.
    words = " ".join(each.text for each in (*waiting, line))
    first = (waiting or [line])[0]
    is_apart = first.top - block.bottom > line.height or crosses(first, block)
    introduces = (words.endswith("):") and captions.stated_scale(words)) or (
        is_apart and words.endswith("follows:")
    )
    if introduces and len(words.split()) > COMMENT_WORDS:
        return False
    if not crosses(line, block):
        return True
    crossing = sum(crosses(each, block) for each in waiting)
    return crossing < 2 and not SENTENCE.search(line.text) and not _NOTE.match(line.text)


def _is_table(block: LineBlock) -> bool:
    rows = [line for line in block.body if any(run.is_figure for run in block.values(line))]
    if len(rows) == 1:
        # A cover page sets a postal code beside an address.
        is_amount = any(not run.text.isdecimal() or len(run.text) < POSTAL_CODE for run in block.figures)
        return is_amount and sum(len(line.runs) for line in block.header) > (len(block.body) == 1)
    # In justified prose, figures also stand between wide gaps, but not under one another.
    aligned = sum(
        any(other is not run and overlap(run, other) for other in block.figures) for run in block.figures[:20]
    )
    is_headed = any(len(line.runs) > 2 for line in block.header)
    return 2 * aligned > len(block.figures[:20]) or (is_headed and aligned > 0)
