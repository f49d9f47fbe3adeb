"""One file's word index. Its vocabulary stays in memory, and the rest is read from the cache as needed."""

import json
import os
import threading
from bisect import bisect_left
from collections.abc import Container, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from weakref import WeakKeyDictionary, proxy

import numpy as np
from cachetools import LRUCache

from kit.analysis.screening.indexing import FORMAT, NUMBER, REJOINED, Numbers, build
from kit.documents import Text
from kit.store.cache import CHECKSUM_BYTES
from kit.store.extracting import effort
from kit.store.file import File
from kit.store.store import Store
from kit.store.texts import Texts
from kit.workers.sharing import compute, fill_caches

# The vocabulary of an annual report takes about 80 kB.
MEMORY_BYTES = 160_000_000
ENTRY_BYTES = 2000
SIGNPOST_EVERY, SIGNPOST_BYTES = 32, 56
_READ_BINARY = os.O_RDONLY | getattr(os, "O_BINARY", 0)


class WordIndex:
    _unsaved: bytes | None
    """All of it, where the cache could not take it."""

    def __init__(self, store: Store, file: File) -> None:
        """Raises UnreadableError, NotFoundError if the bytes are absent, or IntegrityError."""
        self._store: Store = proxy(store)
        self._file = file
        self._path = _path(store, file)
        data = self._whole()
        opening = data.index(b"\n") + 1
        header = json.loads(data[:opening])
        self.words: int = header["words"]
        self.unread: str = header["unread"]
        self.has_rejoined: bool = header["rejoined"]
        self._parts = {name: (opening + at, size) for name, (at, size) in header["parts"].items()}
        self._vocabulary, entry_bounds, place_bounds = (
            data[at : at + size]
            for at, size in map(self._parts.__getitem__, ("vocabulary", "entry_bounds", "place_bounds"))
        )
        # A view gives plain numbers, many times as fast as an array does.
        self._entry_bounds = np.frombuffer(entry_bounds, NUMBER).astype("=i4").data
        self._place_bounds = np.frombuffer(place_bounds, NUMBER).astype("=i4").data
        self._entries = range(len(self._entry_bounds) - 1)
        self._signposts = list(map(self._entry, self._entries[::SIGNPOST_EVERY]))
        held = (
            len(self._vocabulary)
            + SIGNPOST_BYTES * len(self._signposts)
            + 2 * len(entry_bounds)
            + len(self._unsaved or b"")
        )
        self.nbytes = min(ENTRY_BYTES + held, MEMORY_BYTES)

    def entries(self, word: str, *, is_prefix: bool = False) -> range:
        """The numbers of the vocabulary's entries that are `word`, or that start with it."""
        wanted, entries = word.encode(), self._entries
        # The signposts lie close together in memory, and are searched with no call into Python.
        stop = min(bisect_left(self._signposts, wanted) * SIGNPOST_EVERY, len(entries))
        first = bisect_left(entries, wanted, max(0, stop - SIGNPOST_EVERY), stop, key=self._entry)
        if first == len(entries) or not (found := self._entry(first)).startswith(wanted):
            return range(0)
        if is_prefix:
            return range(first, bisect_left(entries, wanted + b"\xff", first, key=self._entry))
        return range(first, first + (found == wanted))

    def rejoined(self, entries: range) -> Iterator[range]:
        """Those of `entries` that are words which a line end parts."""
        mark = REJOINED.encode()
        return (range(entry, entry + 1) for entry in entries if self._entry(entry).endswith(mark))

    def frequency(self, entries: range) -> int:
        return self._place_bounds[entries.stop] - self._place_bounds[entries.start]

    def places(self, entries: range) -> Numbers:
        """Entry by entry, each in order."""
        first, size = self._place_bounds[entries.start], NUMBER.itemsize
        data = self._read(self._parts["places"][0] + first * size, self.frequency(entries) * size)
        return np.frombuffer(data, NUMBER)

    def numbers(self, part: str) -> Numbers:
        """Each token's "starts" or "flags", or the places at which "sentences" start and end."""
        return np.frombuffer(self._read(*self._parts[part]), np.uint8 if part == "flags" else NUMBER)

    def _entry(self, number: int) -> bytes:
        bounds = self._entry_bounds
        return self._vocabulary[bounds[number] : bounds[number + 1]]

    def _read(self, at: int, size: int) -> bytes:
        """The checksum covers the whole file, so a part is believed only while the file is as it was."""
        if self._unsaved is None:
            with suppress(OSError):
                descriptor = os.open(self._path, _READ_BINARY)
                try:
                    os.lseek(descriptor, CHECKSUM_BYTES + at, os.SEEK_SET)
                    data = os.read(descriptor, size)
                    if _identity(os.fstat(descriptor)) == self._checked and len(data) == size:
                        return data
                finally:
                    os.close(descriptor)
        return (self._unsaved or self._whole())[at : at + size]

    def _whole(self) -> bytes:
        cache, texts = self._store.disposable, self._store.texts
        if (data := cache.read(self._path)) is None:
            data = _built(texts, self._file)
            with suppress(OSError):
                self._path.unlink()
            cache.write(self._path, data)
        try:
            self._checked, self._unsaved = _identity(self._path.stat()), None
        except OSError:
            self._unsaved = data
        return data


def _path(store: Store, file: File) -> Path:
    return store.cache_path(file, "words", FORMAT)


def _built(texts: Texts, file: File) -> bytes:
    content = texts.peek(file)
    unread = content.unread_reason
    # Its search index and source map take more memory than its words do.
    content = Text(
        content.text, content.kind, page_starts=content.page_starts, page_breaks=content.page_breaks
    )
    return compute(build, content, unread, size=file.size)


def _identity(status: os.stat_result) -> tuple[int, int, int]:
    return status.st_ino, status.st_size, status.st_mtime_ns


_open: WeakKeyDictionary[Store, LRUCache[tuple[str, str], WordIndex]] = WeakKeyDictionary()
_lock = threading.Lock()


def prepare_indexes(store: Store, files: Iterable[File]) -> None:
    """Before asking for the index of each of `files`."""
    with _lock:
        held: Container[tuple[str, str]] = _open.get(store) or ()
        closed = [file for file in files if (file.sha256, file.path) not in held]
    unread = [file for file in closed if not _path(store, file).exists()]
    fill_caches("Indexing", lambda file: word_index(store, file), unread, effort)


def word_index(store: Store, file: File) -> WordIndex:
    key = file.sha256, file.path
    with _lock:
        if (held := _open.get(store)) is None:
            held = _open[store] = LRUCache(MEMORY_BYTES, lambda index: index.nbytes)
        if key in held:
            return held[key]
    # A hit is quoted from the file, so an index that outlived its file is of no use.
    store.blobs.path(file)
    index = WordIndex(store, file)
    with _lock:
        held[key] = index
    return index
