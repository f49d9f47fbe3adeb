"""A workbook's cells as they were saved: each with its value, its formula and its note."""

import re
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple
from xml.etree.ElementTree import Element

from openpyxl.formula.tokenizer import TokenizerError
from openpyxl.formula.translate import Translator, TranslatorError
from openpyxl.styles.numbers import is_date_format
from openpyxl.utils.cell import coordinate_to_tuple, get_column_letter

from kit.documents.office.cell_formats import format_power
from kit.documents.office.package import DAMAGE, Package
from kit.documents.office.xlsx import WorkbookReader, inline_string
from kit.documents.tables.grid import check_size
from kit.errors import UnreadableError

_ESCAPED_BREAK = re.compile(r"_x000[AaDd]_")


class CellAddress(NamedTuple):
    sheet: str
    row: int
    column: int

    @property
    def letters(self) -> str:
        return f"{get_column_letter(self.column)}{self.row}"

    def __str__(self) -> str:
        return f"{self.sheet}!{self.letters}"


@dataclass
class SavedCell:
    value: Decimal | str | None = None
    """A formula's is its saved result, which some programs leave out. An error is text, such as #REF!."""
    formula: str | None = None
    note: str = ""
    is_date: bool = False
    format_power: int | None = 0
    """The power of ten that its number format divides it by."""


def read_saved_cells(data: bytes) -> dict[CellAddress, SavedCell]:
    """Those that are not blank, sheet by sheet and row by row."""
    try:
        package = Package(data)
        main = package.related("", "officeDocument")
        if not main or package.root_name(main) != "workbook":
            raise LookupError
        reader, relations = _CellReader(package, main), package.relations(main)
        for sheet in package.elements(main, "sheet"):
            kind, part = relations.get(sheet.get("id", ""), ("", ""))
            if kind == "worksheet":
                reader.read(sheet.get("name", ""), part)
        return reader.cells
    except DAMAGE:
        raise UnreadableError(
            "The file is damaged, has a password, or is not XLSX. Save it again as an Excel workbook."
        ) from None


class _CellReader:
    def __init__(self, package: Package, main: str) -> None:
        self.cells: dict[CellAddress, SavedCell] = {}
        self._package, self._book = package, WorkbookReader(package, main)
        self._dates = {style for style, (code, _) in self._book.styles.items() if is_date_format(code)}
        self._powers = {style: format_power(code) for style, (code, _) in self._book.styles.items()}
        self._shared: dict[str | None, Translator] = {}

    def read(self, name: str, part: str) -> None:
        cells: dict[CellAddress, SavedCell] = {}
        number = 0
        for row in self._package.elements(part, "row"):
            number, column = int(row.get("r", number + 1)), 0
            for element in row.findall("c"):
                column = coordinate_to_tuple(place)[1] if (place := element.get("r")) else column + 1
                address = CellAddress(name, number, column)
                value, formula = self._value(element), self._formula(element.find("f"), address)
                if value is not None or formula:
                    style = element.get("s", "")
                    is_date, power = style in self._dates, self._powers.get(style, 0)
                    cells[address] = SavedCell(value, formula, is_date=is_date, format_power=power)
            check_size(len(self.cells) + len(cells))
        notes = self._package.related(part, "comments")
        for note in self._package.elements(notes, "comment") if notes else ():
            address = CellAddress(name, *coordinate_to_tuple(note.attrib["ref"]))
            text = "".join(run.text or "" for run in note.iter("t"))
            cells.setdefault(address, SavedCell()).note = _ESCAPED_BREAK.sub("\n", text)
        self.cells.update(sorted(cells.items()))

    def _value(self, element: Element) -> Decimal | str | None:
        kind, stored = element.get("t", "n"), element.findtext("v") or ""
        if kind == "inlineStr":
            return inline_string(element) or None
        if not stored:
            return None
        if kind == "n":
            # By way of a float, as a spreadsheet reads it, so that no size is absurd.
            number = Decimal(repr(float(stored)))
            return number if number.is_finite() else "#NUM!"
        if kind == "b":
            return "TRUE" if stored == "1" else "FALSE"
        return (self._book.strings[int(stored)] if kind == "s" else stored) or None

    def _formula(self, element: Element | None, address: CellAddress) -> str | None:
        """Excel writes a formula that was filled across cells only in the first of them."""
        if element is None:
            return None
        formula = f"={element.text or ''}"
        # One that cannot be translated is still a formula, with its saved result.
        with suppress(TokenizerError, TranslatorError, LookupError):
            if element.get("t") == "shared" and element.text:
                self._shared[element.get("si")] = Translator(formula, address.letters)
            elif element.get("t") == "shared":
                formula = self._shared[element.get("si")].translate_formula(address.letters)
        return formula
