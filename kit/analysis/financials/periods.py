"""The period that someone asks for, and the periods that a company has, by its own names."""

import re
from collections.abc import Iterable
from datetime import date, timedelta
from functools import cached_property, lru_cache
from typing import NamedTuple

from kit.analysis.filings.calendar import LONG_QUARTER_SLACK_DAYS, FiscalCalendar
from kit.analysis.filings.periods import mentions
from kit.analysis.filings.spans import (
    Span,
    days_between,
    is_same_day,
    named_kind,
    quarters_in,
    shifted,
)
from kit.documents.dates import QUARTER_DAYS, is_month_end, quarters_later, year_ending
from kit.errors import InputError

PeriodName = str | int | date
"""Such as "FY2025", 2025, "Q2 FY2025", "H1 2025", "TTM" or a period's last day."""

_TRAILING = re.compile(r"\b(?:ttm|ltm|(?:trailing|last)[ -](?:twelve|12)[ -]months|trailing[ -]year)\b")
_FILLER = re.compile(r"\b(?:of|fiscal|full|year|ended|ending|to|at|as|the|latest)\b|[ ,:_/-]")
_HALF = re.compile(r"\bh[12]|\b[12]h|half|six months")
_SERIES = {"annual": "annual", "quarterly": "quarterly", "instant": "quarterly", "trailing-year": "ttm"}


class Asked(NamedTuple):
    """With neither a year nor a day, it is the latest."""

    year: int | None = None
    quarter: int = 4
    """The quarter with which it ends."""
    length: int = 4
    """In quarters."""
    day: date | None = None
    trailing: bool = False

    @property
    def is_fiscal_year(self) -> bool:
        return self.length == 4 and not (self.day or self.trailing)


def asked_for(period: PeriodName | None) -> Asked:
    if isinstance(period, date):
        return Asked(day=date(period.year, period.month, period.day))
    return Asked() if period is None else _parsed(str(period))


@lru_cache(256)
def _parsed(typed: str) -> Asked:
    text, trailing = _TRAILING.subn("", " ".join(typed.lower().split()))
    text = re.sub(r"\b9m\b", "nine months", re.sub(r"\b6m\b", "six months", text))
    text = re.sub(r"(?<=\d)(?=q[1-4]\b)", " ", text)
    found = mentions(text)
    rest = text
    for mention in reversed(found):
        rest = rest[: mention.start] + " " + rest[mention.end :]
    years, quarters = [m for m in found if m.year], [m.quarter for m in found if m.quarter]
    is_bad_date = re.search(r"\d{4}-\d\d-\d\d", text) and not (years and years[0].day)
    if _FILLER.sub("", rest) or len(years) > 1 or len(quarters) > len(years) or is_bad_date:
        raise InputError(
            f'{typed!r} is not a period. Write it like "FY2025", "Q2 FY2025", "TTM" or "2025-06-30".'
        )
    if not years:
        return Asked(trailing=bool(trailing))
    length = 3 if "nine months" in text else 2 if _HALF.search(text) else 1 if quarters else 4
    if day := years[0].day:
        return Asked(None, 4, 4 if trailing else length, day, bool(trailing))
    return Asked(years[0].year, (*quarters, 4)[0], 4 if trailing else length, None, bool(trailing))


def series_kind(period: str | None) -> str:
    """annual, quarterly or ttm."""
    try:
        return _SERIES[named_kind(period or "annual")]
    except (InputError, KeyError):
        raise InputError(f"period is {period!r}. Use annual, quarterly or ttm.") from None


class Periods:
    """The years and quarters that some columns reveal. `year_ends` are those that annual reports print."""

    def __init__(self, calendar: FiscalCalendar, spans: Iterable[Span], year_ends: Iterable[str]) -> None:
        self._calendar, self._year_ends = calendar, set(year_ends)
        self._spans = sorted(set(spans), key=lambda span: (span.end, span.start or ""))

    @cached_property
    def ends(self) -> list[str]:
        """The days on which a period closes, oldest first."""
        closing = [span.end for span in self._spans if span.start is None or quarters_in(span)]
        opening = [shifted(span.start, -1) for span in self._spans if span.start and quarters_in(span)]
        ends: list[str] = []
        for day in dict.fromkeys([*sorted(self._year_ends), *closing, *opening]):
            if not any(is_same_day(day, known) for known in ends):
                ends.append(day)
        return sorted(ends)

    def place(self, end: str) -> tuple[int, int] | None:
        """The fiscal year and the quarter that close on this day."""
        day = date.fromisoformat(end)
        year, quarter = self._calendar.place(day - timedelta(LONG_QUARTER_SLACK_DAYS))
        bounds = self._calendar.bounds(year, quarter)
        fits = bounds and abs((bounds[1] - day).days) <= LONG_QUARTER_SLACK_DAYS
        if fits and (quarter == 4 or end not in self._year_ends):
            return year, quarter
        # A year from before the company changed its year end.
        return (year_ending(day), 4) if end in self._year_ends else None

    def name(self, span: Span, *, as_quarter: bool = False) -> str | None:
        """`as_quarter` names a year's closing balance after its last quarter."""
        length = quarters_in(span) if span.start else 0
        if length is None or not (place := self.place(span.end)):
            return None
        year, quarter = place
        if quarter == 4 and (length == 4 or not (length or as_quarter)):
            return f"FY{year}"
        parts = {(2, 2): "H1", (2, 4): "H2", (3, 3): "9M"}
        part = f"Q{quarter}" if length < 2 else parts.get((length, quarter))
        return f"{part or ('TTM' if length == 4 else f'{3 * length}M') + f' Q{quarter}'} FY{year}"

    def ending(self, end: str, length: int) -> Span:
        """The span of `length` quarters. Its start is an estimate where no column shows it."""
        spans = (Span(shifted(day, 1), end) for day in self.ends if day < end)
        if fitting := [span for span in spans if quarters_in(span) == length]:
            return min(fitting, key=lambda s: abs(days_between(s.start or end, end) - length * QUARTER_DAYS))
        last = date.fromisoformat(end)
        return Span(shifted(str(quarters_later(last, -length, by_weeks=not is_month_end(last))), 1), end)

    def every(self, kind: str, *, balance: bool) -> list[Span]:
        """The periods of a series, oldest first."""
        if kind == "annual":
            ends = self._years(balance=balance)
        else:
            ends = [end for end in self.ends if self.place(end) or not self._calendar.known]
        length = 1 if kind == "quarterly" else 4
        return [Span(None, end) if balance else self.ending(end, length) for end in ends]

    def find(self, asked: Asked, *, balance: bool) -> Span | None:
        end, length = None, asked.length
        if asked.day:
            day = asked.day.isoformat()
            # A balance on another day is another balance, unless a month's end stands for a week's.
            near = not balance or is_month_end(asked.day) or asked.day.day == 28
            end = next((end for end in self.ends if end == day or (near and is_same_day(end, day))), None)
            if end and length == 4 and not asked.trailing and end not in self._years(balance=False):
                length = 1
        elif asked.year:
            ends = [end for end in self.ends if self.place(end) == (asked.year, asked.quarter)]
            end = max(ends, key=lambda end: (end in self._year_ends, end), default=None)
        else:
            ends = self.ends if asked.trailing else self._years(balance=False) or self._years(balance=balance)
            end = max(ends, default=None)
        return None if end is None else Span(None, end) if balance else self.ending(end, length)

    def absence(self, period: PeriodName | None) -> str:
        """Why `find` found nothing."""
        known = f" The nearest periods end from {self.ends[0]} to {self.ends[-1]}." if self.ends else ""
        return f"No file reports {period or 'a whole year'}.{known} Add its filing."

    def _years(self, *, balance: bool) -> list[str]:
        whole = [span.end for span in self._spans if quarters_in(span) == 4 or (balance and not span.start)]
        ends = (end for end in self.ends if any(is_same_day(end, other) for other in whole))
        return [end for end in ends if (self.place(end) or (0, 0))[1] == 4]
