"""How a task changes. These functions know nothing of storage: the board calls them under a lock."""

from collections import Counter
from collections.abc import Callable, Mapping

from kit.errors import ConflictError
from kit.tasks.agents import AWAY_SECONDS, Actor, key
from kit.tasks.record import Record, TaskPart
from kit.wire.tasks import FINISHED, LEASE_SECONDS, Status

MAX_ATTEMPTS = 3
BORROWED_LEASES = 10
"""How many leases another process of the same name can keep a claim alive for, without naming the task."""


def obstacle(task: Record, caller: Actor) -> str | None:
    """Why `caller` can never claim this task as it stands, if it cannot."""
    if task.finished:
        return f"it is already {task.status}"
    if task.to_agent and not caller.is_called(task.to_agent):
        return f"it is for {task.to_agent}"
    for_others = not task.to_agent and (not task.parallel or (task.open_roster and not task.include_sender))
    sent_it = caller.is_called(task.from_agent) and (
        caller.chosen or task.from_session in (None, caller.session)
    )
    if for_others and sent_it:
        return f"{caller.name} sent it, and it is for other agents"
    if task.parallel:
        part = _own_part(task, caller)
        if part is None and not task.open_roster:
            return f"it is for {', '.join(str(part.agent) for part in task.parts)}"
        if part and part.answered:
            return f"{part.agent} has already answered"
    return None


def on_offer(task: Record, caller: Actor) -> bool:
    part = _own_part(task, caller)
    return obstacle(task, caller) is None and (part is None or part.status != "in_progress")


def join(task: Record, caller: Actor) -> TaskPart:
    """The caller's part, which a parallel task waits for from now on."""
    if (part := _own_part(task, caller)) is None:
        task.parts.append(part := TaskPart())
    part.give_to(caller)
    part.status = "pending"
    return part


def claim(task: Record, caller: Actor, lease_seconds: float, now: float) -> None:
    _lease(task, join(task, caller), lease_seconds, now)
    _settle(task, now)


def renew(task: Record, caller: Actor, attempt: int | None, now: float, *, by_name: bool) -> bool:
    """Extend the caller's lease, if it holds one. `by_name` is for a ping that names no task."""
    renewed = False
    for part in task.held:
        # A restarted agent's pings must not keep its dead predecessor's claim for ever.
        borrowed = by_name and part.session != caller.session
        overdue = borrowed and now > part.claimed_at + BORROWED_LEASES * part.lease_seconds
        if _holds(part, caller, attempt) and not overdue:
            part.lease_expires, renewed = now + part.lease_seconds, True
    return renewed


def submit(task: Record, caller: Actor, result: str, status: Status, attempt: int | None, now: float) -> bool:
    """Take an answer, a progress note or a task given back. False means a repeat, which changes nothing."""
    part = _unsigned_part(task, caller, result) if status in FINISHED and attempt is None else None
    part = part or _answering_part(task, caller, result, attempt)
    if part.answered and (part.status, part.result) == (status, result) and _holds(part, caller, attempt):
        return False
    latecomer = task.open_roster and not task.resolved and not part.answered and status in FINISHED
    if task.finished and not latecomer:
        raise ConflictError(
            f"{task.id} is already {task.status}, so this was not recorded. To redo it, hand off a new task."
        )
    if part.answered:
        raise ConflictError(f"{part.agent} has already answered {task.id}, so this was not recorded.")
    if part.status == "in_progress" and not _holds(part, caller, attempt):
        raise ConflictError(
            f"{task.id} is claimed by {part.agent} (attempt {part.attempt}), so this was not recorded. "
            "If that claim is yours, pass its agent or attempt. If your lease ran out, claim another task."
        )
    if part.status != "in_progress":
        if status == "pending":
            return False
        if status == "in_progress" and attempt is not None:
            raise ConflictError(
                f"The lease on {task.id} has ended, so this was not recorded. Claim it again."
            )
        known_as = part.agent if part.session == caller.session and not caller.stated else None
        part.give_to(caller)
        part.agent, part.attempt = known_as or caller.name, attempt or 0
        if status == "in_progress":
            _lease(task, part, LEASE_SECONDS, now)
    part.status, part.lease_expires = status, now + part.lease_seconds
    if status in FINISHED:
        part.result = result
        task.log(now, status, part.agent)
    else:
        task.log(now, "progress" if status == "in_progress" else "released", part.agent, result)
    _settle(task, now)
    return True


def resolve(task: Record, caller: Actor, result: str | None, status: Status, now: float) -> bool:
    """End a task by hand, or put it back in the queue. False means a repeat."""
    if task.resolved and task.status == status and result in (None, task.result):
        return False
    if task.status == "completed":
        raise ConflictError(f"{task.id} is already completed, and its result stands. Hand off a new task.")
    task.log(now, "requeued" if status == "pending" else "resolved", caller.name, result or task.result)
    for part in task.parts:
        if status == "pending" and part.status != "completed":
            part.status, part.result, part.lost_by = "pending", None, []
        elif not part.answered:
            part.status = "absent" if task.parallel else "pending"
    task.status, task.resolved = status, status != "pending"
    if task.resolved:
        task.result = result if result is not None else _joined(task) if task.parallel else task.result
        task.reason = f"Resolved by {caller.name}."
    else:
        task.result = task.reason = task.fingerprint = None
        _settle(task, now)
    return True


def catch_up(task: Record, now: float, last_seen: Callable[[], Mapping[str, float]]) -> None:
    """Apply what the passing of time has done to the task."""
    if task.due is None or task.due > now:
        return
    for part in task.held:
        if part.lease_expires <= now:
            part.lost_by.append(part.session or "")
            task.log(part.lease_expires, "expired", part.agent)
            part.status = "pending"
            if len(part.lost_by) >= MAX_ATTEMPTS:
                part.status = "failed"
                task.reason = f"The lease ran out in each of {MAX_ATTEMPTS} attempts, last with {part.agent}."
                task.log(now, "failed", note=task.reason)
    roll_called = task.roll_call is not None and task.roll_call <= now
    if roll_called:
        task.roll_call = None
        seen, answered = last_seen(), {key(part.agent or "") for part in task.parts if part.answered}
        for part in task.parts:
            name = key(part.agent or "")
            gone = seen.get(name, 0) <= now - AWAY_SECONDS or name in answered
            if part.status in ("invited", "pending") and gone:
                part.status = "absent"
                task.log(now, "absent", part.agent)
    _settle(task, now, roll_called=roll_called)


def _lease(task: Record, part: TaskPart, seconds: float, now: float) -> None:
    task.attempt += 1
    part.status, part.attempt = "in_progress", task.attempt
    part.claimed_at, part.lease_seconds, part.lease_expires = now, seconds, now + seconds
    task.log(now, "claimed", part.agent)


def _holds(part: TaskPart, caller: Actor, attempt: int | None) -> bool:
    if attempt is not None:
        return attempt == part.attempt
    if part.session == caller.session:
        return caller.is_called(part.agent) or not caller.stated
    return caller.is_called(part.agent) and caller.session not in part.lost_by


def _own_part(task: Record, caller: Actor) -> TaskPart | None:
    if not task.parallel:
        return task.parts[0]
    named = [
        part
        for part in task.parts
        if caller.is_called(part.agent)
        and (caller.chosen or part.chosen or part.status == "invited" or part.session == caller.session)
    ]
    # One connection may go by its client's name in one call, and by a chosen name in the next.
    aliased = [
        part
        for part in task.parts
        if part.session == caller.session
        and (not caller.stated or (part.status == "invited" and not part.chosen))
    ]
    likeliest = named or aliased if caller.stated else [p for p in aliased if p in named] or aliased or named
    return min(likeliest, key=lambda part: part.answered, default=None)


def _unanswered(task: Record, session: str | None) -> list[TaskPart]:
    return [part for part in task.parts if part.session == session and part.chosen and not part.answered]


def _unsigned_part(task: Record, caller: Actor, result: str) -> TaskPart | None:
    """Where several agents look alike to the transport, an unnamed answer is credited to none of them."""
    if caller.chosen:
        return None
    part = next(
        (p for p in task.parts if p.unsigned and (p.session, p.result) == (caller.session, result)), None
    )
    if part is None and len(_unanswered(task, caller.session)) > 1:
        task.parts.append(part := TaskPart(unsigned=True))
    return part


def _answering_part(task: Record, caller: Actor, result: str, attempt: int | None) -> TaskPart:
    part = next((p for p in task.parts if p.attempt == attempt), None) or _own_part(task, caller)
    # An agent that has reconnected comes with a new session.
    namesakes = (
        p for p in task.parts if caller.is_called(p.agent) and (not p.answered or p.result == result)
    )
    if part := part or next(namesakes, None):
        return part
    if not task.open_roster:
        raise ConflictError(
            f"{task.id} is for {', '.join(str(p.agent) for p in task.parts)}, so the answer from "
            f"{caller.name} was not recorded. If you are one of them, pass that name as agent."
        )
    task.parts.append(part := TaskPart())
    return part


def _settle(task: Record, now: float, *, roll_called: bool = False) -> None:
    """Derive the task's status and result from its parts."""
    answers = [part for part in task.parts if part.answered]
    if not task.parallel:
        part = task.parts[0]
        assert part.status not in ("invited", "absent")
        task.status, task.result = part.status, part.result
        return
    for session, number in Counter(part.session for part in answers if part.unsigned).items():
        if len(covered := _unanswered(task, session)) <= number:
            task.parts = [part for part in task.parts if part not in covered]
    complete = all(part.answered or part.status == "absent" for part in task.parts)
    if task.open_roster and not task.finished:
        # A broadcast is meant for two at least, and the second may not have made its first call yet.
        from_another = any(key(part.agent or "") != key(task.from_agent) for part in answers)
        complete &= len(answers) > 1 or (from_another and (roll_called or not task.include_sender))
        if task.roll_call is None and (from_another or len(answers) > 1):
            task.roll_call = now + AWAY_SECONDS
    if complete:
        task.status = "completed" if any(part.status == "completed" for part in answers) else "failed"
        task.result = _joined(task)
    else:
        task.status = "in_progress" if answers or task.held else "pending"


def _joined(task: Record) -> str | None:
    """Every agent's answer as one text, for callers that read only `result`."""
    sections = [
        f"## {part.agent}{'' if part.status == 'completed' else f' ({part.status})'}\n\n{part.result or ''}"
        for part in task.parts
    ]
    return "\n\n".join(section.rstrip() for section in sections) or None
