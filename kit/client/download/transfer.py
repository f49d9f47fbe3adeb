"""One file's way from the server into a sink: ranges, retries, renewed links, and chunks as a last resort."""

import asyncio
import base64
import re
import time
from collections.abc import AsyncIterable, Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol
from urllib.request import url2pathname

import httpx

from kit.client.download.hosts import Hosts, HostUnreachableError, LapsedError, transient
from kit.client.download.links import SignedLink, SignedLinks
from kit.client.download.sinks import BUFFER_BYTES, Sink
from kit.client.transport.caller import Caller
from kit.client.transport.loop import gather
from kit.errors import IntegrityError, NotAllowedError, RateLimitError, ServerError
from kit.net.retry import Failure, retrying
from kit.store.blobs import check_arrival
from kit.store.file import File
from kit.wire.evidence import Chunk

STREAMS_PER_FILE = 32
CHUNK_BYTES = 64_000
CHUNKS_AT_ONCE = 16
UNREACHABLE_SECONDS = 60


class TransferEngine(Protocol):
    """What one client's transfers share."""

    caller: Caller
    hosts: Hosts
    read_slots: asyncio.Semaphore
    started_the_server: bool
    unreachable_until: float


class _NoRanges(Exception):
    """The host does not serve the ranges that are asked of it."""


class _NoLink(Exception):
    """There is no URL that works."""


@dataclass(eq=False)
class Transfer:
    _engine: TransferEngine
    _links: SignedLinks
    _file: File
    _sink: Sink
    _advance: Callable[[int], object]
    _ranges: bool = True
    _ranges_work: bool = False
    _answered: asyncio.Event = field(default_factory=asyncio.Event)

    async def run(self) -> None:
        """Fill the sink with bytes that match the file's hash. A mismatch gets one more try, afresh."""
        for last in (False, True):
            try:
                await self._fill()
                check_arrival(self._file, await self._sink.sha256())
                return
            except IntegrityError:
                self._sink.clear()
                self._ranges = False
                if last:
                    raise

    def _gaps(self) -> list[range]:
        return [piece for piece in self._sink.pieces if self._sink.missing(piece)]

    def _wanted(self, piece: range) -> range:
        if self._ranges:
            return self._sink.missing(piece)
        return range(self._file.size if self._gaps() else 0)

    def _write(self, offset: int, data: bytes) -> None:
        self._sink.write(offset, data)
        self._advance(len(data))

    async def _fill(self) -> None:
        with suppress(_NoLink):
            if self._ranges:
                with suppress(_NoRanges):
                    await self._in_ranges()
                    return
                self._ranges = False
            await self._persist(range(self._file.size))
        if gaps := self._gaps():
            await gather(*map(self._in_chunks, gaps), limit=2)

    async def _in_ranges(self) -> None:
        async def after_the_first(piece: range) -> None:
            await self._answered.wait()
            await self._persist(piece)

        # One request goes ahead, so that a host that ignores ranges sends the file only once.
        if gaps := self._gaps():
            await gather(self._persist(gaps[0]), *map(after_the_first, gaps[1:]), limit=STREAMS_PER_FILE)

    async def _persist(self, piece: range) -> None:
        """Get a piece, or without ranges the whole file, trying again for as long as that gains ground."""
        hosts = self._engine.hosts
        lapsed: SignedLink | None = None

        async def attempt() -> None:
            nonlocal lapsed
            if not (wanted := self._wanted(piece)):
                return
            link = await self._links.get(self._file, lapsed=lapsed)
            if not link.url or self._engine.unreachable_until > time.monotonic():
                raise _NoLink
            served = hosts.served
            try:
                await self._get(link.url, wanted)
            except Failure as failure:
                gained = self._ranges and len(self._sink.missing(piece)) < len(wanted)
                if gained or (failure.kind is LapsedError and not lapsed):
                    failure.retry_after = 0
                # While others are getting through, this one's turn will come.
                crowded_out = failure.kind in (RateLimitError, LapsedError) and hosts.served > served
                failure.made_progress = gained or crowded_out
                lapsed = link if failure.kind is LapsedError else None
                raise

        try:
            await retrying(attempt)
        except HostUnreachableError:
            if not hosts.served:
                self._engine.unreachable_until = time.monotonic() + UNREACHABLE_SECONDS
            raise _NoLink from None

    async def _get(self, url: str, wanted: range) -> None:
        size = self._file.size
        if url[:5].lower() == "file:":
            await self._copy(url, wanted)
            return
        whole = len(wanted) == size
        headers = {} if whole else {"Range": f"bytes={wanted.start}-{wanted.stop - 1}"}
        async with self._engine.hosts.get(url, headers) as response:
            encoded = response.headers.get("content-encoding", "identity") != "identity"
            if whole and response.status_code == 416:
                raise transient("The download host answered 416 to a plain request.")
            if whole or (response.status_code == 200 and not self._ranges_work):
                self._ranges &= whole
                wanted = range(size)
                self._sink.clear()
            elif encoded or not _starts_at(response, wanted.start):
                raise _NoRanges
            else:
                self._ranges_work = True
                self._answered.set()
            # A file that is itself compressed may be labelled so, and then its length is the listed one.
            decode = encoded and response.headers.get("content-length") != str(size)
            assert isinstance(response.stream, httpx.AsyncByteStream)
            await self._pour(response.aiter_bytes() if decode else response.stream, wanted)
        self._answered.set()

    async def _pour(self, body: AsyncIterable[bytes], wanted: range) -> None:
        offset, held, received = wanted.start, [], wanted.start
        try:
            async for chunk in body:
                if received + len(chunk) > wanted.stop:
                    if len(wanted) < self._file.size:
                        raise _NoRanges
                    raise IntegrityError(
                        f"{self._file.path} is longer than the {self._file.size:,} bytes that its snapshot "
                        "lists. It was not kept. Try again, then tell the server's operator."
                    )
                held.append(chunk)
                received += len(chunk)
                if received - offset >= BUFFER_BYTES:
                    data, held = b"".join(held), []
                    self._write(offset, data)
                    offset = received
        finally:
            if held:
                self._write(offset, b"".join(held))
        if received < wanted.stop:
            raise transient(f"The transfer ended after {received:,} of {self._file.size:,} bytes.")

    async def _copy(self, url: str, wanted: range) -> None:
        if not self._engine.started_the_server:
            raise NotAllowedError(
                "The server gave a file: link, which is followed only from a server that the kit started "
                "itself. Tell the server's operator."
            )
        path = Path(url2pathname(re.sub(r"^file:(//(localhost)?(?=/))?", "", url, flags=re.IGNORECASE)))
        try:
            # A server in a container, or behind ssh, names files that this machine does not have.
            if not path.is_file():
                raise _NoLink
            if len(wanted) == self._file.size:
                self._sink.clear()
            with path.open("rb") as source:
                source.seek(wanted.start)
                for offset in wanted[::BUFFER_BYTES]:
                    if not (data := source.read(min(BUFFER_BYTES, wanted.stop - offset))):
                        raise _NoLink
                    self._write(offset, data)
                    await asyncio.sleep(0)
        except OSError:
            raise _NoLink from None
        self._answered.set()

    async def _in_chunks(self, piece: range) -> None:
        while wanted := self._sink.missing(piece)[: CHUNK_BYTES * CHUNKS_AT_ONCE]:
            stretches = [wanted[at : at + CHUNK_BYTES] for at in range(0, len(wanted), CHUNK_BYTES)]
            self._write(
                wanted.start, b"".join(await gather(*map(self._read, stretches), limit=CHUNKS_AT_ONCE))
            )

    async def _read(self, wanted: range) -> bytes:
        data = b""
        while len(data) < len(wanted):
            async with self._engine.read_slots:
                chunk = await self._engine.caller.ask(
                    Chunk,
                    "evidence_read",
                    ticker=self._links.ticker,
                    version=self._links.version,
                    path=self._file.path,
                    start=wanted.start + len(data),
                    max_bytes=len(wanted) - len(data),
                )
            more = b""
            with suppress(ValueError):
                more = base64.b64decode(chunk.base64)
            if not more:
                raise ServerError(
                    f"evidence_read gave no bytes of {self._file.path} at {wanted.start + len(data):,} of "
                    f"{self._file.size:,}. Try again, then tell the server's operator."
                )
            data += more
        return data[: len(wanted)]


def _starts_at(response: httpx.Response, start: int) -> bool:
    return response.status_code == 206 and response.headers.get("content-range", "").startswith(
        f"bytes {start}-"
    )
