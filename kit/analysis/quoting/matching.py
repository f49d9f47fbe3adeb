"""Whether a quote, as a person pastes it, stands in a document."""

import re
from collections.abc import Iterator
from itertools import islice, pairwise, product
from typing import NamedTuple

from kit.analysis.quoting.clipping import whole_span, whole_words
from kit.analysis.quoting.locator import one_line
from kit.analysis.quoting.omissions import omission_fault
from kit.analysis.quoting.pinned import PinnedText
from kit.analysis.quoting.tokens import MINUS_SIGN, UNSEEN
from kit.documents import Phrase, fold
from kit.documents.folding import blank_leaders
from kit.documents.numerals import DIGIT_RUN

MAX_OMITTED = 600
MAX_HYPHEN_READINGS = 32

CLIPPED = "The quote stops short of a word, an amount or a negation that it is part of."
CHANGED_FIGURE = "A figure's sign, digits or unit differ from the source."

Span = tuple[int, int]
Reading = tuple[str, ...]
"""The pieces of a quote between its ellipses."""

_ELLIPSIS = re.compile(r"[\[(] ?(?:…|\.\.\.|\. \. \.) ?[\])]|…|\.{3,}|\.(?: \.){2,}")
_WRAPPED = re.compile(r"[\"“”„«'‘](.+)[\"“”»'’][.,;]?")
_RECASED = re.compile(r"\[([^\W\d_])\](?=\w)")
_WRAP_HYPHEN = re.compile(r"(?<=[^\W\d_])([-\xad\u2010] )(?=[^\W\d_])")
_UNSEEN = re.compile(f"[{UNSEEN}]")
# Folding forgets which dash is a minus, where one cell ends, and that mW is not MW.
_CASED_UNIT = r"(?i:m|[mp](?:w|wh|hz|g|t|l|v|j|a)|[kmgtp]b(?:ps)?)\b"
_FIGURE = re.compile(rf"({MINUS_SIGN})?(\.?{DIGIT_RUN})(?:\s*({_CASED_UNIT}))?")


class Occurrence(NamedTuple):
    spans: tuple[Span, ...]
    fault: str | None = None
    """Why the quote, though its characters are there, does not say what the source says."""

    @property
    def start(self) -> int:
        return self.spans[0][0]

    @property
    def end(self) -> int:
        return self.spans[-1][1]


def readings(quote: str) -> list[Reading]:
    """What the writer may have meant, the most literal first."""
    quote = one_line(quote)
    bare = wrapped[1] if (wrapped := _WRAPPED.fullmatch(quote)) else quote
    bare = _RECASED.sub(r"\1", bare)
    spellings = list(dict.fromkeys([quote, *_unhyphenated(bare)]))
    found: list[Reading] = [(spelling,) for spelling in spellings]
    for spelling in spellings:
        pieces = [piece.strip() for piece in _ELLIPSIS.split(spelling)]
        found.append(tuple(pieces))
        # The writer's own sentence may put its punctuation inside the quotation marks.
        found.append((*pieces[:-1], pieces[-1].rstrip(".,;")))
    visible = (tuple(filter(fold, pieces)) for pieces in dict.fromkeys(found))
    return [pieces for pieces in dict.fromkeys(visible) if pieces]


def _unhyphenated(quote: str) -> Iterator[str]:
    """A hyphen that a PDF put at a line's end may or may not belong to its word."""
    parts = _WRAP_HYPHEN.split(quote)
    yield quote
    for hyphens in islice(product(("", "-"), repeat=len(parts) // 2), MAX_HYPHEN_READINGS):
        parts[1::2] = hyphens
        yield "".join(parts)


def locate(document: PinnedText, quote: str, start: int, stop: int) -> Occurrence | None:
    """The first faithful occurrence inside [start, stop), or else the first faulty one."""
    if stop - start < 4 * len(quote) + MAX_OMITTED and one_line(document.text[start:stop]) == one_line(quote):
        exact = _judged(document, (quote,), ((start, stop),))
        if not exact.fault:
            return exact
    faulty = None
    for reading in readings(quote):
        for occurrence in occurrences(document, reading, start, stop):
            if not occurrence.fault:
                return occurrence
            faulty = faulty or occurrence
    for span in _verbatim(document, quote, start, stop):
        if not (exact := _judged(document, (quote,), (span,))).fault:
            return exact
    return faulty


def occurrences(document: PinnedText, reading: Reading, start: int, stop: int) -> Iterator[Occurrence]:
    """Every place inside [start, stop) where the pieces stand in order and close together."""
    first, *others = map(Phrase, reading)
    for opening in _spans(document, first, start, stop, stop):
        spans = [opening]
        for phrase in others:
            after = spans[-1][1]
            nearby = list(_spans(document, phrase, after, min(stop, after + MAX_OMITTED), stop))
            if not nearby:
                break
            spans.append(next((span for span in nearby if _is_whole(document, span)), nearby[0]))
        else:
            yield _judged(document, reading, tuple(spans))


def _spans(document: PinnedText, phrase: Phrase, start: int, latest: int, stop: int) -> Iterator[Span]:
    """Overlapping matches too, since a clipped one must not hide a whole one."""
    while (span := next(document.content.find(phrase, start, latest), None)) and span[1] <= stop:
        yield span
        start = span[0] + 1


def _verbatim(document: PinnedText, quote: str, start: int, stop: int) -> Iterator[Span]:
    """The index cannot find a quote that begins inside a run of dashes, or ends on a line-end hyphen."""
    if (words := one_line(quote).split()) and words[0][0] in document.text[start:stop]:
        controls = r"[\x00-\x08\x0e-\x1b\x7f-\x9f]*"
        pattern = r"[\s\x00-\x1f\x7f-\x9f]+".join(controls.join(map(re.escape, word)) for word in words)
        yield from (found.span() for found in re.compile(pattern).finditer(document.text, start, stop))


def _is_whole(document: PinnedText, span: Span) -> bool:
    return whole_words(document.text, *span, document.path) == span


def _judged(document: PinnedText, reading: Reading, spans: tuple[Span, ...]) -> Occurrence:
    text, path = document.text, document.path
    for piece, (start, end) in zip(reading, spans, strict=True):
        if piece != text[start:end] and _figures(piece) != _figures(text[start:end]):
            return Occurrence(spans, CHANGED_FIGURE)
    for (_, omitted), (start, end) in pairwise(spans):
        if fault := omission_fault(text, omitted, start, end, path):
            return Occurrence(spans, fault)
    outer = spans[0][0], spans[-1][1]
    pieces_are_whole = len(spans) == 1 or all(_is_whole(document, span) for span in spans)
    return Occurrence(
        spans, None if pieces_are_whole and whole_span(text, *outer, path) == outer else CLIPPED
    )


def _figures(text: str) -> list[tuple[bool, str, str]]:
    found = _FIGURE.findall(_UNSEEN.sub("", one_line(blank_leaders(text))))
    return [
        (bool(minus), digits if digits.isascii() else fold(digits), unit) for minus, digits, unit in found
    ]
