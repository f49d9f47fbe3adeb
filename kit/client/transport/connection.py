"""One MCP session: opened on demand, owned by one task, and reopened after it dies."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any, TypeVar

import mcp
import mcp_types as types
from mcp.shared.exceptions import SessionNotFoundError

from kit import settings
from kit.client.transport.failures import CONNECTING, explain, tool_error
from kit.client.transport.loop import on_loop
from kit.client.transport.session import Endpoint
from kit.errors import KitError, ServerError, UnreachableError
from kit.net.retry import PATIENT_RETRIES, Failure, retrying
from kit.wire import SERVER_NAME

T = TypeVar("T")

REQUEST_SECONDS = 120
BRIEF_SECONDS = 5
MAX_TOOL_PAGES = 100

# The hosted service's tools that only read. It may not say so itself.
READS = frozenset(
    {
        *("get_coverage", "status", "raw_list", "raw_manifest"),
        *("evidence_snapshot", "evidence_read", "evidence_search", "evidence_changes"),
        *("wiki_read", "wiki_neighbors", "wiki_search", "skills_list", "skill_read"),
    }
)
BOARD_READS = ("heocode_get_tasks", "heocode_export")
# Never resent, whatever a server declares, with what to do when the first may have run.
ONCE_ONLY = {
    "gather": "Check `status` before you start another.",
    "jev_evaluate": "It may have been charged, so check `kit evaluate usage` before you send it again.",
}


class _Session:
    """The SDK must close a session in the task that opened it, so one task holds it from start to end."""

    def __init__(self, endpoint: Endpoint, seconds: float) -> None:
        self.opened: asyncio.Future[mcp.Client | Exception] = asyncio.get_running_loop().create_future()
        self.ended = asyncio.Event()
        self.owner = asyncio.create_task(self._own(endpoint, seconds))

    async def _own(self, endpoint: Endpoint, seconds: float) -> None:
        outcome: Exception = _closed()
        try:
            async with asyncio.timeout(seconds) as limit, endpoint.open(self.ended.set, seconds) as client:
                limit.reschedule(None)
                self.opened.set_result(client)
                await self.ended.wait()
                limit.reschedule(asyncio.get_running_loop().time() + BRIEF_SECONDS)
        except Exception as error:
            outcome = error
        finally:
            self.ended.set()
            if not self.opened.done():
                self.opened.set_result(outcome)

    def close(self) -> None:
        self.ended.set()
        if not self.opened.done():
            self.opened.set_result(_closed())
            self.owner.cancel()


class McpConnection:
    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint
        self.is_kit_server = False
        self.closed = False
        self._seconds = settings.whole_number("KIT_TIMEOUT", REQUEST_SECONDS)
        self._session: _Session | None = None
        self._owners: set[asyncio.Task[None]] = set()
        self._tools: dict[str, types.Tool] | None = None
        self._listing = asyncio.Lock()

    @on_loop
    async def open(self) -> mcp.Client:
        async def itself(client: mcp.Client) -> mcp.Client:
            return client

        return await self._request(CONNECTING, itself)

    @on_loop
    async def close(self) -> None:
        self.closed = True
        if self._session:
            self._session.close()
        await asyncio.gather(*self._owners, return_exceptions=True)

    @on_loop
    async def tools(self) -> dict[str, types.Tool]:
        """The server's tools by name. They are listed once."""
        async with self._listing:
            if self._tools is None:
                self._tools = await self._request("tools/list", self._list_tools)
        return self._tools

    async def has(self, tool: str) -> bool:
        return tool in await self.tools()

    async def accepts(self, tool: str, parameter: str) -> bool:
        """Whether the tool's schema lists `parameter`."""
        listed = (await self.tools()).get(tool)
        return listed is not None and parameter in (listed.input_schema.get("properties") or ())

    @on_loop
    async def call(self, tool: str, arguments: dict[str, Any]) -> types.CallToolResult:
        def send_once(client: mcp.Client) -> Awaitable[object]:
            # Client.call_tool may resend a call. The session's sends once.
            return client.session.call_tool(tool, arguments, self._seconds, allow_input_required=True)

        async def send(client: mcp.Client) -> object:
            try:
                return await send_once(client)
            except mcp.MCPError as error:
                if error.code != types.HEADER_MISMATCH or tool in ONCE_ONLY:
                    raise
                # The tool did not run. It may want arguments in headers, which a listing teaches the SDK.
                listed = (await self._list_tools(client)).get(tool)
                if listed is None or "x-mcp-header" not in str(listed.input_schema):
                    raise
            return await send_once(client)

        result = await self._request(tool, send, is_tool=True)
        if not isinstance(result, types.CallToolResult):
            raise ServerError(f"{tool} asked for interactive input, which this client cannot give.")
        if result.is_error:
            raise tool_error(tool, reply_text(result))
        return result

    async def _list_tools(self, client: mcp.Client) -> dict[str, types.Tool]:
        tools: dict[str, types.Tool] = {}
        cursor = None
        for _ in range(MAX_TOOL_PAGES):
            async with asyncio.timeout(self._seconds):
                page = await client.list_tools(cursor=cursor)
            tools.update((tool.name, tool) for tool in page.tools)
            if not (cursor := page.next_cursor):
                return tools
        raise ServerError(f"The list of tools on {self.endpoint.name} never ends. Tell its operator.")

    async def _request(
        self, doing: str, send: Callable[[mcp.Client], Awaitable[T]], *, is_tool: bool = False
    ) -> T:
        """Send a request, and send it again while that is safe and may help."""

        async def attempt() -> T:
            session, sent = self._live_session(), False
            try:
                client = await self._client(session)
                sent = True
                return await send(client)
            except KitError:
                raise
            except Exception as error:
                if isinstance(error, SessionNotFoundError):
                    session.ended.set()
                failure = explain(error, self.endpoint.name, doing if sent else CONNECTING, self._seconds)
                if self.is_kit_server and getattr(error, "code", None) == types.INTERNAL_ERROR:
                    # A kit server reports what may pass as a KitError. This is a bug, and would only recur.
                    failure.retries = 0
            matters = failure.retries or failure.may_have_run
            if sent and is_tool and matters and not await self._may_repeat(doing):
                raise _not_resent(failure, doing)
            if failure.retries and failure.kind is UnreachableError and self._is_repeatable_board_call(doing):
                # A worker should outlast a restart of the board's server.
                failure.retries = PATIENT_RETRIES
            raise failure

        return await retrying(attempt)

    def _live_session(self) -> _Session:
        if self.closed:
            raise _closed()
        if self._session is None or self._session.ended.is_set():
            self._session = _Session(self.endpoint, self._seconds)
            self._owners.add(self._session.owner)
            self._session.owner.add_done_callback(self._owners.discard)
        return self._session

    async def _client(self, session: _Session) -> mcp.Client:
        # Shielded, so that one caller's interrupt does not fail the others who wait.
        client = await asyncio.shield(session.opened)
        if isinstance(client, Exception):
            raise client
        self.is_kit_server = client.server_info is not None and client.server_info.name == SERVER_NAME
        return client

    def _is_repeatable_board_call(self, tool: str) -> bool:
        """Only a kit server promises that a repeated write is harmless. A second clear could remove more.

        These go by name: a server that is restarting lists no hints, and no hint says that a lease lapses.
        """
        on_board = tool.startswith("heocode_") or tool == "kit_import_tasks"
        return tool in BOARD_READS or (self.is_kit_server and on_board and tool != "heocode_clear")

    async def _may_repeat(self, tool: str) -> bool:
        if tool in ONCE_ONLY:
            return False
        if tool in READS or self._is_repeatable_board_call(tool):
            return True
        with suppress(KitError, TimeoutError):
            # The caller has a failure to hear of, and must not wait out a second one.
            listed = (await asyncio.wait_for(self.tools(), BRIEF_SECONDS)).get(tool)
            if hints := listed and listed.annotations:
                # A second deletion could remove what someone made in between.
                return bool(
                    hints.read_only_hint or (hints.idempotent_hint and hints.destructive_hint is False)
                )
        return False


def _closed() -> KitError:
    return UnreachableError("This client is closed. Make another with kit.connect().")


def _not_resent(failure: Failure, tool: str) -> KitError:
    if not failure.may_have_run:
        return failure.kind(f"{failure} {tool} did not run, and was not sent again. {failure.remedy}")
    remedy = ONCE_ONLY.get(tool, "Check whether it took effect before you call it again.")
    return failure.kind(f"{failure} {tool} may have run, so it was not sent again. {remedy}")


def reply_text(result: types.CallToolResult) -> str:
    return "\n".join(block.text for block in result.content if isinstance(block, types.TextContent))
