"""A table of figures as a modeller lays it out: the table, the further inputs, and the sources."""

import io
import zipfile
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime, time
from functools import cache
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

from xlsxwriter import Workbook
from xlsxwriter.utility import quote_sheetname, xl_rowcol_to_cell

from kit.analysis.figures.figure import Figure, SourceFigure
from kit.analysis.figures.grid import MAX_DEPTH, FigureGrid, LabelledFigures
from kit.analysis.figures.workbook import notes
from kit.analysis.figures.workbook.model import ModelCell, WorkbookModel
from kit.analysis.figures.workbook.notes import CellNote
from kit.analysis.figures.workbook.sheet import BAND, QUIET, SheetWriter
from kit.analysis.quoting.locator import one_line
from kit.documents.dates import day_of
from kit.documents.office.package import Package
from kit.errors import ConflictError, InputError, UnreadableError
from kit.markdown import web_address
from kit.net.secrets import redactor
from kit.progress import progress_bar
from kit.store.storage import disk_errors, write_atomically

AUTHOR = "evidence-kit"
BLUE, BLACK, GREEN = "#0000FF", "#000000", "#007A33"
LEGEND = "Blue: an input, with its source in a note. Black: a formula. Green: a link to another sheet."
HEADING_ROW = 3
INPUTS, SOURCES = "Inputs", "Sources"
_TOTALS: dict[str, dict[str, Any]] = {"line": {}, "subtotal": {"top": 1}, "total": {"top": 1, "bold": True}}


def export(
    grid: FigureGrid, target: Path, name: str, title: str, remarks: Sequence[str], *, overwrite: bool
) -> None:
    """`name` is that of the first sheet."""
    if target.suffix.lower() != ".xlsx":
        raise InputError(f"The export is a workbook, but {target} is not named like one. End it in .xlsx.")
    with disk_errors(f"write {target}"):
        if target.exists() and not (target.is_file() and (overwrite or _holds_no_work(target.read_bytes()))):
            raise ConflictError(
                f"{target} is not an export, or was saved since it was exported, so it is left as it is. "
                "Choose another name, or delete it. In Python, overwrite=True replaces it."
            )
    data = io.BytesIO()
    with progress_bar("Exporting"), Workbook(data, {"in_memory": True}) as book:
        today = datetime.combine(datetime.now(UTC), time())
        book.set_properties({"author": AUTHOR, "created": today})
        _Layout(book, grid, name).write(title, remarks)
    write_atomically(target, data.getvalue())


def _holds_no_work(data: bytes) -> bool:
    """An export is dated midnight, and a program that saves it writes the time."""
    with suppress(zipfile.BadZipFile, ParseError, LookupError, ValueError, UnreadableError):
        parts = Package(data).elements("docProps/core.xml", "creator", "created", "modified")
        fields = {part.tag: part.text for part in parts}
        return fields["creator"] == AUTHOR and fields["created"] == fields["modified"]
    return not data


class _Layout:
    def __init__(self, book: Any, grid: FigureGrid, name: str) -> None:
        self._grid, self._model = grid, WorkbookModel(grid)
        self._scale, redact = self._model.scale, redactor()
        self._table = SheetWriter(book, name, redact)
        self._inputs = SheetWriter(book, INPUTS, redact) if self._model.inputs else self._table
        self._sources = SheetWriter(book, SOURCES, redact)
        self._first_row = HEADING_ROW + 1 + any(column.detail for column in grid.columns)
        self._named = cache(_named)

    def write(self, title: str, remarks: Sequence[str]) -> None:
        self._write_table(title, remarks)
        if self._model.inputs:
            self._write_inputs()
        self._write_sources()

    def _write_table(self, title: str, remarks: Sequence[str]) -> None:
        grid, sheet, left = self._grid, self._table, len(self._grid.headings)
        _write_title(sheet, title, self._scale.caption, LEGEND)
        numbers = range(left, left + len(grid.columns))
        sheet.band(HEADING_ROW, [*grid.headings, *(column.name for column in grid.columns)], numbers)
        if self._first_row > HEADING_ROW + 1:
            for column, detail in enumerate([*[""] * left, *(column.detail for column in grid.columns)]):
                _write_text_or_date(sheet, HEADING_ROW + 1, column, detail, align="right", **BAND)
        for row, line in enumerate(grid.lines, self._first_row):
            self._write_line(row, line)
        for row, remark in enumerate(remarks, self._first_row + len(grid.lines) + 1):
            sheet.text(row, 0, remark, spills=True, **QUIET)

    def _write_line(self, row: int, line: LabelledFigures) -> None:
        """All but its numbers."""
        sheet, style = self._table, _TOTALS[line.role]
        sheet.text(
            row, 0, line.label, indent=int(min(line.depth, MAX_DEPTH)), italic=not line.figures, **style
        )
        for column, text in enumerate(line.texts, 1):
            _write_text_or_date(sheet, row, column, text, align="left", **style)
        for column, figure in enumerate(line.figures, len(self._grid.headings)):
            if figure is not None and figure.value is None:
                sheet.text(row, column, "", **style)
                sheet.note(row, column, [f"Missing, not zero. {figure.reason or 'The filing gives none.'}"])

    def _write_inputs(self) -> None:
        sheet = self._inputs
        _write_title(
            sheet, "Further inputs", self._scale.caption, f"The formulas of {self._table.name} use these."
        )
        sheet.band(HEADING_ROW, ["Input", notes.VALUE, "Source"], range(1, 2))
        for cell in self._model.inputs:
            row = self._place(cell)[1]
            sheet.text(row, 0, cell.row_label)
            sheet.text(row, 2, self._named(cell.figure.sources[0])[0], indent=1, **QUIET)
        sheet.finish(HEADING_ROW + 1, 1)

    def _write_sources(self) -> None:
        """Each number, in its own place and as a row here that links to it."""
        sheet, cells = self._sources, [*self._model.table, *self._model.inputs]
        _write_title(
            sheet, "Sources", "One row for each number.", "To check them all, run `kit verify` on this file."
        )
        headings = [
            notes.ROW,
            notes.COLUMN,
            notes.VALUE,
            notes.UNIT,
            notes.KIND,
            "Source",
            "Public URL",
            notes.CITATION,
        ]
        sheet.band(HEADING_ROW, headings, range(2, 3))
        row = HEADING_ROW
        with progress_bar("Exporting", total=len(cells), unit="cell") as bar:
            for cell in cells:
                self._write_number(cell)
                if not (cell.formula and cell.formula.is_ratio_to_itself):
                    row += 1
                    self._write_source(row, cell)
                bar.update()
        sheet.sheet.print_area(0, 0, row, len(headings) - 2)
        sheet.sheet.autofilter(HEADING_ROW, 0, row, len(headings) - 1)
        sheet.finish(HEADING_ROW + 1, 1)
        self._table.finish(self._first_row, 1)

    def _write_number(self, cell: ModelCell) -> None:
        sheet, row, column = self._place(cell)
        uses = cell.formula.inputs if cell.formula else []
        colour = GREEN if any(not other.in_table for other in uses) else BLACK if uses else BLUE
        style = _TOTALS[self._grid.lines[cell.line].role] if cell.in_table else {}
        value, number_format = float(self._model.value(cell)), self._scale.number_format(cell.figure)
        sheet.number(
            row, column, value, self._formula(cell), font_color=colour, num_format=number_format, **style
        )

    def _write_source(self, row: int, cell: ModelCell) -> None:
        figure, (own_sheet, *place) = cell.figure, self._place(cell)
        labels = one_line(cell.row_label), one_line(cell.column_label)
        kind = notes.FORMULA if cell.formula else notes.INPUT
        note = CellNote(figure.cite(), *labels, self._scale.unit_of(figure), kind)
        source, url = self._origin(figure)
        own_sheet.note(place[0], place[1], [source, url or "", *figure.notes], str(note))
        sheet, link = self._sources, f"={self._reference(cell, None)}"
        value, number_format = float(self._model.value(cell)), self._scale.number_format(figure)
        sheet.number(row, 2, value, link, font_color=GREEN, num_format=number_format)
        for column, text in {0: note.row, 1: note.column, 3: note.unit or "", 4: kind, 5: source}.items():
            sheet.text(row, column, text, indent=int(column > 2))
        if url:
            sheet.link(row, 6, url)
        sheet.text(row, 7, note.citation, spills=True, **QUIET)

    def _origin(self, figure: Figure) -> tuple[str, str | None]:
        first, *others = figure.sources
        if not others and abs(figure.value or 0) == abs(first.value or 0):
            return self._named(first)
        assert figure._formula
        words = figure._formula.written(lambda one: f"[{one._about.name(with_ticker=False)}]", spaced=True)
        names = dict.fromkeys(self._named(source)[0] for source in figure.sources)
        return f"Worked out as {words}, from {'; '.join(names)}", None

    def _place(self, cell: ModelCell) -> tuple[SheetWriter, int, int]:
        if cell.in_table:
            return self._table, self._first_row + cell.line, len(self._grid.headings) + cell.column
        return self._inputs, HEADING_ROW + 1 + cell.line, 1

    def _reference(self, cell: ModelCell, user: ModelCell | None) -> str:
        """Sorting moves a formula as copying does, so only references in its row or column are relative."""
        sheet, row, column = self._place(cell)
        if user is None or not cell.in_table:
            return f"{quote_sheetname(sheet.name)}!{xl_rowcol_to_cell(row, column, True, True)}"
        is_fixed = cell.line != user.line and cell.column != user.column
        return str(xl_rowcol_to_cell(row, column, is_fixed, is_fixed))

    def _formula(self, cell: ModelCell) -> str | None:
        if cell.formula is None:
            return None
        added = sorted((term for sign, term in cell.terms if sign > 0), key=lambda term: term.line)
        if len(added) == len(cell.terms) > 1:
            first, last, parts = added[0], added[-1], set(added)
            between = (
                c for c in self._model.table if c.column == cell.column and first.line < c.line < last.line
            )
            if parts.issuperset(between):
                return f"=SUM({self._reference(first, cell)}:{self._reference(last, cell)})"
        written = cell.formula.written(lambda other: self._reference(other, cell))
        return "=" + written.replace("**", "^").replace("abs(", "ABS(")


def _named(source: SourceFigure) -> tuple[str, str | None]:
    """Its place in words, and its file's public URL."""
    return str(source._source_name), web_address(source._source_url)


def _write_title(sheet: SheetWriter, title: str, caption: str, hint: str) -> None:
    sheet.text(0, 0, title, spills=True, bold=True, font_size=13)
    sheet.text(1, 0, caption, spills=True, italic=True)
    sheet.text(2, 0, hint, spills=True, font_size=8, **QUIET)


def _write_text_or_date(sheet: SheetWriter, row: int, column: int, text: str, **style: Any) -> None:
    if day := day_of(text):
        sheet.date(row, column, day, **style)
    else:
        sheet.text(row, column, text, **style)
