"""Adding files to a team's server. kit/wire/uploads.py gives the exchange."""

import asyncio
import hashlib
import os
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import aclosing
from pathlib import Path

from kit.client.evidence.mirror import Mirror
from kit.client.transport.caller import Caller
from kit.client.transport.http import Url
from kit.client.transport.loop import gather
from kit.client.transport.uploads import UploadHttp
from kit.errors import InputError, IntegrityError, NotAllowedError, ServerError
from kit.progress import progress_bar
from kit.store import intake
from kit.store.file import File
from kit.wire.uploads import MAX_FILES, AddRequest, FileToUpload

FILES_AT_ONCE = 4
# A clean-up on the server may take bytes that were sent over an hour ago, and are not yet listed.
MOST_ROUNDS = 4


async def add(
    mirror: Mirror,
    ticker: str,
    sources: Sequence[str | os.PathLike[str]],
    *,
    prefix: str | None,
    replace: bool,
) -> intake.Added:
    server = _server_of(mirror.caller)
    found, skipped = await asyncio.to_thread(intake.files_to_add, sources, prefix, avoid=mirror.store.home)
    if len(found) > MAX_FILES:
        raise InputError(
            f"A server takes {MAX_FILES:,} files in one add, not {len(found):,}. Add them in parts."
        )
    files, origins = await asyncio.to_thread(_hashed, found)
    async with aclosing(UploadHttp(server)) as http:
        for turn in range(MOST_ROUNDS):
            asked = AddRequest(ticker=ticker, files=files, replace=replace, check_stored=turn == 0)
            reply = await http.post(asked.model_dump_json().encode())
            if reply.version:
                return intake.Added(ticker, reply.version, reply.files + skipped)
            await _send(http, ticker, [origins[sha256] for sha256 in reply.missing if sha256 in origins])
    raise ServerError(
        "The server goes on asking for files that it was sent, so nothing was added. Tell its operator: "
        "replicas must share one store."
    )


def _server_of(caller: Caller) -> Url:
    if isinstance(endpoint := caller.connection.endpoint, Url) and caller.is_kit:
        return endpoint
    if caller.in_process:
        raise NotAllowedError(
            f"Offline, nothing can be added to {caller.server}. Go online, or use --server local."
        )
    raise NotAllowedError(
        f"Files can be added only to the local store or to a `kit serve --http`, and {caller.server} is "
        "neither. Nothing was sent. Use --server local."
    )


def _hashed(found: Sequence[tuple[str, Path]]) -> tuple[list[FileToUpload], dict[str, tuple[File, Path]]]:
    """The files to list, and where each hash's bytes are."""
    incoming: dict[str, File] = {}
    origins = {}
    with progress_bar("Hashing", unit="B") as bar:
        for path, source in found:
            digest, size = hashlib.sha256(), 0
            for chunk in intake.read_chunks(source):
                digest.update(chunk)
                size += len(chunk)
                bar.update(len(chunk))
            intake.take_in(incoming, file := File(path=path, size=size, sha256=digest.hexdigest()))
            origins[file.sha256] = file, source
    return [FileToUpload(path=f.path, size=f.size, sha256=f.sha256) for f in incoming.values()], origins


async def _send(http: UploadHttp, ticker: str, files: Sequence[tuple[File, Path]]) -> None:
    with progress_bar(f"Sending {ticker}", total=sum(file.size for file, _ in files), unit="B") as bar:

        async def send(file: File, source: Path) -> None:
            try:
                await http.put(file.sha256, file.size, lambda: _content(file, source, bar.update))
            except IntegrityError:
                raise IntegrityError(
                    f"{source} changed while it was being added, or on its way. Nothing was added. Try again."
                ) from None

        await gather(*(send(*entry) for entry in files), limit=FILES_AT_ONCE)


async def _content(file: File, source: Path, on_sent: Callable[[int], object]) -> AsyncIterator[bytes]:
    chunks, left = intake.read_chunks(source), file.size
    while left and (chunk := (await asyncio.to_thread(next, chunks, b""))[:left]):
        left -= len(chunk)
        yield chunk
        on_sent(len(chunk))
    if left:
        raise IntegrityError
