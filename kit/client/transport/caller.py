"""What every helper needs of a server: calling a tool, and following a list's cursors."""

import asyncio
from collections.abc import AsyncIterator, Mapping
from contextlib import ExitStack
from typing import Any, Self, TypeVar

from pydantic_core import PydanticSerializationError, to_jsonable_python

from kit import wire
from kit.client.transport.connection import McpConnection, reply_text
from kit.client.transport.endpoints import DEMO, InProcess, Upstream, resolve
from kit.client.transport.options import Options
from kit.client.transport.reply import reply_value
from kit.client.transport.session import Endpoint
from kit.display import Result
from kit.errors import InputError, NotAllowedError, ServerError

Shown = TypeVar("Shown", bound=Result)
DEMO_FORGETS = "Changes on demo vanish at a restart or a new connection. To keep your work, connect to local."


class Caller:
    """Use it only on the background loop."""

    def __init__(self, options: Options, endpoint: Endpoint, cleanup: ExitStack) -> None:
        self.options = options
        self.connection = McpConnection(endpoint)
        self.server = endpoint.name
        self.workspace = endpoint.workspace if isinstance(endpoint, InProcess) else None
        self.in_process = self.workspace is not None
        self._cleanup = cleanup

    @classmethod
    async def connected(cls, options: Options, upstream: Upstream | None = None) -> Self:
        """`upstream` is how a server in this process reaches the servers that it is a proxy for."""
        with ExitStack() as cleanup:
            endpoint = await asyncio.to_thread(resolve, options, cleanup, upstream)
            caller = cls(options, endpoint, cleanup.pop_all())
        try:
            await caller.connection.open()
        except BaseException:
            await caller.close()
            raise
        return caller

    @property
    def is_kit(self) -> bool:
        return self.connection.is_kit_server

    @property
    def is_remote_kit(self) -> bool:
        return self.is_kit and not self.in_process

    async def can_hand_over(self, tool: str) -> bool:
        """Whether another process's kit server offers to do work that would need its files here."""
        return self.is_remote_kit and await self.connection.has(tool)

    @property
    def closed(self) -> bool:
        return self.connection.closed

    def with_caveat(self, result: Shown) -> Shown:
        """`result`, which on the demo says that changes do not last."""
        if self.server == DEMO:
            result._caveat = DEMO_FORGETS
        return result

    async def close(self) -> None:
        await self.connection.close()
        self._cleanup.close()

    async def call(self, tool: str, arguments: Mapping[str, Any] | None) -> Any:
        """Any tool's reply, as plain values."""
        try:
            values = to_jsonable_python(dict(arguments or {}))
        except (PydanticSerializationError, TypeError, ValueError) as error:
            raise InputError(f"The arguments for {tool} must be a dict of JSON values: {error}") from None
        self._refuse_unless_paid_for(tool, values)
        return reply_value(await self.connection.call(tool, values))

    async def ask(self, model: type[wire.R], tool: str, /, **arguments: Any) -> wire.R:
        """A tool's reply, as `model`. None is left out, and an unavailable thing raises NotFoundError."""
        self._refuse_unless_paid_for(tool, arguments)
        given = {name: value for name, value in arguments.items() if value is not None}
        return wire.parse(model, tool, reply_text(await self.connection.call(tool, given)))

    async def pages(
        self, model: type[wire.PageT], tool: str, pin: str | None = None, /, **arguments: Any
    ) -> AsyncIterator[wire.PageT]:
        """Follow every cursor. `pin` names the argument, and the reply's field, that holds the version."""
        seen: set[str] = set()
        while True:
            page = await self.ask(model, tool, **arguments)
            if pin:
                version = getattr(page, pin)
                if arguments.get(pin) not in (None, version):
                    raise ServerError(
                        f"{tool} answered for version {version} when asked for {arguments[pin]}. "
                        "Nothing from that reply was used. Try again, then tell the server's operator."
                    )
                arguments[pin] = version
            yield page
            if not page.next_cursor:
                return
            if page.next_cursor in seen:
                raise ServerError(
                    f"{tool} repeated a cursor, so its list never ends. Tell the server's operator."
                )
            seen.add(page.next_cursor)
            arguments["cursor"] = page.next_cursor

    def _refuse_unless_paid_for(self, tool: str, arguments: Mapping[str, Any]) -> None:
        tool = tool_reached(tool, arguments)
        costs_money = tool == "jev_evaluate" or (tool == "gather" and not self.in_process)
        if costs_money and not self.options.allow_paid:
            raise NotAllowedError(
                f"{tool} can cost money, so it was not sent. "
                "To allow it, connect with allow_paid=True, or pass --allow-paid."
            )


def tool_reached(tool: str, arguments: Any) -> str:
    """The tool behind any proxies. A proxy's own permission to spend does not extend to its caller."""
    while tool == "hypa_mcp_proxy" and isinstance(arguments, Mapping) and arguments.get("action") == "invoke":
        tool, arguments = str(arguments.get("tool")), arguments.get("arguments")
    return tool
