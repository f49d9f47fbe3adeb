"""What a heading, a label or a sentence states of a period, and the days that this comes to."""

import re
from contextlib import suppress
from datetime import date, timedelta
from functools import lru_cache
from typing import NamedTuple, TypeVar

from kit.analysis.figures.period_ends import PeriodEnds
from kit.documents.dates import MONTH, MONTH_AND_DAY, MONTH_DAYS, YEAR, date_at
from kit.documents.fiscal import COUNT, QUARTER, TO_DATE, WHOLE_YEAR, Length, mentions

Part = TypeVar("Part")

# "Less than 12 months" and "due in one year" tell of a term, and of no period.
_TERM = re.compile(
    rf"\b(?:than|within|after|over|next|due in|up to|under) (?:{COUNT}) (?:month|week)s?"
    rf"|\b(?:{COUNT}) months (?:or|and) (?:greater|more|less|longer|over)"
)
# In a heading, these too are a whole year.
_A_YEAR = re.compile(r"\b(?:total year|for the years?|and (?:fiscal )?year)\b|^years?(?: \d{4})?$")
_INSTANT = re.compile(rf"\bas (?:of|at)\b|\bat (?:the )?(?:{MONTH}|\d|end\b|year[ -]end)|\bend of\b")
_DAY = re.compile(rf"\b(?:{MONTH_AND_DAY})(?!\w)")
_NUMERIC_DATE = re.compile(
    r"\b(?P<first>\d\d?)(?P<mark>[/.])(?P<second>\d\d?)(?P=mark)(?P<year>(?:20)?\d\d)\b"
)
_DAY_AND_YEAR = rf"({MONTH_AND_DAY})\b,? ?(\d{{4}})?"
_FROM_TO = re.compile(rf"{_DAY_AND_YEAR} ?(?:\([^()]*\) ?)?(?:to|through|[-–—]) ?{_DAY_AND_YEAR}", re.I)
_YEAR = re.compile(rf"\b{YEAR}\b")
# In it, every day of every month exists.
_LEAP_YEAR = 2000
_OTHER_PERIOD = re.compile(
    r"\b(?:ago|prior|previous|preceding|last|earlier|next|compared?|versus|vs|since|through|from|until|by"
    r"|due|matur\w+|expir\w+)\b"
)


class Stated(NamedTuple):
    """Each set has all that the words name, so several mean that the words do not settle it."""

    years: frozenset[int]
    quarters: frozenset[int]
    days: frozenset[tuple[int, int]]
    """Each a month and a day."""
    lengths: frozenset[Length]
    is_instant: bool


class CellPeriod(NamedTuple):
    """Whatever is not stated, or cannot be worked out, is None."""

    start: date | None = None
    end: date | None = None
    months: int | None = None
    """0 for a balance."""
    year: int | None = None
    """As the heading names it, where it gives no date."""
    quarter: int | None = None


@lru_cache(4096)
def stated_in(text: str) -> Stated:
    text = _NUMERIC_DATE.sub(_in_words, _TERM.sub("", " ".join(text.lower().split())))
    found = mentions(text)
    periods = [mention.period for mention in found]
    days = {period.day for period in periods if not period.is_whole_month}
    days |= {date_at(f"{day} {_LEAP_YEAR}") for day in _DAY.findall(text)}
    lengths = {length for mention in found for length in mention.lengths}
    if _A_YEAR.search(text) and TO_DATE not in lengths:
        lengths.add(WHOLE_YEAR)
    # "Second quarter year to date" is one period.
    if TO_DATE in lengths and " and " not in text:
        lengths.discard(QUARTER)
    return Stated(
        frozenset(period.year for period in periods if period.year),
        frozenset(mention.last_quarter for mention in found if mention.last_quarter),
        frozenset((day.month, day.day) for day in days if day),
        frozenset(lengths),
        bool(_INSTANT.search(text)),
    )


def from_to(heading: str) -> CellPeriod | None:
    """A predecessor's or a successor's part of a year, as in "July 22 to September 30"."""
    found, years = _FROM_TO.search(heading), _YEAR.findall(heading)
    if not (found and years):
        return None
    first_day, first_year, last_day, last_year = found.groups()
    year = int(last_year or years[-1])
    end = date_at(f"{last_day} {year}")
    for earlier in (year, year - 1):
        if (start := date_at(f"{first_day} {first_year or earlier}")) and end and start <= end:
            return CellPeriod(start, end, round((end - start).days / MONTH_DAYS) or None)
    return None


def only(named: frozenset[Part]) -> Part | None:
    return next(iter(named)) if len(named) == 1 else None


def _in_words(found: re.Match[str]) -> str:
    """Dots go with the day first, and slashes with the month first."""
    month, day = int(found["first"]), int(found["second"])
    if month > 12 or (found["mark"] == "." and day <= 12):
        month, day = day, month
    return f"20{found['year'][-2:]}-{month:02}-{day:02}"


def period_of(
    ends: PeriodEnds,
    year: int,
    quarter: int | None,
    day: tuple[int, int] | None,
    length: Length | None,
) -> CellPeriod:
    """With no `length`, a balance."""
    months = length.months if length else None
    end = None
    if day:
        with suppress(ValueError):
            end = date(year, *day)
    elif last := quarter or _last_quarter(ends.own_quarter, months):
        end = ends.end_of(year, last)
    if length == TO_DATE:
        months = 3 * (quarter or ends.own_quarter or 0) or None
    start = None
    if end and length and length.in_weeks:
        start = end - timedelta(weeks=length.number, days=-1)
    elif end and months:
        start = ends.moved(end, -months) + timedelta(1)
    return CellPeriod(start, end, months if length else 0, None if day else year, quarter)


def _last_quarter(own: int | None, months: int | None) -> int | None:
    """The quarter with which a bare year's period ends, in a document about its `own` quarter."""
    if months is None:
        return 4 if own == 4 else None
    if months == 12 and own != 4:
        return None
    return months // 3 if months in (6, 9, 12) else own


def sentence_period(ends: PeriodEnds, sentence: str) -> CellPeriod:
    """The period of a sentence that states just one, and compares it with no other."""
    stated = stated_in(sentence)
    if len(stated.years) != 1 or max(map(len, stated[1:4])) > 1 or _OTHER_PERIOD.search(sentence.lower()):
        return CellPeriod()
    [year] = stated.years
    quarter, day, length = only(stated.quarters), only(stated.days), only(stated.lengths)
    # "In 2024" may mean the calendar's year, where the company's is another.
    fiscal = "(?:fiscal (?:year )?)" + (
        "?" if ends.own_end and ends.own_end.month == 12 and ends.is_annual else ""
    )
    if not (length or day) and re.search(rf"\b(?:in|for|during) {fiscal}{year}\b", sentence, re.I):
        length = WHOLE_YEAR
    if bool(length) == stated.is_instant:
        return CellPeriod()
    return period_of(ends, year, quarter, day, length)
