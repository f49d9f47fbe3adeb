"""The board's tables. A task is one JSON document, and its other columns only serve to find it."""

from collections.abc import Iterable
from typing import Any

import sqlalchemy as sql

from kit.tasks.agents import Actor, key
from kit.tasks.record import Record
from kit.wire.tasks import TASK_TYPES

FORMAT = 1
metadata = sql.MetaData()


def _sparse_index(name: str, column: str, *more: str, unique: bool = False) -> sql.Index:
    """An index that leaves out finished tasks, so that its size follows the open work alone."""
    present = sql.text(f"{column} IS NOT NULL")
    return sql.Index(name, column, *more, unique=unique, sqlite_where=present, postgresql_where=present)


tasks = sql.Table(
    "tasks",
    metadata,
    sql.Column("number", sql.BigInteger().with_variant(sql.Integer, "sqlite"), primary_key=True),
    sql.Column("id", sql.Text, nullable=False, unique=True),
    sql.Column("status", sql.Text, nullable=False),
    sql.Column("task_type", sql.Text, nullable=False),
    sql.Column("queue", sql.Text),
    sql.Column("due", sql.Double),
    sql.Column("fingerprint", sql.Text),
    sql.Column("barred", sql.Text, nullable=False),
    sql.Column("people", sql.Text, nullable=False),
    sql.Column("record", sql.Text, nullable=False),
    sql.Index("tasks_by_status", "status", "number"),
    _sparse_index("tasks_by_queue", "queue", "number"),
    _sparse_index("tasks_by_due", "due"),
    _sparse_index("tasks_by_fingerprint", "fingerprint", unique=True),
    # PostgreSQL cannot merge several queues in order, so it walks this index instead.
    sql.Index("tasks_queued", "number", postgresql_where=sql.text("queue IS NOT NULL")).ddl_if("postgresql"),
)

agents = sql.Table(
    "task_agents",
    metadata,
    sql.Column("key", sql.Text, primary_key=True),
    sql.Column("name", sql.Text, nullable=False),
    sql.Column("last_seen", sql.Double, nullable=False),
    sql.Column("last_listened", sql.Double),
    sql.Column("session", sql.Text),
)


def columns(task: Record) -> dict[str, Any]:
    waiting = not task.finished if task.parallel else task.status == "pending"
    if task.parallel:
        taken = [part for part in task.parts if part.answered or part.status == "in_progress"]
        barred = [(part.agent, None if part.chosen else part.session) for part in taken]
    else:
        barred = [] if task.to_agent else [(task.from_agent, task.from_session)]
    names = [task.from_agent, task.to_agent, *(part.agent for part in task.parts)]
    return {
        "status": task.status,
        "task_type": task.task_type,
        "queue": _queue(task.task_type, task.to_agent) if waiting else None,
        "due": task.due,
        "fingerprint": None if task.finished else task.fingerprint,
        "barred": _lines(f"{key(name or '')}\t{session or ''}" for name, session in barred),
        "people": _lines([*(key(name) for name in names if name), *(f"\t{p.session}" for p in task.held)]),
        "record": task.model_dump_json(exclude_defaults=True),
    }


def _lines(entries: Iterable[str]) -> str:
    return "".join(f"\n{entry}\n" for entry in entries)


def _queue(task_type: str, to_agent: str | None) -> str:
    return f"{task_type}:{key(to_agent or '')}"


def _pattern(text: str) -> str:
    return f"%{text.replace('/', '//').replace('%', '/%').replace('_', '/_')}%"


def involves(name: str) -> sql.ColumnElement[bool]:
    return tasks.c.people.contains(_lines([key(name)]), autoescape=True)


def leased_to(session: str) -> sql.ColumnElement[bool]:
    return tasks.c.people.contains(_lines([f"\t{session}"]), autoescape=True)


ROWS = sql.select(tasks.c.number, tasks.c.record)
OFFERS = (
    ROWS.where(
        tasks.c.queue.in_([sql.bindparam(f"queue{n}") for n in range(2 * len(TASK_TYPES))]),
        tasks.c.number > sql.bindparam("after"),
        *(tasks.c.barred.not_like(sql.bindparam(name), escape="/") for name in ("name", "session")),
    )
    .order_by(tasks.c.number)
    .limit(sql.bindparam("limit", type_=sql.Integer))
)
"""The tasks that may be on offer to a caller, oldest first. `rules.on_offer` has the last word."""


def offers_to(caller: Actor, task_type: str | None, after: int, batch: int) -> dict[str, Any]:
    """The parameters of OFFERS. Their number is fixed, so that the statement is compiled only once."""
    queues = [_queue(task_type or kind, to) for kind in TASK_TYPES for to in (None, caller.name)]
    name = f"\n{key(caller.name)}\t"
    return {
        **{f"queue{n}": queue for n, queue in enumerate(queues)},
        "name": _pattern(name if caller.chosen else f"{name}\n"),
        "session": _pattern(f"{name}{caller.session}\n"),
        "after": after,
        "limit": batch,
    }
