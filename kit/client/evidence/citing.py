"""`snapshot.cite`, `client.verify` and `client.open`: the evidence layer's work, over fetched files."""

from __future__ import annotations

import asyncio
import os
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from kit.analysis import filings
from kit.analysis.memos.sources import CitedFile, Sources
from kit.analysis.quoting.excerpt import DEFAULT_CONTEXT, Excerpt
from kit.analysis.quoting.locator import Locator
from kit.client.download.fetch import fetch
from kit.client.transport.loop import on_loop
from kit.errors import InputError, KitError
from kit.store.catalog import origins
from kit.store.file import File
from kit.store.inventory import Inventory
from kit.wire.evidence import SnapshotPage

if TYPE_CHECKING:
    from kit.analysis.memos.verdict import Verdict
    from kit.analysis.quoting.citing import Cited
    from kit.client.client import Client
    from kit.client.evidence.snapshot import Snapshot


class ServerSources(Sources):
    def __init__(self, client: Client) -> None:
        super().__init__(client.store, client.catalog)
        self._client = client

    async def _list(self, ticker: str, version: str | None) -> Inventory:
        if version is None:
            # `snapshot(ticker)` would give the version that a lock file pins.
            version = (
                await self._client.ask(SnapshotPage, "evidence_snapshot", ticker=ticker, limit=1)
            ).version
        return (await self._client.evidence.snapshot(ticker, version)).inventory

    async def fetch(self, inventory: Inventory, file: File) -> None:
        await fetch(self._client, inventory, [file])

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


@on_loop
async def cite(
    self: Snapshot,
    quote: str,
    *,
    path: str | None = None,
    prefix: str | None = None,
    form: str | None = None,
    year: int | None = None,
    occurrence: int | None = None,
) -> Cited:
    """Turn a quote into a citation. If it is absent, the error shows the closest passage.

    Args:
        path: Only this file or folder. `prefix` is the same, as `search` spells it.
        form: Only filings of this form, such as "10-K".
        year: Only filings for this fiscal year.
        occurrence: Which of several occurrences, from 1. By default the first in the newest file.
    """
    from kit.analysis.quoting import citing

    files = await self.stored(prefix=filings.path_or_prefix(path, prefix), form=form, year=year)
    return await asyncio.to_thread(citing.cite, self.client.store, self.inventory, files, quote, occurrence)


@on_loop
async def verify(self: Client, memo: str | os.PathLike[str]) -> Verdict:
    """Check every citation in a memo: Markdown text, or the `Path` of a Markdown file or a notebook."""
    from kit.analysis.memos import checking
    from kit.analysis.memos.memo import Memo

    if isinstance(memo, str):
        parsed = await asyncio.to_thread(Memo, memo)
    elif isinstance(memo, os.PathLike):
        parsed = await asyncio.to_thread(Memo.read, Path(memo).expanduser())
    else:
        raise InputError(f"A memo is Markdown text or a Path, not {type(memo).__name__}.")
    verdict = await checking.verify(parsed, ServerSources(self))
    if isinstance(memo, str) and not len(verdict) and memo.lower().endswith((".md", ".ipynb")):
        verdict.remarks.append("A string is read as the memo's text. To verify a file, pass a pathlib.Path.")
    return verdict


@on_loop
async def open_locator(self: Client, locator: str, *, context_chars: int = DEFAULT_CONTEXT) -> Excerpt:
    """Show the source of a locator, a Markdown citation or a result, with the text on each side."""
    locator = getattr(locator, "locator", locator)
    if not isinstance(locator, str):
        raise InputError(f"A locator is text, not {type(locator).__name__}. Pass a result's .locator.")
    return await ServerSources(self).open(locator, context_chars)
