"""The stored lists of one ticker's versions.

A short list is kept whole. A long one names parts, which versions share: each part holds the changes to the
parts before it, and is named by its hash. No version depends on another, so any of them can be removed.
"""

import hashlib
import json
import re
import threading
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from cachetools import LRUCache, cached

from kit.errors import DamagedCatalogError
from kit.store.file import File
from kit.store.format import Format
from kit.store.inventory import Inventory
from kit.store.names import LOCAL, safe_name
from kit.store.storage import Storage, overlapped

MAX_WHOLE_FILES = 16
# Each part has at least this many times the changes of the next, so a million files need 20 parts at most.
PART_RATIO = 2
CHANGES_IN_MEMORY = 10_000
HASH_DIGITS = 32
_LISTED_HASH = re.compile(rb'"sha256": ?"([0-9a-f]{%d})' % HASH_DIGITS)

Changes = dict[str, File | None]
"""By path. None removes it."""


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:HASH_DIGITS]


def _encoded(value: object) -> bytes:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode()


def _entries(files: Iterable[File]) -> list[dict[str, Any]]:
    # Gathering again finds a file's path by the URL that was recorded.
    return [file._fields_with(file.recorded_url) for file in files]


@cached(LRUCache(CHANGES_IN_MEMORY, len), key=_digest, lock=threading.Lock())
def _changes_in(data: bytes) -> Changes:
    part = json.loads(data)
    return dict.fromkeys(part["removed"]) | {
        file["path"]: File.model_validate(file) for file in part["files"]
    }


def _overlaid(parts: Iterable[Changes]) -> dict[str, File]:
    files: Changes = {}
    for part in parts:
        files.update(part)
    return {path: file for path, file in files.items() if file is not None}


class Lists:
    """For one job: it reads each part once, and the next job sees the storage afresh."""

    def __init__(self, storage: Storage, store_format: Format, origin: str, ticker: str, folder: str) -> None:
        self._storage, self._format = storage, store_format
        self._origin, self._ticker, self._folder = origin, ticker, folder
        self._parts: dict[str, Changes] = {}

    def key(self, version: str) -> str:
        return f"{self._folder}/snapshots/{safe_name(version)}.json"

    def stored_keys(self) -> list[str]:
        folder = f"{self._folder}/snapshots"
        return [f"{folder}/{name}" for name in self._storage.names(folder) if name.endswith(".json")]

    def version_at(self, key: str) -> str | None:
        if self._origin == LOCAL:
            return key.rpartition("/")[2].removesuffix(".json")
        record = self._record(key)
        return str(record["version"]) if record else None

    def inventory(self, version: str) -> Inventory | None:
        return self.load(self.key(version))

    def load(self, key: str) -> Inventory | None:
        if (record := self._record(key)) is None:
            return None
        with self._reading(key):
            if "parts" in record:
                files = list(_overlaid(self._read_parts(record["parts"])).values())
            else:
                files = [File.model_validate(file) for file in record["files"]]
        if self._origin != LOCAL:
            return Inventory(self._ticker, record["version"], files)
        inventory = Inventory.versioned_by_content(self._ticker, files)
        if inventory.version != record["version"]:
            raise self._damaged(key)
        return inventory

    def save(self, inventory: Inventory, *, like: str | None) -> None:
        """`like` is a version that probably has most of the same files."""
        record: dict[str, Any] = {"origin": self._origin, "version": inventory.version}
        if len(inventory.files) > MAX_WHOLE_FILES and self._format.upgrade_unless_shared():
            record["parts"] = self._write_parts(inventory, self._sound_parts_of(like))
        else:
            record["files"] = _entries(inventory.files)
        record["checksum"] = self._checksum(record)
        self._storage.write(self.key(inventory.version), _encoded(record))

    def part_keys(self, version: str) -> list[str]:
        record = self._record(self.key(version)) or {}
        return [self._part_key(name) for name in record.get("parts", ())]

    def restore_parts_from(self, other: "Lists") -> int:
        """Take the parts that are damaged here and sound there, and say how many."""
        folder, restored = f"{self._folder}/parts", 0
        names = sorted(set(self._storage.names(folder)) & set(other._storage.names(folder)))
        held = overlapped(self._sound_part, names, remote=self._storage.remote)
        for name, ours in zip(names, held, strict=True):
            if not ours and (theirs := other._sound_part(name)):
                self._storage.write(self._part_key(name), theirs)
                restored += 1
        return restored

    def by_hash(self) -> "Holders":
        """Finds which lists name which hashes, without parsing any file's entry."""
        holders = Holders()
        for key, data in self._read_each(self.stored_keys()):
            holders.note(key, data)
            holders.users[key].append((0, key))
            if named := re.search(rb'"parts":\[(.*?)\]', data):
                for later, name in enumerate(reversed(re.findall(rb"\w+", named[1]))):
                    holders.users[self._part_key(name.decode())].append((later, key))
        for key, data in self._read_each([key for key in holders.users if not key.endswith(".json")]):
            holders.note(key, data)
        return holders

    def _read_each(self, keys: Sequence[str]) -> Iterator[tuple[str, bytes]]:
        read = overlapped(self._storage.read, keys, remote=self._storage.remote)
        return ((key, data or b"") for key, data in zip(keys, read, strict=True))

    def _checksum(self, record: dict[str, Any]) -> str:
        """It covers what a version does not: forms, dates, source URLs, and all of a server's list."""
        return _digest(_encoded([self._ticker, record]))

    def _record(self, key: str) -> dict[str, Any] | None:
        if (data := self._storage.read(key)) is None:
            return None
        with self._reading(key):
            record = dict(json.loads(data))
            # Format 1 has no checksums.
            checksum = record.pop("checksum", None)
            if self.key(record["version"]) == key and (not checksum or checksum == self._checksum(record)):
                return record
        raise self._damaged(key)

    def _part_key(self, name: str) -> str:
        return f"{self._folder}/parts/{safe_name(name)}"

    def _sound_part(self, name: str) -> bytes | None:
        data = self._storage.read(self._part_key(name))
        return data if data and _digest(data) == name else None

    def _read_parts(self, names: Sequence[str]) -> list[Changes]:
        unread = [name for name in names if name not in self._parts]
        read = overlapped(self._sound_part, unread, remote=self._storage.remote)
        for name, data in zip(unread, read, strict=True):
            if data is None:
                raise self._damaged(self._part_key(name))
            self._parts[name] = _changes_in(data)
        return [self._parts[name] for name in names]

    def _sound_parts_of(self, version: str | None) -> list[str]:
        try:
            names = list((self._record(self.key(version)) or {}).get("parts", ())) if version else []
            self._read_parts(names)
        except DamagedCatalogError:
            return []
        return names

    def _write_parts(self, inventory: Inventory, names: list[str]) -> list[str]:
        """Keep the long parts among `names`, and put everything else in a new one."""
        while True:
            parts = self._read_parts(names)
            before, after = _overlaid(parts), inventory.by_path
            changed = [file for path, file in after.items() if not _same(before.get(path), file)]
            removed = sorted(before.keys() - after.keys())
            if not parts or len(parts[-1]) >= PART_RATIO * (len(changed) + len(removed)):
                break
            names = names[:-1]
        if not changed and not removed:
            return names
        data = _encoded({"files": _entries(changed), "removed": removed})
        self._storage.write(self._part_key(_digest(data)), data)
        return [*names, _digest(data)]

    @contextmanager
    def _reading(self, key: str) -> Iterator[None]:
        try:
            yield
        except (ValueError, KeyError, TypeError):
            raise self._damaged(key) from None

    def _damaged(self, key: str) -> DamagedCatalogError:
        remedy = (
            "Restore it from another store with `kit store copy`. Without one, run `kit store repair`."
            if self._origin == LOCAL
            else "Run `kit store repair`, and download it again."
        )
        return DamagedCatalogError(f"The snapshot list {key} in {self._storage} is damaged. {remedy}")


def _same(old: File | None, new: File) -> bool:
    # Comparing two models is slow, and most files are the very same object.
    return old is new or (old is not None and vars(old) == vars(new))


class Holders:
    """Which lists may name a hash. Only loading one tells, since a later part may replace the file."""

    def __init__(self) -> None:
        self._named_in: dict[bytes, list[str]] = defaultdict(list)
        self.users: dict[str, list[tuple[int, str]]] = defaultdict(list)
        """For a part or a whole list: the lists that use it, each with its number of later parts."""

    def note(self, key: str, data: bytes) -> None:
        for digits in _LISTED_HASH.findall(data):
            self._named_in[digits].append(key)

    def starting(self, digits: str) -> set[str]:
        """The leading digits of each listed hash that starts with `digits`."""
        wanted = digits[:HASH_DIGITS].encode()
        return {listed.decode() for listed in self._named_in if listed.startswith(wanted)}

    def of(self, sha256: str) -> list[str]:
        """The keys of the lists, likeliest first."""
        sources = self._named_in.get(sha256[:HASH_DIGITS].encode(), ())
        return list(
            dict.fromkeys(key for _, key in sorted(u for source in sources for u in self.users[source]))
        )
