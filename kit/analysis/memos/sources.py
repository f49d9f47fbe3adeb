"""From a locator to the pinned file behind it."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress
from pathlib import PurePosixPath
from typing import NamedTuple

from kit.analysis.filings.listing import EVERYTHING, choose_in_store
from kit.analysis.quoting.excerpt import Excerpt
from kit.analysis.quoting.locator import HASH_DIGITS, Locator, fragment
from kit.analysis.quoting.pinned import PinnedText
from kit.analysis.quoting.short import SHORT_LOCATOR, ShortLocator
from kit.documents import Area
from kit.errors import DamagedCatalogError, InputError, KitError, NotFoundError, ServerError
from kit.store.catalog import Catalog, lost_pin
from kit.store.file import File
from kit.store.inventory import Inventory
from kit.store.lists import Holders
from kit.store.store import Store

HASHES_SHOWN = 5


class CitedFile(NamedTuple):
    document: PinnedText
    sources: "Sources"
    """Whoever listed the document, and so knows its later versions."""
    moved: bool = False
    """The bytes are the cited ones, but were found under another version or path."""

    @property
    def remark(self) -> str | None:
        document = self.document
        place = f"{document.path} in {document.ticker} at {document.version}"
        return (
            f"The cited version or path is not here, but the same bytes are: {place}." if self.moved else None
        )


class Sources:
    """One origin's snapshots, for one job. The client's subclass asks its server for what the store lacks."""

    is_remote = False
    other_companies: Mapping[str, str | None] = {}
    """By ticker, the names of companies that a memo may mean, though the catalog has nothing of them."""

    def __init__(self, store: Store, catalog: Catalog, pins: Mapping[str, str] | None = None) -> None:
        self.store = store
        self.pins = dict(pins or {})
        """The versions of a task or a session, by ticker."""
        self._catalog = catalog
        self._lists: dict[tuple[str, str | None], asyncio.Task[Inventory]] = {}
        self._holders: dict[str, asyncio.Task[Holders]] = {}

    async def inventory(self, ticker: str, version: str | None) -> Inventory:
        """That version, or with None the newest, whatever a lock file says. Each is asked for once."""
        if (ticker, version) not in self._lists:
            self._lists[ticker, version] = asyncio.create_task(self._list(ticker, version))
        return await self._lists[ticker, version]

    async def _list(self, ticker: str, version: str | None) -> Inventory:
        return await asyncio.to_thread(self._catalog.inventory, ticker, version)

    async def tickers(self) -> list[str]:
        return await asyncio.to_thread(self._catalog.tickers)

    async def in_use(self, ticker: str) -> Inventory:
        """The version that a new citation would name."""
        return await self.inventory(ticker, self.pins.get(ticker))

    async def described(self, inventory: Inventory) -> list[File]:
        """Its files with their kinds and periods. None is downloaded for this."""
        return (await asyncio.to_thread(choose_in_store, self.store, inventory, None, EVERYTHING)).files

    async def fetch(self, inventory: Inventory, file: File) -> None:
        """Bring the file's bytes into the store, where that can be done."""

    async def document(self, inventory: Inventory, file: File) -> PinnedText:
        def checked() -> PinnedText:
            # The text may come from a cache, but the promise is about the bytes.
            self.store.blobs.verify(file)
            return PinnedText(self.store, inventory, file)

        await self.fetch(inventory, file)
        return await asyncio.to_thread(checked)

    async def pinned(self, locator: Locator) -> CitedFile:
        """The file as cited, or else the same bytes wherever the ticker has them."""
        try:
            return await self.as_cited(locator)
        except KitError as error:
            if found := await self.elsewhere(locator):
                return found
            if isinstance(error, NotFoundError):
                raise NotFoundError(f"No version at hand has the cited bytes. {error}") from None
            raise

    async def elsewhere(self, locator: Locator) -> CitedFile | None:
        """In the newest version, which costs least and is the usual place, or else in a stored one."""
        with suppress(KitError):
            if found := await self.same_bytes(await self.inventory(locator.ticker, None), locator):
                return found
        lists = self._catalog.lists(locator.ticker)
        for key in (await self._holders_of(locator.ticker)).of(locator.sha256):
            with suppress(DamagedCatalogError, NotFoundError, ServerError):
                inventory = await asyncio.to_thread(lists.load, key)
                if inventory and (found := await self.same_bytes(inventory, locator)):
                    return found
        return None

    async def _holders_of(self, ticker: str) -> Holders:
        if ticker not in self._holders:
            by_hash = self._catalog.lists(ticker).by_hash
            self._holders[ticker] = asyncio.create_task(asyncio.to_thread(by_hash))
        return await self._holders[ticker]

    async def with_hash(self, ticker: str, digits: str) -> PinnedText:
        """The ticker's one file, of any version, whose hash starts with `digits`."""
        inventory = await self.in_use(ticker)
        hashes = {file.sha256[:HASH_DIGITS] for file in inventory.files if file.sha256.startswith(digits)}
        hashes |= (await self._holders_of(ticker)).starting(digits)
        if len(hashes) > 1:
            raise InputError(
                f"{len(hashes)} files of {ticker} have a hash that starts {digits}, so it is ambiguous. "
                f"Write one of these in its place: {', '.join(sorted(hashes)[:HASHES_SHOWN])}."
            )
        locator = Locator(ticker, inventory.version, "", max([digits, *hashes], key=len))
        if found := await self.same_bytes(inventory, locator) or await self.elsewhere(locator):
            return found.document
        raise NotFoundError(f"No file of {ticker} has a hash that starts {digits}. Copy the locator again.")

    async def same_bytes(self, inventory: Inventory, locator: Locator) -> CitedFile | None:
        files = [file for file in inventory.files if file.sha256.startswith(locator.sha256)]
        if not files:
            return None
        # The suffix guides the reader, so the cited one gives the cited text.
        suffix = PurePosixPath(locator.path).suffix.lower()
        file = max(files, key=lambda file: (file.path == locator.path, file.path.lower().endswith(suffix)))
        moved = (inventory.version, file.path) != (locator.version, locator.path)
        return CitedFile(await self.document(inventory, file), self, moved)

    async def as_cited(self, locator: Locator) -> CitedFile:
        inventory = await self.inventory(locator.ticker, locator.version)
        file = inventory.file(locator.path)
        if not file.sha256.startswith(locator.sha256):
            raise NotFoundError(
                f"{inventory} lists {file.path} with the hash {file.sha256[: len(locator.sha256)]}, not "
                f"{locator.sha256}. Use the server that the locator came from, or cite the quote again."
            )
        return CitedFile(await self.document(inventory, file), self)

    async def open(self, address: str, context_chars: int) -> Excerpt:
        # Every client loads this module, and few need the readers of facts.
        from kit.analysis.figures.fact import hidden_fact_at

        if context_chars < 0:
            raise InputError(f"The context is {context_chars} characters. Give 0 or more.")
        if short := SHORT_LOCATOR.search(address):
            place = ShortLocator.parse(short[0])
            file = await self.with_hash(place.ticker, place.sha256)
            address = file.locator + (fragment(place.anchor) if place.anchor else "")
        locator = Locator.within(address)
        cited = await self.pinned(locator)
        document = cited.document
        start, end = document.content.span(locator.anchor) if locator.anchor else (0, len(document.text))
        blank = not document.text[start:end].strip()
        hidden = hidden_fact_at(document, locator.anchor) if blank and locator.anchor else None
        excerpt = hidden or Excerpt(document, start, end, context_chars)
        excerpt.remark, excerpt._view.context = cited.remark, context_chars
        # To highlight all of a file, a page or a sheet would point at nothing.
        if not locator.anchor or (
            locator.anchor.unit in ("page", "sheet") and not isinstance(locator.anchor, Area)
        ):
            excerpt._view.marks, excerpt._view.context = [], 0
        return excerpt


class LockedSources(Sources):
    """A server's, for a client whose lock file names the versions."""

    async def _list(self, ticker: str, version: str | None) -> Inventory:
        try:
            return await super()._list(ticker, version)
        except NotFoundError as error:
            raise (lost_pin("The lock file", ticker, version, error) if version else error) from None
