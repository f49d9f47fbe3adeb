"""Where a company changed the basis of a figure: a restatement, a recast or another currency.

Two files that give one period different values prove a change somewhere between them. Two that agree show
that it was not between those. Files are of one basis only if no change can lie between them.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import combinations, pairwise

from kit.analysis.figures.figure import Figure
from kit.analysis.figures.repeats import Reported, grouped

Stretch = tuple[str | None, str]
"""The last day before a period, and its own last day."""
Comparison = tuple[str, Reported, Reported]
"""A period's end, with an earlier and a later report of it."""

# A quarter and a year to date, each rounded, may miss the earlier quarter by one in the last place.
IMPLIED_SLACK = 3


class Bases:
    def __init__(
        self, chains: Mapping[Stretch, Sequence[Reported]], recasts: Mapping[int, str], *, adds: bool
    ) -> None:
        """Each chain is one period's reports, oldest first. `recasts` are files that may start a basis."""
        compared = [*_repeats(chains), *(_implied_changes(chains) if adds else ())]
        self._reasons = _possible_changes(compared, recasts) | _currency_changes(chains.values())
        self._firsts = sorted(self._reasons)

    def of(self, order: int) -> int:
        """A file's basis, as a number that grows with each change."""
        return bisect_right(self._firsts, order)

    def change_between(self, orders: Iterable[int]) -> str | None:
        """Why these files are not of one basis, if they are not."""
        first, *_, last = sorted(list(orders) * 2)
        return next((self._reasons[order] for order in self._firsts if first < order <= last), None)


def _possible_changes(compared: Iterable[Comparison], recasts: Mapping[int, str]) -> dict[int, str]:
    # Of the periods that two files share, the latest says most about their basis.
    verdicts: dict[tuple[int, int], str | None] = {}
    for end, old, new in sorted(compared, key=lambda c: (c[0], c[1].differs(c[2]))):
        if old.differs(new):
            verdicts[old.order, new.order] = (
                f"{new.file.path} restates the period to {end} that {old.file.path} gave"
            )
        elif old.value:
            verdicts[old.order, new.order] = None
    steady = {order for (old, new), why in verdicts.items() if not why for order in range(old + 1, new + 1)}
    # Changes whose ranges overlap are taken for one, which lies where they all do.
    changes: list[tuple[set[int], str]] = []
    for (first, last), why in sorted(verdicts.items(), key=lambda verdict: verdict[0][::-1]):
        if why:
            anywhere = set(range(first + 1, last + 1))
            places = anywhere - steady or anywhere
            if changes and changes[-1][0] & places:
                changes[-1][0].intersection_update(places)
            else:
                changes.append((places, why))
    suspected = {order: why for order, why in recasts.items() if order not in steady}
    return suspected | {order: why for places, why in changes for order in places}


def _repeats(chains: Mapping[Stretch, Sequence[Reported]]) -> Iterator[Comparison]:
    for (_, end), chain in chains.items():
        yield from ((end, old, new) for old, new in pairwise(chain) if old.order != new.order)


def _implied_changes(chains: Mapping[Stretch, Sequence[Reported]]) -> Iterator[Comparison]:
    """A file's year to date, less its quarter, is what it holds the earlier quarters to be."""
    flows = [(stretch, one) for stretch, chain in chains.items() if stretch[0] for one in chain]
    implied: dict[tuple[str, str], list[Reported]] = defaultdict(list)
    for own in grouped(flows, lambda flow: (flow[1].order, flow[0][1])).values():
        longest_first = sorted(((start or "", one) for (start, _), one in own), key=lambda flow: flow[0])
        for (start, whole), (end, part) in combinations(longest_first, 2):
            if start != end and whole.figure.unit == part.figure.unit:
                rest = Figure(whole.value - part.value, whole.figure._about, None)
                implied[start, end].append(whole._replace(figure=rest, slack=IMPLIED_SLACK * whole.slack))
    for (start, end), rests in implied.items():
        chain = sorted([*chains.get((start, end), ()), *rests], key=lambda one: one.order)
        pairs = ((old, new) for old, new in pairwise(chain) if old.order != new.order)
        yield from ((end, old, new) for old, new in pairs if old.differs(new))


def _currency_changes(chains: Iterable[Sequence[Reported]]) -> dict[int, str]:
    files = {one.order: one for chain in chains for one in chain if one.figure.unit}
    return {
        new.order: f"{new.file.path} is in {new.figure.unit}, and {old.file.path} in {old.figure.unit}"
        for old, new in pairwise(files[order] for order in sorted(files))
        if old.figure.unit != new.figure.unit
    }
