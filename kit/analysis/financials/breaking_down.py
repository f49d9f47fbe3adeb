"""Breaking a standard figure down, from the dimensions of the facts that the filings tag."""

from collections import Counter
from collections.abc import Iterator, Sequence
from copy import copy
from decimal import Decimal
from functools import cached_property
from typing import NamedTuple

from kit.analysis.figures.figure import Figure
from kit.analysis.figures.places import FileFigures, PlacedFact
from kit.analysis.figures.repeats import Reported, grouped, slack_of
from kit.analysis.filings.periods import PeriodName
from kit.analysis.filings.spans import Span, is_same_day
from kit.analysis.financials.breakdown import Breakdown, BreakdownPart
from kit.analysis.financials.cuts import BY, Cut, best_cut, family_of, member_of
from kit.analysis.financials.formulas import printed_parts, signed_sum
from kit.analysis.financials.history import FinancialHistory
from kit.analysis.financials.linkbase_files import label_linkbases, may_be_instance
from kit.analysis.financials.member_labels import labels_of
from kit.analysis.financials.partition import Member
from kit.analysis.financials.timeline import span_of
from kit.analysis.financials.vocabulary import Metric
from kit.analysis.quoting.pinned import PinnedText
from kit.errors import InputError, NotFoundError, UnreadableError, nearest
from kit.store.file import File

# Eliminations that no fact gives may explain a small excess of sales. Beyond this, the parts overlap.
MAX_EXCESS = 0.1
_OTHER_WORDS = {
    "geographic": "geography",
    "region": "geography",
    "country": "geography",
    "service": "product",
}


def dimension_named(by: str) -> str:
    word = str(by).strip().lower().removesuffix("s")
    if (word := _OTHER_WORDS.get(word, word)) not in BY:
        raise InputError(f"A breakdown cannot be by {by!r}. {nearest(str(by), BY)}")
    return word


class _FileCut(NamedTuple):
    parts: list[BreakdownPart]
    total: Reported
    notes: list[str]


def breakdown_of(history: FinancialHistory, typed: str, by: str, period: PeriodName | None) -> Breakdown:
    """Raises NotFoundError, with the reason, where the filings tag no such parts."""
    metric, ticker = history.metric(typed), history.filed.inventory.ticker
    if metric.arithmetic:
        inputs = " and ".join(part.name for part in printed_parts(metric, history.vocabulary))
        raise InputError(f"{metric.name} is {metric.formula}. Break down {inputs}, and combine their parts.")
    if metric.kind not in ("flow", "balance"):
        raise InputError(f"{metric.name} is not a sum of parts. Break down an amount, such as revenue.")
    whole = history.figure(typed, period)
    if whole.value is None:
        raise NotFoundError(f"{ticker}: {whole.reason}")
    route = history.established(metric, span_of(whole), whole.period_name).route
    tagged = [_TaggedParts(history, metric, file) for file in history.filed.files]
    terms = [
        (sign, _latest_cut(history, metric, tagged, by, span_of(one.figure), whole._when()))
        for sign, one in sorted(route, key=lambda term: -term[0])
    ]
    parts, total = _combined(terms, tagged, by, whole._when())
    about = whole._about._replace(notes=())
    notes = [note for _, cut in terms for note in cut.notes]
    if total.value == whole.value:
        notes += whole.notes
    else:
        notes.append(f"{whole._when()} was later restated to {whole}, with no parts. These are from before.")
    inventory = history.filed.inventory
    described = [_described(part, whole) for part in parts]
    found = Breakdown(described, total._with(**about._asdict()), by, inventory.version, history.filed.skipped)
    found.remarks = list(dict.fromkeys(notes))
    return found


class _TaggedParts:
    """One file's facts of a metric that have dimensions."""

    def __init__(self, history: FinancialHistory, metric: Metric, file: File) -> None:
        self._history, self._metric, self.file = history, metric, file

    @cached_property
    def facts(self) -> list[PlacedFact]:
        filed = self._history.filed
        try:
            figures = FileFigures(PinnedText(filed.store, filed.inventory, self.file))
        except UnreadableError:
            return []
        totals = self._history.timeline(self._metric).reported
        places = {s.span for one in totals if one.file.path == self.file.path for s in one.figure.sources}
        names = {self._metric.name, *self._metric.concepts}
        # The total's own tag may be one that the vocabulary does not list.
        if all(len(one.figure.sources) == 1 for one in totals):
            names |= {n.concept for n in figures._numbers if n.start < n.end and (n.start, n.end) in places}
        numbers = (n for n in figures._numbers if n.concept in names or n.concept.rpartition(":")[2] in names)
        facts = (PlacedFact(figures, number, []) for number in numbers if number.value is not None)
        return [fact for fact in facts if fact.dimensions and fact.period_end]

    def cut(self, by: str, total: Reported) -> _FileCut | None:
        facts = [fact for fact in self.facts if fact.unit == total.figure.unit]
        wanted = span_of(total.figure)
        span = next((span_of(fact) for fact in facts if _is_same(span_of(fact), wanted)), None)
        if span is None:
            return None
        reported = self._history.timeline(self._metric).reported
        totals = {span_of(one.figure): one.value for one in reported if one.order == total.order}
        if not (cut := best_cut(facts, by, totals | {span: total.value}, span)):
            return None
        excess = sum(leaf.amounts[span] for leaf in cut.leaves()) / (total.value or 1) - 1
        if not cut.adds_up and by != "segment" and self._metric.name == "revenue" and excess > MAX_EXCESS:
            raise NotFoundError(
                f"{self.file.path} tags revenue by {by}, but its members overlap: they add up to "
                f"{excess:.0%} more than the total. See them with `facts`."
            )
        return self._labelled(cut, by, span, total)

    def _labelled(self, cut: Cut, by: str, span: Span, total: Reported) -> _FileCut:
        def every(members: Sequence[Member]) -> Iterator[Member]:
            return (one for member in members for one in (member, *every(member.parts)))

        members = list(every([*cut.members, *cut.reconciling, *cut.left_out]))
        facts = [member.facts[span] for member in members]
        given = self._linkbase_labels({member_of(fact, by) for fact in facts})
        labels = dict(zip(members, labels_of(facts, by, given), strict=True))

        def part(member: Member) -> BreakdownPart:
            fact = copy(member.facts[span])
            fact._about = fact._about._replace(label=labels[member])
            return BreakdownPart(fact._with(), list(map(part, member.parts)))

        parts = list(map(part, cut.members))
        if cut.is_crossed:
            alike = grouped(cut.leaves(), lambda leaf: member_of(leaf.facts[span], by)).values()
            parts = [BreakdownPart(_sum([(1, part(leaf).figure) for leaf in same])) for same in alike]
        notes = []
        if cut.left_out:
            left_out = ", ".join(labels[member] for member in cut.left_out)
            notes.append(f"Left out, since they overlap the others: {left_out}.")
        return _FileCut([*parts, *map(part, cut.reconciling)], total, notes)

    def _linkbase_labels(self, members: set[str]) -> dict[str, str]:
        filed = self._history.filed
        if not may_be_instance(self.file):
            return {}
        labels = label_linkbases(filed.store, filed.inventory, self.file).labels(members)
        by_role = sorted(labels.items(), key=lambda entry: entry[0][1] == "terseLabel")
        return {
            name: text.removesuffix(" [Member]")
            for (name, role), text in by_role
            if role in ("label", "terseLabel")
        }


def _latest_cut(
    history: FinancialHistory, metric: Metric, tagged: Sequence[_TaggedParts], by: str, span: Span, when: str
) -> _FileCut:
    """From the latest file that has one, since segments are recast."""
    totals = sorted(history.timeline(metric).reports_of(span), key=lambda one: (one.standing, one.order))
    for total in reversed(totals):
        if cut := tagged[total.order].cut(by, total):
            return cut
    facts = [fact for total in totals for fact in tagged[total.order].facts if _is_same(span_of(fact), span)]
    others = [name for name in BY if name != by and any(name in map(family_of, f.dimensions) for f in facts)]
    remedy = (
        f"It is tagged by {' and by '.join(others)}." if others else "Look for it in the filing's tables."
    )
    raise NotFoundError(
        f"{history.filed.inventory.ticker}: {totals[-1].file.path} has no XBRL tags that give {metric.name} "
        f"by {by} for {when}. {remedy}"
    )


def _combined(
    terms: Sequence[tuple[int, _FileCut]], tagged: Sequence[_TaggedParts], by: str, when: str
) -> tuple[list[BreakdownPart], Figure]:
    """A fourth quarter or twelve months are worked out part by part, if the parts stayed the same."""
    (_, first), *rest = terms
    total = _sum([(sign, cut.total.figure) for sign, cut in terms])
    if not rest:
        return first.parts, total
    signs = [sign for sign, _ in terms]
    paths = " and ".join(dict.fromkeys(cut.total.file.path for _, cut in terms))
    by_key = [{_key(one, by): one.figure for part in cut.parts for one, _ in part.walk()} for _, cut in terms]
    leaves = [
        Counter(_key(p, by) for top in cut.parts for p, _ in top.walk() if not p.parts) for _, cut in terms
    ]
    orders = [cut.total.order for _, cut in terms]
    if any(own != leaves[0] for own in leaves) or _was_recast(tagged, by, min(orders), max(orders)):
        raise NotFoundError(
            f"{when} by {by} would be worked out from {paths}, which do not cut it alike. "
            "Ask for a period that one filing reports."
        )

    def combined(part: BreakdownPart) -> list[BreakdownPart]:
        inner = [one for child in part.parts for one in combined(child)]
        if not all(_key(part, by) in figures for figures in by_key):
            return inner
        figures = [own[_key(part, by)] for own in by_key]
        return [BreakdownPart(_sum(list(zip(signs, figures, strict=True))), inner)]

    return [one for part in first.parts for one in combined(part)], total


def _was_recast(tagged: Sequence[_TaggedParts], by: str, after: int, until: int) -> bool:
    """Whether one of those files changes a part that an earlier file gave."""
    known: dict[object, PlacedFact] = {}
    for order, own in enumerate(tagged[: until + 1]):
        facts = [fact for fact in own.facts if by in map(family_of, fact.dimensions)]
        latest: dict[object, PlacedFact] = {(fact.concept, fact._context): fact for fact in facts}
        for key in latest.keys() & known.keys() if order > after else ():
            old, new = known[key], latest[key]
            slack = slack_of(old.decimals) + slack_of(new.decimals)
            if abs(Decimal(old.value or 0) - Decimal(new.value or 0)) > slack:
                return True
        known |= latest
    return False


def _key(part: BreakdownPart, by: str) -> str:
    source = part.figure.sources[0]
    assert isinstance(source, PlacedFact)
    return member_of(source, by)


def _sum(terms: Sequence[tuple[int, Figure]]) -> Figure:
    """Under the label of the first, which is added."""
    return signed_sum(terms)._with(label=terms[0][1].label)


def _described(part: BreakdownPart, whole: Figure) -> BreakdownPart:
    period = {name: getattr(whole, name) for name in ("period_start", "period_end", "period_name")}
    return BreakdownPart(part.figure._with(**period), [_described(one, whole) for one in part.parts])


def _is_same(one: Span, other: Span) -> bool:
    if one.start and other.start:
        return is_same_day(one.start, other.start) and is_same_day(one.end, other.end)
    return one == other
