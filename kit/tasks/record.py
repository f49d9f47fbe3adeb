"""A task as it is stored, and as callers see it."""

import re
from datetime import UTC, datetime
from typing import Any, Literal

from pydantic import BaseModel, Field

from kit.errors import InputError
from kit.tasks.agents import Actor
from kit.wire.tasks import FINISHED, Status, TaskType

MAX_TEXT_LENGTH = 200_000
MAX_EVENTS = 100
MAX_NOTE_LENGTH = 500
TASK_ID = re.compile(r"[\w.:-]{1,100}")
_PUBLIC_FIELDS = (
    *("id", "description", "from_agent", "to_agent", "status", "result", "task_type", "reason"),
    *("evidence", "attempt", "created_at", "updated_at"),
)


class Event(BaseModel):
    at: str | None = None
    event: str
    agent: str | None = None
    note: str | None = None


class TaskPart(BaseModel):
    """One agent's share. A parallel task has one for each agent, and any other task has exactly one."""

    agent: str | None = None
    session: str | None = None
    chosen: bool = False
    status: Status | Literal["invited", "absent"] = "pending"
    result: str | None = None
    attempt: int = 0
    claimed_at: float = 0
    lease_seconds: float = 0
    lease_expires: float = 0
    unsigned: bool = False
    """An answer that one of several agents gave, and nobody knows which."""
    lost_by: list[str] = Field(default_factory=list)
    """The session of each claim whose lease ran out."""

    @property
    def answered(self) -> bool:
        return self.status in FINISHED

    def give_to(self, caller: Actor) -> None:
        self.agent, self.session, self.chosen = caller.name, caller.session, caller.chosen


class Record(BaseModel):
    id: str
    task_type: TaskType
    description: str
    from_agent: str
    from_session: str | None = None
    """Kept only where the sender's name may be shared."""
    to_agent: str | None = None
    status: Status = "pending"
    result: str | None = None
    reason: str | None = None
    evidence: dict[str, str] = Field(default_factory=dict)
    attempt: int = 0
    """The number of the latest claim."""
    parts: list[TaskPart] = Field(default_factory=list)
    open_roster: bool = False
    """Any agent may join this parallel task."""
    include_sender: bool = True
    roll_call: float | None = None
    """When to stop waiting for the agents that are offline."""
    resolved: bool = False
    fingerprint: str | None = None
    created_at: str | None = None
    updated_at: str | None = None
    history: list[Event] = Field(default_factory=list)
    extra: dict[str, Any] = Field(default_factory=dict)
    """Fields of an imported task that the kit has no use for."""

    @property
    def parallel(self) -> bool:
        return self.task_type == "parallel"

    @property
    def finished(self) -> bool:
        return self.status in FINISHED

    @property
    def held(self) -> list[TaskPart]:
        return [part for part in self.parts if part.status == "in_progress"]

    @property
    def due(self) -> float | None:
        """The next moment at which the task changes with nobody touching it."""
        moments = [part.lease_expires for part in self.held] + ([self.roll_call] if self.roll_call else [])
        return None if self.finished else min(moments, default=None)

    def log(self, now: float, event: str, agent: str | None = None, note: str | None = None) -> None:
        self.updated_at = timestamp(now)
        note = note[:MAX_NOTE_LENGTH] if note else None
        self.history.append(Event(at=self.updated_at, event=event, agent=agent, note=note))
        if len(self.history) > MAX_EVENTS:
            # An agent may report progress without end, so those notes go first.
            del self.history[next((n for n, e in enumerate(self.history) if e.event == "progress"), 1)]

    def public(self) -> dict[str, Any]:
        task = self.extra | {name: getattr(self, name) for name in _PUBLIC_FIELDS}
        task["history"] = [{name: value for name, value in vars(e).items() if value} for e in self.history]
        if self.parallel:
            task["open_roster"] = self.open_roster
            task["results"] = [
                {
                    "agent": p.agent,
                    "status": "pending" if p.status == "invited" else p.status,
                    "result": p.result,
                }
                for p in self.parts
            ]
        elif (part := self.parts[0]).status != "pending":
            task["claimed_by"] = part.agent
        if self.held:
            task["lease_expires_at"] = timestamp(min(part.lease_expires for part in self.held))
        return task


def timestamp(moment: float) -> str:
    return datetime.fromtimestamp(moment, UTC).isoformat(timespec="milliseconds")


def check_text(text: str, what: str) -> str:
    if len(text) > MAX_TEXT_LENGTH:
        raise InputError(
            f"The {what} has {len(text):,} characters, over the limit of {MAX_TEXT_LENGTH:,}. "
            "Shorten it, or save it as a file and send the path."
        )
    try:
        text.encode()
    except UnicodeEncodeError:
        raise InputError(f"The {what} holds half of a surrogate pair. Send valid Unicode.") from None
    return text
