"""A company's fiscal years and quarters, by its own names for them."""

from collections.abc import Iterable
from datetime import date, timedelta

from kit.documents.dates import QUARTER_DAYS, day_of, is_month_end, quarters_later
from kit.store.file import File

# An end that no file states may be a week off, where a year has 53 weeks.
SLACK_DAYS = 7
# A first quarter of 16 weeks ends three weeks after an even one would.
LONG_QUARTER_SLACK_DAYS = 28
_LAST_QUARTER = {"Q1": 1, "Q2": 2, "H1": 2, "Q3": 3, "Q4": 4, "H2": 4, "FY": 4}
_ANNUAL_FORMS = ("10-K", "20-F", "40-F")


def quarter_of(file: File) -> int | None:
    """The quarter with which the file's period ends: 4 for a whole year, 2 for a first half."""
    if (file.form or "").startswith(_ANNUAL_FORMS):
        return 4
    return _LAST_QUARTER.get(file.fiscal_period or "")


class FiscalCalendar:
    """Counts from the nearest period whose end and name one of `files` states.

    Where none states both, `known` is False and years are the calendar's.
    """

    def __init__(self, files: Iterable[File]) -> None:
        # Quarters are numbered in one run: four times the fiscal year, plus 0 to 3.
        self._ends: dict[int, date] = {}
        # A filed report has the last word, since a release may round its period to the month's end.
        for file in sorted(files, key=lambda file: (file.kind not in ("release", "transcript"), file.path)):
            end, quarter = day_of(file.period_end), quarter_of(file)
            if end and quarter and file.fiscal_year and abs(file.fiscal_year - end.year) <= 1:
                self._ends[4 * file.fiscal_year + quarter - 1] = end
        self.known = bool(self._ends)
        self._by_weeks = not all(map(is_month_end, self._ends.values()))

    def place(self, day: date) -> tuple[int, int]:
        """The fiscal year and the quarter that hold `day`. A period's last day gives that period."""
        if not self.known:
            return day.year, (day.month + 2) // 3
        nearest = min(self._ends, key=lambda number: abs(self._ends[number] - day))
        number = nearest + round((day - self._ends[nearest]).days / QUARTER_DAYS)
        end = self._end(number)
        slack = 0
        if self._by_weeks and number not in self._ends:
            slack = LONG_QUARTER_SLACK_DAYS if day.weekday() == end.weekday() else SLACK_DAYS
        year, quarter = divmod(number + ((day - end).days > slack), 4)
        return year, quarter + 1

    def bounds(self, fiscal_year: int, quarter: int | None = None) -> tuple[date, date] | None:
        """The first and last day, or None if the calendar is not known.

        In a calendar of whole weeks, a day that no file states is an estimate.
        """
        if not self.known:
            return None
        first, last = (quarter, quarter) if quarter else (1, 4)
        before = 4 * fiscal_year - 1
        return self._end(before + first - 1) + timedelta(1), self._end(before + last)

    def _end(self, number: int) -> date:
        # Quarters may differ in length, so the same quarter of a year close by is the best guide.
        def distance(known: int) -> float:
            return abs(number - known) / (8 if (number - known) % 4 == 0 else 1)

        nearest = min(self._ends, key=distance)
        return quarters_later(self._ends[nearest], number - nearest, by_weeks=self._by_weeks)
