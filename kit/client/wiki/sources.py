"""The evidence behind a page's citations, for as long as a team's server is prompt with it."""

import asyncio
from contextlib import suppress

from kit import settings
from kit.analysis.memos.sources import CitedFile
from kit.analysis.quoting.locator import Locator
from kit.client.evidence.mirror import Mirror
from kit.client.evidence.sources import ServerSources
from kit.errors import KitError, ServerTimeoutError
from kit.store.file import File
from kit.store.inventory import Inventory
from kit.wire.evidence import SnapshotPage

# The wait includes a trip over the network.
CLIENTS_PATIENCE = 2
SLOW = "The server's evidence is slow to answer, so this was not checked. Read the page again later."


class PromptSources(ServerSources):
    """One small call shows whether the server answers. If it does not, only what was downloaded is used."""

    def __init__(self, mirror: Mirror) -> None:
        super().__init__(mirror)
        self._probe: asyncio.Task[bool] | None = None

    async def _require_answer(self, ticker: str) -> None:
        if self._mirror.caller.is_remote_kit:
            self._probe = self._probe or asyncio.create_task(self._answers(ticker))
            if not await self._probe:
                raise ServerTimeoutError(SLOW)

    async def _answers(self, ticker: str) -> bool:
        try:
            async with asyncio.timeout(CLIENTS_PATIENCE * settings.patience()):
                # Any other failure comes again from the real call, which explains it.
                with suppress(KitError):
                    await self._mirror.caller.ask(SnapshotPage, "evidence_snapshot", ticker=ticker, limit=1)
        except TimeoutError:
            return False
        return True

    async def _list(self, ticker: str, version: str | None) -> Inventory:
        stored = await self.store.run(self._catalog.find, ticker, version) if version else None
        if stored is None:
            await self._require_answer(ticker)
        return await super()._list(ticker, version)

    async def fetch(self, inventory: Inventory, file: File) -> None:
        if not await self.store.run(self.store.blobs.has, file):
            await self._require_answer(inventory.ticker)
        await super().fetch(inventory, file)

    async def _known_to_server(self, locator: Locator) -> CitedFile | None:
        await self._require_answer(locator.ticker)
        return await super()._known_to_server(locator)
