"""Skills, evidence records, evaluations and usage, and how they show."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from markupsafe import Markup

from kit.analysis.partial import PartialRows
from kit.display import Result, Rows, coloured, count, dtypes, json_text
from kit.front_matter import parted
from kit.markdown import render_markdown
from kit.wire.review import (
    RATING,
    EvaluationReply,
    Finding,
    PaidCall,
    Skill,
    SkillList,
    SkillText,
    UsageReply,
)

if TYPE_CHECKING:
    from kit.analysis.memos.check import Check


class Skills(PartialRows[Skill]):
    """The server's skills. Broken ones are in `skipped`."""

    _skipped_as = "Skipped"
    columns = dtypes("name description files origin review", files="object", review="boolean")

    def __init__(self, reply: SkillList) -> None:
        super().__init__(reply.skills, skipped=reply.skipped)
        self._reply = reply

    def to_json(self) -> Any:
        return self._reply.model_dump()

    def _title(self) -> str:
        return count(len(self), "skill")

    def _cells(self, rows: Sequence[Skill]) -> list[dict[str, object]]:
        return [
            {"name": s.name, "origin": s.origin, "description": s.description, "files": ", ".join(s.files)}
            for s in rows
        ]

    def _text_body(self, limit: int | None) -> str:
        return "\n".join(
            f"{s.name}{' (yours)' if s.origin == 'user' else ''}: {', '.join(s.files)}\n"
            f"    {s.description or ''}"
            for s in self[:limit]
        )


class SkillFile(Result):
    """`text` is None for a binary file. `data` is what installing it writes."""

    def __init__(self, skill: str, path: str, reply: SkillText, data: bytes) -> None:
        self.skill = skill
        self.path = path
        self.text = reply.text
        self.data = data
        self.truncated = reply.truncated
        self._reply = reply

    def to_json(self) -> Any:
        return {**self._reply.model_dump(), "skill": self.skill, "path": self.path}

    def _title(self) -> str:
        return f"{self.skill}/{self.path}"

    def _text_body(self, limit: int | None) -> str:
        return (self.text or "").rstrip("\n")

    def _html_body(self, limit: int) -> Markup:
        if self.text is None or not self.path.lower().endswith(".md"):
            return super()._html_body(limit)
        return render_markdown(parted(self.text).body)

    def _notes(self, limit: int | None) -> list[str]:
        if self.text is None:
            return [f"This is a binary file of {len(self.data):,} bytes. They are in .data."]
        return ["The server cut this file short."] if self.truncated else []


class PlacedFile(NamedTuple):
    path: str
    outcome: str


class Installed(Rows[PlacedFile]):
    """The files of a skill, and where each was copied."""

    _json_keys = ("skill", "files")
    columns = dtypes("outcome path")

    def __init__(self, skill: str, files: Iterable[PlacedFile]) -> None:
        super().__init__(files)
        self.skill = skill

    def _title(self) -> str:
        if all(file.outcome == "unchanged" for file in self):
            return f"{self.skill} was already installed"
        return f"Installed {self.skill}. Restart the agent so that it finds the skill."


def _left_out_json(checks: Sequence[Check]) -> list[dict[str, Any]]:
    names = ("quote", "locator", "where", "status", "reason")
    return [{name: getattr(check, name) for name in names} for check in checks]


def _left_out_notes(checks: Sequence[Check]) -> list[str]:
    return [f"Left out as {c.status}, {c.where}: “{c.quote[:100]}”. {c.reason}" for c in checks]


class Records(Rows[dict[str, Any]]):
    """Each row is a plain dict, ready to send. `left_out` has the citations that did not verify."""

    columns = dtypes("quote claim context locator")

    def __init__(self, records: Iterable[dict[str, Any]], left_out: Sequence[Check]) -> None:
        super().__init__(records)
        self.left_out = list(left_out)

    def to_json(self) -> Any:
        return {"evidence": list(self), "left_out": _left_out_json(self.left_out)}

    def _record(self, row: dict[str, Any]) -> dict[str, Any]:
        return row

    def _cells(self, rows: Sequence[dict[str, Any]]) -> list[dict[str, object]]:
        return [{"claim": row["claim"], "source": row["context"]} for row in rows]

    def _text_body(self, limit: int | None) -> str:
        return "\n".join(f"{n:>3} {r['claim']}\n    {r['context']}" for n, r in enumerate(self[:limit], 1))

    def _title(self) -> str:
        return f"{count(len(self), 'evidence record')}, {count(len(self.left_out), 'citation')} left out"

    def _notes(self, limit: int | None) -> list[str]:
        return [*super()._notes(limit), *_left_out_notes(self.left_out)]


class Evaluation(Rows[Finding]):
    """A row for each finding, those that failed first. It is true only if `passed`."""

    columns = dtypes(
        "question record quote answer meaning confidence needs ok advice",
        record="Int64",
        answer="object",
        confidence="Float64",
        ok="boolean",
    )

    def __init__(
        self, kind: str, outcome: EvaluationReply, left_out: Sequence[Check], *, reply: Any = None
    ) -> None:
        super().__init__(sorted(outcome.findings, key=lambda finding: finding.ok is not False))
        self.kind = kind
        # Another server may contradict itself, which is no pass.
        self.passed = outcome.passed and outcome.status not in ("failed", "error", "unavailable")
        self.status = outcome.status or ("passed" if self.passed else "failed")
        self.reason = outcome.reason
        self.stars = outcome.stars if self.passed and kind.strip().lower() == RATING else None
        self.usage = outcome.usage
        self.left_out = list(left_out)
        self.reply = reply
        """Another server's reply, where the kit could not read it."""
        self._outcome = outcome

    @property
    def findings(self) -> list[Finding]:
        """The rows, as a list."""
        return list(self)

    def __bool__(self) -> bool:
        return self.passed

    @property
    def exit_status(self) -> int:
        return 0 if self.passed else 1

    def to_json(self) -> Any:
        own = {name: getattr(self, name) for name in ("kind", "passed", "status", "stars", "reply")}
        return {**self._outcome.model_dump(), **own, "left_out": _left_out_json(self.left_out)}

    def _title(self) -> str:
        verdict = "passed" if self.passed else f"not passed ({self.status})"
        stars = "" if self.stars is None else f", {self.stars:g} of 5 stars"
        return f"{self.kind}: {verdict}{stars}. {self.reason or ''}".rstrip()

    def _cells(self, rows: Sequence[Finding]) -> list[dict[str, object]]:
        marks = {True: coloured("✓", "good"), False: coloured("✗", "bad"), None: ""}
        return [
            {
                "": marks[f.ok],
                "question": f.question if f.record is None else f"{f.question} #{f.record}",
                "answer": f"{f.answer:.2f}" if isinstance(f.answer, float) else f.answer,
                "needs": f.needs,
                "confidence": None if f.confidence is None else f"{f.confidence:.2f}",
                "finding": " ".join(filter(None, [f.quote and f"“{f.quote[:100]}”", f.meaning, f.advice])),
            }
            for f in rows
        ]

    def _notes(self, limit: int | None) -> list[str]:
        notes = [*super()._notes(limit), *_left_out_notes(self.left_out), *self._outcome.notes]
        if self.reply is not None:
            notes.append(json_text(self.reply))
        if self.usage and self.usage.input_tokens is not None:
            notes.append(f"{self.usage.model or 'Jev'} read {count(self.usage.input_tokens, 'token')}.")
        return notes


class PaidCalls(Rows[PaidCall]):
    """A row for each paid Jev call. The totals cover every call, listed or not."""

    columns = dtypes(
        "time kind status input_tokens output_tokens model caller call_id request_id artifact_sha256",
        input_tokens="Int64",
        output_tokens="Int64",
    )

    def __init__(self, reply: UsageReply) -> None:
        super().__init__(reply.calls)
        self.total_calls = reply.total_calls
        self.input_tokens = reply.input_tokens
        self.output_tokens = reply.output_tokens
        self._reply = reply

    def to_json(self) -> Any:
        return self._reply.model_dump()

    def _title(self) -> str:
        tokens = f"{self.input_tokens:,} input and {self.output_tokens:,} output tokens"
        return f"{count(self.total_calls, 'Jev call')}: {tokens}"

    def _cells(self, rows: Sequence[PaidCall]) -> list[dict[str, object]]:
        shown = [name for name in self.columns if name not in ("call_id", "request_id", "artifact_sha256")]
        return [{name: getattr(row, name) for name in shown} for row in rows]

    def _notes(self, limit: int | None) -> list[str]:
        notes = super()._notes(limit)
        if len(self) < self.total_calls:
            notes.append(f"Only the newest {len(self):,} are listed. Raise `limit` for more.")
        if unmetered := self._reply.unmetered_calls:
            notes.append(f"{count(unmetered, 'call')} gave no token count, and may have been charged.")
        return notes
