"""The periods that a company's statements have, by its own names."""

from collections.abc import Iterable
from datetime import date, timedelta
from functools import cached_property

from kit.analysis.filings.calendar import LONG_QUARTER_SLACK_DAYS, FiscalCalendar
from kit.analysis.filings.periods import PeriodName
from kit.analysis.filings.spans import (
    Span,
    days_between,
    is_same_day,
    named_kind,
    quarters_in,
    shifted,
)
from kit.documents.dates import QUARTER_DAYS, is_month_end, quarters_later, year_ending
from kit.documents.fiscal import LATE_IN_MONTH, Period
from kit.errors import InputError

_SERIES = {"annual": "annual", "quarterly": "quarterly", "instant": "quarterly", "trailing-year": "ttm"}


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
        months = 3 * length or (12 if quarter == 4 and not as_quarter else 3)
        return Period(year, quarter, months, is_fiscal=True).name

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

    def find(self, asked: Period, *, balance: bool) -> Span | None:
        end, length = None, (asked.months or 12) // 3
        if asked.day:
            day = asked.day.isoformat()
            # A balance on another day is another balance, unless a month's end stands for a week's.
            near = not balance or is_month_end(asked.day) or asked.day.day == LATE_IN_MONTH
            end = next((end for end in self.ends if end == day or (near and is_same_day(end, day))), None)
            if end and length == 4 and not asked.is_trailing and end not in self._years(balance=False):
                length = 1
        elif asked.year:
            ends = [end for end in self.ends if self.place(end) == (asked.year, asked.quarter)]
            end = max(ends, key=lambda end: (end in self._year_ends, end), default=None)
        else:
            ends = (
                self.ends if asked.is_trailing else self._years(balance=False) or self._years(balance=balance)
            )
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
