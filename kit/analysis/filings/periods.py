"""The period that someone asks for, and whether a figure's dates fit a period that words name."""

import re
from datetime import date, timedelta
from functools import lru_cache

from kit.analysis.filings.calendar import SLACK_DAYS, FiscalCalendar
from kit.analysis.filings.spans import Span, months_of
from kit.documents.fiscal import Period, mentions
from kit.errors import InputError

PeriodName = str | int | date
"""Such as "FY2025", 2025, "Q2 FY2025", "H1 2025", "TTM" or a period's last day."""

# A company that counts in weeks ends its period this near to the month's end.
NEAR = timedelta(SLACK_DAYS)
# A year that ends this soon after New Year also goes by the year before.
EARLY_IN_YEAR = timedelta(95)
HALF_A_QUARTER = timedelta(45)
_FILLER = re.compile(r"\b(?:of|fiscal|full|year|ended|ending|to|at|as|the|latest)\b|[ ,:_/-]")
_SHORT_LENGTH = re.compile(r"\b([69])m\b")
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")


def asked_for(period: PeriodName | None) -> Period:
    """It has its `quarter` and `months`. With neither a year nor a day, it is the latest."""
    if isinstance(period, date):
        return Period(None, 4, 12, date(period.year, period.month, period.day))
    return _typed("" if period is None else str(period))


@lru_cache(256)
def _typed(typed: str) -> Period:
    text = _SHORT_LENGTH.sub(r"\1 months", " ".join(typed.lower().split()))
    found, rest = mentions(text), text
    for mention in reversed(found):
        rest = f"{rest[: mention.start]} {rest[mention.end :]}"
    is_trailing = any(mention.period.is_trailing for mention in found)
    years = [mention.period for mention in found if mention.period.year]
    parts = [mention for mention in found if mention.lengths and mention.period.months != 12]
    parts = [mention for mention in parts if not mention.period.is_trailing]
    day = years[0].day if years else None
    is_placed = all(part.period.months in (3, 6, 9) and (part.last_quarter or day) for part in parts)
    is_bad_date = _ISO_DATE.search(text) and not day
    if _FILLER.sub("", rest) or len(years) > 1 or len(parts) > len(years) or not is_placed or is_bad_date:
        raise InputError(
            f'{typed!r} is not a period. Write it like "FY2025", "Q2 FY2025", "TTM" or "2025-06-30".'
        )
    months = parts[0].period.months if parts and not is_trailing else 12
    if day or not years:
        return Period(None, 4, months, day, is_trailing=is_trailing)
    return Period(years[0].year, parts[0].last_quarter if parts else 4, months, is_trailing=is_trailing)


def fits(period: Period, start: date | None, end: date, calendar: FiscalCalendar) -> bool:
    """Whether the period from `start` to `end`, or the balance at `end`, may be called `period`."""
    months = months_of(start, end)
    if period.months and months in (3, 6, 9, 12) and months != period.months:
        return False
    if period.day:
        if period.is_whole_month:
            near = (end, end - NEAR, end + NEAR)
            is_at_end = (period.day.year, period.day.month) in {(day.year, day.month) for day in near}
        else:
            is_at_end = abs(period.day - end) <= NEAR
        # What happened on one day may be tagged with the whole period.
        return is_at_end or bool(start and not period.months and start < period.day < end)
    names = _names(period, start, end, calendar)
    return any(
        period.year in (None, year) and period.quarter in (None, quarter or period.quarter)
        for year, quarter in names
    )


def is_named(period: Period, span: Span, calendar: FiscalCalendar) -> bool:
    """Stricter than `fits`: a year is the whole year, and a day is the period's last."""
    start, end = span.dates
    if not fits(period, start, end, calendar):
        return False
    if period.day:
        return fits(period, None, end, calendar)
    return not period.year or bool(period.quarter) or period.months is not None or is_year(span, calendar)


def is_year(span: Span, calendar: FiscalCalendar) -> bool:
    """Whether it is a fiscal year, or the balance at the end of one."""
    start, end = span.dates
    return months_of(start, end) in (None, 12) and (not calendar.known or calendar.place(end - NEAR)[1] == 4)


def may_be_same(one: Period, other: Period, calendar: FiscalCalendar) -> bool:
    """Whether two names may be of one period."""
    if one.months and other.months and one.months != other.months:
        return False
    if one.day and other.day:
        is_same_month = one.day.replace(day=1) == other.day.replace(day=1)
        return abs(one.day - other.day) <= NEAR or (
            is_same_month and (one.is_whole_month or other.is_whole_month)
        )
    if day := one.day or other.day:
        return fits(other if one.day else one, None, day, calendar)
    if one.quarter and other.quarter and one.quarter != other.quarter and one.is_fiscal == other.is_fiscal:
        return False
    if not (one.year and other.year) or one.year == other.year:
        return True
    # One may be the fiscal year, and the other the calendar year in which it mostly lies.
    bounds = calendar.bounds(other.year, other.quarter)
    return bool(bounds and fits(one, None, bounds[1], calendar))


def _names(
    period: Period, start: date | None, end: date, calendar: FiscalCalendar
) -> list[tuple[int, int | None]]:
    """Each year and quarter by which the period may go."""
    last = end - NEAR if end.day <= NEAR.days else end
    if not calendar.known:
        # The company's year may end in any month, and be named for either end.
        years = {last.year, (end - EARLY_IN_YEAR).year}
        is_part = months_of(start, end) != 12 and (period.is_fiscal or period.quarter)
        return [(year, None) for year in years | ({last.year + 1} if is_part else set())]
    fiscal = calendar.place(last)
    names: list[tuple[int, int | None]] = [fiscal]
    if months_of(start, end) not in (None, 0, 1, 2, 3, 6, 9, 12) and start:
        names += [(year, None) for year in range(start.year, end.year + 1)]
    if not period.is_fiscal:
        middle = end - HALF_A_QUARTER
        names += (
            [(middle.year, (middle.month + 2) // 3)]
            if period.quarter
            else [(last.year, None), (middle.year, None)]
        )
    return names
