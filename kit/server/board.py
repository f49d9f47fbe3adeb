"""What the board's tools share: the workspace's board, who is calling, and the shapes of replies."""

import asyncio
import hashlib
import uuid
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from kit.errors import InputError
from kit.server import citations, sessions
from kit.server.database import database
from kit.server.patience import checked
from kit.server.workspace import Call, Workspace
from kit.store.names import clean_ticker
from kit.tasks.agents import MAX_NAME_LENGTH, Actor, clean_name
from kit.wire.tasks import TaskType

if TYPE_CHECKING:
    from kit.tasks.board import TaskBoard
    from kit.tasks.listing import TaskPage
    from kit.tasks.record import Record

# A position is a 64-bit number in the database.
CURSOR_DIGITS = 18


def _open_board(workspace: Workspace) -> "TaskBoard":
    from kit.tasks.board import TaskBoard

    return TaskBoard(workspace.service(database))


def board_of(call: Call) -> "TaskBoard":
    return call.workspace.service(_open_board)


def _own_session(workspace: Workspace) -> str:
    """Over stdio and in process, a workspace has one client."""
    return uuid.uuid4().hex[:16]


def actor_of(call: Call, stated: str | None) -> Actor:
    default = "".join(filter(str.isprintable, call.caller or "")).strip()[:MAX_NAME_LENGTH] or "agent"
    if (request := call.request) is None:
        session = call.workspace.service(_own_session)
    else:
        # The newest protocol has no sessions, which leaves only the client's name.
        token = request.headers.get(sessions.HEADER) or request.query_params.get("session_id")
        session = hashlib.sha256(f"{default} {token}".encode()).hexdigest()[:16]
    if stated and stated.strip():
        return Actor(clean_name(stated), session, chosen=True, stated=True)
    return Actor(default, session, chosen=call.workspace.agent is not None)


def _receipt(task: "Record", changed: bool) -> dict[str, Any]:
    return {"task_id": task.id, "status": task.status, "duplicate": not changed, "task": task.public()}


def create_task(
    call: Call, kind: TaskType, text: str, sender: str | None, evidence: dict[str, str] | None, **options: Any
) -> dict[str, Any]:
    pins = {clean_ticker(ticker): version for ticker, version in (evidence or {}).items()}
    return _receipt(*board_of(call).create(actor_of(call, sender), kind, text, evidence=pins, **options))


async def save_answer(
    call: Call, task_id: str, result: str, save: Callable[[str], tuple["Record", bool]]
) -> dict[str, Any]:
    """Save a result with full locators, and say which of its citations fail."""
    from kit.wiki.citations import may_cite

    if not may_cite(result):
        return _receipt(*await asyncio.to_thread(save, result))
    pins = (await asyncio.to_thread(lambda: board_of(call).get(task_id))).evidence
    result = await citations.expanded(call.workspace, result, pins)
    receipt = _receipt(*await asyncio.to_thread(save, result))
    return receipt | await checked(call.workspace, citations.failures, result, pins)


def cursor_position(cursor: str | None) -> int:
    if cursor and not (cursor.isascii() and cursor.isdecimal() and len(cursor) <= CURSOR_DIGITS):
        raise InputError("That cursor is not from this board. Leave it out to start from the first page.")
    return int(cursor or 0)


def page_reply(page: "TaskPage") -> dict[str, Any]:
    cursor = None if page.after is None else str(page.after)
    return {"tasks": [task.public() for task in page.tasks], "next_cursor": cursor, "truncated": bool(cursor)}
