"""One file's statements and standard figures, cached on disk and in memory. Both can be thrown away."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from decimal import Decimal
from functools import cache, cached_property, lru_cache, partial
from pathlib import Path

from kit.analysis.fact_cache import READER_VERSION
from kit.analysis.figures.about import About
from kit.analysis.figures.facts import facts_in
from kit.analysis.figures.figure import Figure, SourceFigure
from kit.analysis.figures.written import as_printed
from kit.analysis.filings.calendar import FiscalCalendar
from kit.analysis.filings.spans import Span
from kit.analysis.financials import report_cache, vocabulary
from kit.analysis.financials.dependence import Dependence, calendar_of
from kit.analysis.financials.printed import NO_SCALE, Entry, PrintedReport, PrintedRow, PrintedStatement, Term
from kit.analysis.financials.report_cache import Summary
from kit.analysis.financials.report_reading import ReportReader
from kit.analysis.quoting.citation import Citation, citation_at
from kit.analysis.quoting.locator import file_address, fragment
from kit.analysis.quoting.pinned import PinnedText
from kit.analysis.source_view import SourceView
from kit.analysis.statements import MAIN_KINDS
from kit.analysis.table_cache import TABLES_VERSION
from kit.documents import EXTRACTOR_VERSION, Anchor
from kit.store.cache import Cache
from kit.store.descriptions import Description
from kit.store.extracting import effort
from kit.store.file import File
from kit.store.inventory import Inventory
from kit.store.store import Store
from kit.store.texts import text_key
from kit.workers.pool import in_worker
from kit.workers.sharing import fill_caches

# Raise this whenever the same tables and facts would give other statements or metrics.
REPORTS_VERSION = 15
# A report is read from a small part of its file, by code that a worker takes longer to load.
QUICKER_THAN_TEXT = 3
SUMMARIES_IN_MEMORY = 20_000
STATEMENTS_IN_MEMORY = 128
_FOLDER = f"reports-{EXTRACTOR_VERSION}.{READER_VERSION}.{TABLES_VERSION}.{REPORTS_VERSION}"
_NO_STATEMENTS = (
    *(".csv", ".tsv", ".json", ".jsonl", ".md", ".xls", ".xlsx", ".pptx", ".zip", ".parquet"),
    *(".png", ".jpg", ".jpeg", ".gif", ".svg", ".mp3", ".mp4", ".css", ".js"),
    *(".xsd", "_cal.xml", "_def.xml", "_lab.xml", "_pre.xml"),
)


class ReportedNumber(SourceFigure):
    """An entry as its source gives it: a tagged one has its tag's sign. Only citing it loads the text."""

    def __init__(self, report: "Report", label: str, entry: Entry) -> None:
        self._report, self._entry = report, entry
        notes = (entry.doubt,) if entry.doubt else ()
        self._about = About(entry.unit, *entry.span, report.inventory.ticker, label, notes=notes)
        self.decimals = entry.decimals

    @property
    def value(self) -> Decimal:
        """Exact and fully scaled."""
        printed = Decimal(self._entry.value)
        return printed.copy_negate() if self._entry.negated else printed

    @property
    def scale_known(self) -> bool:
        """False where the source does not say whether it is in units, thousands or millions."""
        return self._entry.doubt != NO_SCALE

    @property
    def _pinned(self) -> PinnedText:
        return PinnedText(self._report.store, self._report.inventory, self._report.file)

    @property
    def path(self) -> str:
        """The file that has it."""
        return self._report.file.path

    @property
    def span(self) -> tuple[int, int]:
        """Its place in the document's text."""
        report, entry = self._report, self._entry
        if entry.written:
            return report.store.texts.get(report.file).span(Anchor("bytes", entry.start, entry.end))
        return entry.start, entry.end

    @property
    def printed(self) -> Decimal:
        """The number as printed: unscaled, and with the printed sign."""
        report, value = self._report, Decimal(self._entry.value)
        if self._entry.written:
            return value
        text = report.store.texts.get(report.file).text
        return as_printed(text, *self.span, value).copy_sign(value)

    @cached_property
    def citation(self) -> Citation:
        """The number as printed, and its place."""
        report, entry = self._report, self._entry
        inventory, file = report.inventory, report.file
        if entry.written:
            address = file_address(inventory.ticker, inventory.version, file.path, file.sha256)
            locator = address + fragment(Anchor("bytes", entry.start, entry.end))
            return Citation(entry.written, locator, view=lambda: SourceView(self._pinned, *self.span))
        if entry.start < entry.end:
            return citation_at(PinnedText(report.store, inventory, file), entry.start, entry.end)
        own = (entry.start, self.value, *entry.span)
        hidden = (fact for fact in facts_in(report.store, inventory, [file]) if fact.hidden)
        return next(f for f in hidden if (f.start, f.value, f.period_start, f.period_end) == own).citation


class Report:
    """Only `printed` loads the statements. `file` has the form and dates that the document states."""

    def __init__(
        self, store: Store, inventory: Inventory, file: File, summary: Summary, path: str | None
    ) -> None:
        self.store, self.inventory = store, inventory
        self._listed, self._summary, self._path = file, summary, path
        self.columns: dict[str, list[Span]] = summary.columns
        """The periods of each statement that it has."""

    @property
    def gaps(self) -> dict[str, str]:
        """Why a statement or a metric could not be read, by its name."""
        return self._summary.gaps()

    @property
    def metrics(self) -> list[str]:
        """The standard names that it has figures for."""
        return self._summary.metrics()

    @cached_property
    def file(self) -> File:
        return self._summary.description.applied_to(self._listed)

    @cached_property
    def printed(self) -> PrintedReport:
        """Shared with other callers, so leave it as it is."""
        statements: dict[str, PrintedStatement] = {}
        if self._path and self.columns:
            try:
                statements = _load_statements(self.store.disposable, self._path)
            except (ValueError, TypeError):
                statements = _read_and_keep(self.store, self.inventory, self._listed).printed.statements
        return PrintedReport(statements, {name: self.sums(name) for name in self.metrics}, self.gaps)

    def sums(self, metric: str) -> list[list[Term]]:
        """`printed.metrics[metric]`, at the cost of that metric alone. Empty if the file has none."""
        return self._summary.sums(metric)

    def figures(self, metric: str) -> list[Figure]:
        """One for each period that the file reports."""
        return [self.sum_of(terms, metric) for terms in self.sums(metric)]

    def sum_of(self, terms: list[Term], metric: str | None = None) -> Figure:
        """The figure that some of its numbers add up to."""
        total: Figure | None = None
        for sign, label, entry in terms:
            number, adds = ReportedNumber(self, label, entry), (sign > 0) != entry.negated
            if total is None:
                total = number if adds else -number
            else:
                total = total + number if adds else total - number
        assert total is not None
        label = terms[0].label if len(terms) == 1 else (metric or "").replace("_", " ").capitalize()
        return total._with(metric=metric, label=label)

    def figure(self, row: PrintedRow, entry: Entry) -> Figure:
        """A number of a statement, with the sign that is printed."""
        return self.sum_of([Term(1, row.label or row.section or "", entry)], row.name)


def may_hold_statements(file: File) -> bool:
    """Told from the snapshot's list alone."""
    return file.kind != "transcript" and not file.path.lower().endswith(_NO_STATEMENTS)


def report_of(store: Store, inventory: Inventory, file: File) -> Report:
    """A file with no statements, or no text, gives an empty report whose `gaps` say why.

    Raises NotFoundError if the file's bytes are needed and absent, or IntegrityError.
    """
    if not may_hold_statements(file):
        gaps = dict.fromkeys(MAIN_KINDS, f"{file.path} is not a kind of file that prints statements.")
        return Report(
            store, inventory, file, report_cache.summarized(PrintedReport({}, {}, gaps), Description()), None
        )
    calendar = cache(partial(calendar_of, store, inventory))
    return _cached(store, inventory, file, calendar) or _read_and_keep(store, inventory, file)


def ready_reports(store: Store, inventory: Inventory, files: Sequence[File]) -> list[Report | None]:
    """The report of each file that had one. The others are then quick to ask for, if they are many."""
    calendar = cache(partial(calendar_of, store, inventory))
    reports = [_cached(store, inventory, file, calendar) for file in files]
    unread = [file for file, report in zip(files, reports, strict=True) if not report]

    def fill(file: File) -> None:
        # A worker has no key to a bucket, and a PDF's steps go to workers one by one.
        if store.storage.remote or file.path.lower().endswith(".pdf"):
            report_of(store, inventory, file)
        else:
            in_worker(_fill_cache, store.home, inventory, file)

    fill_caches(f"Reading {inventory.ticker}", fill, unread, lambda file: effort(file) // QUICKER_THAN_TEXT)
    return reports


def _fill_cache(home: Path, inventory: Inventory, file: File) -> None:
    report_of(Store(home, create=False), inventory, file)


def _cached(
    store: Store, inventory: Inventory, file: File, calendar: Callable[[], FiscalCalendar]
) -> Report | None:
    alone = _path(store, file)
    with suppress(ValueError, TypeError):
        path, summary = alone, _load_summary(store.disposable, alone)
        if summary.needs_other_files:
            path = f"{alone}.{Dependence.unpacked(summary.compressed).digest(inventory, file, calendar)}"
            summary = _load_summary(store.disposable, path)
        return Report(store, inventory, file, summary, path)
    return None


def _read_and_keep(store: Store, inventory: Inventory, file: File) -> Report:
    path = alone = _path(store, file)
    reader = ReportReader(store, inventory, file)
    printed = reader.read()
    summary = report_cache.summarized(printed, reader.description)
    if reader.others is not None:
        path = f"{alone}.{reader.dependence.digest(inventory, file, lambda: reader.calendar)}"
        _mark_as_dependent(store, alone, reader.dependence)
    # A file that is listed but not downloaded yet could change it.
    if not store.blobs.absent(reader.others or []):
        if printed.statements:
            store.disposable.write(
                store.cache / f"{path}-statements", report_cache.packed_statements(printed.statements)
            )
        store.disposable.write(store.cache / path, report_cache.packed_summary(summary))
    report = Report(store, inventory, file, summary, path)
    report.printed = printed
    return report


def _path(store: Store, file: File) -> str:
    """Within the cache. It is text, since making a Path would take longer than a look-up in memory."""
    return f"{_FOLDER}/{file.sha256[:2]}/{text_key(file)}.{vocabulary.load(store.home).digest}"


def _mark_as_dependent(store: Store, path: str, dependence: Dependence) -> None:
    marker = Summary(Description(), {}, dependence.packed(), needs_other_files=True)
    store.disposable.write(store.cache / path, report_cache.packed_summary(marker))
    with suppress(ValueError, TypeError):
        if _load_summary(store.disposable, path) != marker:
            _load_summary.cache_clear()


@lru_cache(SUMMARIES_IN_MEMORY)
def _load_summary(cache: Cache, path: str) -> Summary:
    """A miss raises, so that it is not remembered."""
    return report_cache.unpacked_summary(cache.read(cache.folder / path) or b"")


@lru_cache(STATEMENTS_IN_MEMORY)
def _load_statements(cache: Cache, path: str) -> dict[str, PrintedStatement]:
    return report_cache.unpacked_statements(cache.read(cache.folder / f"{path}-statements") or b"")
