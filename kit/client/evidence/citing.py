"""Finding the file behind a locator, on the server or in the store."""

import asyncio
import os
from contextlib import suppress
from pathlib import Path

from kit import analysis
from kit.analysis.memos.sources import CitedFile, Sources
from kit.analysis.quoting.locator import Locator
from kit.client.evidence.mirror import Mirror
from kit.errors import InputError, KitError
from kit.store.catalog import origins
from kit.store.file import File
from kit.store.inventory import Inventory


class ServerSources(Sources):
    def __init__(self, mirror: Mirror) -> None:
        super().__init__(mirror.store, mirror.catalog)
        self._mirror = mirror

    async def _list(self, ticker: str, version: str | None) -> Inventory:
        return (await self._mirror.resolve(ticker, version)).inventory

    async def fetch(self, inventory: Inventory, file: File) -> None:
        await self._mirror.fetch(inventory, [file])

    async def pinned(self, locator: Locator) -> CitedFile:
        """From the server, else from any origin in the user's own store, which no server may reveal."""
        try:
            return await super().pinned(locator)
        except KitError:
            own = await asyncio.to_thread(self.store.private)
            for origin in await asyncio.to_thread(origins, own.storage):
                with suppress(KitError):
                    return await Sources(own, own.catalog(origin)).pinned(locator)
            raise


async def verify(mirror: Mirror, memo: str | os.PathLike[str]) -> "analysis.Verdict":
    from kit.analysis.memos import checking
    from kit.analysis.memos.memo import Memo

    if isinstance(memo, str):
        parsed = await asyncio.to_thread(Memo, memo)
    elif isinstance(memo, os.PathLike):
        parsed = await asyncio.to_thread(Memo.read, Path(memo).expanduser())
    else:
        raise InputError(f"A memo is Markdown text or a Path, not {type(memo).__name__}.")
    verdict = await checking.verify(parsed, ServerSources(mirror))
    if isinstance(memo, str) and not len(verdict) and memo.lower().endswith((".md", ".ipynb")):
        verdict.remarks.append("A string is read as the memo's text. To verify a file, pass a pathlib.Path.")
    return verdict
