"""A pinned version of one ticker's evidence, and what an analyst does with it."""

from __future__ import annotations

import asyncio
import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import date
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any
from weakref import WeakValueDictionary

from kit import analysis
from kit.analysis import filings
from kit.analysis.figures.names import Dimensions
from kit.analysis.filings.choosing import Choice, FileFilter
from kit.analysis.filings.listing import EVERYTHING, listing_of
from kit.analysis.retrieval import DEFAULT_LIMIT
from kit.analysis.search import DEFAULT_CONTEXT
from kit.client.download.fetch import Resolved
from kit.client.download.report import DownloadReport
from kit.client.evidence import searching
from kit.client.evidence.matches import Matches
from kit.client.evidence.mirror import Mirror
from kit.client.evidence.on_server import OnServer
from kit.client.evidence.results import Files
from kit.client.transport.loop import helper, on_background_loop, on_loop, run_sync
from kit.errors import InputError, KitError
from kit.progress import with_progress
from kit.store.file import File
from kit.wire.evidence import Skipped

if TYPE_CHECKING:
    from kit.analysis.retrieval.index import Index

# The index that each choice of files led to, for as long as it stays open.
_indexes: WeakValueDictionary[tuple[object, ...], Index] = WeakValueDictionary()

# Only the background loop's threads stop when their caller is interrupted.
_in_thread = on_loop(asyncio.to_thread)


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
        self._listing = listing_of(self._inventory, from_kit=mirror.caller.is_kit)
        self._unjudged: dict[tuple[str | None, FileFilter], list[Skipped]] = {}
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
        prefix = filings.path_or_prefix(path, prefix)
        files = self._inventory.under(prefix)
        if next(self._listing.to_read(files, EVERYTHING), None) and not on_background_loop():
            # If the server has gone, the list is still worth showing as it stands.
            with suppress(KitError):
                run_sync(self._described(prefix))
        return Files(self._inventory, self._listing.choose(files, EVERYTHING).files, self.remarks)

    @helper("Reading")
    async def read(self, path: str | File) -> bytes:
        """The whole file's exact bytes, checked against its hash."""
        return await asyncio.to_thread(self._store.blobs.read, await self._named(path))

    @helper("Reading")
    async def document(self, path: str | File) -> analysis.Document:
        """The file as a reader sees it."""
        return await asyncio.to_thread(
            analysis.Document, self._store, self._inventory, await self._named(path)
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

        prefix = filings.path_or_prefix(path, prefix)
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
        if limit is not None and limit < 1:
            raise InputError(f"limit is {limit}. Give 1 or more, or leave it out for every match.")
        if whole_words and server_side:
            raise InputError("A server's own matcher cannot keep to whole words. Leave out server_side.")
        caller, inventory, prefix = self._mirror.caller, self._inventory, filings.path_or_prefix(path, prefix)
        wanted = FileFilter(form, year, quarter)
        if (caller.is_kit or server_side) and not whole_words:
            files, skipped = await self._chosen(prefix, wanted) if wanted else Choice([], [])
            prefixes = [file.path for file in files] if wanted else [prefix]
            pages = searching.on_server(caller, inventory, phrase, prefixes, context_chars)
        else:
            files, skipped = await self._stored(prefix, wanted)
            pages = searching.in_store(self._store, inventory, phrase, files, context_chars, whole_words)
        matches, unread, truncated, inside_words = await searching.collected(
            self._store, inventory, pages, limit
        )
        if server_side and not caller.is_kit:
            matches = await searching.with_citations(self._mirror, inventory, matches)
        return Matches(
            matches,
            phrase,
            {self.ticker: self.version},
            skipped=[*skipped, *unread],
            truncated=truncated,
            server_side=server_side and not caller.is_kit,
            remarks=self.remarks,
            inside_words=inside_words,
            views={self.ticker: partial(searching.view_of, self._store, inventory)},
        )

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
        from kit.analysis.retrieval import retriever

        store, prefix = self._store, filings.path_or_prefix(path, prefix)
        wanted = FileFilter(form, year, quarter)
        choice = (store, self._inventory, prefix, wanted)
        absent: dict[str, str] = {}
        # An open index needs neither the server nor a thread: either hop would take as long as the search.
        index, unjudged = _indexes.get(choice), self._unjudged.get((prefix, wanted)) if wanted else []
        if index is None or unjudged is None:
            from kit.analysis.section_filter import section_name

            retriever.check_question(question, limit, section)
            asked = {"text": question, "limit": limit, "section": section_name(section)}
            if (found := await self._retrieved_on_server(prefix, wanted, asked)) is not None:
                found.remarks += self.remarks
                return found
            files, unjudged = await self._stored(prefix, wanted)
            index, absent = await _in_thread(retriever.prepare, store, files)
            if index.lasting and not absent:
                _indexes[choice], self._unjudged[prefix, wanted] = index, unjudged
        # A section may have to be looked for in every file.
        run = _in_thread if section else store.run
        passages = await run(
            retriever.answer, store, self._inventory, index, question, limit, absent, section
        )
        passages.skipped += unjudged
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
        files, unjudged = await self._stored(filings.path_or_prefix(path, prefix), wanted)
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
        files, unjudged = await self._chosen(filings.path_or_prefix(path, prefix), wanted)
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

        files = (await self._described(path)).files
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

        prefix, wanted = filings.path_or_prefix(path, prefix), FileFilter(form, year, quarter)

        async def of_concept() -> analysis.Series[Any]:
            found = await self.facts(concept, prefix=prefix, form=form, year=year, quarter=quarter)
            return found.series(concept, period=period, unit=unit, dimensions=dimensions)

        if unit or dimensions:
            return await of_concept()
        if found := await asking.unless_standard(self._store, concept, period, of_concept):
            return found
        files = (await self._described(prefix, wanted)).files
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

        files = (await self._described(path)).files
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
        from kit.client.evidence import comparing

        files = (await self._described(path)).files
        return await comparing.breakdown(self._mirror, self._inventory, metric, by, period, files)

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
        files, unjudged = await self._stored(filings.path_or_prefix(path, prefix), wanted)
        found = await asyncio.to_thread(tables_in, self._store, self._inventory, files, decimal)
        found.skipped += unjudged
        found.remarks = [*found.remarks, *self.remarks]
        return found.search(words) if words else found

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

    @on_loop
    async def _retrieved_on_server(
        self, prefix: str | None, wanted: FileFilter, asked: dict[str, Any]
    ) -> analysis.Passages | None:
        """Only where that spares a download."""
        if self._mirror.caller.in_process or all(map(self._store.blobs.has, self._inventory.under(prefix))):
            return None
        return await OnServer(self._mirror).retrieve(
            [f"{self.ticker}@{self.version}"], prefix, wanted, **asked
        )

    async def _named(self, path: str | File) -> File:
        """The file, fetched into the store if it was not there."""
        file = self._inventory.file(path)
        await self._mirror.fetch(self._inventory, [file], asked=True)
        return file

    @on_loop
    async def _stored(self, prefix: str | None, wanted: FileFilter) -> Choice:
        """The chosen files, fetched into the store if they were not there."""
        choice = await self._chosen(prefix, wanted)
        await self._mirror.fetch(self._inventory, choice.files)
        return choice

    @on_loop
    async def _chosen(self, prefix: str | None, wanted: FileFilter) -> Choice:
        """The files under `prefix` that pass. With no filter, none is read to describe it."""
        if not wanted:
            return self._listing.choose(self._inventory.under(prefix), wanted)
        return await self._mirror.chosen(self._inventory, prefix, wanted)

    @helper("Reading files")
    async def _described(self, prefix: str | None, wanted: FileFilter = EVERYTHING) -> Choice:
        """As `_chosen`, for a list that shows each file's kind and period."""
        everything = await self._mirror.chosen(self._inventory, prefix, EVERYTHING)
        return await self._chosen(prefix, wanted) if wanted else everything
