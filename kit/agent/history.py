"""What a session's events add up to. A live run, a resumed one and a replay all build it the same way."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from kit.agent.journal import Event, damaged
from kit.agent.models import Message, Usage
from kit.agent.signatures import parse_arguments
from kit.agent.values import Input, frozen
from kit.errors import InputError

Outcome = Literal["ok", "error", "unknown"]
Status = Literal["running", "completed", "unfinished", "waiting", "cancelled", "failed"]


@dataclass
class ToolCall:
    number: int
    """Its place in the session, from 1."""
    id: str
    name: str
    arguments: str
    """JSON text, as the model wrote it."""
    started: bool = False
    question: str | None = None
    outcome: Outcome | None = None
    result: str | None = None
    subagent: dict[str, Any] | None = None
    """A subagent's session, steps, usage and notes."""


@dataclass
class Step:
    """One model call, and what it led to."""

    model: str
    instructions: str = field(repr=False)
    tools: list[str] = field(repr=False)
    """What the render offered."""
    data: Mapping[str, Any] = field(repr=False)
    """The session data that the render saw."""
    text: str
    calls: list[ToolCall]
    usage: Usage
    cut_off: str | None
    feedback: str | None = None
    """Why an answer was sent back."""


@dataclass
class Turn:
    input: Input
    agent: str
    id: str
    """Random, so that a session's name can be used again once its log is deleted."""
    steps: list[Step] = field(default_factory=list)
    status: Status = "running"
    answer: str | None = None
    reason: str | None = None
    verified: dict[str, Any] | None = None
    """The `ok` and `summary` of the answer's verdict."""
    unknown_calls: list[ToolCall] = field(default_factory=list)

    @property
    def open_calls(self) -> list[ToolCall]:
        return [call for step in self.steps[-1:] for call in step.calls if call.outcome is None]

    @property
    def draft(self) -> str | None:
        """An answer that the model has given, and that has not been sent back."""
        last = self.steps[-1] if self.steps else None
        return last.text if last and not (last.calls or last.cut_off or last.feedback) else None


class History:
    def __init__(self, events: Iterable[Event], path: Path) -> None:
        self.turns: list[Turn] = []
        self.calls: list[ToolCall] = []
        self.call_ids: set[str] = set()
        self.data: Mapping[str, Any] = frozen({})
        self.messages: list[Message] = []
        self.encoded: list[bytes] = []
        self.size = 0
        self.offer: dict[str, Any] = {}
        self.handles: set[str] = set()
        for number, event in enumerate(events, 1):
            try:
                self.apply(event)
            except (LookupError, TypeError, AttributeError):
                raise damaged(path, f"event {number}") from None

    @property
    def turn(self) -> Turn:
        return self.turns[-1]

    def apply(self, event: Event) -> None:
        fields = {name: value for name, value in event.items() if name not in ("type", "at")}
        getattr(self, f"_on_{event['type']}")(**fields)

    def _say(self, message: Message) -> None:
        self.messages.append(message)
        self.encoded.append(json.dumps(message).encode())
        self.size += len(self.encoded[-1])

    def _on_turn(self, id: str, agent: str, text: str, source: str, payload: Any) -> None:
        self.turns.append(Turn(Input(text, source, frozen(payload)), agent, id))
        self._say({"role": "user", "content": text})

    def _on_resume(self) -> None:
        self.turn.status, self.turn.reason = "running", None

    def _on_data(self, values: dict[str, Any]) -> None:
        self.data = frozen({**self.data, **values})

    def _on_offer(self, **offer: Any) -> None:
        self.offer = offer

    def _on_reply(
        self,
        text: str,
        calls: list[dict[str, Any]],
        usage: dict[str, Any],
        cut_off: str | None,
        reasoning: list[Any],
        thinking: str = "",
    ) -> None:
        made = [
            ToolCall(number, call["id"], call["name"], call["arguments"])
            for number, call in enumerate(calls, len(self.calls) + 1)
        ]
        self.calls += made
        self.call_ids.update(call.id for call in made)
        self.turn.steps.append(
            Step(**self.offer, data=self.data, text=text, calls=made, usage=Usage(**usage), cut_off=cut_off)
        )
        if cut_off:
            return
        message: Message = {"role": "assistant", "content": text or None}
        if made:
            message["tool_calls"] = [_on_the_wire(call) for call in calls]
        if thinking:
            message["reasoning_content"] = thinking
        if reasoning:
            message["reasoning_details"] = reasoning
        self._say(message)

    def _on_start(self, call: int) -> None:
        self.calls[call - 1].started = True

    def _on_question(self, call: int, text: str) -> None:
        self.calls[call - 1].question = text

    def _on_result(
        self,
        call: int,
        outcome: Outcome,
        text: str,
        handles: Iterable[str] = (),
        subagent: dict[str, Any] | None = None,
    ) -> None:
        done = self.calls[call - 1]
        done.outcome, done.result, done.subagent = outcome, text, subagent
        self.handles.update(handles)
        if outcome == "unknown":
            self.turn.unknown_calls.append(done)
        # In the order of the calls, whichever finished first.
        if not self.turn.open_calls:
            for made in self.turn.steps[-1].calls:
                self._say({"role": "tool", "tool_call_id": made.id, "content": made.result})

    def _on_feedback(self, text: str) -> None:
        self.turn.steps[-1].feedback = text
        self._say({"role": "user", "content": text})

    def _on_end(
        self,
        status: Status,
        answer: str | None = None,
        reason: str | None = None,
        verified: dict[str, Any] | None = None,
    ) -> None:
        turn = self.turn
        turn.status, turn.answer, turn.reason, turn.verified = status, answer, reason, verified


def _on_the_wire(call: dict[str, Any]) -> dict[str, Any]:
    """Some servers refuse a whole conversation for one malformed call in its past."""
    try:
        arguments = call["arguments"] if parse_arguments(call["arguments"]) else "{}"
    except InputError:
        arguments = "{}"
    sent = {"id": call["id"], "type": "function", "function": {"name": call["name"], "arguments": arguments}}
    return {**sent, "extra_content": call["extra"]} if call.get("extra") else sent
