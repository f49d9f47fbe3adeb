"""The currency of each cell of a table: from its own sign, its column, the captions or the other cells."""

from collections.abc import Sequence
from functools import cached_property

from kit.analysis.figures import units
from kit.documents import Text
from kit.documents.numerals import CODES, CURRENCIES
from kit.documents.tables.captions import is_scale_note
from kit.documents.tables.grid import Cell
from kit.documents.tables.tidy import Column, Tidy

ROWS_IN_REACH = 60


class TableCurrencies:
    def __init__(self, tidy: Tidy, captions: Sequence[str], content: Text) -> None:
        self._tidy, self._captions, self._dollar = tidy, captions, units.dollar_of(content)

    def of(self, cell: Cell, column: Column) -> str:
        sign = cell.unit or column.unit or ""
        if is_currency(sign) and sign not in ("$", "¥"):
            return CURRENCIES.get(sign, sign)
        if (
            column.header
            and len(column.header[-1]) < 20
            and (named := units.currency_named(column.header[-1]))
        ):
            return named
        named = self._named
        if is_currency(sign):
            bare = self._dollar if sign == "$" else CURRENCIES[sign]
            return named if named and units.sign_fits(sign, named) else bare
        return named or self.printed

    @cached_property
    def _named(self) -> str | None:
        notes = [line for line in self._captions if is_scale_note(line) or line.startswith("(")]
        return units.currency_named(" ".join([self._tidy.scale_note or "", *notes]), self._dollar)

    @cached_property
    def printed(self) -> str:
        signs = {cell.unit for line in self._tidy.lines[:ROWS_IN_REACH] for cell in line.cells if cell}
        printed = {self._dollar if sign == "$" else CURRENCIES.get(sign, sign) for sign in signs}
        printed &= set(CODES)
        return printed.pop() if len(printed) == 1 else ""


def is_currency(symbol: str) -> bool:
    return symbol in CURRENCIES or symbol in CODES
