"""One side of a comparison: its sentences, and the heading and section of each."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from kit.analysis.quoting.pinned import PinnedText
from kit.analysis.sections import Item, Sections
from kit.documents.headings import find_headings, opens_paragraph
from kit.documents.sentences import Sentence, find_sentences


class Heading(NamedTuple):
    start: int
    """Where it stands in the text, which tells apart two that read the same."""
    text: str
    section: str | None
    topic: str | None
    """That of a release's section."""


NO_HEADING = Heading(-1, "", None, None)


class Side:
    """With a `section`, only the Items of that name and what they point to."""

    def __init__(self, document: PinnedText, section: str | None) -> None:
        self.document = document
        content = document.content
        has_sections = section or content.kind not in ("csv", "json", "xlsx", "xml")
        sections = Sections(document) if has_sections else None
        self.items = sections.all_named(section) if sections is not None and section else []
        self._outline = [] if sections is None else sorted(sections._items.values(), key=lambda i: i.start)
        self._source = document.source_bytes() if content.kind == "html" else b""
        self.sentences: list[Sentence] = []
        self.headings: dict[Sentence, Heading] = {}
        """The heading that each sentence is under, or is."""
        spans = sorted(
            {(part.start, part.end) for item in self.items for part in (item, item.target) if part}
        )
        for span in spans or [(0, len(content.text))]:
            for item, sentences in groupby(find_sentences(content, *span), self._item_of):
                self._add(list(sentences), item)

    def _item_of(self, sentence: Sentence) -> Item | None:
        index = bisect_right(self._outline, sentence.start, key=lambda item: item.start) - 1
        return self._outline[index] if index >= 0 and sentence.start < self._outline[index].end else None

    def _add(self, sentences: Sequence[Sentence], item: Item | None) -> None:
        """Paragraphs are numbered again, so that no passage runs on past a heading or a paragraph's end."""
        content = self.document.content
        heading = Heading(item.start, item.title, item.name, item.topic) if item else NO_HEADING
        found: dict[int, str] = {}
        # A release's sections are its headings already.
        if item is None or item.item:
            has_risks = item is not None and "risk factors" in item.title.lower()
            found = find_headings(content, self._source, sentences, statements=has_risks)
        paragraph = self.sentences[-1].paragraph if self.sentences else 0
        for index, opens in enumerate(opens_paragraph(content, sentences)):
            if index in found and (index or item is None):
                heading = heading._replace(start=sentences[index].start, text=" ".join(found[index].split()))
            paragraph += opens or index - 1 in found
            sentence = sentences[index]._replace(paragraph=paragraph)
            self.sentences.append(sentence)
            self.headings[sentence] = heading

    def is_heading(self, sentences: Sequence[Sentence]) -> bool:
        return len(sentences) == 1 and self.headings[sentences[0]].start == sentences[0].start
