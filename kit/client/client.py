"""The client, and `kit.connect`."""

import asyncio
import os
from collections.abc import AsyncIterator, Coroutine, Generator, Mapping
from contextlib import ExitStack
from typing import Any, Self

import mcp_types
from pydantic_core import PydanticSerializationError, to_jsonable_python

from kit import wire
from kit.client.evidence import citing
from kit.client.evidence.helpers import Evidence
from kit.client.gather import helpers as gathering
from kit.client.review import helpers as review
from kit.client.review.skills import SkillsClient
from kit.client.tasks.helpers import TaskClient
from kit.client.transport.connection import McpConnection, reply_text
from kit.client.transport.endpoints import Endpoint, InProcess, resolve
from kit.client.transport.failures import endless
from kit.client.transport.loop import on_loop
from kit.client.transport.options import Options, Target, frozen
from kit.client.transport.paid import tool_reached
from kit.client.transport.reply import reply_value
from kit.client.wiki.helpers import WikiClient
from kit.errors import InputError, NotAllowedError, ServerError
from kit.store.store import Store


class Client:
    """A connection to one server. It can be used from any cell, thread or event loop."""

    def __init__(
        self, options: Options, endpoint: Endpoint, store: Store, origin: str, cleanup: ExitStack
    ) -> None:
        self.options = options
        self.connection = McpConnection(endpoint)
        self.store = store
        self.catalog = store.catalog(origin)
        self.evidence = Evidence(self)
        self.skills = SkillsClient(self)
        self.tasks = TaskClient(self)
        self.wiki = WikiClient(self)
        self._cleanup = cleanup

    @classmethod
    @on_loop
    async def connected(cls, options: Options) -> Self:
        with ExitStack() as cleanup:
            endpoint, store, origin = await asyncio.to_thread(resolve, options, cleanup)
            client = cls(options, endpoint, store, origin, cleanup.pop_all())
        try:
            await client.connection.open()
        except BaseException:
            await client.close()
            raise
        return client

    verify = citing.verify
    open = citing.open_locator

    @property
    def server(self) -> str:
        """The server's name: "local", "demo", a URL or a command."""
        return self.connection.endpoint.name

    @property
    def in_process(self) -> bool:
        return isinstance(self.connection.endpoint, InProcess)

    @on_loop
    async def tools(self) -> dict[str, mcp_types.Tool]:
        """The server's tools by name, each with its description and input schema."""
        return await self.connection.tools()

    @on_loop
    async def call(self, tool: str, arguments: Mapping[str, Any] | None = None) -> Any:
        """Call any tool, and return its reply: a dict for a JSON object, else the list or text that came."""
        try:
            values = to_jsonable_python(dict(arguments or {}))
        except (PydanticSerializationError, TypeError, ValueError) as error:
            raise InputError(f"The arguments for {tool} must be a dict of JSON values: {error}") from None
        self._refuse_unless_paid_for(tool, values)
        return reply_value(await self.connection.call(tool, values))

    @on_loop
    async def ask(self, model: type[wire.R], tool: str, /, **arguments: Any) -> wire.R:
        """How helpers call a tool. None is left out, and an unavailable thing raises NotFoundError."""
        self._refuse_unless_paid_for(tool, arguments)
        given = {name: value for name, value in arguments.items() if value is not None}
        return wire.parse(model, tool, reply_text(await self.connection.call(tool, given)))

    async def pages(
        self, model: type[wire.PageT], tool: str, pin: str, /, **arguments: Any
    ) -> AsyncIterator[wire.PageT]:
        """Follow every cursor. `pin` names the argument, and the reply's field, that holds the version."""
        seen: set[str] = set()
        while True:
            page = await self.ask(model, tool, **arguments)
            version = getattr(page, pin)
            if arguments.get(pin) not in (None, version):
                raise ServerError(
                    f"{tool} answered for version {version} when asked for {arguments[pin]}. "
                    "Nothing from that reply was used. Try again, then tell the server's operator."
                )
            yield page
            if not page.next_cursor:
                return
            if page.next_cursor in seen:
                raise endless(tool)
            seen.add(page.next_cursor)
            arguments.update({pin: version, "cursor": page.next_cursor})

    gather = gathering.gather
    status = gathering.status
    coverage = gathering.coverage
    evaluate = review.evaluate
    evidence_records = review.evidence_records
    jev_usage = review.jev_usage

    def _refuse_unless_paid_for(self, tool: str, arguments: Mapping[str, Any]) -> None:
        tool = tool_reached(tool, arguments)
        costs_money = tool == "jev_evaluate" or (tool == "gather" and not self.in_process)
        if costs_money and not self.options.allow_paid:
            raise NotAllowedError(
                f"{tool} can cost money, so it was not sent. "
                "To allow it, connect with allow_paid=True, or pass --allow-paid."
            )

    @on_loop
    async def close(self) -> None:
        await self.evidence.close()
        await self.connection.close()
        await self.tasks.close()
        self._cleanup.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()

    def __repr__(self) -> str:
        return f"<kit.Client {self.server}{', offline' if self.options.offline else ''}>"


class Connecting(Coroutine[Any, Any, Client]):
    """What `connect` returns: a coroutine that can also open an `async with` block."""

    def __init__(self, opening: Coroutine[Any, Any, Client]) -> None:
        self._opening = opening

    def __await__(self) -> Generator[Any, None, Client]:
        return self._opening.__await__()

    def send(self, value: Any) -> Any:
        return self._opening.send(value)

    def throw(self, *exception: Any) -> Any:
        return self._opening.throw(*exception)

    def close(self) -> None:
        self._opening.close()

    async def __aenter__(self) -> Client:
        self._client = await self._opening
        return self._client

    async def __aexit__(self, *exception: object) -> None:
        await self._client.close()


def connect(
    target: Target = None,
    *,
    token_env: str | None = None,
    tasks: Target = None,
    lock: str | os.PathLike[str] | bool | None = None,
    offline: bool = False,
    allow_paid: bool = False,
) -> Connecting:
    """Connect with `await kit.connect(...)` or `async with kit.connect(...) as client`.

    Args:
        target: "demo", "local", a URL, or a command as a list of words. By default KIT_URL, else "local".
        token_env: The name of the environment variable that holds this server's token.
        tasks: Another server to hold the task board.
        lock: A lock file in place of ./kit.lock, or False for none.
        offline: Serve what was downloaded from `target`, with no network call.
        allow_paid: Allow the calls that can cost money.
    """
    return Connecting(
        Client.connected(Options(frozen(target), token_env, frozen(tasks), lock, offline, allow_paid))
    )
