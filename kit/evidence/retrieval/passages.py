"""Cutting a document into passages that follow its blocks, stay on one page and do not overlap."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from kit.documents import Text
from kit.evidence.retrieval.statements import find_statements

SHORTEST, USUAL, LONGEST = 300, 1200, 2400

_STOP = r"""[.。][”")]?[ \xa0\r]*\n"""
_BEFORE_HEADING = re.compile(_STOP + r"(?=\s*[A-Z#][^\n\t]{2,80}(?<![.,;\r])(?<!\. )\r?\n\s*[A-Z(])")
_PARAGRAPH_END = re.compile(_STOP + r"|\n\r?\n")
_WORD = re.compile(r"[^\W_]")
_FURNITURE = re.compile(r"(?:\s*(?:\d{1,3}|Table\s+of\s+Contents)[ \r]*\n)*\s*", re.IGNORECASE)
_CONTENTS_ROW = re.compile(
    r"\n(?:Item|ITEM|Note)\s\d[^\n]{3,120}\s\d{1,3} ?(?=\n)|\n\(?\d\d?\.\d\d?\W[^\n]{0,200}(?:Agreement|Plan|Indenture|Certific)"
)
_CAUTION = re.compile(r"orward.looking\s+statements|Indicate\s+by\s+check\s+mark")


class Span(NamedTuple):
    start: int
    end: int
    page: int | None
    statement: str | None
    worth: float
    """Below 1 for what names every topic and informs on none, such as a table of contents."""


def cut(content: Text) -> Iterator[Span]:
    text = content.text
    statements = {
        part.start: part for part in find_statements(text, content.page_starts or content.page_breaks)
    }
    edges = {0, len(text), *content.page_starts, *statements, *(part.end for part in statements.values())}
    for first, last in pairwise(sorted(edges)):
        kind = statements[first].kind if first in statements else None
        for start, end in [(first, last)] if kind else _pieces(text, first, last):
            end = start + len(text[start:end].rstrip())
            if furniture := _FURNITURE.match(text, start, end):
                start = furniture.end()
            if _WORD.search(text, start, end):
                yield Span(start, end, content.page_at(start), kind, _worth(text[start:end]))


def _pieces(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    while start < end:
        stop = _stop(text, start, end)
        yield start, stop
        start = stop


def _stop(text: str, start: int, end: int) -> int:
    """Before a heading; else after a paragraph; else, in a long table or paragraph, after a row or sentence."""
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


def _worth(passage: str) -> float:
    if len(_CONTENTS_ROW.findall(passage)) >= 3:
        return 0.6
    return 0.75 if len(passage) < 100 or _CAUTION.search(passage) else 1.0
