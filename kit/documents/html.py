"""The visible text of HTML and inline XBRL."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache

from turbohtml import Token, TokenType, tokenize

from kit.documents.offsets import offsets
from kit.documents.text import Text
from kit.documents.writer import BLOCK, CELL, NOTHING, ROW, SPACE, Writer, flatten_blanks


def _names(names: str) -> frozenset[str]:
    return frozenset(names.split())


_BLOCKS = _names(
    "address article aside blockquote body br center dd details div dl dt fieldset figcaption figure footer "
    "form h1 h2 h3 h4 h5 h6 header hr legend li main nav ol option p pre section summary textarea ul "
    # The wrapper that EDGAR puts around a document.
    "description document filename page sequence type"
)
_GAPS = {
    **dict.fromkeys(_BLOCKS, BLOCK),
    **dict.fromkeys(_names("td th"), CELL),
    **dict.fromkeys(_names("caption table tbody tfoot thead tr"), ROW),
}
_UNSEEN = _names("iframe ix:header ix:hidden noembed noframes script style template title")
_VOID = _names("area base br col embed hr img input link meta source track wbr")
_NOTABLE = _UNSEEN | {"hr", "pre", "sup"}
# An element whose end tag may be left out: the start tags that end it, unless one of the others is open.
_ENDED_BY = {
    "p": (frozenset(_GAPS) - {"br"}, ()),
    "li": (_names("li"), ("ol", "ul")),
    "tr": (_names("tr tbody tfoot"), ("table",)),
    **dict.fromkeys(("dd", "dt"), (_names("dd dt"), ("dl",))),
    **dict.fromkeys(("tbody", "thead"), (_names("tbody tfoot"), ("table",))),
    "option": (_names("option"), ()),
}
_ENDED_BY_NEXT_CELL = (_names("td th tr"), ("table",))

# XHTML may close these in the start tag, after which an HTML tokenizer would take the rest as their content.
_EMPTY_RAW_ELEMENT = re.compile(r"<(?=[sStTiI])(?i:script|style|title|textarea|iframe)\b[^<>]*/>")
_DISPLAY = re.compile(r"(?:^|;)\s*display\s*:\s*([\w-]+)")
_PAGE_BREAK = re.compile(r"break-(?:before|after)\s*:\s*(?:always|page|left|right)")
_SUPERSCRIPT = re.compile(r"vertical-align\s*:\s*super|(?:^|;)\s*top\s*:\s*-")
_HIDDEN, _INLINE, _OWN_LINE, _NEW_PAGE, _RAISED = 1, 2, 4, 8, 16
_DISPLAYS = {"none": _HIDDEN, "inline": _INLINE, "block": _OWN_LINE}
_TEXT, _ENTITY = TokenType.TEXT, TokenType.CHARACTER_REFERENCE
_START, _END = TokenType.START_TAG, TokenType.END_TAG


def read_html(source: str) -> Text:
    """Read `source` in one pass, with no tree, so that depth and bad nesting cost nothing."""
    # With no line ends left, a token's column is its offset.
    flat = _EMPTY_RAW_ELEMENT.sub(lambda tag: "<wbr".ljust(len(tag[0]) - 1) + ">", flatten_blanks(source))
    tokens = tokenize(_without_xbrl_header(flat), resolve_references=False)
    out = Writer()
    breaks: list[int] = []
    div_gaps: list[int] = []
    preformatted = raised = after_mark = False
    token: Token | None
    for token in tokens:
        while token is not None:
            kind = token.type
            if kind is _START:
                tag = token.tag or ""
                gap = _GAPS.get(tag, NOTHING)
                style = token.attr("style")
                effect = _effect(style) if style else 0
                if effect or tag in _NOTABLE or token.attr("hidden") is not None:
                    if effect & _HIDDEN or tag in _UNSEEN or token.attr("hidden") is not None:
                        token = None if token.self_closing or tag in _VOID else _skip(tag, tokens)
                        continue
                    if effect & _NEW_PAGE or tag == "hr":
                        breaks.append(token.col)
                    if effect & _INLINE and tag == "div":
                        gap = NOTHING
                    elif effect & _OWN_LINE:
                        gap = gap or BLOCK
                    preformatted |= tag == "pre"
                    raised |= tag == "sup" or bool(effect & _RAISED)
                if tag == "div" and not token.self_closing:
                    div_gaps.append(gap)
                if gap > out.gap:
                    out.gap = gap
            elif kind is _END:
                tag = token.tag or ""
                if tag in _GAPS:
                    gap = div_gaps.pop() if tag == "div" and div_gaps else _GAPS[tag]
                    if gap > out.gap:
                        out.gap = gap
                    if tag == "pre":
                        preformatted = False
            elif kind is _TEXT:
                # A footnote's number must not become one more digit of the figure that it marks.
                if (raised or after_mark) and (token.data or "")[:1].isdigit() and out.ends_in_digit():
                    out.separate(SPACE)
                raised, after_mark = False, raised and len(token.data or "") <= 2
                if preformatted:
                    out.copy(source[token.col : token.col + len(token.data or "")], token.col)
                else:
                    out.flow(token.data or " ", token.col)
            elif kind is _ENTITY:
                meaning = token.data or " "
                if meaning.isspace() and not preformatted:
                    out.separate(SPACE)
                else:
                    out.replace(meaning, token.col, token.col + len(token.source or ""))
            break
    text = out.finish("html")
    text.page_breaks = offsets(sorted({_next_visible(text, place) for place in breaks}))
    return text


def _without_xbrl_header(source: str) -> str:
    """Blanks in place of its content, which is never shown and can hold half of a filing's tags."""
    end = source.find("</ix:header>")
    opening = source.rfind("<ix:header>", 0, max(end, 0))
    if opening < 0:
        return source
    start = opening + len("<ix:header>")
    return "".join((source[:start], " " * (end - start), source[end:]))


def _next_visible(text: Text, place: int) -> int:
    offset = text.to_source.starting_before(place)
    return offset + text.text[offset : offset + 1].isspace()


@lru_cache(maxsize=4096)
def _effect(style: str) -> int:
    style = style.lower()
    displays = _DISPLAY.findall(style) if "display" in style else ()
    effect = _DISPLAYS.get(displays[-1], 0) if displays else 0
    effect |= _RAISED if _SUPERSCRIPT.search(style) else 0
    return effect | (_NEW_PAGE if _PAGE_BREAK.search(style) else 0)


def _skip(hidden: str, tokens: Iterator[Token]) -> Token | None:
    """Pass over a hidden element. If a tag other than its own end tag ends it, return that tag."""
    enders, shields = _ENDED_BY.get(hidden, _ENDED_BY_NEXT_CELL)
    inside: Counter[str] = Counter()
    for token in tokens:
        kind, tag = token.type, token.tag or ""
        if kind is _START:
            if tag in enders and hidden != "table" and not any(inside[shield] for shield in shields):
                return token
            if not token.self_closing:
                inside[tag] += 1
        elif kind is _END:
            if inside[tag]:
                inside[tag] -= 1
            elif tag == hidden:
                return None
            elif tag in _GAPS and tag != "br" and (tag != "p" or hidden not in _GAPS):
                return token
    return None
