"""A worker: it claims tasks, runs an agent on each, and submits what comes of it."""

import asyncio
import hashlib
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from kit.agent import hooks, journal
from kit.agent.declarations import Agent
from kit.agent.models import NoCreditError
from kit.agent.research import researcher
from kit.agent.resources import Resources, Settings
from kit.agent.results import Run
from kit.agent.running import default_client, run_turn
from kit.agent.shift import Shift, Worked
from kit.agent.values import AgentError, Input, frozen, scrubbed
from kit.client.client import Client
from kit.client.tasks.results import Task
from kit.client.transport.loop import on_loop
from kit.display import count
from kit.errors import (
    AuthenticationError,
    ConflictError,
    InputError,
    KitError,
    NotFoundError,
    ServerError,
    StoreError,
    UnreachableError,
)

LEASE_SECONDS = 60.0
LONGEST_RENEWAL_SECONDS = 5.0
# A claim is never cancelled in flight, so this is also the longest that an idle worker takes to stop.
# A stopped worker lets its claim finish, since that may bring a task to give back. So a claim is short.
CLAIM_SECONDS = 0.3
LEAST_PING_SECONDS = 1.0
OUTAGE_PAUSE_SECONDS = 2.0
PARTING_SECONDS = 10.0
ERRORS_IN_A_ROW = 3
_OUT_OF_REACH = (AuthenticationError, NoCreditError, NotFoundError, UnreachableError)
NOBODY = "Nobody can answer now. Go on with the likeliest reading, and say what you assumed."


class Worker:
    def __init__(
        self,
        agent: Agent = researcher,
        *,
        client: Client | None = None,
        name: str | None = None,
        task_type: str | None = None,
        lease_seconds: float = LEASE_SECONDS,
        on_task: Callable[[Worked], None] | None = None,
        progress: bool = True,
        **options: Any,
    ) -> None:
        self._agent = agent
        self._given_client = client
        self.name = name or hooks.name_of(agent)
        self._task_type = task_type
        self._lease = lease_seconds
        self._on_task = on_task
        self._progress = progress
        self._settings = Settings.of(options)
        self._worked: list[Worked] = []
        self._errors = 0
        self._board_has_answered = False

    @property
    def shift(self) -> Shift:
        return Shift(self.name, self._worked)

    async def work(self, max_tasks: int | None = None, idle_seconds: float | None = None) -> Shift:
        self._check_model()
        self._client = self._given_client or await default_client()
        while max_tasks is None or len(self._worked) < max_tasks:
            if (task := await self._next_task(idle_seconds)) is None:
                break
            await self._take(task)
            if self._errors >= ERRORS_IN_A_ROW:
                raise KitError(
                    f"The worker stopped, since {self._errors} tasks in a row failed. "
                    f"Requeue each with `kit tasks resolve ID --status pending`. {self._worked[-1].detail}"
                )
        return self.shift

    def _check_model(self) -> None:
        """A missing model or key must stop the worker before it fails anyone's task."""
        hooks.check_agent(self._agent)
        model = self._settings.model
        # An agent may have no way to render without a real task.
        with suppress(AgentError):
            model = self._settings.choose(hooks.render(self._agent, Input("", "task"), frozen({})).model)
        if isinstance(model, str):
            self._settings.endpoint(model)

    async def _next_task(self, idle_seconds: float | None) -> Task | None:
        deadline = time.monotonic() + (float("inf") if idle_seconds is None else idle_seconds)
        while True:
            wait = max(min(CLAIM_SECONDS, deadline - time.monotonic()), 0)
            claiming = asyncio.ensure_future(
                self._client.tasks.claim(
                    self.name, lease_seconds=self._lease, task_type=self._task_type, wait=wait
                )
            )
            try:
                task, self._board_has_answered = await asyncio.shield(claiming), True
                if task or time.monotonic() >= deadline:
                    return task
            except asyncio.CancelledError:
                with suppress(KitError, TimeoutError):
                    if task := await asyncio.wait_for(claiming, PARTING_SECONDS):
                        await self._give_back(task, "The worker was stopped.")
                raise
            except KitError as error:
                if not (self._board_has_answered and _may_pass(error)) or time.monotonic() >= deadline:
                    raise
                await asyncio.sleep(OUTAGE_PAUSE_SECONDS)

    async def _take(self, task: Task) -> None:
        answering = asyncio.create_task(self._answer(task))
        holding = asyncio.create_task(self._hold(task))
        try:
            await asyncio.wait([answering, holding], return_when=asyncio.FIRST_COMPLETED)
            if not answering.done():
                await _stop(answering)
                return self._note(task, "lost", "The task was settled by someone else, or its lease ran out.")
            try:
                status, text, run = answering.result()
            except ConflictError as error:
                await asyncio.sleep(OUTAGE_PAUSE_SECONDS)
                return await self._give_back(task, str(error))
            except KitError as error:
                await self._give_back(task, f"The worker could not reach its model. {error}")
                raise
            await self._submit(task, status, text, run, holding)
        except asyncio.CancelledError:
            await _stop(answering)
            await self._give_back(task, "The worker was stopped.")
            raise
        finally:
            await _stop(holding)

    async def _answer(self, task: Task) -> tuple[str, str, Run | None]:
        # The same worker goes on with the same session after a crash. A requeued task starts anew.
        requeued = [event.at for event in task.history if event.event == "requeued"][-1:]
        digest = hashlib.sha256(repr((task.id, task.created_at, self.name, requeued)).encode()).hexdigest()
        path = journal.path_in(self._client.store.home, f"task-{digest[:16]}")
        about = {"task_id": task.id, "task_type": task.task_type, "from_agent": task.from_agent}
        resources = Resources(self._settings, self._client, lambda question: NOBODY)
        try:
            run = await run_turn(
                self._agent,
                Input(task.description, "task", about),
                path,
                resources,
                evidence=task.evidence,
                progress=self._progress,
                once=True,
            )
        except ConflictError:
            raise
        except Exception as error:
            # It is no fault of this task, and would fail each of the others too.
            if error is resources.model_failure and isinstance(error, _OUT_OF_REACH):
                raise
            self._errors += 1
            return "failed", scrubbed(f"{type(error).__name__}: {error}"), None
        self._errors = 0
        text = run.text or f"The agent did not finish. {run.reason}"
        return "completed" if run.text else "failed", "\n\n".join([text, *run.warnings]), run

    @on_loop
    async def _hold(self, task: Task) -> None:
        """Renew the lease until it is lost. On the client's loop, a tool that blocks cannot starve it."""
        expires = time.monotonic() + self._lease
        while True:
            await asyncio.sleep(min(self._lease / 3, LONGEST_RENEWAL_SECONDS))
            sent = time.monotonic()
            try:
                async with asyncio.timeout(max(expires - sent, LEAST_PING_SECONDS)):
                    if task.id in (await self._client.tasks.ping(self.name, task)).lost:
                        return
                expires = sent + self._lease
            except (KitError, TimeoutError):
                if time.monotonic() >= expires:
                    return

    async def _submit(
        self, task: Task, status: str, text: str, run: Run | None, holding: asyncio.Task[None]
    ) -> None:
        while True:
            try:
                await self._client.tasks.submit(task, text, status)
            except (ConflictError, NotFoundError) as error:
                return self._note(task, "lost", str(error), run)
            except KitError as error:
                if isinstance(error, InputError) and status == "completed":
                    status, text = "failed", f"The board refused the answer. {error}"
                elif holding.done() or not _may_pass(error):
                    return self._note(task, "not submitted", str(error), run)
                else:
                    await asyncio.sleep(OUTAGE_PAUSE_SECONDS)
            else:
                if status == "failed" or run is None:
                    return self._note(task, status, text, run)
                verified = run.verdict.to_json()["summary"] if run.verdict is not None else ""
                steps = f"{count(len(run.steps), 'step')} on {run.steps[-1].model}"
                return self._note(task, status, f"{steps}. {verified}".strip(), run)

    async def _give_back(self, task: Task, why: str) -> None:
        try:
            await asyncio.wait_for(self._client.tasks.submit(task, why, "pending"), PARTING_SECONDS)
        except (KitError, TimeoutError):
            self._note(task, "lost", f"{why} If the task is unfinished, it returns when its lease ends.")
        else:
            self._note(task, "given back", why)

    def _note(self, task: Task, outcome: str, detail: str, run: Run | None = None) -> None:
        self._worked.append(Worked(task.id, task.description, outcome, detail, run))
        if self._on_task:
            self._on_task(self._worked[-1])


def _may_pass(error: KitError) -> bool:
    """An outage, as opposed to a refusal."""
    return isinstance(error, ServerError | StoreError) and not isinstance(error, AuthenticationError)


async def _stop(task: asyncio.Task[Any]) -> None:
    task.cancel()
    await asyncio.gather(task, return_exceptions=True)


async def work(
    agent: Agent = researcher,
    *,
    max_tasks: int | None = None,
    idle_seconds: float | None = None,
    **options: Any,
) -> Shift:
    """Work the task board until cancelled, which gives the task in hand back.

    Args:
        max_tasks: Stop after this many.
        idle_seconds: Stop once no task has come for this long.
        options: client, name, task_type, lease_seconds, on_task, progress, and the options of `run`.
    """
    return await Worker(agent, **options).work(max_tasks, idle_seconds)
