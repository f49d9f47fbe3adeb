"""kit_figures: standard figures, statements and breakdowns, each number as a link."""

import asyncio
import re
from collections.abc import Iterator, Sequence

from kit.analysis.figures import units
from kit.analysis.figures.figure import Figure
from kit.analysis.figures.formula import Arithmetic
from kit.analysis.filings.periods import asked_for
from kit.analysis.financials import asking, vocabulary
from kit.analysis.financials.breakdown import Breakdown
from kit.analysis.financials.breaking_down import breakdown_of, dimension_named
from kit.analysis.financials.comparison import metrics_named
from kit.analysis.financials.growth import change_of
from kit.analysis.financials.history import FinancialHistory
from kit.analysis.financials.statement import Statement
from kit.analysis.statements import TITLES
from kit.errors import InputError, NotFoundError
from kit.research.evidence import Evidence
from kit.research.limits import Reply
from kit.research.replies import Entry, listed
from kit.store.file import File
from kit.store.inventory import Inventory
from kit.wire.evidence import Skipped

ELSEWHERE = "For a number outside the primary statements, try `by`, kit_retrieve, or kit_read with `table`."
_OPERATOR = re.compile(r"[+*/]|\s-|_\w+-")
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
        self._notes: list[str] = []
        self._formulas: dict[str, Arithmetic] = {}
        self._metrics = self._known([name.strip() for word in metrics or () for name in word.split(",")])
        self._by = by and dimension_named(by)
        typed = [period.strip() for word in periods or () for period in word.split(",") if period.strip()]
        self._kinds = [kind for kind in EVERY if kind in map(str.lower, typed)]
        self._periods: list[str | None] = [*dict.fromkeys(p for p in typed if p.lower() not in EVERY)]
        for period in self._periods:
            asked_for(period)
        if by and self._kinds:
            raise InputError("A breakdown is of one period at a time. Name each, such as FY2025.")
        self._periods = self._periods or ([] if self._kinds else [None])

    def _known(self, typed: Sequence[str]) -> list[str]:
        """A name that is none is skipped, unless all are."""
        names, known, unknown = vocabulary.load(self._evidence.store.home), [], []
        for name in filter(None, typed):
            try:
                if _OPERATOR.search(name) and not names.find(name) and not self._statement:
                    self._formulas[name] = formula = Arithmetic(name)
                    metrics_named(formula.labels, names)
                    known.append(name)
                else:
                    known += [metric.name for metric in metrics_named(name, names)]
            except NotFoundError as error:
                unknown.append(Skipped(path=name, reason=str(error)))
        if unknown and not known:
            raise NotFoundError(" ".join([*(entry.reason for entry in unknown), ELSEWHERE]))
        self._evidence.skipped += unknown
        self._notes += [ELSEWHERE] if unknown else []
        return list(dict.fromkeys(known))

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
        needed = [
            n for m in self._metrics for n in (self._formulas[m].labels if m in self._formulas else [m])
        ]
        history = await asking.history_for(self._evidence, inventory, needed, only, files=files)
        self._evidence.skip(inventory, history.filed.skipped)
        return await asyncio.to_thread(list, self._parts(history) if self._by else self._figures(history))

    def _figures(self, history: FinancialHistory) -> Iterator[Entry]:
        ticker = history.filed.inventory.ticker
        for metric in self._metrics:
            figures: list[Figure] = []
            periods, formula = list(self._periods), self._formulas.get(metric)
            for kind in self._kinds:
                series = history.series(formula.labels[0] if formula else metric, kind)
                periods += [figure.period_name for figure in reversed(series)] if formula else []
                figures += [] if formula else reversed(series)
                self._notes += [f"{ticker} {metric}: {remark}" for remark in series.remarks]
                if not series:
                    yield "", f"{ticker} {metric}: no {series.period} figures."
            for period in periods:
                try:
                    figures.append(
                        _worked_out(history, formula, period) if formula else history.figure(metric, period)
                    )
                except NotFoundError as error:
                    yield "", f"{ticker} {metric}: missing. {error}"
            for figure in figures:
                line = f"{_when(figure)}: {self._link(figure)}"
                if self._change and figure.value is not None and not formula:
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
            self._notes.append(ELSEWHERE)
            return f"missing. {figure.reason}"
        said = " ".join(note for note in self._notes if note.startswith(f"{figure.ticker} "))
        self._notes += [f"{figure.ticker}: {note}" for note in figure.notes if note not in said]
        return figure.markdown


def _worked_out(history: FinancialHistory, formula: Arithmetic, period: str | None) -> Figure:
    """Every input is for the first one's period."""
    first = history.figure(formula.labels[0], period)
    inputs = {name: history.figure(name, period or first.period_name) for name in formula.labels}
    result = formula.value(inputs)
    is_share = result.unit == units.PURE and abs(float(result)) < 1
    return result._with(period_name=first.period_name, ticker=first.ticker, is_percentage=is_share)


def _when(figure: Figure) -> str:
    if figure.period_name and figure.period_end and figure.period_end not in figure.period_name:
        return f"{figure.period_name} to {figure.period_end}"
    return figure._when()
