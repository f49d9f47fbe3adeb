"""A metric's periods as a series, with notes on what is restated, adjusted or missing."""

from collections.abc import Iterable, Sequence
from itertools import groupby, pairwise

from kit.analysis.figures.figure import Figure, missing
from kit.analysis.figures.series import Series, predating
from kit.analysis.filings.spans import SAME_DAY, days_between
from kit.analysis.financials.filed import Filed
from kit.analysis.financials.timeline import Established
from kit.analysis.financials.vocabulary import Metric
from kit.documents.dates import YEAR_DAYS

_LONGEST_STEP = {"annual": 700, "quarterly": 119, "ttm": 119}
YEAR_END_DRIFT = 20


def series_from(metric: Metric, kind: str, found: Sequence[Established], filed: Filed) -> Series[Figure]:
    """`found` has each period that the files reveal, oldest first."""
    found = in_one_currency(found)
    # The days on which the first columns open are ends of periods too, but nothing is said of those.
    first = next((n for n, one in enumerate(found) if one.figure.value is not None or one.order == 0), 0)
    found = found[first:]
    present = [one for one in found if one.figure.value is not None]
    inventory = filed.inventory
    series = Series([one.figure for one in present], inventory.ticker, inventory.version, filed.skipped)
    series.name, series.label, series.period = metric.name, metric.label, kind
    series.missing = [one.figure for one in found if one.figure.value is None]
    series.restated = {one.figure: one.before for one in present if one.before}
    series.remarks = [
        *noted_once((note, figure._when()) for figure in series for note in figure.notes),
        *predating([(one.figure, one.order, bool(one.before)) for one in present]),
        *gaps_in([one.figure for one in found], kind),
    ]
    return series


def in_one_currency(found: Sequence[Established]) -> list[Established]:
    unit = next((one.figure.unit for one in reversed(found) if one.figure.unit), "")

    def checked(one: Established) -> Established:
        figure = one.figure
        if figure.unit in ("", unit):
            return one
        reason = f"{figure._when()} is reported only in {figure.unit}, and later periods are in {unit}."
        return Established(missing(reason, figure._about._replace(notes=())), [], 0)

    return list(map(checked, found))


def noted_once(notes: Iterable[tuple[str, str]]) -> list[str]:
    """Each is given with a period's name. It then comes once, with its periods unless it names its own."""
    periods: dict[str, dict[str, None]] = {}
    for note, when in notes:
        periods.setdefault(note, {})[when] = None
    return [
        note if all(name in note for name in names) else f"{', '.join(names)}: {note}"
        for note, names in periods.items()
    ]


def gaps_in(figures: Sequence[Figure], kind: str | None) -> list[str]:
    """Why periods are missing, and where a series of this kind has none at all."""
    notes = []
    absent = [figure for figure in figures if figure.value is None]
    for _, alike in groupby(absent, lambda figure: (figure.reason or "").replace(figure._when(), "")):
        first, *others = alike
        names = ", ".join(figure._when() for figure in (first, *others))
        notes.append((first.reason or "").replace(first._when(), names, 1))
    if not kind:
        return notes
    ends = [figure.period_end or "" for figure in figures]
    if kind == "annual":
        moved = [
            (a, b)
            for a, b in pairwise(ends)
            if (days_between(a, b) + YEAR_END_DRIFT) % YEAR_DAYS > 2 * YEAR_END_DRIFT
        ]
        notes += [f"The fiscal year's end changed between {before} and {after}." for before, after in moved]
    holes = [(a, b) for a, b in pairwise(ends) if days_between(a, b) > _LONGEST_STEP[kind] + SAME_DAY]
    if holes:
        spans = "; ".join(f"between {before} and {after}" for before, after in holes)
        notes.append(f"No file has the periods that end {spans}. Add those filings.")
    return notes
