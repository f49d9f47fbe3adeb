"""What ranking needs to know of each file."""

from collections.abc import Sequence
from dataclasses import dataclass

from kit.analysis.filings.calendar import FiscalCalendar, kind_of_file, placed, quarter_of
from kit.documents.dates import day_of, year_ending
from kit.documents.forms import ANNOUNCEMENTS, kind_of
from kit.store.file import File


@dataclass(frozen=True)
class Filing:
    kind: str
    """annual, quarterly, current, release (of earnings, or the call on them) or other."""
    year: int | None = None
    other_year: int | None = None
    """A question may count by the calendar, and call "2023" what the company calls fiscal 2022."""
    quarter: int | None = None
    day: int | None = None
    """The period's end, or the event's date, as an ordinal."""


def filings_of(files: Sequence[File]) -> list[Filing]:
    calendar = FiscalCalendar(files)
    return [_filing(file, calendar) for file in placed(files)]


def _filing(file: File, calendar: FiscalCalendar) -> Filing:
    kind, year = kind_of_file(file), file.fiscal_year
    kind = "release" if kind in ANNOUNCEMENTS else "other" if kind == "unknown" else kind
    # A question about a current report gives the day of its event.
    day = day_of((kind_of(file.form) == "current" and kind == "release" and file.filed) or file.period_end)
    other = None
    if kind == "current":
        other = day.year if day else None
    elif year and day and (bounds := calendar.bounds(year)):
        other = year_ending(bounds[1])
    quarter = quarter_of(file) if kind in ("quarterly", "release") else None
    return Filing(kind, year, other if other != year else None, quarter, day.toordinal() if day else None)
