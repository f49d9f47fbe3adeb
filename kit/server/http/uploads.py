"""The routes by which a holder of the full token adds files. kit/wire/uploads.py gives the exchange."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import aclosing

from pydantic import ValidationError
from starlette.requests import Request
from starlette.responses import JSONResponse, Response, StreamingResponse
from starlette.types import Receive, Scope, Send

from kit import settings
from kit.display import byte_size
from kit.errors import InputError, IntegrityError, KitError, NotAllowedError, wire_name
from kit.server import adding
from kit.server.http.access import FULL
from kit.server.http.load import Load
from kit.server.http.transports import MAX_REQUEST_BYTES
from kit.server.lanes import UPLOADS, current_lane
from kit.server.patience import Backlog
from kit.server.workspace import Workspace
from kit.store.intake import CHUNK_BYTES
from kit.store.names import LOCAL
from kit.wire.uploads import MAX_FILES, AddReply, AddRequest, FileToUpload

MAX_UPLOAD_MB = 5000
SILENT_SECONDS = 60
BEAT_SECONDS = 1.0
_STATUS = {InputError: 400, IntegrityError: 400, NotAllowedError: 403}


class Uploads:
    def __init__(self, workspace: Workspace, load: Load, role: str) -> None:
        self._workspace, self._load, self._role = workspace, load, role
        self._largest = settings.whole_number("KIT_MAX_UPLOAD_MB", MAX_UPLOAD_MB) * 1_000_000

    async def serve(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        current_lane.set(UPLOADS)
        with self._load.uploads.entered():
            try:
                self._check_allowed()
                response = await (self._store(request) if request.method == "PUT" else self._add(request))
            except KitError as error:
                reply = {"error": str(error), "kind": wire_name(error)}
                response = JSONResponse(reply, _STATUS.get(type(error), 503))
            await response(scope, receive, send)

    def _check_allowed(self) -> None:
        if self._role != FULL:
            raise NotAllowedError(
                "This token may only read, so nothing was added. Use the server's full token."
            )
        if not self._workspace.offers("evidence") or self._workspace.origin != LOCAL:
            raise NotAllowedError(
                "This server takes no files. To allow it, add evidence to `kit serve --tools`."
            )

    def _check_size(self, file: FileToUpload) -> None:
        if file.size > self._largest:
            raise InputError(
                f"{file.path[:200]} has {byte_size(file.size)}, and this server takes "
                f"{byte_size(self._largest)} in a file. Nothing was added. "
                "Split it, or ask the operator to raise KIT_MAX_UPLOAD_MB."
            )

    async def _store(self, request: Request) -> Response:
        """The bytes get their name only once their hash is known to be right."""
        sha256, length = request.path_params["sha256"], request.headers.get("content-length")
        try:
            file = FileToUpload.model_validate({"path": "The file", "size": length, "sha256": sha256})
        except ValidationError:
            raise InputError("Send a file to /uploads/ITS-SHA-256, with a Content-Length.") from None
        self._check_size(file)
        loop, pieces = asyncio.get_running_loop(), _pieces(request, file.size)

        async def next_piece() -> bytes:
            return await anext(pieces, b"")

        def chunks() -> Iterator[bytes]:
            while piece := asyncio.run_coroutine_threadsafe(next_piece(), loop).result():
                yield piece

        def put() -> None:
            blobs = self._workspace.store.blobs
            with blobs.writing():
                blobs.put(chunks(), expected=file.to_file())

        try:
            await asyncio.to_thread(put)
        except IntegrityError:
            raise IntegrityError(
                "The bytes that came do not have the stated hash, so they were not kept."
            ) from None
        return JSONResponse({})

    async def _add(self, request: Request) -> Response:
        body = b"".join([piece async for piece in _pieces(request, MAX_REQUEST_BYTES)])
        try:
            asked = AddRequest.model_validate_json(body)
        except ValidationError:
            raise InputError(
                f"Send a ticker and 1 to {MAX_FILES:,} files, each with its path, size and sha256."
            ) from None
        self._check_size(max(asked.files, key=lambda file: file.size))
        return StreamingResponse(self._outcome(asked), media_type="application/json")

    async def _outcome(self, asked: AddRequest) -> AsyncIterator[str]:
        """Reading the files can take minutes. Blank lines before the JSON keep the connection open."""
        working = asyncio.create_task(self._workspace.on_evidence(adding.add, asked))
        try:
            with self._workspace.service(Backlog).counting():
                while not (await asyncio.wait([working], timeout=BEAT_SECONDS))[0]:
                    yield "\n"
            reply = working.result()
        except KitError as error:
            reply = AddReply(error=str(error), kind=wire_name(error))
        finally:
            working.cancel()
        yield reply.model_dump_json(exclude_defaults=True)


async def _pieces(request: Request, most: int) -> AsyncIterator[bytes]:
    """The body, in pieces that are worth a hop to a thread."""
    piece, total = bytearray(), 0
    async with aclosing(request.stream()) as stream:
        while True:
            try:
                async with asyncio.timeout(SILENT_SECONDS):
                    chunk = await anext(stream, b"")
            except TimeoutError:
                raise InputError(f"Nothing came for {SILENT_SECONDS} s. Check the network.") from None
            if (total := total + len(chunk)) > most:
                raise InputError(f"The request is over {byte_size(most)}. Add fewer files at once.")
            piece += chunk
            if piece and (len(piece) >= CHUNK_BYTES or not chunk):
                yield bytes(piece)
                piece.clear()
            if not chunk:
                return
