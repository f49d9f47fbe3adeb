"""A document's sentences and table rows, with page numbers and running headers left out."""

import re
from bisect import bisect_right
from collections.abc import Container, Iterable, Iterator
from itertools import accumulate, takewhile
from typing import NamedTuple

from kit.documents.furniture import ENDS_IN_FIGURE, LINE, page_furniture
from kit.documents.numerals import DIGIT_RUN, SYMBOL
from kit.documents.text import Text

_CLOSED = re.compile(r"[.!?:;][\"'”’)]*$")
_SENTENCE_END = re.compile(r"[.!?][\"'”’)]*(?=\s+[\"“(•]?[A-Z])")
ABBREVIATION = re.compile(
    r"(?:\b(?:[A-Za-z]|Inc|Corp|Co|Ltd|Nos?|Mr|Mrs|Ms|Dr|St|vs|Jr|Item \d+[A-C]?|Note \d+))\Z", re.IGNORECASE
)
_FIGURE = rf"[~+-]?(?:{SYMBOL} ?)?\(?{DIGIT_RUN}[)%]{{0,2}}"
_CELL = rf"(?:{_FIGURE}(?: ?[-–/] ?{_FIGURE}){{0,2}}|N/?[AM])"
_TWO_CELLS = re.compile(rf"(?<!\S){_CELL} +{_CELL} *\Z")
# The last two are the bullets of Word's Symbol and Wingdings fonts, as a PDF gives them.
BULLETS = "•◦▪●·\uf0b7\uf0a7"
LIST_MARKS = BULLETS + "-–*"

WRAPPED_LINE = 55
LONGEST_SENTENCE = 1000
TWO_CELLS_WIDTH = 60
LONGEST_ABBREVIATION = 10


class Sentence(NamedTuple):
    """`text` omits any page furniture that lies between `start` and `end`."""

    start: int
    end: int
    text: str
    paragraph: int


class _Line(NamedTuple):
    start: int
    text: str
    page: int


def find_sentences(document: Text, start: int = 0, end: int | None = None) -> list[Sentence]:
    end = len(document.text) if end is None else end
    lines = takewhile(lambda line: line.start() < end, LINE.finditer(document.text))
    return _sentences(document, (line for line in lines if line.start() >= start), page_furniture(document))


def sentences_at(document: Text, start: int, end: int, furniture: Container[int] = ()) -> list[Sentence]:
    """Those that meet a span, read from the lines close by. Lines that start in `furniture` are left out."""
    text = document.text
    reach = 0 if document.kind in ("html", "docx", "csv", "xlsx") else LONGEST_SENTENCE
    first, last = text.rfind("\n", 0, max(0, start - reach)) + 1, text.find("\n", end + reach)
    near = LINE.finditer(text, first, len(text) if last < 0 else last)
    return [part for part in _sentences(document, near, furniture) if part.start < end and start < part.end]


def ends_a_row(line: str) -> bool:
    """Whether it ends in two cells, each a figure, a range or N/A."""
    if not (line and (line[-1].isdigit() or line[-1] in ")%—AM., ")):
        return False
    tail = max(0, len(line) - TWO_CELLS_WIDTH)
    return bool(ENDS_IN_FIGURE.search(line, tail) or _TWO_CELLS.search(line, tail))


def _sentences(document: Text, lines: Iterable[re.Match[str]], furniture: Container[int]) -> list[Sentence]:
    edges = document.page_edges
    body = (_Line(at, m[0], bisect_right(edges, at)) for m in lines if (at := m.start()) not in furniture)
    paragraphs: list[list[_Line]] = []
    for line in body:
        if paragraphs and _continues(document, paragraphs[-1][-1], line):
            paragraphs[-1].append(line)
        else:
            paragraphs.append([line])
    return [sentence for number, paragraph in enumerate(paragraphs) for sentence in _split(paragraph, number)]


def _continues(document: Text, above: _Line, line: _Line) -> bool:
    if document.kind in ("csv", "json", "xlsx") or "\t" in above.text + line.text:
        return False
    if line.text[0] in LIST_MARKS:
        return False
    if above.page == line.page:
        if document.kind in ("html", "docx") or document.text.count("\n", above.start, line.start) > 1:
            return False
        if ends_a_row(above.text):
            return False
    elif _CLOSED.search(above.text) and not ABBREVIATION.search(above.text[:-1][-LONGEST_ABBREVIATION:]):
        return False
    return len(above.text) >= WRAPPED_LINE or line.text[0].islower()


def _split(paragraph: list[_Line], number: int) -> Iterator[Sentence]:
    joined = " ".join(line.text for line in paragraph)
    line_starts = list(accumulate((len(line.text) + 1 for line in paragraph[:-1]), initial=0))

    def in_document(offset: int) -> int:
        index = bisect_right(line_starts, offset) - 1
        return paragraph[index].start + offset - line_starts[index]

    ends = [
        found.end()
        for found in _SENTENCE_END.finditer(joined)
        if not ABBREVIATION.search(joined, max(0, found.start() - LONGEST_ABBREVIATION), found.start())
    ]
    for start, end in zip([0, *ends], [*ends, len(joined)], strict=True):
        text = joined[start:end].lstrip().lstrip(BULLETS + " \t")
        if text:
            yield Sentence(in_document(end - len(text)), in_document(end - 1) + 1, text, number)
