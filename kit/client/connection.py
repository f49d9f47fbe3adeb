"""One MCP session: opened on demand, owned by one task, and reopened after it dies."""

import asyncio
import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import mcp
import mcp_types as types
from mcp.shared.exceptions import ConnectionClosedError, RequestTimeoutError

from kit.client.endpoints import Endpoint
from kit.errors import InputError, KitError, ServerError, ServerTimeoutError, UnreachableError
from kit.wire import SERVER_NAME

REQUEST_SECONDS = 120.0


class Connection:
    """Use it only on the background loop."""

    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint
        self.is_kit_server = False
        self._opened: asyncio.Future[mcp.Client] | None = None
        self._owners: set[asyncio.Task[None]] = set()
        self._hang_up = asyncio.Event()
        self._tools: dict[str, types.Tool] | None = None
        self.closed = False

    async def open(self) -> mcp.Client:
        if self.closed:
            raise UnreachableError("This client is closed. Make another with kit.connect().")
        if self._opened is None:
            self._opened, self._hang_up = asyncio.get_running_loop().create_future(), asyncio.Event()
            owner = asyncio.create_task(self._own(self._opened, self._hang_up))
            self._owners.add(owner)
            owner.add_done_callback(self._owners.discard)
        # Shielded, so that one caller's interrupt does not fail the others who wait.
        return self._opened.result() if self._opened.done() else await asyncio.shield(self._opened)

    async def _own(self, opened: asyncio.Future[mcp.Client], hang_up: asyncio.Event) -> None:
        try:
            async with asyncio.timeout(REQUEST_SECONDS) as handshake, self.endpoint.open() as client:
                handshake.reschedule(None)
                self.is_kit_server = client.server_info is not None and client.server_info.name == SERVER_NAME
                opened.set_result(client)
                await hang_up.wait()
        except Exception as error:
            if not opened.done():
                opened.set_exception(self._explain(error, "connecting"))
        finally:
            opened.cancel()
            if self._opened is opened:
                self._opened = None

    async def close(self) -> None:
        self.closed = True
        self._hang_up.set()
        if self._opened is not None and not self._opened.done():
            for owner in self._owners:
                owner.cancel()
        await asyncio.gather(*self._owners, return_exceptions=True)

    async def tools(self) -> dict[str, types.Tool]:
        if self._tools is None:
            client = await self.open()
            tools: dict[str, types.Tool] = {}
            cursors: list[str | None] = [None]
            for cursor in cursors:
                try:
                    page = await client.list_tools(cursor=cursor)
                except Exception as error:
                    raise self._explain(error, "tools/list") from None
                tools.update((tool.name, tool) for tool in page.tools)
                if page.next_cursor and page.next_cursor not in cursors:
                    cursors.append(page.next_cursor)
            self._tools = tools
        return self._tools

    async def call(self, tool: str, arguments: dict[str, Any]) -> types.CallToolResult:
        client = await self.open()
        hang_up = self._hang_up
        try:
            # Client.call_tool may resend a call. The session's sends once.
            result = await client.session.call_tool(
                tool, arguments, REQUEST_SECONDS, allow_input_required=True
            )
        except Exception as error:
            if isinstance(error, ConnectionClosedError) and hang_up is self._hang_up:
                hang_up.set()
                self._opened = None
            raise self._explain(error, tool) from None
        if not isinstance(result, types.CallToolResult):
            raise ServerError(f"{tool} asked for interactive input, which this client cannot give.")
        if result.is_error:
            raise _tool_error(tool, reply_text(result))
        return result

    def _explain(self, error: BaseException, doing: str) -> KitError:
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        name = self.endpoint.name
        if isinstance(error, KitError):
            return error
        if isinstance(error, RequestTimeoutError | TimeoutError):
            return ServerTimeoutError(
                f"{name} gave no reply to {doing} in {REQUEST_SECONDS:.0f} s. Try again."
            )
        if isinstance(error, ConnectionClosedError):
            return UnreachableError(
                f"The connection to {name} broke during {doing}. The next call reopens it."
            )
        if isinstance(error, mcp.MCPError) and error.code == types.INVALID_PARAMS:
            return InputError(error.message)
        return ServerError(f"{name} failed during {doing}: {error}")


def reply_text(result: types.CallToolResult) -> str:
    return "\n".join(block.text for block in result.content if isinstance(block, types.TextContent))


def _kinds(kind: type[KitError] = KitError) -> Iterator[type[KitError]]:
    yield kind
    for subclass in kind.__subclasses__():
        yield from _kinds(subclass)


def _tool_error(tool: str, text: str) -> KitError:
    """A kit server names the kind of its error, so that callers catch the same class on any transport."""
    with suppress(ValueError, KeyError, TypeError):
        sent = json.loads(text)
        return {kind.__name__: kind for kind in _kinds()}.get(sent["kind"], ServerError)(sent["error"])
    return ServerError(f"{tool} failed: {text[:1000] or 'the server gave no reason'}")
