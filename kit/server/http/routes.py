"""The ASGI application: MCP at /mcp and /sse, files at /files, and the bundled skills at /skills."""

import asyncio
import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import mcp_types as types
from mcp.server.sse import SseServerTransport
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.transport_security import RequestBodyLimitMiddleware
from mcp_types.version import MODERN_PROTOCOL_VERSIONS
from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, Response
from starlette.routing import Route, Router
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from kit import settings
from kit.redaction import guard_logs
from kit.server import sessions
from kit.server.app import build_server
from kit.server.http.access import Access, refusal
from kit.server.http.links import Links
from kit.server.workspace import Workspace

MAX_REQUEST_BYTES = 16 * 1024 * 1024
# A link carries its own signature, and the bundled skills are public.
_WITHOUT_TOKEN = ("/files/", "/skills/")


class Application:
    def __init__(self, workspace: Workspace, access: Access) -> None:
        guard_logs()
        links = Links(workspace.store, access)
        workspace.download_url = links.url
        self._access = access
        self._server = build_server(workspace)
        self._manager = StreamableHTTPSessionManager(
            self._server,
            stateless=True,
            json_response=True,
            json_cancel_on_disconnect=True,
            max_request_body_size=MAX_REQUEST_BYTES,
        )
        self._sse = SseServerTransport("/messages", max_request_body_size=MAX_REQUEST_BYTES)
        mcp = RequestBodyLimitMiddleware(self._mcp, MAX_REQUEST_BYTES)
        routes = [
            Route("/mcp", mcp),
            Route("/mcp/", mcp),
            Route("/files/{sha256}", links.serve),
            Route("/sse", _Raw(self._event_stream), methods=["GET"]),
            Route("/messages", _Raw(self._sse.handle_post_message)),
            Route("/skills/{name}/SKILL.md", _skill),
        ]
        nowhere = refusal(404, "There is nothing at this path. MCP is at /mcp, and legacy SSE at /sse.")
        self._router = Router(routes, redirect_slashes=False, default=nowhere, lifespan=self._lifespan)

    @asynccontextmanager
    async def _lifespan(self, _: object) -> AsyncIterator[None]:
        async with self._manager.run():
            yield

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._router(scope, receive, send)
        headers = Headers(scope=scope)
        refused = self._access.check_address(headers)
        if refused is None and not scope["path"].startswith(_WITHOUT_TOKEN):
            refused = self._access.check_token(headers)
        started = False

        async def watched_send(message: Message) -> None:
            nonlocal started
            started = True
            await send(message)

        try:
            with suppress(ClientDisconnect):
                await (refused or self._router)(scope, receive, watched_send)
        except asyncio.CancelledError:
            # A server that is stopping cancels long waits, and would log each as a crash.
            if not started:
                await refusal(503, "The server is stopping. Try again.")(scope, receive, send)

    async def _mcp(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope)
        version = headers.get("mcp-protocol-version")
        # An MCP client accepts event streams too, and is held to the letter of the protocol.
        if version in MODERN_PROTOCOL_VERSIONS and "text/event-stream" not in headers.get("accept", ""):
            receive = _replaying(_with_envelope(await Request(scope, receive).body(), version), receive)
        elif version not in MODERN_PROTOCOL_VERSIONS and sessions.HEADER not in headers:
            body = await Request(scope, receive).body()
            receive = _replaying(body, receive)
            if session_id := sessions.id_for(body):
                send = _with_session(send, session_id)
        await self._manager.handle_request(scope, receive, send)

    async def _event_stream(self, scope: Scope, receive: Receive, send: Send) -> None:
        async with self._sse.connect_sse(scope, receive, send) as (reader, writer):
            await self._server.run(reader, writer, self._server.create_initialization_options())


class _Raw:
    """Starlette passes a function a Request, and only an object the ASGI arguments."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self._app(scope, receive, send)


def _with_envelope(body: bytes, version: str) -> bytes:
    """A request typed for curl, with the `_meta` that the protocol wants. The SDK answers a malformed one."""
    with suppress(ValueError, AttributeError, RecursionError):
        message = json.loads(body)
        meta = message.setdefault("params", {}).setdefault("_meta", {})
        meta.setdefault(types.PROTOCOL_VERSION_META_KEY, version)
        meta.setdefault(types.CLIENT_CAPABILITIES_META_KEY, {})
        return json.dumps(message).encode()
    return body


def _replaying(body: bytes, receive: Receive) -> Receive:
    unread: list[Message] = [{"type": "http.request", "body": body}]

    async def replay() -> Message:
        return unread.pop() if unread else await receive()

    return replay


def _with_session(send: Send, session_id: str) -> Send:
    async def send_with_header(message: Message) -> None:
        if message["type"] == "http.response.start":
            MutableHeaders(scope=message)[sessions.HEADER] = session_id
        await send(message)

    return send_with_header


def _skill(request: Request) -> Response:
    bundled = {path.parent.name: path for path in (settings.bundled_data() / "skills").glob("*/SKILL.md")}
    if path := bundled.get(request.path_params["name"]):
        return FileResponse(path, media_type="text/markdown; charset=utf-8")
    return refusal(404, f"There is no such skill. The bundled ones are: {', '.join(sorted(bundled))}.")
