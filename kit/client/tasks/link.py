"""Reaching the task board: which server holds it, what that server accepts, and when a call is retried."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator
from typing import TYPE_CHECKING, Any

from kit import wire
from kit.client.transport.failures import endless
from kit.client.transport.options import Options
from kit.errors import NotAllowedError, ServerError, ServerTimeoutError, UnreachableError

if TYPE_CHECKING:
    from kit.client.client import Client


RETRY_DELAYS = (0.1, 0.5, 2.0)


class BoardLink:
    """Use it only on the background loop."""

    def __init__(self, client: Client) -> None:
        self._owner = client
        self._host: Client | None = None
        self._choosing = asyncio.Lock()

    async def host(self) -> Client:
        """The board's client: `tasks=`, else the target if it has a board, else the local one."""
        if self._host is None:
            async with self._choosing:
                self._host = self._host or await self._choose()
        return self._host

    async def _choose(self) -> Client:
        owner, options = self._owner, self._owner.options
        if owner.connection.closed:
            return owner
        if options.tasks in (None, options.target):
            if (
                options.tasks
                or owner.connection.is_kit_server
                or await owner.connection.has("heocode_handoff")
            ):
                return owner
        elif options.offline and options.tasks not in ("local", "demo"):
            raise NotAllowedError(
                "Offline, the board in tasks= is out of reach. Connect without offline=True."
            )
        # A token that was named for a remote target goes nowhere else.
        token_env = options.token_env if owner.in_process else None
        return await owner.connected(Options(options.tasks or "local", token_env, lock=False))

    async def close(self) -> None:
        if self._host is not None and self._host is not self._owner:
            await self._host.close()

    async def is_kit(self) -> bool:
        return (await self.host()).connection.is_kit_server

    async def has(self, tool: str) -> bool:
        return await self.is_kit() or await (await self.host()).connection.has(tool)

    async def accepts(self, tool: str, parameter: str) -> bool:
        return await self.is_kit() or await (await self.host()).connection.accepts(tool, parameter)

    async def ask(
        self, model: type[wire.R], tool: str, /, extras: dict[str, Any] | None = None, **needed: Any
    ) -> wire.R:
        """Call a tool. `extras` are left out where it does not list them; the `needed` never are."""
        host = await self.host()
        if not await self.has(tool):
            raise ServerError(
                f"{host.server} has no {tool}. Keep the board on `kit serve`, or use tasks='local'."
            )
        for name, value in needed.items():
            if value is not None and not await self.accepts(tool, name):
                raise ServerError(
                    f"{tool} on {host.server} takes no {name}, so nothing was sent. Leave it out."
                )
        arguments = needed | {n: v for n, v in (extras or {}).items() if await self.accepts(tool, n)}
        # Only a kit server promises that a repeated write is harmless. A second clear could remove more.
        harmless = tool in ("heocode_get_tasks", "heocode_export") or (
            await self.is_kit() and tool != "heocode_clear"
        )
        for delay in RETRY_DELAYS if harmless else ():
            try:
                return await host.ask(model, tool, **arguments)
            except (UnreachableError, ServerTimeoutError):
                if host.connection.closed:
                    raise
                await asyncio.sleep(delay)
        return await host.ask(model, tool, **arguments)

    async def pages(
        self, model: type[wire.PageT], tool: str, /, extras: dict[str, Any], **needed: Any
    ) -> AsyncIterator[wire.PageT]:
        cursors: list[str | None] = [None]
        for cursor in cursors:
            page = await self.ask(model, tool, extras, cursor=cursor, **needed)
            yield page
            if page.next_cursor and page.next_cursor in cursors:
                raise endless(tool)
            if page.next_cursor:
                cursors.append(page.next_cursor)
