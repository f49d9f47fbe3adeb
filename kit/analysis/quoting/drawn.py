"""Citations that name only pages of a PDF. They may quote the text in the order in which it is drawn."""

import re
from copy import copy
from typing import NamedTuple

from kit.analysis.quoting.excerpt import Excerpt
from kit.analysis.quoting.matching import locate
from kit.analysis.quoting.pinned import PinnedText
from kit.documents import Anchor, Area, Text

NOT_SHOWN = "The quote has text that the file holds but its page does not show. Quote what a reader sees."
STRAY_MARK = "The quote has a stray mark that its page does not show. Cite the quote again."
LOST_MINUS = "The page shows a minus sign where this quote has an invisible hyphen. Cite the quote again."

# A character alone on its line, or before the line's first capital, is no part of a sentence or a row.
_STRAY = re.compile(r"(?<=\n).(?: *[\n\f]| +[A-Z])")
_SOFT_MINUS = re.compile(r"(?<![\w%)])\xad(?=[$€£]?\.?\d)")


class AsDrawn(NamedTuple):
    faithful: bool
    reason: str | None
    passage: Excerpt


def as_drawn(document: PinnedText, quote: str, anchor: Anchor, context_chars: int) -> AsDrawn | None:
    """The quote among all that those pages draw. None if it is not there, or they read as they are drawn."""
    from kit.documents.indexing import build_index

    content, pages = document.content, range(anchor.start, anchor.end + 1)
    if anchor.unit != "page" or isinstance(anchor, Area) or not any(n in pages for n in content.drawn_pages):
        return None
    text, unseen = "", list[int]()
    for number in pages:
        if page := content.drawn_pages.get(number):
            unseen += (len(text) + edge for edge in page.unseen)
            text += _SOFT_MINUS.sub("-", page.text) + "\f"
        else:
            text += content.text[slice(*content.span(Anchor("page", number, number)))]
    drawn = copy(document)
    drawn.content = Text(text, "pdf", index=build_index(text, wrapped=True))
    drawn.content.page_starts.extend([0] * anchor.start)
    signed = _SOFT_MINUS.sub("-", quote)
    found = locate(drawn, signed, 0, len(text))
    if found is None or found.fault:
        return None
    quoted = [
        (first, last)
        for first, last in zip(unseen[::2], unseen[1::2], strict=True)
        if any(first < end and start < last for start, end in found.spans)
    ]
    faithful = all(
        found.start < first and last == first + 1 and _STRAY.match(text, first) for first, last in quoted
    )
    reason = (STRAY_MARK if faithful else NOT_SHOWN) if quoted else LOST_MINUS if signed != quote else None
    return AsDrawn(faithful, reason, Excerpt(drawn, found.start, found.end, context_chars))
