"""Typeset figures with a decimal comma, or with spaces between thousands, as European reports print them."""

import re

from kit.documents.numerals import unspaced, with_point
from kit.documents.tables.grid import Cell, Grid, Kind
from kit.documents.tables.values import interpret

# A bare "1,2" may list two notes, so it proves nothing.
_NEEDS_COMMA = re.compile(
    r"\W{0,3}(?:\d{1,3}(?:[. ]\d{3})+,\d+|\d{1,3}(?:\.\d{3}){2,}|\d+,\d\d?(?= ?[%€])|0,\d+)\W{0,3}"
)
_NEEDS_POINT = re.compile(r"\.\d\d?(?!\d)|,\d{3}[,.]\d")
_SPACED = re.compile(r"\W{0,3}\d{1,3}(?: \d{3})+(?:\.\d+)?\W{0,3}")


def reread_figures(grids: list[Grid], text: str, decimal: str | None) -> None:
    """The whole document decides, since 1.234 alone reads either way."""
    cells = [cell for grid in grids if grid.typeset for row in grid.rows for cell in row]
    # Two lines of one cell are two figures.
    unread = [cell for cell in cells if cell.kind is Kind.TEXT and "\n" not in text[cell.start : cell.end]]
    if decimal == "," or (decimal is None and _has_decimal_commas(cells, unread)):
        # "(7,5)" was taken for footnote marks.
        for cell in (*unread, *(cell for cell in cells if cell.kind in (Kind.NUMBER, Kind.MISSING))):
            _reread(cell, with_point(unspaced(cell.text)))
    else:
        for cell in unread:
            if _SPACED.fullmatch(cell.text):
                _reread(cell, unspaced(cell.text))


def _has_decimal_commas(cells: list[Cell], unread: list[Cell]) -> bool:
    commas = sum(1 for cell in unread if _NEEDS_COMMA.fullmatch(cell.text))
    points = (cell for cell in cells if cell.kind is Kind.NUMBER and _NEEDS_POINT.search(cell.text))
    return commas > 0 and commas > sum(1 for _ in points)


def _reread(cell: Cell, written: str) -> None:
    if written != cell.text:
        footnote = cell.footnote
        interpret(cell, written)
        cell.footnote = footnote or cell.footnote
