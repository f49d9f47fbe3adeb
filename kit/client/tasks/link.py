"""Reaching the task board: which server holds it, what that server accepts, and how it lists a task."""

import asyncio
from collections.abc import AsyncIterator, Mapping
from typing import Any

from kit import wire
from kit.client.tasks.results import Task
from kit.client.transport.caller import Caller
from kit.client.transport.options import Options
from kit.errors import NotAllowedError, NotFoundError, ServerError
from kit.wire import tasks as replies

PAGE_SIZE = 500


class BoardLink:
    """Use it only on the background loop."""

    def __init__(self, caller: Caller) -> None:
        self._target = caller
        self._host: Caller | None = None
        self._choosing = asyncio.Lock()

    async def host(self) -> Caller:
        """The board's server: `tasks=`, else the target if it has a board, else the local one."""
        if self._host is None:
            async with self._choosing:
                self._host = self._host or await self._choose()
        return self._host

    async def _choose(self) -> Caller:
        target, options = self._target, self._target.options
        if target.closed:
            return target
        if options.tasks in (None, options.target):
            if options.tasks or target.is_kit or await target.connection.has("heocode_handoff"):
                return target
        elif options.offline and options.tasks not in ("local", "demo"):
            raise NotAllowedError(
                "Offline, the board in tasks= is out of reach. Connect without offline=True."
            )
        # A token that was named for a remote target goes nowhere else.
        token_env = options.token_env if target.in_process else None
        return await Caller.connected(Options(options.tasks or "local", token_env, lock=False))

    async def close(self) -> None:
        if self._host is not None and self._host is not self._target:
            await self._host.close()

    async def server(self) -> str:
        return (await self.host()).server

    async def is_kit(self) -> bool:
        return (await self.host()).is_kit

    async def accepts(self, tool: str, parameter: str) -> bool:
        host = await self.host()
        return host.is_kit or await host.connection.accepts(tool, parameter)

    async def ask(
        self, model: type[wire.R], tool: str, /, extras: Mapping[str, Any] = {}, **needed: Any
    ) -> wire.R:
        """Call a tool. `extras` are left out where it does not list them; the `needed` never are."""
        return await (await self.host()).ask(model, tool, **await self._arguments(tool, extras, needed))

    async def pages(
        self, model: type[wire.PageT], tool: str, /, extras: Mapping[str, Any], **needed: Any
    ) -> AsyncIterator[wire.PageT]:
        async for page in (await self.host()).pages(
            model, tool, **await self._arguments(tool, extras, needed)
        ):
            yield page

    async def change(self, tool: str, task_id: str, extras: dict[str, Any], **needed: Any) -> Task:
        reply = await self.ask(replies.Changed, tool, extras, task_id=task_id, **needed)
        if reply.error:
            raise ServerError(f"{tool} was refused: {reply.error[:500]}")
        changed = Task(reply.task) if reply.task else await self.fetch(task_id)
        changed.remarks += filter(None, [reply.warning, *reply.problems])
        return changed

    async def state(self) -> replies.State:
        pages = [page async for page in self.pages(replies.State, "heocode_export", {"limit": PAGE_SIZE})]
        if pages[-1].truncated:
            raise ServerError("heocode_export cut its list short. Clear some finished tasks, then try again.")
        return pages[-1].model_copy(update={"tasks": [task for page in pages for task in page.tasks]})

    async def fetch(self, task_id: str, seconds: float = 0) -> Task:
        if await self.accepts("heocode_get_tasks", "task_id"):
            extras = {"wait_seconds": seconds}
            listed = (await self.ask(replies.TasksPage, "heocode_get_tasks", extras, task_id=task_id)).tasks
        else:
            # The state file is the one shape that He-OCode documents, and it holds tasks of every status.
            listed = (await self.state()).tasks
        if fields := next((fields for fields in listed if fields.id == task_id), None):
            return Task(fields)
        raise NotFoundError(
            f"There is no task {task_id!r} on {await self.server()}. It may have been cleared."
        )

    async def _arguments(
        self, tool: str, extras: Mapping[str, Any], needed: dict[str, Any]
    ) -> dict[str, Any]:
        host = await self.host()
        if not (host.is_kit or await host.connection.has(tool)):
            raise ServerError(
                f"{host.server} has no {tool}. Keep the board on `kit serve`, or use tasks='local'."
            )
        for name, value in needed.items():
            if value is not None and not await self.accepts(tool, name):
                raise ServerError(
                    f"{tool} on {host.server} takes no {name}, so nothing was sent. Leave it out."
                )
        return needed | {name: value for name, value in extras.items() if await self.accepts(tool, name)}
