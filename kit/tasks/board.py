"""The board: each operation is one transaction, so any number of processes can share it.

No daemon expires leases. Whoever next looks at the board applies what has fallen due, and those who wait
set their alarm by it.
"""

import asyncio
import math
import time
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, TypeVar

import sqlalchemy as sql

from kit.database import Database
from kit.errors import ConflictError, NotFoundError
from kit.tasks import presence, rules, tables
from kit.tasks.agents import Actor, key
from kit.tasks.creating import new_task, request_of
from kit.tasks.listing import TaskPage, paged
from kit.tasks.record import TASK_ID, Record, check_text
from kit.tasks.tables import OFFERS, ROWS, tasks
from kit.tasks.wakeups import Wakeups
from kit.wire.tasks import FINISHED, MIN_LEASE_SECONDS, STATUSES, Status, TaskType

T = TypeVar("T")

SHORTEST_WAIT_SECONDS = 0.005

# One change wakes every waiter. They queue here, so that other calls need not queue behind them.
_WAITERS = ThreadPoolExecutor(4, "kit-waiter")

_BY_ID = ROWS.where(tasks.c.id == sql.bindparam("task_id"))
_LOCK_BY_ID = _BY_ID.with_for_update()
_UPDATE = tasks.update().where(tasks.c.id == sql.bindparam("task_id"))
_NEXT_DUE = sql.select(sql.func.min(tasks.c.due)).where(tasks.c.due.is_not(None))
_LOCK_FREE_OFFERS = OFFERS.with_for_update(skip_locked=True)
_LOCK_OFFERS = OFFERS.with_for_update()


class TaskBoard:
    def __init__(self, database: Database) -> None:
        database.prepare("tasks", tables.FORMAT, tables.metadata)
        self._database = database
        self._presence = presence.Presence(database)
        self._wakeups = Wakeups(database)
        self._insert = database.insert(tasks).on_conflict_do_nothing().returning(tasks.c.id)
        self._nothing_due_before = 0.0
        self._last_claim_found_none = False

    def close(self) -> None:
        self._wakeups.close()

    def create(
        self, caller: Actor, task_type: TaskType, description: str, **options: Any
    ) -> tuple[Record, bool]:
        """Add a `new_task`, and say whether it is new. With no `request_id`, an unfinished twin is reused."""
        now = time.time()
        task = new_task(caller, task_type, description, now, **options)
        self._presence.note(caller)
        values = {"id": task.id, **tables.columns(task)}
        with self._database.write() as connection:
            if task.open_roster:
                invited = presence.listeners(connection, now)
                task.parts = [p for p in invited if task.include_sender or not caller.is_called(p.agent)]
                values |= tables.columns(task)
            # On PostgreSQL the twin can finish between the two statements, which frees its place.
            while not self._database.run(connection, self._insert, values):
                same = tasks.c.fingerprint == task.fingerprint if task.fingerprint else sql.false()
                if row := connection.execute(ROWS.where(same | (tasks.c.id == task.id))).first():
                    if request_of(twin := _record(row)) != request_of(task):
                        raise ConflictError(
                            f"That request_id was used for another task, {twin.id}. Use a new one."
                        )
                    return twin, False
            self._wakeups.announce(connection)
        return task, True

    def claim_next(self, caller: Actor, task_type: TaskType | None, lease_seconds: float) -> Record | None:
        """Lease the oldest task that is on offer to the caller."""
        self._presence.note(caller, listening=task_type in (None, "parallel"))
        self._catch_up()
        wanted = tables.offers_to(caller, task_type, after=0, batch=1)
        # Idle agents look after every change. Under the write lock, that would hold up those at work.
        if self._last_claim_found_none:
            with self._database.read() as connection:
                if not any(self._offers(connection, OFFERS, caller, wanted)):
                    return None
        # A skipped row may be on offer after all, as a parallel task is while another agent claims its part.
        for query in [_LOCK_FREE_OFFERS, _LOCK_OFFERS] if self._database.is_postgres else [OFFERS]:
            with self._database.write() as connection:
                for _, task in self._offers(connection, query, caller, wanted):
                    rules.claim(task, caller, lease_seconds, time.time())
                    self._save(connection, task)
                    self._last_claim_found_none = False
                    return task
        self._last_claim_found_none = True
        return None

    def claim(self, caller: Actor, task_id: str, lease_seconds: float) -> Record | None:
        """Lease one task, unless it is held."""

        def take(task: Record, now: float) -> bool:
            if why := rules.obstacle(task, caller):
                raise ConflictError(f"{caller.name} cannot claim {task.id}: {why}. Claim another task.")
            if free := rules.on_offer(task, caller):
                rules.claim(task, caller, lease_seconds, now)
            return free

        task, taken = self._change(caller, task_id, take)
        return task if taken else None

    def submit(
        self, caller: Actor, task_id: str, result: str, status: Status, attempt: int | None
    ) -> tuple[Record, bool]:
        check_text(result, "result")
        return self._change(
            caller, task_id, lambda t, now: rules.submit(t, caller, result, status, attempt, now)
        )

    def resolve(self, caller: Actor, task_id: str, result: str | None, status: Status) -> tuple[Record, bool]:
        check_text(result or "", "result")
        return self._change(caller, task_id, lambda t, now: rules.resolve(t, caller, result, status, now))

    def ping(self, caller: Actor, claims: Mapping[str, int | None] | None) -> list[str]:
        """Renew `claims` (task id to attempt), or else all that the caller holds. Returns the ids renewed."""
        self._presence.note(caller, listening=not claims)
        wanted: sql.ColumnElement[bool]
        if claims is None:
            wanted = tables.involves(caller.name) | tables.leased_to(caller.session)
        else:
            wanted = tasks.c.id.in_(list(filter(TASK_ID.fullmatch, claims)))
        query = ROWS.where(tasks.c.status == "in_progress", wanted).order_by(tasks.c.number)
        renewed = []
        with self._database.write() as connection:
            for task in map(_record, connection.execute(query.with_for_update()).all()):
                now = time.time()
                rules.catch_up(task, now, lambda: presence.last_seen(connection))
                if rules.renew(task, caller, (claims or {}).get(task.id), now, by_name=claims is None):
                    self._save(connection, task)
                    renewed.append(task.id)
        return renewed

    def get(self, task_id: str) -> Record:
        self._catch_up()
        with self._database.read() as connection:
            return self._load(connection, _BY_ID, task_id)

    def inbox(
        self, caller: Actor, task_type: TaskType | None, limit: int, after: int, *, look_only: bool
    ) -> TaskPage:
        """The tasks on offer to the caller. Unless it is only looking, it joins the parallel ones."""
        if not look_only:
            self._presence.note(caller, listening=task_type in (None, "parallel"))
        self._catch_up()
        wanted = tables.offers_to(caller, task_type, after, batch=limit + 1)
        with self._database.read() as connection:
            page = paged(self._offers(connection, OFFERS, caller, wanted), limit)

        def join(task: Record, now: float) -> bool:
            before = task.model_dump(include={"parts"})
            if rules.on_offer(task, caller):
                rules.join(task, caller)
            return task.model_dump(include={"parts"}) != before

        for index, task in enumerate(page.tasks):
            if task.parallel and not look_only and join(task.model_copy(deep=True), 0):
                with suppress(NotFoundError):
                    page.tasks[index], _ = self._change(caller, task.id, join)
        return page

    def find(
        self,
        *,
        agent: str | None = None,
        status: str | None = None,
        task_type: TaskType | None = None,
        limit: int | None,
        after: int = 0,
        newest_first: bool = False,
    ) -> TaskPage:
        query = ROWS.order_by(tasks.c.number.desc() if newest_first else tasks.c.number)
        if after:
            query = query.where(tasks.c.number < after if newest_first else tasks.c.number > after)
        if agent:
            query = query.where(tables.involves(agent))
        if status:
            query = query.where(tasks.c.status == status)
        if task_type:
            query = query.where(tasks.c.task_type == task_type)
        self._catch_up()
        with (
            self._database.read() as connection,
            connection.execute(query.limit(limit and limit + 1)) as rows,
        ):
            return paged(((row.number, _record(row)) for row in rows), limit)

    def counts(self) -> dict[str, int]:
        self._catch_up()
        counting = sql.select(tasks.c.status, sql.func.count()).group_by(tasks.c.status)
        with self._database.read() as connection:
            return dict.fromkeys(STATUSES, 0) | dict(connection.execute(counting).all())

    def agents(self) -> dict[str, dict[str, Any]]:
        running = self.find(status="in_progress", limit=None).tasks
        with self._database.read() as connection:
            return presence.roster(connection, running, time.time())

    def clear(self, status: str | None) -> int:
        with self._database.write() as connection:
            self._wakeups.announce(connection)
            finished = tasks.c.status.in_([s for s in FINISHED if status in (None, s)])
            return connection.execute(tasks.delete().where(finished)).rowcount

    def adopt(self, records: Sequence[Record], agents: Mapping[str, float]) -> int:
        """Add imported tasks and agents, and count the tasks. One whose id is here is left as it is."""
        rows = [{"id": task.id, **tables.columns(task)} for task in records]
        people = [{"key": key(name), "name": name, "last_seen": seen} for name, seen in agents.items()]
        with self._database.write() as connection:
            if people:
                connection.execute(self._database.insert(tables.agents).on_conflict_do_nothing(), people)
            self._wakeups.announce(connection)
            return len(connection.execute(self._insert, rows).all()) if rows else 0

    async def wait_for(
        self,
        look: Callable[[], T],
        seconds: float,
        ready: Callable[[T], object] = bool,
        *,
        gone: Callable[[], Awaitable[bool]] | None = None,
    ) -> T:
        """Call `look` after each change, until its find is `ready`, time is up or the caller is `gone`."""
        deadline = time.monotonic() + seconds
        found = await asyncio.to_thread(look)
        if ready(found) or not seconds:
            return found
        loop = asyncio.get_running_loop()
        with self._wakeups.subscribe() as changed:
            while True:
                changed.clear()
                found = await loop.run_in_executor(_WAITERS, look)
                if ready(found) or (left := deadline - time.monotonic()) <= 0:
                    return found
                due = await loop.run_in_executor(_WAITERS, self._next_due)
                with suppress(TimeoutError):
                    async with asyncio.timeout(min(left, max(due - time.time(), SHORTEST_WAIT_SECONDS))):
                        await changed.wait()
                if gone and await gone():
                    return found

    def _change(
        self, caller: Actor, task_id: str, change: Callable[[Record, float], bool]
    ) -> tuple[Record, bool]:
        self._presence.note(caller)
        with self._database.write() as connection:
            task, now = self._load(connection, _LOCK_BY_ID, task_id), time.time()
            rules.catch_up(task, now, lambda: presence.last_seen(connection))
            if changed := change(task, now):
                self._save(connection, task)
        return task, changed

    def _save(self, connection: sql.Connection, task: Record) -> None:
        values = {"task_id": task.id, **tables.columns(task)}
        if values["fingerprint"]:
            # It is only ever cleared, and setting it again would write another page of its index.
            del values["fingerprint"]
        self._database.run(connection, _UPDATE, values)
        self._wakeups.announce(connection)

    def _next_due(self) -> float:
        with self._database.read() as connection:
            return connection.scalar(_NEXT_DUE) or math.inf

    def _catch_up(self) -> None:
        if (now := time.time()) < self._nothing_due_before:
            return
        if (due := self._next_due()) > now:
            # A lease that begins after this look cannot end sooner.
            self._nothing_due_before = min(due, now + MIN_LEASE_SECONDS / 2)
            return
        overdue = ROWS.where(tasks.c.due <= now).with_for_update(skip_locked=True)
        with self._database.write() as connection:
            for task in map(_record, connection.execute(overdue).all()):
                rules.catch_up(task, now, lambda: presence.last_seen(connection))
                self._save(connection, task)

    def _load(self, connection: sql.Connection, query: sql.Select[Any], task_id: str) -> Record:
        if TASK_ID.fullmatch(task_id) and (
            rows := self._database.run(connection, query, {"task_id": task_id})
        ):
            return _record(rows[0])
        raise NotFoundError(
            f"There is no task {task_id[:100]!r} on this board. Check the id, or whether it was cleared."
        )

    def _offers(
        self, connection: sql.Connection, query: sql.Select[Any], caller: Actor, parameters: dict[str, Any]
    ) -> Iterator[tuple[int, Record]]:
        while rows := self._database.run(connection, query, parameters):
            for row in rows:
                if rules.on_offer(task := _record(row), caller):
                    yield row[0], task
            parameters = parameters | {"after": rows[-1][0]}


def _record(row: Sequence[Any]) -> Record:
    _number, record = row
    return Record.model_validate_json(record)
