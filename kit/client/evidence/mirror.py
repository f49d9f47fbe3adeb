"""One server's evidence as this machine holds it: which version a ticker means, and its list of files."""

import asyncio
from collections.abc import Mapping, Sequence
from contextlib import suppress

from kit.analysis.filings.choosing import Choice, FileFilter
from kit.analysis.filings.listing import listing_of
from kit.client.download.fetch import Downloader, OnPage, Resolved
from kit.client.download.links import PAGE_SIZE, rewritten
from kit.client.evidence.lock import Lock
from kit.client.transport.caller import Caller
from kit.errors import ConflictError, DamagedCatalogError, NotFoundError, ServerError, nearest
from kit.store.catalog import lost_pin
from kit.store.file import File
from kit.store.inventory import Inventory
from kit.wire.evidence import MAX_DESCRIBED, DescribedFiles, SnapshotPage

MAX_IDLE_PAGES = 20


class Mirror(Downloader):
    def __init__(self, caller: Caller) -> None:
        super().__init__(caller)
        self.lock = Lock(caller.options.lock, caller.server)

    async def choose(
        self, ticker: str, version: str | None, *, record: bool = True, on_page: OnPage | None = None
    ) -> Resolved:
        if version or not self.lock.path:
            return await self.resolve(ticker, version, record=record, on_page=on_page)
        pinned = self.lock.version(ticker)
        try:
            chosen = await self.resolve(ticker, pinned, record=record, on_page=on_page)
        except NotFoundError as error:
            if not pinned:
                raise
            raise lost_pin(self.lock.path, ticker, pinned, error) from None
        if record and not pinned:
            await self.pin_first_uses({ticker: chosen.inventory.version})
        return chosen

    async def pin_first_uses(self, versions: Mapping[str, str]) -> None:
        """Where there is a lock file, add the tickers that it lacks."""
        pins = self.lock.pins()
        if self.lock.path and (new := {t: version for t, version in versions.items() if t not in pins}):
            pins = await asyncio.to_thread(self.lock.record, new, update=False)
        for ticker, version in versions.items():
            if pins.get(ticker, version) != version:
                raise ConflictError(f"{ticker} was pinned at {pins[ticker]} in the meantime. Run this again.")

    async def resolve(
        self, ticker: str, version: str | None, *, record: bool = True, on_page: OnPage | None = None
    ) -> Resolved:
        catalog = self.catalog
        inventory = await self.store.run(catalog.find, ticker, version) if version else None
        if inventory is None:
            try:
                inventory = await self._list(ticker, version, on_page)
            except NotFoundError as error:
                if self.caller.is_kit:
                    raise
                raise self._missing(ticker, version, error) from None
            if record and not self.caller.in_process:
                await asyncio.to_thread(self._remember, inventory, current=not version)
                if version and self._last_seen(ticker):
                    # What this store last saw as current may be older than a colleague's pin.
                    with suppress(NotFoundError, ServerError):
                        await self.resolve(ticker, None)
        latest = await self.store.run(self._last_seen, ticker) if version else None
        return Resolved(inventory, latest if latest != inventory.version else None)

    async def chosen(self, inventory: Inventory, path: str | None, wanted: FileFilter) -> Choice:
        """The files under `path` that pass. Only a filter is reason enough to download any."""
        caller, files = self.caller, inventory.under(path)
        listing = listing_of(inventory, from_kit=caller.is_kit)
        for batch in listing.to_read(files, wanted):
            if await caller.can_hand_over("kit_describe"):
                listing.learn(await self._described_by_server(inventory, batch))
                continue
            if wanted:
                await self.fetch(inventory, batch)
            listing.learn(await asyncio.to_thread(self.store.texts.describe_all, inventory.ticker, batch))
        return listing.choose(files, wanted)

    async def _described_by_server(self, inventory: Inventory, files: Sequence[File]) -> list[File]:
        described: list[File] = []
        while waiting := files[len(described) : len(described) + MAX_DESCRIBED]:
            reply = await self.caller.ask(
                DescribedFiles,
                "kit_describe",
                ticker=inventory.ticker,
                version=inventory.version,
                paths=[file.path for file in waiting],
            )
            answered = [(file.path, file.sha256) for file in reply.files]
            if not answered or answered != [(file.path, file.sha256) for file in waiting[: len(answered)]]:
                raise ServerError(
                    "kit_describe did not answer for the files asked. Tell the server's operator."
                )
            described += reply.files
        return described

    def _remember(self, inventory: Inventory, *, current: bool) -> None:
        if not self.catalog.find(inventory.ticker, inventory.version):
            with self.store.blobs.writing():
                self.catalog.remember(inventory, current=False)
        self.catalog.remember(inventory, current=current)

    def _last_seen(self, ticker: str) -> str | None:
        """A pinned version can be read whatever has become of the history."""
        with suppress(DamagedCatalogError):
            return self.catalog.current(ticker)
        return None

    def _missing(self, ticker: str, version: str | None, error: NotFoundError) -> NotFoundError:
        """Another server's reason may not say what is missing, and no tool lists what it has."""
        catalog = self.catalog
        stored = catalog.versions(ticker) if version else set(catalog.tickers()) - {ticker}
        remedy = nearest(version or ticker, stored) if stored else "Check the spelling."
        wanted = f"{ticker} at {version}" if version else ticker
        return NotFoundError(
            f"{self.caller.server} has no snapshot of {wanted}: {str(error).rstrip('.')}. {remedy}"
        )

    async def _list(self, ticker: str, version: str | None, on_page: OnPage | None) -> Inventory:
        files: dict[str, File] = {}
        cursor, idle_pages = None, 0
        async for page in self.caller.pages(
            SnapshotPage,
            "evidence_snapshot",
            "version",
            ticker=ticker,
            version=version,
            download=True if on_page else None,
            # In process the list is already in the store, and the call only has to name the version.
            limit=1 if self.caller.in_process else PAGE_SIZE,
        ):
            if not files and (known := await self.store.run(self.catalog.find, ticker, page.version)):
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
