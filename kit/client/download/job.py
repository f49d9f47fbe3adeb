"""One download: each ticker's list is paged while its files are fetched, checked and put in place."""

import asyncio
import errno
import os
import time
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from functools import cached_property
from pathlib import Path

from kit.client.download import report
from kit.client.download.fetch import Downloader, Resolved
from kit.client.download.folder import Names, TickerFolder, legal
from kit.client.download.hosts import LapsedError, TransientError
from kit.client.download.links import transfers_at_once
from kit.client.download.placing import Placer
from kit.client.download.report import DownloadedFile, DownloadReport
from kit.client.transport.loop import gather
from kit.errors import (
    AuthenticationError,
    ConflictError,
    InputError,
    KitError,
    NotFoundError,
    RateLimitError,
    ServerTimeoutError,
    StoreError,
    UnreachableError,
)
from kit.progress import progress_bar
from kit.store import scratch
from kit.store.file import File
from kit.store.inventory import Inventory
from kit.store.names import check_path
from kit.wire.evidence import SnapshotPage

TICKERS_AT_ONCE = 8
HOPELESS_FAILURES = 20
_HOPELESS = (AuthenticationError, RateLimitError, ServerTimeoutError, UnreachableError)


class Download:
    def __init__(
        self,
        downloader: Downloader,
        to: str | os.PathLike[str] | None,
        *,
        prefix: str | None,
        overwrite: bool,
        dry_run: bool,
    ) -> None:
        self.downloader = downloader
        self.in_process = downloader.caller.in_process
        self.to = None if to is None else Path(to)
        self.folder = None if self.to is None else self.to.expanduser().absolute()
        if self.folder and self.folder.exists() and not self.folder.is_dir():
            raise InputError(f"{to} is a file. Name a folder to download into.")
        self.prefix = prefix
        self.overwrite = overwrite
        self.dry_run = dry_run
        self.scratch_dir: Path | None = None
        self.outcomes: list[DownloadedFile] = []
        self.slots = asyncio.Semaphore(transfers_at_once())
        self.hopeless: list[KitError] = []
        """The latest unbroken run of failures that every other file would meet too."""
        self.bar = progress_bar("Downloading", total=0, unit="B")

    async def run(self, wanted: Mapping[str, Resolved | str | None]) -> DownloadReport:
        """`wanted` gives each ticker its version, or None for the pinned or current one."""
        parts = [_Ticker(self, ticker) for ticker in wanted]
        began = time.monotonic()
        with ExitStack() as held, self.bar:
            if not (self.dry_run or self.in_process):
                self.scratch_dir = held.enter_context(self.downloader.store.blobs.writing())
            await gather(*(part.run(wanted[part.ticker]) for part in parts), limit=TICKERS_AT_ONCE)
        if len(parts) == 1 and parts[0].error and not parts[0].seen:
            raise parts[0].error
        remarks = [remark for part in parts for remark in part.remarks]
        if not self.in_process and self.downloader.engine.unreachable_until > began:
            remarks.append(
                "The download host could not be reached, so the slower evidence_read was used. "
                "Check the proxy and certificate settings."
            )
        result = DownloadReport(
            self.outcomes,
            {part.ticker: part.version for part in parts if part.version},
            to=None if self.to is None else str(self.to),
            dry_run=self.dry_run,
            remarks=remarks,
        )
        if not result.ok:
            raise result._as_error()
        return result

    def affects_every_file(self, error: KitError) -> bool:
        if isinstance(error, LapsedError | TransientError):
            # These can be one file's trouble, unless the host has served nothing at all.
            return not self.downloader.engine.hosts.served
        disk_is_full = getattr(error.__cause__, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
        return disk_is_full or isinstance(error, _HOPELESS)


class _Ticker:
    def __init__(self, download: Download, ticker: str) -> None:
        self.download = download
        self.ticker = ticker
        self.version = ""
        self.remarks: Sequence[str] = ()
        self.error: KitError | None = None
        self.seen: set[str] = set()
        self._folder = TickerFolder(download.folder / legal(ticker)) if download.folder else None
        self._names = Names()
        self._places: set[str] = set()
        self._queue: asyncio.Queue[tuple[File, str] | None] = asyncio.Queue()
        self._held = ExitStack()

    async def run(self, pin: Resolved | str | None) -> None:
        with self._held:
            if self._folder and self._folder.existed and not self.download.dry_run:
                with suppress(StoreError):
                    scratch.clear_abandoned(self._folder.root)
            await gather(self._list(pin), self._work())
        if self._folder and self._folder.existed and not self.error:
            # Nothing is deleted, but a file that this version lacks must not pass for part of it.
            reason = f"It is not part of {self.version}. Delete it if you do not need it."
            for file in await asyncio.to_thread(lambda: list(self._placer.left_overs(self._places))):
                self._note(file, report.LEFT_OVER, reason, file.path)

    @cached_property
    def _placer(self) -> Placer:
        """Use it only once the version is known."""
        download = self.download
        return Placer(
            download.downloader,
            self.ticker,
            self.version,
            self._folder,
            self._held,
            download.overwrite,
            download.dry_run,
        )

    async def _list(self, pin: Resolved | str | None) -> None:
        download = self.download
        try:
            if pin is None or isinstance(pin, str):
                record = not download.dry_run
                on_page = self._on_page if download.scratch_dir else None
                pin = await download.downloader.choose(self.ticker, pin, record=record, on_page=on_page)
            self.version, self.remarks = pin.inventory.version, pin.remarks
            if download.scratch_dir:
                self._placer.links.paths = pin.inventory.paths
            pin.inventory.under(download.prefix)
            self._take(pin.inventory)
        except KitError as error:
            self.error = error
            self.download.outcomes.append(DownloadedFile(self.ticker, "", 0, report.FAILED, str(error)))
        self._queue.put_nowait(None)

    def _on_page(self, page: SnapshotPage, cursor: str | None) -> None:
        self.version = page.version
        self._placer.links.learn(page, cursor)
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
        """Each worker goes straight on to its next file.

        Tasks that start and end in waves set off full garbage collections, which take a quarter of the time.
        """
        spare = transfers_at_once() - 1

        async def work() -> None:
            nonlocal spare
            while item := await self._queue.get():
                if spare:
                    spare -= 1
                    group.create_task(work())
                async with self.download.slots:
                    await self._settle(*item)
            self._queue.put_nowait(None)

        async with asyncio.TaskGroup() as group:
            group.create_task(work())

    def _note(self, file: File, status: str, reason: str | None = None, name: str | None = None) -> None:
        if name and name != file.path and not reason:
            reason = f"It is saved as {name}, since its own name would clash or fail on Windows or macOS."
        saved_as = f"{self._folder.root.name}/{name}" if self._folder and name else None
        self.download.outcomes.append(
            DownloadedFile(self.ticker, file.path, file.size, status, reason, saved_as)
        )

    async def _settle(self, file: File, name: str) -> None:
        download, counted = self.download, 0

        def advance(size: int) -> None:
            nonlocal counted
            if size := min(size, file.size - counted):
                counted += size
                download.bar.update(size)

        if len(download.hopeless) >= HOPELESS_FAILURES:
            return self._note(file, report.FAILED, f"Not tried, after this failure: {download.hopeless[-1]}")
        try:
            self._note(file, *await self._placer.place(file, name, download.scratch_dir, advance), name)
            download.hopeless.clear()
        except ConflictError as error:
            self._note(file, report.KEPT, str(error), name)
        except KitError as error:
            self._note(file, report.FAILED, str(error))
            if download.affects_every_file(error):
                download.hopeless.append(error)
        return advance(file.size)
