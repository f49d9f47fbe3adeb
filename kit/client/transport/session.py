"""The SDK's client, set up the same way for every transport."""

import logging
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from typing import Any, Protocol

import anyio
import mcp
import mcp_types as types
from anyio.abc import ObjectReceiveStream
from mcp.shared.message import SessionMessage

from kit.net.secrets import guard_logs
from kit.version import __version__

# Each failure reaches the caller as a KitError. Without a handler, the SDK would print it too.
logging.getLogger("mcp").addHandler(logging.NullHandler())

OnEnd = Callable[[], None]


class Endpoint(Protocol):
    name: str
    """Names the server in displays, lock files and the store. It holds no secret."""

    def open(self, on_end: OnEnd, seconds: float) -> AbstractAsyncContextManager[mcp.Client]:
        """Start a session whose requests may take `seconds`. `on_end` is called if the server ends it."""


def sdk_client(server: Any) -> mcp.Client:
    # Result validation makes a hidden tools/list, whose failure would hide a call that succeeded.
    identity = types.Implementation(name="kit", version=__version__)
    return mcp.Client(server, client_info=identity, validate_tool_results=False, cache=None)


def client_over(transport: AbstractAsyncContextManager[tuple[Any, Any]], on_end: OnEnd) -> mcp.Client:
    @asynccontextmanager
    async def watched() -> AsyncIterator[tuple[Any, Any]]:
        async with transport as (incoming, outgoing):
            guard_logs()
            yield _Incoming(incoming, on_end), outgoing

    guard_logs()
    return sdk_client(watched())


class _Incoming(ObjectReceiveStream[Any]):
    """The server's messages. It reports their end, so that a dead session is never given a call."""

    def __init__(self, stream: Any, on_end: OnEnd) -> None:
        self._stream = stream
        self._on_end = on_end

    async def receive(self) -> Any:
        try:
            item = await self._stream.receive()
        except (anyio.EndOfStream, anyio.ClosedResourceError):
            self._on_end()
            raise
        if isinstance(item, SessionMessage) and isinstance(item.message, types.JSONRPCResponse):
            _fill_in(item.message.result)
        return item

    async def aclose(self) -> None:
        await self._stream.aclose()


def _fill_in(result: dict[str, Any]) -> None:
    """Custom servers leave out fields that 2026-07-28 added, and the SDK would reject the whole result."""
    result.setdefault("resultType", "complete")
    if "content" not in result:
        result.setdefault("ttlMs", 0)
        result.setdefault("cacheScope", "private")
