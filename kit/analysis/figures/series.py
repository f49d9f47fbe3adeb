"""One concept over time: one kind of period, one unit, one set of dimensions, one value for each period."""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from decimal import Decimal
from itertools import pairwise
from typing import Any, TypeVar

from kit.analysis.figures.fact import Fact, FactRows
from kit.analysis.figures.results import amount
from kit.analysis.filings import oldest_first
from kit.analysis.filings.durations import USUAL, days_between
from kit.display import count
from kit.errors import InputError, NotFoundError

Key = TypeVar("Key", bound=Hashable)
LEVEL_LABELS = 6


class Series(FactRows):
    """Oldest first. `restated` maps a fact to the differing one that an earlier filing reported."""

    _json_keys = ("version", "concept", "period", "unit", "dimensions", "facts")

    def __init__(self, facts: Sequence[Fact], source: FactRows, restated: dict[Fact, Fact]) -> None:
        super().__init__(facts, source.ticker, source.version, source.skipped)
        first = facts[0]
        self.concept, self.unit, self.period = first.concept, first.unit, first.period
        self.dimensions = first.dimensions
        self.restated = restated

    def plot(self, **options: Any) -> Any:
        """Draw it with pandas and matplotlib. The options are those of `DataFrame.plot`."""
        from importlib.util import find_spec

        if not find_spec("matplotlib"):
            raise NotFoundError("Plotting needs matplotlib. Install it with `pip install matplotlib`.")
        from matplotlib.ticker import EngFormatter

        frame = self.to_dataframe().assign(period_end=[str(fact.period_end) for fact in self])
        title = self._name().replace("$", r"\$")
        usual = {"kind": "bar", "legend": False, "title": title, "xlabel": "Period end", "ylabel": self.unit}
        tilt = 45 if len(self) > LEVEL_LABELS else 0
        axes = frame.plot(x="period_end", y="value", **{**usual, "rot": tilt, **options})
        if frame["value"].abs().max() >= 10_000 and options.get("kind") != "barh":
            engineering = EngFormatter(sep="")
            axes.yaxis.set_major_formatter(lambda value, _: engineering(value).replace("G", "B"))
        return axes

    def _name(self) -> str:
        return ", ".join([self.concept, *self.dimensions.values(), self.period])

    def _title(self) -> str:
        return f"{self._name()}: {count(len(self), 'period')} {self._source()}"

    def _cells(self, rows: Sequence[Fact]) -> list[dict[str, object]]:
        return [{"period": fact.when, self.unit: amount(fact.amount), "source": fact.path} for fact in rows]


def series_of(source: FactRows) -> Series:
    """`source` holds the facts that the user's choices leave. The other choices are made here, and noted."""
    facts = [fact for fact in source if fact.value is not None]
    if not facts:
        raise NotFoundError(f"{source[0].concept} is tagged only as nil, so it has no series.")
    if len(concepts := sorted({fact.concept for fact in facts})) > 1:
        raise InputError(f"Several concepts have this name: {', '.join(concepts)}. Give the prefix too.")
    remarks = list(source.remarks)
    files = oldest_first({fact.path: fact._source.file for fact in facts}.values())
    recency = {file.path: rank for rank, file in enumerate(files)}
    facts = _one_breakdown(facts, recency, remarks)
    facts = _choose(facts, "period", lambda fact: fact.period, remarks, USUAL)
    facts = _choose(facts, "unit", lambda fact: fact.unit, remarks)

    chosen, restated = [], {}
    for _, repeats in sorted(_grouped(facts, lambda fact: fact.period_end or "").items()):
        in_filings = _grouped(repeats, lambda fact: recency[fact.path])
        *earlier, latest = (max(in_filings[rank], key=_precision) for rank in sorted(in_filings))
        chosen.append(latest)
        if before := next((fact for fact in earlier if _differ(fact, latest)), None):
            restated[latest] = before
            remarks.append(f"{latest.period_end} was restated: {before.path} had {before.amount}.")
        if rival := next((f for f in in_filings[recency[latest.path]] if _differ(f, latest)), None):
            remarks.append(f"{latest.path} also tags {rival.when} as {rival.amount}. Check the source.")
    if restated:
        restating = next(iter(restated))
        older = [fact for fact in chosen if recency[fact.path] < recency[restating.path]]
        if older:
            remarks.append(
                f"Figures up to {older[-1].period_end} predate that restatement, so they may not compare, "
                "as after a stock split."
            )
    if gaps := _gaps(chosen):
        remarks.append(f"No {chosen[0].period} figure is tagged {'; '.join(gaps)}.")
    series = Series(chosen, source, restated)
    series.remarks = remarks
    return series


def _grouped(facts: Iterable[Fact], key: Callable[[Fact], Key]) -> dict[Key, list[Fact]]:
    groups = defaultdict(list)
    for fact in facts:
        groups[key(fact)].append(fact)
    return groups


def _one_breakdown(facts: list[Fact], recency: dict[str, int], remarks: list[str]) -> list[Fact]:
    """The fewest dimensions beyond those asked for, since more cut a finer slice. Then the newest naming."""
    groups = _grouped(facts, lambda fact: tuple(map("=".join, fact.dimensions.items())))
    ranks = {
        members: (len(members), -max(recency[fact.path] for fact in group))
        for members, group in groups.items()
    }
    first = min(ranks.values())
    best, *rivals = sorted(members for members, rank in ranks.items() if rank == first)
    if rivals:
        choices = "; ".join(str(list(members)) for members in [best, *rivals][:8])
        raise InputError(f"{1 + len(rivals)} sets of dimensions fit. Give one in full: {choices}.")
    periods = {fact.when for fact in groups[best]}
    if other := next((fact for fact in facts if fact.when not in periods), None):
        remarks.append(f"Other periods are tagged differently, as {', '.join(other.dimensions.values())}.")
    return groups[best]


def _choose(
    facts: list[Fact],
    what: str,
    key: Callable[[Fact], str],
    remarks: list[str],
    preferred: Sequence[str] = (),
) -> list[Fact]:
    groups = _grouped(facts, key)
    by_length = sorted(groups, key=lambda name: (-len({fact.when for fact in groups[name]}), name))
    best, *others = dict.fromkeys([*(name for name in preferred if name in groups), *by_length])
    if others:
        remarks.append(f"Also available, by {what}: {', '.join(others)}.")
    return groups[best]


def _precision(fact: Fact) -> float:
    return math.inf if fact.decimals is None else fact.decimals


def _differ(one: Fact, other: Fact) -> bool:
    """By more than rounding explains."""
    places = min(_precision(one), _precision(other))
    slack = Decimal(5).scaleb(-max(int(places), -100) - 1) if places < 100 else Decimal(0)
    return abs(Decimal(one.value or 0) - Decimal(other.value or 0)) > slack


def _gaps(facts: Sequence[Fact]) -> list[str]:
    if facts[0].period not in ("annual", "quarterly"):
        return []
    ends = [(before.period_end or "", after.period_start or "") for before, after in pairwise(facts)]
    return [f"between {end} and {start}" for end, start in ends if days_between(end, start) > 7]
