"""`client.evidence`: pinning snapshots, downloading and comparing them, and adding local files."""

from __future__ import annotations

import asyncio
import os
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from kit.client.download.links import PAGE_SIZE, rewritten
from kit.client.evidence.lock import Lock, Pin, Pinned
from kit.client.evidence.matches import Matches
from kit.client.evidence.snapshot import Snapshot
from kit.client.transport.loop import gather, on_loop
from kit.display import Rows, count
from kit.errors import ConflictError, InputError, NotAllowedError, NotFoundError, ServerError, nearest
from kit.store import intake
from kit.store.catalog import LOCAL
from kit.store.file import File
from kit.store.inventory import Inventory
from kit.store.names import clean_ticker
from kit.wire.evidence import Change, ChangesPage, SnapshotPage

if TYPE_CHECKING:
    from kit.client.client import Client
    from kit.client.download.engine import Engine
    from kit.client.download.report import DownloadReport

MAX_IDLE_PAGES = 20
OnPage = Callable[[SnapshotPage, str | None], None]
"""Gets a page, and the cursor that asked for it."""


class Changes(Rows[Change]):
    columns = {"path": "str", "change": "str"}

    def __init__(self, ticker: str, from_version: str, pages: Sequence[ChangesPage], *, stale: bool) -> None:
        super().__init__(change for page in pages for change in page.changes)
        self.ticker = ticker
        self.from_version = from_version
        self.to_version = pages[-1].to_version
        self.truncated = pages[-1].truncated
        self._stale = stale

    def to_json(self) -> Any:
        return {
            "from_version": self.from_version,
            "to_version": self.to_version,
            "changes": [self._record(change) for change in self],
            "truncated": self.truncated,
        }

    def _title(self) -> str:
        return f"{count(len(self), 'change')} in {self.ticker} from {self.from_version} to {self.to_version}"

    def _notes(self, limit: int | None) -> list[str]:
        cut = ["Incomplete: the server cut this list short."] if self.truncated else []
        stale = ["Offline: this ends at the last version seen online. The server may have a newer one."]
        return cut + (stale if self._stale else []) + super()._notes(limit)


class AddedUnderPin(intake.Added):
    def __init__(self, added: intake.Added, pinned: str) -> None:
        super().__init__(added.ticker, added.version, added)
        self.pinned = pinned

    def to_json(self) -> Any:
        return {**super().to_json(), "pinned": self.pinned}

    def _notes(self, limit: int | None) -> list[str]:
        held = (
            f"The lock file still pins {self.ticker} at {self.pinned}, so searches do not see this version. "
            f"To move to it, run `kit pin {self.ticker}`."
        )
        return [held, *super()._notes(limit)]


class Evidence:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._engine: Engine | None = None
        self.lock = Lock(client.options.lock, client.server)

    @property
    def engine(self) -> Engine:
        if self._engine is None:
            from kit.client.download.engine import Engine

            self._engine = Engine(self._client)
        return self._engine

    async def close(self) -> None:
        if self._engine:
            await self._engine.hosts.close()

    @on_loop
    async def snapshot(self, ticker: str, version: str | None = None) -> Snapshot:
        """Pin a ticker's evidence: at the given version, else the lock file's, else the current one."""
        return await self.choose(clean_ticker(ticker), version)

    async def choose(
        self, ticker: str, version: str | None, *, record: bool = True, on_page: OnPage | None = None
    ) -> Snapshot:
        """`snapshot`. `on_page` gets any pages that are listed, with URLs. Only `record` writes anything."""
        if version or not self.lock.path:
            return await self._resolve(ticker, version, record=record, on_page=on_page)
        pinned = self.lock.version(ticker)
        try:
            snapshot = await self._resolve(ticker, pinned, record=record, on_page=on_page)
        except NotFoundError as error:
            if not pinned:
                raise
            raise NotFoundError(
                f"{self.lock.path} pins {ticker} at {pinned}, which is not available: "
                f"{str(error).rstrip('.')}. To move to the current version, run `kit pin {ticker}`."
            ) from None
        if pinned or not record:
            return snapshot
        before = await asyncio.to_thread(self.lock.record, {ticker: snapshot.version}, update=False)
        if before.get(ticker, snapshot.version) != snapshot.version:
            raise ConflictError(f"{ticker} was pinned at {before[ticker]} in the meantime. Run this again.")
        return snapshot

    async def _resolve(
        self, ticker: str, version: str | None, *, record: bool = True, on_page: OnPage | None = None
    ) -> Snapshot:
        client, catalog = self._client, self._client.catalog
        inventory = await client.store.run(catalog.find, ticker, version) if version else None
        if inventory is None:
            try:
                inventory = await self._list(ticker, version, on_page)
            except NotFoundError as error:
                if client.connection.is_kit_server:
                    raise
                raise self._missing(ticker, version, error) from None
            if record and not client.in_process:
                await asyncio.to_thread(catalog.remember, inventory, current=not version)
                if version and catalog.current(ticker):
                    # What this store last saw as current may be older than a colleague's pin.
                    with suppress(NotFoundError, ServerError):
                        await self._resolve(ticker, None)
        latest = await client.store.run(catalog.current, ticker) if version else None
        return Snapshot(client, inventory, latest=latest)

    def _missing(self, ticker: str, version: str | None, error: NotFoundError) -> NotFoundError:
        """Another server's reason may not say what is missing, and no tool lists what it has."""
        catalog = self._client.catalog
        stored = catalog.versions(ticker) if version else set(catalog.tickers()) - {ticker}
        remedy = nearest(version or ticker, stored) if stored else "Check the spelling."
        wanted = f"{ticker} at {version}" if version else ticker
        return NotFoundError(
            f"{self._client.server} has no snapshot of {wanted}: {str(error).rstrip('.')}. {remedy}"
        )

    async def _list(self, ticker: str, version: str | None, on_page: OnPage | None) -> Inventory:
        client = self._client
        files: dict[str, File] = {}
        cursor, idle_pages = None, 0
        async for page in client.pages(
            SnapshotPage,
            "evidence_snapshot",
            "version",
            ticker=ticker,
            version=version,
            download=True if on_page else None,
            # In process the list is already in the store, and the call only has to name the version.
            limit=1 if client.in_process else PAGE_SIZE,
        ):
            if not files and (known := await client.store.run(client.catalog.find, ticker, page.version)):
                for file in page.files:
                    if (stored := known.by_path.get(file.path)) is None or stored.sha256 != file.sha256:
                        raise rewritten(ticker, page.version, file.path)
                return known
            listed = len(files)
            for file in page.files:
                if files.setdefault(file.path, file).sha256 != file.sha256:
                    raise ServerError(
                        f"The server lists {file.path!r} twice in {ticker}, with different hashes. "
                        "Tell the server's operator."
                    )
            if on_page:
                on_page(page, cursor)
            cursor, idle_pages = page.next_cursor, 0 if len(files) > listed else idle_pages + 1
            if idle_pages > MAX_IDLE_PAGES:
                raise ServerError(
                    f"The list of {ticker}'s files goes on without any new file. Tell the server's operator."
                )
        if page.truncated:
            raise ServerError(
                f"The server cut the list of {ticker}'s files short and gave no cursor, so it cannot be "
                "pinned. Tell the server's operator."
            )
        return Inventory(ticker, page.version, files.values())

    @on_loop
    async def pin(self, tickers: str | Sequence[str], *, version: str | None = None) -> Pinned:
        """Write the tickers' current versions, or `version`, to the lock file: all of them, or none."""
        wanted = _several(tickers, version)
        snapshots = await gather(*(self._resolve(ticker, version) for ticker in wanted))
        versions = {snapshot.ticker: snapshot.version for snapshot in snapshots}
        before = await asyncio.to_thread(self.lock.record, versions, update=True)
        rows = (Pin(ticker, new, self.lock.server, before.get(ticker)) for ticker, new in versions.items())
        return Pinned(self.lock.path, rows)

    @on_loop
    async def download(
        self,
        tickers: str | Sequence[str],
        to: str | os.PathLike[str] | None = None,
        *,
        version: str | None = None,
        prefix: str | None = None,
        overwrite: bool = False,
        dry_run: bool = False,
    ) -> DownloadReport:
        """Download several tickers through one pool, as `Snapshot.download` does one."""
        from kit.client.download.job import Download

        job = Download(self._client, to, prefix=prefix, overwrite=overwrite, dry_run=dry_run)
        return await job.run(dict.fromkeys(_several(tickers, version), version))

    @on_loop
    async def search(self, tickers: str | Sequence[str], phrase: str, **options: Any) -> Matches:
        """Search several tickers at once: a list, or "NVDA,AMD". The options are `Snapshot.search`'s."""

        async def search_one(ticker: str) -> Matches:
            return await (await self.snapshot(ticker)).search(phrase, **options)

        return Matches.joined(await gather(*map(search_one, _several(tickers))))

    @on_loop
    async def changes(self, ticker: str, from_version: str, to_version: str | None = None) -> Changes:
        """The files added, removed or modified since `from_version`, up to the server's current version."""
        ticker = clean_ticker(ticker)
        pages = self._client.pages(
            ChangesPage,
            "evidence_changes",
            "to_version",
            ticker=ticker,
            from_version=from_version,
            to_version=to_version,
            limit=PAGE_SIZE,
        )
        stale = self._client.in_process and self._client.catalog.origin != LOCAL and not to_version
        return Changes(ticker, from_version, [page async for page in pages], stale=stale)

    async def versions(self, ticker: str) -> list[str]:
        """The versions that the store holds from this server, oldest first. No tool lists a server's own."""
        stored = await self._client.store.run(self._client.catalog.versions, ticker)
        return stored or [(await self.snapshot(ticker)).version]

    @on_loop
    async def add(
        self, ticker: str, *paths: str | os.PathLike[str], prefix: str | None = None, replace: bool = False
    ) -> intake.Added:
        """Add files and folders to the ticker's current snapshot, optionally in the folder `prefix`."""
        client = self._client
        if client.catalog.origin != LOCAL:
            raise NotAllowedError(
                f"Files can be added only to the local store, not to {client.server}. "
                "Use --server local, or run `kit add` on the server's machine."
            )
        pinned = self.lock.pins().get(clean_ticker(ticker))
        stop = threading.Event()
        try:
            added = await asyncio.to_thread(
                intake.add, client.store, ticker, paths, prefix=prefix, replace=replace, stop=stop
            )
        finally:
            stop.set()
        return AddedUnderPin(added, pinned) if pinned and pinned != added.version else added


def _several(tickers: str | Sequence[str], version: str | None = None) -> list[str]:
    words = [tickers] if isinstance(tickers, str) else tickers
    names = (name for word in words for name in (word.split(",") if isinstance(word, str) else [word]))
    wanted = list(dict.fromkeys(clean_ticker(name) for name in names if str(name).strip()))
    if not wanted:
        raise InputError("Name at least one ticker.")
    if version and len(wanted) > 1:
        raise InputError("A version belongs to one ticker. Name only that one, or use a lock file.")
    return wanted
