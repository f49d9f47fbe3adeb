"""Checking an agent's memo: repair what is certain, send back the rest, and mark what stays unverified."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress

from kit.analysis.memos.check import Check
from kit.analysis.memos.memo import Memo
from kit.analysis.memos.quotes import FEWEST_WORDS
from kit.analysis.memos.verdict import Verdict
from kit.analysis.quoting.locator import Locator
from kit.client.client import Client
from kit.display import count
from kit.errors import KitError

REPAIRS = 2
FAULTS_LISTED = 20
MARK = " **(unverified)**"
_LINK = re.compile(r"\[(?:[^\[\]\\]|\\.){0,5000}\]\((?:<[^<>\n]{1,30000}>|[^()\s]{1,3000})\)")


def _faults(verdict: Verdict) -> list[Check]:
    return [check for check in verdict if check.status != "verified"]


def _rewritten(memo: str, change: Callable[[str, tuple[str, str]], str]) -> str:
    def one(found: re.Match[str]) -> str:
        links = Memo(found[0]).links
        return change(found[0], (links[0].quote, links[0].locator)) if links else found[0]

    return _LINK.sub(one, memo)


async def repaired(memo: str, client: Client, pins: Mapping[str, str]) -> tuple[str, Verdict]:
    """Put right each miscopied locator whose quote stands exactly once in the file that it names."""
    verdict = await client.verify(memo, strict=True)
    fixes: dict[tuple[str, str], str] = {}
    for check in _faults(verdict)[:FAULTS_LISTED]:
        named = re.match(r"evidence://[^?#\s]+", check.locator)
        if named and check.status != "contradicted" and len(check.quote.split()) >= FEWEST_WORDS:
            with suppress(KitError):
                place = Locator.parse(f"{named[0]}?sha256={'0' * 32}")
                snapshot = await client.evidence.snapshot(place.ticker, pins.get(place.ticker, place.version))
                cited = await snapshot.cite(check.quote, path=place.path)
                # A note means that it was widened or occurs again, and the model must judge that.
                if not cited.notes:
                    fixes[check.quote, check.locator] = cited.markdown
    if not fixes:
        return memo, verdict
    memo = _rewritten(memo, lambda link, key: fixes.get(key, link))
    return memo, await client.verify(memo, strict=True)


def chances(verdict: Verdict) -> int:
    """How often such a memo may be sent back. One with no citation may be an honest "not found"."""
    return 0 if verdict.ok else REPAIRS if len(verdict) else 1


def feedback(verdict: Verdict) -> str:
    if not len(verdict):
        opening = (
            "Sent back: the memo has no citations. Support each claim with a link from a tool. "
            "If the evidence does not answer the question, say so again."
        )
        return "\n".join([opening, *_unsourced(verdict)])
    faults = _faults(verdict)
    unsourced = len(verdict.unsupported) + len(verdict.uncited)
    problems = [f"{len(faults)} of {len(verdict)} citations failed"] if faults else []
    problems += [f"no source was given for {count(unsourced, 'number')}"] if unsourced else []
    lines = [f"Sent back: {', and '.join(problems)}."]
    for check in faults[:FAULTS_LISTED]:
        source = f" The source has: “{check.passage.text[:400]}”" if check.passage else ""
        lines.append(f"- {check.where}, “{check.quote[:200]}”: {check.status}. {check.reason}{source}")
    lines += _unsourced(verdict)
    lines.append("Get a correct link for each, or drop the claim. Then give the whole memo again.")
    return "\n".join(lines)


def _unsourced(verdict: Verdict) -> Iterator[str]:
    for number in [*verdict.unsupported, *verdict.uncited][:FAULTS_LISTED]:
        reason = number.reason or "It has no citation."
        if number.suggestion:
            reason += f" It matches {number.description}. If you mean that, write {number.suggestion}"
        yield f"- {number.where}, {number.figure} in “{number.sentence[:200]}”: {reason}"


def marked(memo: str, verdict: Verdict) -> str:
    """The failed links stay, so that whoever verifies the memo again gets the same answer."""
    faults = _faults(verdict)
    failed = {(check.quote, check.locator) for check in faults}
    what = "some of its citations failed their check" if faults else "it has no citations"
    if len(verdict) and not faults:
        what = "some of its numbers have no source"
    body = _rewritten(memo, lambda link, key: link + MARK if key in failed else link)
    return f"**This memo is not verified:** {what}.\n\n{body}"
