"""A table's cell as a figure: its printed number with the scale, unit and period that the table gives it."""

import re
from collections.abc import Callable
from decimal import Decimal
from functools import cached_property
from typing import Any

from kit.analysis.figures import units
from kit.analysis.figures.fact import Fact
from kit.analysis.figures.figure import About, Figure, SourceFigure
from kit.analysis.figures.headings import CellPeriod, heading_reader
from kit.analysis.figures.written import EXACT, read_number
from kit.analysis.quoting.citation import Citation, citation_at
from kit.analysis.quoting.pinned import PinnedText
from kit.documents.tables.captions import stated_scale
from kit.documents.tables.grid import Cell
from kit.documents.tables.tidy import Column, Line, Tidy

CAPTION_CHARACTERS = 300
_PER_SHARE = re.compile(r"\bper[ -](?:\w+ ){0,3}(?:share|unit|ads)\b|\beps\b", re.I)
_SHARE_COUNT = re.compile(
    r"\b(?:average|number of)\b.{0,40}\b(?:shares|units)\b|\bshares\b.{0,25}\b(?:outstanding|used)\b"
    r"|^(?:basic |diluted |common )*shares\b",
    re.I,
)
# A balance sheet's line for stock counts its shares and gives a par value, but holds an amount.
_STOCK_LINE = re.compile(
    r"\bpar value\b|\bauthori[sz]ed\b|\bat cost\b|\bissued\b|\(.{0,30}\d.{0,15}per share", re.I
)
_NEEDS_SECTION = re.compile(
    r"(?:basic|diluted|assuming dilution|basic and diluted|class [a-c]|total|(?:dis)?continu"
    r"|(?:net )?\(?(?:income|earnings|loss))\b",
    re.I,
)
_PERCENTAGES = re.compile(r"%|\bpercent", re.I)
_SHARES_SCALED = re.compile(
    r"shares?\b[^;]{0,45}?\bin (thousands|millions)|(thousands|millions) of shares", re.I
)
_SHARES_EXCEPTED = re.compile(r"except\b.{0,30}?(?<!per )(?<!per-)(?<!common )\bshares?\b", re.I)


class TableContext:
    """What the cells of one table share. `facts` gives the file's tagged numbers by their place."""

    def __init__(
        self, document: PinnedText, tidy: Tidy, statement: str | None, facts: Callable[[], dict[int, Fact]]
    ) -> None:
        self.document, self.tidy, self.statement, self.facts = document, tidy, statement, facts
        self._headings = heading_reader(document.content)
        self._periods: dict[str, CellPeriod] = {}

    def period(self, heading: str) -> CellPeriod:
        if heading not in self._periods:
            self._periods[heading] = self._headings.period(
                heading, self._captions, is_balance=self.statement == "balance"
            )
        return self._periods[heading]

    @cached_property
    def _captions(self) -> list[str]:
        tidy = self.tidy
        header = self.document.text[tidy.start : tidy.lines[0].start] if tidy.lines else ""
        above = self.document.text[max(0, tidy.start - CAPTION_CHARACTERS) : tidy.start]
        lines = [line for line in reversed(above.splitlines()) if "\t" not in line and len(line) < 120][:4]
        return [" ".join(tidy.columns[0].header), *header.splitlines()[:1], *lines, tidy.title]

    @cached_property
    def currency(self) -> str:
        """The one that its cells print or its scale names. A bare $ is USD unless a caption differs."""
        signs = {cell.unit for line in self.tidy.lines for cell in line.cells if cell}
        printed = {units.CURRENCIES.get(sign, sign) for sign in signs} & set(units.CODES)
        if named := units.currency_named(" ".join([self.tidy.scale_note or "", *self._captions])):
            printed = printed - {"USD"} | {named}
        return printed.pop() if len(printed) == 1 else ""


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
        unit, power = self._unit_and_power
        return bool(self.fact or power or self._table.tidy.scale or "/" in unit)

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
        return self.printed.scaleb(self._unit_and_power[1], EXACT)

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
            period, unit = self._period, self._unit_and_power[0]
            start, end = (day.isoformat() if day else None for day in (period.start, period.end))
        name = None if end else self.heading or None
        return About(
            unit,
            start,
            end,
            self._table.document.ticker,
            label,
            period_name=name,
            is_percentage=self._is_percentage,
        )

    @property
    def row_label(self) -> str:
        """The label of its row."""
        first = self._line.cells[0]
        return first.text if first and first is not self._cell else ""

    @property
    def _period(self) -> CellPeriod:
        """Most tables have a period in each column, and some in each row."""
        period = self._table.period(self.heading)
        return period if period.end or period.year else self._table.period(self.row_label[:80])

    @property
    def _is_percentage(self) -> bool:
        own = self._cell.unit or (self._column.unit if self._column.unit == "%" else "")
        return own == "%" or (not own and bool(_PERCENTAGES.search(self.heading)))

    @cached_property
    def _unit_and_power(self) -> tuple[str, int]:
        table, label, section = self._table, self.row_label, self._line.section or ""
        if self._is_percentage:
            return units.PURE, -2
        if (own := read_number(self.text)) and (own.scale or own.measure):
            unit = units.PURE if own.measure and own.measure != "cents" else table.currency
            return unit, own.power
        subject = (
            f"{section} {label}" if _NEEDS_SECTION.match(label) and not _PER_SHARE.search(label) else label
        )
        stated = (
            power for text in (label, self.heading, section) if (power := stated_scale(text)) is not None
        )
        own_power = next(stated, None)
        table_power = len(str(table.tidy.scale or 1)) - 1
        if not _STOCK_LINE.search(label):
            if (
                _SHARE_COUNT.search(subject)
                or _SHARE_COUNT.search(self.heading)
                or self.heading.lower() == "shares"
            ):
                return units.SHARES, _share_power(
                    table.tidy.scale_note or "", table_power
                ) if own_power is None else own_power
            if _PER_SHARE.search(subject) or _PER_SHARE.search(self.heading):
                return f"{table.currency}/shares" if table.currency else "", 0
        return table.currency, table_power if own_power is None else own_power

    def to_json(self) -> Any:
        return {**Figure.to_json(self), "text": self.text, "heading": self.heading}


def _share_power(note: str, table_power: int) -> int:
    if scaled := _SHARES_SCALED.search(note):
        return 3 if (scaled[1] or scaled[2]).lower() == "thousands" else 6
    return 0 if _SHARES_EXCEPTED.search(note) else table_power
