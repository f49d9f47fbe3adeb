"""The files that a company's figures come from: which are needed, their order, and the periods they cover."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import groupby

from kit.analysis.figures.repeats import FILED, IN_PASSING, standing_of
from kit.analysis.filings import oldest_first
from kit.analysis.filings.calendar import FiscalCalendar, kind_of_file
from kit.analysis.filings.spans import Span, quarters_in, shifted
from kit.analysis.financials.periods import Periods
from kit.analysis.financials.report import Report
from kit.analysis.financials.reports import may_hold_statements, ready_reports, report_of
from kit.documents.dates import day_of, year_ending
from kit.documents.fiscal import Period
from kit.errors import NotFoundError
from kit.store.file import File
from kit.store.inventory import Inventory
from kit.store.store import Store
from kit.wire.evidence import Skipped

# A report repeats the two years before its own, and a year's name may be one off that of its last day.
YEARS_REPEATED = 3
YEARS_BEFORE = 2


def needed_files(
    files: Sequence[File], asked: Period | None = None, *, interim: bool = True, all_later: bool = True
) -> list[File]:
    """Those that may bear on the answer, as far as the list tells. With no `asked`, for every period.

    `interim` is whether quarterly reports may, and `all_later` whether a split of any later year may.
    """
    files = [file for file in files if may_hold_statements(file)]
    annual = {_year(file) for file in files if kind_of_file(file) == "annual"} - {0}
    if any(standing_of(file) == FILED for file in files):
        files = [f for f in files if standing_of(f) > IN_PASSING and (f.form, f.kind) != ("8-K", "current")]
    if annual and not interim:
        files = [file for file in files if kind_of_file(file) != "quarterly"]
    if asked is None:
        return files
    year = asked.year or (asked.day and asked.day.year)
    first = (year or max(annual, default=0)) - YEARS_BEFORE
    last = year + YEARS_REPEATED if year and not all_later else None
    near = [file for file in files if not _year(file) or first <= _year(file) <= (last or _year(file))]
    # With no report near that year, the others are read so that the reason can say which years there are.
    return near if any(map(_year, near)) else files


def _year(file: File) -> int:
    day = day_of(file.period_end or file.filed)
    return day.year if day else file.fiscal_year or 0


class Filed:
    """The reports of `files`, oldest first. A report's place in `reports` is its order."""

    def __init__(self, store: Store, inventory: Inventory, files: Iterable[File]) -> None:
        self.store, self.inventory = store, inventory
        self.skipped: list[Skipped] = []
        by_path: dict[str, Report] = {}
        self._unread: list[File] = []
        files = list(filter(may_hold_statements, files))
        for file, report in zip(files, ready_reports(store, inventory, files), strict=True):
            try:
                by_path[file.path] = report or report_of(store, inventory, file)
            except NotFoundError as error:
                self.skipped.append(Skipped(path=file.path, reason=str(error)))
                self._unread.append(file)
        self.files = _releases_first(oldest_first(map(_with_period, by_path.values())))
        self.reports = [by_path[file.path] for file in self.files]

    def periods(self, spans: Iterable[Span] = ()) -> Periods:
        """Those of the periodic reports, and `spans`. A report that was not read still has its period."""
        year_ends, own = self._own_periods
        extra = set(spans) - own
        return Periods(self._calendar, own | extra, year_ends) if extra else self._periods

    @cached_property
    def _periods(self) -> Periods:
        year_ends, own = self._own_periods
        return Periods(self._calendar, own, year_ends)

    @cached_property
    def _own_periods(self) -> tuple[set[str], set[Span]]:
        best = max(map(standing_of, self.files), default=FILED)
        year_ends, spans = set(), set()
        for file, report in zip(self.files, self.reports, strict=True):
            if standing_of(file) == best:
                spans.update(_columns(report))
                if kind_of_file(file) == "annual":
                    year_ends.update(_year_ends(report))
        for file in (*self.files, *self._unread):
            end = day_of(file.period_end)
            if end and standing_of(file) == FILED and str(end) > shifted(_last_end(spans), 31):
                spans.add(Span(shifted(str(end), -364) if kind_of_file(file) == "annual" else None, str(end)))
        return year_ends, spans

    @cached_property
    def _calendar(self) -> FiscalCalendar:
        own = {file.path: file for file in self.files}
        calendar = FiscalCalendar(own.get(file.path, file) for file in self.inventory.files)
        if calendar.known:
            return calendar
        # No file names its period, but the longest column starts when a fiscal year does.
        flows = [span for report in self.reports for span in _columns(report) if quarters_in(span)]
        longest = max(flows, key=lambda span: (quarters_in(span) or 0, span.end), default=None)
        ends = [day_of(file.period_end) for file in self.files if kind_of_file(file) == "annual"]
        if longest and longest.start and not any(ends):
            ends = [day_of(longest.end if quarters_in(longest) == 4 else shifted(longest.start, -1))]
        return FiscalCalendar(
            self.files[0].model_copy(
                update={"form": "10-K", "kind": "annual", "period_end": str(e), "fiscal_year": year_ending(e)}
            )
            for e in ends
            if e
        )


def _releases_first(files: list[File]) -> list[File]:
    """Where no dates tell, a period's release came before its report."""
    if all(file.filed for file in files):
        return files
    runs = (list(run) for _, run in groupby(files, lambda file: file.period_end))
    return [file for run in runs for file in sorted(run, key=lambda file: standing_of(file) == FILED)]


def _columns(report: Report) -> list[Span]:
    return [span for spans in report.columns.values() for span in spans]


def _last_end(spans: Iterable[Span]) -> str:
    return max((span.end for span in spans), default="0001-01-01")


def _year_ends(report: Report) -> set[str]:
    return {span.end for span in _columns(report) if quarters_in(span) == 4}


def _with_period(report: Report) -> File:
    """A file that states no period has that of its latest column."""
    file = report.file
    if file.period_end or not report.columns:
        return file
    return file.model_copy(update={"period_end": _last_end(_columns(report))})
