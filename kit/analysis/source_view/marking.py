"""A source's words with the cited ones marked, and the blocks that a view is made of."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from markupsafe import Markup

from kit.display import RichCell
from kit.terminal import printable

Span = tuple[int, int]

# Control characters, which a source's own text loses first. So it cannot mark itself.
OPEN, CLOSE = "\x01", "\x02"
_LINE_BREAKS = re.compile(r"\r\n?|[\f\v]")
_BLANK_EDGES = re.compile(rf"{OPEN}(\s*)(.*?)(\s*){CLOSE}", re.DOTALL)


class Block(NamedTuple):
    """A paragraph, a table or a fact. `pictured` are the spans that a picture of it should take in."""

    html: Markup
    text: str
    pictured: Sequence[Span] = ()


def meets(spans: Iterable[Span], start: int, end: int) -> bool:
    return any(first < end and start < last for first, last in spans)


def clean(text: str) -> str:
    return printable(_LINE_BREAKS.sub("\n", text))


def with_marks(text: str, start: int, end: int, marks: Sequence[Span]) -> str:
    """`text[start:end]`, with OPEN and CLOSE around each of `marks`, which are in order."""
    parts = []
    for first, last in marks:
        first, last = max(first, start), min(last, end)
        if first < last:
            parts += [clean(text[start:first]), OPEN, clean(text[first:last]), CLOSE]
            start = last
    marked = "".join([*parts, clean(text[start:end])])
    return _BLANK_EDGES.sub(rf"\1{OPEN}\2{CLOSE}\3", marked).replace(OPEN + CLOSE, "")


def shown(marked: str) -> RichCell:
    html = Markup.escape(marked).replace(OPEN, Markup("<mark>")).replace(CLOSE, Markup("</mark>"))
    return RichCell(html, marked.replace(OPEN, "«").replace(CLOSE, "»"))
