"""MCP over Streamable HTTP and legacy SSE, for one token."""

import json
from collections.abc import Iterator
from contextlib import AbstractAsyncContextManager, AbstractContextManager, contextmanager, suppress
from dataclasses import replace
from typing import Any

import mcp_types as types
from mcp.server.sse import SseServerTransport
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.transport_security import RequestBodyLimitMiddleware
from mcp_types.version import MODERN_PROTOCOL_VERSIONS
from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import Request
from starlette.types import Message, Receive, Scope, Send

from kit.server import sessions
from kit.server.app import build_server, lane_of
from kit.server.http.load import Load
from kit.server.http.log import RequestLog, RequestRecord
from kit.server.lanes import OTHER, current_lane
from kit.server.workspace import Call, Workspace

MAX_REQUEST_BYTES = 16 * 1024 * 1024
RECORD = "kit.record"


class Transports:
    """Each token has its own, so that the read-only one cannot post into the other's event stream."""

    def __init__(self, workspace: Workspace, load: Load, log: RequestLog | None, *, read_only: bool) -> None:
        self._load, self._log = load, log
        self._manager = StreamableHTTPSessionManager(
            build_server(workspace, read_only=read_only, watch=_noting),
            stateless=True,
            json_response=True,
            json_cancel_on_disconnect=True,
            max_request_body_size=MAX_REQUEST_BYTES,
        )
        self._legacy = build_server(workspace, read_only=read_only, watch=self._admitting)
        self._sse = SseServerTransport("/messages", max_request_body_size=MAX_REQUEST_BYTES)
        self.message = self._sse.handle_post_message
        self.mcp = RequestBodyLimitMiddleware(self._mcp, MAX_REQUEST_BYTES)

    def running(self) -> AbstractAsyncContextManager[None]:
        return self._manager.run()

    async def _mcp(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope)
        version = headers.get("mcp-protocol-version")
        body = await Request(scope, receive).body()
        # An MCP client accepts event streams too, and is held to the letter of the protocol.
        if version in MODERN_PROTOCOL_VERSIONS and "text/event-stream" not in headers.get("accept", ""):
            body = _with_envelope(body, version)
        elif (
            version not in MODERN_PROTOCOL_VERSIONS
            and sessions.HEADER not in headers
            and (session_id := sessions.id_for(body))
        ):
            send = _with_session(send, session_id)
        gate = (
            self._load.waits if scope["method"] == "GET" else self._load.gate_for(*_lane_and_arguments(body))
        )
        with gate.entered():
            await self._manager.handle_request(scope, _replaying(body, receive), send)

    async def event_stream(self, scope: Scope, receive: Receive, send: Send) -> None:
        with self._load.waits.entered():
            async with self._sse.connect_sse(scope, receive, send) as (reader, writer):
                await self._legacy.run(reader, writer, self._legacy.create_initialization_options())

    @contextmanager
    def _admitting(self, call: Call, tool: str, arguments: dict[str, Any]) -> Iterator[None]:
        """Over SSE a call outlives the request that brought it, so it is counted and logged here."""
        record = replace(_record_of(call), path="/sse", status=None)
        try:
            with _at_work(record, tool), self._load.gate_for(lane_of(tool), arguments).entered():
                yield
        finally:
            if self._log:
                self._log.request(record)


def _record_of(call: Call) -> RequestRecord:
    assert isinstance(call.request, Request)
    record: RequestRecord = call.request.scope[RECORD]
    return record


def _noting(call: Call, tool: str, arguments: dict[str, Any]) -> AbstractContextManager[None]:
    return _at_work(_record_of(call), tool)


@contextmanager
def _at_work(record: RequestRecord, tool: str) -> Iterator[None]:
    """Put the call in its lane, and its outcome in `record`."""
    record.tool = tool
    before = current_lane.set(lane_of(tool))
    try:
        yield
    except Exception as error:
        record.error = type(error).__name__
        raise
    finally:
        current_lane.reset(before)


def _lane_and_arguments(body: bytes) -> tuple[str, dict[str, Any]]:
    with suppress(ValueError, LookupError, TypeError, RecursionError):
        call = json.loads(body)["params"]
        return lane_of(call["name"]), {**(call.get("arguments") or {})}
    return OTHER, {}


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
