"""Evidence records, from a memo's verified citations or as a caller gave them."""

from typing import Any

from kit.analysis.memos.memo import Memo
from kit.analysis.memos.verdict import Verdict
from kit.analysis.quoting.locator import one_line

MAX_CLAIM = 1500


def records_of(verdict: Verdict) -> list[dict[str, Any]]:
    """A rounded number gives the source's own spelling, and a calculation a record for each input."""
    memo = verdict._memo
    claims = {id(link): claim for claim in memo.claims for link in claim.links}
    return [
        {
            "quote": check.quote if check.kind == "quote" else one_line(passage.text),
            "locator": locator,
            "claim": claims[id(link)].quoted(link, MAX_CLAIM),
            "context": one_line(str(passage.in_context())),
            **({"superseded": True} if check.gone else {}),
        }
        for link, check in zip(memo.links, verdict, strict=True)
        if check.status == "verified"
        for locator, passage in [
            (check.locator, check.passage),
            *((i.locator, i.passage) for i in check.inputs),
        ]
        if passage
    ]


def as_record(given: str | dict[str, Any]) -> dict[str, Any]:
    """Text is a quote, with its locator if it holds one citation. A null field is one that was left out."""
    if isinstance(given, dict):
        return {name: value for name, value in given.items() if value is not None}
    links = Memo(given).links
    if len(links) == 1 and links[0].kind == "source":
        return {"quote": links[0].quote, "locator": links[0].locator}
    return {"quote": given} if given.strip() else {}
