"""Replies of the skill tools and of Jev."""

from typing import Annotated

from pydantic import StrictBool

from kit.wire import Model, Reply, if_unreadable, or_bare, or_by_name, spelled
from kit.wire.evidence import Skipped

MAIN_FILE = "SKILL.md"
RATING = "jev-rating"
"""The one kind of review that gives stars."""


class Skill(Model):
    name: str = spelled("name", "skill")
    description: str | None = None
    files: list[str] = [MAIN_FILE]
    origin: str | None = None
    """`bundled` or `user`."""
    review: bool | None = None
    """Whether its name is a `kind` for jev_evaluate."""


class SkillList(Reply):
    skills: Annotated[list[Annotated[Skill, or_bare("name")]], or_by_name("name", "files")]
    skipped: list[Skipped] = []


class SkillText(Reply):
    text: str | None = spelled("text", "content")
    """None for a binary file."""
    base64: str | None = None
    """The exact bytes, where `text` in UTF-8 would not do for them."""
    truncated: bool = False


class Finding(Model):
    """Jev's answer to one question."""

    question: str
    record: int | None = None
    """Which evidence record it is about, from 1. None for the artifact as a whole."""
    quote: str | None = None
    answer: float | str | None = None
    """The probability of yes, the chosen option, or a score from zero."""
    meaning: str | None = None
    confidence: float | None = None
    needs: str | None = None
    ok: bool | None = None
    """None where the question has no pass mark."""
    advice: str | None = None


class JevUsage(Model):
    call_id: str | None = None
    model: str | None = None
    request_id: str | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None


class EvaluationReply(Reply):
    passed: StrictBool = spelled("passed", "pass")
    status: str | None = None
    reason: str | None = None
    stars: int | float | None = None
    findings: list[Finding] = []
    usage: Annotated[JevUsage | None, if_unreadable(None)] = None
    """None where nothing was sent to the provider."""
    artifact_sha256: str | None = None
    review_sha256: str | None = None
    notes: list[str] = []


class PaidCall(JevUsage):
    time: str
    kind: str
    status: str
    caller: str | None = None
    artifact_sha256: str


class UsageReply(Reply):
    calls: list[PaidCall]
    total_calls: int
    unmetered_calls: int
    """Those for which the provider gave no token count."""
    input_tokens: int
    output_tokens: int
