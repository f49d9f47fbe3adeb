"""Checking a quote against the place that it cites."""

import re

from kit.analysis.figures.fact import hidden_fact_at
from kit.analysis.figures.places import FileFigures
from kit.analysis.figures.written import quantities_in
from kit.analysis.memos.check import Check
from kit.analysis.memos.support import CitedPlace
from kit.analysis.quoting.clipping import visible_span, whole_span
from kit.analysis.quoting.closest import closest, difference
from kit.analysis.quoting.drawn import as_drawn
from kit.analysis.quoting.excerpt import Excerpt
from kit.analysis.quoting.locator import one_line
from kit.analysis.quoting.matching import CLIPPED, Occurrence, locate
from kit.analysis.quoting.pinned import PinnedText
from kit.display import shortened
from kit.documents import Anchor, Area, decode_text

PASSAGE_CONTEXT = 160
# Fewer words could occur by chance, and mean something else there.
FEWEST_WORDS = 5
STATEMENT_SHOWN = 200
WIDEST_MARGIN = 2000
_SPACE = re.compile(r"\s+")


def check_quote(
    file: FileFigures, check: Check, anchor: Anchor, around: tuple[str, str] = ("", "")
) -> CitedPlace | None:
    """Fill in `check`, and return the quote's place if it is verified. `around` is the rest of its claim."""
    document = file.document
    start, stop = document.content.span(anchor)
    blank = not document.text[start:stop].strip()
    if blank and (hidden := hidden_fact_at(document, anchor)):
        faithful, check.passage = one_line(hidden.text) == check.quote, hidden
    else:
        found = locate(document, check.quote, start, stop)
        if found and found.fault == CLIPPED and _completed(document, found, *around):
            found = Occurrence(found.spans)
        faithful = found is not None and not found.fault
        if not faithful and (drawn := as_drawn(document, check.quote, anchor, PASSAGE_CONTEXT)):
            faithful, check.reason, check.passage = drawn
            check.status = "verified" if faithful else "misquoted"
            return CitedPlace(file, start, stop) if faithful else None
        if found:
            start, stop, check.reason = found.start, found.end, found.fault
        elif elsewhere := _place_in(document, check.quote):
            check.reason = f"The quote is in this file, but not at the cited place. It is at {elsewhere}"
        if not faithful and not blank:
            start, stop = _meant(document, check.quote, start, stop)
        check.passage = Excerpt(document, start, stop, PASSAGE_CONTEXT)
    check.status = "verified" if faithful else "misquoted"
    if not faithful:
        check.reason = check.reason or "The source does not say this at the cited place."
        check.difference = difference(check.quote, check.passage.text)
        return None
    place = CitedPlace(file, start, stop)
    if len(check.quote.split()) < FEWEST_WORDS and quantities_in(check.quote) and too_wide(place, anchor):
        check.status, check.reason = "misquoted", too_wide_reason(place)
        return None
    return place


def _completed(document: PinnedText, found: Occurrence, before: str, after: str) -> bool:
    """Whether the memo's own words around a quote are those that the quote stops short of."""
    text = document.text
    start, end = whole_span(text, found.start, found.end, document.path)
    opening, ending = (_SPACE.sub(" ", part) for part in (text[start : found.start], text[found.end : end]))
    return len(found.spans) == 1 and before.endswith(opening) and after.startswith(ending)


def names_parts(anchor: Anchor) -> bool:
    """Whether it names whole pages, sheets or paragraphs."""
    return anchor.unit != "bytes" and not isinstance(anchor, Area)


def too_wide(place: CitedPlace, anchor: Anchor) -> bool:
    """Whether the cited range has figures outside the sentence, row or page where `place` is."""
    content = place.document.content
    start, stop = content.span(anchor)
    if place.start <= start and stop <= place.end:
        return False
    if names_parts(anchor):
        own = content.anchor(place.start, place.end)
        if anchor.unit != own.unit:
            return anchor.end > anchor.start
        first, last = content.span(Anchor(own.unit, own.start, own.end))
    else:
        first, last = place.statement_span
    return any(
        to - since > WIDEST_MARGIN or (since < to and quantities_in(content.text, since, to))
        for since, to in ((start, first), (last, stop))
    )


def too_wide_reason(place: CitedPlace) -> str:
    return (
        "The cited range is far wider than the link's text, and holds other figures. If you mean the one in "
        f"“{shortened(one_line(place.statement), STATEMENT_SHOWN)}”, it is at "
        + place.document.locate(*place.whole_span)
    )


def has_gone(revised: PinnedText, quote: str) -> bool:
    # A hidden XBRL fact is quoted as its markup.
    if quote.startswith("<") and quote in one_line(decode_text(revised.source_bytes())):
        return False
    return _place_in(revised, quote) is None


def _place_in(document: PinnedText, quote: str) -> str | None:
    found = locate(document, quote, 0, len(document.text))
    return document.locate(found.start, found.end) if found and not found.fault else None


def _meant(document: PinnedText, quote: str, start: int, stop: int) -> tuple[int, int]:
    """The part of the cited range to show beside a misquote."""
    if stop - start > 2 * len(quote) + PASSAGE_CONTEXT:
        near = closest(document, quote, start, stop)
        start, stop = (near.start, near.end) if near else (start, start + len(quote))
    return whole_span(document.text, *visible_span(document.text, start, stop), document.path)
