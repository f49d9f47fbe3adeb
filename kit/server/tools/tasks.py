"""He-OCode's ten tools, and the two that the kit adds: claiming and importing."""

import asyncio
import time
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from kit.server import sessions
from kit.server.board import actor_of, board_of, create_task, cursor_position, page_reply, save_answer
from kit.server.tool import tool
from kit.server.workspace import Call
from kit.wire.tasks import LEASE_SECONDS, MAX_WAIT_SECONDS, MIN_LEASE_SECONDS, Status, TaskType, plain_status

if TYPE_CHECKING:
    from kit.tasks.listing import TaskPage
    from kit.tasks.record import Record

MAX_SHOWN = 50
_SPELLING = BeforeValidator(plain_status)

Description = Annotated[str, Field(description="The work, with all that another agent needs to do it.")]
TaskId = Annotated[str, Field(description="The task's id.")]
Me = Annotated[
    str | None, Field(description="Your name. By default the server's --agent, else your client's name.")
]
To = Annotated[str | None, Field(description="Who is to do it. By default any other agent.")]
Evidence = Annotated[
    dict[str, Annotated[str, Field(max_length=256)]] | None,
    Field(description="The evidence to work from, as {ticker: version}.", max_length=1000),
]
RequestId = Annotated[
    str | None,
    Field(
        description="Any unique text. A retry with the same one gives the same task. Without it, a request "
        "that repeats one of your unfinished tasks gives that task.",
        min_length=1,
        max_length=200,
    ),
]
Kind = Annotated[TaskType | None, Field(description="Only tasks of this type.")]
Wait = Annotated[
    float, Field(description=f"Wait this long for one; at most {MAX_WAIT_SECONDS:.0f} s is used.", ge=0)
]
Cursor = Annotated[str | None, Field(description="The next_cursor of the page before.")]


@tool(read_only=False, destructive=False)
def heocode_handoff(
    call: Call,
    description: Description,
    to_agent: To = None,
    from_agent: Me = None,
    evidence: Evidence = None,
    request_id: RequestId = None,
) -> dict[str, Any]:
    """Put work on the board for another agent. To get the outcome, pass the task_id to heocode_get_tasks."""
    return create_task(
        call, "handoff", description, from_agent, evidence, to_agent=to_agent, request_id=request_id
    )


@tool(read_only=False, destructive=False)
def heocode_research(
    call: Call,
    query: Annotated[str, Field(description="The question.")],
    to_agent: To = None,
    from_agent: Me = None,
    evidence: Evidence = None,
    request_id: RequestId = None,
) -> dict[str, Any]:
    """Put a question on the board. The answer should be a Markdown memo that passes kit_verify."""
    return create_task(
        call, "research", query, from_agent, evidence, to_agent=to_agent, request_id=request_id
    )


@tool(read_only=False, destructive=False)
def heocode_parallel(
    call: Call,
    description: Description,
    agents: Annotated[
        list[str] | None,
        Field(
            description="Exactly who must answer. By default those online, and any who join.", max_length=100
        ),
    ] = None,
    include_sender: Annotated[bool, Field(description="False if you will not answer it yourself.")] = True,
    from_agent: Me = None,
    evidence: Evidence = None,
    request_id: RequestId = None,
) -> dict[str, Any]:
    """Give the same work to several agents. Each answer is kept, and it completes when all have answered."""
    options = {"agents": agents or (), "include_sender": include_sender, "request_id": request_id}
    return create_task(call, "parallel", description, from_agent, evidence, **options)


@tool(read_only=False, destructive=False, idempotent=True, reads_with={"look_only": True})
async def heocode_get_tasks(
    call: Call,
    agent: Annotated[str | None, Field(description="Whose tasks. With no status, by default yours.")] = None,
    status: Annotated[Status | Literal["all"] | None, _SPELLING] = None,
    task_id: Annotated[
        str | None, Field(description="Just this task. A wait lasts until it is finished.")
    ] = None,
    task_type: Kind = None,
    wait_seconds: Wait = 0,
    look_only: Annotated[
        bool, Field(description="True if you are not that agent, or not taking work.")
    ] = False,
    limit: Annotated[int, Field(ge=1, le=1000)] = 100,
    cursor: Cursor = None,
) -> dict[str, Any]:
    """List the work that is waiting for you, oldest first. With a status, list the board's tasks in that
    status instead; finished ones come newest first. Listing reserves nothing: heocode_claim does."""
    board, after = await asyncio.to_thread(board_of, call), cursor_position(cursor)
    seconds, caller = min(wait_seconds, MAX_WAIT_SECONDS), actor_of(call, agent)
    if task_id is not None:
        task = await board.wait_for(lambda: board.get(task_id), seconds, lambda task: task.finished)
        return {"tasks": [task.public()], "next_cursor": None, "truncated": False}

    def look() -> "TaskPage":
        if status is None or (status == "pending" and caller.stated):
            return board.inbox(caller, task_type, limit, after, look_only=look_only)
        return board.find(
            agent=caller.name if caller.stated else None,
            status=None if status == "all" else status,
            task_type=task_type,
            limit=limit,
            after=after,
            newest_first=status not in ("pending", "in_progress"),
        )

    return page_reply(await board.wait_for(look, seconds, lambda page: page.tasks))


@tool(read_only=False, destructive=False)
async def heocode_claim(
    call: Call,
    agent: Me = None,
    task_id: Annotated[str | None, Field(description="By default the oldest task that is free.")] = None,
    lease_seconds: Annotated[float, Field(ge=MIN_LEASE_SECONDS, le=7 * 86400)] = LEASE_SECONDS,
    task_type: Kind = None,
    wait_seconds: Wait = 0,
) -> dict[str, Any]:
    """Take a task so that no other agent does it; task is null if none is free. Call heocode_ping within
    each lease, or the task goes back to the queue. Pass the task's attempt to heocode_submit."""
    caller = actor_of(call, agent)

    def take() -> "Record | None":
        if task_id is None:
            return board_of(call).claim_next(caller, task_type, lease_seconds)
        return board_of(call).claim(caller, task_id, lease_seconds)

    async def hung_up() -> bool:
        # A call in an HTTP session outlives its connection, and would take a task for an agent that has died.
        request = call.request
        return request is not None and sessions.HEADER in request.headers and await request.is_disconnected()

    if (task := await asyncio.to_thread(take)) is None and wait_seconds:
        task = await board_of(call).wait_for(take, min(wait_seconds, MAX_WAIT_SECONDS), gone=hung_up)
    return {"task": task.public() if task else None}


@tool(read_only=False, destructive=False, idempotent=True)
async def heocode_submit(
    call: Call,
    task_id: TaskId,
    result: Annotated[str, Field(description="The answer, or what went wrong, or a note on progress.")],
    status: Annotated[
        Literal["completed", "failed", "in_progress", "pending"],
        _SPELLING,
        Field(description="in_progress reports progress and holds the task. pending gives it back."),
    ] = "completed",
    agent: Me = None,
    attempt: Annotated[
        int | None, Field(description="The attempt that heocode_claim gave you.", ge=1)
    ] = None,
) -> dict[str, Any]:
    """Answer a task that is yours or unclaimed. The first answer stands, and sending it again is harmless."""
    caller = actor_of(call, agent)
    return await save_answer(
        call, task_id, result, lambda text: board_of(call).submit(caller, task_id, text, status, attempt)
    )


@tool(read_only=False, destructive=True, idempotent=True)
async def heocode_resolve(
    call: Call,
    task_id: TaskId,
    result: Annotated[str | None, Field(description="The outcome to record.")] = None,
    status: Annotated[
        Literal["completed", "failed", "cancelled", "pending"],
        _SPELLING,
        Field(description="pending puts it back in the queue for fresh attempts."),
    ] = "completed",
    agent: Me = None,
) -> dict[str, Any]:
    """Settle a task that is stuck or failed, whoever holds it. A completed task cannot be changed."""
    caller = actor_of(call, agent)
    return await save_answer(
        call,
        task_id,
        result or "",
        lambda text: board_of(call).resolve(caller, task_id, text or result, status),
    )


@tool(read_only=False, destructive=False, idempotent=True)
def heocode_ping(
    call: Call,
    agent: Me = None,
    claims: Annotated[
        dict[str, int | None] | None,
        Field(
            description="Renew only these, as {task_id: attempt}. By default all of yours.", max_length=1000
        ),
    ] = None,
) -> dict[str, Any]:
    """Show that you are alive, and renew your leases. Stop work on any task that comes back as lost."""
    from kit.tasks.record import timestamp

    caller = actor_of(call, agent)
    renewed = board_of(call).ping(caller, claims)
    lost = [task_id for task_id in claims or () if task_id not in renewed]
    return {
        "ok": True,
        "agent": caller.name,
        "time": timestamp(time.time()),
        "renewed": renewed,
        "lost": lost,
    }


@tool(read_only=True)
def heocode_status(call: Call) -> dict[str, Any]:
    """Who is doing what: the count of tasks in each status, the agents, and the oldest unfinished tasks."""
    board = board_of(call)
    counts, agents = board.counts(), board.agents()
    running, waiting = (board.find(status=status, limit=MAX_SHOWN) for status in ("in_progress", "pending"))
    brief: dict[str, Any] = {"history": [], "result": None}
    return {
        "counts": counts,
        "total": sum(counts.values()),
        "agents": agents,
        "tasks": [task.public() | brief for task in running.tasks + waiting.tasks],
        "truncated": bool(running.after or waiting.after),
    }


@tool(read_only=True)
def heocode_export(
    call: Call,
    limit: Annotated[int | None, Field(description="Tasks to a page. By default all.", ge=1, le=1000)] = None,
    cursor: Cursor = None,
) -> dict[str, Any]:
    """Every task and agent, in the shape of He-OCode's state.json."""
    board = board_of(call)
    listed = page_reply(board.find(limit=limit, after=cursor_position(cursor)))
    return {**(listed if limit else {"tasks": listed["tasks"]}), "agents": board.agents()}


@tool(read_only=False, destructive=True)
def heocode_clear(
    call: Call,
    status: Annotated[
        Literal["completed", "failed", "cancelled"] | None, _SPELLING, Field(description="Only these.")
    ] = None,
) -> dict[str, Any]:
    """Delete the finished tasks and their results, for every agent. Unfinished tasks are never removed."""
    return {"removed": board_of(call).clear(status)}


@tool(read_only=False, destructive=False, idempotent=True)
def kit_import_tasks(
    call: Call, state: Annotated[dict[str, Any], Field(description="What heocode_export gives.")]
) -> dict[str, Any]:
    """Add the tasks and agents of a state file. A task whose id is on the board is left as it is."""
    from kit.tasks import statefile

    parsed = statefile.parse(state)
    return {"imported": board_of(call).adopt(statefile.records(parsed), statefile.last_seen(parsed.agents))}
