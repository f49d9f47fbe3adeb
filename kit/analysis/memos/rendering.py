"""A verified memo as HTML: a mark at each citation and number, and the sources under the paragraph."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

from markupsafe import Markup

from kit.analysis.memos.check import Check
from kit.analysis.memos.marks import STYLE, Mark, legend, marks_of
from kit.analysis.memos.memo import Memo
from kit.analysis.memos.uncited import Uncited
from kit.markdown import render_tokens

if TYPE_CHECKING:
    from markdown_it.token import Token

_PAGE = Markup(
    '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">"
    '<meta name="viewport" content="width=device-width,initial-scale=1"><title>{title}</title>'
    "<style>{style}</style></head><body>{body}</body></html>\n"
)
_PAGE_STYLE = Markup(
    ":root{color-scheme:light dark}"
    "body{font:16px/1.5 system-ui,sans-serif;max-width:52em;margin:2em auto;padding:0 1em}"
    "table{border-collapse:collapse}td,th{border-bottom:1px solid #8885;padding:.3em .8em}"
    "blockquote{border-left:3px solid #8885;margin-left:0;padding-left:1em}"
)


def marked_up(memo: Memo, checks: Sequence[Check], unlinked: Sequence[Uncited]) -> Markup:
    marks = marks_of(memo, checks, unlinked)
    waiting = deque(sorted((mark for mark in marks if mark.span), key=lambda mark: mark.end))
    tokens: list[Token] = []
    shown: list[Mark] = []
    for token in memo.tokens:
        if token.children:
            token = token.copy(
                children=[new for old in token.children for new in _marked(old, waiting, shown)]
            )
        ends_block = token.level == 0 and token.nesting <= 0
        notes = []
        if shown and (ends_block or token.type == "list_item_close"):
            notes = [_html(Markup().join(mark.note for mark in shown))]
            shown.clear()
        tokens += [token, *notes] if ends_block else [*notes, token]
    tokens += [_html(mark.note) for mark in marks if not mark.span]
    return STYLE + legend(marks) + render_tokens(tokens)


def page(memo: Memo, body: str) -> str:
    headings = (inline for tag, inline in pairwise(memo.tokens) if tag.type == "heading_open")
    title = next(("".join(part.content for part in inline.children or ()) for inline in headings), "Memo")
    return str(_PAGE.format(title=title, style=_PAGE_STYLE, body=Markup(body)))


def _html(markup: Markup) -> Token:
    from markdown_it.token import Token

    return Token("html_inline", "", 0, content=str(markup))


def _marked(token: Token, waiting: deque[Mark], shown: list[Mark]) -> Iterator[Token]:
    """A mark may run across links and emphasis, so each piece of text is wrapped by itself."""
    first, last = token.meta["span"]
    is_text, done = token.type == "text", first
    if not is_text:
        inside = token.type == "code_inline" and waiting and waiting[0].start < last
        yield from _wrapped(token, waiting[0]) if inside else [token]
    while waiting and (waiting[0].start < last or waiting[0].end <= last):
        mark = waiting[0]
        start, end = max(done, mark.start), min(last, mark.end)
        if is_text and start < end:
            yield token.copy(content=token.content[done - first : start - first])
            yield from _wrapped(token.copy(content=token.content[start - first : end - first]), mark)
            done = end
        if mark.end > last:
            break
        shown.append(waiting.popleft())
        yield _html(mark.sign)
    if is_text:
        yield token.copy(content=token.content[done - first :])


def _wrapped(token: Token, mark: Mark) -> list[Token]:
    opening = Markup('<span class="quote {}" title="{}">').format(mark.outcome, mark.title)
    return [_html(opening), token, _html(Markup("</span>"))]
