"""Each file's report, cached on disk and in memory. Both caches can be thrown away."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, lru_cache, partial
from pathlib import Path

from kit.analysis.fact_cache import READER_VERSION
from kit.analysis.filings.calendar import FiscalCalendar
from kit.analysis.financials import report_cache, vocabulary
from kit.analysis.financials.dependence import Dependence, calendar_of
from kit.analysis.financials.printed import PrintedReport, PrintedStatement
from kit.analysis.financials.report import Report
from kit.analysis.financials.report_cache import Summary
from kit.analysis.financials.report_reading import ReportReader
from kit.analysis.statements import MAIN_KINDS
from kit.analysis.table_cache import TABLES_VERSION
from kit.documents import EXTRACTOR_VERSION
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
# A web page's report is read from a small part of it, by code that a worker takes longer to load.
QUICKER_THAN_TEXT = 3
SUMMARIES_IN_MEMORY = 20_000
# A statement joins all of a company's reports and releases, which in thirty years are about this many.
STATEMENTS_IN_MEMORY = 256
_FOLDER = f"reports-{EXTRACTOR_VERSION}.{READER_VERSION}.{TABLES_VERSION}.{REPORTS_VERSION}"
_NO_STATEMENTS = (
    *(".csv", ".tsv", ".json", ".jsonl", ".md", ".xls", ".xlsx", ".pptx", ".zip", ".parquet"),
    *(".png", ".jpg", ".jpeg", ".gif", ".svg", ".mp3", ".mp4", ".css", ".js"),
    *(".xsd", "_cal.xml", "_def.xml", "_lab.xml", "_pre.xml"),
)


def may_hold_statements(file: File) -> bool:
    """Told from the snapshot's list alone."""
    return file.kind != "transcript" and not file.path.lower().endswith(_NO_STATEMENTS)


def report_of(store: Store, inventory: Inventory, file: File) -> Report:
    """A file with no statements, or no text, gives an empty report whose `gaps` say why.

    Raises NotFoundError if the file's bytes are needed and absent, or IntegrityError.
    """
    if not may_hold_statements(file):
        gaps = dict.fromkeys(MAIN_KINDS, f"{file.path} is not a kind of file that prints statements.")
        summary = report_cache.summarized(PrintedReport({}, {}, gaps), Description())
        return Report(store, inventory, file, summary, dict)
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

    fill_caches(f"Reading {inventory.ticker}", fill, unread, _effort)
    return reports


def _effort(file: File) -> int:
    return effort(file) // (1 if file.path.lower().endswith((".pdf", ".txt")) else QUICKER_THAN_TEXT)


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
        return Report(store, inventory, file, summary, partial(_statements, store, inventory, file, path))
    return None


def _statements(store: Store, inventory: Inventory, file: File, path: str) -> dict[str, PrintedStatement]:
    with suppress(ValueError, TypeError):
        return _load_statements(store.disposable, path)
    return _read_and_keep(store, inventory, file).statements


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
    return Report(store, inventory, file, summary, lambda: printed.statements)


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
