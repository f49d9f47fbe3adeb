"""Which agents the board has heard from, and when."""

import time
from typing import Any

import sqlalchemy as sql

from kit.database import Database
from kit.tasks.agents import AWAY_SECONDS, Actor, key
from kit.tasks.record import Record, TaskPart, timestamp
from kit.tasks.tables import agents

# Each note is a write, which wakes every waiter.
NOTE_SECONDS = 10.0


class Presence:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._noted: set[tuple[str, bool]] = set()
        self._noted_since = 0.0

    def note(self, caller: Actor, *, listening: bool = False) -> None:
        """Record a call. An agent that is `listening` has shown that it takes parallel tasks."""
        now, name = time.time(), key(caller.name)
        if now - self._noted_since > NOTE_SECONDS:
            self._noted, self._noted_since = set(), now
        if (name, listening) in self._noted or (name, True) in self._noted:
            return
        values: dict[str, Any] = {"name": caller.name, "last_seen": now}
        if listening:
            values.update(last_listened=now, session=None if caller.chosen else caller.session)
        insert = self._database.insert(agents).values(key=name, **values)
        with self._database.write() as connection:
            connection.execute(insert.on_conflict_do_update(index_elements=["key"], set_=values))
        self._noted.add((name, listening))


def last_seen(connection: sql.Connection) -> dict[str, float]:
    return {row.key: row.last_seen for row in connection.execute(sql.select(agents))}


def listeners(connection: sql.Connection, now: float) -> list[TaskPart]:
    """An invitation for each agent that has lately pinged or asked for work."""
    recent = sql.select(agents).where(agents.c.last_listened > now - AWAY_SECONDS).order_by(agents.c.key)
    return [
        TaskPart(agent=row.name, session=row.session, chosen=row.session is None, status="invited")
        for row in connection.execute(recent)
    ]


def roster(connection: sql.Connection, running: list[Record], now: float) -> dict[str, dict[str, Any]]:
    """The agents in the state file's shape, each with the ids of the tasks that it holds."""
    holdings: dict[str, list[str]] = {}
    for task in running:
        for part in task.held:
            holdings.setdefault(key(part.agent or ""), []).append(task.id)
    return {
        row.name: {
            "name": row.name,
            "last_seen": timestamp(row.last_seen) if row.last_seen else None,
            "status": "busy" if row.key in holdings else _status_without_work(now - row.last_seen),
            "tasks": holdings.get(row.key, []),
        }
        for row in connection.execute(sql.select(agents).order_by(agents.c.key))
    }


def _status_without_work(silent_seconds: float) -> str:
    return "idle" if silent_seconds < AWAY_SECONDS else "offline"
