"""A verified memo as HTML: a mark at each citation, and its source under the paragraph."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

from markupsafe import Markup

from kit.analysis.memos.check import Check
from kit.analysis.memos.memo import Memo
from kit.analysis.quoting.locator import Locator
from kit.markdown import render_tokens, web_link

if TYPE_CHECKING:
    from markdown_it.token import Token

# Each outcome has its own sign, so colour is never all that tells them apart.
_SIGNS = {"verified": "✓", "gone": "⚠", "misquoted": "✗", "unavailable": "?", "malformed": "!"}
_STYLE = Markup(
    "<style>"
    ".kit .kit-markdown{max-width:52em;line-height:1.5;margin-top:.6em;overflow-wrap:break-word}"
    ".kit .verified{--tone:#2a9d55;--wash:#2b53}"
    ".kit .misquoted,.kit .malformed{--tone:#e5484d;--wash:#f443}"
    ".kit .gone,.kit .unavailable{--tone:#c98200;--wash:#e903}"
    ".kit .quote{background:var(--wash);border-bottom:2px solid var(--tone)}"
    ".kit .sign{color:var(--tone);font-weight:700;white-space:nowrap}"
    ".kit sup.sign{line-height:0;margin-left:.15em}"
    ".kit .source{border-left:3px solid var(--tone);background:#8881;font-size:.86em;"
    "margin:.4em 0 .7em 1em;padding:.3em .7em;overflow-wrap:anywhere}"
    ".kit .source summary{cursor:pointer;display:list-item}"
    ".kit .source div{margin-top:.25em}"
    ".kit .passage{white-space:pre-wrap;tab-size:3}"
    "</style>"
)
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


def marked_up(memo: Memo, checks: Sequence[Check], uncited: Sequence[tuple[str, str, str]]) -> Markup:
    tokens: list[Token] = []
    unsourced = dict(enumerate(checks))
    marked: list[int] = []
    for token in memo.tokens:
        if token.children:
            marked += [index for child in token.children for index in child.meta.get("links", ())]
            token = token.copy(children=[new for child in token.children for new in _marked(child, checks)])
        ends_block = token.level == 0 and token.nesting <= 0
        sources = []
        if marked and (ends_block or token.type == "list_item_close"):
            sources = [_html(Markup().join(_source(index, unsourced.pop(index)) for index in marked))]
            marked = []
        tokens += [token, *sources] if ends_block else [*sources, token]
    tokens += [_html(_source(index, check)) for index, check in unsourced.items()]
    if uncited:
        items = Markup().join(Markup("<li>{}: <b>{}</b> in “{}”</li>").format(*entry) for entry in uncited)
        tokens.append(
            _html(Markup('<div class="note">Figures with no citation<ul>{}</ul></div>').format(items))
        )
    return _STYLE + render_tokens(tokens)


def page(memo: Memo, body: str) -> str:
    headings = (inline for tag, inline in pairwise(memo.tokens) if tag.type == "heading_open")
    title = next(("".join(part.content for part in inline.children or ()) for inline in headings), "Memo")
    return str(_PAGE.format(title=title, style=_PAGE_STYLE, body=Markup(body)))


def _html(markup: Markup) -> Token:
    from markdown_it.token import Token

    return Token("html_inline", "", 0, content=str(markup))


def _outcome(check: Check) -> str:
    return "gone" if check.gone else check.status


def _marked(token: Token, checks: Sequence[Check]) -> list[Token]:
    if "opens" in token.meta:
        check = checks[token.meta["opens"]]
        return [_html(Markup('<span class="quote {}" title="{}">').format(_outcome(check), check.status))]
    if "links" not in token.meta:
        return [token]
    signs = (
        Markup('<sup class="sign {0}">{1}{2}</sup>').format(outcome, _SIGNS[outcome], index + 1)
        for index in token.meta["links"]
        for outcome in [_outcome(checks[index])]
    )
    return [_html(Markup("</span>")) if token.type == "link_close" else token, *map(_html, signs)]


def _source(index: int, check: Check) -> Markup:
    outcome = _outcome(check)
    label = "verified, but since gone" if check.gone else check.status
    place = check.where if check.status == "malformed" else Locator.parse(check.locator).in_words()
    parts = [Markup("<div>{}</div>").format(part) for part in (check.reason, check.difference) if part]
    if check.passage:
        parts.append(Markup('<div class="passage">{}</div>').format(check.passage.in_context()))
    else:
        parts.append(Markup('<div class="quiet">{}</div>').format(check.locator))
    return Markup(
        '<details open class="source {}" data-locator="{}">'
        '<summary><span class="sign">{}{} {}</span> · {}</summary>{}</details>'
    ).format(
        outcome,
        check.locator,
        _SIGNS[outcome],
        index + 1,
        label,
        web_link(check.source_url, place),
        Markup().join(parts),
    )
