"""The snapshots that came from one origin, and each ticker's history of current versions."""

import hashlib
import json
import re
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress

from cachetools import LRUCache

from kit.errors import NotFoundError, StoreError, nearest
from kit.store.file import File
from kit.store.inventory import Inventory
from kit.store.names import clean_ticker
from kit.store.storage import Storage, overlapped

LOCAL = "local"
# A listed file takes 1 kB, or 2 kB with its form, dates and source URL.
FILES_IN_MEMORY = 110_000


def _safe_name(name: str) -> str:
    """A file name for any text, that stays distinct where letter case is ignored."""
    if name == LOCAL or re.fullmatch(r"[0-9a-f]{1,40}", name):
        return name
    return "x" + hashlib.sha256(name.encode()).hexdigest()[:24]


def origins(storage: Storage) -> list[str]:
    """Every origin that has a snapshot in the store."""
    samples = {
        entry.key.split("/")[1]: entry.key
        for entry in storage.entries("catalogs")
        if entry.key.endswith(".json") and "/." not in entry.key
    }
    found = []
    for key in samples.values():
        try:
            found.append(json.loads(storage.read(key) or b"")["origin"])
        except (ValueError, KeyError, TypeError):
            raise _damaged(key, storage) from None
    return sorted(found)


def _damaged(key: str, storage: Storage) -> StoreError:
    return StoreError(f"The snapshot list {key} in {storage} is damaged. Restore it from a backup.")


class Catalog:
    """`origin` is LOCAL or names a server, so snapshots from different servers never meet."""

    def __init__(self, storage: Storage, origin: str) -> None:
        self._storage = storage
        self.origin = origin
        self._root = f"catalogs/{_safe_name(origin)}"
        self._loaded = LRUCache[tuple[str, str], Inventory](
            FILES_IN_MEMORY, lambda inventory: min(len(inventory.files), FILES_IN_MEMORY)
        )
        self._lock = threading.Lock()

    def tickers(self) -> list[str]:
        storage, folders = self._storage, self._storage.names(self._root)
        lists = overlapped(
            storage.names, (f"{self._root}/{n}/snapshots" for n in folders), remote=storage.remote
        )
        return [name[1:] for name, versions in zip(folders, lists, strict=True) if versions]

    def current(self, ticker: str) -> str | None:
        return self._head(clean_ticker(ticker))[1]

    def history(self, ticker: str) -> list[str]:
        """The versions in the order in which they became current. Some may since have been removed."""
        storage, folder = self._storage, f"{self._folder(clean_ticker(ticker))}/history"
        keys = [f"{folder}/{name}" for name in storage.names(folder) if name.isdecimal()]
        return list(overlapped(self._read_text, keys, remote=storage.remote))

    def versions(self, ticker: str) -> list[str]:
        """Every stored version, oldest first. Those never seen as current come before the rest."""
        folder = self._folder(clean_ticker(ticker))
        history = self.history(ticker)
        age = {version: position for position, version in enumerate(history)}
        names = {f"{_safe_name(version)}.json": version for version in history}
        stored = [
            names.get(name) or self._parse(ticker, f"{folder}/snapshots/{name}").version
            for name in self._storage.names(f"{folder}/snapshots")
        ]
        return sorted(stored, key=lambda version: age.get(version, -1))

    def find(self, ticker: str, version: str) -> Inventory | None:
        ticker = clean_ticker(ticker)
        # Another process may have removed a version that this one has in memory.
        if not self._storage.remote and self._storage.size(self._snapshot_key(ticker, version)) is None:
            return None
        if inventory := self.in_memory(ticker, version):
            return inventory
        try:
            inventory = self._load(ticker, version)
        except NotFoundError:
            return None
        with self._lock:
            return self._loaded.setdefault((inventory.ticker, inventory.version), inventory)

    def in_memory(self, ticker: str, version: str) -> Inventory | None:
        with self._lock:
            return self._loaded.get((ticker, version))

    def inventory(self, ticker: str, version: str | None = None) -> Inventory:
        """That version, or the current one. The error for a miss names what does exist."""
        ticker = clean_ticker(ticker)
        version = version or self.current(ticker)
        if version and (inventory := self.find(ticker, version)):
            return inventory
        if versions := self.versions(ticker):
            missing = f"version {version!r}" if version else "current version in the store; pass one"
            raise NotFoundError(f"{ticker} has no {missing}. {nearest(version or '', versions)}")
        # `tickers` would ask a bucket about each of them.
        tickers = [name[1:] for name in self._storage.names(self._root) if name[1:] != ticker]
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
        while True:
            position, current = self._head(ticker)
            before = self._load(ticker, current).by_path if current else {}
            inventory = Inventory.versioned_by_content(ticker, revise(dict(before)))
            if inventory.by_path != before:
                self._save(inventory)
            if inventory.version == current or self._append(ticker, inventory.version, position):
                return inventory

    def remember(self, inventory: Inventory, *, current: bool) -> None:
        """Keep a server's whole list under the version that the server gave it."""
        if self.find(inventory.ticker, inventory.version) is None:
            self._save(inventory)
        while current:
            position, version = self._head(inventory.ticker)
            if version == inventory.version or self._append(inventory.ticker, inventory.version, position):
                return

    def advance(self, ticker: str, expected: str | None, version: str) -> bool:
        """Make a stored version current, unless `expected` no longer is."""
        position, current = self._head(ticker)
        return current == expected and self._append(ticker, version, position)

    def forget(self, ticker: str, version: str) -> None:
        """Remove a version's list. If it is the current one, the ticker then has none."""
        if self.current(ticker) == version:
            history = f"{self._folder(ticker)}/history"
            for name in self._storage.names(history):
                self._storage.delete(f"{history}/{name}")
        self._storage.delete(self._snapshot_key(ticker, version))

    def _folder(self, ticker: str) -> str:
        # The mark keeps tickers such as CON and AUX clear of the names that Windows reserves.
        return f"{self._root}/_{ticker}"

    def _snapshot_key(self, ticker: str, version: str) -> str:
        return f"{self._folder(ticker)}/snapshots/{_safe_name(version)}.json"

    def _head(self, ticker: str) -> tuple[int, str | None]:
        folder = f"{self._folder(ticker)}/history"
        entries = [name for name in self._storage.names(folder) if name.isdecimal()]
        return (int(entries[-1]), self._read_text(f"{folder}/{entries[-1]}")) if entries else (0, None)

    def _append(self, ticker: str, version: str, position: int) -> bool:
        return self._storage.create(f"{self._folder(ticker)}/history/{position + 1:08}", version.encode())

    def _save(self, inventory: Inventory) -> None:
        record = {
            "origin": self.origin,
            "version": inventory.version,
            # Gathering again finds a file's path by the URL that was recorded.
            "files": [file._fields_with(file.recorded_url) for file in inventory.files],
        }
        key = self._snapshot_key(inventory.ticker, inventory.version)
        self._storage.write(key, json.dumps(record, ensure_ascii=False).encode())
        with self._lock:
            self._loaded.pop((inventory.ticker, inventory.version), None)

    def _read_text(self, key: str) -> str:
        return (self._storage.read(key) or b"").decode(errors="replace")

    def _load(self, ticker: str, version: str) -> Inventory:
        return self._parse(ticker, self._snapshot_key(ticker, version))

    def _parse(self, ticker: str, key: str) -> Inventory:
        data = self._storage.read(key)
        if data is None:
            raise NotFoundError(
                f"The snapshot list {key} is not in {self._storage}. Restore it from a backup."
            )
        with suppress(ValueError, KeyError, TypeError):
            record = json.loads(data)
            files = [File.model_validate(file) for file in record["files"]]
            if self.origin != LOCAL:
                return Inventory(ticker, record["version"], files)
            inventory = Inventory.versioned_by_content(ticker, files)
            if inventory.version == record["version"]:
                return inventory
        raise _damaged(key, self._storage)
