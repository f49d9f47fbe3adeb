"""`client.evaluate`, `client.evidence_records` and `client.jev_usage`."""

from __future__ import annotations

import asyncio
import os
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kit import wire
from kit.client.evidence.mirror import Mirror
from kit.client.evidence.sources import ServerSources
from kit.client.review.results import Evaluation, PaidCalls, Records
from kit.client.transport.caller import Caller
from kit.display import json_text
from kit.errors import InputError, NotAllowedError, NotFoundError, ServerError
from kit.wire.review import EvaluationReply, UsageReply

if TYPE_CHECKING:
    from kit.analysis.memos.check import Check

Artifact = str | os.PathLike[str] | Mapping[str, Any] | Sequence[Any]
MAX_FILE_BYTES = 2_000_000


def read_text(path: str | os.PathLike[str]) -> str:
    """The text of a memo or of a file of records."""
    from kit.review.skills import as_text

    file = Path(path).expanduser()
    try:
        if file.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"{file} is over 2 MB, far more than Jev can read. Review it in parts.")
        text = as_text(file.read_bytes())
    except OSError as error:
        raise InputError(f"Could not read {file}: {error.strerror}. Check the path.") from None
    if text is None or file.suffix.lower() == ".ipynb":
        raise InputError(f"{file} is not plain text. Save the memo as Markdown.")
    return text


async def evidence_records(mirror: Mirror, memo: str | os.PathLike[str]) -> Records:
    from kit.analysis.memos import checking
    from kit.analysis.memos.memo import Memo
    from kit.review.records import records_of

    parsed = await asyncio.to_thread(lambda: Memo(memo if isinstance(memo, str) else read_text(memo)))
    verdict = await checking.verify(parsed, ServerSources(mirror), suggesting=False, staleness=False)
    left_out = [check for check in verdict if check.status != "verified"]
    return Records(await asyncio.to_thread(records_of, verdict), left_out)


async def evaluate(
    mirror: Mirror,
    kind: str,
    artifact: Artifact,
    evidence: Iterable[Any] | None,
    metadata: Mapping[str, Any] | None,
) -> Evaluation:
    if isinstance(artifact, os.PathLike):
        artifact = await asyncio.to_thread(read_text, artifact)
    if evidence is None and isinstance(artifact, str):
        evidence = await evidence_records(mirror, artifact)
        if evidence.left_out:
            reason = (
                "Nothing was sent, since some citations do not verify. Correct them, or send only the rest "
                "with evidence=await client.evidence_records(memo), or --verified-only."
            )
            refusal = EvaluationReply(passed=False, status="unverified_citations", reason=reason)
            return Evaluation(kind, refusal, evidence.left_out)
    arguments: dict[str, Any] = {"kind": kind, "artifact": artifact}
    if evidence is not None:
        arguments["evidence"] = _listed(evidence)
    if metadata is not None:
        # A price worked out from facts is a Decimal, which would be sent as text.
        arguments["metadata"] = {k: float(v) if isinstance(v, Decimal) else v for k, v in metadata.items()}
    reply = await mirror.caller.call("jev_evaluate", arguments)
    return _evaluation(kind, reply, evidence.left_out if isinstance(evidence, Records) else [])


def _listed(evidence: Any) -> list[Any]:
    """Records or citations, from several of them, one alone or a DataFrame."""
    if hasattr(evidence, "iterrows"):
        return [row.dropna().to_dict() for _, row in evidence.iterrows()]
    if (
        isinstance(evidence, str | Mapping)
        or hasattr(evidence, "locator")
        or not isinstance(evidence, Iterable)
    ):
        evidence = [evidence]
    items = [getattr(item, "markdown", item) for item in evidence]
    if not all(isinstance(item, str | Mapping) for item in items):
        raise InputError("Evidence is records or citations. Leave it out to use the memo's own citations.")
    return items


def _evaluation(kind: str, reply: Any, left_out: Sequence[Check]) -> Evaluation:
    """A reply may have been paid for, so an odd one is kept and shown, not lost to an exception."""
    try:
        return Evaluation(kind, wire.parse(EvaluationReply, "jev_evaluate", json_text(reply)), left_out)
    except NotFoundError as error:
        status = "unknown_kind" if reply.get("status") == "unknown_kind" else "unavailable"
        return Evaluation(
            kind, EvaluationReply(available=False, passed=False, status=status, reason=str(error)), left_out
        )
    except ServerError as error:
        unknown = EvaluationReply(
            passed=False, status="unknown_reply", reason=f"{error} It is kept as `.reply`."
        )
        return Evaluation(kind, unknown, left_out, reply=reply)


async def jev_usage(caller: Caller, limit: int | None) -> PaidCalls:
    if not await caller.connection.has("jev_usage"):
        raise NotAllowedError(f"{caller.server} has no jev_usage tool. Ask its operator for your usage.")
    return PaidCalls(await caller.ask(UsageReply, "jev_usage", limit=limit))
