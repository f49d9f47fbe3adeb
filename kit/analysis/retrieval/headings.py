"""The heading that a passage stands under."""

import json
from bisect import bisect_right

from kit.analysis.quoting.pinned import PinnedText
from kit.analysis.whereabouts import Whereabouts
from kit.display import shortened
from kit.documents import EXTRACTOR_VERSION
from kit.documents.headings import find_headings
from kit.documents.sections import find_sections
from kit.documents.sentences import find_sentences
from kit.store.store import Store
from kit.store.texts import text_key

# Raise this whenever the same file would give other headings.
HEADINGS_VERSION = 1
LONGEST_HEADING = 200
# A passage may open with several headings, of which the last is the narrowest.
BETWEEN_HEADINGS = 5


def heading_at(store: Store, document: PinnedText, start: int) -> str | None:
    """The heading that the text from `start` opens with, else the nearest above it in the same section."""
    headings = _headings(store, document)
    at = bisect_right(headings, start + BETWEEN_HEADINGS, key=lambda heading: heading[0]) - 1
    while 0 <= at < len(headings) - 1 and start < headings[at][1] >= headings[at + 1][0] - BETWEEN_HEADINGS:
        at += 1
    if at < 0:
        return None
    first, _, words = headings[at]
    places = Whereabouts(document)
    return words if first >= start or places.at(first).section == places.at(start).section else None


def _headings(store: Store, document: PinnedText) -> list[tuple[int, int, str]]:
    """Each one's start, end and words."""
    key, content = text_key(document.file), document.content
    path = store.cache.joinpath(f"headings-{EXTRACTOR_VERSION}.{HEADINGS_VERSION}", key[:2], key)
    if cached := store.disposable.read(path):
        return list(json.loads(cached))
    sentences = find_sentences(content)
    source = document.source_bytes()
    found = find_headings(content, source, sentences, statements=False)
    if b"<style" in source:
        # A style sheet may set headings that no tag shows. With no markup, they are judged by their shape.
        found = find_headings(content, b"", sentences, statements=False) | found
    by_start = {sentences[at].start: (sentences[at].start + len(words), words) for at, words in found.items()}
    for item in find_sections(content):
        line_end = content.text.find("\n", item.start)
        by_start = {at: heading for at, heading in by_start.items() if not item.start <= at < line_end}
        by_start[item.start] = line_end, item.title
    headings = [
        (start, end, shortened(" ".join(words.split()), LONGEST_HEADING))
        for start, (end, words) in sorted(by_start.items())
        if words
    ]
    store.disposable.write(path, json.dumps(headings).encode())
    return headings
