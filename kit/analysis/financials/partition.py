"""Which of some members make up a total with none counted twice, judged by their values in every period."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import chain, combinations, islice

from kit.analysis.figures.fact import Fact
from kit.analysis.figures.repeats import slack_of
from kit.analysis.filings.spans import Span

MAX_PARTS = 30
MAX_TRIES = 5_000
# Among more choices than this, some would fit one period's total by chance, if rounding were allowed for.
MAX_TRIES_ON_ONE_PERIOD = 64

Amounts = Mapping[Span, Decimal]


@dataclass(eq=False)
class Member:
    """One set of dimensions, with its fact for each period. A subtotal has `parts`."""

    facts: dict[Span, Fact]
    parts: list["Member"] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.amounts = {span: fact.value or Decimal(0) for span, fact in self.facts.items()}
        self.slack = max(slack_of(fact.decimals) for fact in self.facts.values())

    def leaves(self) -> list["Member"]:
        return [leaf for part in self.parts for leaf in part.leaves()] or [self]


def adds_up(members: Sequence[Member], total: Amounts, span: Span, *, exactly: bool = False) -> bool:
    """In `span`, and in each other period that all of them have."""
    for period in (span, *total):
        if all(period in member.amounts for member in members):
            gap = abs(total[period] - sum(member.amounts[period] for member in members))
            # Rounding errors mostly cancel, so a long list gets no more room than a short one.
            if gap > (0 if exactly else min(len(members) + 1, 6) * max(m.slack for m in members)):
                return False
    return bool(members)


def nested(members: Sequence[Member], span: Span) -> list[Member]:
    """Those left once each subtotal has taken its parts, which are printed just before or just after it."""
    top = [Member(member.facts) for member in members]
    while found := next(_subtotals(top, span), None):
        subtotal, parts = found
        subtotal.parts = parts
        top = [member for member in top if member not in parts]
    return top


def _subtotals(top: list[Member], span: Span) -> Iterator[tuple[Member, list[Member]]]:
    for size in range(2, min(len(top), MAX_PARTS + 1)):
        for at, member in enumerate(top):
            if member.parts or not member.amounts[span]:
                continue
            for run in (top[max(at - size, 0) : at], top[at + 1 : at + 1 + size]):
                # With a member of zero, "a = b + 0" would make any two equal members one.
                counted = sum(bool(part.amounts[span]) for part in run)
                if len(run) == size and counted > 1 and adds_up(run, member.amounts, span):
                    yield member, run


def partition(
    top: Sequence[Member], reconciling: Sequence[Member], total: Amounts, span: Span, *, may_drop: bool = True
) -> tuple[list[Member], list[Member]] | None:
    """The most members, with the fewest reconciling items, that add up to the total. None if none do."""
    extras = list(islice(_subsets(reconciling), MAX_TRIES_ON_ONE_PERIOD * 4))
    choices = (
        ([member for member in top if member not in dropped], list(extra))
        for dropped in _subsets(top if may_drop else ())
        for extra in extras
    )
    for tried, (kept, extra) in enumerate(islice(choices, MAX_TRIES)):
        members = [*kept, *extra]
        if kept and adds_up(members, total, span):
            periods = sum(all(period in member.amounts for member in members) for period in total)
            if periods > 1 or tried < MAX_TRIES_ON_ONE_PERIOD or adds_up(members, total, span, exactly=True):
                return kept, extra
    return None


def regrouped(kept: list[Member], dropped: Sequence[Member], span: Span) -> tuple[list[Member], list[Member]]:
    """A subtotal may be printed far from its parts. Returns the members with those, and what is still out."""
    left_out = []
    for member in dropped:
        runs = (kept[first : last + 1] for first, last in combinations(range(len(kept)), 2))
        if not member.parts and (run := next((r for r in runs if adds_up(r, member.amounts, span)), None)):
            at = kept.index(run[0])
            kept = [*kept[:at], Member(member.facts, run), *kept[at + len(run) :]]
        else:
            left_out.append(member)
    return kept, left_out


def _subsets(members: Sequence[Member]) -> Iterator[tuple[Member, ...]]:
    """The smallest first."""
    return chain.from_iterable(combinations(members, size) for size in range(len(members) + 1))
