"""All the pages on a shelf, kept in step with outside edits."""

import codecs
import threading
import time
from collections import defaultdict
from collections.abc import Hashable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any

from kit.errors import (
    BucketError,
    ConflictError,
    InputError,
    KitError,
    NotFoundError,
    StoreError,
    UnreadableError,
    nearest,
)
from kit.store.names import clean_ticker
from kit.store.storage import overlapped
from kit.wiki.index import PageIndex
from kit.wiki.page import MAX_PAGE_BYTES, Edge, ParsedPage, name_key, parse_page, revision_of
from kit.wiki.shelf import Shelf, ticker_of

RESCAN_SECONDS = 0.5
SEARCH_RESULTS = 25


def _saved_like(current: bytes, markdown: str) -> bytes:
    """A page keeps the line ends and the byte order mark that its editor gave it."""
    data = markdown.encode(errors="replace")
    if b"\r\n" in current and b"\r" not in data:
        data = data.replace(b"\n", b"\r\n")
    if current.startswith(codecs.BOM_UTF8):
        data = codecs.BOM_UTF8 + data.removeprefix(codecs.BOM_UTF8)
    return data if len(data) <= MAX_PAGE_BYTES else markdown.encode(errors="replace")


class Wiki:
    """A call lists the shelf if the last listing is old. A page is parsed when first needed or changed."""

    def __init__(self, shelf: Shelf) -> None:
        self._shelf = shelf
        self._lock = threading.RLock()
        self._scanned_at = float("-inf")
        self._stamps: dict[str, Hashable] = {}
        self._files: dict[str, list[str]] = {}
        self._unparsed: set[str] = set()
        self._unindexed: set[str] = set()
        self._pages: dict[str, ParsedPage] = {}
        self._broken: dict[str, str] = {}
        self._incoming: dict[str, dict[str, list[Edge]]] = defaultdict(dict)
        self._index = PageIndex()

    def read(self, ticker: str) -> ParsedPage:
        ticker = clean_ticker(ticker)
        with self._up_to_date():
            if ticker in self._unparsed:
                self._take(ticker, self._attempt(ticker))
            if ticker in self._broken:
                raise UnreadableError(self._broken[ticker])
            if ticker not in self._pages:
                raise self._no_page(ticker)
            return self._pages[ticker]

    def neighbors(self, company: str) -> tuple[list[Edge], list[dict[str, str]]]:
        """The edges from and to a ticker or a name, and the broken pages, any of which might hold another."""
        ticker = company.strip().upper()
        with self._up_to_date():
            self._parse_all()
            if ticker not in self._files and not self._incoming.get(ticker):
                ticker = name_key(company)
                if not self._incoming.get(ticker):
                    raise self._no_page(company if " " in company.strip() else clean_ticker(company))
            own = self._pages[ticker].edges if ticker in self._pages else ()
            stated_by_others = self._incoming.get(ticker, {})
            incoming = (
                e for source in sorted(stated_by_others) if source != ticker for e in stated_by_others[source]
            )
            return [*own, *incoming], self._skipped()

    def search(self, query: str) -> dict[str, Any]:
        if not any(character.isalnum() for character in query):
            raise InputError("The query has no words. Give a word or a ticker to look for.")
        with self._up_to_date():
            self._parse_all()
            if not self._files:
                raise NotFoundError("The wiki has no pages yet. Write one with %%wiki TICKER.")
            self._index.update(self._pages, self._unindexed)
            self._unindexed.clear()
            results, more = self._index.search(query, SEARCH_RESULTS)
            for result in results:
                result["name"] = self._pages[result["ticker"]].name
            return {"results": results, "truncated": more, "skipped": self._skipped()}

    def write(self, ticker: str, markdown: str, base_revision: str | None) -> ParsedPage:
        """Save a page, unless that would replace text other than the revision that the writer saw."""
        ticker = clean_ticker(ticker)
        if not markdown.strip():
            raise InputError("The page is empty, so it was not saved. To remove a page, delete its file.")
        try:
            page = parse_page(ticker, markdown.encode(errors="replace"), "The new page")
        except UnreadableError as error:
            raise InputError(f"{error} It was not saved.") from None
        with self._lock:
            while True:
                self._scan()
                name, *twins = self._files.get(ticker, [f"{ticker}.md"])
                if twins:
                    raise ConflictError(self._twins_problem(ticker))
                current = self._shelf.read(name)
                data = _saved_like(current or b"", markdown)
                if current == data:
                    break
                if current is not None:
                    if revision_of(current) != base_revision:
                        raise ConflictError(
                            f"{ticker}'s page is at revision {revision_of(current)}, which you have not "
                            f"read, so nothing was saved. Read it (`kit wiki read {ticker}`), merge, "
                            "and write again. From a new process, pass that revision as the base."
                        )
                    self._shelf.revisions.keep(ticker, current)
                if self._shelf.replace(name, current, data):
                    break
            self._scan()
            self._unparsed.add(ticker)
        return replace(page, revision=revision_of(data))

    def history(self, ticker: str) -> list[str]:
        """The revisions that writes replaced, oldest first."""
        return self._shelf.revisions.of(clean_ticker(ticker))

    def earlier(self, ticker: str, revision: str) -> bytes:
        return self._shelf.revisions.read(clean_ticker(ticker), revision)

    @contextmanager
    def _up_to_date(self) -> Iterator[None]:
        # A write through another replica must show at once. Callers who queue here share one listing.
        since = time.monotonic() - (0 if self._shelf.remote else RESCAN_SECONDS)
        with self._lock:
            if self._scanned_at <= since:
                self._scan()
            yield

    def _scan(self) -> None:
        started = time.monotonic()
        stamps = self._shelf.stamps()
        self._scanned_at = started
        if stamps == self._stamps:
            return
        for name in {name for name, _ in stamps.items() ^ self._stamps.items()}:
            ticker = ticker_of(name)
            files = {*self._files.pop(ticker, ()), name}
            if present := sorted(file for file in files if file in stamps):
                self._files[ticker] = present
            self._unparsed.add(ticker)
        self._stamps = stamps

    def _parse_all(self) -> None:
        tickers = list(self._unparsed)
        loaded = overlapped(self._attempt, tickers, remote=self._shelf.remote)
        for ticker, outcome in zip(tickers, loaded, strict=True):
            self._take(ticker, outcome)

    def _attempt(self, ticker: str) -> ParsedPage | KitError | None:
        """A page's own fault is returned. A bucket that is down is no page's fault."""
        try:
            return self._load(ticker)
        except BucketError:
            raise
        except (UnreadableError, StoreError) as error:
            return error

    def _take(self, ticker: str, outcome: ParsedPage | KitError | None) -> None:
        self._broken.pop(ticker, None)
        if old := self._pages.pop(ticker, None):
            for edge in old.edges:
                self._incoming[edge.target].pop(ticker, None)
        self._unindexed.add(ticker)
        if isinstance(outcome, KitError):
            self._broken[ticker] = str(outcome)
        elif outcome:
            self._pages[ticker] = outcome
            for edge in outcome.edges:
                self._incoming[edge.target].setdefault(ticker, []).append(edge)
        # A file that could not be opened may be readable next time, so it stays on the list.
        if not isinstance(outcome, StoreError):
            self._unparsed.discard(ticker)

    def _load(self, ticker: str) -> ParsedPage | None:
        if ticker not in self._files or ticker == "README":
            return None
        name, *twins = self._files[ticker]
        if twins:
            raise UnreadableError(self._twins_problem(ticker))
        place = self._shelf.describe(name)
        with suppress(InputError):
            if clean_ticker(ticker) == ticker:
                data = self._shelf.read(name)
                return None if data is None else parse_page(ticker, data, place)
        raise UnreadableError(
            f"{place} is not named after a ticker. Rename it, like NVDA.md, or move it out."
        )

    def _twins_problem(self, ticker: str) -> str:
        return f"{' and '.join(map(self._shelf.describe, self._files[ticker]))} are one ticker. Merge them."

    def _skipped(self) -> list[dict[str, str]]:
        return [
            {"path": self._files[ticker][0], "reason": why} for ticker, why in sorted(self._broken.items())
        ]

    def _no_page(self, ticker: str) -> NotFoundError:
        return NotFoundError(f"The wiki has no page for {ticker}. {nearest(ticker, sorted(self._files))}")
