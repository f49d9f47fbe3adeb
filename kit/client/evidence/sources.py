"""Finding the file behind a locator, on the server or in the store."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress

from kit import wire
from kit.analysis.filings.listing import EVERYTHING
from kit.analysis.memos.sources import CitedFile, Sources
from kit.analysis.quoting.locator import Locator
from kit.analysis.quoting.short import ShortLocator
from kit.client.evidence.mirror import Mirror
from kit.errors import KitError
from kit.store.catalog import origin_folders
from kit.store.file import File
from kit.store.inventory import Inventory


class _Expanded(wire.Reply):
    memo: str = ""


class ServerSources(Sources):
    def __init__(self, mirror: Mirror, pins: Mapping[str, str] | None = None) -> None:
        super().__init__(mirror.store, mirror.catalog, pins)
        self._mirror, self.is_remote = mirror, not mirror.caller.in_process
        self._own_sources: asyncio.Task[list[Sources]] | None = None

    async def _list(self, ticker: str, version: str | None) -> Inventory:
        return (await self._mirror.resolve(ticker, version)).inventory

    async def in_use(self, ticker: str) -> Inventory:
        lock = self._mirror.lock
        return await self.inventory(
            ticker, self.pins.get(ticker) or (lock.version(ticker) if lock.path else None)
        )

    async def described(self, inventory: Inventory) -> list[File]:
        return (await self._mirror.chosen(inventory, None, EVERYTHING)).files

    async def fetch(self, inventory: Inventory, file: File) -> None:
        await self._mirror.fetch(inventory, [file])

    async def as_cited(self, locator: Locator) -> CitedFile:
        """From the server, else from any origin in the user's own store, which no server may reveal."""
        try:
            return await super().as_cited(locator)
        except KitError:
            for sources in await self._own():
                with suppress(KitError):
                    return await sources.as_cited(locator)
            raise

    async def elsewhere(self, locator: Locator) -> CitedFile | None:
        found = await super().elsewhere(locator)
        for sources in [] if found else await self._own():
            found = found or await sources.elsewhere(locator)
        return found or await self._known_to_server(locator)

    async def _own(self) -> list[Sources]:
        def each_origin() -> list[Sources]:
            own = self.store.private()
            return [Sources(own, own.catalog(name)) for name in origin_folders(own.storage).values() if name]

        self._own_sources = self._own_sources or asyncio.create_task(asyncio.to_thread(each_origin))
        return await self._own_sources

    async def _known_to_server(self, locator: Locator) -> CitedFile | None:
        """No tool lists a server's versions, but a kit server says which one has the bytes."""
        caller = self._mirror.caller
        with suppress(KitError):
            if caller.is_remote_kit:
                # As code, it is expanded and not judged.
                code = f"    {ShortLocator(locator.ticker, locator.sha256)}"
                version = Locator.parse(
                    (await caller.ask(_Expanded, "kit_verify", memo=code, expand=True)).memo
                ).version
                return await self.same_bytes(await self.inventory(locator.ticker, version), locator)
        return None
