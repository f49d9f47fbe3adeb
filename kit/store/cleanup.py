"""Measuring the store, and freeing space in it."""

import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from kit.documents import EXTRACTOR_VERSION
from kit.errors import ConflictError
from kit.store import scratch
from kit.store.catalog import Catalog, origins
from kit.store.storage import Folder, StoredObject, overlapped
from kit.store.store import Store

# A writer on another machine holds no lock here, so a blob that no snapshot lists yet gets this long.
ORPHAN_SECONDS = 3600
CACHE_SECONDS = 30 * 86_400


@dataclass(frozen=True)
class Held:
    """One stored version of a ticker."""

    server: str
    ticker: str
    version: str
    current: bool
    files: int
    size: int
    """The bytes of its files that are in the store. Versions share the files that they have in common."""

    @property
    def identity(self) -> tuple[str, str, str]:
        return self.server, self.ticker, self.version


class Waste(NamedTuple):
    blobs: list[StoredObject]
    """In the store's storage."""
    leftovers: list[StoredObject]
    """Caches and scratch files, in the store's home."""
    lists: list[StoredObject]
    """Lists and their parts, and the history of a ticker that goes altogether."""
    lost: set[tuple[str, str]]
    """The ticker and hash of each stored file that the ticker will have in no version."""

    @property
    def size(self) -> int:
        return size_of(self.blobs + self.leftovers + self.lists)


def size_of(entries: Iterable[StoredObject]) -> int:
    return sum(entry.size for entry in entries)


def _name(entry: StoredObject) -> str:
    return entry.key.rpartition("/")[2]


class _Needs(NamedTuple):
    """What one version cannot do without."""

    folder: str
    keys: list[str]
    """Its list, and that list's parts."""
    hashes: list[str]


class Survey:
    """The store as it is now. A damaged snapshot list raises, since its blobs would pass for waste."""

    def __init__(self, store: Store) -> None:
        home = Folder(store.home)
        self.blobs = store.storage.entries("blobs")
        self.caches = home.entries("cache")
        self.scratch = [entry for entry in home.entries("tmp") if not entry.key.endswith((".lock", "/held"))]
        self.size = size_of(home.entries(""))
        sizes = {_name(entry): entry.size for entry in self.blobs}
        self._catalogs = store.storage.entries("catalogs")
        self._needs: dict[Held, _Needs] = {}
        for catalog in map(store.catalog, origins(store.storage)):
            versions_of = partial(_versions, catalog, sizes)
            for versions in overlapped(versions_of, catalog.tickers(), remote=store.storage.remote):
                self._needs.update(versions)
        self.held = list(self._needs)

    def waste(self, without: Sequence[Held] = ()) -> Waste:
        """What nothing needs once the versions in `without` are gone."""
        going = {held.identity for held in without}
        staying = {held for held in self.held if held.identity not in going}
        kept, dropped = self._hashes_by_ticker(staying), self._hashes_by_ticker(set(self.held) - staying)
        needed, released = set[str]().union(*kept.values()), set[str]().union(*dropped.values())
        stored = set(map(_name, self.blobs))
        lost = {
            (ticker, sha256) for ticker in dropped for sha256 in (dropped[ticker] - kept[ticker]) & stored
        }
        now = time.time()

        def is_waste(blob: StoredObject) -> bool:
            return _name(blob) not in needed and (
                _name(blob) in released or blob.modified < now - ORPHAN_SECONDS
            )

        def is_stale(cached: StoredObject) -> bool:
            kind = cached.key.split("/")[1]
            if kind.startswith("text-"):
                return kind != f"text-{EXTRACTOR_VERSION}" or _name(cached)[:64] not in needed
            # An index does not say which files it holds, and it may hold the text of removed ones.
            return bool(released - needed) or cached.modified < now - CACHE_SECONDS

        def is_idle(scratch: StoredObject) -> bool:
            # Small writes, such as those of caches, hold no lock, and are over in a moment.
            return not scratch.key.endswith(".tmp") or scratch.modified < now - ORPHAN_SECONDS

        # A partial download lasts until the user asks for a clean store, or removes its version.
        scratch = [entry for entry in self.scratch if not without or _name(entry)[:64] not in needed]
        leftovers = [*filter(is_stale, self.caches), *filter(is_idle, scratch)]
        return Waste(list(filter(is_waste, self.blobs)), leftovers, self._spare_lists(staying), lost)

    def _hashes_by_ticker(self, versions: Iterable[Held]) -> dict[str, set[str]]:
        hashes = defaultdict(set)
        for held in versions:
            hashes[held.ticker].update(self._needs[held].hashes)
        return hashes

    def _spare_lists(self, staying: set[Held]) -> list[StoredObject]:
        needed = {key for held in staying for key in self._needs[held].keys}
        going = [needs for held, needs in self._needs.items() if held not in staying]
        released = {needs.keys[0] for needs in going}
        emptied = {needs.folder for needs in going} - {self._needs[held].folder for held in staying}

        def is_spare(entry: StoredObject) -> bool:
            parent = entry.key.rpartition("/")[0]
            folder, _, kind = parent.rpartition("/")
            return folder in emptied or entry.key in released or (kind == "parts" and entry.key not in needed)

        return list(filter(is_spare, self._catalogs))


def _versions(catalog: Catalog, sizes: dict[str, int], ticker: str) -> dict[Held, _Needs]:
    current, lists, found = catalog.current(ticker), catalog.lists(ticker), {}
    for version in catalog.versions(ticker):
        if inventory := lists.inventory(version):
            hashes = [file.sha256 for file in inventory.files]
            size = sum(sizes.get(sha256, 0) for sha256 in set(hashes))
            held = Held(catalog.origin, ticker, version, version == current, len(hashes), size)
            found[held] = _Needs(
                catalog.folder(ticker), [lists.key(version), *lists.part_keys(version)], hashes
            )
    if current and not any(held.current for held in found):
        raise catalog.log(ticker).unlisted(current)
    return found


def remove(store: Store, versions: Sequence[Held]) -> int:
    """Remove `versions`, and whatever nothing needs any more. Returns the bytes freed."""
    with scratch.excluding_writers(store.blobs.scratch):
        # Surveyed again, since anything may have been added while the user made up their mind.
        survey = Survey(store)
        now_current = {held.identity for held in survey.held if held.current}
        for held in versions:
            if not held.current and held.identity in now_current:
                raise ConflictError(
                    f"{held.version} has just become the current version of {held.ticker}, so nothing was "
                    "removed. Run this again."
                )
        waste = survey.waste(versions)
        # Lists go first, so that a kill leaves no snapshot without its blobs.
        by_ticker = defaultdict(list)
        for held in versions:
            by_ticker[held.server, held.ticker].append(held.version)
        for (server, ticker), its_versions in by_ticker.items():
            store.catalog(server).forget(ticker, its_versions)
        for entry in waste.lists + waste.blobs:
            store.storage.delete(entry.key)
        for entry in waste.leftovers:
            with suppress(OSError):
                (store.home / entry.key).unlink()
    return waste.size
