"""A display in the few tags that JupyterLab's default HTML export keeps.

That export escapes every other tag, so that `<style>`, `<th>` or `<details>` print as text, and it drops
every attribute but `class` and `id`.
"""

import re
from html.parser import HTMLParser

from markupsafe import Markup, escape

_KEPT = ("b", "blockquote", "code", "div", "em", "i", "li", "ol", "strong", "table", "tr", "ul")
_BLANK_LINE = "<div>\N{NO-BREAK SPACE}</div>"
_REPLACED = {
    **{tag: (f"<{tag}>", f"</{tag}>") for tag in _KEPT},
    **{f"h{level}": ("<div><b>", f"</b></div>{_BLANK_LINE}") for level in range(1, 7)},
    **dict.fromkeys(("pre", "summary", "figure", "figcaption", "section", "dt", "dd"), ("<div>", "</div>")),
    **dict.fromkeys(("del", "s"), ("[-", "-]")),
    "ins": ("{+<b>", "</b>+}"),
    "mark": ("«<b>", "</b>»"),
    "sup": ("[", "]"),
    "p": ("<div>", f"</div>{_BLANK_LINE}"),
    "br": ("<div></div>", ""),
    "hr": (_BLANK_LINE, ""),
    "details": ("<blockquote>", "</blockquote>"),
    "td": ("<td>", "</td>"),
    "th": ("<td><b>", "</b></td>"),
    # It takes the place of the table's opening tag, since no other element may stand there.
    "caption": ("<div><i>", "</i></div><table>"),
}
# These have a margin of their own.
_BEFORE_A_MARGIN = re.compile(rf"{_BLANK_LINE}\s*(?=<(?:ul|ol|blockquote)>|</(?:li|blockquote|td)>|\Z)")
_UNSHOWN = ("style", "svg")
_NEVER_CLOSED = ("br", "hr", "img", "col", "wbr")


def for_export(html: str) -> Markup:
    """`html` is the kit's own, so its tags are balanced."""
    rewriter = _Rewriter()
    rewriter.feed(html)
    rewriter.close()
    return Markup(_BEFORE_A_MARGIN.sub("", "".join(rewriter.pieces + rewriter.endnotes)))


class _Rewriter(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self.endnotes: list[str] = []
        """A memo's sources. They cannot be closed here, and would bury its prose."""
        self._open: list[tuple[str, str]] = []
        """Each open element's tag, and what closes its replacement."""

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        attributes = dict(attrs)
        opening, closing = _REPLACED.get(tag, ("", ""))
        if tag == "details" and self._is_in("td"):
            tag, opening, closing = "cell details", "", ""
        elif attributes.get("class") == "sources":
            tag = "endnotes"
            opening = opening if self.endnotes else f"<div><b>Sources</b></div>{_BLANK_LINE}{opening}"
        elif tag == "details" and self._is_in("endnotes"):
            opening, closing = "<div>", f"</div>{_BLANK_LINE}"
        elif tag == "th" and attributes.get("scope") == "row":
            opening, closing = _REPLACED["td"]
        elif tag == "img":
            opening = f"<i>[Picture: {escape(attributes.get('alt') or 'not kept by this export')}]</i>"
        elif tag == "a" and (url := attributes.get("href") or "").startswith("http"):
            opening, closing = f'<a href="{escape(url)}">', "</a>"
        elif tag == "caption" and self.pieces[-1:] == ["<table>"]:
            self.pieces.pop()
        closing += "<td></td>" * (int(attributes.get("colspan") or 1) - 1)
        if tag not in _NEVER_CLOSED:
            self._open.append((tag, closing))
        self._write(opening)

    def handle_endtag(self, tag: str) -> None:
        if self._open and tag not in _NEVER_CLOSED:
            self._write(self._open[-1][1])
            self._open.pop()

    def handle_data(self, data: str) -> None:
        text = str(escape(data))
        if self._is_in("pre"):
            # The export would break a `pre` in the middle of words.
            text = re.sub(r"(?m)^ | (?= )|^(?=\n)", "\N{NO-BREAK SPACE}", text).replace("\n", "<div></div>")
        self._write(text)

    def _is_in(self, *tags: str) -> bool:
        return any(tag in tags for tag, _ in self._open)

    def _write(self, piece: str) -> None:
        # What a click on a cell would open cannot be closed here, and would bury the table.
        is_folded = self._is_in("cell details") and not self._is_in("summary")
        if piece and not is_folded and not self._is_in(*_UNSHOWN):
            (self.endnotes if self._is_in("endnotes") else self.pieces).append(piece)
