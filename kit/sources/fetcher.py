"""Polite downloads from one origin: paced, retried, and never an error page."""

import asyncio
from tempfile import SpooledTemporaryFile
from typing import IO

from kit.connections import Connection, Session, Stream
from kit.errors import KitError, RateLimitError, ServerError, ServerTimeoutError, UnreachableError
from kit.net.transport import retry_after
from kit.sources.error_pages import HEAD_BYTES, why_not_evidence
from kit.sources.pace import LONGEST_PAUSE, Pace
from kit.sources.source import Visit
from kit.store.storage import disk_errors

BACKOFF_SECONDS = (0.5, 1.5, 4.0)
MAX_FILE_BYTES = 500_000_000
IN_MEMORY_BYTES = 8_000_000
# After this many files in a row have used up their retries, the server is down, and is left alone.
MAX_OUTAGES = 3


class Absent(ServerError):
    """The server has nothing at that address."""


class _Busy(ServerError):
    """A reply that is worth asking for again."""

    def __init__(self, reply: Stream) -> None:
        self.rate_limited = reply.status_code == 429
        self.retry_after = retry_after(reply.headers.get("retry-after", "")) or 0
        super().__init__(f"{reply.url} answered {reply.status_code}, also when asked again. Gather later.")


class Fetcher:
    from_edgar = False

    def __init__(self, visit: Visit, connection: Connection, pace: Pace | None = None) -> None:
        self.origin = connection.origin
        self._session = Session(connection)
        visit.cleanup.push_async_exit(self._session)
        self._scratch = visit.store.blobs.scratch
        self._pace = pace
        self._outages = 0
        self._halted: KitError | None = None

    async def open(self, reference: str, path: str) -> IO[bytes]:
        """The whole document at `reference`, which should be of the kind that `path` names."""
        for backoff in (*BACKOFF_SECONDS, None):
            await self._turn()
            try:
                body = await self._download(reference, path)
            except (_Busy, UnreachableError, ServerTimeoutError) as error:
                await self._back_off(error, backoff)
            else:
                break
        self._outages = 0
        return body

    async def read(self, reference: str) -> bytes:
        with await self.open(reference, reference) as body:
            return body.read()

    def halt(self, error: KitError) -> KitError:
        """Send nothing more: every later request fails with `error`."""
        self._halted = error
        return error

    def refusal(self, reply: Stream) -> KitError:
        remedy = (
            "It may need a credential, or a fresh link" if reply.status_code in (401, 403) else "Check it"
        )
        kind = Absent if reply.status_code == 404 else ServerError
        return kind(f"{reply.url} answered {reply.status_code}. {remedy}, then gather again.")

    def error_page(self, reply: Stream, what: str) -> KitError:
        return ServerError(f"{reply.url} sent {what}, which was not stored. Check the address in a browser.")

    async def _turn(self) -> None:
        if self._pace and not self._halted:
            await self._pace.turn()
        if self._halted:
            raise self._halted

    async def _back_off(self, error: KitError, backoff: float | None) -> None:
        """Wait before the next try, or raise if there is to be none."""
        asked = error.retry_after if isinstance(error, _Busy) else 0
        rate_limited = isinstance(error, _Busy) and error.rate_limited
        if asked > LONGEST_PAUSE or (rate_limited and backoff is None):
            when = f"in {asked:,.0f} s" if asked > LONGEST_PAUSE else "in ten minutes"
            raise self.halt(RateLimitError(f"{self.origin} asked for fewer requests. Gather again {when}."))
        if backoff is None:
            self._outages += 1
            raise self.halt(error) if self._outages >= MAX_OUTAGES else error
        if self._pace and (rate_limited or asked):
            self._pace.pause(max(backoff, asked))
        else:
            await asyncio.sleep(max(backoff, asked))

    async def _download(self, reference: str, path: str) -> IO[bytes]:
        async with self._session.stream(reference) as reply:
            if reply.status_code in (408, 429) or reply.status_code >= 500:
                raise _Busy(reply)
            if reply.status_code != 200:
                raise self.refusal(reply)
            body = SpooledTemporaryFile(IN_MEMORY_BYTES, dir=str(self._scratch))  # noqa: SIM115
            try:
                with disk_errors(f"write to {self._scratch}"):
                    self._scratch.mkdir(exist_ok=True)
                    async for chunk in reply.chunks():
                        body.write(chunk)
                    body.seek(0)
                    if what := why_not_evidence(path, body.read(HEAD_BYTES), from_edgar=self.from_edgar):
                        raise self.error_page(reply, what)
                    body.seek(0)
            except BaseException:
                body.close()
                raise
        return body
