from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import App, Parameter

from kit.client.transport.loop import run_sync
from kit.commands._files import read_text
from kit.commands._session import DEFAULTS, FreeText, VerbSession
from kit.display import Result
from kit.errors import InputError, WaitTimeoutError

if TYPE_CHECKING:
    from kit.client.tasks.helpers import TaskClient
    from kit.client.tasks.results import Task

tasks = App(help="Hand work to agents, take it, and see who is doing what.\n\nExample: `kit tasks`")

To = Annotated[str | None, Parameter(name=["--to", "--to-agent"], help="By default any other agent.")]
TaskType = Annotated[str | None, Parameter(name="--type")]
Timeout = Annotated[float, Parameter(help="The most seconds to wait.")]


async def _board(session: VerbSession) -> "TaskClient":
    return (await session.client()).tasks


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class Sending:
    sender: Annotated[str | None, Parameter(name=["--from", "--from-agent"])] = None
    """Your name on the board."""
    evidence: list[str] | None = None
    """A ticker to pin, or TICKER@VERSION. It can be repeated."""
    wait: bool = False
    """Wait for the outcome."""
    timeout: Timeout = 600

    def send(self, session: VerbSession, kind: str, text: str, to: Any) -> Result:
        """It runs in the caller's thread, where an interrupt arrives, so that the task is not lost."""
        snapshots, board = run_sync(session.snapshots(self.evidence)), run_sync(_board(session))
        task: Task = run_sync(getattr(board, kind)(text, to, from_agent=self.sender, evidence=snapshots))
        try:
            return run_sync(board.wait(task, self.timeout)) if self.wait else task
        except KeyboardInterrupt as interrupt:
            interrupt.args = (f"{task.id} is still on the board. Wait with `kit tasks wait {task.id}`.",)
            vars(interrupt)["report"] = task
            raise
        except WaitTimeoutError as error:
            vars(error)["report"] = task
            raise


PLAIN = Sending()


@tasks.default
@tasks.command
async def status(*, session: VerbSession = DEFAULTS) -> Result:
    """Show who is doing what."""
    return await (await _board(session)).status()


@tasks.command
def handoff(
    description: FreeText, /, *, to: To = None, how: Sending = PLAIN, session: VerbSession = DEFAULTS
) -> Result:
    """Give work to another agent.

    Example: `kit tasks handoff "Update the ACME model" --to hermes`
    """
    return how.send(session, "handoff", description, to)


@tasks.command
def research(
    query: FreeText, /, *, to: To = None, how: Sending = PLAIN, session: VerbSession = DEFAULTS
) -> Result:
    """Ask an agent for a memo.

    Example: `kit tasks research "Who makes its wafers?" --evidence ACME --wait`
    """
    return how.send(session, "research", query, to)


@tasks.command
def parallel(
    description: FreeText,
    /,
    *,
    to: Annotated[list[str] | None, Parameter(help="An agent that must answer. It can be repeated.")] = None,
    how: Sending = PLAIN,
    session: VerbSession = DEFAULTS,
) -> Result:
    """Give the same work to several agents: by default, all that are online.

    Example: `kit tasks parallel "Estimate next year's margin" --to bull --to bear`
    """
    return how.send(session, "parallel", description, to or ())


@tasks.command(name="list")
async def list_tasks(
    *,
    agent: str | None = None,
    status: str | None = None,
    task_type: TaskType = None,
    limit: int | None = None,
    session: VerbSession = DEFAULTS,
) -> Result:
    """List the tasks.

    Args:
        agent: The work that is waiting for this agent. With --status, the tasks that it is part of.
        status: pending, in_progress, completed, failed, cancelled or all.
        task_type: handoff, research or parallel.
        limit: No more than this many.
    """
    return await (await _board(session)).list(agent, status, task_type=task_type, limit=limit)


@tasks.command
async def show(task_id: str, /, *, session: VerbSession = DEFAULTS) -> Result:
    """Show one task and its result. With --json, also its history."""
    return await (await _board(session)).get(task_id)


@tasks.command
async def wait(task_id: str, /, *, timeout: Timeout = 600, session: VerbSession = DEFAULTS) -> Result:
    """Wait for a task to finish. The command fails unless it was completed."""
    return await (await _board(session)).wait(task_id, timeout)


@tasks.command
async def claim(
    agent: str,
    task_id: str | None = None,
    *,
    task_type: TaskType = None,
    lease: float | None = None,
    wait: float = 0,
    session: VerbSession = DEFAULTS,
) -> Result:
    """Take a task, so that no other agent does it.

    Args:
        agent: Your name.
        task_id: By default the oldest that is free.
        task_type: handoff, research or parallel.
        lease: Seconds until it goes back to the queue, unless you ping. By default 300.
        wait: Seconds to wait for a task.
    """
    from kit.client.tasks.results import BoardReport

    task = await (await _board(session)).claim(
        agent, task_id, lease_seconds=lease, task_type=task_type, wait=wait
    )
    if task is None:
        return BoardReport(f"No task is free for {agent}.", task=None)
    return BoardReport("", task=task.to_json()) if session.json else task


@tasks.command
async def ping(agent: str, *task_ids: str, session: VerbSession = DEFAULTS) -> Result:
    """Show that an agent is alive, and renew its leases, or those of the tasks given."""
    return await (await _board(session)).ping(agent, *task_ids)


@tasks.command
async def submit(
    task_id: str,
    result: FreeText | None = None,
    /,
    *,
    file: Path | None = None,
    status: str | None = None,
    agent: str | None = None,
    attempt: int | None = None,
    session: VerbSession = DEFAULTS,
) -> Result:
    """Answer a task.

    Args:
        task_id: The task.
        result: The answer.
        file: A file that holds the answer.
        status: completed, failed, in_progress for a note, or pending to give the task back.
        agent: The name under which you claimed it.
        attempt: The attempt that the claim gave you.
    """
    if (result is None) == (file is None):
        raise InputError("Give the result either as text or with --file.")
    text = read_text(file) if file else result or ""
    return await (await _board(session)).submit(task_id, text, status, agent=agent, attempt=attempt)


@tasks.command
async def resolve(
    task_id: str,
    result: FreeText | None = None,
    /,
    *,
    status: str | None = None,
    session: VerbSession = DEFAULTS,
) -> Result:
    """Settle a task that is stuck.

    Args:
        task_id: The task.
        result: The outcome to record.
        status: completed, failed, cancelled, or pending to queue it again.
    """
    return await (await _board(session)).resolve(task_id, result, status)


@tasks.command
async def clear(*, status: str | None = None, session: VerbSession = DEFAULTS) -> Result:
    """Delete the finished tasks, or with --status only the completed, failed or cancelled ones."""
    return await (await _board(session)).clear(status)


@tasks.command
async def export(*, session: VerbSession = DEFAULTS) -> dict[str, Any]:
    """Print the whole board as a He-OCode state file."""
    return await (await _board(session)).export()


@tasks.command(name="import")
async def import_state(path: str = "~/.heocode/state.json", /, *, session: VerbSession = DEFAULTS) -> Result:
    """Copy the tasks of a He-OCode state file to the board. The file is not changed."""
    return await (await _board(session)).import_state(path)
