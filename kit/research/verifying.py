"""kit_verify, and what a reply to a write says of its citations: only what must be mended."""

import asyncio
from collections.abc import Iterator
from typing import Any

from kit.analysis.memos import checking
from kit.analysis.memos.expanding import expand
from kit.analysis.memos.memo import Memo
from kit.analysis.memos.reading import LOOSE_LOCATOR
from kit.analysis.memos.sources import Sources
from kit.analysis.memos.verdict import Verdict
from kit.analysis.quoting.locator import one_line
from kit.display import shortened
from kit.errors import InputError
from kit.research.limits import DEFAULT_TOKENS, MOST_TOKENS, Reply
from kit.research.replies import Budget, cost, fitting, for_agents

QUOTE_SHOWN = 60
SOURCE_SHOWN = 300


async def verified(
    sources: Sources,
    memo: str,
    max_tokens: int,
    *,
    strict: bool,
    with_memo: bool = False,
) -> Reply:
    text = (await expand(memo, sources)).text if with_memo else memo
    verdict = await checking.verify(await asyncio.to_thread(Memo, text), sources, strict=strict)
    reply = await asyncio.to_thread(_brief, verdict, max_tokens)
    if with_memo and not reply.get("problems"):
        if cost(text) > MOST_TOKENS:
            raise InputError("The memo verifies, but is too long for one reply. Expand it a part at a time.")
        reply["memo"] = text
    return reply


async def failures_in(saved: str, sources: Sources) -> Reply:
    """For the reply to a write: nothing, unless the text has citations that fail."""
    if not LOOSE_LOCATOR.search(saved):
        return {}
    reply = await verified(sources, saved, DEFAULT_TOKENS, strict=False)
    if reply["ok"] or not reply.get("problems"):
        return {}
    return {"warning": f"It was saved, but is flawed. {reply['summary']}.", "problems": reply["problems"]}


def _brief(verdict: Verdict, max_tokens: int) -> Reply:
    summary = verdict._title()
    budget = Budget(max_tokens, notes=verdict.remarks)
    budget.take(summary)
    found: dict[str, Any] = {"problems": list(problems(verdict)), "stale": list(_stale(verdict))}
    cut = False
    for name, lines in found.items():
        shown = next((number for number, line in enumerate(lines) if not budget.take(line)), len(lines))
        cut = cut or shown < len(lines)
        found[name] = lines[:shown]
        if lines and not shown and name == "problems":
            found[name], budget.left = [f"{fitting(lines[0], budget.left)}…"], 0
    found |= {"truncated": cut, "notes": budget.reply([]).get("notes")}
    return {"ok": verdict.ok, "summary": summary} | {name: value for name, value in found.items() if value}


def problems(verdict: Verdict) -> Iterator[str]:
    """Each citation that fails and each number with no source, with its remedy."""
    first_at: dict[str | None, str] = {}
    for check in verdict:
        if check.status != "verified":
            opening = f"{check.where}, “{shortened(check.quote, QUOTE_SHOWN)}”:"
            if check.reason in first_at and not check.passage:
                yield f"{opening} as for {first_at[check.reason]}."
                continue
            first_at[check.reason], line = check.where, f"{opening} {check.status}. {check.reason}"
            if check.description:
                is_said = check.description in (check.reason or "")
                line += "" if is_said else f" It cites {check.description}."
            elif check.passage:
                line += f" The source has: “{shortened(one_line(check.passage.text), SOURCE_SHOWN)}”"
            yield for_agents(line)
    for number in [*verdict.unsupported, *verdict.uncited]:
        line = f"{number.where}, {number.figure}: {number.reason or 'It has no link.'}"
        if number.suggestion:
            line += f" If you mean {number.description}, write {number.suggestion}"
        yield for_agents(line)


def _stale(verdict: Verdict) -> Iterator[str]:
    for check in verdict:
        news = f"{check.stale}. {check.newer.note} {check.newer.markdown}" if check.newer else None
        if check.status == "verified" and (news or check.gone):
            yield for_agents(
                f"{check.where}, “{shortened(check.quote, QUOTE_SHOWN)}”: {news or check.reason}".strip()
            )
