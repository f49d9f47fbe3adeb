"""`client.evaluate`, `client.evidence_records` and `client.jev_usage`."""

from __future__ import annotations

import asyncio
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import ValidationError

from kit.client.citing import ServerSources
from kit.client.loop import on_loop
from kit.client.review_results import Evaluation, PaidCalls, Records
from kit.errors import InputError, NotAllowedError
from kit.wire.review import Outcome, UsageReply

if TYPE_CHECKING:
    from kit.client.client import Client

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


@on_loop
async def evidence_records(self: Client, memo: str | os.PathLike[str]) -> Records:
    """Jev's evidence records, from a memo's verified citations. The others are named under `.left_out`."""
    from kit.evidence.citations import checking
    from kit.evidence.citations.memo import Memo
    from kit.review.records import records_of

    parsed = await asyncio.to_thread(lambda: Memo(memo if isinstance(memo, str) else read_text(memo)))
    verdict = await checking.verify(parsed, ServerSources(self))
    left_out = [check for check in verdict if check.status != "verified"]
    return Records(await asyncio.to_thread(records_of, parsed, verdict), left_out)


@on_loop
async def evaluate(
    self: Client,
    kind: str,
    artifact: str | os.PathLike[str] | Mapping[str, Any] | Sequence[Any],
    *,
    evidence: Iterable[Mapping[str, Any]] | None = None,
    metadata: Mapping[str, Any] | None = None,
) -> Evaluation:
    """Have Jev review an artifact. It costs money, needs `allow_paid` and is sent once. Check `.passed`.

    Args:
        kind: A review skill, such as "jev-claims" or "jev-rating".
        artifact: A memo's text or `Path`, or a structure.
        evidence: Records in the skill's schema. By default the memo's citations, which must all verify.
        metadata: The inputs that the skill asks for.
    """
    if isinstance(artifact, os.PathLike):
        artifact = await asyncio.to_thread(read_text, artifact)
    if evidence is None and isinstance(artifact, str):
        evidence = await evidence_records(self, artifact)
        if evidence.left_out:
            reason = (
                "Nothing was sent, since some citations do not verify. Correct them, or send only the rest "
                "with evidence=await client.evidence_records(memo), or --verified-only."
            )
            refusal = Outcome(passed=False, status="unverified_citations", reason=reason)
            return Evaluation(kind, refusal, evidence.left_out)
    given = {"evidence": None if evidence is None else list(evidence), "metadata": metadata}
    arguments = {"kind": kind, "artifact": artifact, **{k: v for k, v in given.items() if v is not None}}
    reply = await self.call("jev_evaluate", arguments)
    left_out = evidence.left_out if isinstance(evidence, Records) else []
    try:
        return Evaluation(kind, Outcome.model_validate(reply), left_out)
    except ValidationError:
        # The reply may have been paid for, so it is kept and shown, not lost to an exception.
        unknown = Outcome(
            passed=False,
            status="unknown_reply",
            reason="The server's reply has a shape that the kit does not know. It is kept as `.reply`.",
        )
        return Evaluation(kind, unknown, left_out, reply=reply)


@on_loop
async def jev_usage(self: Client, *, limit: int | None = None) -> PaidCalls:
    """The server's paid Jev calls, newest first, with token totals over all of them."""
    if not await self.connection.has("jev_usage"):
        raise NotAllowedError(f"{self.server} has no jev_usage tool. Ask its operator for your usage.")
    return PaidCalls(await self.ask(UsageReply, "jev_usage", limit=limit))
