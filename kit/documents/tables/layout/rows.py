"""The rows of a table's body, each with the whole of a label that wraps."""

import re
from dataclasses import dataclass, field
from itertools import groupby, pairwise, zip_longest
from math import inf
from statistics import median
from typing import NamedTuple

from kit.documents.tables.grid import Cell, Row
from kit.documents.tables.layout.bands import Band, band_of
from kit.documents.tables.layout.block import LineBlock
from kit.documents.tables.layout.lines import PrintedLine, WordRun, is_unit_price, joined_text
from kit.documents.tables.layout.strokes import Strokes
from kit.documents.tables.values import MARKS, interpret, is_symbol

DANGLING = re.compile(
    r"(?:[,;&/]|(?:\S|\d )[–—-]"
    r"|\b(?:and|or|of|for|to|in|on|at|by|from|with|the|an|net of|before|after|under|per|than"
    r"|including|excluding|less|into|upon|used|provided|attributable|related|due|vs\.?))$"
)
_TRAILING_MARKS = re.compile(
    rf"(?:(?<=[\w)%:.]){MARKS}+,?|(?:(?<=[a-z]{{2}}[a-z)])|(?<= [A-Z][a-z]{{2}}))\d(?:,\d)*)(?=:?$)"
)
_INNER_MARK = re.compile(r"(?<=[A-Za-z]{3})\(\d\)|(?<=[a-z]{2}[a-z)])\d(?:,\d)+\b")
_DAY_ALONE = re.compile(r"(?i)(?:.*\bended|at|as of) [a-z]+ \d\d?,")
_PLURAL = re.compile(r"\w\(s\)$")
# Lines of one label are closer than rows are, by at least this share.
TIGHTER = 0.92
MOST_ROWS = 0.75


@dataclass(slots=True)
class _DraftRow:
    """A row, while its lines are gathered."""

    lines: list[PrintedLine]
    label: list[WordRun]
    values: dict[int, list[WordRun]] = field(default_factory=dict)

    def absorb(self, below: "_DraftRow") -> None:
        self.lines += below.lines
        self.label += below.label
        for column, runs in below.values.items():
            self.values.setdefault(column, []).extend(runs)

    @property
    def has_figures(self) -> bool:
        return any(map(_has_amount, self.values.values()))


def _has_amount(runs: list[WordRun]) -> bool:
    return any(run.is_figure for run in runs) or is_unit_price(joined_text(runs))


class _Habits(NamedTuple):
    """How one table is set."""

    pitch: float
    """From one row of figures to the next."""
    hangs: list[float]
    """How far the second line is set in, for the labels that plainly wrap."""
    leading: float
    """The widest gap between two lines of a cell that is drawn whole."""


def body_rows(block: LineBlock, bands: list[Band], strokes: Strokes) -> list[Row]:
    drafts = [_draft(line, block, bands) for line in block.body]
    pitches = [
        below.lines[0].top - above.lines[0].bottom + below.lines[0].height
        for above, below in pairwise(drafts)
        if above.has_figures and below.has_figures
    ]
    hangs = [
        below.label[0].left - above.label[0].left
        for above, below in pairwise(drafts)
        if above.label
        and below.label
        and not above.label[0].text[0].islower()
        and below.label[0].text[0].islower()
    ]
    habits = _Habits(median(pitches) if pitches else 0.0, hangs, _leading(block))
    drafts = _with_whole_comments(drafts, by_cell=habits.leading < inf)
    is_striped = _is_striped(drafts, strokes)
    rows = drafts[:1]
    for draft, following in zip_longest(drafts[1:], drafts[2:]):
        is_full = rows[-1].has_figures or (rows[-1].label and rows[-1].values and not draft.label)
        opens_next = is_full and following and _opens(rows[-1], draft, following)
        drawn = _share_stripe(rows[-1], draft, strokes) if is_striped else None
        if drawn or (drawn is None and not opens_next and _runs_on(rows[-1], draft, block, habits)):
            rows[-1].absorb(draft)
        else:
            rows.append(draft)
    return [row for draft in rows if (row := _row(draft, block))]


def _with_whole_comments(drafts: list[_DraftRow], *, by_cell: bool) -> list[_DraftRow]:
    """Lines of words alone end the cell above if they end a sentence, or are drawn before the next row."""
    groups = [
        list(group) for _, group in groupby(drafts, lambda draft: not (draft.label or draft.has_figures))
    ]
    rows: list[_DraftRow] = []
    for group, following in zip_longest(groups, groups[1:]):
        is_rest = rows and not (group[0].label or group[0].has_figures)
        if is_rest and all(draft.values.keys() <= rows[-1].values.keys() for draft in group):
            limit = following[0].lines[0].start if following else inf
            has_ended = group[-1].lines[0].text.endswith(".")
            is_plain = has_ended or (by_cell and (not following or following[0].label))
            while group and is_plain and group[0].lines[0].start < limit:
                rows[-1].absorb(group.pop(0))
        rows += group
    return rows


def _leading(block: LineBlock) -> float:
    words = (pair for line in block.body for run in line.runs if run.wraps for pair in pairwise(run.words))
    return max((after.top - word.bottom for word, after in words if after.left < word.left), default=inf)


def _is_striped(drafts: list[_DraftRow], strokes: Strokes) -> bool:
    """Whether shading or a stroke parts nearly every row of figures from the next label."""
    parted = [
        strokes.part(above.label[-1], below.label[0])
        for above, below in pairwise(drafts)
        if above.has_figures and above.label and below.label
    ]
    return sum(parted) >= max(1, MOST_ROWS * len(parted))


def _share_stripe(above: _DraftRow, below: _DraftRow, strokes: Strokes) -> bool | None:
    """None if the words and the stripes do not agree."""
    if not (above.label and below.label) or (above.has_figures and below.has_figures):
        return None
    last, following = above.label[-1], below.label[0]
    if strokes.part(last, following):
        return None if following.text.lstrip("(")[:1].islower() or DANGLING.search(last.text) else False
    close = following.words[0].top - last.words[-1].bottom < below.lines[0].height / 3
    return (close and last.bold == following.bold and not last.text.endswith(":")) or None


def _draft(line: PrintedLine, block: LineBlock, bands: list[Band]) -> _DraftRow:
    draft = _DraftRow([line], block.label(line))
    values = [run for run in block.values(line) if not is_symbol(run.text)]
    # A full row of figures needs no lining up, and may be set a little off the rest.
    is_full = len(values) == len(bands) and all(run.is_figure for run in values)
    for at, run in enumerate(values):
        draft.values.setdefault(at if is_full else band_of(run, bands), []).append(run)
    return draft


def _opens(above: _DraftRow, draft: _DraftRow, following: _DraftRow) -> bool:
    """Whether a line with no figures starts the next row, rather than ends the last one."""
    line, below = draft.lines[0], following.lines[0]
    if draft.has_figures or (draft.label and draft.label[0].text[0].islower()):
        return False
    nearer = below.top - line.bottom < line.top - above.lines[-1].bottom - line.height / 10
    return nearer or bool(draft.label and following.label and following.label[0].text[0].islower())


def _runs_on(above: _DraftRow, below: _DraftRow, block: LineBlock, habits: _Habits) -> bool:
    upper, lower = above.lines[-1], below.lines[0]
    gap = (lower.top - upper.bottom) / lower.height
    figures = [
        {column for column, runs in draft.values.items() if _has_amount(runs)} for draft in (above, below)
    ]
    if gap > 0.75 or figures[0] & figures[1]:
        return False
    # Figures that are centred on a label of two lines overlap both.
    if gap < -0.25:
        return True
    if not below.label:
        return not below.has_figures or (not above.has_figures and not upper.text.endswith(":"))
    if not above.has_figures and above.values and (not above.label or gap < 0.25 or not block.figures):
        # Only a wrapped cell of words fills some columns and none with figures.
        goes_on = not below.values and below.label[0].text[0].islower()
        return (
            not above.label
            or goes_on
            or all(
                below.values.get(column, [])[:1]
                and not below.values[column][0].is_figure
                and below.values[column][0].text[0].islower()
                for column in above.values
            )
        )
    if not above.label or (above.has_figures and below.has_figures):
        return False
    tighter = lower.top - upper.bottom + lower.height < TIGHTER * habits.pitch
    return _label_wraps(above, below, block, tighter, habits)


def _label_wraps(
    above: _DraftRow, below: _DraftRow, block: LineBlock, tighter: bool, habits: _Habits
) -> bool:
    last, following = above.label[-1], below.label[0]
    ending, opening = last.text, following.text
    whole = " ".join(run.text for run in above.label)
    unfinished = bool(DANGLING.search(ending.lower())) or whole.count("(") > whole.count(")")
    if (ending.endswith(":") and not unfinished) or (_DAY_ALONE.fullmatch(whole) and opening[0].isalpha()):
        return False
    room = block.edge - last.right
    first_word = following.words[0].right - following.words[0].left
    height = below.lines[0].height
    # A line wraps only if the next word would have made it the longest.
    would_fit = last.right + first_word + height / 2 < min(block.longest, block.edge)
    is_full = -height < room < first_word + 2.5 * height and not would_fit
    is_long = -height < room < 0.4 * (block.edge - block.left)
    if above.has_figures:
        # What follows a row's figures is more often the next heading.
        return (
            unfinished
            or (opening[0].islower() and (is_long or tighter))
            or (tighter and is_long and not opening.endswith(":") and last.bold == following.bold)
        )
    if opening.isdecimal() and not is_long:
        return False
    if unfinished or (opening[0].islower() and not re.match(r"\w[A-Z.)]", opening)):
        return True
    if opening in ("Basic", "Diluted") and len(below.label) == 1 and ending[-1] not in "-–—":
        return False
    hang = following.left - above.label[0].left
    if following.words[0].top - last.words[-1].bottom > habits.leading + height / 4:
        return False
    hangs_alike = not habits.hangs or any(abs(hang - each) < height / 4 for each in habits.hangs)
    same_style = hangs_alike and last.bold == following.bold and ending.isupper() == opening.isupper()
    return same_style and (
        is_full
        or (tighter and opening[0] == "(")
        or (is_long and (tighter or opening[0] in "($" or opening[0].isdigit()))
    )


def runs_into(upper: str, lower: str) -> bool:
    """Whether the words over the labels go on in the next line."""
    unfinished = upper.count("(") > upper.count(")") or upper.lower().endswith(("ended", "ending"))
    return unfinished or lower[0].islower()


def _row(draft: _DraftRow, block: LineBlock) -> Row:
    row = [cell_of(runs, column + 1, column + 2) for column, runs in sorted(draft.values.items())]
    if draft.label:
        row.insert(0, cell_of(draft.label, 0, 1))
        row[0].indent = draft.label[0].left - block.left
    return row


def cell_of(runs: list[WordRun], first: int, last: int) -> Cell:
    text = joined_text(runs)
    cell = Cell(text, first, last, min(run.start for run in runs), max(run.end for run in runs))
    cell.bold, cell.footnote = all(run.bold for run in runs), "".join(run.footnote for run in runs)
    if not runs[0].is_figure and (marks := _TRAILING_MARKS.search(text)) and not _PLURAL.search(text):
        cell.text, cell.footnote = (
            text[: marks.start()] + text[marks.end() :],
            marks[0].strip(" ,") + cell.footnote,
        )
    if not runs[0].is_figure and (inner := _INNER_MARK.findall(cell.text)):
        cell.text, cell.footnote = _INNER_MARK.sub("", cell.text), "".join(inner) + cell.footnote
    interpret(cell)
    return cell
