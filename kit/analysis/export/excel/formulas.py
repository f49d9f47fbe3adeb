"""Working out a sheet's plain arithmetic, since a file need not hold a formula's result, or the right one."""

import re
from collections.abc import Callable
from decimal import Decimal

from openpyxl.utils.cell import column_index_from_string

from kit.analysis.figures.formula import MAX_TOKENS, Arithmetic
from kit.documents.office.saved_cells import CellAddress
from kit.errors import InputError

LONGEST_FORMULA = 8192
_CELL = r"\$?([A-Z]{1,3})\$?(\d{1,7})"
_REFERENCE = rf"(?<![\w.\]])(?:('(?:[^']|'')++'|[\w.]++)!)?{_CELL}"
_ONE_CELL = re.compile(f"={_REFERENCE}")
_SUM_OR_CELL = re.compile(rf"SUM\({_REFERENCE}:{_CELL}\)|{_REFERENCE}(?![\w(])")


def linked_cell(formula: str | None, sheet: str) -> CellAddress | None:
    """The cell that a formula on `sheet` only repeats."""
    found = _ONE_CELL.fullmatch((formula or "")[:LONGEST_FORMULA])
    return _address(sheet, *found.groups()) if found else None


def refers_to_cells(formula: str) -> bool:
    return "#REF!" in formula.upper() or bool(re.search(_REFERENCE, formula[:LONGEST_FORMULA]))


def worked_out(
    formula: str, sheet: str, held: Callable[[CellAddress], Decimal | str | None]
) -> Decimal | None:
    """None if it has no result, or needs more than + - * / ^, ABS and the SUM of one range."""
    values: dict[str, Decimal] = {}

    def label(value: Decimal | str | None) -> str:
        if isinstance(value, str):
            raise LookupError(value)
        values[name := f"cell_{len(values)}"] = value or Decimal(0)
        return name

    def labels(found: re.Match[str]) -> str:
        if not found[2]:
            return label(held(_address(sheet, *found.group(6, 7, 8))))
        first, last = _address(sheet, *found.group(1, 2, 3)), _address(sheet, *found.group(1, 4, 5))
        rows, columns = range(first.row, last.row + 1), range(first.column, last.column + 1)
        if len(values) + len(rows) * len(columns) > MAX_TOKENS:
            raise LookupError(found[0])
        cells = (held(CellAddress(first.sheet, row, column)) for row in rows for column in columns)
        # SUM passes over text, but not over an error.
        terms = [value for value in cells if isinstance(value, Decimal) or (value or "").startswith("#")]
        return f"({'+'.join(['0', *map(label, terms)])})"

    try:
        return Arithmetic(_SUM_OR_CELL.sub(labels, formula[1 : LONGEST_FORMULA + 1])).value(values)
    except (InputError, LookupError):
        return None


def _address(own_sheet: str, sheet: str | None, letters: str, row: str) -> CellAddress:
    name = sheet[1:-1].replace("''", "'") if sheet and sheet.startswith("'") else sheet
    return CellAddress(name or own_sheet, int(row), column_index_from_string(letters))
