"""`client.evidence`: pinning snapshots, comparing them, and adding local files."""

from __future__ import annotations

import asyncio
import os
import threading
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from kit.client.loop import gather, on_loop
from kit.client.matches import Matches
from kit.client.snapshot import Snapshot
from kit.display import Rows, count
from kit.errors import InputError, NotAllowedError, ServerError
from kit.evidence import intake
from kit.evidence.catalog import LOCAL
from kit.evidence.inventory import Inventory
from kit.evidence.names import clean_ticker
from kit.wire.evidence import Change, ChangesPage, File, SnapshotPage

if TYPE_CHECKING:
    from kit.client.client import Client

PAGE_SIZE = 200


class Changes(Rows[Change]):
    columns = {"path": "str", "change": "str"}

    def __init__(self, ticker: str, from_version: str, pages: Sequence[ChangesPage]) -> None:
        super().__init__(change for page in pages for change in page.changes)
        self.ticker = ticker
        self.from_version = from_version
        self.to_version = pages[-1].to_version
        self.truncated = pages[-1].truncated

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
        return cut + super()._notes(limit)


class Evidence:
    def __init__(self, client: Client) -> None:
        self._client = client

    @on_loop
    async def snapshot(self, ticker: str, version: str | None = None) -> Snapshot:
        """Pin the current version of a ticker's evidence, or the given one."""
        ticker = clean_ticker(ticker)
        catalog = self._client.catalog
        inventory = catalog.find(ticker, version) if version else None
        if inventory is None:
            inventory = await self._list(ticker, version)
            if not self._client.in_process:
                await asyncio.to_thread(catalog.remember, inventory, current=not version)
        return Snapshot(self._client, inventory, latest=catalog.current(ticker) if version else None)

    async def _list(self, ticker: str, version: str | None) -> Inventory:
        client = self._client
        files: dict[str, File] = {}
        # In process the list is already in the store, and the call only has to name the version.
        limit = 1 if client.in_process else PAGE_SIZE
        async for page in client.pages(
            SnapshotPage, "evidence_snapshot", "version", ticker=ticker, version=version, limit=limit
        ):
            if not files and (known := client.catalog.find(ticker, page.version)):
                return known
            files.update((file.path, file) for file in page.files)
        if page.truncated:
            raise ServerError(
                f"The server cut the list of {ticker}'s files short and gave no cursor, so it cannot be "
                "pinned. Tell the server's operator."
            )
        return Inventory(ticker, page.version, files.values())

    @on_loop
    async def search(self, tickers: str | Sequence[str], phrase: str, **options: Any) -> Matches:
        """Search several tickers at once: a list, or "NVDA,AMD". The options are `Snapshot.search`'s."""
        names = tickers.split(",") if isinstance(tickers, str) else tickers
        wanted = dict.fromkeys(clean_ticker(name) for name in names if name.strip())
        if not wanted:
            raise InputError("Name at least one ticker to search.")

        async def search_one(ticker: str) -> Matches:
            return await (await self.snapshot(ticker)).search(phrase, **options)

        return Matches.joined(await gather(*map(search_one, wanted)))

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
        return Changes(ticker, from_version, [page async for page in pages])

    async def versions(self, ticker: str) -> list[str]:
        """The versions that the store holds from this server, oldest first. No tool lists a server's own."""
        catalog = self._client.catalog
        return catalog.versions(ticker) or [(await self.snapshot(ticker)).version]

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
        stop = threading.Event()
        try:
            return await asyncio.to_thread(
                intake.add, client.store, ticker, paths, prefix=prefix, replace=replace, stop=stop
            )
        finally:
            stop.set()
