"""Finds the text of a page that a reader cannot see, by following the styles that elements inherit."""

import re
from collections import defaultdict
from enum import Enum
from functools import cached_property
from typing import NamedTuple

from turbohtml import Token, Tokenizer, TokenType

from kit.documents.html import css
from kit.documents.html.css import Colour, Look
from kit.documents.html.elements import ENDED_BY, ENDED_BY_NEXT_CELL, GAPS, UNSEEN, VOID
from kit.documents.html.style_sheets import StyleSheets
from kit.documents.markup import mentions

# Sums of red, green and blue. They overlap, so of two like colours the text is pale or the ground is dark.
_PALE, _DARK = 480, 520
_LINKED_SHEET = re.compile(r"<(?i:link\b[^<>]*stylesheet)")
_ARTWORK = re.compile(r"<(?:img|svg|canvas)\b|background", re.I)
_CLOSED_BLOCK = re.compile(r"<(table|div|p)\b(?:[^<]++|<(?!/?\1\b))*+</\1>", re.I)
# Characters read in full before an element, for the picture that it may follow, and at a time after it.
_LEAD, _STEP = 800, 200
_TABLE_PARTS = frozenset(("table", "thead", "tbody", "tfoot", "tr", "td", "th"))
_ENDINGS = {**ENDED_BY, "td": ENDED_BY_NEXT_CELL, "th": ENDED_BY_NEXT_CELL}
# The open elements that each start tag ends, and those that keep it from doing so.
_ENDS = {
    tag: [(name, (*shields, "table")) for name, (enders, shields) in _ENDINGS.items() if tag in enders]
    for tag in GAPS
}


class Change(Enum):
    REMOVED = "unseen, and takes no room"
    BLANK = "unseen, and leaves a gap"
    SET_APART = "seen, after a gap"


class _Inherited(NamedTuple):
    gone: bool = False
    invisible: bool = False
    size: float = css.DEFAULT_SIZE
    colour: Colour = css.BLACK
    background: Colour = css.WHITE
    over_artwork: bool = False
    doubtful: bool = False


def may_hide(look: Look) -> bool:
    """No text is hidden before some element has such a look."""
    size, colour, background = css.points(look.size), look.colour, look.background
    return (
        look.gone
        or look.shut
        or look.visibility in ("hidden", "collapse")
        or (size is not None and size <= css.TOO_SMALL)
        or (sum(colour) >= _PALE if isinstance(colour, tuple) else bool(colour))
        or (sum(background) <= _DARK if isinstance(background, tuple) else False)
    )


def _without_closed_tables(flat: str, start: int, stop: int) -> str:
    """Most of a filing is tables, and this drops them faster than a pattern does."""
    kept = []
    while (end := flat.find("</table>", start, stop)) >= 0:
        opening = flat.rfind("<table", start, end)
        kept.append(flat[start : opening if opening >= 0 else end + len("</table>")])
        start = end + len("</table>")
    return "".join([*kept, flat[start:stop]])


class Visibility:
    """Reads only around the elements that it is asked about. `flat` is a page with no line ends."""

    def __init__(self, flat: str, sheets: StyleSheets) -> None:
        self.flat, self.sheets = flat, sheets
        self.changes: dict[int, Change] = {}
        """By the offset of a token of text."""
        self.tokenizer = Tokenizer(resolve_references=False)
        # How far the page has been read, and how much of that was passed over.
        self.at = self.passed = 0
        # A sheet in another file may give any element any colour.
        self.colours_unknown = mentions(flat, "<link") and bool(_LINKED_SHEET.search(flat))
        page = _Inherited(colour=None) if self.colours_unknown else _Inherited()
        # Each open element's tag, what it hands down, and whether a gap follows it.
        self.open: list[tuple[str, _Inherited, bool]] = [("", page, False)]
        self.depths: dict[str, list[int]] = defaultdict(lambda: [0])
        self.gap = self.after_picture = False

    @cached_property
    def has_artwork(self) -> bool:
        return bool(_ARTWORK.search(self.flat))

    def follow(self, place: int) -> None:
        """Add to `changes` those in the element that starts at `place`, and the one after it."""
        if place < self.at:
            return
        near = max(self.at, place - _LEAD)
        outline = _CLOSED_BLOCK.sub("", _without_closed_tables(self.flat, self.at, near))
        self.passed += near - self.at - len(outline)
        self._read(outline + self.flat[near:place], place)
        self.at = place
        while self.at < len(self.flat) and (self.at == place or self.gap or self.open[-1][1].doubtful):
            stop = self.flat.find("<", self.at + _STEP)
            stop = len(self.flat) if stop < 0 else stop
            # The tokenizer holds back text until it sees a tag.
            self._read(self.flat[self.at : stop] + ("<br>" if stop == len(self.flat) else ""), place)
            self.at = stop

    def _read(self, markup: str, place: int) -> None:
        for token in self.tokenizer.feed(markup):
            kind = token.type
            if kind is TokenType.START_TAG:
                self._start(token.tag or "", token)
            elif kind is TokenType.END_TAG:
                tag = token.tag or ""
                self._close(tag, () if tag == "table" else ("table",))
            elif kind in (TokenType.TEXT, TokenType.CHARACTER_REFERENCE) and (token.data or "").strip():
                change = self._change(self.open[-1][1])
                if change and token.col + self.passed >= place:
                    self.changes[token.col + self.passed] = change

    def _change(self, style: _Inherited) -> Change | None:
        tiny = style.size <= css.TOO_SMALL
        clear = style.colour == css.TRANSPARENT and not style.over_artwork
        blends = clear or css.same_colour(style.colour, style.background)
        # Slides are filed as pictures, each followed by its words in tiny white type.
        if tiny and blends and self.after_picture and not (style.gone or style.invisible):
            return None
        if style.gone or tiny:
            return Change.REMOVED
        if style.invisible or blends:
            return Change.BLANK
        gap, self.gap, self.after_picture = self.gap, False, False
        return Change.SET_APART if gap else None

    def _start(self, tag: str, token: Token) -> None:
        for ended, shields in _ENDS.get(tag, ()):
            self._close(ended, shields)
        if tag in VOID or token.self_closing:
            self.after_picture |= tag == "img"
            return
        inherited, gap = self.open[-1][1], False
        if tag in UNSEEN:
            inherited = inherited._replace(gone=True)
        elif tag == "a" and token.attr("href") is not None:
            inherited = inherited._replace(colour=None)
        if self.colours_unknown and (token.attr("class") or token.attr("id") or tag == "body"):
            inherited = inherited._replace(background=None)
        if style := self.sheets.style(tag, token.attr):
            look = css.look_of(style)
            inherited = self._inherit(inherited, look, tag)
            gap = look.after >= css.SPACE_IN_EMS * max(inherited.size, css.TOO_SMALL) and not inherited.gone
        self.depths[tag].append(len(self.open))
        self.open.append((tag, inherited, gap))

    def _inherit(self, outer: _Inherited, look: Look, tag: str) -> _Inherited:
        size = css.points(look.size, outer.size) if look.size not in ("", "inherit") else outer.size
        # What lies under positioned text is not its parent, but whatever else is drawn there.
        floats = look.positioned and self.has_artwork
        return _Inherited(
            # A table's parts grow to fit their text.
            outer.gone or look.gone or (look.shut and tag not in _TABLE_PARTS),
            look.visibility in ("hidden", "collapse") if look.visibility else outer.invisible,
            css.DEFAULT_SIZE if size is None else size,
            outer.colour if look.colour == "" else look.colour,
            look.background if look.background != "" else None if floats else outer.background,
            outer.over_artwork or floats,
            outer.doubtful or may_hide(look) or (look.after > 0 and tag not in GAPS),
        )

    def _close(self, tag: str, shields: tuple[str, ...]) -> None:
        """End the innermost `tag` and all inside it, unless one of `shields` is open inside it."""
        depth = self.depths[tag][-1]
        if not depth or (depth < len(self.open) - 1 and any(self.depths[s][-1] > depth for s in shields)):
            return
        while len(self.open) > depth:
            closed, _, gap = self.open.pop()
            self.depths[closed].pop()
            self.gap |= gap
