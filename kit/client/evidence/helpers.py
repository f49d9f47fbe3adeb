"""`client.evidence`: pinning snapshots, downloading and comparing them, and adding local files."""

import asyncio
import os
from collections.abc import Iterable, Sequence
from datetime import date

from kit import analysis
from kit.analysis.filings import path_or_prefix
from kit.analysis.filings.choosing import FileFilter
from kit.analysis.search import DEFAULT_CONTEXT
from kit.client.download.links import PAGE_SIZE
from kit.client.download.report import DownloadReport
from kit.client.evidence.adding import listed_paths, with_pin
from kit.client.evidence.lock import Pin, Pinned
from kit.client.evidence.matches import Matches, joined
from kit.client.evidence.mirror import Mirror
from kit.client.evidence.on_server import OnServer
from kit.client.evidence.portfolio import Portfolio
from kit.client.evidence.results import Changes
from kit.client.evidence.searching import PhraseSearch
from kit.client.evidence.snapshot import Snapshot
from kit.client.evidence.snapshot_files import SnapshotFiles
from kit.client.transport.loop import gather, helper, on_loop
from kit.errors import InputError, NotFoundError
from kit.store import intake
from kit.store.names import LOCAL, clean_ticker
from kit.wire.evidence import ChangesPage


class EvidenceClient:
    """Snapshots, and whatever spans several companies or versions."""

    def __init__(self, mirror: Mirror) -> None:
        self._mirror = mirror
        self._portfolio = Portfolio(mirror)

    @helper("Listing files")
    async def snapshot(self, ticker: str, version: str | None = None) -> Snapshot:
        """Pin a ticker's evidence: at the given version, else the lock file's, else the current one."""
        return Snapshot(self._mirror, await self._mirror.choose(clean_ticker(ticker), version))

    @helper("Pinning")
    async def pin(self, tickers: str | Sequence[str], *, version: str | None = None) -> Pinned:
        """Write the tickers' current versions, or `version`, to the lock file: all of them, or none."""
        wanted = _several(tickers, version)
        lock = self._mirror.lock
        resolved = await gather(*(self._mirror.resolve(ticker, version) for ticker in wanted))
        versions = {inventory.ticker: inventory.version for inventory, _ in resolved}
        before = await asyncio.to_thread(lock.record, versions, update=True)
        rows = (Pin(ticker, new, lock.server, before.get(ticker)) for ticker, new in versions.items())
        return Pinned(lock.path, rows)

    @helper("Downloading")
    async def download(
        self,
        tickers: str | Sequence[str],
        to: str | os.PathLike[str] | None = None,
        *,
        version: str | None = None,
        path: str | None = None,
        prefix: str | None = None,
        overwrite: bool = False,
        dry_run: bool = False,
    ) -> DownloadReport:
        """Download several tickers through one pool, as `Snapshot.download` does one."""
        from kit.client.download.job import Download

        prefix = path_or_prefix(path, prefix)
        job = Download(self._mirror, to, prefix=prefix, overwrite=overwrite, dry_run=dry_run)
        return await job.run(dict.fromkeys(_several(tickers, version), version))

    @helper("Searching")
    async def search(
        self,
        tickers: str | Sequence[str],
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
        """Search several tickers at once: a list, or "NVDA,AMD". The options are `Snapshot.search`'s.

        A ticker that has no such file is named in `skipped`. If none has one, that is an error.
        """
        asked = PhraseSearch(phrase, limit, context_chars, whole_words, server_side)
        prefix, wanted = path_or_prefix(path, prefix), FileFilter(form, year, quarter)

        async def search_one(ticker: str) -> Matches | NotFoundError:
            resolved = await self._mirror.choose(ticker, None)
            try:
                return await asked.run(
                    SnapshotFiles(self._mirror, resolved.inventory), prefix, wanted, resolved.remarks
                )
            except NotFoundError as error:
                return error

        names = _several(tickers)
        return joined(dict(zip(names, await gather(*map(search_one, names)), strict=True)))

    @helper("Screening")
    async def screen(
        self,
        query: str,
        tickers: str | Sequence[str] | None = None,
        *,
        section: str | None = None,
        path: str | None = None,
        prefix: str | None = None,
        form: str | None = None,
        year: int | None = None,
        quarter: int | None = None,
        limit: int | None = None,
    ) -> "analysis.Screen":
        """Find whole words and phrases in every company's files. `.counts()` gives tickers by years.

        A ticker that fails is named in `skipped`. If all fail, that is an error.

        Args:
            query: Words, "phrases" and starts*, joined by OR, AND, NOT or NEAR/5, with brackets.
            tickers: A list, or "NVDA,AMD". By default all.
            section: Only this Item, such as "1A" or "Risk Factors", or this section of a release.
            limit: List at most this many hits. All are still counted.
        """
        from kit.analysis.screening.screener import checked_screen, screen_files

        checked_screen(query, section, limit)
        prefix, wanted = path_or_prefix(path, prefix), FileFilter(form, year, quarter)
        named, on_server = None if tickers is None else _several(tickers), OnServer(self._mirror)
        if (found := await on_server.screen(named, prefix, wanted, query, limit, section)) is not None:
            return found
        names, remarks = await self._portfolio.every_ticker() if named is None else (named, [])
        chosen = await self._portfolio.choose(names, prefix, wanted)
        return await asyncio.to_thread(
            screen_files,
            self._mirror.store,
            chosen.companies,
            query,
            section=section,
            limit=limit,
            failed=chosen.failed,
            remarks=[*remarks, *chosen.remarks],
        )

    @helper("Retrieving")
    async def retrieve(
        self,
        tickers: str | Sequence[str],
        question: str,
        limit: int | None = None,
        *,
        section: str | None = None,
        path: str | None = None,
        prefix: str | None = None,
        form: str | None = None,
        year: int | None = None,
        quarter: int | None = None,
    ) -> "analysis.Passages":
        """Ask several companies' files one question. The options are `Snapshot.retrieve`'s.

        A ticker that fails is named in `skipped`. If all fail, that is an error.

        Args:
            limit: How many passages in all. The companies take turns. By default three for each.
        """
        from kit.analysis.retrieval.retriever import check_question, retrieve_files

        check_question(question, limit, section)
        prefix, wanted = path_or_prefix(path, prefix), FileFilter(form, year, quarter)
        names, on_server = _several(tickers), OnServer(self._mirror)
        if (found := await on_server.retrieve(names, prefix, wanted, question, limit, section)) is not None:
            return found
        chosen = await self._portfolio.choose(names, prefix, wanted)
        return await asyncio.to_thread(
            retrieve_files,
            self._mirror.store,
            chosen.companies,
            question,
            limit,
            section=section,
            failed=chosen.failed,
            remarks=chosen.remarks,
        )

    @helper("Comparing")
    async def compare(
        self,
        tickers: str | Sequence[str],
        metrics: str | Sequence[str],
        period: str | int | date | None = None,
    ) -> "analysis.Comparison":
        """Several companies' standard figures, a row for each. An empty cell has its reason.

        A ticker that fails is named in `skipped`. If all fail, that is an error.

        Args:
            period: "FY2025", "Q2 FY2025" or "TTM", in each company's calendar. By default its latest year.
        """
        from kit.client.evidence import comparing

        return await comparing.compare(self._mirror, _listed(tickers), metrics, period)

    @helper("Listing changes")
    async def changes(self, ticker: str, from_version: str, to_version: str | None = None) -> Changes:
        """The files added, removed or modified since `from_version`, up to the server's current version."""
        ticker = clean_ticker(ticker)
        pages = self._mirror.caller.pages(
            ChangesPage,
            "evidence_changes",
            "to_version",
            ticker=ticker,
            from_version=from_version,
            to_version=to_version,
            limit=PAGE_SIZE,
        )
        stale = self._mirror.caller.in_process and self._mirror.catalog.origin != LOCAL and not to_version
        return Changes(ticker, from_version, [page async for page in pages], stale=stale)

    @on_loop
    async def _on_server(self) -> list[tuple[str, str, int, int]] | None:
        return await OnServer(self._mirror).holdings()

    @helper("Listing versions")
    async def versions(self, ticker: str) -> list[str]:
        """The versions that the store holds from this server, oldest first. No tool lists a server's own."""
        stored = await self._mirror.store.run(self._mirror.catalog.versions, ticker)
        return stored or [(await self.snapshot(ticker)).version]

    @helper("Adding")
    async def add(
        self,
        ticker: str,
        *paths: str | os.PathLike[str] | Iterable[str | os.PathLike[str]],
        path: str | None = None,
        prefix: str | None = None,
        replace: bool = False,
    ) -> intake.Added:
        """Add files and folders to the ticker's current snapshot, optionally in the folder `path`.

        On a team's server it needs the full token, and sends only the bytes that the server lacks.
        """
        mirror, prefix = self._mirror, path_or_prefix(path, prefix)
        pins, ticker = mirror.lock.pins(), clean_ticker(ticker)
        sources = listed_paths(paths)
        if mirror.catalog.origin == LOCAL:
            added = await asyncio.to_thread(
                intake.add, mirror.store, ticker, sources, prefix=prefix, replace=replace
            )
        else:
            from kit.client.evidence import uploading

            added = await uploading.add(mirror, ticker, sources, prefix=prefix, replace=replace)
        return mirror.caller.with_caveat(with_pin(added, pins))


def _listed(tickers: str | Sequence[str]) -> list[str]:
    words = [tickers] if isinstance(tickers, str) else tickers
    names = (name for word in words for name in (word.split(",") if isinstance(word, str) else [word]))
    if not (listed := [name for name in names if str(name).strip()]):
        raise InputError("Name at least one ticker.")
    return listed


def _several(tickers: str | Sequence[str], version: str | None = None) -> list[str]:
    wanted = list(dict.fromkeys(map(clean_ticker, _listed(tickers))))
    if version and len(wanted) > 1:
        raise InputError("A version belongs to one ticker. Name only that one, or use a lock file.")
    return wanted
