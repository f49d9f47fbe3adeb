"""`client.tasks`: handing out work, taking it, and waiting for it."""

import asyncio
import math
import os
import time
import uuid
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

from kit.client.evidence.mirror import Mirror
from kit.client.evidence.snapshot import Snapshot
from kit.client.evidence.verifying import verify
from kit.client.tasks.claims import HeldClaims
from kit.client.tasks.link import PAGE_SIZE, BoardLink
from kit.client.tasks.results import Board, BoardReport, Task, Tasks, describe_pins, id_of
from kit.client.transport.loop import helper, on_loop
from kit.display import count
from kit.errors import InputError, KitError, WaitTimeoutError
from kit.progress import progress_bar
from kit.store.names import clean_ticker
from kit.wiki.citations import may_cite
from kit.wire import tasks as wire

Pins: TypeAlias = Snapshot | str | Iterable[Snapshot | str] | Mapping[str, str] | None
"""Snapshots, tickers to pin now, or a version for each ticker."""

WAIT_SECONDS = 600.0
REFRESH_SECONDS = 2.0
IMPORT_BYTES = 500_000


class TaskClient:
    """The task board. `evidence` pins snapshots, tickers or {ticker: version} to a task."""

    def __init__(self, link: BoardLink, mirror: Mirror) -> None:
        self._link = link
        self._mirror = mirror
        self._claims = HeldClaims()

    @helper("Asking the board")
    async def handoff(
        self,
        description: str,
        to_agent: str | None = None,
        *,
        from_agent: str | None = None,
        evidence: Pins = None,
    ) -> Task:
        """Give work to `to_agent`, or to any other agent."""
        return await self._create("handoff", description, from_agent, evidence, to_agent=to_agent)

    @helper("Asking the board")
    async def research(
        self, query: str, to_agent: str | None = None, *, from_agent: str | None = None, evidence: Pins = None
    ) -> Task:
        """Ask for a memo. Its citations are checked when you fetch it."""
        return await self._create("research", query, from_agent, evidence, to_agent=to_agent)

    @helper("Asking the board")
    async def parallel(
        self,
        description: str,
        agents: Sequence[str] = (),
        *,
        from_agent: str | None = None,
        evidence: Pins = None,
    ) -> Task:
        """Give the same work to each of `agents`, or to every other agent that is online or joins in time."""
        named = [agents] if isinstance(agents, str) else [*agents]
        extras = {"include_sender": False}
        return await self._create("parallel", description, from_agent, evidence, extras, agents=named or None)

    @helper("Asking the board")
    async def list(
        self,
        agent: str | None = None,
        status: str | None = None,
        *,
        task_type: str | None = None,
        limit: int | None = None,
    ) -> Tasks:
        """The board's tasks, newest first, or with a status only those. For an agent, its waiting work."""
        if limit is not None and limit < 1:
            raise InputError(f"The limit is {limit}. Give 1 or more.")
        found: list[wire.TaskFields] = []
        if agent is None and status in (None, "all") and not await self._link.is_kit():
            found, more = (await self._link.state()).tasks[::-1], False
        else:
            extras = {"task_type": task_type, "look_only": True, "limit": min(limit or PAGE_SIZE, PAGE_SIZE)}
            wanted = status or (None if agent else "all")
            async for page in self._link.pages(
                wire.TasksPage, "heocode_get_tasks", extras, agent=agent, status=wanted
            ):
                found += page.tasks
                more = page.truncated or bool(page.next_cursor)
                if len(found) >= (limit or math.inf):
                    break
        tasks = [Task(fields) for fields in found if task_type in (None, fields.task_type)]
        return Tasks(
            tasks[:limit], await self._link.server(), truncated=more or len(tasks) > (limit or math.inf)
        )

    @helper("Asking the board")
    async def get(self, task: Task | str) -> Task:
        """The task as it stands now."""
        return await self._checked(await self._link.fetch(id_of(task)))

    @on_loop
    async def wait(self, task: Task | str, timeout: float | None = WAIT_SECONDS) -> Task:
        """Return the task once it is completed, failed or cancelled. An interrupt leaves it on the board."""
        task_id, deadline = id_of(task), time.monotonic() + (math.inf if timeout is None else timeout)
        pause, server_waits = 0.05, await self._link.accepts("heocode_get_tasks", "wait_seconds")
        with progress_bar(f"Waiting for {task_id}") as bar:
            while not (
                current := await self._link.fetch(task_id, _seconds_left(deadline, REFRESH_SECONDS))
            ).finished:
                where = (
                    f"{current.state}, with {current.worker}"
                    if current.status != "pending"
                    else "not yet claimed"
                )
                if time.monotonic() >= deadline:
                    raise WaitTimeoutError(
                        f"{task_id} is not finished after {timeout:g} s ({where}). It is still on the board. "
                        "Wait again, or check `kit tasks` for an agent that can take it."
                    )
                bar.description = f"Waiting for {task_id}: {where}"
                if not server_waits:
                    await asyncio.sleep(_seconds_left(deadline, pause := min(pause * 1.5, REFRESH_SECONDS)))
        current.awaited = True
        return await self._checked(current)

    @helper("Waiting for a task")
    async def claim(
        self,
        agent: str,
        task_id: Task | str | None = None,
        *,
        lease_seconds: float | None = None,
        task_type: str | None = None,
        wait: float | None = 0,
    ) -> Task | None:
        """Take a task as `agent`. None means that none came within `wait` seconds (None: no limit)."""
        self._claims.was_tried = True
        deadline = time.monotonic() + (math.inf if wait is None else wait)
        while True:
            reply = await self._link.ask(
                wire.Changed,
                "heocode_claim",
                agent=agent,
                task_id=task_id and id_of(task_id),
                lease_seconds=lease_seconds,
                task_type=task_type,
                wait_seconds=_seconds_left(deadline, wire.MAX_WAIT_SECONDS / 2) or None,
            )
            if reply.task:
                self._claims.add(task := Task(reply.task, holder=agent), agent)
                return task
            if time.monotonic() >= deadline:
                return None

    @helper("Asking the board")
    async def ping(self, agent: str, *tasks: Task | str) -> BoardReport:
        """Renew the leases of `tasks`, or of all that `agent` claimed here. Stop work on any in `.lost`."""
        claims = self._claims.attempts(agent, tasks)
        # Naming them keeps a claim whose reply never arrived from being renewed.
        extras = {"agent": agent, "claims": claims if claims or self._claims.was_tried else None}
        pong = await self._link.ask(wire.Pong, "heocode_ping", extras)
        for task_id in pong.lost:
            self._claims.note_lost(task_id, claims.get(task_id))
        lost = f" No longer held: {', '.join(pong.lost)}." if pong.lost else ""
        message = f"Renewed {count(len(pong.renewed), 'lease')} for {agent}.{lost}"
        return BoardReport(message, renewed=pong.renewed, lost=pong.lost)

    @helper("Asking the board")
    async def submit(
        self,
        task: Task | str,
        result: str,
        status: str | None = None,
        *,
        agent: str | None = None,
        attempt: int | None = None,
    ) -> Task:
        """Answer a task. `status` can be "failed", "in_progress" for a note, or "pending" to return it."""
        if mine := self._claims.on(task, agent):
            agent, attempt = mine.holder, attempt or mine.attempt
        extras = {"agent": agent, "attempt": attempt}
        changed = await self._link.change("heocode_submit", id_of(task), extras, result=result, status=status)
        if agent and wire.plain_status(status) != "in_progress":
            self._claims.drop(changed.id, agent)
        return changed

    @helper("Asking the board")
    async def resolve(self, task: Task | str, result: str | None = None, status: str | None = None) -> Task:
        """Settle a stuck task as completed, "failed" or "cancelled", or queue it again with "pending"."""
        return await self._link.change("heocode_resolve", id_of(task), {}, result=result, status=status)

    @helper("Asking the board")
    async def status(self) -> Board:
        """Who is doing what."""
        if await self._link.is_kit():
            seen = await self._link.ask(wire.Overview, "heocode_status")
            return Board([*map(Task, seen.tasks)], await self._link.server(), seen.counts, seen.agents)
        state = await self._link.state()
        unfinished = [task for task in map(Task, state.tasks) if not task.finished]
        return Board(
            unfinished, await self._link.server(), Counter(t.status for t in state.tasks), state.agents
        )

    @helper("Asking the board")
    async def export(self) -> dict[str, Any]:
        """The whole board, in the shape of He-OCode's state file."""
        state = await self._link.state()
        return {
            "tasks": [task.model_dump(mode="json", exclude_unset=True) for task in state.tasks],
            "agents": {
                agent.name: agent.model_dump(mode="json", exclude_unset=True) for agent in state.agents
            },
        }

    @helper("Importing")
    async def import_state(self, path: str | os.PathLike[str] = "~/.heocode/state.json") -> BoardReport:
        """Copy a state file's tasks to the board. The file is only read, and a repeat adds nothing."""
        from kit.tasks import statefile

        state = await asyncio.to_thread(statefile.read, Path(path).expanduser())
        imported = 0
        with progress_bar("Importing", total=len(state.tasks), unit="task") as bar:
            for batch in statefile.batches(state, IMPORT_BYTES):
                imported += (await self._link.ask(wire.Imported, "kit_import_tasks", state=batch)).imported
                bar.update(len(batch["tasks"]))
        skipped = len(state.tasks) - imported
        kept = f" Left {skipped:,} whose id is already on the board." if skipped else ""
        message = f"Imported {count(imported, 'task')}.{kept}"
        if unread := statefile.unreadable_times(state.agents):
            listed = ", ".join(f"{name} ({text[:40]!r})" for name, text in [*unread.items()][:5])
            message += f" Left out the last_seen of {listed}: it should be like 2026-01-05T10:00:00Z."
            return BoardReport(message, imported=imported, skipped=skipped, unreadable_last_seen=unread)
        return BoardReport(message, imported=imported, skipped=skipped)

    @helper("Asking the board")
    async def clear(self, status: str | None = None) -> BoardReport:
        """Delete the finished tasks, or those with one finished status."""
        removed = (await self._link.ask(wire.Cleared, "heocode_clear", status=status)).removed
        what = "the finished tasks" if removed is None else count(removed, "finished task")
        return BoardReport(f"Removed {what}.", removed=removed)

    async def _create(
        self,
        kind: str,
        text: str,
        sender: str | None,
        evidence: Pins,
        extras: Mapping[str, Any] = {},
        **needed: Any,
    ) -> Task:
        tool, pins = f"heocode_{kind}", await self._pins(evidence)
        if pins and not await self._link.accepts(tool, "evidence"):
            text = f"{text}\n\nEvidence: {describe_pins(pins)}"
        extras = {"request_id": uuid.uuid4().hex, **extras, "from_agent": sender, "evidence": pins or None}
        needed["query" if kind == "research" else "description"] = text
        reply = await self._link.ask(wire.Created, tool, extras, **needed)
        known = {
            "description": text,
            "task_type": kind,
            "from_agent": sender,
            "to_agent": needed.get("to_agent"),
        }
        task = Task(reply.task or wire.TaskFields.model_validate({"id": reply.task_id, **known}))
        return (await self._link.host()).with_caveat(task)

    @on_loop
    async def _pins(self, evidence: Pins) -> dict[str, str]:
        """The version that `evidence` means for each ticker."""
        if isinstance(evidence, Mapping):
            return dict(evidence)
        pins: dict[str, str] = {}
        for given in [evidence] if isinstance(evidence, Snapshot | str) else evidence or ():
            snapshot = (
                given
                if isinstance(given, Snapshot)
                else (await self._mirror.choose(clean_ticker(given), None)).inventory
            )
            if pins.setdefault(snapshot.ticker, snapshot.version) != snapshot.version:
                raise InputError(f"A task pins one version of {snapshot.ticker}. Name the other in its text.")
        return pins

    async def _checked(self, task: Task) -> Task:
        try:
            if task.task_type == "research" and task.status == "completed" and task.result:
                task.verdict = await verify(self._mirror, task.result, strict=True)
                return task
            for agent, _, answer in task._answers():
                if may_cite(answer) and len(verdict := await verify(self._mirror, answer)):
                    task.verdicts[agent] = verdict
        except KitError as error:
            task.remarks.append(f"The citations were not checked. {error}")
        return task


def _seconds_left(deadline: float, most: float) -> float:
    return max(min(deadline - time.monotonic(), most), 0)
