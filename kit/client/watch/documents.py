"""The memos, notebooks, workbooks and wiki pages that a watch reads."""

import asyncio
import os
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

from kit.analysis.export.excel.checking import read_workbook, verify_cells
from kit.analysis.export.excel.finding import CitedCells
from kit.analysis.memos import checking
from kit.analysis.memos.expanding import expand
from kit.analysis.memos.memo import Memo
from kit.analysis.memos.sources import Sources
from kit.analysis.memos.verdict import Verdict
from kit.analysis.quoting.locator import LOCATOR
from kit.analysis.quoting.short import SHORT_LOCATOR
from kit.client.evidence.mirror import Mirror
from kit.client.evidence.on_server import OnServer
from kit.client.evidence.sources import ServerSources
from kit.client.evidence.verifying import WORKBOOKS
from kit.errors import InputError, KitError, NotFoundError
from kit.store.names import clean_ticker
from kit.wiki.shelf import shelf_of
from kit.wire.evidence import Skipped
from kit.wire.wiki import WikiPageReply

SUFFIXES = (".md", ".markdown", ".ipynb", *WORKBOOKS)
WIKI = "wiki:"
_NOT_THE_USERS = ("node_modules", "__pycache__", "site-packages")


@dataclass
class Watched:
    key: str
    """The same from any working folder."""
    name: str
    content: Memo | CitedCells
    subject: str | None = None
    """The ticker of a wiki page."""

    @property
    def citations(self) -> list[str]:
        """For each, the text that holds its locators."""
        if isinstance(content := self.content, Memo):
            return [" ".join([link.locator, *link.definitions.values()]) for link in content.links]
        return [note.citation for note in (*content.cited.values(), *content.listed.values())]

    async def verify(self, sources: Sources) -> Verdict:
        if isinstance(self.content, Memo):
            return await checking.verify(self.content, sources, suggesting=False)
        return await verify_cells(self.name, self.content, sources)

    def cited_versions(self) -> dict[str, set[str]]:
        """By ticker. A short locator names no version."""
        versions: dict[str, set[str]] = {}
        for text in self.citations:
            for found in (*LOCATOR.finditer(text), *SHORT_LOCATOR.finditer(text)):
                with suppress(InputError):
                    own = versions.setdefault(clean_ticker(unquote(found["ticker"])), set())
                    own.update(map(unquote, filter(None, [found.groupdict().get("version")])))
        return versions


def read_files(
    paths: Sequence[Path], home: Path, problems: list[Skipped], remarks: list[str]
) -> list[Watched]:
    """Each once, however often it is named."""
    found: dict[str, Path] = {}
    for path in paths:
        for file in _under(path, home, problems) if os.path.isdir(path) else [path]:  # noqa: PTH112
            found.setdefault(os.path.realpath(file), file)
    watched = []
    for key, file in found.items():
        is_workbook = file.suffix.lower() in WORKBOOKS
        try:
            watched.append(Watched(key, str(file), read_workbook(file) if is_workbook else Memo.read(file)))
        except KitError as error:
            # A folder may hold any workbook, such as one with a password, and that must not fail every run.
            if is_workbook and file not in paths:
                remarks.append(f"Not watched: {error}")
            else:
                problems.append(Skipped(path=str(file), reason=str(error)))
    return watched


def _under(folder: Path, home: Path, problems: list[Skipped]) -> Iterator[Path]:
    """Editors and Jupyter keep copies in hidden folders, and the kit's home holds evidence."""

    def refused(error: OSError) -> None:
        problems.append(Skipped(path=str(error.filename), reason=f"Could not list it: {error.strerror}."))

    for parent, folders, names in os.walk(folder, onerror=refused):
        own = (name for name in folders if name[0] != "." and name not in _NOT_THE_USERS)
        folders[:] = sorted(name for name in own if Path(parent, name).resolve() != home.resolve())
        files = (Path(parent, name) for name in sorted(names) if name[0] not in ".~#")
        yield from (file for file in files if file.suffix.lower() in SUFFIXES and not file.is_fifo())


async def read_pages(mirror: Mirror, tickers: Collection[str], problems: list[Skipped]) -> list[Watched]:
    """Every page of the local wiki. Of a server's, those of `tickers` and of its other tickers, if listed."""
    caller = mirror.caller
    if caller.options.offline or not await caller.connection.has("wiki_read"):
        return []
    if caller.in_process:
        tickers = {name[:-3].upper() for name in await asyncio.to_thread(shelf_of(mirror.store).stamps)}
    elif held := await OnServer(mirror).holdings():
        tickers = {*tickers, *(ticker for ticker, *_ in held)}
    pages, sources = [], ServerSources(mirror)
    for ticker in sorted(tickers):
        try:
            reply = await caller.ask(WikiPageReply, "wiki_read", ticker=ticker, full=True)
            pages.append(Watched(WIKI + ticker, WIKI + ticker, await _as_memo(reply, sources), ticker))
        except NotFoundError:
            continue
        except KitError as error:
            problems.append(Skipped(path=WIKI + ticker, reason=str(error)))
    return pages


async def _as_memo(page: WikiPageReply, sources: Sources) -> Memo:
    texts = [("thesis", page.thesis), *(("drivers", driver) for driver in page.drivers), ("body", page.prose)]
    # The empty heading keeps one edge from being read as the context of the next.
    texts += [(f"the edge to {e.ticker}", f"#\n{e.citation}") for e in page.dependencies if e.citation]
    parts = [((await expand(text, sources)).text, f"{name}, ") for name, text in texts if text]
    return await asyncio.to_thread(Memo.of_parts, parts)
