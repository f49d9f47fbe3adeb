"""A company's fiscal years and quarters, by its own names for them."""

from collections.abc import Iterable, Sequence
from datetime import date, timedelta

from kit.documents.dates import LAST_QUARTER, QUARTER_DAYS, day_of, is_month_end, quarters_later, year_ending
from kit.documents.forms import ANNOUNCEMENTS, kind_named, kind_of
from kit.store.file import File

# An end that no file states may be a week off, where a year has 53 weeks.
SLACK_DAYS = 7
# A first quarter of 16 weeks ends three weeks after an even one would.
LONG_QUARTER_SLACK_DAYS = 28


def kind_of_file(file: File) -> str:
    return file.kind or kind_named(file.form) or (kind_of(file.form) if file.form else "unknown")


def quarter_of(file: File) -> int | None:
    """The quarter with which the file's period ends: 4 for a whole year, 2 for a first half."""
    return 4 if kind_of(file.form) == "annual" else LAST_QUARTER.get(file.fiscal_period or "")


class FiscalCalendar:
    """Counts from the nearest period whose end and name one of `files` states.

    Where none states both, `known` is False and years are the calendar's.
    """

    def __init__(self, files: Iterable[File]) -> None:
        # Quarters are numbered in one run: four times the fiscal year, plus 0 to 3.
        self._ends: dict[int, date] = {}
        # A filed report has the last word, since a release may round its period to the month's end.
        # A current report has the date of its event, which ends no period.
        periodic = (
            file
            for file in files
            if file.fiscal_year and kind_of_file(file) != "current" and file.kind != "other"
        )
        for file in sorted(periodic, key=lambda file: (file.kind not in ANNOUNCEMENTS, file.path)):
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


def placed(files: Sequence[File]) -> list[File]:
    """Each file with its fiscal year and period: those that it states, else those of the company's calendar.

    This is the one rule that listings, filters and retrieval share.
    """
    calendar = FiscalCalendar(files)
    return [_placed(file, calendar) if needs_calendar(file) else _with_kind(file) for file in files]


def needs_calendar(file: File) -> bool:
    return bool(file.period_end or file.filed) and not (file.fiscal_year and quarter_of(file))


def _with_kind(file: File) -> File:
    """For an entry of an earlier release's list, which has only a form."""
    if file.kind or kind_of(file.form) != "annual":
        return file
    return file.model_copy(update={"kind": "annual", "fiscal_period": "FY"})


def _placed(file: File, calendar: FiscalCalendar) -> File:
    end, filed, kind = day_of(file.period_end), day_of(file.filed), kind_of_file(file)
    stated = quarter_of(file)
    place = None
    if kind in ("current", "other") or (kind == "transcript" and not (end or stated)):
        # These tell of their own day.
        place = calendar.place(day) if (day := end or filed) else None
    elif end and calendar.known:
        place = calendar.place(end - timedelta(SLACK_DAYS))
    elif end and kind == "annual":
        place = year_ending(end), 4
    elif end and is_month_end(end) and end.month in (3, 6, 9) and stated in (None, end.month // 3):
        place = calendar.place(end)
    elif filed and calendar.known and kind in ANNOUNCEMENTS:
        # Results come out in the quarter after their own.
        year, quarter = calendar.place(filed)
        place = (year, quarter - 1) if quarter > 1 else (year - 1, 4)
    if not place or stated not in (None, place[1]) or file.fiscal_year not in (None, place[0]):
        return file
    period = file.fiscal_period or ("FY" if kind == "annual" else f"Q{place[1]}" if calendar.known else None)
    return file.model_copy(update={"fiscal_year": place[0], "fiscal_period": period})
