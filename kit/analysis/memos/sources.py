"""From a locator to the pinned file behind it."""

import asyncio
from typing import NamedTuple

from kit.analysis.figures.fact import hidden_fact_at
from kit.analysis.quoting.excerpt import Excerpt
from kit.analysis.quoting.locator import Locator
from kit.analysis.quoting.pinned import PinnedText
from kit.errors import InputError, NotFoundError
from kit.store.catalog import Catalog
from kit.store.file import File
from kit.store.inventory import Inventory
from kit.store.store import Store


class CitedFile(NamedTuple):
    document: PinnedText
    sources: "Sources"
    """Whoever listed the document, and so knows its later versions."""


class Sources:
    """One origin's snapshots, for one job. The client's subclass asks its server for what the store lacks."""

    def __init__(self, store: Store, catalog: Catalog) -> None:
        self.store = store
        self._catalog = catalog
        self._lists: dict[tuple[str, str | None], asyncio.Task[Inventory]] = {}

    async def inventory(self, ticker: str, version: str | None) -> Inventory:
        """That version, or with None the newest, whatever a lock file says. Each is asked for once."""
        if (ticker, version) not in self._lists:
            self._lists[ticker, version] = asyncio.create_task(self._list(ticker, version))
        return await self._lists[ticker, version]

    async def _list(self, ticker: str, version: str | None) -> Inventory:
        return await asyncio.to_thread(self._catalog.inventory, ticker, version)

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
        inventory = await self.inventory(locator.ticker, locator.version)
        file = inventory.file(locator.path)
        if not file.sha256.startswith(locator.sha256):
            raise NotFoundError(
                f"{inventory} lists {file.path} with the hash {file.sha256[: len(locator.sha256)]}, not "
                f"{locator.sha256}. Use the server that the locator came from, or cite the quote again."
            )
        return CitedFile(await self.document(inventory, file), self)

    async def open(self, address: str, context_chars: int) -> Excerpt:
        if context_chars < 0:
            raise InputError(f"The context is {context_chars} characters. Give 0 or more.")
        locator = Locator.within(address)
        document, _ = await self.pinned(locator)
        start, end = document.content.span(locator.anchor) if locator.anchor else (0, len(document.text))
        blank = not document.text[start:end].strip()
        if blank and locator.anchor and (hidden := hidden_fact_at(self.store, document, locator.anchor)):
            return hidden
        return Excerpt(document, start, end, context_chars)
