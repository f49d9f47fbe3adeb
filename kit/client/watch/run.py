"""One run of a watch. Its state moves on only once its report is on disk, so a failure loses no news."""

import asyncio
import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from kit.client.evidence.mirror import Mirror
from kit.client.evidence.sources import ServerSources
from kit.client.gather import helpers as gathering
from kit.client.tasks.helpers import TaskClient
from kit.client.watch.claims import claims_of, task_for
from kit.client.watch.documents import WIKI, Watched, read_files, read_pages
from kit.client.watch.filings import filings_of
from kit.client.watch.report import News, WatchReport
from kit.client.watch.state import StateFile, WatchState
from kit.errors import InputError, KitError, NotFoundError
from kit.progress import progress_bar
from kit.store.file import File
from kit.store.inventory import Inventory
from kit.store.storage import write_atomically
from kit.wire.evidence import Skipped

REPORTS_KEPT = 400
Where = str | os.PathLike[str]


async def watch(
    mirror: Mirror,
    board: TaskClient | None,
    paths: Sequence[Where],
    html: Where | None,
    *,
    wiki: bool,
    gather: bool,
) -> WatchReport:
    """Tasks go to `board`, if there is one."""
    if not all(isinstance(path, str | os.PathLike) and os.fspath(path) for path in paths) or not (
        paths or wiki
    ):
        raise InputError("Name the memos, notebooks, workbooks or folders to watch, each by its path.")
    named, page = [Path(path).expanduser() for path in paths], Path(html).expanduser() if html else None
    if page and (page.suffix.lower() not in (".html", ".htm") or page.resolve() in map(Path.resolve, named)):
        raise InputError(
            f"The report is a web page, and must not replace a memo. Give another name than {page}."
        )
    file = StateFile(mirror.store.home, mirror.catalog.origin)
    async with file.locked():
        run = _WatchRun(mirror, board)
        with progress_bar("Watching"):
            state = await asyncio.to_thread(file.load, run.remarks)
            await run.read(named, wiki=wiki)
            await run.mark_starts(state)
            if gather:
                # What the gather brings must still be news if this run gets no further.
                file.save(state)
                await run.gather()
            report = await run.report(state)
        # With no wait from here on, an interrupt cannot come between the report and the state.
        _deliver(report, page, file.folder / "reports")
        file.save(state)
        return mirror.caller.with_caveat(report)


class _WatchRun:
    def __init__(self, mirror: Mirror, board: TaskClient | None) -> None:
        self._mirror, self._board = mirror, board
        # It asks for each list once, so the whole run sees one version of each ticker.
        self._sources = ServerSources(mirror)
        self.remarks: list[str] = []
        self._problems: list[Skipped] = []
        self._documents: list[Watched] = []
        self._cited: dict[str, dict[str, set[str]]] = {}
        self._newest: dict[str, Inventory] = {}
        self._unreached: set[str] = set()

    async def read(self, paths: Sequence[Path], *, wiki: bool) -> None:
        self._add(
            await asyncio.to_thread(read_files, paths, self._mirror.store.home, self._problems, self.remarks)
        )
        try:
            self._add(await read_pages(self._mirror, self._tickers(), self._problems) if wiki else [])
        except KitError as error:
            self._problems.append(Skipped(path="the wiki", reason=str(error)))

    def _add(self, documents: Sequence[Watched]) -> None:
        for document in documents:
            subject: dict[str, set[str]] = {document.subject: set()} if document.subject else {}
            if cited := subject | document.cited_versions():
                self._cited[document.key] = cited
            if cited or document.citations:
                self._documents.append(document)

    def _tickers(self) -> list[str]:
        return sorted({ticker for cited in self._cited.values() for ticker in cited} - self._unreached)

    async def gather(self) -> None:
        cited = {ticker for document in self._documents for ticker in document.cited_versions()}
        for ticker in self._tickers():
            try:
                # A wiki page may be on a company that files nothing.
                if ticker in cited or await self._files_at(ticker, [None]):
                    run = await gathering.gather(self._mirror.caller, ticker, None, False, True)
                    if not run.ok:
                        raise KitError(" ".join(run._why_not_ok()))
            except KitError as error:
                self._problems.append(Skipped(path=f"the gather of {ticker}", reason=str(error)))

    async def report(self, state: WatchState) -> WatchReport:
        filings: list[News] = []
        claims: list[News] = []
        with progress_bar("Watching", total=len(self._tickers()) + len(self._documents), unit="step") as bar:
            for ticker in self._tickers():
                try:
                    filings += await self._filings(ticker, state)
                except KitError as error:
                    self._fail(ticker, error)
                bar.update()
            for document in self._documents:
                claims += await self._claims(document, state)
                bar.update()
        remarks = dict.fromkeys(self.remarks)
        return WatchReport([*claims, *filings], len(self._documents), self._problems, remarks)

    async def _filings(self, ticker: str, state: WatchState) -> list[News]:
        try:
            newest = self._newest[ticker] = await self._sources.inventory(ticker, None)
        except NotFoundError:
            # Its citations say so themselves.
            return []
        seen = state.seen(ticker, self._deciding(ticker))
        items = await filings_of(self._sources, newest, seen or (), self.remarks)
        state.note(ticker, self._citing(ticker), newest.files)
        return items

    def _citing(self, ticker: str) -> list[str]:
        return [key for key, cited in self._cited.items() if ticker in cited]

    def _deciding(self, ticker: str) -> list[str]:
        """Every watch reads the wiki, so its pages must not use up the news of another watch's memos."""
        return [key for key in self._citing(ticker) if not key.startswith(WIKI)] or self._citing(ticker)

    async def mark_starts(self, state: WatchState) -> None:
        """For a ticker's first run, the news starts after the cited versions, or else from now on."""
        for ticker in self._tickers():
            if state.seen(ticker, keys := self._deciding(ticker)) is None:
                try:
                    cited = {version for key in keys for version in self._cited[key][ticker]}
                    files = await self._files_at(ticker, cited) or await self._files_at(ticker, [None])
                    state.note(ticker, keys, files)
                except KitError as error:
                    self._fail(ticker, error)

    async def _files_at(self, ticker: str, versions: Iterable[str | None]) -> list[File]:
        files = []
        for version in versions:
            with suppress(NotFoundError, InputError):
                files += (await self._mirror.resolve(ticker, version)).inventory.files
        return files

    def _fail(self, ticker: str, error: KitError) -> None:
        self._unreached.add(ticker)
        self._problems.append(Skipped(path=ticker, reason=str(error)))

    async def _claims(self, document: Watched, state: WatchState) -> list[News]:
        items, own, tickers = [], state.of(document.key), self._cited.get(document.key, {})
        try:
            verdict = await document.verify(self._sources)
            self.remarks += verdict.remarks
            items = claims_of(document, verdict, own, unsure=not self._unreached.isdisjoint(tickers))
            if self._board:
                stale = [item for item in items if item.kind == "stale"]
                pins = {ticker: self._newest[ticker].version for ticker in tickers if ticker in self._newest}
                items += filter(None, [await task_for(document, stale, own, self._board, pins)])
        except KitError as error:
            self._problems.append(Skipped(path=document.name, reason=str(error)))
        return items


def _deliver(report: WatchReport, page: Path | None, kept: Path) -> None:
    """News is also kept in the kit's home, since the next run writes over `page`."""
    data = report.to_html().encode(errors="replace")
    if page:
        write_atomically(page, data)
    if len(report):
        report.page = kept / f"{datetime.now(UTC):%Y-%m-%d-%H%M%S-%f}.html"
        write_atomically(report.page, data)
        for old in sorted(kept.glob("*.html"))[:-REPORTS_KEPT]:
            with suppress(OSError):
                old.unlink()
    report.page = page or report.page
