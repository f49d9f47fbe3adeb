"""One concept's facts as a series: one kind of period, one unit, one set of dimensions."""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

from kit.analysis.fact_cache import Packed
from kit.analysis.figures.fact import Fact, FactRows, TaggedFile
from kit.analysis.figures.repeats import FILED, Reported, grouped, settle, slack_of, standing_of
from kit.analysis.figures.series import Series, predating
from kit.analysis.filings import oldest_first
from kit.analysis.filings.calendar import kind_of_file
from kit.analysis.filings.spans import USUAL, days_between
from kit.errors import InputError, NotFoundError

Tagged = Sequence[tuple[TaggedFile, Packed]]
FILES_NAMED = 3


class ConceptSeries(Series[Fact], FactRows):
    """A series whose figures are facts."""

    _json_keys = ("version", "concept", "period", "unit", "dimensions", "facts")
    columns = FactRows.columns

    def __init__(self, facts: Sequence[Fact], source: FactRows) -> None:
        super().__init__(facts, source.ticker, source.version, source.skipped)
        first = facts[0]
        self.concept = self.name = first.concept
        self.period, self.dimensions = first.period, first.dimensions
        self.label = ", ".join([self.concept, *self.dimensions.values()])


def series_of(source: FactRows, tagged: Tagged) -> ConceptSeries:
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

    reported = [Reported(f, f._source.file, recency[f.path], slack_of(f.decimals)) for f in facts]
    by_end = grouped(reported, lambda one: one.figure.period_end or "")
    settled = [settle(by_end[end], end) for end in sorted(by_end)]
    chosen = [one.chosen.figure for one in settled if isinstance(one.chosen.figure, Fact)]
    series = ConceptSeries(chosen, source)
    series.restated = {one.chosen.figure: one.before.figure for one in settled if one.before}
    remarks += [note for one in settled for note in one.notes]
    older = predating([(one.chosen.figure, one.latest.order, bool(one.before)) for one in settled])
    remarks += [f"{note[:-1]}, as after a stock split." for note in older]
    if gaps := _gaps(chosen):
        remarks.append(f"No {chosen[0].period} figure is tagged {'; '.join(gaps)}.")
    series.remarks = [*remarks, *_silent_files(chosen, facts, tagged)]
    return series


def _silent_files(series: list[Fact], facts: list[Fact], tagged: Tagged) -> Iterator[str]:
    """Why the series starts late or stops early, though there are reports from before or after it."""
    own = {fact.path: fact._source.file for fact in facts}
    kinds = {kind_of_file(file) for file in own.values()} | {"annual"}
    silent = {
        source.file.path: (source, packed)
        for source, packed in tagged
        if source.file.path not in own
        and standing_of(source.file) == FILED
        and kind_of_file(source.file) in kinds
        and not (source.file.form or "").endswith("/A")
        # An annual report need not have quarters, and a filing may be in several files.
        and (series[0].period in ("annual", "instant") or kind_of_file(source.file) != "annual")
        and source.file.period_end not in {file.period_end for file in own.values()}
    }
    in_order = [file.path for file in oldest_first([*own.values(), *(s.file for s, _ in silent.values())])]
    places = [place for place, path in enumerate(in_order) if path in own]
    earlier, later = in_order[: places[0]], in_order[places[-1] + 1 :]
    for paths, problem, nearest in (
        (earlier, f"It starts with {series[0].period_end}: the earlier", -1),
        (later, f"It stops at {series[-1].period_end}: the later", 0),
    ):
        if paths:
            named = ", ".join(paths[-FILES_NAMED:]) + (" and others" if len(paths) > FILES_NAMED else "")
            verb = "does not" if len(paths) == 1 else "do not"
            instead = _instead(series, *silent[paths[nearest]], newest=silent[paths[-1]])
            yield f"{problem} {named} {verb} tag {series[0].concept} in this way. {instead}".strip()


def _instead(
    series: list[Fact], source: TaggedFile, packed: Packed, newest: tuple[TaggedFile, Packed]
) -> str:
    """What the file has in its place: the concept with dimensions, or the same value under another."""
    concept, dimensions = series[0].concept, series[0].dimensions
    parts = [
        f for f in _facts(*newest, [concept]) if f.dimensions != dimensions and f.period == series[0].period
    ]
    if parts:
        end = max(fact.period_end or "" for fact in parts)
        names = (
            ", ".join(f.dimensions.values()) or "the whole company" for f in parts if f.period_end == end
        )
        return f"At {end} it is tagged for {'; '.join(list(dict.fromkeys(names))[:8])}: choose by dimensions."
    values = {(fact.when, fact.value) for fact in series if fact.value}
    same = (f for f in _facts(source, packed, packed.by_concept) if f.dimensions == dimensions)
    others = dict.fromkeys(f.concept for f in same if (f.when, f.value) in values and f.concept != concept)
    if others:
        return f"{source.file.path} has the same value as {', '.join(others)}. A standard name follows both."
    return "A standard name, such as revenue, follows a renamed concept."


def _facts(source: TaggedFile, packed: Packed, concepts: Sequence[str] | dict[str, str]) -> Iterator[Fact]:
    return (Fact(source, number, packed.contexts[number.context]) for number in packed.numbers(concepts))


def _one_breakdown(facts: list[Fact], recency: dict[str, int], remarks: list[str]) -> list[Fact]:
    """The fewest dimensions beyond those asked for, since more cut a finer slice. Then the newest naming."""
    groups = grouped(facts, lambda fact: tuple(map("=".join, fact.dimensions.items())))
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
    groups = grouped(facts, key)
    by_length = sorted(groups, key=lambda name: (-len({fact.when for fact in groups[name]}), name))
    best, *others = dict.fromkeys([*(name for name in preferred if name in groups), *by_length])
    if others:
        remarks.append(f"Also available, by {what}: {', '.join(others)}.")
    return groups[best]


def _gaps(facts: Sequence[Fact]) -> list[str]:
    if facts[0].period not in ("annual", "quarterly"):
        return []
    ends = [(before.period_end or "", after.period_start or "") for before, after in pairwise(facts)]
    return [f"between {end} and {start}" for end, start in ends if days_between(end, start) > 7]
