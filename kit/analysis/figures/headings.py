"""What a heading, a label or a sentence states of a period, and the days that this comes to."""

import re
from contextlib import suppress
from datetime import date, timedelta
from functools import lru_cache
from typing import NamedTuple, TypeVar

from kit.analysis.figures.period_ends import PeriodEnds
from kit.analysis.filings.periods import mentions, paired
from kit.documents.dates import MONTH, MONTH_DAYS, date_at, month_number

Part = TypeVar("Part")

WEEKS_IN_QUARTER = 13
_COUNTS = {
    "one": 1,
    "two": 2,
    "three": 3,
    "four": 4,
    "six": 6,
    "nine": 9,
    "twelve": 12,
    "thirteen": 13,
    "fourteen": 14,
    "sixteen": 16,
    "twenty-four": 24,
    "twenty-six": 26,
    "twenty-seven": 27,
    "twenty-eight": 28,
    "thirty-six": 36,
    "thirty-nine": 39,
    "forty": 40,
    "fifty-two": 52,
    "fifty-three": 53,
}
_COUNT = rf"\d\d?|{'|'.join(sorted(_COUNTS, key=len, reverse=True))}"
# "Less than 12 months" and "due in one year" tell of a term, and of no period.
_TERM = re.compile(
    rf"\b(?:than|within|after|over|next|due in|up to|under) (?:{_COUNT}) (?:month|week)s?"
    rf"|\b(?:{_COUNT}) months (?:or|and) (?:greater|more|less|longer|over)"
)
_LENGTH = re.compile(
    rf"""\b(?: (?P<count>{_COUNT})(?P<several>-?\ and\ (?:{_COUNT}))?
      [ -](?:fiscal\ )?(?P<unit>month|week|mos\b)
    | (?P<to_date>year[ -]to[ -]date|ytd\b)
    | (?P<quarter>quarters?\b|qtr\b|qtd\b|f?q[1-4]|[1-4]q) | (?P<half>half\b|h[12]\b|[12]h(?:\d\d)?\b)
    | (?P<year>(?<!half\ )(?<!half-)years?\ (?:ended|ending|to\ \d)|full[ -]year|total\ year
       |for\ the\ year|(?<=and\ )(?:fiscal\ )?year\b|^years?(?:\ \d{{4}})?$))""",
    re.VERBOSE,
)
_INSTANT = re.compile(rf"\bas (?:of|at)\b|\bat (?:the )?(?:{MONTH}|\d|end\b|year[ -]end)|\bend of\b")
_DAY = re.compile(
    rf"\b(?P<month>{MONTH}) ?(?P<day>\d\d?)(?:st|nd|rd|th)?\b"
    rf"|\b(?P<day_first>\d\d?)(?:st|nd|rd|th)? (?P<month_last>{MONTH})"
)
_NUMERIC_DATE = re.compile(
    r"\b(?P<first>\d\d?)(?P<mark>[/.])(?P<second>\d\d?)(?P=mark)(?P<year>(?:20)?\d\d)\b"
)
_DAY_AND_YEAR = rf"({MONTH} \d\d?|\d\d? {MONTH})\b,? ?(\d{{4}})?"
_FROM_TO = re.compile(rf"{_DAY_AND_YEAR} ?(?:\([^()]*\) ?)?(?:to|through|[-–—]) ?{_DAY_AND_YEAR}", re.I)
_YEAR = re.compile(r"\b(?:19|20)\d\d\b")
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
    lengths: frozenset[tuple[int, str]]
    """Each a count of months or weeks. A year to date has the count 0."""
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
    named = paired(mentions(text))
    days = {
        (month_number(day["month"] or day["month_last"]), int(day["day"] or day["day_first"]))
        for day in _DAY.finditer(text)
    }
    days |= {
        (day.month, day.day) for mention in named if (day := _whole_date(text[mention.start : mention.end]))
    }
    lengths = {length for found in _LENGTH.finditer(text) for length in _lengths(found)}
    # "Second quarter year to date" is one period.
    if (0, "month") in lengths and " and " not in text:
        lengths.discard((3, "month"))
    return Stated(
        frozenset(mention.year for mention in named if mention.year),
        frozenset(mention.quarter for mention in named if mention.quarter),
        frozenset(days),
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


def _whole_date(words: str) -> date | None:
    return date_at(words) if "-" in words else None


def _in_words(found: re.Match[str]) -> str:
    """Dots go with the day first, and slashes with the month first."""
    month, day = int(found["first"]), int(found["second"])
    if month > 12 or (found["mark"] == "." and day <= 12):
        month, day = day, month
    return f"20{found['year'][-2:]}-{month:02}-{day:02}"


def _lengths(found: re.Match[str]) -> list[tuple[int, str]]:
    if not found["count"]:
        return [(3 if found["quarter"] else 6 if found["half"] else 12 if found["year"] else 0, "month")]
    counts = [found["count"], *(found["several"] or "").split()[-1:]]
    unit = "week" if found["unit"] == "week" else "month"
    return [(_COUNTS.get(count) or int(count), unit) for count in counts]


def period_of(
    ends: PeriodEnds,
    year: int,
    quarter: int | None,
    day: tuple[int, int] | None,
    length: tuple[int, str] | None,
) -> CellPeriod:
    """With no `length`, a balance."""
    count, unit = length or (None, "month")
    months = 3 * round(count / WEEKS_IN_QUARTER) if count and unit == "week" else count
    end = None
    if day:
        with suppress(ValueError):
            end = date(year, *day)
    elif last := quarter or _last_quarter(ends.own_quarter, months):
        end = ends.end_of(year, last)
    if length and not count:
        months = 3 * (quarter or ends.own_quarter or 0) or None
    start = None
    if end and count and unit == "week":
        start = end - timedelta(weeks=count, days=-1)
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
        length = (12, "month")
    if bool(length) == stated.is_instant:
        return CellPeriod()
    return period_of(ends, year, quarter, day, length)
