"""Untrusted Markdown as safe HTML: no raw HTML, script, image or mathematics, and only web links."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

from markupsafe import Markup

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

_WEB_URL = re.compile(r"(?i)https?://(?!/)[^\s\x00-\x1f]+")
# The two ignore classes keep MathJax from reading "$5 and $6" as mathematics.
_FRAME = Markup('<div class="kit-markdown tex2jax_ignore mathjax_ignore">{}</div>')


def render_markdown(source: str) -> Markup:
    """`source` as HTML that is safe in a notebook or a page, whoever wrote it."""
    return render_tokens(parser().parse(source))


@cache
def parser() -> MarkdownIt:
    """CommonMark with tables. Every link is parsed as written, and judged only when it is rendered."""
    from markdown_it import MarkdownIt

    class Verbatim(MarkdownIt):
        def validateLink(self, url: str) -> bool:
            return True

        def normalizeLink(self, url: str) -> str:
            return url

    # markdown-it drops whatever is nested deeper than its limit, which is only 20 by default.
    options = {"html": False, "maxNesting": 40, "store_labels": True}
    return Verbatim("commonmark", options).enable(["table", "strikethrough"])


def render_tokens(tokens: Sequence[Token]) -> Markup:
    """Render what `parser` gave. It never makes an `html_inline` token, so a caller may add its own."""
    safe = [token.copy(children=_defused(token.children)) if token.children else token for token in tokens]
    return _FRAME.format(Markup(parser().renderer.render(safe, parser().options, {})))


def web_address(url: str | None) -> str | None:
    """`url` if it is an address on the web, and not, for example, a path on this machine."""
    return url if url and _WEB_URL.fullmatch(url) else None


def web_link(url: str | None, label: str) -> Markup:
    """A link to an http(s) URL. For any other URL, just the label."""
    if web_address(url):
        return Markup('<a href="{}" target="_blank" rel="noopener noreferrer">{}</a>').format(url, label)
    return Markup.escape(label)


def _defused(tokens: Sequence[Token]) -> list[Token]:
    safe = []
    open_tags = []
    for token in tokens:
        if token.type == "image":
            token = token.copy(type="text", content=f"[image: {token.content or token.attrs['src']}]")
        elif token.type == "link_open":
            url = str(token.attrs["href"])
            if web_address(url):
                token = token.copy(attrs={"href": url, "target": "_blank", "rel": "noopener noreferrer"})
            else:
                token = token.copy(tag="span", attrs={"title": url})
            open_tags.append(token.tag)
        elif token.type == "link_close":
            token = token.copy(tag=open_tags.pop())
        safe.append(token)
    return safe
