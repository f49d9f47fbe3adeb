"""A snapshot's files with their kinds and periods.

A list made by an earlier release, or by another server, lacks some of that, and a stored list never changes.
So the documents are read for it, but only those that the question at hand leaves in doubt.
"""

from collections.abc import Iterable, Iterator, Sequence
from weakref import WeakKeyDictionary

from kit.analysis.filings.calendar import FiscalCalendar, needs_calendar, placed
from kit.analysis.filings.choosing import Choice, FileFilter
from kit.documents.dates import LAST_MONTH_IN_DOUBT, day_of
from kit.documents.forms import ANNOUNCEMENTS, KINDS, kind_of
from kit.store.file import File
from kit.store.inventory import Inventory
from kit.store.store import Store

EVERYTHING = FileFilter()
_DATA = (".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".xlsx")


class Listing:
    def __init__(self, inventory: Inventory, *, from_kit: bool) -> None:
        """Another server may mean anything by `kind`, so only a kit's is believed."""
        self._ticker = inventory.ticker
        self._files = {file.path: _as_listed(file, from_kit) for file in inventory.files}
        self._placed: dict[str, File] | None = None

    def to_read(self, files: Sequence[File], wanted: FileFilter) -> Iterator[list[File]]:
        """Batches of the files whose documents must be read. `learn` each before asking for the next."""
        if batch := [file for file in self._known(files) if _in_doubt(file, wanted)]:
            yield batch
        if wanted and not wanted.by_period:
            return
        undated = any(needs_calendar(f) and wanted.has_form(f) is not False for f in self._known(files))
        if undated and not FiscalCalendar(self._files.values()).known:
            tried = {file.path for file in batch}
            rest = [f for f in self._files.values() if f.path not in tried and _in_doubt(f, EVERYTHING)]
            yield from filter(None, [rest])

    def learn(self, described: Iterable[File]) -> None:
        if learnt := {file.path: file for file in described}:
            self._files, self._placed = self._files | learnt, None

    def choose(self, files: Sequence[File], wanted: FileFilter) -> Choice:
        """Those of `files` that pass, as they are known so far."""
        if (by_path := self._placed) is None:
            by_path = self._placed = {file.path: file for file in placed(list(self._files.values()))}
        files = [by_path[file.path] for file in files]
        return wanted.choose(files, self._ticker) if wanted else Choice(files, [])

    def read_and_choose(self, store: Store, files: Sequence[File], wanted: FileFilter) -> Choice:
        """`choose`, after reading what is in doubt and in the store."""
        for batch in self.to_read(files, wanted):
            self.learn(store.texts.describe_all(self._ticker, batch))
        return self.choose(files, wanted)

    def _known(self, files: Sequence[File]) -> Iterator[File]:
        return (self._files[file.path] for file in files)


_listings: WeakKeyDictionary[Inventory, Listing] = WeakKeyDictionary()


def listing_of(inventory: Inventory, *, from_kit: bool = True) -> Listing:
    if inventory not in _listings:
        _listings[inventory] = Listing(inventory, from_kit=from_kit)
    return _listings[inventory]


def choose_in_store(store: Store, inventory: Inventory, prefix: str | None, wanted: FileFilter) -> Choice:
    """For a server, which holds the files. With no filter, nothing is read."""
    listing, files = listing_of(inventory), inventory.under(prefix)
    return listing.read_and_choose(store, files, wanted) if wanted else listing.choose(files, wanted)


def _as_listed(file: File, from_kit: bool) -> File:
    kind = file.kind if from_kit and file.kind in KINDS else None
    if not (kind or file.form) and file.path.lower().endswith(_DATA):
        kind = "other"
    return file if kind == file.kind else file.model_copy(update={"kind": kind})


def _in_doubt(file: File, wanted: FileFilter) -> bool:
    if file.kind or (has_form := wanted.has_form(file)) is False:
        return False
    if wanted and has_form and not wanted.by_period and wanted.kind not in ANNOUNCEMENTS:
        return False
    if file.fiscal_year and kind_of(file.form) == "annual":
        end = day_of(file.period_end)
        return bool(end and end.month <= LAST_MONTH_IN_DOUBT)
    # An earlier release gave a quarterly report a year only where its XBRL states one.
    return not (file.fiscal_year and kind_of(file.form) == "quarterly" and wanted and not wanted.quarter)
