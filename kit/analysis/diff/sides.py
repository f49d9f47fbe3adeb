"""One side of a comparison: its sentences, and the heading and section of each."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

from kit.analysis.quoting.pinned import PinnedText
from kit.analysis.sections import Item, Sections
from kit.documents.dates import YEAR
from kit.documents.headings import find_headings, opens_paragraph
from kit.documents.numerals import SCALE_WORD, SYMBOLS
from kit.documents.sentences import Sentence, ends_a_row, find_sentences
from kit.documents.text import DATA_KINDS
from kit.stopping import stop_if_abandoned

LONGEST_ROW = 200
_LABEL = re.compile(rf"(.*?) [~{SYMBOLS}(]*\d")
_ONLY_CELLS = re.compile(rf"(?i)(?!{YEAR}\b)(?:[\W\d]|{SCALE_WORD}|to\b|N/A|(?<=\d)[mb]n?\b)+")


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
        has_sections = section or content.kind not in DATA_KINDS
        sections = Sections(document) if has_sections else None
        self.items = sections.all_named(section) if sections is not None and section else []
        self._outline = [] if sections is None else sorted(sections._items.values(), key=lambda i: i.start)
        self._source = document.source_bytes() if content.kind == "html" else b""
        arranged = _with_whole_rows if content.kind in ("pdf", "text") else list
        self.sentences: list[Sentence] = []
        self.headings: dict[Sentence, Heading] = {}
        """The heading that each sentence is under, or is."""
        spans = sorted(
            {(part.start, part.end) for item in self.items for part in (item, item.target) if part}
        )
        for span in spans or [(0, len(content.text))]:
            for item, sentences in groupby(find_sentences(content, *span), self._item_of):
                stop_if_abandoned()
                self._add(arranged(sentences), item)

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


def _with_whole_rows(sentences: Iterable[Sentence]) -> list[Sentence]:
    """Where lines are wrapped, a row's cells and the parts of its label may each have a line of their own."""
    rows: list[Sentence] = []
    is_open = False
    for line in sentences:
        is_more = is_open and _ONLY_CELLS.fullmatch(line.text) and len(rows[-1].text) < LONGEST_ROW
        rows.append(_joined(rows.pop(), line) if is_more else line)
        is_open = not (line.text.endswith(".") or "\t" in line.text or ends_a_row(line.text))
    labels = [found[1] if (found := _LABEL.match(row.text)) else None for row in rows]
    uses, whole = Counter(labels), rows[:2]
    for index, row in enumerate(rows[2:], 2):
        # A label that repeats, such as "Change from last year", says nothing without the line above it.
        is_vague = labels[index] and uses[labels[index]] > 1 and not row.text.endswith(".")
        is_under_label = labels[index - 1] is None and not rows[index - 1].text.endswith((".", ":"))
        whole.append(_joined(whole.pop(), row) if is_vague and is_under_label else row)
    return whole


def _joined(above: Sentence, below: Sentence) -> Sentence:
    return above._replace(end=below.end, text=f"{above.text} {below.text}")
