"""A pinned version of one ticker's evidence, and what an analyst does with it."""

from __future__ import annotations

import asyncio
import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import date
from functools import cached_property
from typing import Any

from kit import analysis
from kit.analysis.figures.names import Dimensions
from kit.analysis.filings import path_or_prefix
from kit.analysis.filings.choosing import FileFilter
from kit.analysis.retrieval import DEFAULT_LIMIT
from kit.analysis.search import DEFAULT_CONTEXT
from kit.client.download.fetch import Resolved
from kit.client.download.report import DownloadReport
from kit.client.evidence import searching
from kit.client.evidence.matches import Matches
from kit.client.evidence.mirror import Mirror
from kit.client.evidence.results import Files
from kit.client.evidence.snapshot_files import SnapshotFiles
from kit.client.transport.loop import helper, on_background_loop, run_sync
from kit.errors import KitError
from kit.progress import with_progress
from kit.store.file import File


class Snapshot(Files):
    """One version of a ticker's files. What is read through it never changes.

    Its methods choose files alike: `path` (or `prefix`) is one file or a folder, `form` is a form such as
    "10-K" or a kind such as "release", and `year` and `quarter` are fiscal. A file that these cannot judge
    is listed in the result's `skipped`.
    """

    def __init__(self, mirror: Mirror, resolved: Resolved) -> None:
        super().__init__(resolved.inventory, resolved.inventory.files, resolved.remarks)
        self.newer = resolved.newer
        """The current version, where it is known to be another."""
        self._mirror, self._store, self._inventory = mirror, mirror.store, resolved.inventory
        self._files = SnapshotFiles(mirror, resolved.inventory)
        # Describing an older list's files may mean reading them, which waits until they are looked at.
        del self._rows

    @cached_property
    def _rows(self) -> list[File]:  # type: ignore[override]
        return list(self.under())

    def __len__(self) -> int:
        return len(self._inventory.files)

    def _only(self, rows: Iterable[File]) -> Any:
        """Plain `Files`, because a snapshot's methods would search the files that were left out."""
        files = Files(self._inventory, list(rows), self.remarks)
        files._uncut = self._uncut
        return files

    @property
    def files(self) -> Files:
        """Every file, with its form and dates."""
        return self.under()

    def under(self, path: str | None = None, *, prefix: str | None = None) -> Files:
        """The file at `path`, or the files in that folder."""
        prefix = path_or_prefix(path, prefix)
        if self._files.needs_describing(prefix) and not on_background_loop():
            # If the server has gone, the list is still worth showing as it stands.
            with suppress(KitError):
                run_sync(self._files.described(prefix))
        return Files(self._inventory, self._files.as_listed(prefix), self.remarks)

    @helper("Reading")
    async def read(self, path: str | File) -> bytes:
        """The whole file's exact bytes, checked against its hash."""
        return await asyncio.to_thread(self._store.blobs.read, await self._files.named(path))

    @helper("Reading")
    async def document(self, path: str | File) -> analysis.Document:
        """The file as a reader sees it."""
        return await asyncio.to_thread(
            analysis.Document, self._store, self._inventory, await self._files.named(path)
        )

    @helper("Downloading")
    async def download(
        self,
        to: str | os.PathLike[str] | None = None,
        *,
        path: str | None = None,
        prefix: str | None = None,
        overwrite: bool = False,
        dry_run: bool = False,
    ) -> DownloadReport:
        """Fetch the files into the store, and with `to` copy them to `to/TICKER/path`.

        If any file fails, the others are kept, and an IncompleteError carries the `report`.

        Args:
            overwrite: Replace files in `to` that you have changed.
            dry_run: Report what would happen, and write nothing.
        """
        from kit.client.download.job import Download

        prefix = path_or_prefix(path, prefix)
        job = Download(self._mirror, to, prefix=prefix, overwrite=overwrite, dry_run=dry_run)
        return await job.run({self.ticker: Resolved(self._inventory, self.newer)})

    @helper("Searching")
    async def search(
        self,
        phrase: str,
        *,
        path: str | None = None,
        prefix: str | None = None,
        form: str | None = None,
        year: int | None = None,
        quarter: int | None = None,
        limit: int | None = None,
        context_chars: int = DEFAULT_CONTEXT,
        whole_words: bool = False,
        server_side: bool = False,
    ) -> Matches:
        """Find every occurrence of `phrase`, whatever its letter case, spacing or markup.

        Args:
            limit: Stop after this many matches.
            whole_words: Leave out a match that a letter or digit touches, such as "AI" in "said".
            server_side: Use another server's own matcher and fetch only the files that match.
        """
        asked = searching.PhraseSearch(phrase, limit, context_chars, whole_words, server_side)
        prefix, wanted = path_or_prefix(path, prefix), FileFilter(form, year, quarter)
        return await asked.run(self._files, prefix, wanted, self.remarks)

    @with_progress("Retrieving")
    async def retrieve(
        self,
        question: str,
        limit: int = DEFAULT_LIMIT,
        *,
        section: str | None = None,
        path: str | None = None,
        prefix: str | None = None,
        form: str | None = None,
        year: int | None = None,
        quarter: int | None = None,
    ) -> analysis.Passages:
        """The `limit` passages that best answer a question in plain language, best first.

        A year in the question favours that year's filings, where `year` leaves out all others.

        Args:
            section: Only this Item, such as "1A" or "Risk Factors", or this section of a release.
        """
        from kit.client.evidence import retrieving

        prefix, wanted = path_or_prefix(path, prefix), FileFilter(form, year, quarter)
        passages = await retrieving.retrieve(self._files, prefix, wanted, question, limit, section)
        passages.remarks += self.remarks
        return passages

    @helper("Finding the quote")
    async def cite(
        self,
        quote: str,
        *,
        path: str | None = None,
        prefix: str | None = None,
        form: str | None = None,
        year: int | None = None,
        quarter: int | None = None,
        occurrence: int | None = None,
    ) -> analysis.Cited:
        """Turn a quote into a citation. If it is absent, the error shows the closest passage.

        Args:
            occurrence: Which of several occurrences, from 1. By default the first in the newest file.
        """
        from kit.analysis.quoting.citing import cite

        wanted = FileFilter(form, year, quarter)
        files, unjudged = await self._files.stored(path_or_prefix(path, prefix), wanted)
        return await asyncio.to_thread(cite, self._store, self._inventory, files, quote, occurrence, unjudged)

    @helper("Reading facts")
    async def facts(
        self,
        concept: str | None = None,
        *,
        period: str | None = None,
        unit: str | None = None,
        dimensions: Dimensions | None = None,
        path: str | None = None,
        prefix: str | None = None,
        form: str | None = None,
        year: int | None = None,
        quarter: int | None = None,
    ) -> analysis.Facts:
        """The numbers that the filings tag with XBRL, each with its citation.

        Args:
            concept: Only this one, such as "us-gaap:Revenues". The prefix may be left out.
            period: "annual", "quarterly", "instant", "6-months", "9-months" or "trailing-year".
            unit: Such as "USD" or "USD/shares".
            dimensions: A member, a list of them, or axes with their members. `{}` means none.
        """
        from kit.analysis.figures.facts import facts_in, may_have_facts, might_have_facts

        wanted = FileFilter(form, year, quarter)
        files, unjudged = await self._files.chosen(path_or_prefix(path, prefix), wanted)
        await self._mirror.fetch(self._inventory, may_have_facts(files))
        found = await asyncio.to_thread(facts_in, self._store, self._inventory, files, concept)
        found.skipped += might_have_facts(self._inventory, unjudged)
        found.remarks = [*found.remarks, *self.remarks]
        return found.where(concept, period=period, unit=unit, dimensions=dimensions)

    @helper("Reading figures")
    async def figure(
        self, metric: str, period: str | int | date | None = None, *, path: str | None = None
    ) -> analysis.Figure:
        """A standard figure such as "revenue", on its latest basis. Raises NotFoundError if there is none.

        Args:
            period: "FY2025", "Q2 FY2025", "TTM" or a period's last day. By default the latest year.
        """
        from kit.analysis.financials import asking

        files = await self._files.described(path)
        return await asking.figure(self._mirror, self._inventory, metric, period, files)

    @helper("Reading figures")
    async def series(
        self,
        concept: str,
        *,
        period: str | None = None,
        unit: str | None = None,
        dimensions: Dimensions | None = None,
        path: str | None = None,
        prefix: str | None = None,
        form: str | None = None,
        year: int | None = None,
        quarter: int | None = None,
    ) -> analysis.Series[Any]:
        """A standard name such as "revenue", or a concept such as "Revenues", over time.

        Args:
            period: "annual", "quarterly" or "ttm". A concept takes the options of `facts`.
        """
        from kit.analysis.financials import asking

        prefix, wanted = path_or_prefix(path, prefix), FileFilter(form, year, quarter)

        async def of_concept() -> analysis.Series[Any]:
            found = await self.facts(concept, prefix=prefix, form=form, year=year, quarter=quarter)
            return found.series(concept, period=period, unit=unit, dimensions=dimensions)

        if unit or dimensions:
            return await of_concept()
        if found := await asking.unless_standard(self._store, concept, period, of_concept):
            return found
        files = await self._files.described(prefix, wanted)
        return await asking.series(self._mirror, self._inventory, concept, period, files)

    @helper("Reading statements")
    async def statement(
        self,
        kind: str = "income",
        *,
        period: str | int | date | None = None,
        periods: int | Sequence[str | int | date] | None = None,
        path: str | None = None,
    ) -> analysis.Statement:
        """The "income", "balance" or "cash_flow" statement as printed, joined across filings.

        Args:
            period: "annual", "quarterly" or "ttm", or one period such as "FY2025".
            periods: How many of the latest, or their names. By default all.
        """
        from kit.analysis.financials import asking

        files = await self._files.described(path)
        return await asking.statement(self._mirror, self._inventory, files, kind, period, periods)

    @helper("Reading figures")
    async def breakdown(
        self,
        metric: str,
        by: str = "segment",
        *,
        period: str | int | date | None = None,
        path: str | None = None,
    ) -> analysis.Breakdown:
        """A figure's parts, none inside another. Raises NotFoundError if the filings tag none.

        Args:
            by: "segment", "geography" or "product".
            period: As for `figure`. By default the latest year.
        """
        from kit.analysis.financials import asking

        files = await self._files.described(path)
        return await asking.breakdown(self._mirror, self._inventory, metric, by, period, files)

    @helper("Reading tables")
    async def tables(
        self,
        words: str | None = None,
        *,
        path: str | None = None,
        prefix: str | None = None,
        form: str | None = None,
        year: int | None = None,
        quarter: int | None = None,
        decimal: str | None = None,
    ) -> analysis.Tables:
        """The tables in the snapshot's files, or those that have all of `words`, best first.

        Args:
            decimal: The decimal mark, "." or ",", of CSV files that leave it unclear.
        """
        from kit.analysis.figures.tables import tables_in

        wanted = FileFilter(form, year, quarter)
        files, unjudged = await self._files.stored(path_or_prefix(path, prefix), wanted)
        found = await asyncio.to_thread(tables_in, self._store, self._inventory, files, decimal)
        found.skipped += unjudged
        found.remarks = [*found.remarks, *self.remarks]
        return await asyncio.to_thread(found.search, words) if words else found

    @helper("Comparing")
    async def diff(
        self,
        old: str | None = None,
        new: str | None = None,
        *,
        section: str | None = None,
        from_version: str | None = None,
        form: str | None = None,
        kind: str | Sequence[str] | None = None,
        about: str | Sequence[str] | None = None,
    ) -> analysis.Diff:
        """The passages added, removed or reworded between two files. Moves and page furniture do not count.

        Args:
            old: The earlier file. With no paths, the two latest filings of `form` are compared.
            new: The later file. By default the same path as `old`, which needs `from_version`.
            section: Only this Item, such as "1A" or "Risk Factors", or this section of a release. With no
                paths, "guidance" compares the two latest releases.
            from_version: The version that holds the earlier file. By default this one.
            form: By default 10-K, or release where guidance is asked for.
            kind: Only changes that are "added", "removed", "figures", "wording" or "dates".
            about: Only changes on this subject, such as "guidance" or "export controls".
        """
        from kit.analysis.diff.pairs import DiffChoice, diff_of

        earlier = (await self._mirror.choose(self.ticker, from_version)).inventory if from_version else None
        choice = DiffChoice(old, new, section, form, kind, about)
        return await diff_of(self._mirror, self._inventory, earlier, choice, analysis.Document)
