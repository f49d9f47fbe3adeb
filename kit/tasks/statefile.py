"""Reading He-OCode's state file, which is also what an export gives."""

import json
import time
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from kit.errors import InputError, NotFoundError
from kit.parameters import first_problem
from kit.tasks.agents import addressee, clean_name
from kit.tasks.record import MAX_EVENTS, TASK_ID, Record, TaskPart, check_text
from kit.wire.tasks import FINISHED, LEASE_SECONDS, STATUSES, TASK_TYPES, Agent, State, TaskFields

MAX_FILE_BYTES = 500_000_000
_DATETIME = TypeAdapter(datetime)


def read(path: Path) -> State:
    """The whole file, checked, so that a bad task stops an import before it starts."""
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"{path} is over {MAX_FILE_BYTES // 10**6} MB. Split its tasks between files.")
        content = json.loads(path.read_bytes())
    except FileNotFoundError:
        raise NotFoundError(f"There is no state file at {path}. Give its path.") from None
    except OSError as error:
        raise InputError(f"Could not read {path}: {error.strerror}. Give the path of state.json.") from None
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"{path} is not JSON in a Unicode encoding: {error}. Nothing was imported."
        ) from None
    try:
        state = parse(content)
        records(state)
        last_seen(state.agents)
    except InputError as error:
        raise InputError(f"{path}: {error} Nothing was imported.") from None
    return state


def parse(content: Any) -> State:
    try:
        return State.model_validate_json(json.dumps(content))
    except ValidationError as error:
        raise InputError(
            f"This is not a task state ({first_problem(error, 'top level')}). "
            'It should be like {"tasks": [{"id": ..., "description": ...}], "agents": {}}.'
        ) from None


def records(state: State) -> list[Record]:
    found: dict[str, TaskFields] = {}
    for task in state.tasks:
        if found.setdefault(task.id, task) != task:
            raise InputError(f"Two different tasks have the id {task.id[:100]}. Give one of them another.")
    now = time.time()
    return [_record(task, now) for task in found.values()]


def batches(state: State, size: int) -> Iterator[dict[str, Any]]:
    """`state` as smaller states of about `size` bytes, since a server limits the size of a request."""
    tasks: list[dict[str, Any]] = []
    filled = 0
    for task in state.tasks:
        tasks.append(task.model_dump(mode="json", exclude_unset=True))
        if (filled := filled + len(json.dumps(tasks[-1]))) > size:
            yield {"tasks": tasks}
            tasks, filled = [], 0
    yield {"tasks": tasks, "agents": [agent.model_dump(mode="json") for agent in state.agents]}


def last_seen(agents: list[Agent]) -> dict[str, float]:
    """Seconds since 1970, or zero for never."""
    return {clean_name(agent.name): min(_moment(agent.last_seen or "") or 0, time.time()) for agent in agents}


def unreadable_times(agents: list[Agent]) -> dict[str, str]:
    """Each `last_seen` that cannot be read. It is no reason to refuse the tasks, but the user is told."""
    return {a.name: a.last_seen for a in agents if a.last_seen and _moment(a.last_seen) is None}


def _moment(text: str) -> float | None:
    # Pydantic also reads seconds and milliseconds since 1970, and the last reads what ctime() writes.
    for parse_time in (_DATETIME.validate_python, datetime.fromisoformat, parsedate_to_datetime):
        with suppress(ValueError, OverflowError):
            moment = parse_time(text.strip())
            return max(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp(), 0)
    return None


def _record(task: TaskFields, now: float) -> Record:
    if not TASK_ID.fullmatch(task.id):
        raise InputError(f"{task.id[:100]!r} is not a task id. Use letters, digits, and any of _ . : -")
    for name, value, known in ("status", task.status, STATUSES), ("task_type", task.task_type, TASK_TYPES):
        if value not in known:
            raise InputError(
                f"{task.id} has the {name} {value[:40]!r}. Change it to one of {', '.join(known)}."
            )
    if not check_text(task.description, f"description of {task.id}").strip():
        raise InputError(f"{task.id} has no description. Add one.")
    check_text(task.result or "", f"result of {task.id}")
    parallel = task.task_type == "parallel"
    record = Record.model_validate(
        {
            **task.model_dump(include=set(TaskFields.model_fields), exclude_none=True),
            "from_agent": clean_name(task.from_agent or "unknown"),
            "to_agent": addressee(task.to_agent),
            "extra": task.model_extra,
        }
    )
    record.history = record.history[-MAX_EVENTS:]
    if parallel:
        answers = [(a.agent, a.status if a.status in FINISHED else "invited", a.result) for a in task.results]
        # A state file may hold a parallel task as one copy for each agent.
        answers = answers or ([(record.to_agent, "invited", None)] if record.to_agent else [])
        record.parts = [
            TaskPart.model_validate(
                {"agent": clean_name(name), "chosen": True, "status": status, "result": result}
            )
            for name, status, result in answers
        ]
        named = record.parts and (record.to_agent or record.extra.get("open_roster") is False)
        record.open_roster, record.resolved = not named, record.finished
    else:
        agent = addressee(task.claimed_by) or record.to_agent
        if record.status == "in_progress" and agent is None:
            record.status = "pending"
        # Whoever was at work gets one lease in which to answer or to ping.
        lease = {"claimed_at": now, "lease_seconds": LEASE_SECONDS, "lease_expires": now + LEASE_SECONDS}
        part = TaskPart(agent=agent, status=record.status, result=record.result, attempt=record.attempt)
        record.parts = [part.model_copy(update=lease) if record.status == "in_progress" else part]
    record.log(now, "imported")
    record.updated_at = task.updated_at or record.updated_at
    return record
