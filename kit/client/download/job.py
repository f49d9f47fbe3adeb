"""One download: each ticker's list is paged while its files are fetched, checked and put in place."""

from __future__ import annotations

import asyncio
import errno
import os
import time
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from kit.client.download import report
from kit.client.download.folder import Found, Names, TickerFolder, examine, folded, legal
from kit.client.download.landing import land
from kit.client.download.report import Outcome, Report
from kit.client.fetch import connections
from kit.client.loop import gather
from kit.errors import (
    AuthenticationError,
    ConflictError,
    InputError,
    IntegrityError,
    KitError,
    NotFoundError,
    RateLimitError,
    ServerTimeoutError,
    StoreError,
    UnreachableError,
)
from kit.evidence import workers
from kit.evidence.inventory import Inventory
from kit.evidence.names import check_path
from kit.evidence.storage import disk_errors, move
from kit.progress import progress_bar
from kit.wire.evidence import File, SnapshotPage

if TYPE_CHECKING:
    from kit.client.client import Client
    from kit.client.download.links import Links
    from kit.client.snapshot import Snapshot

TICKERS_AT_ONCE = 8
HOPELESS_FAILURES = 20
_HOPELESS = (AuthenticationError, RateLimitError, ServerTimeoutError, UnreachableError)
_CHANGED = (
    "It was changed after it was downloaded, or is your own. To replace it, use --overwrite (overwrite=True)."
)
_WHY_REPLACED = {
    Found.OUTDATED: "It was from another version.",
    Found.DAMAGED: "It was cut off.",
    Found.CHANGED: "It had been changed.",
}


class Download:
    def __init__(
        self,
        client: Client,
        to: str | os.PathLike[str] | None,
        *,
        prefix: str | None,
        overwrite: bool,
        dry_run: bool,
    ) -> None:
        self.client = client
        self.to = None if to is None else Path(to)
        self.folder = None if self.to is None else self.to.expanduser().absolute()
        if self.folder and self.folder.exists() and not self.folder.is_dir():
            raise InputError(f"{to} is a file. Name a folder to download into.")
        self.prefix = prefix
        self.overwrite = overwrite
        self.dry_run = dry_run
        self.outcomes: list[Outcome] = []
        self.slots = asyncio.Semaphore(connections())
        self.hopeless: list[KitError] = []
        """The latest unbroken run of failures that every other file would meet too."""
        self.bar = progress_bar("Downloading", total=0, unit="B")

    async def run(self, wanted: Mapping[str, Snapshot | str | None]) -> Report:
        """`wanted` gives each ticker a snapshot, a version, or None for the pinned or current one."""
        parts = [_Ticker(self, ticker) for ticker in wanted]
        began = time.monotonic()
        with ExitStack() as held, self.bar:
            if not (self.dry_run or self.client.in_process):
                self.desk = held.enter_context(self.client.store.blobs.writing())
            await gather(*(part.run(wanted[part.ticker]) for part in parts), limit=TICKERS_AT_ONCE)
        if len(parts) == 1 and parts[0].error and not parts[0].seen:
            raise parts[0].error
        remarks = [remark for part in parts for remark in part.remarks]
        if not self.client.in_process and self.client.evidence.engine.unreachable_until > began:
            remarks.append(
                "The download host could not be reached, so the slower evidence_read was used. "
                "Check the proxy and certificate settings."
            )
        result = Report(
            self.outcomes,
            {part.ticker: part.version for part in parts if part.version},
            to=None if self.to is None else str(self.to),
            dry_run=self.dry_run,
            remarks=remarks,
        )
        if not result.ok:
            raise result.as_error()
        return result


class _Ticker:
    def __init__(self, download: Download, ticker: str) -> None:
        self.download = download
        self.ticker = ticker
        self.version = ""
        self.remarks: Sequence[str] = ()
        self.error: KitError | None = None
        self.seen: set[str] = set()
        self._client = download.client
        self._blobs = download.client.store.blobs
        self._folder = download.folder and TickerFolder(download.folder / legal(ticker))
        self._fresh = not (self._folder and self._folder.root.exists())
        self._names = Names()
        self._places: set[str] = set()
        self._queue: asyncio.Queue[tuple[File, str] | None] = asyncio.Queue()
        self._held = ExitStack()
        self._paths: Sequence[str] = ()

    async def run(self, pin: Snapshot | str | None) -> None:
        with self._held:
            if self._folder and not self._fresh and not self.download.dry_run:
                with suppress(StoreError):
                    workers.clear_abandoned(self._folder.root)
            await gather(self._list(pin), self._work())
        if self._folder and not self._fresh and not self.error:
            await asyncio.to_thread(self._note_left_overs, self._folder)

    @cached_property
    def _links(self) -> Links:
        links = self._client.evidence.engine.links(self.ticker, self.version)
        links.paths = self._paths or links.paths
        return links

    @cached_property
    def _desk(self) -> Path:
        assert self._folder
        return self._held.enter_context(workers.desk(self._folder.root))

    async def _list(self, pin: Snapshot | str | None) -> None:
        dry_run = self.download.dry_run
        try:
            if pin is None or isinstance(pin, str):
                on_page = None if dry_run or self._client.in_process else self._on_page
                pin = await self._client.evidence.choose(
                    self.ticker, pin, record=not dry_run, on_page=on_page
                )
            self.version, self.remarks, self._paths = pin.version, pin.remarks, pin.inventory.paths
            if self.seen:
                self._links.paths = self._paths
            pin.inventory.under(self.download.prefix)
            self._take(pin.inventory)
        except KitError as error:
            self.error = error
            self.download.outcomes.append(Outcome(self.ticker, "", 0, report.FAILED, str(error)))
        self._queue.put_nowait(None)

    def _on_page(self, page: SnapshotPage, cursor: str | None) -> None:
        self.version = page.version
        self._links.learn(page, cursor)
        self._take(Inventory(self.ticker, page.version, page.files))

    def _take(self, listed: Inventory) -> None:
        if not (files := [file for file in listed.files if file.path not in self.seen]):
            return
        chosen: set[str] = set()
        with suppress(NotFoundError):
            chosen = {file.path for file in listed.under(self.download.prefix)}
        for file in files:
            self.seen.add(file.path)
            try:
                check_path(file.path)
            except InputError:
                if file.path in chosen:
                    self._note(
                        file,
                        report.FAILED,
                        "The path is unsafe, and was refused. Tell the server's operator.",
                    )
                continue
            # Files outside the prefix claim their names too, so that no name depends on the prefix.
            name = self._names.claim(file.path) if self._folder else file.path
            self._places.add(name)
            if file.path in chosen:
                self.download.bar.total = (self.download.bar.total or 0) + file.size
                self._queue.put_nowait((file, name))

    async def _work(self) -> None:
        slots = self.download.slots
        async with asyncio.TaskGroup() as group:
            while item := await self._queue.get():
                await slots.acquire()
                group.create_task(self._settle(*item)).add_done_callback(lambda _: slots.release())

    def _note(self, file: File, status: str, reason: str | None = None, name: str | None = None) -> None:
        if name and name != file.path and not reason:
            reason = f"It is saved as {name}, since its own name would clash or fail on Windows or macOS."
        saved_as = f"{self._folder.root.name}/{name}" if self._folder and name else None
        self.download.outcomes.append(Outcome(self.ticker, file.path, file.size, status, reason, saved_as))

    async def _settle(self, file: File, name: str) -> None:
        download, counted = self.download, 0

        def advance(size: int) -> None:
            nonlocal counted
            size = min(size, file.size - counted)
            counted += size
            download.bar.update(size)

        if len(download.hopeless) >= HOPELESS_FAILURES:
            return self._note(file, report.FAILED, f"Not tried, after this failure: {download.hopeless[-1]}")
        try:
            self._note(file, *await self._place(file, name, advance), name)
            download.hopeless.clear()
        except ConflictError as error:
            self._note(file, report.KEPT, str(error), name)
        except KitError as error:
            self._note(file, report.FAILED, str(error))
            if isinstance(error, _HOPELESS) or _disk_is_full(error):
                download.hopeless.append(error)
        return advance(file.size)

    async def _place(self, file: File, name: str, advance: Callable[[int], None]) -> tuple[str, str | None]:
        download, blobs = self.download, self._blobs
        target = self._folder and self._folder.target(name)
        stored = blobs.has(file) and await asyncio.to_thread(self._intact, file)
        found = Found.NOTHING
        if target and not self._fresh and os.path.lexists(target):
            found = await asyncio.to_thread(self._examine, target, file, stored)
        if not stored and found is not Found.RIGHT and self._client.in_process:
            await asyncio.to_thread(blobs.verify, file)
        if download.dry_run:
            return self._plan(found, stored)

        data = None
        if not stored and target and found is Found.RIGHT:
            await asyncio.to_thread(self._adopt, target, file)
        elif not stored:
            data = await self._client.evidence.engine.bring(self._links, file, download.desk, advance)
        if found is Found.RIGHT or not target:
            return report.PRESENT if stored or target else report.DOWNLOADED, None

        def put_in_place(copy: Path) -> None:
            # Judged again at the last moment, since a transfer leaves time for an edit.
            nonlocal found
            found = self._examine(target, file, True) if os.path.lexists(target) else Found.NOTHING
            if found is Found.CHANGED and not download.overwrite:
                raise ConflictError(_CHANGED)
            move(copy, target)

        if data and self._fresh:
            land(data, self._desk, put_in_place, f"write {target}")
        else:
            await asyncio.to_thread(
                land, data or blobs.path(file), self._desk, put_in_place, f"write {target}"
            )
        if found in _WHY_REPLACED:
            return report.REPLACED, _WHY_REPLACED[found]
        return report.COPIED if stored else report.DOWNLOADED, None

    def _plan(self, found: Found, stored: bool) -> tuple[str, str | None]:
        if found is Found.CHANGED and not self.download.overwrite:
            return report.KEPT, _CHANGED
        if found in _WHY_REPLACED:
            return report.TO_REPLACE, _WHY_REPLACED[found]
        if found is Found.RIGHT or (stored and not self._folder):
            return report.PRESENT, None
        return report.TO_COPY if stored else report.TO_DOWNLOAD, None

    def _intact(self, file: File) -> bool:
        with suppress(IntegrityError, NotFoundError):
            self._blobs.verify(file)
            return True
        return False

    def _adopt(self, target: Path, file: File) -> None:
        """Put a right file from the folder into the store, so that an offline run has it too."""
        with disk_errors(f"read {target}"), target.open("rb") as source:
            self._blobs.put(iter(partial(source.read, 1 << 20), b""), expected=file)

    def _examine(self, target: Path, file: File, stored: bool) -> Found:
        earlier = {other.sha256 for other in self._other_versions.get(folded(file.path), ())}
        return examine(target, file, earlier, self._blobs.path(file) if stored else None)

    @cached_property
    def _other_versions(self) -> dict[str, list[File]]:
        """The files of the ticker's other stored versions, by folded path."""
        catalog = self._client.catalog
        files: dict[str, list[File]] = defaultdict(list)
        others = (
            catalog.find(self.ticker, other)
            for other in catalog.versions(self.ticker)
            if other != self.version
        )
        for file in {
            (file.path, file.sha256): file for other in others if other for file in other.files
        }.values():
            files[folded(file.path)].append(file)
        return files

    def _note_left_overs(self, folder: TickerFolder) -> None:
        """Nothing is deleted, but a file that this version lacks must not pass for part of it."""
        places = set(map(folded, self._places))
        for key, (file, *_) in self._other_versions.items():
            with suppress(InputError):
                if key not in places and os.path.lexists(folder.root / check_path(file.path)):
                    reason = f"It is not part of {self.version}. Delete it if you do not need it."
                    self._note(file, report.LEFT_OVER, reason, file.path)


def _disk_is_full(error: KitError) -> bool:
    return getattr(error.__cause__, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
