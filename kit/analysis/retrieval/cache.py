"""Indexes kept on disk and in memory. Either can be thrown away at any time."""

import hashlib
import json
import os
import threading
from collections.abc import Sequence
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

from cachetools import LRUCache

from kit.analysis.retrieval.index import FORMAT, Index, files_in
from kit.documents import EXTRACTOR_VERSION
from kit.errors import StoreError
from kit.store.extracting import effort
from kit.store.file import File
from kit.store.store import Store
from kit.workers.sharing import fill_caches

BYTES_ON_DISK = 2_000_000_000
PASSAGES_OPEN = 200_000
# An open index costs as much as this many passages, however few it has.
LEAST_PASSAGES = 1000
NAME_DIGITS = 12
# Most of a small index's time is a wait for the disk, on which the engine insists.
BUILT_AT_ONCE = 8
BUILD_LOCKS = 256

_ENGINE = version("tantivy")
_open: LRUCache[Path, Index] = LRUCache(
    PASSAGES_OPEN, lambda index: min(max(len(index.spans), LEAST_PASSAGES), PASSAGES_OPEN // 2)
)
_lock = threading.Lock()
_building = [threading.Lock() for _ in range(BUILD_LOCKS)]


def index_of(store: Store, files: Sequence[File]) -> Index:
    """The index of exactly these files, so that nothing else in the store can sway its statistics."""
    archive = _archive(store, files)
    with _building[hash(archive.name) % len(_building)]:
        with _lock:
            index = _open.get(archive)
        index = index or _from_disk(store, archive) or _built(store, files, archive)
        if index.lasting:
            with _lock:
                _open[archive] = index
    return index


def prepare_indexes(store: Store, groups: Sequence[Sequence[File]]) -> None:
    """Before asking for the index of each of several companies' files."""
    unbuilt = [files for files in groups if not _archive(store, files).exists()] if len(groups) > 1 else []

    def fill(files: Sequence[File]) -> None:
        if not store.blobs.absent(files):
            index_of(store, files)

    def size(files: Sequence[File]) -> int:
        return sum(map(effort, files))

    fill_caches("Indexing", fill, unbuilt, size, unit="ticker", threads=BUILT_AT_ONCE)


def _archive(store: Store, files: Sequence[File]) -> Path:
    listing = [FORMAT, EXTRACTOR_VERSION, _ENGINE, [(file.path, file.sha256) for file in files]]
    digest = hashlib.sha256(json.dumps(listing).encode()).hexdigest()[:32]
    return store.cache / "retrieval" / f"{_family(min((f.sha256 for f in files), default=''))}-{digest}.zip"


def _family(least_hash: str) -> str:
    """An archive's name starts with this, so that those which may hold some of given files are known."""
    named = f"{FORMAT} {EXTRACTOR_VERSION} {_ENGINE} {least_hash}"
    return hashlib.sha256(named.encode()).hexdigest()[:NAME_DIGITS]


def _base(store: Store, files: Sequence[File], folder: Path) -> bytes | None:
    """The archive that has the most of these files, and no others."""
    families, wanted = {_family(file.sha256) for file in files}, {(f.path, f.sha256) for f in files}
    held = {path: files_in(path) for path in folder.glob("*.zip") if path.name[:NAME_DIGITS] in families}
    fitting = [path for path in held if held[path] and held[path] < wanted]
    return store.disposable.read(max(fitting, key=lambda path: len(held[path]))) if fitting else None


def _from_disk(store: Store, archive: Path) -> Index | None:
    if packed := store.disposable.read(archive):
        with suppress(OSError):
            os.utime(archive)
        with suppress(OSError, ValueError):
            return Index.unpack(packed)
    return None


def _built(store: Store, files: Sequence[File], archive: Path) -> Index:
    try:
        index, packed = Index.build(store, files, _base(store, files, archive.parent))
    except (OSError, ValueError) as error:
        raise StoreError(
            f"Could not build the search index: {error}. Check the temporary folder's free space."
        ) from error
    with suppress(OSError):
        if index.lasting:
            store.disposable.write(archive, packed)
            room = BYTES_ON_DISK
            for other in sorted(archive.parent.glob("*.zip"), key=lambda path: -path.stat().st_mtime_ns):
                room -= other.stat().st_size
                if room < 0 and other != archive:
                    other.unlink(missing_ok=True)
    return index
