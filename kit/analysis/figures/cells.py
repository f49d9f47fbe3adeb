"""A table's cell as a figure: its printed number with the scale, unit and period that the table gives it."""

import re
from collections.abc import Callable
from decimal import Decimal
from functools import cached_property
from itertools import islice, takewhile
from typing import Any

from kit.analysis.figures.about import About
from kit.analysis.figures.cell_periods import TablePeriods
from kit.analysis.figures.cell_units import Measure, TableUnits
from kit.analysis.figures.fact import Fact
from kit.analysis.figures.figure import Figure, SourceFigure
from kit.analysis.figures.headings import CellPeriod, stated_in
from kit.analysis.figures.period_ends import period_ends
from kit.analysis.quoting.citation import Citation, citation_at
from kit.analysis.quoting.pinned import PinnedText
from kit.documents.furniture import ENDS_IN_FIGURE
from kit.documents.numerals import EXACT
from kit.documents.tables.grid import Cell
from kit.documents.tables.tidy import Column, Line, Tidy

CAPTION_CHARACTERS = 300
CAPTION_LINES = 4
LONGEST_CAPTION = 120
ESTIMATED_END = "The file does not say on which day this period ends, so its dates may be a week out."


class TableContext:
    """What the cells of one table share. `facts` gives the file's tagged numbers by their place."""

    def __init__(
        self, document: PinnedText, tidy: Tidy, statement: str | None, facts: Callable[[], dict[int, Fact]]
    ) -> None:
        self.document, self.tidy, self.statement, self.facts = document, tidy, statement, facts

    @cached_property
    def periods(self) -> TablePeriods:
        return TablePeriods(period_ends(self.document.content), self.tidy, self.statement, self._captions)

    @cached_property
    def units(self) -> TableUnits:
        return TableUnits(self.tidy, self.statement, self._captions, self.document.content)

    @cached_property
    def _captions(self) -> list[str]:
        """Nearest first. What stands above an earlier table is that table's."""
        tidy, text = self.tidy, self.document.text
        header = text[tidy.start : tidy.lines[0].start].splitlines()[:1] if tidy.lines else []
        before = text[max(0, tidy.start - CAPTION_CHARACTERS) : tidy.start]
        on_page = before.rpartition("\f")[2]
        above = (on_page if self.statement and on_page.strip() else before).splitlines()
        lines = takewhile(_is_caption, filter(None, map(str.strip, reversed(above))))
        shared = [line for line in header if "\t" not in line and len(line) < LONGEST_CAPTION]
        return [" ".join(tidy.columns[0].header), *shared, *islice(lines, CAPTION_LINES), tidy.title]


def _is_caption(line: str) -> bool:
    is_row = "\t" in line or (ENDS_IN_FIGURE.search(line) and not stated_in(line).years)
    return len(line) < LONGEST_CAPTION and not is_row and not line.endswith(".")


class CellFigure(SourceFigure):
    """A number in a table. `value` has the sign that is printed, and is fully scaled; `printed` is not."""

    def __init__(self, table: TableContext, line: Line, column: Column, cell: Cell) -> None:
        assert isinstance(cell.value, Decimal)
        self._table, self._line, self._column, self._cell = table, line, column, cell
        self.text, self.footnote, self._printed = cell.text, cell.footnote, cell.value

    @staticmethod
    def holds(column: Column, cell: Cell) -> bool:
        """Whether the cell is a figure."""
        return column.type == "number" and isinstance(cell.value, Decimal)

    @property
    def printed(self) -> Decimal:
        """The number as printed: unscaled, and with the printed sign."""
        return self._printed

    @property
    def scale_known(self) -> bool:
        """False where the source does not say whether it is in units, thousands or millions."""
        return bool(self.fact) or self._measure.power is not None

    @property
    def span(self) -> tuple[int, int]:
        """Its place in the document's text."""
        if self._table.document.content.kind != "csv":
            return self._cell.start, self._cell.end
        # A CSV file's cells have only their row's place.
        text, start, end = self._table.document.text, self._line.start, self._line.start
        for cell in filter(None, self._line.cells[: self._line.cells.index(self._cell) + 1]):
            spelling = r"\s+".join(map(re.escape, cell.text.split())).replace('"', '"+')
            if not (found := re.compile(spelling).search(text, end, self._line.end)):
                return self._line.start, self._line.end
            start, end = found.span()
        return start, end

    @property
    def heading(self) -> str:
        """The headings above its column."""
        return " ".join(self._column.header)

    @property
    def section(self) -> str:
        """The heading above its row."""
        return self._line.section or ""

    @property
    def value(self) -> Decimal:
        """Exact and fully scaled, so 12% is 0.12."""
        if self.fact and self.fact.value is not None:
            return self.fact.value.copy_sign(self.printed)
        return self.printed.scaleb(self._measure.power or 0, EXACT)

    @property
    def _pinned(self) -> PinnedText:
        return self._table.document

    @property
    def path(self) -> str:
        """The file that has the table."""
        return self._table.document.path

    @cached_property
    def fact(self) -> Fact | None:
        """The XBRL fact that the cell shows, if it is tagged."""
        if self._cell.scale is None:
            return None
        facts = self._table.facts()
        return next((facts[at] for at in range(self._cell.start, self._cell.end) if at in facts), None)

    @cached_property
    def citation(self) -> Citation:
        """The cell as printed, and its place."""
        return citation_at(self._table.document, *self.span)

    @cached_property
    def _about(self) -> About:  # type: ignore[override]
        label = self.row_label or self._line.section or ""
        if fact := self.fact:
            unit, start, end = fact.unit, fact.period_start, fact.period_end
        else:
            period, unit = self._period, self._measure.unit
            start, end = (day.isoformat() if day else None for day in (period.start, period.end))
        name = None if end else self.heading or None
        return About(
            unit,
            start,
            end,
            self._table.document.ticker,
            label,
            period_name=name,
            is_percentage=self._measure.is_percentage,
            notes=(ESTIMATED_END,) if self._has_estimated_end else (),
        )

    @property
    def _has_estimated_end(self) -> bool:
        if self.fact or not (self._period.year and self._period.end):
            return False
        return period_ends(self._table.document.content).is_estimate(self._period.end)

    @property
    def row_label(self) -> str:
        """The label of its row."""
        return "" if self._line.cells[0] is self._cell else self._line.label

    @cached_property
    def _period(self) -> CellPeriod:
        return self._table.periods.of(self._line, self._column)

    @cached_property
    def _measure(self) -> Measure:
        return self._table.units.of(self._line, self._column, self._cell)

    def to_json(self) -> Any:
        return {**Figure.to_json(self), "text": self.text, "heading": self.heading}
