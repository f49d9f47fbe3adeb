"""What each document reports on, and how likely that makes it to hold the answer to a question."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import NamedTuple

from kit.analysis.retrieval.periods import Mention, Period, mentions, paired
from kit.documents import Text

QUARTER_DAYS = 91.3

# A report repeats the figures of the two years before its own.
_BY_YEARS_LATER = {0: 1.0, 1: 0.65, 2: 0.55, -1: 0.5}
_KINDS = {
    "10-K": "annual",
    "20-F": "annual",
    "40-F": "annual",
    "10-Q": "quarterly",
    "8-K": "current",
    "6-K": "current",
}
_RESULTS = re.compile(
    r"(?:reports?|announce[sd]|delivers|posts)\b.{0,120}(?:results|earnings|quarter)"
    r"|(?:quarter|year|q[1-4])\b.{0,40}(?:results|earnings|reported)"
    r"|earnings (?:release|call)|results of operations and financial condition"
)
_YEAR = re.compile(r" (20\d\d|19[89]\d)\b")
_FISCAL = re.compile(r"iscal\s+(?:[Yy]ear\s+)?(\d{4})")


@dataclass(frozen=True)
class Filing:
    kind: str
    """annual, quarterly, current, release (of earnings, or the call on them) or other."""
    year: int | None = None
    other_year: int | None = None
    """A year that ends in January 2023 is "2022" to some and "2023" to others."""
    quarter: int | None = None
    day: int | None = None
    """The period's end, or the event's date, as an ordinal."""


class Wanted(NamedTuple):
    period: Period
    kinds: frozenset[str]
    ahead: bool
    """The question is about what is expected, which the period before tells."""
    adjusted: bool
    """It is about guidance or non-GAAP figures, which releases carry."""


def describe(content: Text) -> Filing:
    """From the document alone. A server's listing is outside the version, so it must not sway a ranking."""
    front = content.text[:12_000]
    kind = next((kind for form, kind in _KINDS.items() if (content.form or "").startswith(form)), "other")
    day = date.fromisoformat(content.period_end).toordinal() if content.period_end else None
    filing = Filing(kind, content.fiscal_year, day=day)
    if not content.form and len(content.text) > 100_000 and "annual report" in front[:3000].lower():
        filing = replace(filing, kind="annual")
    if filing.kind == "annual":
        return _with_own_name_for_year(filing, content)
    if kind == "quarterly":
        stated = re.fullmatch("Q([1-4])", content.fiscal_period or "")
        return replace(filing, quarter=int(stated[1]) if stated else None)
    opening = " ".join(front[: None if kind == "current" else 3000].lower().split())
    if results := _RESULTS.search(opening):
        found = mentions(opening[max(0, results.start() - 200) :][:3000])
        if first := next((mention for mention in found if mention.quarter), None):
            return replace(filing, kind="release", year=_year_of_release(found, first), quarter=first.quarter)
    if day:
        return replace(filing, year=date.fromordinal(day).year)
    return filing


def _year_of_release(found: list[Mention], quarter: Mention) -> int | None:
    """The year named with the quarter, as in "Q2 FY24"; else the year that its first date implies."""
    for mention in paired([mention for mention in found if not mention.day], reach=20):
        if mention.year and mention.quarter == quarter.quarter:
            return mention.year
    day = next((mention.day for mention in found if mention.day), None)
    return day.year - (quarter.quarter == 4 and day.month <= 3) if day else None


def _with_own_name_for_year(filing: Filing, content: Text) -> Filing:
    if not filing.day:
        usual = Counter(map(int, _YEAR.findall(content.text))).most_common(1)
        return replace(filing, year=filing.year or (usual[0][0] if usual else None))
    end = date.fromordinal(filing.day)
    if end.month > 3 or (end.month == 1 and end.day <= 7):
        return filing
    used = Counter(map(int, _FISCAL.findall(content.text)))
    if filing.year == end.year - 1 or used[end.year - 1] > 1.5 * used[end.year]:
        return replace(filing, year=end.year - 1, other_year=end.year)
    return filing


def with_fiscal_calendar(filings: Sequence[Filing]) -> list[Filing]:
    """Place each quarterly or current report in its fiscal year, counting from the nearest annual report."""
    annuals = [(f.day, f.year, f.other_year) for f in filings if f.kind == "annual" and f.day and f.year]

    def placed(filing: Filing) -> Filing:
        day = filing.day
        if not day or filing.kind not in ("quarterly", "current"):
            return filing
        last_year = date.fromordinal(day).year - 1
        calendar = (date(max(1, last_year), 12, 31).toordinal(), last_year, None)
        end, year, other = min(annuals, key=lambda annual: abs(annual[0] - day), default=calendar)
        if filing.kind == "current":
            return replace(filing, other_year=year + 1 + int((day - end - 1) // (4 * QUARTER_DAYS)))
        years, quarter = divmod(round((day - end) / QUARTER_DAYS) - 1, 4)
        return replace(
            filing,
            year=filing.year or year + years + 1,
            other_year=other and other + years + 1,
            quarter=filing.quarter or quarter + 1,
        )

    return [placed(filing) for filing in filings]


def weights(filings: Sequence[Filing], wanted: Wanted) -> list[float]:
    """One for each filing, the greatest being 1. None is 0, since any filing may hold the answer."""
    period = wanted.period
    newest = max((f.year for f in filings if f.year and f.kind == "annual"), default=None)
    last_day = max((f.day for f in filings if f.day and f.kind != "current"), default=0)
    last = max((f.year for f in filings if f.year), default=0)
    if period.year and period.year > last + 1:
        # No filing is near that year, so it is a subject ("notes due 2035") and not a reporting period.
        period = Period(max((year for year in period.earlier if year <= last + 1), default=None))
    nearest = _dated(filings, period.day)
    if nearest:
        period = period._replace(year=nearest.year, quarter=nearest.quarter)

    def weight(filing: Filing) -> float:
        if nearest and filing.day == nearest.day:
            fit = 1.3
        elif period.year:
            fit = _fit(filing, filing.year, period, wanted.ahead)
            if filing.other_year:
                fit = max(fit, 0.95 * _fit(filing, filing.other_year, period, wanted.ahead))
        else:
            age = max(0, (newest or last) - (filing.year or last))
            fit = 0.55 + 0.45 * 0.55**age - 0.02 * ((filing.day or last_day) < last_day)
            if period.quarter and filing.quarter != period.quarter:
                fit *= 0.75
            elif filing.kind == "current":
                fit *= 0.9
        if wanted.kinds and filing.kind not in wanted.kinds:
            fit *= 0.6
        return fit * 0.85 if wanted.adjusted and filing.kind != "release" else fit

    fits = [weight(filing) for filing in filings]
    best = max(fits, default=1.0)
    return [fit / best for fit in fits]


def _dated(filings: Sequence[Filing], day: date | None) -> Filing | None:
    """The filing for that day. A period of whole weeks ends a few days off the month's end."""
    gaps = {filing: abs(filing.day - day.toordinal()) for filing in filings if filing.day and day}
    return min((filing for filing in gaps if gaps[filing] <= 4), key=gaps.__getitem__, default=None)


def _fit(filing: Filing, year: int | None, period: Period, ahead: bool) -> float:
    if year is None or period.year is None:
        return 0.8
    whole_year = filing.kind == "annual" or filing.quarter == 4
    if filing.kind in ("current", "other"):
        within = 0.8
    elif period.quarter and period.quarter == filing.quarter:
        within = 1.0
    elif period.quarter:
        within = 0.65 if not whole_year else 0.95 if period.quarter == 4 else 0.75
    else:
        within = 1.0 if filing.kind == "annual" else 0.95 if whole_year or ahead else 0.75
    later = year - period.year
    if later == -1 and ahead and whole_year:
        return 0.95 * within
    if later < 0 and year in period.earlier:
        return 0.6 * within
    return within * _BY_YEARS_LATER.get(later, 0.4)
