"""Checking an agent's memo: repair what is certain, send back the rest, and mark what stays unverified."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from itertools import islice

from kit.analysis.memos.check import Check
from kit.analysis.memos.expanding import expand
from kit.analysis.memos.memo import Memo
from kit.analysis.memos.quotes import FEWEST_WORDS
from kit.analysis.memos.verdict import Verdict
from kit.analysis.quoting.locator import Locator
from kit.client.client import Client
from kit.client.evidence.sources import ServerSources
from kit.client.transport.loop import on_loop
from kit.errors import KitError
from kit.research.verifying import problems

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


@on_loop
async def repaired(memo: str, client: Client, pins: Mapping[str, str]) -> tuple[str, Verdict]:
    """Expand short locators, and put right each miscopied one whose quote stands once in its file."""
    memo = (await expand(memo, ServerSources(client.evidence._mirror, pins))).text
    verdict = await client.verify(memo, strict=True)
    fixes: dict[tuple[str, str], str] = {}
    for check in _faults(verdict)[:FAULTS_LISTED]:
        named = re.match(r"evidence://[^?#\s]+", check.locator)
        if named and check.status != "contradicted" and len(check.quote.split()) >= FEWEST_WORDS:
            with suppress(KitError):
                # Only the ticker, version and path are wanted, and the hash may be what was miscopied.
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
    listed = [f"- {problem}" for problem in islice(problems(verdict), FAULTS_LISTED)]
    if not len(verdict):
        opening = (
            "Sent back: the memo has no citations. Support each claim with a link from a tool. "
            "If the evidence does not answer the question, say so again."
        )
        return "\n".join([opening, *listed])
    closing = "Get a correct link for each, or drop the claim. Then give the whole memo again."
    return "\n".join([f"Sent back: {verdict._title()}.", *listed, closing])


def marked(memo: str, verdict: Verdict) -> str:
    """The failed links stay, so that whoever verifies the memo again gets the same answer."""
    faults = _faults(verdict)
    failed = {(check.quote, check.locator) for check in faults}
    what = "some of its citations failed their check" if faults else "it has no citations"
    if len(verdict) and not faults:
        what = "some of its numbers have no source"
    body = _rewritten(memo, lambda link, key: link + MARK if key in failed else link)
    return f"**This memo is not verified:** {what}.\n\n{body}"
