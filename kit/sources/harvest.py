"""The work of one run: list each source, fetch what is new, and publish it all as one snapshot."""

import asyncio
import hashlib
import json
import re
import threading
import unicodedata
from collections import Counter, deque
from collections.abc import Iterator, Mapping
from contextlib import AsyncExitStack, suppress
from typing import IO

from kit.documents.extraction import is_pdf
from kit.errors import NotAllowedError
from kit.sources.as_filed import is_viewer
from kit.sources.edgar import Edgar
from kit.sources.fetcher import Absent
from kit.sources.held import check_replacement, is_sound
from kit.sources.outcome import SourceOutcome, explain
from kit.sources.runs import Runs
from kit.sources.source import OfferedFile, Source, Visit, provenance
from kit.stopping import stop_if_abandoned
from kit.store.file import File
from kit.store.intake import CHUNK_BYTES, store_file
from kit.store.names import folders_above
from kit.store.store import Store
from kit.wire.gather import SourceReport

WORKERS = 4
NOTES_AT_ONCE = 200
# The stamp of a download that is known to be the document itself, so that no later run reads it again.
SOUND = "sound"


class Harvest:
    def __init__(self, store: Store, runs: Runs, ticker: str, *, force: bool, offline: bool) -> None:
        self._store, self._runs, self._ticker = store, runs, ticker
        self._force, self._offline = force, offline
        self._results: dict[str, SourceOutcome] = {}
        self._held: Mapping[str, File] = {}
        self._fetched: Mapping[tuple[str, str], File] = {}
        self._unnoted: deque[tuple[str, str, File]] = deque()
        self._noting = threading.Lock()
        self.previous_version: str | None = None
        self.done = self.total = 0

    async def fetch(self, sources: Mapping[str, Source], manifest: Mapping[str, Source]) -> None:
        catalog = self._store.catalog()
        if version := await self._store.run(catalog.current, self._ticker):
            self._held = (await self._store.run(catalog.inventory, self._ticker, version)).by_path
        self.previous_version = version
        self._fetched = await asyncio.to_thread(self._runs.fetched, self._ticker)
        identity = next((s.identity for s in manifest.values() if isinstance(s, Edgar) and s.identity), None)
        async with AsyncExitStack() as cleanup, asyncio.TaskGroup() as group:
            for name, source in sources.items():
                visit = Visit(name, self._ticker, self._store, self._held, self._force, identity, cleanup)
                self._results[name] = SourceOutcome(visit.failures, visit.unchecked, visit.gaps)
                group.create_task(self._visit(source, visit))

    async def _visit(self, source: Source, visit: Visit) -> None:
        result = self._results[visit.name]
        try:
            if self._offline and source.uses_network:
                raise NotAllowedError("It needs the network, and this connection is offline. Go online.")
            items = await source.items(visit)
        except Exception as error:
            result.error = error
            return
        new = []
        for item in items:
            if file := await self._store.run(self._already_have, item):
                result.files.append(file)
            else:
                new.append(item)
        self.total += len(new)
        queue = iter(new)
        await asyncio.gather(*(self._work(queue, result) for _ in range(WORKERS)))

    def _already_have(self, item: OfferedFile) -> File | None:
        if self._force:
            return None
        if item.stamp:
            file = self._fetched.get((_key(item), item.stamp))
            return file if file and self._store.blobs.has(file) else None
        return next(filter(None, map(self._sound_copy, (item, *item.fallbacks))), None)

    def _sound_copy(self, item: OfferedFile) -> File | None:
        held = self._held.get(unicodedata.normalize("NFC", item.path))
        if held and provenance(held.source_url) != provenance(item.source_url):
            held = None
        sound = self._fetched.get((_key(item), SOUND))
        for file in (held, sound, self._fetched.get((_key(item), ""))):
            if not (file and self._store.blobs.has(file)):
                continue
            if sound and sound.sha256 == file.sha256:
                return file
            if is_sound(self._store, file):
                self._unnoted.append((_key(item), SOUND, file))
                return file
        return None

    async def _work(self, queue: Iterator[OfferedFile], result: SourceOutcome) -> None:
        for item in queue:
            try:
                result.files.append(await asyncio.to_thread(self._keep, *await _open(item)))
            except Exception as error:
                tolerable = item.may_be_absent and isinstance(error, Absent)
                (result.unchecked if tolerable else result.failures)[item.path] = explain(error)
            self.done += 1

    def _keep(self, item: OfferedFile, body: IO[bytes]) -> File:
        with body:
            path = item.path + (_suffix_of(body) if item.lacks_suffix else "")
            old = self._held.get(unicodedata.normalize("NFC", path)) or self._fetched.get((_key(item), SOUND))
            if old and old.source_url and self._force and not item.stamp:
                check_replacement(self._store, old, body)
            file = store_file(self._store, path, _chunks(body), source_url=item.source_url, **item.details)
        # A download is noted at once, so that no crash costs it. Local files are cheap to read again.
        self._unnoted.append((_key(item), item.stamp or SOUND, file))
        if not item.stamp or len(self._unnoted) >= NOTES_AT_ONCE:
            self._note()
        return file

    def _note(self) -> None:
        with self._noting:
            if notes := [self._unnoted.popleft() for _ in range(len(self._unnoted))]:
                self._runs.note_fetched(self._ticker, notes)

    def publish(self) -> str | None:
        """Returns the ticker's version afterwards, or None if it has no evidence."""
        self._note()
        if not any(result.files for result in self._results.values()):
            return self.previous_version
        return self._store.catalog().publish(self._ticker, self._merge).version

    def _merge(self, files: dict[str, File]) -> list[File]:
        folders = folders_above(*files)
        for result in self._results.values():
            result.kept_out, result.changes = {}, Counter()
            for file in sorted(result.files, key=lambda file: file.path):
                old = files.get(file.path)
                if old and old.sha256 == file.sha256:
                    continue
                parents = folders_above(file.path)
                if old and old.source_url is None:
                    result.kept_out[file.path] = (
                        "A different file that was added by hand has this path, and stays."
                    )
                elif old and provenance(old.source_url) != provenance(file.source_url) and not self._force:
                    result.kept_out[file.path] = (
                        f"A different file from {old.source_url} has this path. To replace it, use --force."
                    )
                elif file.path in folders or not files.keys().isdisjoint(parents):
                    result.kept_out[file.path] = "Its path would be both a file and a folder. Rename one."
                else:
                    result.changes["replaced" if old else "added"] += 1
                    files[file.path] = file
                    folders |= parents
        return _without_viewers(files, [file for result in self._results.values() for file in result.files])

    def reports(self) -> list[SourceReport]:
        earlier = self._runs.coverage(self._ticker)
        reports = []
        for name, result in self._results.items():
            report = result.report(name)
            if result.error and name in earlier:
                # It could not be listed this time, but what it gave before is still in the snapshot.
                report = report.model_copy(update=earlier[name].model_dump(include={"files", "last_filed"}))
            reports.append(report)
        return reports


async def _open(item: OfferedFile) -> tuple[OfferedFile, IO[bytes]]:
    """The first of the file and its fallbacks that the server has."""
    try:
        return item, await item.open()
    except Absent:
        for fallback in item.fallbacks:
            with suppress(Absent):
                return fallback, await fallback.open()
        raise


def _without_viewers(files: Mapping[str, File], gathered: list[File]) -> list[File]:
    """A viewer page that was once stored for a filing goes when the filing itself is there."""
    landed = {file.path: file for file in gathered if file.path in files}
    shown = {provenance(f.source_url) for path, f in landed.items() if files[path].sha256 == f.sha256}
    return [
        file
        for path, file in files.items()
        if path in landed or not (is_viewer(file.source_url) and provenance(file.source_url) in shown)
    ]


def _chunks(body: IO[bytes]) -> Iterator[bytes]:
    while chunk := body.read(CHUNK_BYTES):
        stop_if_abandoned()
        yield chunk


def _suffix_of(body: IO[bytes]) -> str:
    head = body.read(1024)
    body.seek(0)
    return ".pdf" if is_pdf(head) else ".htm" if re.search(rb"(?i)<(?:!doctype )?html", head) else ""


def _key(item: OfferedFile) -> str:
    return hashlib.sha256(json.dumps([item.path, provenance(item.source_url)]).encode()).hexdigest()
