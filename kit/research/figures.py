"""kit_figures: standard figures, statements and breakdowns, each number as a link."""

import asyncio
from collections.abc import Iterator, Sequence

from kit.analysis.figures.figure import Figure
from kit.analysis.financials import asking, vocabulary
from kit.analysis.financials.breakdown import Breakdown
from kit.analysis.financials.breaking_down import breakdown_of, dimension_named
from kit.analysis.financials.comparison import metrics_named
from kit.analysis.financials.growth import change_of
from kit.analysis.financials.history import FinancialHistory
from kit.analysis.financials.periods import asked_for
from kit.analysis.financials.printed import TITLES
from kit.analysis.financials.statement import Statement
from kit.errors import InputError, NotFoundError
from kit.research.evidence import Evidence
from kit.research.replies import Entry, Reply, listed
from kit.store.file import File
from kit.store.inventory import Inventory

MOST_FIGURES = 2000
LATEST_COLUMNS = 2
EVERY = ("annual", "quarterly")
"""In place of a period, these ask for every one of their kind."""


class FigureRequest:
    """Refuses a bad request before any file is read."""

    def __init__(
        self,
        evidence: Evidence,
        metrics: Sequence[str] | None,
        periods: Sequence[str] | None,
        statement: str | None,
        by: str | None,
        *,
        change: bool,
    ) -> None:
        if bool(metrics) == bool(statement) or (by and statement):
            raise InputError(
                "Give either metrics, such as revenue, or a statement: income, balance or cash_flow."
            )
        self._evidence, self._statement, self._change = evidence, statement, change
        names = vocabulary.load(evidence.store.home)
        self._metrics = [metric.name for metric in metrics_named(metrics, names)] if metrics else []
        self._by = by and dimension_named(by)
        typed = [period.strip() for word in periods or () for period in word.split(",") if period.strip()]
        self._kinds = [kind for kind in EVERY if kind in map(str.lower, typed)]
        self._periods: list[str | None] = [*dict.fromkeys(p for p in typed if p.lower() not in EVERY)]
        for period in self._periods:
            asked_for(period)
        if by and self._kinds:
            raise InputError("A breakdown is of one period at a time. Name each, such as FY2025.")
        self._periods = self._periods or ([] if self._kinds else [None])
        self._notes: list[str] = []

    async def reply(self, tickers: Sequence[str], max_tokens: int, cursor: str | None) -> Reply:
        evidence = self._evidence
        companies = await evidence.each_chosen(tickers)
        if (total := len(companies) * len(self._metrics) * len(self._periods)) > MOST_FIGURES:
            raise InputError(f"That is {total:,} figures. Ask for at most {MOST_FIGURES:,} at a time.")
        entries: list[Entry] = []
        for inventory, files, _ in companies:
            try:
                entries += await (self._printed if self._statement else self._standard)(inventory, files)
            except NotFoundError as error:
                if len(companies) == 1:
                    raise
                entries.append(("", f"{inventory.ticker}: missing. {error}"))
        return await asyncio.to_thread(listed, evidence, entries, max_tokens, cursor, self._notes)

    async def _standard(self, inventory: Inventory, files: Sequence[File]) -> list[Entry]:
        only = asked_for(self._periods[0]) if len(self._periods) == 1 and not self._kinds else None
        history = await asking.history_for(self._evidence, inventory, self._metrics, only, files=files)
        self._evidence.skip(inventory, history.filed.skipped)
        return await asyncio.to_thread(list, self._parts(history) if self._by else self._figures(history))

    def _figures(self, history: FinancialHistory) -> Iterator[Entry]:
        ticker = history.filed.inventory.ticker
        for metric in self._metrics:
            figures = []
            for period in self._periods:
                try:
                    figures.append(history.figure(metric, period))
                except NotFoundError as error:
                    yield "", f"{ticker} {metric}: missing. {error}"
            for series in (history.series(metric, kind) for kind in self._kinds):
                figures += reversed(series)
                if not series:
                    yield "", f"{ticker} {metric}: no {series.period} figures."
                self._notes += [f"{ticker} {metric}: {remark}" for remark in series.remarks]
            for figure in figures:
                line = f"{_when(figure)}: {self._link(figure)}"
                if self._change and figure.value is not None:
                    line += f", change {change_of(history, metric, figure) or 'not available'}"
                yield (f"{ticker} {metric}", line) if figures[1:] else ("", f"{ticker} {metric} {line}")

    def _parts(self, history: FinancialHistory) -> Iterator[Entry]:
        for metric in self._metrics:
            for period in self._periods:
                try:
                    yield from self._broken_down(
                        breakdown_of(history, metric, self._by or "", period), metric
                    )
                except NotFoundError as error:
                    yield "", f"{history.filed.inventory.ticker} {metric}: missing. {error}"

    def _broken_down(self, parts: Breakdown, metric: str) -> Iterator[Entry]:
        heading = f"{parts.ticker} {metric} by {parts.by}, {_when(parts.total)}"
        self._notes += parts.remarks
        for part, above in parts._walked:
            name = f"{'  ' * len(above)}{part.figure.label}{' (subtotal)' if part.parts else ''}"
            yield heading, f"{name}: {self._link(part.figure)}"
        yield heading, f"Total: {self._link(parts.total)}"
        if parts.difference.value:
            yield heading, f"The parts fall short of the total by {parts.difference:,f}."

    async def _printed(self, inventory: Inventory, files: Sequence[File]) -> list[Entry]:
        named = [period for period in self._periods if period]
        columns = named or (None if self._kinds else LATEST_COLUMNS)
        kind = next(iter(self._kinds), None)
        found = await asking.statement(self._evidence, inventory, files, self._statement or "", kind, columns)
        self._evidence.skip(inventory, found.skipped)
        self._notes += [f"{inventory.ticker}: {remark}" for remark in found.remarks]
        return await asyncio.to_thread(list, self._rows(found))

    def _rows(self, statement: Statement) -> Iterator[Entry]:
        periods = (f"{period.name} to {period.end}" for period in reversed(statement.periods))
        heading = "|".join([f"{statement.ticker} {TITLES[statement.kind]}", *periods])
        for row in statement:
            label = (row.label or "Total") + (" (does not add up)" if row.foots is False else "")
            cells = ("" if figure.value is None else self._link(figure) for figure in reversed(row.figures))
            yield heading, "|".join([label, *cells])

    def _link(self, figure: Figure) -> str:
        if figure.value is None:
            return f"missing. {figure.reason}"
        said = " ".join(note for note in self._notes if note.startswith(f"{figure.ticker} "))
        self._notes += [f"{figure.ticker}: {note}" for note in figure.notes if note not in said]
        return figure.markdown


def _when(figure: Figure) -> str:
    if figure.period_name and figure.period_end and figure.period_end not in figure.period_name:
        return f"{figure.period_name} to {figure.period_end}"
    return figure._when()
