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

from kit.analysis.retrieval.index import FORMAT, Index
from kit.documents import EXTRACTOR_VERSION
from kit.errors import StoreError
from kit.store.file import File
from kit.store.store import Store

MAX_ON_DISK = 64
MAX_OPEN = 16

_ENGINE = version("tantivy")
_open: LRUCache[Path, Index] = LRUCache(MAX_OPEN)
_lock = threading.Lock()
_building = [threading.Lock() for _ in range(16)]


def index_of(store: Store, files: Sequence[File]) -> Index:
    """The index of exactly these files, so that nothing else in the store can sway its statistics."""
    listing = [FORMAT, EXTRACTOR_VERSION, _ENGINE, [(file.path, file.sha256) for file in files]]
    digest = hashlib.sha256(json.dumps(listing).encode())
    archive = store.cache / "retrieval" / f"{digest.hexdigest()[:32]}.zip"
    with _building[digest.digest()[0] % len(_building)]:
        with _lock:
            index = _open.get(archive)
        index = index or _from_disk(store, archive) or _built(store, files, archive)
        if index.lasting:
            with _lock:
                _open[archive] = index
    return index


def _from_disk(store: Store, archive: Path) -> Index | None:
    if packed := store.disposable.read(archive):
        with suppress(OSError):
            os.utime(archive)
        with suppress(OSError, ValueError):
            return Index.unpack(packed)
    return None


def _built(store: Store, files: Sequence[File], archive: Path) -> Index:
    store.texts.prefetch(files)
    try:
        index, packed = Index.build(store.texts, files)
    except (OSError, ValueError) as error:
        raise StoreError(
            f"Could not build the search index: {error}. Check the temporary folder's free space."
        ) from error
    with suppress(OSError):
        if index.lasting:
            store.disposable.write(archive, packed)
            by_age = sorted(archive.parent.glob("*.zip"), key=lambda path: path.stat().st_mtime_ns)
            for old in by_age[:-MAX_ON_DISK]:
                old.unlink(missing_ok=True)
    return index
