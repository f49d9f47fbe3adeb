"""The snapshots that came from one origin, and each ticker's history of current versions."""

import json
import threading
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from functools import lru_cache

from cachetools import LRUCache

from kit.errors import DamagedCatalogError, InputError, NotFoundError, nearest
from kit.store.file import File
from kit.store.format import Format
from kit.store.history import VersionHistory
from kit.store.inventory import Inventory
from kit.store.lists import Lists
from kit.store.names import LOCAL, clean_ticker, safe_name
from kit.store.storage import Storage, overlapped

# A listed file takes 1 kB, or 2 kB with its form, dates and source URL.
FILES_IN_MEMORY = 110_000
TICKERS_IN_MEMORY = 20_000


def origin_folders(storage: Storage) -> dict[str, str | None]:
    """Each folder that has a snapshot, with its origin. That is None if none of its lists can be read."""
    found: dict[str, str | None] = {}
    for name in storage.names("catalogs"):
        folder = f"catalogs/{name}"
        for key in _list_keys(storage, folder):
            found[folder] = None
            with suppress(ValueError, KeyError, TypeError):
                origin = LOCAL if name == LOCAL else json.loads(storage.read(key) or b"")["origin"]
                if safe_name(origin) == name:
                    found[folder] = origin
                    break
    return found


def _list_keys(storage: Storage, root: str) -> Iterator[str]:
    for ticker in storage.names(root):
        folder = f"{root}/{ticker}/snapshots"
        yield from (f"{folder}/{name}" for name in storage.names(folder))


def origins(storage: Storage) -> list[str]:
    """Every origin that has a snapshot in the store."""
    found = origin_folders(storage)
    if damaged := [folder for folder, origin in found.items() if origin is None]:
        raise DamagedCatalogError(
            f"The snapshot lists under {damaged[0]} in {storage} are damaged. "
            "Run `kit store repair`, and download them again."
        )
    return sorted(filter(None, found.values()))


class Catalog:
    """`origin` is LOCAL or names a server, so snapshots from different servers never meet."""

    def __init__(self, storage: Storage, store_format: Format, origin: str) -> None:
        self._storage, self._format = storage, store_format
        self.origin = origin
        self._root = f"catalogs/{safe_name(origin)}"
        self._loaded = LRUCache[tuple[str, str], Inventory](
            FILES_IN_MEMORY, lambda inventory: min(len(inventory.files), FILES_IN_MEMORY)
        )
        self._lock = threading.Lock()

    def folder(self, ticker: str) -> str:
        # The mark keeps tickers such as CON and AUX clear of the names that Windows reserves.
        return f"{self._root}/_{clean_ticker(ticker)}"

    def lists(self, ticker: str) -> Lists:
        return Lists(self._storage, self._format, self.origin, clean_ticker(ticker), self.folder(ticker))

    def log(self, ticker: str) -> VersionHistory:
        return VersionHistory(self._storage, self._format, self.folder(ticker), local=self.origin == LOCAL)

    def ticker_folders(self) -> list[str]:
        """The tickers that have a folder, with or without a list in it."""
        return [name[1:] for name in self._storage.names(self._root) if _is_ticker_folder(name)]

    def tickers(self) -> list[str]:
        tickers = self.ticker_folders()
        keys = overlapped(Lists.stored_keys, map(self.lists, tickers), remote=self._storage.remote)
        return [ticker for ticker, stored in zip(tickers, keys, strict=True) if stored]

    def current(self, ticker: str) -> str | None:
        return self.log(ticker).head()[1]

    def history(self, ticker: str) -> list[str]:
        """The versions in the order in which they became current. Some may since have been removed."""
        return self.log(ticker).versions()

    def versions(self, ticker: str) -> list[str]:
        """Every stored version, oldest first. Those never seen as current come before the rest."""
        lists, history = self.lists(ticker), self.history(ticker)
        age = {version: position for position, version in enumerate(history)}
        by_key = {lists.key(version): version for version in history}
        stored = (by_key.get(key) or lists.version_at(key) for key in lists.stored_keys())
        return sorted(filter(None, stored), key=lambda version: age.get(version, -1))

    def find(self, ticker: str, version: str) -> Inventory | None:
        """A server's list that is damaged counts as absent, and so is fetched again."""
        try:
            return self._find(clean_ticker(ticker), version)
        except DamagedCatalogError:
            if self.origin == LOCAL:
                raise
            return None

    def _find(self, ticker: str, version: str) -> Inventory | None:
        lists = self.lists(ticker)
        key = lists.key(version)
        # Another process may have removed a version that this one has in memory.
        if not self._storage.remote and self._storage.size(key) is None:
            return None
        if inventory := self.in_memory(ticker, version):
            return inventory
        if (inventory := lists.load(key)) is None:
            return None
        with self._lock:
            return self._loaded.setdefault((ticker, version), inventory)

    def in_memory(self, ticker: str, version: str) -> Inventory | None:
        with self._lock:
            return self._loaded.get((ticker, version))

    def inventory(self, ticker: str, version: str | None = None) -> Inventory:
        """That version, or the current one. The error for a miss names what does exist."""
        ticker = clean_ticker(ticker)
        wanted = version or self.current(ticker)
        if wanted and (inventory := self._find(ticker, wanted)):
            return inventory
        if wanted and not version:
            raise self.log(ticker).unlisted(wanted)
        if not wanted:
            self.log(ticker).refuse_if_lost()
        if versions := self.versions(ticker):
            missing = f"version {version!r}" if version else "current version in the store; pass one"
            raise NotFoundError(f"{ticker} has no {missing}. {nearest(version or '', versions)}")
        # `tickers` would ask a bucket about each of them.
        tickers = [other for other in self.ticker_folders() if other != ticker]
        known = nearest(ticker, tickers) + " " if tickers else ""
        remedy = (
            f"`kit gather {ticker}` or `kit add {ticker} PATH`"
            if self.origin == LOCAL
            else f"`kit download {ticker}` while online"
        )
        raise NotFoundError(f"There is no evidence for {ticker}. {known}To get some, run {remedy}.")

    def publish(self, ticker: str, revise: Callable[[dict[str, File]], Iterable[File]]) -> Inventory:
        """Make `revise(current files by path)` the current snapshot.

        If another writer gets in first, `revise` runs again on that writer's files, so neither loses any.
        """
        ticker = clean_ticker(ticker)
        lists, log = self.lists(ticker), self.log(ticker)
        while True:
            position, current = log.head_to_build_on()
            before: dict[str, File] = {}
            if current:
                if (held := lists.inventory(current)) is None:
                    raise log.unlisted(current)
                before = held.by_path
            inventory = Inventory.versioned_by_content(ticker, revise(dict(before)))
            if inventory.by_path != before:
                self.save(inventory, like=current, lists=lists)
            if inventory.version == current or log.append(inventory.version, position):
                return inventory

    def remember(self, inventory: Inventory, *, current: bool) -> None:
        """Keep a server's whole list under the version that the server gave it."""
        log = self.log(inventory.ticker)
        while True:
            try:
                position, version = log.head()
            except DamagedCatalogError:
                # The server says what is current, so nothing is built on the damaged entry.
                position, version = log.last(), None
            if self.find(inventory.ticker, inventory.version) is None:
                self.save(inventory, like=version)
            if not current or version == inventory.version or log.append(inventory.version, position):
                return

    def save(self, inventory: Inventory, *, like: str | None, lists: Lists | None = None) -> None:
        """Write a list, sharing what it can with the version `like`. Hold `Blobs.writing` meanwhile."""
        if like is None:
            self.log(inventory.ticker).begin()
        (lists or self.lists(inventory.ticker)).save(inventory, like=like)
        with self._lock:
            self._loaded.pop((inventory.ticker, inventory.version), None)

    def advance(self, ticker: str, expected: str | None, version: str) -> bool:
        """Make a stored version current, unless `expected` no longer is."""
        log = self.log(ticker)
        position, current = log.head()
        return current == expected and log.append(version, position)

    def forget(self, ticker: str, versions: Collection[str]) -> None:
        """Remove these versions' lists. If one is current, the ticker then has none."""
        lists = self.lists(ticker)
        keys = {lists.key(version) for version in versions}
        if keys.issuperset(lists.stored_keys()):
            self._storage.delete_folder(self.folder(ticker))
            return
        if self.current(ticker) in versions:
            self.log(ticker).clear()
        for key in keys:
            self._storage.delete(key)


def lost_pin(lock: object, ticker: str, version: str, error: NotFoundError) -> NotFoundError:
    return NotFoundError(
        f"{lock} pins {ticker} at {version}, which is not available: "
        f"{str(error).rstrip('.')}. To move to the current version, run `kit pin {ticker}`."
    )


@lru_cache(TICKERS_IN_MEMORY)
def _is_ticker_folder(name: str) -> bool:
    with suppress(InputError):
        return name == f"_{clean_ticker(name[1:])}"
    return False
