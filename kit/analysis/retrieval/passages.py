"""Cutting a document into passages that follow its blocks, stay on one page and do not overlap."""

import re
import zlib
from bisect import bisect_right
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from kit.analysis.statements import find_statements
from kit.documents import Text
from kit.documents.numerals import SYMBOLS
from kit.documents.sections import find_sections

OVERVIEW_CHARACTERS = 1500
SHORTEST, USUAL, LONGEST = 300, 1200, 2400

_STOP = r"""[.。][”")]?[ \xa0\r]*\n"""
_BEFORE_HEADING = re.compile(_STOP + r"(?=\s*[A-Z#][^\n\t]{2,80}(?<![.,;\r])(?<!\. )\r?\n\s*[A-Z(])")
_PARAGRAPH_END = re.compile(_STOP + r"|\n\r?\n")
_WORD = re.compile(r"[^\W_]")
_FURNITURE = re.compile(r"(?:\s*(?:\d{1,3}|Table\s+of\s+Contents)[ \r]*\n){0,2}\s*", re.IGNORECASE)
_CONTENTS_ROW = re.compile(
    r"\n(?:(?:Item|ITEM|Note)\s\d[^\n]{3,120}\s\d{1,3} ?(?=\n)"
    r"|\(?\d\d?\.\d\d?\W[^\n]{0,200}(?:Agreement|Plan|Indenture|Certific))"
)
_TOPICS = {
    "business": "overview",
    "information on the company": "overview",
    "risk factors": "risk",
    "discussion and analysis": "discussion",
    "financial review": "discussion",
}
_AMOUNT = re.compile(rf"[%{SYMBOLS}]|,\d\d\d")


class PassageSpan(NamedTuple):
    start: int
    end: int
    page: int | None
    statement: str | None
    genre: str
    """contents, caution, figures or prose."""
    topic: str
    """What its Item is about: overview, business, risk, discussion, event or other."""
    digest: int
    """The same for passages that repeat each other."""


def passage_kind(statement: str) -> str:
    """A passage calls the cash flow statement "cash"."""
    return statement.removesuffix("_flow")


def cut(content: Text) -> Iterator[PassageSpan]:
    """In reading order. A primary financial statement is one passage, however long."""
    text = content.text
    statements = {part.start: part for part in find_statements(content)}
    topics = _topics(content)
    topic_starts = sorted(topics)
    items = (start for start, topic in topics.items() if topic != "business")
    items = (at for at in items if not any(part.start < at < part.end for part in statements.values()))
    edges = {
        0,
        len(text),
        *items,
        *content.page_starts,
        *statements,
        *(part.end for part in statements.values()),
    }
    for first, last in pairwise(sorted(edges)):
        if not _WORD.search(text, first, last):
            continue
        kind = passage_kind(statements[first].kind) if first in statements else None
        for start, end in [(first, last)] if kind else _pieces(text, first, last):
            end = start + len(text[start:end].rstrip())
            if furniture := _FURNITURE.match(text, start, end):
                start = furniture.end()
            if _WORD.search(text, start, end):
                passage = text[start:end]
                digest = zlib.crc32(passage.encode(errors="replace")) << 16 | len(passage)
                topic = topics[topic_starts[bisect_right(topic_starts, start) - 1]]
                yield PassageSpan(start, end, content.page_at(start), kind, _genre(passage), topic, digest)


def _topics(content: Text) -> dict[int, str]:
    """Where each topic starts. The opening of the Business item is the overview."""
    topics = {0: "other"}
    for section in find_sections(content):
        title = section.title.lower()
        topic = next((topic for words, topic in _TOPICS.items() if words in title), "other")
        if "." in section.item:
            topic = "other" if section.item == "9.01" else "event"
        topics[section.start], topics[section.end] = topic, "other"
        if topic == "overview" and section.start + OVERVIEW_CHARACTERS < section.end:
            topics[section.start + OVERVIEW_CHARACTERS] = "business"
    return topics


def _pieces(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    while start < end:
        stop = _stop(text, start, end)
        yield start, stop
        start = stop


def _stop(text: str, start: int, end: int) -> int:
    """Before a heading; else after a paragraph; else after a row, a sentence or a word."""
    earliest, latest = start + SHORTEST, end - SHORTEST // 2
    usual, longest = min(start + USUAL, latest), min(start + LONGEST, latest)
    if heading := _BEFORE_HEADING.search(text, earliest, usual):
        return heading.end()
    if end - start <= USUAL + SHORTEST:
        return end
    if paragraphs := list(_PARAGRAPH_END.finditer(text, earliest, usual)):
        return paragraphs[-1].end()
    if paragraph := _PARAGRAPH_END.search(text, usual - 4, longest):
        return paragraph.end()
    if end - start <= LONGEST:
        return end
    for gap in ("\n", ". ", "。", " "):
        if (at := text.rfind(gap, earliest, longest)) >= 0:
            return at + len(gap)
    return longest


def _genre(passage: str) -> str:
    if len(_CONTENTS_ROW.findall(passage)) >= 3:
        return "contents"
    if len(passage) < 100 or "looking statements" in passage or "by check mark" in passage:
        return "caution"
    return "figures" if _AMOUNT.search(passage) else "prose"
