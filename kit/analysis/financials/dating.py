"""The dates of an untagged statement's column, also where its heading alone does not give them."""

from collections.abc import Callable
from datetime import date

from kit.analysis.figures.cells import CellFigure
from kit.analysis.figures.headings import CellPeriod
from kit.analysis.figures.period_ends import period_ends
from kit.analysis.filings.calendar import FiscalCalendar
from kit.analysis.filings.spans import Span
from kit.documents import Text
from kit.documents.dates import LAST_QUARTER

BY_CALENDAR = (
    "Its headings give no dates, so these come from the fiscal calendar of the other filings. "
    "Where a year counts in weeks, one that no filing states may be a week out."
)


class ColumnDates:
    """For one document. `calendar` is the company's, and is asked for only where nothing else tells."""

    def __init__(self, content: Text, calendar: Callable[[], FiscalCalendar]) -> None:
        self._content, self._calendar = content, calendar
        self.asked_periods: set[tuple[int, int]] = set()
        self.estimated: set[str] = set()
        """The columns' last days that the document never names."""

    def span(self, cell: CellFigure, *, is_balance: bool) -> Span | None:
        """The period of the column that `cell` is in."""
        period = cell._table.periods.of_heading(cell.heading, is_balance=is_balance)
        start, end = period.start, period.end
        if not end:
            start, end = self._by_calendar(period) or (None, None)
        if end and period.year and period_ends(self._content).is_estimate(end):
            self.estimated.add(end.isoformat())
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
        first = last - max(months // 3 - 1, 0)
        self.asked_periods |= {(period.year, first), (period.year, last)}
        opening, closing = (self._calendar().bounds(period.year, quarter) for quarter in (first, last))
        return (opening[0], closing[1]) if opening and closing else None
