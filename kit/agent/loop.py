"""One turn of one session: render, call the model, run its tools, and again until it answers."""

import asyncio
import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import Any

from kit.agent import hooks, verification
from kit.agent.calls import Calls, Handed
from kit.agent.declarations import Agent, Subagent, Tool, as_id
from kit.agent.history import Status
from kit.agent.journal import Journal
from kit.agent.models import ModelReply, Request, ScriptedModel, Usage
from kit.agent.resources import Model, Resources
from kit.agent.results import Run
from kit.agent.session import AgentSession, ToolContext
from kit.agent.values import AgentError, Input
from kit.analysis.memos.verdict import Verdict
from kit.errors import KitError

CHARACTERS_PER_TOKEN = 4


@dataclass(eq=False)
class Loop:
    _agent: Agent
    _session: AgentSession
    _resources: Resources
    _depth: int = 0
    _inherited: Model | None = None

    def __post_init__(self) -> None:
        self._history = self._session.history
        self._calls = Calls(self._session, self._resources)
        self._subagent_tools: dict[tuple[Subagent, Model | None], Tool] = {}
        self._verdict: Verdict | None = None

    def admit(self, given: Input | None) -> None:
        """Start a turn, answer the open question, or go on with a turn that did not finish."""
        session, turn = self._session, self._history.turn if self._history.turns else None
        if turn and turn.status != "completed":
            # Running the same cell again after a crash must resume, not start over.
            is_same = given is None or given == turn.input
            asking = next((call for call in turn.open_calls if call.question is not None), None)
            if is_same or asking:
                session.record("resume")
                if given and asking and not is_same:
                    self._calls.answer(asking, given.text)
                return
            self._calls.abandon()
        if given:
            session.record("turn", id=os.urandom(3).hex(), agent=hooks.name_of(self._agent), **vars(given))

    async def run(self) -> Run:
        try:
            while self._history.turn.status == "running":
                await self._advance()
        except BaseException as error:
            stopped = isinstance(error, asyncio.CancelledError | KeyboardInterrupt)
            with suppress(KitError, ValueError):
                self._end("cancelled" if stopped else "failed", reason=str(error) or None)
            raise
        finally:
            self._session.close()
        return Run(self._session.name, self._history, self._verdict)

    def _end(self, status: Status, **fields: Any) -> None:
        self._session.record("end", status=status, **fields)
        self._session.journal.sync()

    async def _advance(self) -> None:
        turn = self._history.turn
        if turn.open_calls or turn.draft is not None:
            # A resumed step gets the render that it had, whatever its tools have saved since.
            last = turn.steps[-1]
            render = hooks.render(self._agent, turn.input, last.data)
            tools = {name: tool for name, tool in (await self._tools(render)).items() if name in last.tools}
        elif reason := self._resources.exhausted():
            return self._end("unfinished", reason=reason)
        else:
            # Counted before the first wait, so that subagents in parallel cannot share the last step.
            self._resources.steps += 1
            render = hooks.render(self._agent, turn.input, self._history.data)
            tools = await self._tools(render)
            await self._ask_model(render, tools)
            if cut_off := turn.steps[-1].cut_off:
                return self._end("unfinished", reason=cut_off)
        if turn.draft is not None:
            return await self._conclude(render, turn.draft)
        await self._calls.run(tools, render.subagents)
        if waiting := turn.open_calls:
            self._end("waiting", reason=waiting[0].question)
        return None

    def _model(self, render: hooks.Render) -> Model:
        if self._depth and isinstance(render.model, ScriptedModel):
            return render.model
        return self._resources.settings.choose(render.model or self._inherited)

    async def _tools(self, render: hooks.Render) -> dict[str, Tool]:
        resources, selected = self._resources, list(render.tools.values())
        if self._depth < resources.settings.max_depth:
            model = render.model or self._inherited
            selected += [self._subagent_tool(subagent, model) for subagent in render.subagents.values()]
        for server in render.servers.values():
            selected += await resources.tools_of(server)
        if self._history.handles:
            selected.append(self._calls.reader)
        tools: dict[str, Tool] = {}
        for tool in selected:
            if tools.setdefault(tool.id, tool) is not tool:
                raise AgentError(f"Two things that the agent selects are named {tool.id}. Rename one.")
        return {name: t for name, t in tools.items() if not t.paid or resources.client._options.allow_paid}

    async def _ask_model(self, render: hooks.Render, tools: Mapping[str, Tool]) -> None:
        history, model = self._history, self._model(render)
        offer = {
            "model": model if isinstance(model, str) else model.name,
            "instructions": render.instructions,
            "tools": list(tools),
        }
        if offer != history.offer:
            self._session.record("offer", **offer)
        request = Request(
            render.instructions, history.messages, history.encoded, [tool.listing for tool in tools.values()]
        )
        reply = await self._resources.complete(model, request)
        usage = reply.usage or self._estimate(request, reply)
        self._resources.tokens += usage.total_tokens
        cut_off = reply.cut_off and f"The reply was cut off by {reply.cut_off}."
        if not (cut_off or reply.calls or reply.text.strip()):
            cut_off = "The model's reply was empty."
        self._session.record(
            "reply",
            text=reply.text,
            calls=[] if cut_off else self._numbered(reply),
            usage=vars(usage),
            cut_off=cut_off,
            reasoning=reply.reasoning,
            thinking=reply.thinking if reply.calls else "",
        )

    def _estimate(self, request: Request, reply: ModelReply) -> Usage:
        sent = self._history.size + len(request.instructions) + len(str(request.tools))
        received = len(reply.text + reply.thinking) + sum(
            len(call.name + call.arguments) for call in reply.calls
        )
        return Usage(sent // CHARACTERS_PER_TOKEN, received // CHARACTERS_PER_TOKEN + 1, estimated=True)

    def _numbered(self, reply: ModelReply) -> list[dict[str, Any]]:
        """The calls, each with a name and an id of its own, which not every model gives."""
        calls: dict[str, dict[str, Any]] = {}
        for number, call in enumerate(reply.calls, len(self._history.calls) + 1):
            taken = not call.id or call.id in calls or call.id in self._history.call_ids
            id = f"kit{number:06}" if taken else call.id
            name = call.name.strip()
            if not name or name != as_id(name):
                name = as_id(f"invalid_{name}")
            calls[id] = {"id": id, "name": name, "arguments": call.arguments, "extra": call.extra}
        return list(calls.values())

    async def _conclude(self, render: hooks.Render, draft: str) -> None:
        if not render.verifies:
            return self._end("completed", answer=draft)
        resources = self._resources
        memo, verdict = await verification.repaired(draft, resources.client, self._session.pins)
        sent_back = sum(step.feedback is not None for step in self._history.turn.steps)
        if sent_back < verification.chances(verdict) and not resources.exhausted():
            return self._session.record("feedback", text=verification.feedback(verdict))
        if not verdict.ok:
            memo = verification.marked(memo, verdict)
            verdict = await resources.client.verify(memo, strict=True)
        self._verdict = verdict
        verified = {"ok": verdict.ok, "summary": verdict.to_json()["summary"]}
        return self._end("completed", answer=memo, verified=verified)

    def _subagent_tool(self, subagent: Subagent, model: Model | None) -> Tool:
        async def hand_over(task: str, context: ToolContext) -> Handed:
            path = self._session.journal.path.with_name(f"{context.call_id}.jsonl")
            with Journal(path) as journal:
                session = AgentSession(journal)
                loop = Loop(subagent.agent, session, self._resources, self._depth + 1, model)
                is_new = not session.history.turns
                if is_new:
                    session.save(context.data)
                loop.admit(Input(task, "subagent") if is_new else None)
                with suppress(KitError):
                    await loop.run()
            run = Run(session.name, session.history, None)
            self._session.pin(session.pins)
            notes = [f"In {subagent.id}: {note}" for note in run.warnings]
            about = {
                "session": run.session,
                "steps": len(run.steps),
                "usage": asdict(run.usage),
                "notes": notes,
            }
            if run.status == "completed":
                return Handed("ok", "\n".join([str(run.text), *notes]), about)
            why = f"It needs an answer to: {run.question}" if run.question else run.reason
            return Handed("error", "\n".join([f"Error: {subagent.id} did not finish. {why}", *notes]), about)

        if (subagent, model) not in self._subagent_tools:
            self._subagent_tools[subagent, model] = Tool(subagent.id, subagent.description, hand_over)
        return self._subagent_tools[subagent, model]
