"""What the loop asks of a model, and a scripted stand-in for one."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from kit.agent.values import AgentError
from kit.errors import ServerError

OUTPUT_VARIABLE = "KIT_MODEL_MAX_OUTPUT"

Message = dict[str, Any]
OnText = Callable[[list[str]], None]
"""Gets the list to which a reply's text is appended as it arrives."""


class NoCreditError(ServerError):
    """The account cannot pay for a model's reply."""


@dataclass(frozen=True)
class Usage:
    input_tokens: int = 0
    output_tokens: int = 0
    estimated: bool = False
    """The server did not report some of them."""

    @property
    def total_tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            self.input_tokens + other.input_tokens,
            self.output_tokens + other.output_tokens,
            self.estimated or other.estimated,
        )


@dataclass(frozen=True)
class Request:
    instructions: str
    messages: Sequence[Message]
    encoded: Sequence[bytes]
    """Each message as JSON, so that a step does not encode the whole history again."""
    tools: Sequence[dict[str, Any]]


@dataclass(frozen=True)
class RequestedCall:
    """A tool call as the model wrote it."""

    name: str
    arguments: str
    id: str = ""
    extra: Any = None
    """The server's own signature for the call, which it wants back."""


@dataclass
class ModelReply:
    text: str = ""
    calls: list[RequestedCall] = field(default_factory=list)
    cut_off: str | None = None
    """Why the model stopped before its reply was whole."""
    usage: Usage | None = None
    reasoning: list[Any] = field(default_factory=list)
    """Opaque blocks that some models must be given back with their tool results."""
    thinking: str = ""
    """The same, from a server that gives it as text."""


def call(tool: str, /, **arguments: Any) -> RequestedCall:
    """A step of a ScriptedModel that calls a tool."""
    return RequestedCall(tool, json.dumps(arguments, ensure_ascii=False))


ScriptStep = str | RequestedCall | Sequence[RequestedCall]


class ScriptedModel:
    """Not a language model: it plays back a script, for tutorials and tests.

    A step is an answer, a `call(...)`, a list of calls, or a function from the messages so far to one of
    those. A session's nth model call gets the nth step.
    """

    name = "a scripted model (no AI)"

    def __init__(self, *steps: ScriptStep | Callable[[list[Message]], ScriptStep]) -> None:
        self._steps = steps

    def step(self, messages: list[Message]) -> ScriptStep:
        number = sum(message["role"] == "assistant" for message in messages)
        if number >= len(self._steps):
            raise AgentError(f"The script ends before step {number + 1}. Add a step to the ScriptedModel.")
        step = self._steps[number]
        return step(messages) if callable(step) else step

    async def complete(self, request: Request, on_text: OnText) -> ModelReply:
        step = self.step([{"role": "system", "content": request.instructions}, *request.messages])
        if isinstance(step, str):
            return ModelReply(step)
        return ModelReply(calls=[step] if isinstance(step, RequestedCall) else list(step))

    def __repr__(self) -> str:
        return f"<{self.name}>"
