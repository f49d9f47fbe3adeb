"""`run` and `replay`."""

import asyncio
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from kit.agent import hooks, journal
from kit.agent.calls import READER
from kit.agent.declarations import Agent
from kit.agent.history import History, Step
from kit.agent.live import watching
from kit.agent.loop import Loop
from kit.agent.resources import Resources, Settings
from kit.agent.results import Run
from kit.agent.session import PINS, AgentSession
from kit.agent.values import Input, as_json, scrubbed
from kit.client.client import Client
from kit.client.shared import shared
from kit.client.tasks.helpers import Pins
from kit.client.transport.loop import on_loop
from kit.errors import InputError, KitError, NotFoundError
from kit.net.secrets import keep_variable_secret
from kit.store.names import clean_ticker

MAX_INPUT_CHARACTERS = 2_000_000


@on_loop
async def default_client() -> Client:
    return await shared.get(shared.default)


async def run(
    agent: Agent,
    text: str | None = None,
    *,
    client: Client | None = None,
    session: str | None = None,
    evidence: Pins = None,
    data: Mapping[str, Any] | None = None,
    payload: Any = None,
    on_question: Callable[[str], Any] | None = None,
    progress: bool = True,
    **options: Any,
) -> Run:
    """Run one turn of an agent. To stop it, cancel the task or interrupt the cell.

    By default a run has 40 steps and a million tokens, subagents' included, and nests 2 deep. A tool's
    result has 4,000 tokens, and is awaited for 600 seconds; a plain function cannot be stopped, and runs
    on.

    Args:
        text: What the user says. Leave it out, or repeat it, to resume a turn that did not finish.
        client: By default the one that the magics use.
        session: A name under which to keep the conversation, or go on with it.
        evidence: Snapshots, tickers or {ticker: version} to pin for the session.
        data: Session data to set.
        payload: Any JSON value, which the agent reads as `use_input().payload`.
        on_question: Answers a tool's question, as `input` does. Without it, the run stops and waits.
        progress: Show the run while it works.
        options: model, base_url, api_key_env, max_steps, max_tokens, max_depth, result_tokens and
            tool_seconds. `model` overrides the agent's own choice.
    """
    settings = Settings.of(options)
    if text is None and session is None:
        raise InputError("Give the agent some text, or name a session to resume.")
    if text is not None and not (isinstance(text, str) and 0 < len(text.strip()) <= MAX_INPUT_CHARACTERS):
        raise InputError(f"An agent's input is text, of 1 to {MAX_INPUT_CHARACTERS:,} characters.")
    client = client or await default_client()
    home = client.store.home
    path = journal.path_in(home, journal.new_name()) if session is None else journal.locate(session, home)
    if text is None and not path.exists():
        raise journal.missing(path)
    given = None if text is None else Input(text, "user", as_json(payload, "The payload"))
    resources = Resources(settings, client, on_question)
    return await run_turn(agent, given, path, resources, evidence=evidence, data=data, progress=progress)


async def run_turn(
    agent: Agent,
    given: Input | None,
    path: Path,
    resources: Resources,
    *,
    evidence: Pins = None,
    data: Mapping[str, Any] | None = None,
    progress: bool = True,
    once: bool = False,
) -> Run:
    """With `once`, a session that already has a turn goes on with that one."""
    keep_variable_secret(resources.settings.api_key_env or "")
    pins = await resources.client.tasks._pins(evidence) if evidence else {}
    with journal.Journal(path) as log:
        session = AgentSession(log)
        history, loop = session.history, Loop(agent, session, resources)
        if given is None and not history.turns:
            raise journal.missing(path)
        turns = len(history.turns)
        loop.admit(None if given is None or (once and turns) else Input(**scrubbed(vars(given))))
        # A resumed turn keeps its data and versions, though its cell may offer the first ones again.
        is_new = len(history.turns) > turns
        session.save({key: value for key, value in (data or {}).items() if is_new or key not in history.data})
        pins = {clean_ticker(ticker): version for ticker, version in pins.items()}
        if pins and is_new:
            session.save({PINS: {**session.pins, **pins}})
        session.pin(pins)
        try:
            async with resources.cleanup:
                with watching(session, resources, show=progress):
                    return await loop.run()
        except KitError as error:
            if history.turn.steps:
                error.args = (f"{error} To go on from there, run it again with the session {session.name}.",)
            raise


async def replay(
    session: str, agent: Agent | None = None, *, turn: int = -1, client: Client | None = None
) -> Run:
    """A recorded turn, from its log alone: no model is called and no tool is run.

    Args:
        agent: Render it at each recorded step, and note in `.remarks` where it now differs.
        turn: Which turn, from 0. By default the last.
        client: Verify the answer's citations again on this client, and look in its store too.
    """
    path = journal.locate(session, client.store.home if client else None)
    history = History(await asyncio.to_thread(journal.read, path), path)
    if not -len(history.turns) <= turn < len(history.turns):
        raise NotFoundError(f"The session {session} has {len(history.turns)} turns, counted from 0.")
    recorded = history.turns[turn]
    verdict = (
        await client.verify(recorded.answer, strict=True)
        if client and recorded.verified and recorded.answer
        else None
    )
    result = Run(session, history, verdict, turn)
    if result.status == "running":
        result.remarks.append("The log has no end: the turn is still running, or its process died.")
    for number, step in enumerate(recorded.steps, 1):
        if agent and (changed := _changes(hooks.render(agent, recorded.input, step.data), step)):
            result.remarks.append(f"At step {number} the agent now renders other {' and '.join(changed)}.")
    return result


def _changes(render: hooks.Render, step: Step) -> list[str]:
    from_servers = tuple(f"{id}__" for id in render.servers)
    recorded = {name for name in step.tools if name != READER and not name.startswith(from_servers)}
    # Paid tools and subagents may have been withheld by the run's own settings.
    certain = {name for name, tool in render.tools.items() if not tool.paid}
    same = {
        "instructions": render.instructions == step.instructions,
        "tools": certain <= recorded <= {*render.tools, *render.subagents},
    }
    return [what for what, is_same in same.items() if not is_same]
