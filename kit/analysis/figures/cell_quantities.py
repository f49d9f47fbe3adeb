"""What each cell of a table holds, by its column, its row or its neighbours: money, shares or a rate."""

import re
from decimal import Decimal
from functools import cached_property

from kit.analysis.figures.cell_currencies import ROWS_IN_REACH, is_currency
from kit.analysis.figures.quantities import Quantity, quantity_named, quantity_under
from kit.analysis.figures.written import read_number
from kit.documents.numerals import places_in
from kit.documents.tables.captions import is_scale_note
from kit.documents.tables.grid import Cell
from kit.documents.tables.tidy import Column, Line, Tidy

MOST_PERCENT = 1000
NEIGHBOURS = 3
LONGEST_LABEL = 300

_SHARE_ROW = re.compile(
    r"\bdiluti(?:ve|on)\b|\bshares\b|\b(?:options|awards|[rp]sus) (?:granted|outstanding)", re.I
)
_BASIC_OR_DILUTED = re.compile(r"\b(?:basic|diluted)\b", re.I)
_MONEY_ROW = re.compile(
    r"\b(?:income|earnings|loss|profit|expenses?|costs?|sales|revenues?|value|dividends?)\b", re.I
)
_RATE_ROW = re.compile(r"\b(?:rates?|yield|margin|growth|volatility|return on [\w ]+)\W*(?:\(.*\))?$", re.I)
_RATIO_ROW = re.compile(r"\b(?:ratios?|rates?|yields?|margins?|return on|ro[aei]|ro[a-z]{1,2}[ce])\b", re.I)
_MULTIPLE_ROW = re.compile(
    r"\b(?:current|quick|coverage|turnover|times|ebitda|exchange|fixed charges)\b", re.I
)
_TOTAL_ROW = re.compile(r"^total\b(?!.*\bshares\b)|^(?:net )?cash\b.*\bfinancing activities\W*$", re.I)


class TableQuantities:
    """`is_scaled` says that the table's amounts are in thousands or more."""

    def __init__(self, tidy: Tidy, statement: str | None, *, is_scaled: bool) -> None:
        self._tidy, self._statement, self._is_scaled = tidy, statement, is_scaled

    def of(self, line: Line, column: Column, cell: Cell) -> Quantity:
        label, has_sign = label_of(line, cell), is_currency(cell.unit)
        if cell.unit and not has_sign and not read_number(cell.text):
            return Quantity.OTHER
        by_column, by_row = self._of_columns[column.name], quantity_named(label)
        if by_column is None and by_row is Quantity.SHARES and self._places[id(line)] < self._last_total:
            # A line for stock may count the shares in its label, but adds into the statement's totals.
            return Quantity.MONEY
        if by_column is None and by_row is Quantity.SHARES and Quantity.SHARES in self._of_columns.values():
            by_row = Quantity.MONEY
        if by_column is Quantity.SHARES and by_row is Quantity.PER_SHARE and _decimals(cell) >= 2:
            by_column = None
        if by_column is None and by_row in (None, Quantity.OTHER) and self._is_under_percent(line, column):
            return Quantity.PERCENT
        quantity = by_column or by_row or self._by_neighbours(line, column, cell, label)
        if quantity is Quantity.PERCENT and not _may_be_percent(cell):
            return Quantity.MONEY
        if has_sign and quantity not in (Quantity.MONEY, Quantity.PER_SHARE):
            return Quantity.PER_SHARE if self._stands_out(cell) else Quantity.MONEY
        if quantity is Quantity.PER_SHARE and not _decimals(cell) and "," in cell.text and self._is_scaled:
            return Quantity.MONEY if self._has_cents else quantity
        return quantity

    def words_above(self, line: Line, column: Column) -> str:
        """A column may change its unit part of the way down, with a cell such as "Pence"."""
        number, place = self._places[id(line)], self._tidy.columns.index(column)
        cells = (
            row.cells[place] for row in reversed(self._tidy.lines[max(0, number - ROWS_IN_REACH) : number])
        )
        return next((cell.text for cell in cells if cell and cell.value is None), "")

    def _is_under_percent(self, line: Line, column: Column) -> bool:
        """A run of rates prints its sign on the first alone, wherever in the table the run starts."""
        number, place = self._places[id(line)], self._tidy.columns.index(column)
        own = line.cells[place]
        for row in reversed(self._tidy.lines[max(0, number - ROWS_IN_REACH) : number + 1]):
            cell = row.cells[place]
            if not (own and cell and isinstance(cell.value, Decimal)) or (not cell.value and row is not line):
                continue
            if _decimals(cell) != _decimals(own) or row.section != line.section:
                return False
            if cell.unit == "%":
                return True
            if not (_may_be_percent(cell) and self._may_hold_rates(row, cell)):
                return False
        return False

    def _may_hold_rates(self, line: Line, cell: Cell) -> bool:
        """Amounts may follow a margin with no sign of their own, so the label or the digits must tell."""
        label = label_of(line, cell)
        named = _named_in_row(line, cell)
        if _MULTIPLE_ROW.search(label) or named not in (None, Quantity.OTHER):
            return False
        if _RATIO_ROW.search(label):
            # "Gross margin" may be an amount too.
            return "margin" not in label.lower() or _decimals(cell) > self._usual_decimals
        return named is None and self._usual_decimals == 0 and _decimals(cell) == 1

    def _by_neighbours(self, line: Line, column: Column, cell: Cell, label: str) -> Quantity:
        """For a row such as "Diluted", whose own words do not say what it holds."""
        number, place = self._places[id(line)], self._tidy.columns.index(column)
        before = self._tidy.lines[max(0, number - ROWS_IN_REACH) : number + 1]
        section = [row for row in before if row.section == line.section and row.cells[place]]
        symbols = [_symbol(row, place) for row in section]
        by_section = quantity_named(line.section or "")
        if not by_section and "denominator" in (line.section or "").lower() and self._speaks_of_shares:
            by_section = Quantity.SHARES
        if _decimals(cell) >= 2 and not by_section and _BASIC_OR_DILUTED.search(f"{line.section} {label}"):
            return Quantity.PER_SHARE
        if by_section is Quantity.PER_SHARE and (
            _decimals(cell) >= 2 or not self._has_cents or not cell.value
        ):
            return by_section
        # A symbol on a section's first row holds until there is another.
        if symbols[0] == "%" and not any(map(is_currency, symbols)) and _may_be_percent(cell):
            first = section[0].cells[place]
            if (
                first
                and (_decimals(first) == _decimals(cell) or not cell.value)
                and not self._is_mixed(section)
            ):
                return Quantity.PERCENT
        if Quantity.SHARES not in self._of_columns.values() and not is_currency(cell.unit):
            if by_section is Quantity.SHARES and not _MONEY_ROW.search(label):
                return by_section
            if not self._stands_out(cell) and self._counts_shares(number, cell, by_section):
                return Quantity.SHARES
        if by_section is Quantity.PERCENT and not any(map(is_currency, symbols)):
            return by_section
        if self._stands_out(cell):
            above = next(
                filter(
                    None, (quantity_named(label_of(row, cell)) for row in reversed(before[-NEIGHBOURS - 1 :]))
                ),
                None,
            )
            return above if above is Quantity.PER_SHARE else Quantity.OTHER
        if by_section is Quantity.OTHER or (
            _RATE_ROW.search(label) and _decimals(cell) > self._usual_decimals
        ):
            return (
                Quantity.MONEY if any(map(is_currency, symbols)) and not _decimals(cell) else Quantity.OTHER
            )
        return Quantity.MONEY

    def _counts_shares(self, number: int, cell: Cell, by_section: Quantity | None) -> bool:
        """It stands between two counts of shares, or speaks of shares after one."""
        lines = self._tidy.lines
        above, below = (
            next(filter(None, (_named_in_row(row, cell) for row in rows)), None)
            for rows in (
                lines[max(0, number - NEIGHBOURS) : number][::-1],
                lines[number + 1 : number + 1 + NEIGHBOURS],
            )
        )
        label = label_of(lines[number], cell)
        if _SHARE_ROW.search(label):
            return above is Quantity.SHARES or by_section is Quantity.PER_SHARE
        return above is below is Quantity.SHARES and not _MONEY_ROW.search(label)

    def _is_mixed(self, section: list[Line]) -> bool:
        """A lone rate above some amounts, such as a margin, lends them no percent sign."""
        return not section[0].section and section[0] is not self._first_with_numbers

    @cached_property
    def _last_total(self) -> int:
        """Its place in a balance sheet or a cash flow statement. 0 in any other table."""
        lines = self._tidy.lines if self._statement in ("balance", "cash_flow") else []
        return max((number for number, line in enumerate(lines) if _TOTAL_ROW.search(line.label)), default=0)

    @cached_property
    def _speaks_of_shares(self) -> bool:
        labels = (line.cells[0] for line in self._tidy.lines[:ROWS_IN_REACH])
        return any(label and "share" in label.text.lower() for label in labels)

    @cached_property
    def _first_with_numbers(self) -> Line | None:
        return next((line for line in self._tidy.lines if any(line.cells[1:])), None)

    def _stands_out(self, cell: Cell) -> bool:
        """Cents among amounts that are rounded to thousands or millions are in no such scale."""
        return self._is_scaled and _decimals(cell) >= 2 > self._usual_decimals

    @cached_property
    def _decimal_places(self) -> list[int]:
        cells = (cell for line in self._tidy.lines[:ROWS_IN_REACH] for cell in line.cells[1:] if cell)
        return sorted(_decimals(cell) for cell in cells if cell.value and cell.unit != "%")

    @property
    def _usual_decimals(self) -> int:
        places = self._decimal_places
        return places[len(places) // 4] if places else 0

    @property
    def _has_cents(self) -> bool:
        return max(self._decimal_places, default=0) >= 2

    @cached_property
    def _places(self) -> dict[int, int]:
        return {id(line): number for number, line in enumerate(self._tidy.lines)}

    @cached_property
    def _of_columns(self) -> dict[str, Quantity | None]:
        lines = self._tidy.lines[:ROWS_IN_REACH]
        return {
            column.name: _of_column(
                column, [cell for line in lines if (cell := line.cells[place]) and cell.value]
            )
            for place, column in enumerate(self._tidy.columns)
        }


def _of_column(column: Column, cells: list[Cell]) -> Quantity | None:
    signed = [cell for cell in cells if is_currency(cell.unit)]
    if cells and cells[0].unit == "%" and all(_is_like(cell, cells[0]) for cell in cells):
        return Quantity.PERCENT
    quantity = quantity_under([heading for heading in column.header if not is_scale_note(heading)])
    # A heading may have been read over the column beside its own.
    is_refuted = quantity in (Quantity.PERCENT, Quantity.SHARES) and signed and signed[0] is cells[0]
    is_plain = column.header and column.header[-1].lower() == "shares"
    return None if is_refuted and not is_plain else quantity


def _is_like(cell: Cell, rate: Cell) -> bool:
    return cell.unit == "%" or (_may_be_percent(cell) and _decimals(cell) == _decimals(rate))


def label_of(line: Line, cell: Cell) -> str:
    return "" if line.cells[0] is cell else line.label[:LONGEST_LABEL]


def _named_in_row(line: Line, cell: Cell) -> Quantity | None:
    has_sign = any(other and is_currency(other.unit) for other in line.cells)
    return Quantity.MONEY if has_sign else quantity_named(label_of(line, cell))


def _symbol(line: Line, place: int) -> str:
    """A row of rates may print its percent sign on the first alone."""
    numbers = [cell for cell in line.cells[1 : place + 1] if cell and cell.value is not None]
    own = line.cells[place]
    if own and numbers and numbers[0].unit == "%" and _decimals(numbers[0]) == _decimals(own) > 0:
        return own.unit or "%"
    return own.unit if own else ""


def _decimals(cell: Cell) -> int:
    return places_in(cell.value) if isinstance(cell.value, Decimal) else 0


def _may_be_percent(cell: Cell) -> bool:
    return not cell.unit and isinstance(cell.value, Decimal) and abs(cell.value) < MOST_PERCENT
