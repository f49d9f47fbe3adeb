"""A company's standard figures across its filings, for one period or as a series."""

from collections.abc import Iterable
from functools import cached_property

from kit.analysis.figures.about import About
from kit.analysis.figures.figure import Figure, missing
from kit.analysis.figures.repeats import Reported
from kit.analysis.figures.series import Series
from kit.analysis.filings.periods import PeriodName, asked_for
from kit.analysis.filings.spans import Span, quarters_in
from kit.analysis.financials import vocabulary
from kit.analysis.financials.absence import gaps_of, why_absent
from kit.analysis.financials.filed import Filed
from kit.analysis.financials.formulas import printed_parts, worked_out
from kit.analysis.financials.metric_series import series_from
from kit.analysis.financials.periods import Periods, series_kind
from kit.analysis.financials.reported import (
    UNMOVED_BY_A_RECAST,
    instead_of_concept,
    recasts_in,
    reported_as,
    tagged_as,
)
from kit.analysis.financials.splits import Split, adjusted, jumps_in, splits_in, stated_splits
from kit.analysis.financials.timeline import Established, Timeline, span_of, without
from kit.analysis.financials.vocabulary import Metric
from kit.errors import NotFoundError
from kit.store.file import File
from kit.store.inventory import Inventory
from kit.store.store import Store

IN_SHARES = ("per_share", "share_count")


class FinancialHistory:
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
            as_quarter = asked.months != 12
            return self.established(wanted, span, periods.name(span, as_quarter=as_quarter)).figure
        reason = periods.absence(period) if periods.ends else self._nothing_of(wanted)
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
            series.remarks.append(self._nothing_of(wanted))
        return series

    def metric(self, typed: str) -> Metric:
        """Raises NotFoundError if it is neither a standard name nor a concept of these files."""
        if found := self.vocabulary.find(typed):
            return found
        try:
            concept, reported = tagged_as(self.filed, typed)
        except NotFoundError as error:
            return instead_of_concept(typed, self.vocabulary, error)
        self._timelines[concept.name] = self.timeline_of(reported, concept.kind)
        return concept

    def periods(self, metric: Metric) -> Periods:
        """A release adds the periods for which it has the metric."""
        own = [{span_of(one.figure) for one in self.timeline(part).reported} for part in self._parts(metric)]
        return self.filed.periods(set.intersection(*own))

    def timeline(self, metric: Metric) -> Timeline:
        if metric.name not in self._timelines:
            reported = reported_as(self.filed, metric)
            self._timelines[metric.name] = self.timeline_of(reported, metric.kind, metric.name)
        return self._timelines[metric.name]

    def timeline_of(self, reported: list[Reported], kind: str, name: str | None = None) -> Timeline:
        """In the latest file's shares. `kind` and `name` are a metric's."""
        if kind in IN_SHARES:
            reported = adjusted(reported, self.splits, per_share=kind == "per_share")
            return Timeline(reported, adds=False, recasts=self._jumps)
        may_be_recast = kind == "flow" and name not in UNMOVED_BY_A_RECAST
        return Timeline(reported, adds=kind == "flow", recasts=self._recasts if may_be_recast else {})

    @cached_property
    def splits(self) -> list[Split]:
        """Oldest first."""
        shares, eps = self._shares, self._first_of("eps_diluted", "eps_basic")
        shown = splits_in(shares, eps, self._first_of("net_income"))
        stated = stated_splits(self.filed, adjusted(shares, shown, per_share=False))
        return sorted([*shown, *stated], key=lambda split: split.first_after)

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
            result = Established(worked_out(metric, inputs, self.vocabulary), routes, found[0].order, notes)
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
        if not found:
            return without(why_absent(self.filed, timeline, metric, own, when))
        files = {one.file.path: one for _, one in found.route}
        notes = [f"{path} is a release." for path, one in files.items() if one.file.kind == "release"]
        if metric.kind in IN_SHARES:
            later = (jump for order, jump in self._jumps.items() if found.order < order)
            notes += [f"{jump}. If that is a split, this is not adjusted for it." for jump in later]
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
                    one = without(f"The inputs for {when} are not of one basis: {change}.")
                elif then.figure.value != one.figure.value:
                    one = then._replace(notes=(f"as reported before, to match the other inputs. {change}.",))
            aligned.append(one)
        return aligned

    def _nothing_of(self, metric: Metric) -> str:
        gaps = gaps_of(self.filed, self._parts(metric)[0], self.filed.reports)
        return f"No file reports {metric.name} for such a period.{gaps}"

    @cached_property
    def _recasts(self) -> dict[int, str]:
        return recasts_in(self.filed, self.vocabulary)

    @cached_property
    def _jumps(self) -> dict[int, str]:
        """What may be a split that no file shows, by the first file after it."""
        files = self.filed.files
        return {
            new: f"{files[new].path} has {jump:.2f} times the shares of {files[old].path}"
            for old, new, jump in jumps_in(adjusted(self._shares, self.splits, per_share=False))
        }

    @cached_property
    def _shares(self) -> list[Reported]:
        return self._first_of("shares_diluted", "shares_basic")

    def _first_of(self, *names: str) -> list[Reported]:
        return next(filter(None, (reported_as(self.filed, self.vocabulary[name]) for name in names)), [])

    def _parts(self, metric: Metric) -> list[Metric]:
        return printed_parts(metric, self.vocabulary)

    def _is_balance(self, metric: Metric) -> bool:
        return all(part.kind == "balance" for part in self._parts(metric))

    def _about(self, metric: Metric, span: Span, name: str | None) -> About:
        standard = metric.name if metric.name in self.vocabulary else None
        return About("", *span, self.filed.inventory.ticker, metric.label, standard, name)
