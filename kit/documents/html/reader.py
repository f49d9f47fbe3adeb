"""The visible text of HTML and inline XBRL."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import lru_cache

from turbohtml import Token, TokenType, tokenize

from kit.documents.html.css import DEFAULT_SIZE, SPACE_IN_EMS, look_of, points
from kit.documents.html.elements import ENDED_BY, ENDED_BY_NEXT_CELL, GAPS, UNSEEN, VOID
from kit.documents.html.placed_letters import with_letters_joined
from kit.documents.html.style_sheets import StyleSheets
from kit.documents.html.visibility import Change, Visibility, may_hide
from kit.documents.markup import mentions
from kit.documents.offsets import offsets
from kit.documents.text import Text
from kit.documents.writer import BLOCK, NOTHING, SPACE, Writer, flatten_blanks

_NOTABLE = UNSEEN | {"hr", "pre", "sup"}
# XHTML may close these in the start tag, after which an HTML tokenizer would take the rest as their content.
_EMPTY_RAW_ELEMENT = re.compile(r"<(?=[sStTiI])(?i:script|style|title|textarea|iframe)\b[^<>]*/>")
_EMPTY_ELEMENT = re.compile(
    r"<([\w:]++)[^<>]*+>(?: |&nbsp;|&#160;|&#8203;|<(?!/?\1\b)[^<>]*+>)*+</\1>|<t[dh][^<>]*/>", re.I
)
_LONGEST_SPACER = 4000
_PAGE_BREAK = re.compile(r"break-(?:before|after)\s*:\s*(?:always|page|left|right)")
_SUPERSCRIPT = re.compile(r"vertical-align\s*:\s*super|(?:^|;)\s*top\s*:\s*-")
_HIDDEN, _INLINE, _OWN_LINE, _NEW_PAGE, _RAISED, _ROOM_BEFORE, _ROOM_AFTER, _MAY_HIDE = (
    1 << n for n in range(8)
)
_DISPLAYS = {"none": _HIDDEN, "inline": _INLINE, "block": _OWN_LINE}
_TEXT, _ENTITY = TokenType.TEXT, TokenType.CHARACTER_REFERENCE
_START, _END = TokenType.START_TAG, TokenType.END_TAG


def read_html(source: str) -> Text:
    """Read `source` in one pass, with no tree, so that depth and bad nesting cost nothing."""
    return _HtmlReader(source).read()


# A tag's separator, whether it is notable, whether sheets may style it, and what reads its style.
_Traits = tuple[int, bool, bool, Callable[[str], int]]


class _HtmlReader:
    def __init__(self, source: str) -> None:
        self.source = source
        # With no line ends left, a token's column is its offset.
        flat = _EMPTY_RAW_ELEMENT.sub(lambda tag: "<wbr".ljust(len(tag[0]) - 1) + ">", flatten_blanks(source))
        self.flat = with_letters_joined(_without_xbrl_header(flat))
        self.sheets = StyleSheets(self.flat)
        self.out = Writer()
        self.breaks: list[int] = []
        self.traits: dict[str, _Traits] = {}
        self.visibility = Visibility(self.flat, self.sheets)

    def read(self) -> Text:
        tokens = tokenize(self.flat, resolve_references=False)
        out, sheets, changes = self.out, self.sheets, self.visibility.changes
        traits, has_hidden = self.traits, mentions(self.flat, " hidden") or mentions(self.flat, '"hidden')
        div_gaps: list[int] = []
        preformatted = raised = after_mark = False
        token: Token | None
        for token in tokens:
            while token is not None:
                kind = token.type
                if kind is _START:
                    tag = token.tag or ""
                    gap, notable, in_sheets, effect_of = traits.get(tag) or self._traits(tag)
                    style = sheets.style(tag, token.attr) if in_sheets else token.attr("style")
                    effect = effect_of(style) if style else 0
                    if has_hidden and token.attr("hidden") is not None:
                        effect = _HIDDEN
                    if effect or notable:
                        if effect & _HIDDEN or tag in UNSEEN:
                            token = None if token.self_closing or tag in VOID else _skip(tag, tokens)
                            continue
                        gap = self._styled(tag, token.col, effect, gap)
                        preformatted |= tag == "pre"
                        raised |= tag == "sup" or bool(effect & _RAISED)
                    if tag == "div" and not token.self_closing:
                        div_gaps.append(gap)
                    if gap > out.gap:
                        out.gap = gap
                elif kind is _END:
                    tag = token.tag or ""
                    if tag in GAPS:
                        gap = div_gaps.pop() if tag == "div" and div_gaps else GAPS[tag]
                        if gap > out.gap:
                            out.gap = gap
                        if tag == "pre":
                            preformatted = False
                elif changes and token.col in changes and not self._apply(changes[token.col]):
                    raised = False
                elif kind is _TEXT:
                    words = token.data or " "
                    if raised or after_mark:
                        # A footnote's number must not become one more digit of the figure that it marks.
                        if words[0].isdigit() and out.ends_in_digit():
                            out.separate(SPACE)
                        raised, after_mark = False, raised and len(words) <= 2
                    if preformatted:
                        out.copy(self.source[token.col : token.col + len(token.data or "")], token.col)
                    elif words == " ":
                        out.gap = out.gap or SPACE
                    elif " " in words:
                        out.flow(words, token.col)
                    else:
                        out.copy(words, token.col)
                elif kind is _ENTITY:
                    meaning = token.data or " "
                    if meaning.isspace() and not preformatted:
                        out.separate(SPACE)
                    else:
                        out.replace(meaning, token.col, token.col + len(token.source or ""))
                break
        text = out.finish("html")
        text.page_breaks = offsets(sorted({_next_visible(text, place) for place in self.breaks}))
        return text

    def _traits(self, tag: str) -> _Traits:
        gap = GAPS.get(tag, NOTHING)
        self.traits[tag] = (
            gap,
            tag in _NOTABLE,
            self.sheets.styles_more(tag),
            _block_effect if gap else _effect,
        )
        return self.traits[tag]

    def _styled(self, tag: str, place: int, effect: int, gap: int) -> int:
        """Take note of a start tag's effect, and return the separator that it needs."""
        if effect & _NEW_PAGE or tag == "hr":
            self.breaks.append(place)
        if effect & _ROOM_AFTER or (effect & _MAY_HIDE and not _is_empty(self.flat, place)):
            self.visibility.follow(place)
        if effect & _INLINE and tag == "div":
            gap = NOTHING
        elif effect & _OWN_LINE:
            gap = gap or BLOCK
        return gap or (SPACE if effect & _ROOM_BEFORE else NOTHING)

    def _apply(self, change: Change) -> bool:
        """Whether the text is still to be written."""
        if change is not Change.REMOVED:
            self.out.separate(SPACE)
        return change is Change.SET_APART


def _is_empty(flat: str, place: int) -> bool:
    """Filings are full of spacers in tiny type, which have nothing to hide."""
    return bool(_EMPTY_ELEMENT.match(flat, place, place + _LONGEST_SPACER))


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
def _block_effect(style: str) -> int:
    """A block stands apart whatever its margins."""
    effect = _effect(style)
    return effect if effect & _INLINE else effect & ~(_ROOM_BEFORE | _ROOM_AFTER)


@lru_cache(maxsize=4096)
def _effect(style: str) -> int:
    style = style.lower()
    look = look_of(style)
    effect = _DISPLAYS.get(look.display, 0) | (_MAY_HIDE if may_hide(look) else 0)
    space = SPACE_IN_EMS * (points(look.size) or DEFAULT_SIZE)
    effect |= (_ROOM_BEFORE if look.before >= space else 0) | (_ROOM_AFTER if look.after > 0 else 0)
    effect |= _RAISED if _SUPERSCRIPT.search(style) else 0
    return effect | (_NEW_PAGE if _PAGE_BREAK.search(style) else 0)


def _skip(hidden: str, tokens: Iterator[Token]) -> Token | None:
    """Pass over a hidden element. If a tag other than its own end tag ends it, return that tag."""
    enders, shields = ENDED_BY.get(hidden, ENDED_BY_NEXT_CELL)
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
            elif tag in GAPS and tag != "br" and (tag != "p" or hidden not in GAPS):
                return token
    return None
