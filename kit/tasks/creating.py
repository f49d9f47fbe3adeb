"""Making a task, in such a way that a repeated request can be recognised."""

import hashlib
import json
import os
from collections.abc import Mapping, Sequence

from kit.errors import InputError
from kit.tasks.agents import Actor, addressee, clean_name, key
from kit.tasks.record import Record, TaskPart, check_text
from kit.wire.tasks import TaskType


def new_task(
    caller: Actor,
    task_type: TaskType,
    description: str,
    now: float,
    *,
    to_agent: str | None = None,
    agents: Sequence[str] = (),
    include_sender: bool = True,
    evidence: Mapping[str, str] | None = None,
    request_id: str | None = None,
) -> Record:
    """The same `request_id` gives the same id. Without one, the same request gives the same fingerprint."""
    if not check_text(description, "description").strip():
        raise InputError("The task has no description. Say what is to be done.")
    task = Record(
        id=f"task_{_digest(key(caller.name), request_id or os.urandom(16).hex())[:12]}",
        task_type=task_type,
        description=description,
        from_agent=caller.name,
        from_session=None if caller.chosen else caller.session,
        to_agent=addressee(to_agent),
        evidence=dict(evidence or {}),
        include_sender=include_sender,
        open_roster=task_type == "parallel" and not agents,
    )
    named = {key(name): name for name in map(clean_name, agents)}
    task.parts = (
        [TaskPart(agent=name, chosen=True) for name in named.values()] if task.parallel else [TaskPart()]
    )
    if request_id is None:
        task.fingerprint = _digest(key(caller.name), request_of(task), sorted(named))
    task.log(now, "created", caller.name)
    task.created_at = task.updated_at
    return task


def request_of(task: Record) -> list[object]:
    return [task.task_type, task.description, key(task.to_agent or ""), sorted(task.evidence.items())]


def _digest(*values: object) -> str:
    return hashlib.sha256(json.dumps(values).encode()).hexdigest()
