"""Dates as filings write them."""

import re
from datetime import date, timedelta

YEAR_DAYS = 365.25
QUARTER_DAYS, MONTH_DAYS = YEAR_DAYS / 4, YEAR_DAYS / 12
LAST_QUARTER = {"Q1": 1, "Q2": 2, "H1": 2, "Q3": 3, "Q4": 4, "H2": 4, "FY": 4}
# A year that ends by March may be named for the year in which it began.
LAST_MONTH_IN_DOUBT = 3
# Dates outside these years are misprints, and arithmetic on them could overflow.
YEARS = range(1900, 2200)

SHORT_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
MONTH = rf"(?i:(?:{'|'.join(SHORT_MONTHS)})(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?)\b\.?"
YEAR = r"(?:19|20)\d\d"
NTH = "(?:st|nd|rd|th)?"
# These two are as prose has them, with single spaces.
MONTH_AND_DAY = rf"(?:{MONTH} ?\d\d?{NTH}|\d\d?{NTH} {MONTH})"
DATE = rf"\b{MONTH_AND_DAY} ?,? {YEAR}\b"
_IN_PATH = re.compile(rf"(?<!\d){YEAR}(?:-?\d\d-?\d\d)?(?!\d)")
# Where a date is expected, its month may be misspelt or joined to the day.
_MONTH = rf"(?P<month>{'|'.join(SHORT_MONTHS)})[a-z]*\.?"
_DAY = rf"(?P<day>\d\d?){NTH}"
_DATES = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"{_MONTH}\s*{_DAY}\s*,?\s*(?P<year>\d{{4}})",
        rf"{_DAY}\s*{_MONTH}\s*,?\s*(?P<year>\d{{4}})",
        r"(?P<year>\d{4})-?(?P<month>\d\d)-?(?P<day>\d\d)",
        r"(?P<month>\d\d?)[/-](?P<day>\d\d?)[/-](?P<year>\d{4})",  # The SEC's forms put the month first.
    )
]


def month_number(month: str) -> int:
    return int(month) if month.isdigit() else SHORT_MONTHS.index(month[:3].lower()) + 1


def year_ending(end: date) -> int:
    """The calendar year in which a fiscal year ends. One of 52 or 53 weeks may run a week into January."""
    return end.year - 1 if end <= date(end.year, 1, 7) else end.year


def date_at(text: str) -> date | None:
    """The date with which `text` begins, if it does."""
    for pattern in _DATES:
        if match := pattern.match(text.lstrip(" \n:_")):
            try:
                return date(int(match["year"]), month_number(match["month"]), int(match["day"]))
            except ValueError:
                return None
    return None


def day_of(iso: str | None) -> date | None:
    """A listed date, which another server may have written in any way."""
    day = date_at(iso or "")
    return day if day and day.year in YEARS else None


def date_in_path(path: str) -> str:
    """The digits of its first date or year, if it has one."""
    found = _IN_PATH.search(path)
    return found[0].replace("-", "") if found else ""


def is_month_end(day: date) -> bool:
    return (day + timedelta(1)).day == 1


def quarters_later(end: date, quarters: int, *, by_weeks: bool) -> date:
    """The end of a later or earlier quarter: on the same weekday, or else on a month's last day."""
    if by_weeks:
        return end + timedelta(weeks=round(quarters * QUARTER_DAYS / 7))
    year, month = divmod(12 * end.year + end.month + 3 * quarters, 12)
    return date(year, month + 1, 1) - timedelta(1)
