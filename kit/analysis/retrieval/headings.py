"""The heading that a passage stands under."""

from bisect import bisect_right

from kit.analysis.quoting.pinned import PinnedText
from kit.analysis.whereabouts import Whereabouts
from kit.display import shortened
from kit.documents.headings import find_headings
from kit.documents.sections import find_sections
from kit.documents.sentences import find_sentences
from kit.store.store import Store

# Raise this whenever the same file would give other headings.
HEADINGS_VERSION = 2
LONGEST_HEADING = 200
# A passage may open with several headings, of which the last is the narrowest.
BETWEEN_HEADINGS = 5


def heading_at(store: Store, document: PinnedText, start: int) -> str | None:
    """The heading that the text from `start` opens with, else the nearest above it in the same section."""
    headings = store.cached_json(document.file, "headings", HEADINGS_VERSION, lambda: _headings(document))
    at = bisect_right(headings, start + BETWEEN_HEADINGS, key=lambda heading: heading[0]) - 1
    while 0 <= at < len(headings) - 1 and start < headings[at][1] >= headings[at + 1][0] - BETWEEN_HEADINGS:
        at += 1
    if at < 0:
        return None
    first, _, words = headings[at]
    places = Whereabouts(document)
    return str(words) if first >= start or places.at(first).section == places.at(start).section else None


def _headings(document: PinnedText) -> list[tuple[int, int, str]]:
    """Each one's start, end and words."""
    content = document.content
    sentences = find_sentences(content)
    found = find_headings(content, document.source_bytes(), sentences, statements=False)
    by_start = {sentences[at].start: (sentences[at].start + len(words), words) for at, words in found.items()}
    for item in find_sections(content):
        line_end = content.text.find("\n", item.start)
        by_start = {at: heading for at, heading in by_start.items() if not item.start <= at < line_end}
        by_start[item.start] = line_end, item.title
    return [
        (start, end, shortened(" ".join(words.split()), LONGEST_HEADING))
        for start, (end, words) in sorted(by_start.items())
        if words
    ]
