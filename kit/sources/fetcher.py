"""Polite downloads from one origin: paced, retried, and never an error page."""

import asyncio
from tempfile import SpooledTemporaryFile
from typing import IO

from kit.connections import Connection, Session, Stream
from kit.errors import KitError, RateLimitError, ServerError, ServerTimeoutError, UnreachableError
from kit.net.retry import LONGEST_PAUSE_SECONDS, RETRIES, Failure, retry_after, retrying
from kit.sources.as_filed import may_be_injected, without_injection
from kit.sources.error_pages import HEAD_BYTES, why_not_evidence, why_wrong_address
from kit.sources.pace import Pace
from kit.sources.source import Visit
from kit.store.storage import disk_errors

# Other people's sites get longer pauses than the user's own server.
PAUSE_FACTOR = 3
MAX_FILE_BYTES = 500_000_000
IN_MEMORY_BYTES = 8_000_000
# After this many files in a row have used up their retries, the server is down, and is left alone.
MAX_OUTAGES = 3


class Absent(ServerError):
    """The server has nothing at that address."""


class _OutageError(ServerError):
    """The server kept answering that it cannot serve."""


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

        async def attempt() -> IO[bytes]:
            await self._turn()
            try:
                return await self._download(reference, path)
            except (UnreachableError, ServerTimeoutError) as error:
                raise Failure(type(error), str(error), retries=RETRIES) from None

        try:
            body = await retrying(attempt, pause_factor=PAUSE_FACTOR, on_pause=self._hold_back_others)
        except (RateLimitError, _OutageError, UnreachableError, ServerTimeoutError) as error:
            self._outages += 1
            if isinstance(error, RateLimitError) or self._outages >= MAX_OUTAGES:
                self.halt(error)
            raise
        self._outages = 0
        return body

    async def read(self, reference: str) -> bytes:
        with await self.open(reference, reference) as body:
            return body.read()

    def halt(self, error: KitError) -> KitError:
        """Send nothing more: every later request fails with `error`."""
        self._halted = error
        return error

    async def refusal(self, reply: Stream) -> KitError:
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

    def _hold_back_others(self, failure: Failure, seconds: float) -> None:
        if self._pace and (failure.kind is RateLimitError or failure.retry_after):
            self._pace.pause(seconds)

    def _busy(self, reply: Stream) -> Failure:
        asked = retry_after(reply.headers.get("retry-after", ""))
        too_long = asked is not None and asked > LONGEST_PAUSE_SECONDS
        if too_long or reply.status_code == 429:
            cause = f"{self.origin} asked for fewer requests."
            remedy = f"Gather again in {f'{asked:,.0f} s' if too_long else 'ten minutes'}."
            return Failure(RateLimitError, cause, remedy, retries=RETRIES, retry_after=asked)
        cause = f"{reply.url} answered {reply.status_code}."
        return Failure(_OutageError, cause, "Gather later.", retries=RETRIES, retry_after=asked)

    def _inspect(self, body: IO[bytes], reference: str, path: str, answered: str) -> str | None:
        """Why `body` is not the document. If it is, it is left as it was filed."""
        body.seek(0)
        if may_be_injected(answered):
            filed = without_injection(body.read())
            body.seek(0)
            body.write(filed)
            body.truncate()
            body.seek(0)
        head = body.read(HEAD_BYTES)
        return why_not_evidence(path, head, from_edgar=self.from_edgar) or why_wrong_address(
            reference, answered, head
        )

    async def _download(self, reference: str, path: str) -> IO[bytes]:
        async with self._session.stream(reference) as reply:
            if reply.status_code in (408, 429) or reply.status_code >= 500:
                raise self._busy(reply)
            if reply.status_code != 200:
                raise await self.refusal(reply)
            body = SpooledTemporaryFile(IN_MEMORY_BYTES, dir=str(self._scratch))  # noqa: SIM115
            try:
                with disk_errors(f"write to {self._scratch}"):
                    self._scratch.mkdir(exist_ok=True)
                    async for chunk in reply.chunks():
                        body.write(chunk)
                    if what := await asyncio.to_thread(self._inspect, body, reference, path, reply.url):
                        raise self.error_page(reply, what)
                    body.seek(0)
            except BaseException:
                body.close()
                raise
        return body
