"""Putting a model's reply together from its chunks, which each server cuts in its own way."""

import json
from dataclasses import dataclass, field
from typing import Any

from kit.agent.models import ModelReply, RequestedCall, Usage
from kit.errors import ServerError
from kit.net.retry import RETRIES, Failure

MAX_REPLY_CHARACTERS = 2_000_000
_CUT_OFF = {
    **dict.fromkeys(("length", "max_tokens", "max_output_tokens"), "the model's output limit"),
    **dict.fromkeys(("model_length", "model_context_window_exceeded"), "the model's context length"),
    **dict.fromkeys(("content_filter", "safety", "recitation"), "the provider's content filter"),
}
_BROKEN_OFF = ("error", "abort", "cancelled", "insufficient_system_resource")


class ReportedError(Exception):
    """The server said HTTP 200, and then sent the error object that this holds."""


def unusable(how: str, remedy: str = "Try again.") -> Failure:
    return Failure(ServerError, f"The model's reply {how}, so it was not used.", remedy, retries=RETRIES)


def _object_in(text: str) -> dict[str, Any] | None:
    try:
        return json.loads(text) if text.rstrip().endswith("}") else None
    except ValueError:
        return None


@dataclass
class _PartialCall:
    id: str
    index: object
    name: str = ""
    parts: list[str] = field(default_factory=list)
    extra: Any = None

    def is_followed_by(self, id: str, index: object, name: str, part: str) -> bool:
        """Whether a piece opens the next call, on a server that gives all calls one index, or none."""
        if not (name and self.name):
            return False
        is_other_id = bool(id) and id != self.id
        if name != self.name:
            return True
        so_far = "".join(self.parts)
        is_done, opens = _object_in(so_far) is not None, part.lstrip().startswith("{")
        if is_other_id:
            is_rest_of_arguments = so_far and part and not is_done and not opens
            return not is_rest_of_arguments
        if not part:
            return is_done and not id and index is None
        is_placeholder = bool(id) and "{}" in (so_far, part)
        return is_done and opens and part != so_far and not is_placeholder

    def whole(self) -> RequestedCall:
        joined = "".join(self.parts)
        readings = [joined, "".join(part for part in self.parts if part != "{}")]
        # Some servers send all the arguments again at the end.
        if self.parts and self.parts[-1] == "".join(self.parts[:-1]):
            readings.append(self.parts[-1])
        arguments = next((text for text in readings if _object_in(text) is not None), joined)
        return RequestedCall(self.name, "{}" if arguments == "null" else arguments, self.id, self.extra)


class Assembly:
    def __init__(self) -> None:
        self.text: list[str] = []
        self._calls: list[_PartialCall] = []
        self._thinking: list[str] = []
        self._reasoning: list[dict[str, Any]] = []
        self._has_choice = False
        self._finish: str | None = None
        self._usage: Usage | None = None
        self._size = 0

    def add(self, chunk: Any, *, is_whole: bool = False) -> None:
        """With `is_whole`, it is the one JSON reply of a server that does not stream."""
        choice: Any = next(iter(chunk.get("choices") or ()), {})
        if error := chunk.get("error") or choice.get("error") or (chunk.get("object") == "error" and chunk):
            raise ReportedError(error)
        # A server that does not count sends zeros, which would switch the token limit off.
        if (usage := chunk.get("usage")) and usage.get("prompt_tokens"):
            self._usage = Usage(int(usage["prompt_tokens"]), int(usage.get("completion_tokens") or 0))
        if not choice:
            return
        delta = choice.get("delta") or choice.get("message") or {}
        self._add_text(delta.get("content") or delta.get("refusal") or "")
        self._add_reasoning(delta)
        for number, piece in enumerate(delta.get("tool_calls") or ()):
            self._add_call({**piece, "index": number} if is_whole else piece)
        self._has_choice = True
        self._finish = choice.get("finish_reason") or ("stop" if is_whole else self._finish)

    def _add_text(self, content: Any) -> None:
        if isinstance(content, list):
            content = "".join(part["text"] for part in content if part.get("type") == "text")
        if content:
            self.text.append(self._counted(content))

    def _add_reasoning(self, delta: Any) -> None:
        if thought := delta.get("reasoning_content"):
            self._thinking.append(self._counted(thought))
        elif isinstance(thought := delta.get("reasoning"), str):
            self._counted(thought)
        # A block's signature covers its whole text, so its pieces must go back as one.
        for piece in delta.get("reasoning_details") or ():
            key = {"reasoning.text": "text", "reasoning.summary": "summary"}.get(piece.get("type"))
            last = self._reasoning[-1] if self._reasoning else {}
            is_same_block = all(last.get(name) == piece.get(name) for name in ("type", "index"))
            if key and is_same_block and not last.get("signature"):
                text = (last.get(key) or "") + (piece.get(key) or "")
                last.update({name: value for name, value in piece.items() if value}, **{key: text})
            else:
                self._reasoning.append(dict(piece))

    def _add_call(self, piece: Any) -> None:
        id, index, function = str(piece.get("id") or ""), piece.get("index"), piece.get("function") or {}
        name, part = function.get("name") or "", function.get("arguments")
        part = "" if part is None else part if isinstance(part, str) else json.dumps(part)
        possible = [call for call in self._calls[::-1] if index is None or call.index == index]
        call = next((call for call in possible if id and call.id == id), next(iter(possible), None))
        if call is None or call.is_followed_by(id, index, name, part):
            self._calls.append(call := _PartialCall(id, index))
        call.name = call.name or self._counted(name)
        if part:
            call.parts.append(self._counted(part))
        call.id, call.extra = call.id or id, piece.get("extra_content") or call.extra

    def _counted(self, text: object) -> str:
        if not isinstance(text, str):
            raise TypeError("not text")
        self._size += len(text)
        if self._size > MAX_REPLY_CHARACTERS:
            cause = f"The model's reply went past {MAX_REPLY_CHARACTERS:,} characters."
            raise Failure(ServerError, cause, "Try another model.")
        return text

    def reply(self) -> ModelReply:
        finish = str(self._finish or "").lower()
        if not self._has_choice:
            raise unusable("had no choices", "Check the model's name and the base URL.")
        if not finish or finish in _BROKEN_OFF:
            raise unusable(f"was cut off (finish_reason: {finish or 'none'})")
        calls, thinking = [call.whole() for call in self._calls], "".join(self._thinking)
        return ModelReply(
            "".join(self.text), calls, _CUT_OFF.get(finish), self._usage, self._reasoning, thinking
        )
