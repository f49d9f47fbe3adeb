"""A financial statement across filings, whose rows hold figures."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, Self, overload

from kit.analysis.figures.display import FigureTable, ShownAsFigures
from kit.analysis.figures.figure import Figure
from kit.analysis.figures.grid import FigureColumn, LabelledFigures
from kit.analysis.figures.results import PinnedRows, amount
from kit.analysis.filings.periods import PeriodName, asked_for
from kit.analysis.financials.wording import wordings
from kit.analysis.statements import TITLES
from kit.display import DataFrame, Rows, count
from kit.documents.dates import YEARS
from kit.errors import InputError, NotFoundError, nearest
from kit.wire.evidence import Skipped


class StatementPeriod(NamedTuple):
    """A column. A balance has no start."""

    name: str
    start: str | None
    end: str


def _place(periods: Sequence[StatementPeriod], period: PeriodName | StatementPeriod) -> int:
    if isinstance(period, StatementPeriod):
        if period in periods:
            return periods.index(period)
        period = period.name
    asked = asked_for(period)
    for place, column in reversed(list(enumerate(periods))):
        own = asked_for(column.name) if "FY" in column.name else None
        is_balance = own and not column.start and asked.year
        if (
            column.end == str(asked.day)
            or own == asked
            or (own and is_balance and (own.year, own.quarter) == (asked.year, asked.quarter))
            or (own and asked == asked_for("TTM") and own.months == asked.months)
        ):
            return place
    raise NotFoundError(f"There is no column {period}. It has {', '.join(p.name for p in periods)}.")


class StatementRow(Rows[Figure]):
    """One figure for each period, with the sign that is printed. A heading has none.

    Index it by position, or by a period such as "FY2025". A cell with no figure is missing, with its reason.

    `label` is the latest annual report's, and `name` the standard one. `foots` is false for a total that
    does not add up.
    """

    columns = {"period_name": "str", "period_end": "datetime64[s]", "value": "float64", "unit": "str"}
    _json_keys = ("label", "name", "section", "is_total", "foots", "other_labels", "figures")

    def __init__(self, label: str, figures: Iterable[Figure], periods: Sequence[StatementPeriod]) -> None:
        super().__init__(figures)
        self.label, self._periods = label, periods
        self.name: str | None = None
        """Its standard name, if one fits."""
        self.section: str | None = None
        self.indent: float = 0
        self.foots: bool | None = None
        """For a total, whether its rows add up to it in every column. None for any other row."""
        self.other_labels: list[str] = []
        """What other filings call it."""
        self._sums: list[list[tuple[int, list[Figure]]]] = []
        """For a total, the figures of its rows with their signs, as each filing adds them up."""

    @property
    def figures(self) -> list[Figure]:
        """Oldest first."""
        return self._rows

    @property
    def is_total(self) -> bool:
        """Whether other rows add into it."""
        return self.foots is not None

    @overload
    def __getitem__(self, index: PeriodName | StatementPeriod) -> Figure: ...
    @overload
    def __getitem__(self, index: slice) -> Self: ...
    def __getitem__(self, index: PeriodName | StatementPeriod | slice) -> Figure | Self:
        if isinstance(index, slice) or (isinstance(index, int) and index not in YEARS):
            return super().__getitem__(index)
        if not self._rows:
            raise NotFoundError(f"{self.label!r} is a heading, so it has no figures.")
        return self._rows[_place(self._periods, index)]

    def _title(self) -> str:
        return f"{self.label} ({self.name})" if self.name else self.label

    def _cells(self, rows: Sequence[Figure]) -> list[dict[str, object]]:
        return [{"period": figure._when(), "value": amount(f"{figure}")} for figure in rows]

    def _notes(self, limit: int | None) -> list[str]:
        notes = (note for figure in self for note in figure._notes(limit))
        return [*dict.fromkeys(notes), *super()._notes(limit)]


class Statement(ShownAsFigures, PinnedRows[StatementRow]):
    """Its rows in printed order, and its `periods` oldest first."""

    def __init__(
        self,
        rows: Iterable[StatementRow],
        ticker: str,
        version: str,
        skipped: Iterable[Skipped],
        *,
        kind: str,
        period: str,
        periods: Sequence[StatementPeriod],
    ) -> None:
        super().__init__(rows, ticker, version, skipped)
        self.kind, self.period, self.periods = kind, period, list(periods)

    def row(self, name: str, *, section: str | None = None) -> StatementRow:
        """By its standard name or its label. `section` chooses among rows of one label."""
        rows = [row for row in self if row.figures and (section or "").lower() in (row.section or "").lower()]
        typed = name.strip().lower()
        for found in (
            [row for row in rows if row.name == name],
            [row for row in rows if row.label.lower() == typed],
            [row for row in rows if row.name == "_".join(typed.split())],
            [row for row in rows if wordings(name)[-1] in _wordings(row)],
        ):
            if len(found) == 1:
                return found[0]
            if found:
                sections = ", ".join(repr(row.section) for row in found)
                raise InputError(f"{len(found)} rows are called {name!r}. Give section=, one of {sections}.")
        names = [text for row in rows for text in (row.name, row.label) if text]
        raise NotFoundError(f"The statement has no row {name!r}. {nearest(name, names)}")

    def column(self, period: PeriodName) -> list[Figure]:
        """Each row's figure for one period, without the headings."""
        place = _place(self.periods, period)
        return [row[place] for row in self if row.figures]

    def __getitem__(self, index: Any) -> Any:
        """A row by its position, name or label, or a column by its period."""
        if isinstance(index, slice) or (isinstance(index, int) and index not in YEARS):
            return super().__getitem__(index)
        try:
            asked_for(index)
        except InputError:
            return self.row(index)
        return self.column(index)

    def to_dataframe(self) -> DataFrame:
        """Each row's label, name and section, and a column of fully scaled values for each period."""
        import pandas

        names = [period.name for period in self.periods]
        records = [[row.label, row.name, row.section, *map(float, row)] for row in self if row.figures]
        frame = pandas.DataFrame(records, columns=["label", "name", "section", *names])
        return frame.astype(dict.fromkeys(names, "float64"))

    def to_json(self) -> Any:
        return {
            **{name: getattr(self, name) for name in ("ticker", "version", "kind", "period")},
            "periods": [period._asdict() for period in self.periods],
            "rows": [row.to_json() for row in self],
            **self._gaps_json(),
        }

    def _title(self) -> str:
        name = f"{TITLES[self.kind].capitalize()}, {self.period}"
        return f"{name}: {count(len(self.periods), 'period')} {self._source()}"

    def _sheet_name(self) -> str:
        return TITLES[self.kind].capitalize()

    def _table(self, limit: int | None) -> FigureTable:
        """Whole, whatever the limit."""
        indents = sorted({row.indent for row in self if not row.is_total})
        lines = [
            LabelledFigures(
                (row.label or ("Total" if row.is_total else ""))
                + (" (does not add up)" if row.foots is False else ""),
                row.figures,
                "total" if row.is_total else "line",
                0 if row.is_total or not row.figures else max(indents.index(row.indent), bool(row.section)),
                sums=row._sums,
            )
            for row in self
        ]
        return FigureTable([FigureColumn(period.name, period.end) for period in self.periods], lines)

    def _notes(self, limit: int | None) -> list[str]:
        return super()._notes(None)


def _wordings(row: StatementRow) -> set[str]:
    return {wordings(label)[-1] for label in (row.label, *row.other_labels) if label}
