from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import App, Parameter

from kit.client.transport.loop import run_sync
from kit.commands._session import DEFAULTS, FreeText, VerbSession, tell
from kit.display import Result

if TYPE_CHECKING:
    from kit.agent.shift import Worked

agent = App(
    help="Run an agent, or let one work the task board.\n\n"
    'Example: `kit agent run "Who makes its wafers?" --evidence ACME --model scripted --server demo`'
)

Which = Annotated[
    str | None,
    Parameter(
        name="--agent",
        help="FILE.py:FUNCTION, MODULE:FUNCTION or a notebook's function. By default the research agent.",
    ),
]


@Parameter(name="*", group="Model and limits")
@dataclass(frozen=True, kw_only=True)
class ModelOptions:
    model: str | None = None
    """provider/model on OpenRouter, a name at --base-url, or scripted. Else the agent's, or KIT_MODEL."""
    base_url: str | None = None
    """An OpenAI-compatible server, such as http://127.0.0.1:8080/v1. By default KIT_MODEL_URL."""
    api_key_env: str | None = None
    """The environment variable that holds that server's key."""
    max_steps: int | None = None
    """The most model calls. By default 40."""
    max_tokens: int | None = None
    """No model call starts once this many are used. By default a million."""
    max_depth: int | None = None
    """How deep subagents may nest. By default 2."""

    def options(self) -> dict[str, Any]:
        from kit.agent.foreground import find_model

        return {**asdict(self), "model": find_model(self.model)}


USUAL = ModelOptions()


@agent.command
def run(
    text: FreeText | None = None,
    /,
    *,
    which: Which = None,
    evidence: list[str] | None = None,
    name: Annotated[str | None, Parameter(name="--session")] = None,
    choice: ModelOptions = USUAL,
    session: VerbSession = DEFAULTS,
) -> Result:
    """Run one turn of an agent. The command fails unless it answers, with any citations verified.

    Example: `kit agent run "Who makes its wafers?" --evidence ACME --model anthropic/claude-sonnet-4.6`

    Args:
        text: What to ask, or the answer to the agent's question. Leave it out to resume a session.
        evidence: A ticker to pin, or TICKER@VERSION. It can be repeated.
        name: A name under which to keep the conversation, or go on with it.
    """
    from kit.agent import running
    from kit.agent.foreground import drive, find_agent

    chosen, client = find_agent(which), run_sync(session.client())
    snapshots = run_sync(session.snapshots(evidence))
    options = choice.options()
    return drive(
        running.run(chosen, text or None, client=client, session=name, evidence=snapshots, **options)
    )


@agent.command
def work(
    *,
    which: Which = None,
    name: str | None = None,
    task_type: Annotated[str | None, Parameter(name="--type")] = None,
    once: bool = False,
    max_tasks: int | None = None,
    idle: float | None = None,
    lease: float = 60,
    choice: ModelOptions = USUAL,
    session: VerbSession = DEFAULTS,
) -> Result:
    """Claim tasks and answer them until stopped. Ctrl-C or SIGTERM gives the task in hand back.

    Example: `kit agent work --name hermes --model anthropic/claude-sonnet-4.6`

    Args:
        name: Its name on the board. By default the agent's.
        task_type: Take only handoff, research or parallel tasks.
        once: Take one task if there is one, and stop.
        max_tasks: Stop after this many tasks.
        idle: Stop once no task has come for this many seconds.
        lease: Seconds after which a dead worker's task returns to the board.
    """
    from kit.agent.foreground import drive, find_agent
    from kit.agent.worker import Worker

    def log(worked: "Worked") -> None:
        tell(f"{worked.task_id} {worked.outcome}: {worked.detail}")

    worker = Worker(
        find_agent(which),
        client=run_sync(session.client()),
        name=name,
        task_type=task_type,
        lease_seconds=lease,
        on_task=None if once or max_tasks or idle is not None else log,
        **choice.options(),
    )
    if not once:
        worker._check_model()
        tell(f"{worker.name} is waiting for tasks. Interrupt it to stop.")
    try:
        return drive(worker.work(1, idle or 0) if once else worker.work(max_tasks, idle))
    except KeyboardInterrupt:
        return worker.shift


@agent.command
async def replay(
    name: str,
    /,
    *,
    which: Which = None,
    turn: int = -1,
    verify: bool = False,
    session: VerbSession = DEFAULTS,
) -> Result:
    """Show a recorded session from its log, with no model, tool or network.

    Example: `kit agent replay wafers`

    Args:
        name: The session.
        which: Render this agent at each step, and say where it now differs.
        turn: Which turn, from 0. By default the last.
        verify: Check the answer's citations again.
    """
    from kit.agent import running
    from kit.agent.foreground import find_agent

    client = await session.client() if verify or session.options().target == "demo" else None
    return await running.replay(name, find_agent(which) if which else None, turn=turn, client=client)


@agent.command
def sessions(*, session: VerbSession = DEFAULTS) -> Result:
    """List the recorded sessions, newest first.

    Example: `kit agent sessions`
    """
    from kit.agent.listing import Sessions

    return Sessions.stored()
