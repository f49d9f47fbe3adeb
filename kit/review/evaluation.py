"""One evaluation: check what was given, ask Jev once, and judge its answers by the rubric."""

from __future__ import annotations

import asyncio
import hashlib
import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

from pydantic import ValidationError

from kit.compact.engine import HEADROOM
from kit.compact.tokens import estimate_tokens
from kit.display import count
from kit.errors import StoreError
from kit.parameters import first_problem
from kit.review.jev import MAYBE_CHARGED, Jev, NoVerdict, safe
from kit.review.records import as_record
from kit.review.rubric import RECORD, REVIEW_FILE, Prices, Rubric, RubricQuestion
from kit.wire.review import EvaluationReply, Finding, JevUsage

if TYPE_CHECKING:
    from typesafe_sdk import Answer, SystemOneResponse

    from kit.review.usage import Ledger

# Jev's limits: for the state with its longest question, and with all of them.
TOKENS_WITH_ONE_QUESTION = 32_000
TOKENS_WITH_ALL_QUESTIONS = 64_000
MAX_RECORDS = 200
PROBLEMS_SHOWN = 8


class AskedQuestion(NamedTuple):
    name: str
    question: RubricQuestion
    record: int | None = None


class Review:
    """A request that is fit to send. Making one raises NoVerdict for any that is not."""

    def __init__(
        self, kind: str, rubric: Rubric, artifact: Any, evidence: list[Any], metadata: dict[str, Any]
    ) -> None:
        self.kind, self.rubric = kind, rubric
        self._state = {"artifact": artifact, "evidence": evidence, "metadata": metadata}
        self._see = f"See `kit skills read {kind}`, or skill_read."
        self._check_size()
        self._state["evidence"] = [as_record(record) for record in evidence]
        self._check_contents()
        text = artifact if isinstance(artifact, str) else json.dumps(artifact, sort_keys=True)
        self._artifact_sha256 = hashlib.sha256(text.encode()).hexdigest()
        self._asked: dict[str, AskedQuestion] = {}
        for name, question in rubric.questions.items():
            for record in range(1, len(evidence) + 1) if question.per_record else [None]:
                self._asked[f"{name}-{record}" if record else name] = AskedQuestion(name, question, record)
        self._check_tokens([_tokens(question) for _, question in self._questions()])

    def _check_size(self) -> None:
        if (records := len(self._state["evidence"])) > MAX_RECORDS:
            reason = f"The request has {records:,} evidence records, and the limit is {MAX_RECORDS}."
            raise NoVerdict("too_large", f"{reason} Review it in parts.")
        self._check_tokens([])

    def _check_tokens(self, questions: list[int]) -> None:
        state = _tokens(self._state)
        for tokens, limit, which in (
            (state + max(questions, default=0), TOKENS_WITH_ONE_QUESTION, "one question"),
            (state + sum(questions), TOKENS_WITH_ALL_QUESTIONS, "all its questions"),
        ):
            if tokens > limit * HEADROOM:
                raise NoVerdict(
                    "too_large",
                    f"The request has about {tokens:,} tokens with {which}. Jev takes {limit:,}, of which "
                    f"an estimate may fill {limit * HEADROOM:,.0f}. Review it in parts.",
                )

    def _check_contents(self) -> None:
        artifact, evidence, metadata = self._state.values()
        if not (artifact.strip() if isinstance(artifact, str) else artifact):
            raise NoVerdict("invalid_input", "The artifact is empty. Give the text to review.")
        if (self.rubric.artifact == "text" or self.rubric.stars) and not isinstance(artifact, str):
            raise NoVerdict("invalid_input", f"{self.kind} reviews a finished memo. Give its text.")
        if not any(evidence):
            raise NoVerdict("no_evidence", f"No evidence was given. Cite the artifact's sources. {self._see}")
        schema = {"properties": {"evidence": {"items": self.rubric.evidence}}}
        if problems := self._problems(schema, {"evidence": evidence}):
            shape = json.dumps(dict.fromkeys(self.rubric.evidence.get("required", ()), "..."))
            hint = f" A record needs at least {shape}." if shape != "{}" else ""
            raise NoVerdict("invalid_input", f"The evidence does not fit ({problems}).{hint} {self._see}")
        problems = self._problems({"properties": {"metadata": self.rubric.metadata}}, {"metadata": metadata})
        if self.rubric.stars and not problems:
            try:
                self._prices = Prices.model_validate(metadata)
            except ValidationError as error:
                problems = first_problem(error)
        if problems:
            raise NoVerdict(
                "missing_inputs", f"{self.kind} lacks its rubric inputs ({problems}). {self._see}"
            )

    def _problems(self, schema: dict[str, Any], value: dict[str, Any]) -> str:
        from jsonschema import Draft202012Validator as Validator
        from referencing import Registry
        from referencing.exceptions import Unresolvable

        # With an empty registry, a $ref is never fetched.
        validator = Validator(schema, registry=Registry(), format_checker=Validator.FORMAT_CHECKER)
        try:
            errors = list(islice(validator.iter_errors(value), PROBLEMS_SHOWN))
        except (Unresolvable, RecursionError):
            reason = f"{self.kind}/{REVIEW_FILE} has a $ref that cannot be followed. Write the schema out."
            raise NoVerdict("broken_skill", reason) from None
        return "; ".join(f"{error.json_path[2:]}: {error.message[-160:]}" for error in errors)

    async def run(self, jev: Jev, ledger: Ledger, caller: str | None) -> EvaluationReply:
        call_id = await asyncio.to_thread(ledger.begin, self.kind, self._artifact_sha256, caller)
        usage = JevUsage(call_id=call_id)
        try:
            reply = await jev.ask(self._state, dict(self._questions()))
            usage = _usage(call_id, reply)
            outcome = self._judge(reply)
        except NoVerdict as failure:
            outcome = EvaluationReply(passed=False, status=failure.status, reason=str(failure))
            if failure.request_id:
                usage = JevUsage(call_id=call_id, request_id=safe(failure.request_id))
        notes = []
        try:
            await asyncio.to_thread(ledger.end, outcome.status or "", usage)
        except StoreError as error:
            notes.append(f"This call is on record only as `sent`. {error}")
        hashes = {"artifact_sha256": self._artifact_sha256, "review_sha256": self.rubric.sha256}
        return outcome.model_copy(update={"usage": usage, "notes": notes, **hashes})

    def _questions(self) -> Iterator[tuple[str, dict[str, Any]]]:
        for key, (_, question, record) in self._asked.items():
            fields = question.model_dump(include={"type", "instructions", "criteria"}, exclude_none=True)
            if record:
                fields["instructions"] = question.instructions.replace(RECORD, f"`evidence[{record - 1}]`")
            yield key, fields

    def _judge(self, reply: SystemOneResponse) -> EvaluationReply:
        findings = [self._finding(key, reply.answers.get(key)) for key in self._asked]
        checks = count(sum(finding.ok is not None for finding in findings), "check")
        if failed := [finding.question for finding in findings if finding.ok is False]:
            reason = f"{len(failed)} of {checks} failed: {', '.join(dict.fromkeys(failed))}."
            return EvaluationReply(passed=False, status="failed", reason=reason, findings=findings)
        stars, reason = None, f"{checks} passed."
        if self.rubric.stars:
            stars, basis = self.rubric.rate({f.question: f.answer for f in findings}, self._prices)
            reason += f" {basis}"
        return EvaluationReply(passed=True, status="passed", reason=reason, stars=stars, findings=findings)

    def _finding(self, key: str, answer: Answer | None) -> Finding:
        name, question, record = self._asked[key]
        if answer is None or answer.type != question.type:
            raise NoVerdict("bad_reply", f"Jev's reply has no {question.type} for {key}. {MAYBE_CHARGED}")
        # Each type of answer keeps its value in the field of that name.
        value, confidence = getattr(answer, question.type), getattr(answer, "confidence", None)
        options: Any = question.criteria
        in_range = value in options if question.type == "choice" else 0 <= value <= question.top
        if not in_range or not 0 <= (confidence or 0) <= 1:
            raise NoVerdict("bad_reply", f"Jev's answer to {key} is out of range. {MAYBE_CHARGED}")
        if question.type == "noul":
            meaning = f"{value:.0%} likely: {question.instructions.replace(RECORD, 'this record')}"
        else:
            meaning = options[value if question.type == "choice" else int(value + 0.5)]
        cited = self._state["evidence"][record - 1] if record else {}
        ok = question.passes(value)
        return Finding(
            question=name,
            record=record,
            quote=str(cited["quote"]) if "quote" in cited else None,
            answer=value,
            meaning=meaning,
            confidence=confidence,
            needs=question.needs,
            ok=ok,
            advice=question.advice if ok is False else None,
        )


def _tokens(value: object) -> int:
    try:
        text = json.dumps(value, ensure_ascii=False, allow_nan=False)
        text.encode()  # It fails for half of a surrogate pair.
    except (ValueError, RecursionError) as error:
        raise NoVerdict("invalid_input", f"The request is not plain JSON: {error}. Correct it.") from None
    # The estimate runs low for repetitive text, and no token holds two words or over three digits.
    return max(estimate_tokens(text), len(re.findall(r"\d{1,3}|[^\W\d_]+", text)))


def _usage(call_id: str, reply: SystemOneResponse) -> JevUsage:
    request_id = reply.raw_http_response.headers.get("x-typesafe-request-id")
    tokens = {name: n for name, n in reply.usage.model_dump().items() if n is not None and 0 <= n < 2**40}
    return JevUsage(
        call_id=call_id, model=safe(reply.model), request_id=request_id and safe(request_id), **tokens
    )
