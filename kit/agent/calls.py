"""Running a step's tool calls, each at most once."""

import asyncio
import concurrent.futures
import contextvars
import inspect
import re
import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from kit.agent.declarations import Tool
from kit.agent.history import Outcome, ToolCall
from kit.agent.resources import Resources
from kit.agent.session import AgentSession, ToolContext
from kit.agent.signatures import parse_arguments
from kit.agent.values import Question, as_text, scrubbed
from kit.client.transport.loop import gather
from kit.compact.saved import HANDLE, read_back
from kit.compact.tokens import estimate_tokens
from kit.errors import InputError, KitError, NotFoundError

PARALLEL_CALLS = 16
READER = "read_result"
UNKNOWN = (
    "The outcome is unknown: {}. It may have taken effect, and was not sent again. "
    "Check another way, or tell the user."
)
STOPPED = UNKNOWN.format("the run stopped during this call")


@dataclass
class Handed:
    """What a subagent came back with."""

    outcome: Outcome
    text: str
    subagent: dict[str, Any] = field(default_factory=dict)


async def invoke(function: Callable[..., Any], *args: Any, **arguments: Any) -> Any:
    """A plain function gets a daemon thread, so that one that hangs holds up neither the loop nor an exit."""
    if inspect.iscoroutinefunction(function):
        return await function(*args, **arguments)
    future: concurrent.futures.Future[Any] = concurrent.futures.Future()
    future.set_running_or_notify_cancel()

    def work() -> None:
        try:
            future.set_result(function(*args, **arguments))
        except BaseException as error:
            # asyncio cannot carry these two.
            unfit = isinstance(error, StopIteration | SystemExit)
            future.set_exception(RuntimeError(repr(error)) if unfit else error)

    threading.Thread(target=contextvars.copy_context().run, args=[work], daemon=True).start()
    result = await asyncio.wrap_future(future)
    return await result if inspect.isawaitable(result) else result


def _failure(error: BaseException) -> str:
    kind = "" if isinstance(error, KitError) else f"{type(error).__name__}: "
    is_stray_await = isinstance(error, TypeError) and re.search(
        "'await' expression|can't be awaited", str(error)
    )
    hint = ". Drop that await: `fetch` takes one, and `response.json()` does not." if is_stray_await else ""
    return f"Error: {kind}{error}{hint}"


class Calls:
    def __init__(self, session: AgentSession, resources: Resources) -> None:
        self._session = session
        self._resources = resources
        self._home = session.journal.path.parent.parent
        self.reader = Tool(
            READER, inspect.getdoc(self._read) or "", self._read, read_only=True, compact=False
        )

    async def run(self, tools: Mapping[str, Tool], subagents: Mapping[str, Any]) -> None:
        """Settle the open calls, except for questions that nobody is there to answer."""
        calls = self._session.history.turn.open_calls
        unasked = [call for call in calls if call.question is None]
        if unasked:
            settling = (self._settle(call, tools, call.name in subagents) for call in unasked)
            await gather(*settling, limit=PARALLEL_CALLS)
        for call in calls:
            if call.question is not None and (ask := self._resources.on_question):
                # In the caller's thread, where a notebook's input() works.
                answer = ask(call.question)
                if (answer := await answer if inspect.isawaitable(answer) else answer) is not None:
                    self.answer(call, str(answer))

    def answer(self, call: ToolCall, text: str) -> None:
        self._record(call, "ok", f"The user answered: {text}")

    def abandon(self) -> None:
        """Close the open calls of a turn that the user has moved on from."""
        for call in self._session.history.turn.open_calls:
            if call.started:
                self._record(call, "unknown", STOPPED)
            else:
                self._record(call, "error", "Error: The run stopped before this call, so it was not made.")

    def _record(self, call: ToolCall, outcome: Outcome, text: str, **more: Any) -> None:
        self._session.record("result", call=call.number, outcome=outcome, text=text, **more)

    async def _settle(self, call: ToolCall, tools: Mapping[str, Tool], is_subagent: bool) -> None:
        tool = tools.get(call.name)
        # A subagent has a log of its own, and goes on from where that ends.
        if call.started and not (tool and (tool.read_only or is_subagent)):
            return self._record(call, "unknown", STOPPED)
        try:
            if tool is None:
                raise NotFoundError(
                    f"{call.name} is not available. The tools are: {', '.join(tools) or 'none'}."
                )
            arguments = tool.signature.bind(call.arguments)
            if not tool.read_only:
                self._refuse_a_repeat(call)
        except Exception as error:
            return self._record(call, "error", _failure(error))
        if context := tool.signature.context:
            arguments[context] = ToolContext(self._session, self._resources.client, call.number)
        self._session.record("start", call=call.number)
        if not tool.read_only:
            self._session.journal.sync()
        seconds = None if is_subagent else self._resources.settings.tool_seconds
        result = await self._execute(tool, arguments, seconds)
        if isinstance(result, Question):
            return self._session.record("question", call=call.number, text=str(result.text))
        text = result.text
        more: dict[str, Any] = {"subagent": result.subagent} if result.subagent else {}
        # No token is shorter than a byte, so most results need not be counted.
        if (tool.compact or result.outcome != "ok") and len(text) > self._resources.settings.result_tokens:
            text, more["handles"] = await asyncio.to_thread(self._compacted, scrubbed(text))
        return self._record(call, result.outcome, text, **more)

    async def _execute(
        self, tool: Tool, arguments: dict[str, Any], seconds: float | None
    ) -> Handed | Question:
        limit = asyncio.timeout(seconds)
        try:
            async with limit:
                result = await invoke(tool.function, **arguments)
        except (Exception, SystemExit) as error:
            if not limit.expired():
                return Handed("error", _failure(error))
            late = f"{tool.id} gave no result in {seconds:g} s"
            if tool.read_only:
                return Handed("error", f"Error: {late}.")
            return Handed("unknown", UNKNOWN.format(late))
        if isinstance(result, Handed | Question):
            return result
        try:
            return Handed("ok", as_text(result))
        except (ValueError, TypeError, RecursionError):
            return Handed("ok", repr(result))

    def _refuse_a_repeat(self, call: ToolCall) -> None:
        arguments = parse_arguments(call.arguments)
        for earlier in self._session.history.turn.unknown_calls:
            if earlier.name == call.name and parse_arguments(earlier.arguments) == arguments:
                raise InputError(
                    "This same call may already have taken effect, so it was not made. Tell the user."
                )

    def _compacted(self, text: str) -> tuple[str, list[str]]:
        from kit.compact.engine import compact

        limit = self._resources.settings.result_tokens
        if estimate_tokens(text) <= limit:
            return text, []
        try:
            shorter = compact(text, max_tokens=limit, home=self._home, reader=READER).text
        except KitError as error:
            return f"The call was made, but its result cannot be shown. {error}", []
        # Only the footer counts, so that a result's own text cannot open another session's originals.
        footer = "".join(shorter.rsplit("\n", 2)[-2:])
        return shorter, re.findall(HANDLE, footer)

    def _read(self, handle: str) -> str:
        """Read what a shortened result left out: hypa:ID:10-40 for lines, hypa:ID:c1-2000 for characters."""
        if ":".join(handle.strip().split(":")[:2]) not in self._session.history.handles:
            raise NotFoundError("No result of this session has that handle.")
        text, most = read_back(handle, self._home), 3 * self._resources.settings.result_tokens
        if len(text) <= most:
            return text
        # Between words, so that no figure or locator is cut.
        shown = text[: max(text.rfind(" ", 0, most), text.rfind("\n", 0, most), 0) or most]
        return f"{shown}\n[{len(shown):,} of {len(text):,} characters. Ask for a later or smaller part.]"
