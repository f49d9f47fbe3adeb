"""Citations of a passage as its file holds it: in a PDF's drawing order, or with lines that are not shown."""

import re
from copy import copy
from typing import NamedTuple

from kit.analysis.quoting.closest import closest
from kit.analysis.quoting.excerpt import Excerpt
from kit.analysis.quoting.locator import one_line
from kit.analysis.quoting.matching import locate
from kit.analysis.quoting.pinned import PinnedText
from kit.analysis.source_view import SourceView
from kit.documents import Anchor, Area, Text
from kit.documents.numerals import SYMBOLS

NOT_SHOWN = "The quote has text that the file holds but its page does not show. Quote what a reader sees."
HAS_UNSEEN = "The quote has a mark or a line that its page does not show. Cite the quote again."
LOST_MINUS = "The page shows a minus sign where this quote has an invisible hyphen. Cite the quote again."

# A long passage may take in an unseen line by chance. More than this share of a quote is what it quotes.
MAX_UNSEEN_SHARE = 0.1

# A character alone on its line, or before the line's first capital, is no part of a sentence or a row.
_STRAY = re.compile(r"(?<=\n).(?: *[\n\f]| +[A-Z])")
_UNSEEN = "\0"
# Unseen text changes what a line shows if it stands amid its words, or touches a figure.
_CHANGES_LINE = re.compile(rf"[^\s\0] *\0[\0 ]*[^\s\0]|\0[{SYMBOLS}(.]*\d|\d[.,]?\0")
_LINE_OR_CELL = re.compile(r"[^\n\t]+")
_BLOCK_TAG = re.compile(r"(?i)</?(?:p|div|t[dhr]|li|h[1-6]|br)\b[^<>]*>")
_SOFT_MINUS = re.compile(rf"(?<![\w%)])\xad(?=[{SYMBOLS}]?\.?\d)")


class AsDrawn(NamedTuple):
    faithful: bool
    reason: str | None
    passage: Excerpt


def as_drawn(document: PinnedText, quote: str, anchor: Anchor, context_chars: int) -> AsDrawn | None:
    """The quote among all that those pages draw. None if it is not there, or they read as they are drawn."""
    from kit.documents.indexing import build_index

    content, pages = document.content, range(anchor.start, anchor.end + 1)
    if content.kind == "html" and anchor.unit == "bytes":
        return _with_unseen_lines(document, quote, anchor, context_chars)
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
    are_strays = all(
        found.start < first and last == first + 1 and _STRAY.match(text, first) for first, last in quoted
    )
    faithful = are_strays or _are_incidental(text, quoted, len(_squeezed(quote)))
    reason = (HAS_UNSEEN if faithful else NOT_SHOWN) if quoted else LOST_MINUS if signed != quote else None
    passage = Excerpt(drawn, found.start, found.end, context_chars)
    # The view is of the page that a reader sees.
    near = closest(document, quote, *content.span(anchor))
    passage._view = (
        SourceView(document, near.start, near.end)
        if near
        else SourceView(document, *content.span(anchor), marks=[])
    )
    return AsDrawn(faithful, reason, passage)


def _are_incidental(text: str, unseen: list[tuple[int, int]], length: int) -> bool:
    """Whether a passage only takes in unseen text by chance, such as what a margin cuts off its lines."""
    if sum(last - first for first, last in unseen) > MAX_UNSEEN_SHARE * length:
        return False
    marked = list(text)
    for first, last in unseen:
        marked[first:last] = [_UNSEEN * (character not in "'’\"") for character in text[first:last]]
    return not _CHANGES_LINE.search("".join(marked))


def _with_unseen_lines(
    document: PinnedText, quote: str, anchor: Anchor, context_chars: int
) -> AsDrawn | None:
    """A quote of all that a page shows in this range, and of lines or cells between that it does not show."""
    from kit.documents.extraction import markup_of
    from kit.documents.markup import content as words_of

    content, wanted = document.content, _squeezed(quote)
    start, stop = content.span(anchor)
    unseen = len(wanted) - len(_squeezed(content.text[start:stop]))
    if not 0 < unseen <= MAX_UNSEEN_SHARE * len(wanted):
        return None
    source, to_source = markup_of(document.source_bytes(), content), content.to_source
    pieces = list(_LINE_OR_CELL.finditer(content.text, start, stop))
    gap_starts = [
        content.source_to_bytes.starting_before(anchor.start),
        *(to_source.end(p.end() - 1) for p in pieces),
    ]
    gap_ends = [*(to_source.start(p.start()) for p in pieces), content.source_to_bytes.ending_by(anchor.end)]
    for first, last, shown in zip(gap_starts, gap_ends, [*(piece[0] for piece in pieces), ""], strict=True):
        # What shares a line with shown text, such as a sign or a digit, would change it.
        lines = _BLOCK_TAG.split(source[first:last])[
            0 if first == gap_starts[0] else 1 : -1 if shown else None
        ]
        gap, shown = _squeezed(words_of("".join(lines))), _squeezed(shown)
        if (
            not (taken := next((part for part in (gap + shown, shown) if wanted.startswith(part)), ""))
            and shown
        ):
            return None
        wanted = wanted[len(taken) :]
    return None if wanted else AsDrawn(True, HAS_UNSEEN, Excerpt(document, start, stop, context_chars))


def _squeezed(text: str) -> str:
    return "".join(one_line(text).split())
