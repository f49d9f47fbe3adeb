"""Finding a table's row again in a later file, where no tag says which it is."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from kit.analysis.figures.cells import CellFigure
from kit.analysis.figures.figure import SourceFigure
from kit.analysis.figures.places import FileFigures
from kit.analysis.memos.calculations import DISTINCTIVE_DIGITS
from kit.analysis.memos.staleness.passages import terms
from kit.documents.dates import MONTH
from kit.documents.fiscal import PERIOD_WORD
from kit.documents.furniture import ENDS_IN_FIGURE
from kit.documents.numerals import DIGIT_RUN, SCALE_WORD

MOST_MENTIONS = 300
TABLES_READ = 3
SURROUNDINGS = 600
CAPTION_LINES = 2
# A label may start on the line above its figures.
WRAPPED = 40
ALIKE = 0.5
_VAGUE = terms("total other net")
_FOOTNOTE = re.compile(r"\(\w\)|\((?i:notes?) [^)]*\)")
_SAYS_WHEN = re.compile(
    rf"(?i)\b(?:{MONTH}|{PERIOD_WORD}|end|as|of|at|in|{SCALE_WORD}s?|dollars|amounts?|unaudited"
    r"|except|per|share|data)\b"
)


class _Setting(NamedTuple):
    """The words over a row's table, and those on both sides of the row."""

    caption: frozenset[str]
    words: frozenset[str]


def same_row(cell: CellFigure, file: FileFigures) -> list[SourceFigure]:
    """The figures of that row, in the columns that differ from the cell's only by their period."""
    own_text, text = cell._table.document.text, file.document.text
    if not (label := _label_pattern(cell.row_label)):
        return []
    own_rows = {row: _around(own_text, row) for row in _rows(label, own_text)}
    if (own := next((row for row in own_rows if row[0] <= cell.span[0] < row[1]), None)) is None:
        return []
    rows = {row: _around(text, row) for row in _rows(label, text)}
    for row in sorted(rows, key=lambda row: -_likeness(rows[row], own_rows[own]))[:TABLES_READ]:
        # Each segment may have a table with the same labels, so the likeness must hold both ways.
        twins = [other for other in own_rows if _digits(own_text, other) == _digits(own_text, own)]
        if max(own_rows, key=lambda other: _likeness(own_rows[other], rows[row])) not in twins:
            continue
        if found := [figure for figure in file.within(*row) if _is_like(cell, figure)]:
            return found
    return []


def is_printed_again(cell: CellFigure, file: FileFigures) -> bool:
    """Whether its digits stand anywhere just after the words of its label."""
    text, label = file.document.text, _named(cell.row_label)
    digits = "".join(_digits(cell._table.document.text, cell.span)[:1])
    places = re.finditer(rf"{re.escape(digits)}(?<![\d.,]{re.escape(digits)})(?![.,]?\d)", text)
    line_starts = (
        (text.rfind("\n", 0, found.start()), found.start()) for found in islice(places, MOST_MENTIONS)
    )
    return bool(digits) and any(
        label <= terms(text[max(0, first - WRAPPED) : last]) for first, last in line_starts
    )


def _is_like(cell: CellFigure, figure: SourceFigure) -> bool:
    other = figure if isinstance(figure, CellFigure) else getattr(figure, "cell", None)
    if other is None or cell._about.is_percentage != other._about.is_percentage:
        return False
    names = ((one.row_label, one.heading, one.section) for one in (cell, other))
    if any(_named(ours) != _named(theirs) for ours, theirs in zip(*names, strict=True)):
        return False
    labels = [[_named(line.label) for line in one._table.tidy.lines] for one in (cell, other)]
    if _overlap(*map(frozenset, labels)) < ALIKE or _repeat(cell) != _repeat(other):
        return False
    # "Total" means nothing apart from its table, so the later one must repeat some of that one's amounts.
    return bool(_named(cell.row_label) - _VAGUE or _amounts(cell) & _amounts(other))


def _amounts(cell: CellFigure) -> set[str]:
    cells = (one for line in cell._table.tidy.lines for one in line.cells[1:] if one and one.value)
    return {str(one.value) for one in cells if len(str(one.value).strip("-0")) >= DISTINCTIVE_DIGITS}


def _repeat(cell: CellFigure) -> tuple[int, int]:
    """Which of its table's rows with that label it is, and of how many."""
    line = cell._line
    same = [one for one in cell._table.tidy.lines if (one.label, one.section) == (line.label, line.section)]
    return same.index(line), len(same)


def _named(words: str) -> frozenset[str]:
    return terms(_SAYS_WHEN.sub("", _FOOTNOTE.sub("", words)))


def _label_pattern(label: str) -> re.Pattern[str] | None:
    words = re.findall(r"[^\W_]+", _FOOTNOTE.sub("", label))
    spelled = r"\W{1,6}".join(words)
    figures = r"(?:\s*\(\w\))*+[^\w\n]*\n?[^\w\n]*\d.*"
    return re.compile(rf"(?im)^[^\w\n]*{spelled}{figures}") if any(map(str.isalpha, label)) else None


def _rows(label: re.Pattern[str], text: str) -> Iterator[tuple[int, int]]:
    return (found.span() for found in islice(label.finditer(text), MOST_MENTIONS))


def _around(text: str, row: tuple[int, int]) -> _Setting:
    above = text[max(0, row[0] - SURROUNDINGS) : row[0]]
    prose = [line for line in above.splitlines() if "\t" not in line and not ENDS_IN_FIGURE.search(line)]
    caption = " ".join([line for line in prose if line.strip()][-CAPTION_LINES:])
    return _Setting(
        _named(caption[-SURROUNDINGS // 3 :]), terms(above + text[row[1] : row[1] + SURROUNDINGS // 2])
    )


def _likeness(one: _Setting, other: _Setting) -> float:
    return _overlap(one.caption, other.caption) + _overlap(one.words, other.words)


def _digits(text: str, span: tuple[int, int]) -> list[str]:
    return re.findall(DIGIT_RUN, text[slice(*span)])


def _overlap(one: frozenset[object], other: frozenset[object]) -> float:
    return len(one & other) / (len(one | other) or 1)
