"""A turn, as a notebook or a terminal shows it."""

import json
import re
from contextlib import suppress
from dataclasses import asdict
from typing import Any

from markupsafe import Markup

from kit.agent.history import History, Step, ToolCall
from kit.agent.models import Usage
from kit.analysis.memos.verdict import Verdict
from kit.analysis.quoting.short import SCHEME
from kit.display import Result, count, html_table, shortened, text_table
from kit.markdown import render_markdown

_CITATION = re.compile(r"\]\(evidence://\S+?\)")
_LABEL = re.compile(rf"<{SCHEME}[^<>\s]+>|^#+ ", re.MULTILINE)
_BUG = re.compile(r"Error: ((?:Type|Attribute|Name|UnboundLocal|Import|ModuleNotFound)Error: .*)")


def brief(text: str | None, length: int = 60) -> str:
    return shortened(" ".join(_CITATION.sub("]", (text or "")[:2000]).split()), length)


class Run(Result):
    """One turn of a session. `text` is the answer, and is None unless `status` is "completed"."""

    def __init__(self, session: str, history: History, verdict: Verdict | None, turn: int = -1) -> None:
        self._turn = shown = history.turns[turn]
        self.session = session
        self.input = shown.input
        self.status = shown.status
        """completed, unfinished, waiting, cancelled or failed. In a log, "running" may mean a crash."""
        self.text = shown.answer
        self.reason = shown.reason
        self.question = shown.reason if shown.status == "waiting" else None
        self.steps = list(shown.steps)
        self.calls = [call for step in self.steps for call in step.calls]
        self.data = history.data
        self.verdict = verdict
        self.remarks: list[str] = []
        handed = [Usage(**call.subagent["usage"]) for call in self.calls if call.subagent]
        self.usage = sum([*(step.usage for step in self.steps), *handed], Usage())
        """Its own tokens and its subagents'."""

    @property
    def ok(self) -> bool:
        """Whether it answered, and, if the agent verifies its answers, every citation held."""
        return self.status == "completed" and (self._turn.verified or {}).get("ok", True)

    @property
    def exit_status(self) -> int:
        return 0 if self.ok else 1

    @property
    def warnings(self) -> list[str]:
        """The calls that may or may not have taken effect."""
        cut = [call for call in self._turn.open_calls if call.started and call.question is None]
        unknown = [*self._turn.unknown_calls, *(cut if self.status != "running" else ())]
        own = [f"The outcome of {_spelled(c)} is unknown. Check whether it took effect." for c in unknown]
        return own + [note for call in self.calls if call.subagent for note in call.subagent["notes"]]

    def to_json(self) -> Any:
        return {
            "session": self.session,
            "status": self.status,
            "ok": self.ok,
            "text": self.text,
            "reason": self.reason,
            "question": self.question,
            "usage": asdict(self.usage),
            "steps": [
                {"model": s.model, "text": s.text, "calls": [*map(asdict, s.calls)], "usage": asdict(s.usage)}
                for s in self.steps
            ],
            "verdict": None if self.verdict is None else self.verdict.to_json(),
            "notes": self._notes(None),
        }

    def _title(self) -> str:
        models = " and ".join(dict.fromkeys(step.model for step in self.steps))
        usage = self.usage
        about = "about " if usage.estimated else ""
        tokens = f"{about}{usage.input_tokens:,} tokens in, {usage.output_tokens:,} out"
        work = f"{count(len(self.steps), 'step')}, {count(len(self.calls), 'tool call')}, {tokens}"
        return f"{self._turn.agent}{f' on {models}' if models else ''}: {self.status}, {work}"

    def _rows(self, limit: int | None) -> list[dict[str, object]]:
        rows: list[dict[str, object]] = [
            {
                "step": number,
                "action": action,
                "result": result,
                "tokens": None if nth else step.usage.total_tokens,
            }
            for number, step in enumerate(self.steps, 1)
            for nth, (action, result) in enumerate(_actions(step))
        ]
        return rows[-limit:] if limit else rows

    def _text_body(self, limit: int | None) -> str:
        verdict = "" if self.verdict is None else self.verdict._as_text(limit)
        return "\n\n".join(filter(None, [text_table(self._rows(limit)), self.text, verdict]))

    def _html_body(self, limit: int) -> Markup:
        answer = (
            render_markdown(self.text or "") if self.verdict is None else Markup(self.verdict._repr_html_())
        )
        return html_table(self._rows(limit)) + answer

    def _bugs(self) -> list[str]:
        """A model works around a broken tool, so its author must be told."""
        first: dict[str, str] = {}
        for call in self.calls:
            if call.outcome == "error" and (bug := _BUG.match(call.result or "")):
                first.setdefault(call.name, f"The tool {call.name} raised {brief(bug[1], 300)}")
        return list(first.values())

    def _notes(self, limit: int | None) -> list[str]:
        notes = [*self.warnings, *self._bugs(), *self.remarks]
        if limit and (rows := len(self._rows(None))) > limit:
            notes.append(f"Showing the last {limit} of {rows:,} rows. `.steps` has them all.")
        if self.verdict is None and self._turn.verified:
            notes.append(f"When it ran: {self._turn.verified['summary']}")
        if self.question:
            notes.append(f"The agent asks: {self.question}")
            notes.append(f"To answer, run it again with your answer and the session {self.session}.")
        elif self.status not in ("completed", "running"):
            notes.append(f"There is no answer. {self.reason or 'It was stopped.'}")
            notes.append(f"To go on, run it again with the session {self.session}.")
        return notes


def _spelled(call: ToolCall) -> str:
    return brief(f"{call.name} {call.arguments}")


def _actions(step: Step) -> list[tuple[str, str]]:
    if step.calls:
        return [(_spelled(call), _gist(call)) for call in step.calls]
    return [("reply", "not used")] if step.cut_off else [("answer", brief(step.feedback))]


def _gist(call: ToolCall) -> str:
    if call.outcome is None:
        return "asks the user" if call.question else "started" if call.started else "not started"
    steps = f"({count(call.subagent['steps'], 'step')}) " if call.subagent else ""
    return brief(f"{steps}{_in_words(call.result or '')}")


def _in_words(reply: str) -> str:
    """A research tool wraps what it has to say in JSON, and heads each passage with a locator."""
    with suppress(ValueError, RecursionError):
        if isinstance(fields := json.loads(reply), dict):
            said = fields.get("text") or fields.get("summary")
            return _LABEL.sub("", said) if isinstance(said, str) else reply
    return reply
