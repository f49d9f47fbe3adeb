"""The signed URLs of one pinned version, asked for a page at a time and renewed when they lapse."""

import asyncio
import time
from bisect import bisect_left
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import urljoin

from kit import settings
from kit.client.transport.caller import Caller
from kit.errors import InputError, KitError, NotFoundError, ServerError
from kit.store.file import File
from kit.wire.evidence import ListedFile, SnapshotPage

PAGE_SIZE = 200


@dataclass(eq=False, slots=True)
class SignedLink:
    url: str | None = field(repr=False)
    """None where the server gives no URL for the file."""
    sha256: str
    cursor: str | None
    """Asks again for the page that this came on."""


def transfers_at_once() -> int:
    return settings.whole_number("KIT_CONNECTIONS", 100)


def rewritten(ticker: str, version: str, path: str) -> ServerError:
    return ServerError(
        f"The server's list of {ticker} at {version} has changed at {path}, though a version must never "
        "change. Tell the server's operator. To drop the stored list and take the new one, run "
        f'`kit store remove {ticker} --version "{version}"`.'
    )


def link_to(caller: Caller, file: ListedFile) -> str | None:
    """A link that starts with a slash is on the server's own host."""
    return urljoin(caller.server, file.url) if file.url and file.url.startswith("/") else file.url


class SignedLinks:
    def __init__(self, caller: Caller, ticker: str, version: str) -> None:
        self.ticker = ticker
        self.version = version
        self.paths: Sequence[str] = ()
        """The version's sorted paths, where known."""
        self._caller = caller
        self._links: dict[str, SignedLink] = {}
        self._asking = asyncio.Lock()
        self._failure: tuple[float, KitError] | None = None

    def learn(self, page: SnapshotPage, cursor: str | None) -> None:
        for file in page.files:
            self._links[file.path] = SignedLink(link_to(self._caller, file), file.sha256, cursor)

    async def get(self, file: File, *, lapsed: SignedLink | None = None) -> SignedLink:
        """The file's link, other than `lapsed`. One call to the server serves all who wait on that page."""
        if self._links.get(file.path, lapsed) is lapsed:
            since = time.monotonic()
            async with self._asking:
                if self._links.get(file.path, lapsed) is lapsed:
                    if self._failure and self._failure[0] > since:
                        raise self._failure[1].with_traceback(None)
                    try:
                        await self._find(file, lapsed)
                    except KitError as error:
                        self._failure = (time.monotonic(), error)
                        raise
        if (link := self._links[file.path]).sha256 != file.sha256:
            raise rewritten(self.ticker, self.version, file.path)
        return link

    async def _find(self, file: File, lapsed: SignedLink | None) -> None:
        # A cursor is the last path of the page before, so the page can be asked for without a walk.
        position = bisect_left(self.paths, file.path) // PAGE_SIZE * PAGE_SIZE
        cursor = lapsed.cursor if lapsed else self.paths[position - 1] if position else None
        if cursor:
            with suppress(InputError, NotFoundError, ServerError):
                if await self._walk(file, cursor):
                    return
        if not await self._walk(file, None):
            raise rewritten(self.ticker, self.version, file.path)

    async def _walk(self, file: File, cursor: str | None) -> bool:
        async for page in self._caller.pages(
            SnapshotPage,
            "evidence_snapshot",
            "version",
            ticker=self.ticker,
            version=self.version,
            download=True,
            cursor=cursor,
            limit=PAGE_SIZE,
        ):
            self.learn(page, cursor)
            if any(listed.path == file.path for listed in page.files):
                return True
            cursor = page.next_cursor
        return False
