"""One line of the accounts across files: each period as reported, or worked out from others of one basis."""

from collections import Counter, deque
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import NamedTuple

from kit.analysis.figures.about import About
from kit.analysis.figures.figure import Figure, missing
from kit.analysis.figures.repeats import FILED, IN_PASSING, UNAUDITED, Reported, grouped, settle
from kit.analysis.filings.spans import Span, is_same_day, shifted
from kit.analysis.financials.bases import Bases, Stretch
from kit.analysis.financials.formulas import signed_sum

MAX_TERMS = 5
Route = list[tuple[int, Reported]]
"""Reported periods, each added (1) or subtracted (-1)."""


class Established(NamedTuple):
    figure: Figure
    route: Route
    order: int
    """The latest file that vouches for it."""
    notes: tuple[str, ...] = ()
    before: Figure | None = None
    """What it restates."""


def without(reason: str) -> Established:
    return Established(missing(reason, About()), [], -1)


class Timeline:
    """`adds` says whether periods add up, as revenue's do and a share count's do not."""

    def __init__(self, reported: Iterable[Reported], *, adds: bool, recasts: Mapping[int, str]) -> None:
        self.reported = _in_main_units(sorted(reported, key=lambda one: one.order))
        self._adds, self._recasts = adds, recasts
        self._days: dict[str, str] = {}
        self._repeats = grouped(self.reported, lambda one: self._stretch(span_of(one.figure)))

    def until(self, order: int) -> "Timeline":
        """As it stood once that file was out."""
        earlier = (one for one in self.reported if one.order <= order)
        return Timeline(earlier, adds=self._adds, recasts=self._recasts)

    def reports_of(self, span: Span) -> list[Reported]:
        """Every file's own figure for the period, oldest first."""
        return self._repeats.get(self._stretch(span), [])

    def at(self, span: Span, when: str) -> Established | None:
        """The period on its latest basis. `when` names it in the notes."""
        direct = self._as_reported(span, when)
        if not (self._adds and span.start):
            return direct
        basis = self.bases.of(direct.order) if direct else -1
        is_filed = bool(direct and direct.route[0][1].standing == FILED)
        if is_filed and basis == self.bases.of(self.reported[-1].order):
            return direct
        derived = self._derived(span, when, least_basis=basis + is_filed, filed_only=bool(direct))
        if not (direct and derived):
            return direct or derived
        stated = direct.route[0][1]
        slack = stated.slack + sum(one.slack for _, one in derived.route)
        if not stated.differs(stated._replace(figure=derived.figure, slack=slack)):
            return direct if is_filed else derived
        if not is_filed:
            note = f"{stated.file.path} gives {stated.value:,f} for {when}, but the reports outrank it."
            return derived._replace(notes=(*derived.notes, note))
        note = f"{when} was restated: {stated.file.path} had {stated.value:,f}."
        return derived._replace(notes=(*derived.notes, note), before=stated.figure)

    def summed(self, span: Span) -> Established | None:
        """For a figure per share: the sum of the reported parts of a period, with nothing subtracted."""
        for basis in sorted(self._by_basis, reverse=True):
            if route := _route(self._by_basis[basis], self._stretch(span), subtracts=False):
                note = "It is the sum of the reported periods, whose share counts differ."
                return Established(added_up(route), route, max(one.order for _, one in route), (note,))
        return None

    def obstacle(self, span: Span) -> str | None:
        """The change of basis that alone keeps the period from being worked out."""
        steps = {stretch: chain[-1] for stretch, chain in self._chains.items()}
        route = _route(steps, self._stretch(span), subtracts=self._adds) if span.start else None
        return self.bases.change_between(one.order for _, one in route) if route else None

    @cached_property
    def bases(self) -> Bases:
        return Bases(self._chains, self._recasts, adds=self._adds)

    @cached_property
    def _chains(self) -> dict[Stretch, list[Reported]]:
        """Without what a better file replaced: a preliminary figure that changed is no change of basis."""
        chains = {}
        for stretch, repeats in self._repeats.items():
            best = max(one.standing for one in repeats)
            last = max(one.order for one in repeats if one.standing == best)
            chains[stretch] = [
                one
                for one in repeats
                if one.standing == best or (one.order > last and one.standing > IN_PASSING)
            ]
        return chains

    @cached_property
    def _by_basis(self) -> dict[int, dict[Stretch, Reported]]:
        steps: dict[int, dict[Stretch, Reported]] = {}
        for stretch, chain in self._chains.items():
            for basis, repeats in grouped(chain, lambda one: self.bases.of(one.order)).items():
                steps.setdefault(basis, {})[stretch] = settle(repeats, "").chosen
        return steps

    def _as_reported(self, span: Span, when: str) -> Established | None:
        if not (repeats := self.reports_of(span)):
            return None
        chosen, latest, before, notes = settle(repeats, when)
        return Established(chosen.figure, [(1, chosen)], latest.order, tuple(notes), before and before.figure)

    def _derived(self, span: Span, when: str, least_basis: int, *, filed_only: bool) -> Established | None:
        for standing in (FILED,) if filed_only else (FILED, UNAUDITED):
            for basis in sorted((basis for basis in self._by_basis if basis >= least_basis), reverse=True):
                steps = {key: one for key, one in self._by_basis[basis].items() if one.standing >= standing}
                if route := _route(steps, self._stretch(span), subtracts=True):
                    order = max(one.order for _, one in route)
                    return Established(added_up(route), route, order, self._outdated(route, when))
        return None

    def _outdated(self, route: Route, when: str) -> tuple[str, ...]:
        for _, one in route:
            latest = settle(self.reports_of(span_of(one.figure)), "").chosen
            if latest.order > one.order and latest.differs(one):
                return (
                    f"{when} is on the basis from before {latest.file.path} restated the period to "
                    f"{one.figure.period_end}. No file gives it on the new one.",
                )
        return ()

    def _stretch(self, span: Span) -> Stretch:
        if span.start is None:
            return None, span.end
        end = self._day(span.end)
        return self._day(shifted(span.start, -1)), end

    def _day(self, day: str) -> str:
        if day not in self._days:
            self._days[day] = next((known for known in self._days.values() if is_same_day(known, day)), day)
        return self._days[day]


def span_of(figure: Figure) -> Span:
    return Span(figure.period_start, figure.period_end or "")


def added_up(route: Route) -> Figure:
    """The latest period first, so that the formula reads as a year less its first nine months."""
    return signed_sum((sign, one.figure) for sign, one in sorted(route, key=lambda term: -term[0]))


def _route(steps: Mapping[Stretch, Reported], wanted: Stretch, *, subtracts: bool) -> Route | None:
    """The fewest periods that lead from the wanted start to its end, going back over those subtracted."""
    start, goal = wanted
    waiting: deque[tuple[str | None, Route]] = deque([(start, [])])
    seen = {start}
    while waiting:
        day, route = waiting.popleft()
        if day == goal:
            return route
        if len(route) == MAX_TERMS:
            continue
        for (first, last), one in steps.items():
            if first and (first == day or (subtracts and last == day)):
                sign, other = (1, last) if first == day else (-1, first)
                if other not in seen:
                    seen.add(other)
                    waiting.append((other, [*route, (sign, one)]))
    return None


def _in_main_units(reported: list[Reported]) -> list[Reported]:
    """A file may translate its latest year into a second currency, for its readers' convenience."""
    if len({one.figure.unit for one in reported}) < 2:
        return reported
    main = {
        order: Counter(unit for unit, _ in dict.fromkeys((o.figure.unit, span_of(o.figure)) for o in own))
        for order, own in grouped(reported, lambda one: one.order).items()
    }
    return [one for one in reported if one.figure.unit == main[one.order].most_common(1)[0][0]]
