"""The text of a PDF, page by page."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from kit.documents.pdf import fonts
from kit.documents.pdf.bulk import Array
from kit.documents.pdf.characters import Characters
from kit.documents.pdf.document import PDFIUM, opened
from kit.documents.pdf.objects import may_have_effects
from kit.documents.pdf.page import Page, read_page
from kit.documents.pdf.rules import Rule, rules_on
from kit.documents.places import STEPS_PER_POINT, WordBoxes
from kit.documents.text import Text
from kit.workers.limits import limited

# A word may lie on two lines if it is this many times as high as most.
_TWO_LINES, _MOST_PARTED = 1.8, 50


class Word(NamedTuple):
    """Offsets in the document's text, and points from the top left corner of the upright page."""

    start: int
    end: int
    left: float
    top: float
    right: float
    bottom: float
    bold: bool


def page_count(data: bytes) -> int:
    with opened(data) as document, PDFIUM:
        return len(document)


def read_pages(data: bytes, numbers: range | None = None) -> Text:
    """The text of some pages, counted from 1, or of all. Its offsets start at the first of them."""
    text, parts, offset = Text("", "pdf"), [], 0
    effects = may_have_effects(data)
    with opened(data) as document, PDFIUM:
        for number in numbers or range(1, len(document) + 1):
            with limited(), read_page(document, number, effects=effects) as page:
                parts.append(page.characters.text if page else "")
                text.page_starts.append(offset)
                if page is None or page.undecodable or page.only_pictures:
                    text.unread_pages += (number,)
                    cause = "damaged" if page is None else "font" if page.undecodable else "image"
                    text.unread_causes.append(cause)
                if page:
                    _add_words(text.words, page, offset)
                    if page.drawn:
                        text.drawn_pages[number] = page.drawn
            offset += len(parts[-1]) + 1
    text.text = "\f".join(parts)
    return text


def page_layouts(
    data: bytes, text: Text, pages: Iterable[int] | None = None
) -> Iterator[tuple[int, list[Word], list[Rule]]]:
    """Each page's number, from 1, its visible words in the order of `text`, and its level lines."""
    with opened(data) as document:
        for number in range(1, len(text.page_starts) + 1) if pages is None else pages:
            words, rules, offset = [], [], text.page_starts[number - 1]
            end = text.page_starts[number] - 1 if number < len(text.page_starts) else None
            with PDFIUM, limited(), read_page(document, number, text.text[offset:end]) as page:
                if page:
                    starts, ends, boxes = _one_line_each(page.characters)
                    columns = (starts + offset).tolist(), (ends + offset).tolist(), *boxes.T.tolist()
                    words = list(map(Word, *columns, fonts.bold(page.characters, starts)))
                    rules = rules_on(page.characters.page.page, page.characters.frame)
            yield number, words, rules


def _one_line_each(characters: Characters) -> tuple[Array, Array, Array]:
    """The words' starts, ends and boxes. PDFium may put no blank between a line's end and the next line."""
    starts, ends, boxes, _ = characters.words
    heights = boxes[:, 3] - boxes[:, 1]
    tall = np.flatnonzero(heights > _TWO_LINES * np.median(heights)).tolist() if len(starts) else []
    for at in reversed(tall[:_MOST_PARTED]):
        each = characters.boxes(np.arange(starts[at], ends[at]))
        (cuts,) = np.nonzero(each[1:, 1] >= each[:-1, 3])
        if len(cuts) == 1:
            cut = cuts[0] + 1
            both = [[*part[:, :2].min(0), *part[:, 2:].max(0)] for part in (each[:cut], each[cut:])]
            boxes = np.vstack([boxes[:at], both, boxes[at + 1 :]])
            starts, ends = np.insert(starts, at + 1, starts[at] + cut), np.insert(ends, at, starts[at] + cut)
    return starts, ends, boxes


def _add_words(words: WordBoxes, page: Page, offset: int) -> None:
    starts, ends, boxes, turns = page.characters.words
    upright = page.characters.frame
    boxes = upright.turned(boxes, page.shown.turns) * STEPS_PER_POINT
    words.starts.frombytes((starts + offset).astype(np.uint32).tobytes())
    words.ends.frombytes((ends + offset).astype(np.uint32).tobytes())
    words.sides.frombytes(
        np.rint(np.fmin(np.fmax(boxes, 0), np.iinfo(np.uint16).max)).astype(np.uint16).tobytes()
    )
    words.turns.frombytes(((turns + page.shown.turns - upright.turns) % 4).astype(np.uint8).tobytes())
