"""Several companies' standard figures, side by side."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from kit.analysis.figures import units
from kit.analysis.figures.about import About
from kit.analysis.figures.display import FigureTable, ShownAsFigures
from kit.analysis.figures.figure import Figure, missing
from kit.analysis.figures.grid import FigureColumn, LabelledFigures
from kit.analysis.figures.plots import plot_side_by_side
from kit.analysis.filings.periods import PeriodName
from kit.analysis.filings.spans import SAME_DAY, days_between
from kit.analysis.financials.history import FinancialHistory
from kit.analysis.financials.vocabulary import Metric, Vocabulary
from kit.analysis.partial import PartialRows
from kit.display import DataFrame, Result, count, dtypes, typed_frame
from kit.errors import InputError, KitError, NotFoundError, nearest
from kit.wire.evidence import Skipped

NOTES_SHOWN = 10


def metrics_named(typed: str | Sequence[str], names: Vocabulary) -> list[Metric]:
    """A list, or "revenue,net_income". A name spelled as a concept is looked for in each company's files."""
    words = [typed] if isinstance(typed, str) else typed
    metrics = {}
    for name in filter(None, (name.strip() for word in words for name in str(word).split(","))):
        is_concept = not names.find(name) and name != name.lower() and name.lower() not in names
        metric = Metric(name, name, None) if is_concept else names.resolve(name)
        metrics[metric.name] = metric
    if not metrics:
        raise InputError('Name at least one metric, such as "revenue".')
    return list(metrics.values())


class ComparedCompany(Result):
    """One row: `row["revenue"]` is a figure. An empty cell is a figure with no value, and a `reason`."""

    def __init__(
        self, ticker: str, version: str | None, figures: dict[str, Figure], skipped: Sequence[Skipped] = ()
    ) -> None:
        self.ticker, self.version, self.figures, self.skipped = ticker, version, figures, skipped
        present = [figure for figure in figures.values() if figure.value is not None]
        # A flow names the period better than a balance does.
        dated = max(present, key=lambda figure: bool(figure.period_start), default=None)
        self.period_name = dated.period_name if dated else None
        self.period_end = dated.period_end if dated else None
        codes = {units.currency_of(source.unit) for figure in present for source in figure.sources}
        self.currency = ", ".join(sorted(filter(None, codes))) or None

    def __getitem__(self, metric: str) -> Figure:
        if metric not in self.figures:
            raise NotFoundError(
                f"{metric!r} is not among those compared. {nearest(str(metric), self.figures)}"
            )
        return self.figures[metric]

    def __iter__(self) -> Iterator[Figure]:
        return iter(self.figures.values())

    def to_json(self) -> Any:
        about = {
            name: getattr(self, name)
            for name in ("ticker", "version", "period_name", "period_end", "currency")
        }
        return {**about, "figures": {name: figure.to_json() for name, figure in self.figures.items()}}

    def _title(self) -> str:
        return f"{self.ticker}: " + ", ".join(f"{name} {figure}" for name, figure in self.figures.items())

    def _remarks(self) -> list[str]:
        """What makes a cell other than it seems."""
        remarks = []
        for figure in (figure for figure in self if figure.value is not None):
            remarks += figure.notes
            if abs(days_between(figure.period_end or "", self.period_end or "")) > SAME_DAY:
                remarks.append(f"{figure.label} is for {figure._when()}, to {figure.period_end}.")
            if not figure.unit and not figure._about.is_percentage:
                remarks.append("Its filing does not say which currency it uses.")
        return list(dict.fromkeys(remarks))


def compared(
    history: FinancialHistory, metrics: Sequence[Metric], period: PeriodName | None
) -> ComparedCompany:
    inventory = history.filed.inventory

    def cell(metric: Metric) -> Figure:
        try:
            return history.figure(metric.name, period)
        except KitError as error:
            return _empty(inventory.ticker, metric, str(error))

    figures = {metric.name: cell(metric) for metric in metrics}
    skipped = [Skipped(path=f"{inventory.ticker}/{s.path}", reason=s.reason) for s in history.filed.skipped]
    return ComparedCompany(inventory.ticker, inventory.version, figures, skipped)


def not_compared(ticker: str, metrics: Sequence[Metric], error: KitError) -> ComparedCompany:
    figures = {metric.name: _empty(ticker, metric, str(error)) for metric in metrics}
    return ComparedCompany(ticker, None, figures, [Skipped(path=ticker, reason=str(error))])


def _empty(ticker: str, metric: Metric, reason: str) -> Figure:
    return missing(reason, About(ticker=ticker, label=metric.label, metric=metric.name))


class Comparison(ShownAsFigures, PartialRows[ComparedCompany]):
    """A row for each company, in the order given: `comparison["ACME"]["revenue"]` is a figure."""

    _skipped_noun = "gap"

    def __init__(
        self, rows: Iterable[ComparedCompany], metrics: Sequence[Metric], period: PeriodName | None
    ) -> None:
        super().__init__(rows)
        self._metrics, self.metrics = metrics, [metric.name for metric in metrics]
        self.period = None if period is None else str(period)
        self.skipped = [entry for row in self for entry in row.skipped]
        self.missing = [figure for row in self for figure in row if figure.value is None]
        """The empty cells, each with its `reason`."""
        self.remarks = self._differences()

    def __getitem__(self, key: Any) -> Any:
        if not isinstance(key, str):
            return super().__getitem__(key)
        if row := next((row for row in self if row.ticker == key.upper()), None):
            return row
        raise NotFoundError(f"{key} is not among those compared. {nearest(key, [r.ticker for r in self])}")

    @property
    def complete(self) -> bool:
        """Whether every cell has a value, and every file was read."""
        return not (self.skipped or self.missing)

    def plot(self, metric: str | None = None, **options: Any) -> Any:
        """A bar for each company, of one metric: by default the first. Returns matplotlib's axes."""
        figures = [row[metric or self.metrics[0]] for row in self]
        labels = [", ".join(filter(None, (f.ticker, f.period_end))) for f in figures]
        return plot_side_by_side(figures, labels, f"{figures[0].label}, {self._when()}", options)

    def to_dataframe(self) -> DataFrame:
        """A row for each company, with a column for each metric. `notes` has the reasons for empty cells."""
        columns = dtypes("ticker period_name period_end currency", period_end="datetime64[s]")
        records = [
            {
                **{name: getattr(row, name) for name in columns},
                **{name: float(figure) for name, figure in row.figures.items()},
                "notes": " ".join(dict.fromkeys([*(f.reason for f in row if f.reason), *row._remarks()])),
            }
            for row in self
        ]
        return typed_frame(records, columns | dict.fromkeys(self.metrics, "float64") | {"notes": "str"})

    def to_json(self) -> Any:
        rows = [row.to_json() for row in self]
        return {"period": self.period, "metrics": self.metrics, "companies": rows, **self._gaps_json()}

    def _differences(self) -> list[str]:
        notes = []
        amounts = (figure for row in self for figure in row if figure.value is not None)
        if len(codes := Counter(filter(None, (units.currency_of(figure.unit) for figure in amounts)))) > 1:
            notes.append(f"Amounts are in {' and '.join(codes)}, so only ratios compare across currencies.")
        ends = sorted(row.period_end for row in self if row.period_end)
        if ends and days_between(ends[0], ends[-1]) > SAME_DAY:
            notes.append(f"The periods differ: they end from {ends[0]} to {ends[-1]}.")
        return [*notes, *(f"{row.ticker}: {remark}" for row in self for remark in row._remarks())]

    def _when(self) -> str:
        return self.period or "latest fiscal year"

    def _title(self) -> str:
        return self._marked(f"{count(len(self), 'company', 'companies')}, {self._when()}")

    def _table(self, limit: int | None) -> FigureTable:
        columns = [FigureColumn(metric.label, formula=metric.formula) for metric in self._metrics]
        lines = [
            LabelledFigures(row.ticker, list(row), texts=(row.period_name or "", row.period_end or ""))
            for row in self._rows[:limit]
        ]
        return FigureTable(columns, lines, ("Company", "Period", "Period end"), by_line=True)

    def _notes(self, limit: int | None) -> list[str]:
        shown = self._only(self._rows)
        # The table itself says why a whole company is missing.
        shown.skipped = [entry for row in self if row.version for entry in row.skipped]
        if limit is not None and len(self.remarks) > NOTES_SHOWN:
            more = count(len(self.remarks) - NOTES_SHOWN, "more note")
            shown.remarks = [*self.remarks[:NOTES_SHOWN], f"And {more}: see .remarks."]
        return PartialRows._notes(shown, limit)
