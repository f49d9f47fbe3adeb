"""A company's standard figures across its filings, for one period or as a series."""

import operator
from collections.abc import Callable, Iterable
from decimal import Decimal
from functools import cached_property
from typing import Any

from kit.analysis.figures.facts import facts_in
from kit.analysis.figures.figure import About, Figure, missing
from kit.analysis.figures.repeats import Reported, slack_of
from kit.analysis.figures.series import Series
from kit.analysis.financials import vocabulary
from kit.analysis.financials.filed import Filed
from kit.analysis.financials.metric_series import series_from
from kit.analysis.financials.periods import (
    PeriodName,
    Periods,
    asked_for,
    is_same_day,
    quarters_in,
    series_kind,
)
from kit.analysis.financials.printed import Span, Term
from kit.analysis.financials.splits import Split, adjusted, splits_in, unexplained_jumps
from kit.analysis.financials.timeline import Established, Timeline, span_of
from kit.analysis.financials.vocabulary import Metric
from kit.errors import InputError, NotFoundError
from kit.store.file import File
from kit.store.inventory import Inventory
from kit.store.store import Store

IN_SHARES = ("per_share", "share_count")
_OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "**": operator.pow,
}


class History:
    """`files` must be in the store. Each method takes a standard name, or a name spelled as a concept."""

    def __init__(self, store: Store, inventory: Inventory, files: Iterable[File]) -> None:
        self.filed = Filed(store, inventory, files)
        self.vocabulary = vocabulary.load(store.home)
        self._timelines: dict[str, Timeline] = {}

    def figure(self, metric: str, period: PeriodName | None = None) -> Figure:
        """For the latest year by default. One that cannot be established is missing, with the reason."""
        wanted, asked = self.metric(metric), asked_for(period)
        periods = self.periods(wanted)
        if span := periods.find(asked, balance=self._is_balance(wanted)):
            as_quarter = asked.length < 4
            return self.established(wanted, span, periods.name(span, as_quarter=as_quarter)).figure
        reason = periods.absence(period) if periods.ends else self._absence(wanted, None)
        return missing(
            reason, self._about(wanted, Span(None, ""), str(period or ""))._replace(period_end=None)
        )

    def series(self, metric: str, period: str | None = None) -> Series[Figure]:
        """annual, quarterly or ttm. Periods with no figure are in its `missing`, and it may have no rows."""
        wanted, kind = self.metric(metric), series_kind(period)
        periods = self.periods(wanted)
        spans = periods.every(kind, balance=self._is_balance(wanted))
        found = [self.established(wanted, s, periods.name(s, as_quarter=kind != "annual")) for s in spans]
        series = series_from(wanted, kind, found, self.filed)
        if not found:
            series.remarks.append(self._absence(wanted, None))
        return series

    def reports_of(self, metric: str, span: Span) -> list[Reported]:
        """What each file gives for the period, oldest first, in the latest file's shares."""
        return self.timeline(self.metric(metric)).reports_of(span)

    def metric(self, typed: str) -> Metric:
        """Raises NotFoundError if it is neither a standard name nor a concept of these files."""
        if found := self.vocabulary.find(typed):
            return found
        try:
            return self._concept(typed)
        except NotFoundError as error:
            return instead_of_concept(typed, self.vocabulary, error)

    def periods(self, metric: Metric) -> Periods:
        """A release adds the periods for which it has the metric."""
        own = [{span_of(one.figure) for one in self.timeline(part).reported} for part in self._parts(metric)]
        return self.filed.periods(set.intersection(*own))

    def timeline(self, metric: Metric) -> Timeline:
        if metric.name not in self._timelines:
            self._timelines[metric.name] = self.timeline_of(self._reported(metric.name), metric.kind)
        return self._timelines[metric.name]

    def timeline_of(self, reported: list[Reported], kind: str) -> Timeline:
        if kind in IN_SHARES:
            reported = adjusted(reported, self.splits, per_share=kind == "per_share")
        return Timeline(reported, adds=kind == "flow")

    @cached_property
    def splits(self) -> list[Split]:
        """Oldest first."""
        return splits_in(*map(self._reported, ("shares_diluted", "eps_diluted", "net_income")))

    def established(self, metric: Metric, span: Span, name: str | None) -> Established:
        """The figure, missing or not, with the reports that it rests on."""
        when = name or " to ".join(filter(None, span))
        parts = self._parts(metric)
        found = [self.on_timeline(self.timeline(part), part, span, when) for part in parts]
        about = self._about(metric, span, name)
        if metric.arithmetic:
            found = self._on_one_basis(parts, found, span, when)
            inputs = {part.name: one.figure for part, one in zip(parts, found, strict=True)}
            routes = [term for one in found for term in one.route]
            notes = tuple(f"{p.label}: {n}" for p, one in zip(parts, found, strict=True) for n in one.notes)
            result = Established(self._worked_out(metric, inputs, about), routes, found[0].order, notes)
        else:
            (result,) = found
        figure = result.figure
        if figure.value is None:
            return result._replace(figure=missing(figure.reason or "", about))
        if figure.formula is None:
            about = about._replace(period_start=figure.period_start, period_end=figure.period_end)
        about = about._replace(
            unit=figure.unit,
            notes=tuple(dict.fromkeys([*figure.notes, *result.notes])),
            is_percentage=metric.kind == "ratio" and "margin" in metric.name,
        )
        return result._replace(figure=figure._with(**about._asdict()))

    def on_timeline(self, timeline: Timeline, metric: Metric, span: Span, when: str) -> Established:
        own = Span(None, span.end) if metric.kind == "balance" else span
        found = timeline.at(own, when)
        if not found and metric.kind == "per_share" and quarters_in(span) == 4:
            found = timeline.summed(span)
            found = found and found._replace(
                notes=("Twelve months per share are the sum of reported periods.",)
            )
        if not found:
            return Established(missing(self._why_not(timeline, metric, own, when), About()), [], -1)
        files = {one.file.path: one for _, one in found.route}
        notes = [f"{path} is a release." for path, one in files.items() if one.file.kind == "release"]
        if metric.kind in IN_SHARES:
            notes += [note for order, note in self._jumps.items() if found.order < order]
        return found._replace(notes=(*found.notes, *notes))

    def _on_one_basis(
        self, parts: list[Metric], found: list[Established], span: Span, when: str
    ) -> list[Established]:
        """If a later file restates one input and lacks another, all are taken from before it."""
        oldest = min(one.order for one in found)
        if oldest < 0 or all(one.order == oldest for one in found):
            return found
        aligned = []
        for part, one in zip(parts, found, strict=True):
            timeline = self.timeline(part)
            if change := timeline.bases.change_between([oldest, one.order]):
                then = self.on_timeline(timeline.until(oldest), part, span, when)
                if then.figure.value is None:
                    one = then._replace(
                        figure=missing(f"Its inputs are not of one basis: {change}.", About())
                    )
                elif then.figure.value != one.figure.value:
                    one = then._replace(notes=(f"as reported before, to match the other inputs. {change}.",))
            aligned.append(one)
        return aligned

    def _worked_out(self, metric: Metric, inputs: dict[str, Figure], about: About) -> Figure:
        if not metric.arithmetic:
            return inputs[metric.name]
        stack: list[Any] = []
        try:
            for kind, text in metric.arithmetic.steps:
                if kind == "operator":
                    stack[-2:] = [_OPERATORS[text](*stack[-2:])]
                elif kind == "sign":
                    stack[-1] = abs(stack[-1]) if text == "abs" else -stack[-1]
                else:
                    is_name = kind == "label"
                    stack.append(
                        self._worked_out(self.vocabulary[text], inputs, about) if is_name else Decimal(text)
                    )
        except (InputError, ArithmeticError) as error:
            return missing(f"{metric.formula} has no value. {error}", about)
        figure: Figure = stack[0]
        return figure

    def _why_not(self, timeline: Timeline, metric: Metric, span: Span, when: str) -> str:
        name = metric.name
        if change := timeline.obstacle(span):
            return f"{when} of {name} would mix two bases: {change}."
        if span.start and not self._covering(metric, span) and timeline.reported:
            if metric.kind == "flow":
                return (
                    f"No file reports {name} for {when}, or the periods that would give it. Add its filings."
                )
            rule = "Figures per share and share counts are never subtracted"
            if quarters_in(span) == 4 and metric.kind == "per_share":
                return f"No file reports {name} for {when}, or all its quarters. {rule}. Add releases."
            return f"No file reports {name} for {when}. {rule}, so a fourth quarter needs its release."
        return self._absence(metric, span, when)

    def _covering(self, metric: Metric, span: Span | None) -> list[int]:
        """The files whose statement of this kind has the period, or whose own period it is."""
        return [
            order
            for order, report in enumerate(self.filed.reports)
            if span is None
            or any(
                is_same_day(column.end, span.end) and quarters_in(column) == quarters_in(span)
                for column in report.columns.get(metric.statement or "", ())
            )
            or (metric.statement not in report.columns and report.file.period_end == span.end)
        ]

    def _absence(self, metric: Metric, span: Span | None, when: str = "") -> str:
        metric = self._parts(metric)[0]
        problem = f"No file reports {metric.name}{f' for {when}' if when else ''}."
        reports = [self.filed.reports[order] for order in self._covering(metric, span)]
        if report := max(reversed(reports), key=lambda r: metric.statement in r.columns, default=None):
            gap = report.gaps.get(metric.statement or "") or report.gaps.get(metric.name)
            problem += f" {report.file.path}: {gap or 'No line has it for that period.'}"
        ends = [one.figure.period_end or "" for one in self.timeline(metric).reported]
        if span and ends and max(ends) < span.end:
            problem += f" It was last reported for the period to {max(ends)}."
        unread = [f"Not read: {entry.path}. {entry.reason}" for entry in self.filed.skipped[:3]]
        return " ".join([problem, *unread])

    def _reported(self, name: str) -> list[Reported]:
        return [
            Reported(report.sum_of(terms, name), file, order, _slack(terms))
            for order, (file, report) in enumerate(zip(self.filed.files, self.filed.reports, strict=True))
            for terms in report.sums(name)
        ]

    def _concept(self, typed: str) -> Metric:
        filed = self.filed
        facts = facts_in(filed.store, filed.inventory, filed.files, typed).where(typed, dimensions={})
        if len(concepts := sorted({fact.concept for fact in facts})) > 1:
            raise InputError(f"Several concepts have this name: {', '.join(concepts)}. Give the prefix too.")
        orders = {file.path: order for order, file in enumerate(filed.files)}
        reported = [
            Reported(fact, filed.files[orders[fact.path]], orders[fact.path], slack_of(fact.decimals))
            for fact in facts
            if fact.value is not None and fact.period_end
        ]
        is_money = len(facts[0].unit) == len("USD")
        kind = "balance" if not facts[0].period_start else "flow" if is_money else "ratio"
        self._timelines[concepts[0]] = Timeline(reported, adds=kind == "flow")
        return Metric(concepts[0], concepts[0], None, kind)

    @cached_property
    def _jumps(self) -> dict[int, str]:
        return unexplained_jumps(self.timeline(self.vocabulary["shares_diluted"]).reported)

    def _parts(self, metric: Metric) -> list[Metric]:
        return printed_parts(metric, self.vocabulary)

    def _is_balance(self, metric: Metric) -> bool:
        return all(part.kind == "balance" for part in self._parts(metric))

    def _about(self, metric: Metric, span: Span, name: str | None) -> About:
        standard = metric.name if metric.name in self.vocabulary else None
        return About("", *span, self.filed.inventory.ticker, metric.label, standard, name)


def printed_parts(metric: Metric, names: vocabulary.Vocabulary) -> list[Metric]:
    """The metric, or those that its formula comes down to."""
    if not metric.arithmetic:
        return [metric]
    parts = (part for name in metric.arithmetic.labels for part in printed_parts(names[name], names))
    return list({part.name: part for part in parts}.values())


def instead_of_concept(typed: str, names: vocabulary.Vocabulary, no_concept: NotFoundError) -> Metric:
    """For a name that no fact has. "Revenue" may be a standard name, but "Revenues" is only a concept."""
    if metric := names.find(typed) or names.find(typed.lower() if typed.lower() in names else ""):
        return metric
    try:
        hint = f"For the standard figure, ask for {names.resolve(typed).name}."
    except NotFoundError as no_metric:
        hint = str(no_metric) if typed.islower() and ":" not in typed else ""
    raise NotFoundError(f"{no_concept} {hint}".strip())


def _slack(terms: list[Term]) -> Decimal:
    return sum((slack_of(term.entry.decimals) for term in terms), Decimal(0))
