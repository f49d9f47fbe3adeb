"""A workbook as text: each sheet's name, then its rows as they are shown, with a tab between cells."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from decimal import Decimal
from xml.etree.ElementTree import Element

from openpyxl.styles.numbers import BUILTIN_FORMATS
from openpyxl.utils.cell import column_index_from_string, range_boundaries
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_ISO8601, to_excel

from kit.documents.office.cell_formats import show, shows_scaled
from kit.documents.office.package import Lines, Package
from kit.documents.office.text_numbers import read_text_numbers
from kit.documents.tables.grid import MAX_SPAN, Cell, Grid, Kind, Row, carried_down, check_size
from kit.documents.tables.values import interpret
from kit.documents.text import Text
from kit.errors import UnreadableError

NOT_CALCULATED = "#UNCALCULATED"

_ESCAPE = re.compile(r"_x(00[0-9A-Fa-f]{2})_")
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
# The formats with these numbers are dates in East Asian versions of Excel.
_FORMATS = {**dict.fromkeys((*range(27, 37), *range(50, 59)), "yyyy-mm-dd"), **BUILTIN_FORMATS}
# openpyxl lacks the semicolons of this accounting format.
_FORMATS[44] = _FORMATS[43].replace("_(*", '_("$"*')


def read_xlsx(package: Package, main: str) -> tuple[Text, list[Grid]]:
    book = WorkbookReader(package, main)
    relations = package.relations(main)
    text = Text("", "xlsx")
    grids = []
    for sheet in package.elements(main, "sheet"):
        hidden = sheet.get("state", "visible") != "visible"
        name = sheet.get("name", "") + (" (hidden sheet)" if hidden else "")
        text.part_starts.append(book.out.length)
        book.out.write(name, "\n")
        kind, part = relations.get(sheet.get("id", ""), ("", ""))
        if kind == "worksheet":
            grids.append(book.grid(part, name))
    text.text = book.out.text()
    if not any(grid.rows for grid in grids):
        raise UnreadableError(
            "The workbook's cells are all empty. If it holds pictures, add a PDF made with OCR."
        )
    return text, grids


def _string(element: Element) -> str:
    """Without the phonetic guides that Japanese text carries."""
    text = element.findtext("t") or ""
    for run in element.findall("r"):
        piece = run.findtext("t") or ""
        # A footnote's number must not become one more digit of the figure that it marks.
        marks_figure = text[-1:].isdigit() and run.find("rPr/vertAlign[@val='superscript']") is not None
        text += piece.translate(_RAISED) if marks_figure else piece
    return " ".join(_ESCAPE.sub(lambda code: chr(int(code[1], 16)), text).split())


def inline_string(cell: Element) -> str:
    return " ".join(map(_string, cell.findall("is")))


class WorkbookReader:
    def __init__(self, package: Package, main: str) -> None:
        self.package = package
        self.out = Lines()
        self.cells = 0
        self.typed: list[Cell] = []
        self.shown_scaled = False
        from_1904 = any(e.get("date1904") in ("1", "true") for e in package.elements(main, "workbookPr"))
        self.epoch = MAC_EPOCH if from_1904 else WINDOWS_EPOCH
        strings, styles = (package.related(main, kind) for kind in ("sharedStrings", "styles"))
        self.strings = list(map(_string, package.elements(strings, "si"))) if strings else []
        self.styles = dict(self._styles(styles)) if styles else {}

    def _styles(self, part: str) -> Iterator[tuple[str, tuple[str, bool]]]:
        """Each style's number format, and whether it is bold."""
        lists = {e.tag: list(e) for e in self.package.elements(part, "numFmts", "fonts", "cellXfs")}
        codes = _FORMATS | {
            int(e.attrib["numFmtId"]): e.attrib["formatCode"] for e in lists.get("numFmts", ())
        }
        bold = {
            str(number)
            for number, font in enumerate(lists.get("fonts", ()))
            if any(mark.get("val", "1") in ("1", "true") for mark in font.findall("b"))
        }
        for number, style in enumerate(lists.get("cellXfs", ())):
            code = codes.get(int(style.get("numFmtId", 0)), "General")[:255]
            yield str(number), (code, style.get("fontId") in bold)

    def grid(self, part: str, name: str) -> Grid:
        rows: dict[int, Row] = {}
        merges = []
        self.shown_scaled, self.typed = False, []
        number = 0
        for element in self.package.elements(part, "row", "mergeCell"):
            if element.tag == "mergeCell":
                merges.append(element.attrib["ref"])
                continue
            number = int(element.get("r", number + 1))
            if row := list(self._row(element)):
                rows[number] = row
                self.out.end_line()
                self._count(len(row))
        numbers = sorted(rows)
        for reference in merges:
            self._merge(rows, numbers, reference)
        grid = Grid(list(rows.values()), title=name, typeset=False, in_full=self.shown_scaled)
        read_text_numbers(grid, self.typed)
        if grid.in_full:
            grid.notes.append("The sheet's formats show thousands or millions, but the values are in full.")
        if waiting := sum(cell.text == NOT_CALCULATED for row in grid.rows for cell in row):
            grid.notes.append(
                f"Formulas with no saved result, left empty: {waiting:,}. Open the workbook in Excel, "
                "save it and add it again."
            )
        return grid

    def _count(self, cells: int) -> None:
        self.cells += cells
        check_size(self.cells)

    def _row(self, row: Element) -> Iterator[Cell]:
        column = 0
        for element in row.findall("c"):
            letters = element.get("r", "").rstrip("0123456789")
            column = column_index_from_string(letters) if letters else column + 1
            if len(element) and (cell := self._cell(element, column - 1)).text:
                cell.start, cell.end = self.out.write(cell.text, "\t")
                yield cell

    def _cell(self, element: Element, column: int) -> Cell:
        kind, stored = element.get("t", "n"), element.findtext("v") or ""
        code, bold = self.styles.get(element.get("s", "0"), ("General", False))
        cell = Cell("", column, column + 1, 0, 0, bold=bold)
        if kind == "d" and stored:
            kind, stored, code = "n", str(to_excel(from_ISO8601(stored), self.epoch)), "yyyy-mm-dd"
        if kind == "n" and stored:
            shown, cell.value, cell.unit = show(stored, code, self.epoch)
            cell.text = shown or "0"
            self.shown_scaled |= shows_scaled(code)
            if isinstance(cell.value, Decimal):
                is_year = cell.text.isdecimal() and 1900 <= cell.value < 2100
                cell.kind = Kind.LOOSE_NUMBER if is_year else Kind.NUMBER
            elif cell.value:
                cell.kind = Kind.DATE
            return cell
        if kind == "s" and stored:
            cell.text = self.strings[int(stored)]
        elif kind == "inlineStr":
            cell.text = inline_string(element)
        elif kind == "b":
            cell.text = "TRUE" if stored == "1" else "FALSE"
        elif kind != "str" and not stored and element.find("f") is not None:
            cell.text = NOT_CALCULATED
        else:
            cell.text = " ".join(stored.split())
        interpret(cell, dash_is_zero=False)
        self.typed.append(cell)
        return cell

    def _merge(self, rows: dict[int, Row], numbers: list[int], reference: str) -> None:
        left, top, right, bottom = range_boundaries(reference)
        if not (left and top and right and bottom) or not (cell := _at(rows.get(top, []), left - 1)):
            return
        # Only the first cell of a merged range shows, but one that still holds a value is kept.
        following = (other.first for other in rows[top] if other.first > cell.first)
        cell.last = max(cell.last, min(right, cell.first + MAX_SPAN, *following))
        self._count(len(rows[top]) // 20)
        for number in numbers[bisect_right(numbers, top) : bisect_right(numbers, bottom)]:
            row = rows[number]
            self._count(1)
            place = bisect_left(row, cell.first, key=lambda other: other.first)
            if place == len(row) or row[place].first >= cell.last:
                row.insert(place, carried_down(cell))


def _at(row: Row, column: int) -> Cell | None:
    place = bisect_left(row, column, key=lambda cell: cell.first)
    return row[place] if place < len(row) and row[place].first == column else None
