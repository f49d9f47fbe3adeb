"""How likely each filing is to hold the answer to a question. An exact fit weighs 1."""

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from kit.analysis.retrieval.filing import Filing
from kit.documents.fiscal import Period

# How well a filing covers the period asked about.
NAMED_DAY, NEARLY, UNSURE, PARTLY, OTHER_QUARTER = 1.3, 0.95, 0.8, 0.75, 0.65
# A report repeats the figures of the two years before its own.
BY_YEARS_LATER = {0: 1.0, 1: 0.65, 2: 0.55, -1: 0.5}
OTHER_NAME_FOR_YEAR, EARLIER_YEAR_NAMED, DISTANT_YEAR = 0.95, 0.6, 0.4
# Where no year is named, a filing's weight falls with its age towards OLDEST.
OLDEST, KEPT_EACH_YEAR, NOT_THE_LAST = 0.55, 0.55, 0.02
CURRENT_REPORT, NOT_A_RELEASE, OTHER_KIND = 0.9, 0.85, 0.6
REPLACED = 0.5
DAYS_OFF = 4


class Wanted(NamedTuple):
    period: Period
    """The latest that is named."""
    years: frozenset[int]
    """All that are named."""
    kinds: frozenset[str]
    ahead: bool
    """The question is about what is expected, which the period before tells."""
    adjusted: bool
    """It is about guidance or non-GAAP figures, which releases carry."""
    latest: bool
    """It asks for the last word, which a later filing of the same kind replaces."""


def weights(filings: Sequence[Filing], wanted: Wanted) -> list[float]:
    """One for each filing, the greatest being 1. None is 0, since any filing may hold the answer."""
    period = wanted.period
    newest = max((f.year for f in filings if f.year and f.kind == "annual"), default=None)
    last_day = max((f.day for f in filings if f.day and f.kind != "current"), default=0)
    last = max((f.year for f in filings if f.year), default=0)
    if period.year and period.year > last + 1:
        # No filing is near that year, so it is a subject ("notes due 2035") and not a reporting period.
        period = Period(max((year for year in wanted.years if year <= last + 1), default=None))
    nearest = _dated(filings, period.day)
    if nearest:
        period = period._replace(year=nearest.year, quarter=nearest.quarter)

    replaced = _replaced(filings, period.year) if wanted.latest and not nearest else set()

    def weight(filing: Filing) -> float:
        if nearest and filing.day == nearest.day:
            fit = NAMED_DAY
        elif period.year:
            fit = _fit(filing, filing.year, period, wanted)
            if filing.other_year:
                fit = max(fit, OTHER_NAME_FOR_YEAR * _fit(filing, filing.other_year, period, wanted))
        else:
            age = max(0, (newest or last) - (filing.year or last))
            fit = OLDEST + (1 - OLDEST) * KEPT_EACH_YEAR**age
            if filing.day and filing.day < last_day:
                fit -= NOT_THE_LAST
            if period.quarter and filing.quarter != period.quarter:
                fit *= PARTLY
            elif filing.kind == "current":
                fit *= CURRENT_REPORT
        if filing in replaced:
            fit *= REPLACED
        if wanted.kinds and filing.kind not in wanted.kinds:
            fit *= OTHER_KIND
        return fit * NOT_A_RELEASE if wanted.adjusted and filing.kind != "release" else fit

    fits = [weight(filing) for filing in filings]
    best = max(fits, default=1.0)
    return [fit / best for fit in fits]


def _replaced(filings: Sequence[Filing], year: int | None) -> set[Filing]:
    """The reports and releases that have a later one of their kind, up to the end of `year`."""
    periods = {
        filing: (filing.year, filing.quarter or 4)
        for filing in filings
        if filing.year and filing.kind not in ("current", "other") and filing.year <= (year or filing.year)
    }
    last = {filing.kind: periods[filing] for filing in sorted(periods, key=periods.__getitem__)}
    return {filing for filing, period in periods.items() if period < last[filing.kind]}


def _dated(filings: Sequence[Filing], day: date | None) -> Filing | None:
    """The filing for that day. A period of whole weeks ends a few days off the month's end."""
    gaps = {filing: abs(filing.day - day.toordinal()) for filing in filings if filing.day and day}
    return min((filing for filing in gaps if gaps[filing] <= DAYS_OFF), key=gaps.__getitem__, default=None)


def _fit(filing: Filing, year: int | None, period: Period, wanted: Wanted) -> float:
    if year is None or period.year is None:
        return UNSURE
    whole_year = filing.kind == "annual" or filing.quarter == 4
    if filing.kind in ("current", "other"):
        within = UNSURE
    elif period.quarter and period.quarter == filing.quarter:
        within = 1.0
    elif period.quarter:
        within = OTHER_QUARTER if not whole_year else NEARLY if period.quarter == 4 else PARTLY
    else:
        within = 1.0 if filing.kind == "annual" else NEARLY if whole_year or wanted.ahead else PARTLY
    later = year - period.year
    if later == -1 and wanted.ahead and whole_year:
        return NEARLY * within
    if later < 0 and year in wanted.years:
        return EARLIER_YEAR_NAMED * within
    return within * BY_YEARS_LATER.get(later, DISTANT_YEAR)
