"""A filing's form, fiscal period and recency, and choosing a snapshot's files by them."""

import re
from collections.abc import Iterable, Sequence
from datetime import date

from kit.analysis.filings.calendar import FiscalCalendar, quarter_of
from kit.documents.dates import YEARS, quarters_later
from kit.documents.forms import ANNOUNCEMENTS
from kit.errors import InputError
from kit.store.file import File

_EXHIBIT_OR_INSTANCE = re.compile(r"\d-ex\d[^/]*$|\.xml$", re.IGNORECASE)


def path_or_prefix(path: str | None, prefix: str | None) -> str | None:
    """The command's `--path` and the tools' `prefix` are one choice."""
    if path and prefix and path != prefix:
        raise InputError("path and prefix are two names for one choice. Give only one.")
    return path or prefix


def oldest_first(files: Iterable[File], *, reverse: bool = False) -> list[File]:
    """By filing date where all have one. Otherwise by period, with an amendment after its original."""
    # Files of one age stay in path order, either way round.
    by_path = sorted(files, key=lambda file: file.path)
    dated = all(file.filed for file in by_path)
    calendar = FiscalCalendar(by_path)

    def recency(file: File) -> tuple[str, str, bool, str]:
        end = file.period_end or implied_end(file, calendar)
        return (file.filed if dated else end or file.filed) or "", end, is_amendment(file), file.filed or ""

    return sorted(by_path, key=recency, reverse=reverse)


def whole_reports(files: Sequence[File], kind: str | None = None) -> list[File]:
    """Oldest first. An amendment, exhibit or XBRL instance is only a part, so it counts only where all are.

    Where `kind` asks for releases or transcripts, exhibits count, and each period has one: the last to come.
    """
    if kind in ANNOUNCEMENTS:
        by_period: dict[object, File] = {}
        for file in oldest_first(files, reverse=True):
            period = (file.fiscal_year, quarter_of(file))
            by_period.setdefault(period if all(period) else file.path, file)
        return oldest_first(by_period.values())
    files = [file for file in files if not _EXHIBIT_OR_INSTANCE.search(file.path)] or files
    return oldest_first([file for file in files if not is_amendment(file)] or files)


def is_dated(file: File) -> bool:
    """Whether it has a place in time."""
    return bool(file.period_end or file.filed or file.fiscal_year)


def implied_end(file: File, calendar: FiscalCalendar) -> str:
    """For a file that names its period and not its last day."""
    year, quarter = file.fiscal_year, quarter_of(file)
    if not (year and quarter and year in YEARS):
        return ""
    bounds = calendar.bounds(year, quarter)
    return str(bounds[1] if bounds else quarters_later(date(year - 1, 12, 31), quarter, by_weeks=False))


def is_amendment(file: File) -> bool:
    return (file.form or "").endswith("/A")
