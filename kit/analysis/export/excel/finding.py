"""Finding a workbook's cited cells: by their notes, else by the links on its sheet of sources."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from decimal import Decimal
from itertools import groupby

from kit.analysis.export.excel.formulas import linked_cell
from kit.analysis.figures.workbook import notes
from kit.analysis.figures.workbook.notes import CellNote
from kit.documents.dates import YEARS
from kit.documents.office.saved_cells import CellAddress, SavedCell


class CitedCells:
    def __init__(self, cells: Mapping[CellAddress, SavedCell]) -> None:
        self.cells = cells
        self.cited = {
            at: note for at, cell in cells.items() if cell.note and (note := CellNote.read(cell.note))
        }
        self.deleted: dict[CellAddress, CellNote] = {}
        """By its place on the sheet of sources."""
        self.were_moved = False
        """Whether cells moved while the references to them did not, as in a sort or a script's edit."""
        self.listed: dict[CellAddress, CellNote] = {}
        """Each value on the sheet of sources."""
        noted = {_identity(note) for note in self.cited.values()}
        for place, note in self._listed():
            self.listed[place] = note
            target = linked_cell(cells[place].formula, place.sheet) if place in cells else None
            own = self.cited.get(target) if target else None
            if _identity(note) in noted:
                self.were_moved |= bool(target) and (own is None or _identity(own) != _identity(note))
            elif target and target in cells and own is None:
                self.cited[target] = note
            else:
                self.deleted[place] = note
        self._rows: dict[tuple[str, int], list[tuple[int, str]]] = defaultdict(list)
        self._columns: dict[tuple[str, int], list[tuple[int, str]]] = defaultdict(list)
        for at, cell in cells.items():
            if isinstance(cell.value, str) and not cell.formula:
                self._rows[at.sheet, at.row].append((at.column, cell.value))
                self._columns[at.sheet, at.column].append((at.row, cell.value))
        self._labels = {
            (at.sheet, text) for at, note in self.cited.items() for text in (note.row, note.column)
        }

    def _listed(self) -> Iterator[tuple[CellAddress, CellNote]]:
        """Each row under the headings of a sheet of sources, whatever its name, with its link's place."""
        columns: dict[str, dict[str, int]] = {}
        for (sheet, row), addresses in groupby(self.cells, lambda at: at[:2]):
            texts = {at.column: text for at in addresses if isinstance(text := self.cells[at].value, str)}
            if {notes.VALUE, notes.CITATION, notes.UNIT} <= set(texts.values()):
                columns[sheet] = {heading: column for column, heading in texts.items()}
            elif sheet in columns and CellNote.read(texts.get(columns[sheet][notes.CITATION], "")):
                fields = {heading: texts.get(column, "") for heading, column in columns[sheet].items()}
                yield CellAddress(sheet, row, columns[sheet][notes.VALUE]), CellNote.of(fields)

    def row_texts(self, at: CellAddress) -> list[str]:
        return [text for column, text in self._rows.get((at.sheet, at.row), ()) if column < at.column]

    def wrong_label(self, at: CellAddress) -> str | None:
        """Labels may be reworded. But a cell must not stand by another figure's, or under another year."""
        note = self.cited[at]
        above = [text for row, text in self._columns.get((at.sheet, at.column), ()) if row < at.row]
        for own, around in ((note.row, self.row_texts(at)), (note.column, above[::-1])):
            for text in around if own and own not in around else ():
                is_other = (at.sheet, text) in self._labels and text not in (note.row, note.column)
                if is_other or _without_digits(text) == _without_digits(own):
                    return text
        return None

    def uncited(self) -> Iterator[tuple[CellAddress, Decimal]]:
        """The numbers that someone typed, other than dates and years."""
        for at, cell in self.cells.items():
            is_own = not (cell.formula or cell.is_date or at in self.cited or at in self.listed)
            if is_own and isinstance(cell.value, Decimal) and not _is_year(cell.value):
                yield at, cell.value


def _identity(note: CellNote) -> tuple[str, str, str]:
    return note.citation, note.row, note.column


def _without_digits(text: str) -> str:
    return re.sub(r"\d", "0", text)


def _is_year(number: Decimal) -> bool:
    return number == int(number) and int(number) in YEARS
