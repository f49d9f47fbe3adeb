"""The passage that a wrong quote was probably meant to be, and how the two differ."""

import re
from collections import Counter
from collections.abc import Iterable
from difflib import SequenceMatcher
from itertools import islice
from typing import NamedTuple

from markupsafe import Markup

from kit.analysis.quoting.clipping import visible_span, whole_span
from kit.analysis.quoting.locator import one_line
from kit.analysis.quoting.pinned import PinnedText
from kit.display import RichCell
from kit.documents import Phrase, fold

COMPARED_CHARACTERS = 2000
PROBE_LENGTHS = (24, 10, 4)
PROBES, HITS_PER_PROBE, WINDOWS = 16, 40, 6
_WORD = re.compile(r"\s*(?:\w+(?:[.,'’]\w+)*|\S)")
_MARKS = {
    "same": (Markup("{}"), "{}"),
    "removed": (Markup("<del>{}</del>"), "[-{}-]"),
    "added": (Markup("<ins>{}</ins>"), "{{+{}+}}"),
}


class Closest(NamedTuple):
    score: float
    start: int
    end: int


def closest(document: PinnedText, quote: str, start: int, stop: int) -> Closest | None:
    """The span of [start, stop) that is most like `quote`, if any is like it at all."""
    from rapidfuzz import fuzz

    quote, text = one_line(quote)[:COMPARED_CHARACTERS], document.text
    small = stop - start < 5 * COMPARED_CHARACTERS
    best = None
    for first, last in [(start, stop)] if small else _likely_windows(document, quote, start, stop):
        aligned = fuzz.partial_ratio_alignment(quote.lower(), text[first:last].lower())
        if aligned and aligned.score > (best.score if best else 0):
            begin, end = first + aligned.dest_start, min(last, first + aligned.dest_end)
            begin += text.startswith((". ", ", ", ".\n"), begin)  # The end of the clause before.
            span = visible_span(text, begin, end)
            best = Closest(aligned.score, *whole_span(text, *span, document.path))
    return best


def _likely_windows(document: PinnedText, quote: str, start: int, stop: int) -> list[tuple[int, int]]:
    """Aligning with a whole filing is slow, so slices of the quote vote for where to look."""
    size = len(quote) + 20
    votes: Counter[int] = Counter()
    for length in PROBE_LENGTHS:
        for at in range(0, max(1, len(quote) - length + 1), max(length // 4, len(quote) // PROBES)):
            if fold(probe := quote[at : at + length]):
                hits = islice(document.content.find(Phrase(probe), start, stop), HITS_PER_PROBE)
                votes.update((hit - at) // size for hit, _ in hits)
        if votes:
            break
    return [(max(start, (n - 1) * size), min(stop, (n + 3) * size)) for n, _ in votes.most_common(WINDOWS)]


def difference(quote: str, source: str) -> RichCell:
    """One line that strikes out what only the quote says, and adds what only the source says."""
    written, actual = (
        _WORD.findall(" " + one_line(text)[: 2 * COMPARED_CHARACTERS]) for text in (quote, source)
    )
    matcher = SequenceMatcher(None, [*map(_compared, written)], [*map(_compared, actual)], autojunk=False)
    edits = []
    for change, a, b, c, d in matcher.get_opcodes():
        ours, theirs = "".join(written[a:b]), "".join(actual[c:d])
        edits += [("same", theirs)] if change == "equal" else [("removed", ours), ("added", theirs)]
    return marked_edits(edits)


def marked_edits(edits: Iterable[tuple[str, str]]) -> RichCell:
    """Runs of words, each "same", "removed" or "added", as one marked line."""
    html, plain = Markup(), ""
    for kind, words in edits:
        if words:
            space = " " if words[0].isspace() else ""
            html += space + _MARKS[kind][0].format(words.lstrip())
            plain += space + _MARKS[kind][1].format(words.lstrip())
    return RichCell(html.strip(), plain.strip())


def _compared(word: str) -> str:
    # Letter case can be all that is wrong with a unit.
    return word.strip() if len(word) <= 3 or word.strip()[0].isdigit() else fold(word)
