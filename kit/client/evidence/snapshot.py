"""A pinned version of one ticker's evidence, and what an analyst does with it."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from kit.analysis import filings
from kit.analysis.document import Document
from kit.analysis.search import DEFAULT_CONTEXT
from kit.client import download as downloading
from kit.client.download.fetch import fetch
from kit.client.evidence import citing, comparing, figures, retrieving, searching
from kit.client.evidence.matches import Match, Matches
from kit.client.transport.loop import on_loop
from kit.display import Rows, byte_size, count
from kit.errors import InputError
from kit.store.file import File
from kit.store.inventory import Inventory
from kit.wire.evidence import Skipped

if TYPE_CHECKING:
    from kit.client.client import Client


class Files(Rows[File]):
    columns = {
        "path": "str",
        "size": "int64",
        "form": "str",
        "fiscal_year": "Int64",
        "period_end": "datetime64[s]",
        "filed": "datetime64[s]",
        "sha256": "str",
        "source_url": "str",
    }

    def __init__(self, inventory: Inventory, files: Sequence[File], remarks: Sequence[str]) -> None:
        super().__init__(files)
        self.ticker = inventory.ticker
        self.version = inventory.version
        self.remarks = remarks

    def to_json(self) -> Any:
        return {"ticker": self.ticker, "version": self.version, "files": [file.to_json() for file in self]}

    def _title(self) -> str:
        size = byte_size(sum(file.size for file in self))
        return f"{self.ticker} at {self.version}: {count(len(self), 'file')}, {size}"

    def _cells(self, rows: Sequence[File]) -> list[dict[str, object]]:
        return [
            {
                "path": file.path,
                "size": byte_size(file.size),
                "form": file.form,
                "fiscal year": str(filings.year_of(file) or ""),
                "period end": file.period_end,
            }
            for file in rows
        ]

    def _notes(self, limit: int | None) -> list[str]:
        return [*self.remarks, *super()._notes(limit)]


class Snapshot(Files):
    """Everything read through it comes from `version`, whatever is published later."""

    def __init__(self, client: Client, inventory: Inventory, *, latest: str | None = None) -> None:
        self.newer = latest if latest != inventory.version else None
        """The current version, where it is known to be another."""
        remarks = [f"{inventory.ticker} has a newer version: {self.newer}."] if self.newer else []
        super().__init__(inventory, inventory.files, remarks)
        self.client = client
        self.inventory = inventory

    cite = citing.cite
    diff = comparing.diff
    download = downloading.download
    facts = figures.facts
    retrieve = retrieving.retrieve
    series = figures.series
    tables = figures.tables

    @property
    def files(self) -> Files:
        return self.under(None)

    def under(self, prefix: str | None) -> Files:
        """The file at `prefix`, or the files in that folder."""
        return Files(self.inventory, self.inventory.under(prefix), self.remarks)

    @on_loop
    async def read(self, path: str | File) -> bytes:
        """The whole file's exact bytes, checked against its hash."""
        file = self.inventory.file(path)
        await fetch(self.client, self.inventory, [file], asked=True)
        return await asyncio.to_thread(self.client.store.blobs.read, file)

    @on_loop
    async def document(self, path: str | File) -> Document:
        """The file as a reader sees it."""
        file = self.inventory.file(path)
        await fetch(self.client, self.inventory, [file], asked=True)
        return await asyncio.to_thread(Document, self.client.store, self.inventory, file)

    @on_loop
    async def stored(
        self, *, prefix: str | None = None, form: str | None = None, year: int | None = None
    ) -> list[File]:
        """The chosen files, fetched into the store if they were not there."""
        files = await self.chosen(prefix=prefix, form=form, year=year)
        await fetch(self.client, self.inventory, files)
        return files

    @on_loop
    async def chosen(
        self, *, prefix: str | None = None, form: str | None = None, year: int | None = None
    ) -> list[File]:
        """The files under `prefix` that are of this form and fiscal year."""
        files = self.inventory.under(prefix)
        if not form and year is None:
            return files
        if self.client.connection.is_kit_server and not self.client.options.offline:
            return filings.select(files, form=form, year=year)
        # Another server's list may say nothing of forms and periods, but the documents do.
        await fetch(self.client, self.inventory, filings.undecided(files, form=form, year=year))
        return await asyncio.to_thread(
            filings.select_by_content, self.client.store, files, form=form, year=year
        )

    @on_loop
    async def search(
        self,
        phrase: str,
        *,
        prefix: str | None = None,
        form: str | None = None,
        year: int | None = None,
        limit: int | None = None,
        context_chars: int = DEFAULT_CONTEXT,
        server_side: bool = False,
    ) -> Matches:
        """Find every occurrence of `phrase`, whatever its letter case, spacing or markup.

        Args:
            prefix: Only this file or folder.
            form: Only filings of this form, such as "10-K".
            year: Only filings for this fiscal year.
            limit: Stop after this many matches.
            server_side: Use another server's own matcher instead of fetching its files.
        """
        if limit is not None and limit < 1:
            raise InputError(f"limit is {limit}. Give 1 or more, or leave it out for every match.")
        client, inventory = self.client, self.inventory
        if client.connection.is_kit_server or server_side:
            files = await self.chosen(prefix=prefix, form=form, year=year)
            prefixes = [file.path for file in files] if form or year else [prefix]
            pages = searching.on_server(client, inventory, phrase, prefixes, context_chars)
        else:
            files = await self.stored(prefix=prefix, form=form, year=year)
            pages = searching.in_store(client, inventory, phrase, files, context_chars)
        matches: list[Match] = []
        skipped: list[Skipped] = []
        truncated = False
        async for page in pages:
            matches += page.matches
            skipped += page.skipped
            truncated |= page.truncated and not page.next_cursor
            if limit is not None and len(matches) > limit:
                truncated = True
                break
        return Matches(
            matches[:limit],
            phrase,
            {self.ticker: self.version},
            skipped=skipped,
            truncated=truncated,
            server_side=server_side and not client.connection.is_kit_server,
            remarks=self.remarks,
        )
