"""Extracted text, cached on disk and in memory. Both caches can be thrown away at any time."""

import asyncio
import hashlib
import json
import re
import threading
from bisect import bisect_right
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import accumulate
from pathlib import Path

from cachetools import LRUCache

from kit import settings
from kit.display import byte_size
from kit.documents import EXTRACTOR_VERSION, MAX_DOCUMENT_BYTES, Text
from kit.documents.refusals import in_page_folder
from kit.errors import IntegrityError, NotFoundError, UnreadableError
from kit.progress import progress_bar
from kit.stopping import stop_if_abandoned
from kit.store.blobs import Blobs
from kit.store.cache import Cache
from kit.store.descriptions import Description
from kit.store.extracting import effort, extracted, unless_it_crashed
from kit.store.file import File
from kit.store.storage import REQUESTS_AT_ONCE, overlapped
from kit.workers.pool import worker_count
from kit.workers.sharing import fill_caches, is_worth_sharing, side_by_side

# More at once than there are workers would only take more memory.
SPARE_EXTRACTIONS = 2
# A search may end early, so it extracts only this many files ahead for each worker.
FILES_AHEAD = 8
READ_AHEAD_BYTES = 16_000_000
# With the lists, facts and indexes that a server also holds, this keeps it under 1 GB.
MEMORY_MB = 256
# The objects around a text, which outweigh a short one.
ENTRY_BYTES = 1500
_SUFFIX = re.compile(r"\.[a-z0-9]{1,8}$")


def text_key(file: File) -> str:
    """Names what is extracted from a file. The suffix and folder count because they guide the reader."""
    suffix = _SUFFIX.search(file.path.lower())
    folder = "-page" if in_page_folder(file.path) else ""
    return file.sha256 + folder + (suffix[0] if suffix else "")


class Texts:
    def __init__(self, blobs: Blobs, cache: Cache, *, remote: bool) -> None:
        self._remote = remote
        self._blobs = blobs
        self._cache = cache
        self._folder = cache.folder / f"text-{EXTRACTOR_VERSION}"
        budget = max(1, settings.whole_number("KIT_MEMORY_MB", MEMORY_MB) * 1_000_000)
        # A text over the budget is kept alone.
        self._loaded = LRUCache[tuple[str, str], Text](
            budget, lambda text: min(text.nbytes + ENTRY_BYTES, budget)
        )
        self._unreadable: dict[str, str] = {}
        self._lock = threading.Lock()
        self._turns = [threading.Lock() for _ in range(256)]
        self._extracting = threading.Semaphore(worker_count() + SPARE_EXTRACTIONS)

    def in_memory(self, file: File) -> Text | None:
        with self._lock:
            return self._loaded.get((file.sha256, file.path))

    def release(self, file: File) -> None:
        """Give up the memory that its text takes."""
        with self._lock:
            self._loaded.pop((file.sha256, file.path), None)

    def get(self, file: File) -> Text:
        """Raises UnreadableError, NotFoundError if the bytes are absent, or IntegrityError."""
        stop_if_abandoned()
        text = self.in_memory(file)
        if text is None:
            text = self.from_disk(file)
            with self._lock:
                self._loaded[file.sha256, file.path] = text
        return text

    def peek(self, file: File) -> Text:
        """`get`, for one use. A text that is not in memory is not put there."""
        return self.in_memory(file) or self.from_disk(file)

    async def load(self, file: File) -> Text:
        """`get`, leaving the event loop free unless the text is already in memory."""
        text = self.in_memory(file)
        return await asyncio.to_thread(self.get, file) if text is None else text

    async def load_among(self, files: Sequence[File], index: int) -> Text:
        """`load` for `files[index]`. If it must be fetched or extracted, the next few come with it."""
        text = self.in_memory(files[index])
        return await asyncio.to_thread(self._get_among, files, index) if text is None else text

    def _get_among(self, files: Sequence[File], index: int) -> Text:
        if not self._is_extracted(files[index]):
            self._extract_all(files[index : index + FILES_AHEAD * worker_count()])
        if self._remote:
            batch = files[index : index + REQUESTS_AT_ONCE]
            count = bisect_right(list(accumulate(file.size for file in batch)), READ_AHEAD_BYTES)
            self._each(self.get, batch[:count])
        return self.get(files[index])

    def prefetch(self, files: Sequence[File]) -> None:
        """Before reading all of `files` in turn. It helps where each would wait on a bucket or a reader."""
        self._extract_all(files)
        if self._remote:
            self._each(
                self.from_disk, [f for f in files if f.size <= READ_AHEAD_BYTES and not self.in_memory(f)]
            )

    def _extract_all(self, files: Sequence[File]) -> None:
        fill_caches(
            "Reading", self.from_disk, [file for file in files if not self._is_extracted(file)], effort
        )

    def _is_extracted(self, file: File) -> bool:
        key = text_key(file)
        return key in self._unreadable or (self._folder / key[:2] / key).exists()

    def _each(self, read: Callable[[File], Text], files: Sequence[File]) -> None:
        def attempt(file: File) -> None:
            # A file's own fault is reported when its turn comes.
            with suppress(UnreadableError, NotFoundError, IntegrityError):
                read(file)

        list(overlapped(attempt, files, remote=True))

    def from_disk(self, file: File) -> Text:
        """The text, without keeping it in memory."""
        stop_if_abandoned()
        key = text_key(file)
        path = self._folder / key[:2] / key
        # Callers who want the same file wait for one extraction.
        with self._turns[int(key[:2], 16)]:
            if cached := self._cache.read(path):
                with suppress(ValueError):
                    return Text.from_bytes(cached)
            return self._extract(file, key, path)

    def _extract(self, file: File, key: str, path: Path) -> Text:
        if file.size > MAX_DOCUMENT_BYTES:
            raise UnreadableError(
                f"At {byte_size(file.size)} it is over the {byte_size(MAX_DOCUMENT_BYTES)} limit for "
                "reading text. Split it to search it."
            )
        if key in self._unreadable:
            raise UnreadableError(self._unreadable[key])
        data = self._blobs.read(file)
        try:
            with unless_it_crashed(self._cache, file, "text"), self._extracting:
                packed = extracted(data, file.path)
        except UnreadableError as error:
            self._unreadable[key] = str(error)
            raise
        del data
        self._cache.write(path, packed)
        return Text.from_bytes(packed)

    def described(self, file: File) -> File:
        """`file`, with the form, kind, period and dates that the document itself gives."""
        return self._description(file).applied_to(file)

    def describe_all(self, ticker: str, files: Sequence[File]) -> list[File]:
        """`described`, for those of `files` whose bytes can be had. A ticker's are cached together."""
        path = self._folder / "descriptions" / hashlib.sha256(ticker.encode()).hexdigest()[:32]
        known = json.loads(self._cache.read(path) or "{}")
        unread = list({text_key(file): file for file in files if text_key(file) not in known}.values())

        def read(file: File) -> None:
            with suppress(NotFoundError, IntegrityError):
                known[text_key(file)] = self._description(file)

        before = len(known)
        share = is_worth_sharing([effort(file) for file in unread if not self._is_extracted(file)])
        with (
            progress_bar(f"Reading {ticker}", total=len(unread), unit="file") as bar,
            side_by_side(read, unread, share=share, threads=REQUESTS_AT_ONCE if self._remote else 0) as done,
        ):
            for _ in done:
                bar.update()
        if len(known) > before:
            self._cache.write(path, json.dumps(known).encode())
        return [
            Description(*known[key]).applied_to(file) for file in files if (key := text_key(file)) in known
        ]

    def _description(self, file: File) -> Description:
        try:
            return Description.of(self.peek(file))
        except UnreadableError:
            return Description()
