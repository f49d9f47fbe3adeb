"""Evidence records, from a memo's verified citations or as a caller gave them."""

from collections.abc import Iterator
from typing import Any

from markdown_it.token import Token

from kit.analysis.memos.memo import Memo
from kit.analysis.memos.uncited import sentences, stand_in
from kit.analysis.memos.verdict import Verdict
from kit.analysis.quoting.locator import one_line

MAX_CLAIM = 1500


def records_of(memo: Memo, verdict: Verdict) -> list[dict[str, Any]]:
    claims = {number: claim for tokens in _statements(memo) for number, claim in _claims(memo, tokens)}
    return [
        {
            "quote": check.quote,
            "locator": check.locator,
            "claim": claims[number],
            "context": one_line(str(check.passage.in_context())),
            **({"superseded": True} if check.gone else {}),
        }
        for number, check in enumerate(verdict)
        if check.status == "verified" and check.passage
    ]


def as_record(given: str | dict[str, Any]) -> dict[str, Any]:
    """Text is a quote, with its locator if it holds one citation. A null field is one that was left out."""
    if isinstance(given, dict):
        return {name: value for name, value in given.items() if value is not None}
    links = Memo(given).links
    if len(links) == 1:
        return {"quote": links[0].quote, "locator": links[0].locator}
    return {"quote": given} if given.strip() else {}


def _statements(memo: Memo) -> Iterator[list[Token]]:
    """Each paragraph's tokens. A table's row is one statement, since a cell alone says nothing."""
    row: list[Token] | None = None
    for token in memo.tokens:
        if token.type == "tr_open":
            row = []
        elif token.type == "tr_close" and row is not None:
            yield row[1:]
            row = None
        elif token.type == "inline" and row is not None:
            row += [Token("text", "", 0, content=" | "), *(token.children or ())]
        elif token.type == "inline":
            yield token.children or []


def _claims(memo: Memo, tokens: list[Token]) -> Iterator[tuple[int, str]]:
    """The sentence that each citation stands in. Quotes are held back, so that they split no sentence."""
    prose, numbers, quoting = "", [], False
    for token in tokens:
        if "opens" in token.meta:
            numbers.append(token.meta["opens"])
            prose, quoting = prose + stand_in(memo.links[numbers[-1]].quote), True
        elif quoting:
            quoting = token.type != "link_close"
        else:
            prose += " " if token.type.endswith("break") else token.content.replace(stand_in(""), "")
    waiting = iter(numbers)
    for sentence in sentences(prose) if numbers else ():
        claim, *rests = sentence.split(stand_in(""))
        starts = {}
        for rest, number in zip(rests, waiting, strict=False):
            quote = memo.links[number].quote
            starts[number] = len(claim)
            claim += f"“{quote}”" + rest[len(stand_in(quote)) - len(stand_in("")) :]
        for number, start in starts.items():
            first = max(0, start - MAX_CLAIM // 2) if len(claim) > MAX_CLAIM else 0
            yield number, one_line(claim[first : first + MAX_CLAIM + len(memo.links[number].quote)])
