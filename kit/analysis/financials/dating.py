"""The dates of an untagged statement's column, also where its heading alone does not give them."""

import re
from collections.abc import Callable
from datetime import date

from kit.analysis.figures.cells import CellFigure
from kit.analysis.figures.headings import CellPeriod
from kit.analysis.filings.calendar import FiscalCalendar
from kit.analysis.financials.printed import Span
from kit.documents import Text
from kit.documents.dates import LAST_QUARTER, MONTH, date_at

BY_CALENDAR = (
    "Its headings give no dates, so these come from the fiscal calendar of the other filings. "
    "Where a year counts in weeks, one that no filing states may be a week out."
)
_DAY = rf"({MONTH} \d\d?|\d\d? {MONTH})\b,? ?(\d{{4}})?"
_FROM_TO = re.compile(rf"{_DAY} ?(?:\([^()]*\) ?)?(?:to|through|[-–—]) ?{_DAY}", re.I)
_YEAR = re.compile(r"\b(?:19|20)\d\d\b")


class ColumnDates:
    """For one document. `calendar` is the company's, and is asked for only where nothing else tells."""

    def __init__(self, content: Text, calendar: Callable[[], FiscalCalendar]) -> None:
        self._content, self._calendar = content, calendar
        self.asked_calendar = False

    def span(self, cell: CellFigure, *, is_balance: bool) -> Span | None:
        """The period of the column that `cell` is in."""
        period = cell._table.periods.of_heading(cell.heading, is_balance=is_balance)
        start, end = period.start, period.end
        if not is_balance and (stated := _from_to(cell.heading)):
            start, end = stated
        elif not end:
            start, end = self._by_calendar(period) or (None, None)
        if end and is_balance:
            return Span(None, end.isoformat())
        return Span(start.isoformat(), end.isoformat()) if start and end else None

    def _by_calendar(self, period: CellPeriod) -> tuple[date, date] | None:
        """A release may name its periods, such as "Second quarter 2023", and date none."""
        months = period.months
        if not period.year or months is None:
            return None
        last = period.quarter or (
            months // 3 if months > 3 else LAST_QUARTER.get(self._content.fiscal_period or "")
        )
        if not last or last * 3 < months:
            return None
        self.asked_calendar = True
        first = last - max(months // 3 - 1, 0)
        opening, closing = (self._calendar().bounds(period.year, quarter) for quarter in (first, last))
        return (opening[0], closing[1]) if opening and closing else None


def _from_to(heading: str) -> tuple[date, date] | None:
    """A predecessor's or a successor's part of a year, as in "July 22 to September 30"."""
    found, years = _FROM_TO.search(heading), _YEAR.findall(heading)
    if not (found and years):
        return None
    first_day, first_year, last_day, last_year = found.groups()
    year = int(last_year or years[-1])
    end = date_at(f"{last_day} {year}")
    starts = (date_at(f"{first_day} {first_year or earlier}") for earlier in (year, year - 1))
    return next(((start, end) for start in starts if start and end and start <= end), None)
