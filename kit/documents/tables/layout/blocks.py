"""Where each table of a region starts and ends, and which of its lines are headings."""

import re
from collections import defaultdict
from collections.abc import Container, Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from math import inf

from kit.documents.tables import captions
from kit.documents.tables.headers import PERIOD
from kit.documents.tables.layout.lines import PrintedLine, WordRun
from kit.documents.tables.layout.regions import Region
from kit.documents.tables.values import CLOSER

# In heights of a line.
MAX_ROW_GAP, MAX_SECTION_GAP = 3.2, 7
MAX_HEADING_GAP = 1.6
HEADING_OVERHANG = 6
WIDEST_SPACE = 1.5

SHORT_HEADING = 25
POSTAL_CODE = 5
LONGEST_BULLET = 5
MAX_LABEL_LINES, MAX_LEADING_LINES = 16, 8
MAX_HEADING_LINES = 12
# How far from the middle of the page a centred title may be, as a share of its width.
OFF_CENTRE = 0.025

_NOTE = re.compile(r"\(\w\)|\(\d\d\)|[*†‡]|See .*[Nn]otes|The accompanying")
_SENTENCE = re.compile(r"[a-z\d)]{2} ?\.(?:$| [A-Z])|(?:follows|following\b.*|below):$")
_PERIOD = re.compile(rf"{PERIOD.pattern}|(?i:months|weeks|year)")
_ITEM = re.compile(r"(?i)\b(?:item|note) \d")
_MARK = re.compile(r"[*†‡§]+")


@dataclass(eq=False)
class LineBlock:
    """The lines of one table: headings, then a body."""

    header: list[PrintedLine]
    body: list[PrintedLine]
    first: int
    last: int
    """Its lines in the region, the last excluded."""
    left: float
    edge: float
    """Labels end, and values start, here."""
    bottom: float = 0
    longest: float = 0
    """Where its longest label ends."""
    reach: float = inf
    """No label starts further right. A heading may, though its column's figures have not begun."""
    figures: list[WordRun] = field(default_factory=list)
    words: list[WordRun] = field(default_factory=list)
    """The runs among its values that are not figures."""

    def is_label(self, run: WordRun, line: PrintedLine) -> bool:
        if run.is_figure:
            return run.right < self.edge and run.left - self.left < (self.edge - self.left) / 2
        centred = len(line.runs) == 1 and run.left < self.edge - HEADING_OVERHANG * line.height
        within = run.right <= self.edge + 1 and (centred or run.left < self.reach)
        return within or run.left - self.left < (self.edge - self.left) / 3

    def values(self, line: PrintedLine) -> list[WordRun]:
        """The runs after its label. A label may follow a bullet, or have a wide space in it."""
        runs = line.runs
        count = int(self.is_label(runs[0], line))
        while 0 < count < len(runs) and not runs[count].is_figure and self.is_label(runs[count], line):
            if _stand_apart(runs[count - 1], runs[count], line) and runs[count].left > self.longest:
                break
            count += 1
        return runs[count:]

    def take(self, line: PrintedLine) -> None:
        self.left, self.bottom = min(self.left, line.left), line.bottom
        values = self.values(line)
        if len(values) < len(line.runs):
            self.longest = max(self.longest, line.runs[-len(values) - 1].right)
        for run in values:
            self.edge = min(self.edge, run.left)
            (self.figures if run.is_figure else self.words).append(run)


def overlap(one: WordRun, other: WordRun) -> bool:
    return one.left < other.right and other.left < one.right


def find_blocks(region: Region, furniture: Container[int]) -> Iterator[LineBlock]:
    floor = index = 0
    while index < len(region):
        if _opens_body(region, index) and region[index].start not in furniture:
            block = _body(region, index, furniture)
            _add_header(block, region, floor)
            if _is_table(block):
                yield block
                floor = block.last
            index = block.last
        else:
            index += 1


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
    unlabelled = line.left > below.runs[0].right and not below.runs[0].is_figure
    return not (
        unlabelled and not any("$" in run.text or "," in run.text for run in line.runs if run.is_figure)
    )


def _body(region: Region, first: int, furniture: Container[int]) -> LineBlock:
    line = region[first]
    second = next(
        run
        for before, run in pairwise(line.runs)
        if run.is_figure
        or (run.left - before.right > line.height and len(before.text) > LONGEST_BULLET)
        or run is line.runs[-1]
    )
    if line.runs[0].is_figure and "$" in line.runs[0].text and not line.runs[0].text.count("-"):
        second = line.runs[0]
    block = LineBlock([], [], first, first + 1, line.left, second.left)
    block.take(line)
    for index in range(first + 1, len(region)):
        line, waiting = region[index], region[block.last : index]
        gap = max(below.top - above.bottom for above, below in pairwise(region[block.last - 1 : index + 1]))
        if gap > MAX_SECTION_GAP * line.height or line.start in furniture:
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
        label = line.runs[: len(line.runs) - len(block.values(line))]
        for before, run in pairwise(label):
            if _stand_apart(before, run, line):
                starts[round(run.left)].append(run)
    runs = max(starts.values(), key=len, default=[])
    if len(runs) > max(2, len(block.body) // 5):
        block.edge = block.longest = min(run.left for run in runs)
        block.words += runs


def _stand_apart(before: WordRun, run: WordRun, line: PrintedLine) -> bool:
    return len(before.text) > LONGEST_BULLET and run.left - before.right > WIDEST_SPACE * line.height


def _is_row(line: PrintedLine, block: LineBlock, waiting: list[PrintedLine]) -> bool:
    values = block.values(line)
    if not values:
        return False
    if figures := [run for run in values if run.is_figure]:
        in_line = any(overlap(run, above) for run in figures for above in reversed(block.figures))
        interrupted = any(_crosses(each, block) for each in waiting)
        if len(line.runs) == 1:
            return in_line and not (interrupted and line.text.isdecimal())
        return in_line or (line.has_columns and not interrupted)
    if all(any(overlap(run, above) for above in block.words) for run in values) and not all(
        run.bold for run in values
    ):
        return not waiting or len(values) < len(line.runs)
    if not waiting and all(CLOSER.fullmatch(run.text) and run.text.isalpha() for run in line.runs):
        return line.top - block.bottom < line.height / 3
    # Words or years in place of figures, unless they are the next table's headings.
    headings = all(run.bold or PERIOD.search(run.text) for run in values) or captions.is_scale_note(line.text)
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


def _crosses(line: PrintedLine, block: LineBlock) -> bool:
    return line.right > min((run.digits_left for run in block.figures), default=block.edge) + line.height


def _is_label_line(line: PrintedLine, block: LineBlock, waiting: list[PrintedLine]) -> bool:
    """A heading over some rows, or part of a label."""
    if len(waiting) >= MAX_LABEL_LINES or block.values(line):
        return False
    if not _crosses(line, block):
        return True
    crossing = sum(_crosses(each, block) for each in waiting)
    return crossing < 2 and not _SENTENCE.search(line.text) and not _NOTE.match(line.text)


def _add_header(block: LineBlock, region: Region, floor: int) -> None:
    """Go up past the labels that open the body, then take every line that stands over the values."""
    block.left = min(line.left for line in block.body)
    block.reach = max(block.longest, (block.left + block.edge) / 2)
    body = block.first
    while body > floor and block.first - body < MAX_LEADING_LINES and _leads_body(region, body - 1, block):
        body -= 1
    top = index = body
    while index > floor and body - index < MAX_HEADING_LINES:
        index -= 1
        line = region[index]
        gap = (region[index + 1].top - line.bottom) / line.height
        values = block.values(line)
        is_plain = values and (
            line.has_columns or (_PERIOD.search(line.text) and len(line.text) < SHORT_HEADING)
        )
        if gap > (MAX_ROW_GAP if top == body or is_plain else MAX_HEADING_GAP):
            break
        is_caption = len(line.runs) == 1 and values and captions.is_scale_note(line.text)
        if top < body and is_caption and (_is_centred(line, region) or gap > 1):
            break
        if _is_heading_line(line, block, region) or (
            top == index + 1 < body and _tops(line, region[top], block)
        ):
            top = index
        elif _crosses(line, block) or top - index > 1 or gap > 0.5 or captions.is_title(line.text):
            break
    for index in range(body, block.first):
        line = region[index]
        if _states_scale(line) and (index == body or top == body):
            top, body = index if top == body else top, index + 1
            break
    if top == body:
        body = top = _start_without_headings(block, region, body)
    block.header, block.body, block.first = region[top:body], region[body : block.last], top


def _states_scale(line: PrintedLine) -> bool:
    short = len(line.text) < 30 and not line.text.endswith(":")
    return captions.is_scale_note(line.text) or (short and captions.stated_scale(line.text) is not None)


def _leads_body(region: Region, index: int, block: LineBlock) -> bool:
    line = region[index]
    near = region[index + 1].top - line.bottom < MAX_ROW_GAP * line.height
    prose = len(line.runs) == 1 and _crosses(line, block) and _SENTENCE.search(line.text)
    values = block.values(line)
    # A cell of words may wrap upwards from the first row.
    wraps = region[index + 1].top - line.bottom < line.height / 3 and not any(
        run.bold or any(overlap(run, figure) for figure in block.figures) for run in values
    )
    in_words = wraps and all(any(overlap(run, words) for words in block.words) for run in values)
    return near and (in_words or not values) and not prose


def _start_without_headings(block: LineBlock, region: Region, highest: int) -> int:
    """With no headings to mark the top, only the lines close above the first figures belong."""
    first = block.first
    while first > highest:
        line = region[first - 1]
        tight = region[first].top - line.bottom < 0.8 * line.height
        if not tight or _crosses(line, block) or _SENTENCE.search(line.text) or captions.is_title(line.text):
            break
        first -= 1
    return first


def _tops(line: PrintedLine, below: PrintedLine, block: LineBlock) -> bool:
    """Whether it is the first line of one column's long heading."""
    close = below.top - line.bottom < line.height / 4 and abs(line.height - below.height) < line.height / 10
    beneath = [run for run in block.values(below) if overlap(run, line.runs[0])]
    return close and len(beneath) == 1 < len(below.runs) and line.left > block.reach


def _is_heading_line(line: PrintedLine, block: LineBlock, region: Region) -> bool:
    values = block.values(line)
    if not values or (len(values) < len(line.runs) and not line.has_columns):
        return False
    if len(line.runs) > 1 and line.has_columns:
        return True
    if captions.is_title(line.text):
        return False
    if not _is_centred(line, region):
        return True
    well_right = line.left > block.edge + (max(each.right for each in block.body) - block.edge) / 8
    is_short = len(line.text) < SHORT_HEADING or captions.is_scale_note(line.text)
    return line.left > block.edge and (well_right or is_short or bool(PERIOD.search(line.text)))


def _is_centred(line: PrintedLine, region: Region) -> bool:
    left, right = min(each.left for each in region), max(each.right for each in region)
    return abs((line.left + line.right) - (left + right)) / 2 < OFF_CENTRE * (right - left)


def _is_table(block: LineBlock) -> bool:
    rows = [line for line in block.body if any(run.is_figure for run in block.values(line))]
    if len(rows) == 1:
        # A cover page sets a postal code beside an address.
        is_amount = any(not run.text.isdecimal() or len(run.text) < POSTAL_CODE for run in block.figures)
        return is_amount and sum(len(line.runs) for line in block.header) > 1
    # In justified prose, figures also stand between wide gaps, but not under one another.
    aligned = sum(
        any(other is not run and overlap(run, other) for other in block.figures) for run in block.figures[:20]
    )
    return 2 * aligned > len(block.figures[:20]) and not _is_contents(block)


def _is_contents(block: LineBlock) -> bool:
    pages = [run.text for run in block.figures if run.right > max(each.left for each in block.figures)]
    if len(pages) < 0.8 * len(block.figures) or not all(
        re.fullmatch(r"\d{1,3}(?:[-–]\d+)?|N/?A|—", page) for page in pages
    ):
        return False
    heading = " ".join(line.text for line in block.header).lower()
    numbers = [int(page) for page in pages if page.isdecimal()]
    rising = sum(map(int.__le__, numbers, numbers[1:]))
    unheaded = (
        not heading or "contents" in heading or _ITEM.search(" ".join(line.text for line in block.body))
    )
    return "page" in heading or (bool(unheaded) and rising >= 0.8 * (len(numbers) - 1))
