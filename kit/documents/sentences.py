"""A document's sentences and table rows, with page numbers and running headers left out."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from kit.documents.text import Text

_LINE = re.compile(r"\S(?:[^\n\f]*\S)?")
_PAGE_LABEL = re.compile(
    r"(?:page )?[-–—( ]*(?:[A-Z]{1,2}-)?(?:\d{1,3}|[ivx]{1,6})(?: of \d+)?[-–—) .]*"
    r"|(?:back to |table of )contents",
    re.IGNORECASE,
)
_CLOSED = re.compile(r"[.!?:;][\"'”’)]*$")
_ENDS_IN_FIGURE = re.compile(r"[\d)%—]\s+[$(]*[\d—][\d,.]*[)% ]*$")
_SENTENCE_END = re.compile(r"[.!?][\"'”’)]*(?=\s+[\"“(•]?[A-Z])")
_ABBREVIATION = re.compile(
    r"(?:\b(?:[A-Za-z]|Inc|Corp|Co|Ltd|Nos?|Mr|Mrs|Ms|Dr|St|vs|Jr|Item \d+[A-C]?|Note \d+))\Z", re.IGNORECASE
)
# The last two are the bullets of Word's Symbol and Wingdings fonts, as a PDF gives them.
BULLETS = "•◦▪●·\uf0b7\uf0a7"
_LIST_MARKS = BULLETS + "-–*"

EDGE_LINES = 3
MAX_HEADER = 150
MIN_REPEATS = 3
WRAPPED_LINE = 55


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
    breaks = document.page_starts or document.page_breaks
    lines = [_Line(m.start(), m[0], bisect_right(breaks, m.start())) for m in _LINE.finditer(document.text)]
    furniture = _furniture(lines) if breaks else set()
    body = [line for line in lines if start <= line.start < end and line.start not in furniture]
    paragraphs: list[list[_Line]] = []
    for line in body:
        if paragraphs and _continues(document, paragraphs[-1][-1], line):
            paragraphs[-1].append(line)
        else:
            paragraphs.append([line])
    return [sentence for number, paragraph in enumerate(paragraphs) for sentence in _split(paragraph, number)]


def _furniture(lines: list[_Line]) -> set[int]:
    """Lines at a page's edge that are its number, or that recur at the edge of many pages."""
    pages: dict[int, list[_Line]] = defaultdict(list)
    for line in lines:
        pages[line.page].append(line)
    edges = [edge for page in pages.values() for edge in (page[:EDGE_LINES], page[: -EDGE_LINES - 1 : -1])]
    repeats = Counter(shape for edge in edges for shape in {_shape(line) for line in edge})
    enough = min(max(MIN_REPEATS, len(pages) // 20), max(2, len(pages)))
    furniture = set()
    for edge in edges:
        for line in edge:
            recurs = repeats[_shape(line)] >= enough and len(line.text) <= MAX_HEADER and _may_be_header(line)
            if not (recurs or (_PAGE_LABEL.fullmatch(line.text) and not _is_negative(line))):
                break
            furniture.add(line.start)
    return furniture


def _shape(line: _Line) -> str:
    """The line without the page number that may start or end it."""
    return re.sub(r"^\d{1,3}\b|\b\d{1,3}$|\s", "", line.text.lower())


def _may_be_header(line: _Line) -> bool:
    # Totals often close a page, and a change in one is a real change.
    return not _ENDS_IN_FIGURE.search(line.text) or bool(re.search(r"\b(19|20)\d\d\s+\d{1,3}$", line.text))


def _is_negative(line: _Line) -> bool:
    return line.text.startswith("(") and line.text[1].isdigit()


def _continues(document: Text, above: _Line, line: _Line) -> bool:
    if document.kind in ("csv", "json", "xlsx") or "\t" in above.text + line.text:
        return False
    if line.text[0] in _LIST_MARKS:
        return False
    if above.page == line.page:
        if document.kind in ("html", "docx") or document.text.count("\n", above.start, line.start) > 1:
            return False
        if _ENDS_IN_FIGURE.search(above.text):
            return False
    elif _CLOSED.search(above.text) and not _ABBREVIATION.search(above.text[-12:-1]):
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
        if not _ABBREVIATION.search(joined, max(0, found.start() - 10), found.start())
    ]
    for start, end in zip([0, *ends], [*ends, len(joined)], strict=True):
        text = joined[start:end].lstrip().lstrip(BULLETS + " \t")
        if text:
            yield Sentence(in_document(end - len(text)), in_document(end - 1) + 1, text, number)
