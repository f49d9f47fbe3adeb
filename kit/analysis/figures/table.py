"""One table, and the citation of each of its rows."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Callable, Sequence
from copy import copy
from datetime import datetime
from decimal import Decimal
from functools import cache, cached_property
from typing import Any

from kit.analysis.figures.cells import CellFigure, TableContext
from kit.analysis.figures.fact import Fact
from kit.analysis.figures.facts import Facts
from kit.analysis.figures.figure import json_number
from kit.analysis.figures.results import amount
from kit.analysis.quoting.citation import Citable, Citation, citation_at
from kit.analysis.quoting.pinned import PinnedText
from kit.display import DataFrame, Rows, count, typed_frame
from kit.documents import fold
from kit.documents.tables.grid import Cell, Kind
from kit.documents.tables.tidy import Column, Line, Tidy
from kit.errors import NotFoundError, nearest
from kit.terminal import printable
from kit.wire.evidence import Skipped

_DTYPES = {"number": "float64", "date": "datetime64[s]", "text": "str"}
_BESIDE = {" (low)": "float64", " (high)": "float64", " (unit)": "str", " (text)": "str"}
_FORMULA = re.compile(r"[=+\-@\t\r]")

SHOWN_WHOLE = 4
"""A table shows whole up to this many times a notebook's row limit."""


def _entries(column: Column, cell: Cell | None) -> dict[str, Any]:
    """A cell's value under its column's name, and beside it whatever a number alone would lose."""
    entries: dict[str, Any] = {column.name: cell and (cell.text if column.type == "text" else cell.value)}
    if column.has_ranges:
        ends = (cell.bounds or (cell.value, cell.value)) if cell else (None, None)
        entries[f"{column.name} (low)"], entries[f"{column.name} (high)"] = ends
    if column.mixed_units:
        entries[f"{column.name} (unit)"] = (cell and cell.unit) or None
    if column.has_words:
        entries[f"{column.name} (text)"] = cell.text if cell and cell.kind is Kind.TEXT else None
    return entries


def _dtypes(columns: list[Column]) -> dict[str, str]:
    return {
        name: _BESIDE.get(name.removeprefix(column.name), _DTYPES[column.type])
        for column in columns
        for name in _entries(column, None)
    }


def _plain(value: object) -> object:
    if isinstance(value, datetime):
        return value.isoformat().removesuffix("T00:00:00")
    return json_number(value) if isinstance(value, Decimal) else value


class TableRow(Citable):
    """`row[name]` is the value in a column, as printed. `row.figure(name)` is that value as a figure."""

    def __init__(self, table: Table, line: Line) -> None:
        self._table, self._line = table, line
        self.section, self.indent = line.section, line.indent

    @cached_property
    def cells(self) -> list[CellFigure | Cell | None]:
        """Each cell, with its `text` and `footnote`. One that holds a number is a figure."""
        return [
            CellFigure(self._table._context, self._line, column, cell)
            if cell and CellFigure.holds(column, cell)
            else cell
            for column, cell in zip(self._table._tidy.columns, self._line.cells, strict=True)
        ]

    def figure(self, column: str | int) -> CellFigure:
        """The number in a column, fully scaled, with its unit and period."""
        names = [heading.name for heading in self._table._tidy.columns]
        cell = self.cells[
            column if isinstance(column, int) else names.index(_one_of(column, names, "column"))
        ]
        if not isinstance(cell, CellFigure):
            raise NotFoundError(f"The row {self.label!r} has no single number in the column {column!r}.")
        return cell

    @property
    def label(self) -> str:
        """The text of its first cell."""
        return first.text if (first := self._line.cells[0]) else ""

    @property
    def values(self) -> dict[str, Any]:
        """Each value, as printed, by the name of its column."""
        values = {}
        for column, cell in zip(self._table._tidy.columns, self._line.cells, strict=True):
            values.update(_entries(column, cell))
        return values

    def __getitem__(self, column: str | int) -> Any:
        values = self.values
        if isinstance(column, int):
            return values[self._table._tidy.columns[column].name]
        return values[_one_of(column, list(values), "column")]

    @property
    def facts(self) -> Facts:
        """The XBRL facts in this row, those inside its label included: scaled, with concept and period."""
        facts = self._table._facts()
        return facts._only(
            fact for fact in facts if not fact.hidden and self._line.start <= fact.start < self._line.end
        )

    @cached_property
    def citation(self) -> Citation:
        """The whole row, and its place."""
        return citation_at(self._table._document, self._line.start, self._line.end)

    def to_json(self) -> Any:
        values = {name: _plain(value) for name, value in self.values.items()}
        return {"values": values, "section": self.section, "locator": self.locator, "markdown": self.markdown}

    def _title(self) -> str:
        pairs = zip(self._table._tidy.columns[1:], self._line.cells[1:], strict=True)
        return "; ".join(
            filter(None, [self.label, *(f"{column.name}: {cell.text}" for column, cell in pairs if cell)])
        )


class Table(Rows[TableRow]):
    """Values are as printed. Multiply by `scale`, minding any exception that `scale_note` makes."""

    def __init__(
        self, document: PinnedText, tidy: Tidy, facts: Callable[[], Facts], statement: str | None
    ) -> None:
        self._document, self._tidy, self._facts = document, tidy, facts
        self.path, self.title = document.path, tidy.title
        self.statement = statement
        """income, balance, cash_flow, comprehensive or equity, if it is all or part of that statement."""
        self.scale, self.scale_note = tidy.scale, tidy.scale_note
        self._unread: list[Skipped] = []
        self.columns = _dtypes(tidy.columns)  # type: ignore[misc]
        super().__init__(TableRow(self, line) for line in tidy.lines)

    def _chosen_without(self, unread: Sequence[Skipped]) -> Table:
        """This table, saying that the list that it came from left out some files."""
        chosen = copy(self)
        chosen._unread = list(unread)
        return chosen

    @cached_property
    def _context(self) -> TableContext:
        @cache
        def facts_by_place() -> dict[int, Fact]:
            span = range(self._tidy.start, self._tidy.end)
            return {fact.start: fact for fact in self._facts() if fact.start in span and not fact.hidden}

        return TableContext(self._document, self._tidy, self.statement, facts_by_place)

    @property
    def locator(self) -> str:
        """The address of the table's source bytes."""
        return self._document.locate(self._tidy.start, self._tidy.end)

    @property
    def text(self) -> str:
        """The table as it stands in the document's text."""
        return self._document.text[self._tidy.start : self._tidy.end]

    def row(self, label: str, *, section: str | None = None) -> TableRow:
        """The one row with this label. Where the label repeats, give words from its `section`."""
        rows = [row for row in self if section is None or fold(section) in fold(row.section or "")]
        name = _one_of(label, list(dict.fromkeys(row.label for row in rows)), "row")
        rows = [row for row in rows if row.label == name]
        rows = [row for row in rows if any(row._line.cells[1:])] or rows
        if len(rows) > 1:
            sections = ", ".join(repr(row.section) for row in rows[:8])
            raise NotFoundError(
                f"{len(rows)} rows are called {name!r}. Give section= one of {sections}, or use table[n]."
            )
        return rows[0]

    def to_dataframe(self, *, citations: bool = False) -> DataFrame:
        """The values as printed. `attrs` has the title, scale and locator; `citations` adds each row's.

        Headings in several rows make one name. A dash is 0 in filings and DOCX, and missing in CSV and
        XLSX. "N/A", "NM" and the like are missing, and codes with leading zeros stay text. A label with no
        figures is a row of missing values, and the `section` of those below. A column that mixes kinds of
        value gets further columns: `NAME (unit)`, `NAME (low)` and `NAME (high)`, or `NAME (text)`.
        """
        frame = typed_frame([row.values for row in self], self.columns)
        if citations:
            for name in ("locator", "markdown"):
                frame.insert(
                    frame.shape[1], name, [getattr(row, name) for row in self], allow_duplicates=True
                )
        units = {column.name: column.unit for column in self._tidy.columns if column.unit}
        frame.attrs.update(self._summary(), units=units)
        return frame

    def to_csv(self) -> str:
        """With an apostrophe before any text that a spreadsheet would run as a formula."""
        out = io.StringIO()
        rows = [list(self.columns), *(list(row.values.values()) for row in self)]
        # First, since a control character could hide the start of a formula.
        rows = [[printable(value) if isinstance(value, str) else value for value in row] for row in rows]
        csv.writer(out, lineterminator="\n").writerows(
            [
                f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else _plain(value)
                for value in row
            ]
            for row in rows
        )
        return out.getvalue()

    def _summary(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("path", "title", "scale", "scale_note", "locator")}

    def to_json(self) -> Any:
        rows = [row.to_json() for row in self]
        return {**self._summary(), "columns": list(self.columns), "rows": rows, "notes": self._own_notes()}

    def _title(self) -> str:
        scale = self.scale_note or (f"× {self.scale:,} by its XBRL tags" if (self.scale or 1) > 1 else "")
        scale = f" ({scale})" if scale and scale not in self.title else ""
        source = f"{self.path} at {self._document.version}"
        return f"{self.title or 'Table'}{scale}: {count(len(self), 'row')} in {source}"

    def _display_limit(self) -> int:
        """A statement's last rows are its totals, so a table of a page or so is not cut."""
        limit = super()._display_limit()
        return max(limit, len(self)) if len(self) <= SHOWN_WHOLE * limit else limit

    def _cells(self, rows: Sequence[TableRow]) -> list[dict[str, object]]:
        return [
            {
                column.name: cell and (amount(cell.text) if column.type == "number" else cell.text)
                for column, cell in zip(self._tidy.columns, row._line.cells, strict=True)
            }
            for row in rows
        ]

    def _notes(self, limit: int | None) -> list[str]:
        return [*self._own_notes(), *super()._notes(limit)]

    def _own_notes(self) -> list[str]:
        return [*self._tidy.notes, *(f"Not read: {entry.path}. {entry.reason}" for entry in self._unread)]


def _one_of(typed: str, names: list[str], what: str) -> str:
    """The name that is `typed`, or else the only one that contains it."""
    if typed in names:
        return typed
    wanted = fold(typed)
    fitting = [name for name in names if fold(name) == wanted] or [
        name for name in names if wanted in fold(name) and not name.endswith(tuple(_BESIDE))
    ]
    if len(fitting) != 1:
        problem = f"Several {what}s fit" if fitting else f"No {what} fits"
        raise NotFoundError(f"{problem} {typed!r}. {nearest(typed, filter(None, fitting or names))}")
    return fitting[0]
