"""A document's visible text, with the way back to its source."""

from __future__ import annotations

import json
import sys
from array import array
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

from kit.documents.offsets import OffsetMap, offsets
from kit.documents.places import Box, WordBoxes
from kit.documents.search import FoldedIndex, Phrase, find_in_any
from kit.errors import InputError

# Raise this whenever the same bytes would give another Text, so that cached ones are made again.
EXTRACTOR_VERSION = 10

# These hold data, and have no cover, sections or headings.
DATA_KINDS = ("csv", "json", "xlsx", "xml")

_STAMP = f"kit-text {EXTRACTOR_VERSION} {sys.byteorder}"
_UNITS = {"pdf": "page", "xlsx": "sheet", "docx": "paragraph"}
_UNREAD = {
    "image": "are images with no text",
    "font": "have text in a font that cannot be decoded",
    "damaged": "are damaged",
}
_DETAILS = (
    "company",
    "report_kind",
    "kind",
    "encoding",
    "container",
    "unread_parts",
    "size",
    "form",
    "period_end",
    "fiscal_year",
    "fiscal_period",
    "filed",
)


class Anchor(NamedTuple):
    """A range of a source's bytes (end excluded), or its first and last page, sheet or paragraph."""

    unit: str
    start: int
    end: int


class Area(Anchor):
    """Part of a PDF: `boxes` on one page, or all from them up to `last_boxes` on a later one."""

    boxes: tuple[Box, ...]
    last_boxes: tuple[Box, ...]

    def __new__(cls, start: int, end: int, boxes: Iterable[Box], last_boxes: Iterable[Box] = ()) -> Self:
        area = super().__new__(cls, "page", start, end)
        area.boxes, area.last_boxes = tuple(boxes), tuple(last_boxes)
        return area

    def __getnewargs__(self) -> tuple[Any, ...]:
        return self.start, self.end, self.boxes, self.last_boxes

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Area) and self.__getnewargs__() == other.__getnewargs__()

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash(self.__getnewargs__())

    def __repr__(self) -> str:
        return f"Area{self.__getnewargs__()}"


class DrawnPage(NamedTuple):
    """All of a page's text in PDFium's order. `unseen` has each hidden part's start, then its end."""

    text: str
    unseen: list[int]


@dataclass(slots=True, repr=False)
class Text:
    """What a reader sees in a document. Offsets count the characters of `text`."""

    text: str
    kind: str
    encoding: str | None = None
    size: int = 0  # Of the source, in bytes.
    form: str | None = None
    period_end: str | None = None
    fiscal_year: int | None = None
    fiscal_period: str | None = None
    filed: str | None = None
    company: str | None = None  # The registrant's name, as the document spells it.
    report_kind: str | None = None  # What a document is, where its form does not say: see `cover.describe`.
    page_starts: array[int] = field(default_factory=offsets)
    page_breaks: array[int] = field(default_factory=offsets)
    container: str | None = None  # "mail" or "saved page", if the source was unpacked from one.
    unread_parts: str = ""  # The names of the attachments and enclosed files that were not read.
    unread_pages: tuple[int, ...] = ()
    # For each of them, "image", "font" or "damaged".
    unread_causes: list[str] = field(default_factory=list)
    words: WordBoxes = field(default_factory=WordBoxes)
    # The pages whose text here is not as they draw it. Citations that name only a page may quote that.
    drawn_pages: dict[int, DrawnPage] = field(default_factory=dict)
    # Where each sheet of a workbook, or each paragraph of a Word document, starts.
    part_starts: array[int] = field(default_factory=offsets)
    # From `text` to the characters of the decoded source, and from those to its bytes.
    to_source: OffsetMap = field(default_factory=OffsetMap)
    source_to_bytes: OffsetMap = field(default_factory=OffsetMap)
    index: FoldedIndex = field(default_factory=FoldedIndex)
    # Markdown is searched both as written and as rendered.
    rendered_index: FoldedIndex = field(default_factory=FoldedIndex)

    def __repr__(self) -> str:
        return f"<Text: {self.kind}, {len(self.text):,} characters>"

    @property
    def unit(self) -> str:
        """The unit of this document's anchors."""
        return _UNITS.get(self.kind, "bytes")

    @property
    def page_edges(self) -> array[int]:
        """Where pages start, or in HTML where they break."""
        return self.page_starts or self.page_breaks

    @property
    def unread_reason(self) -> str:
        """What a search cannot see, and why. It is empty if all was read."""
        if self.unread_parts:
            return (
                f"These enclosed files are not read: {self.unread_parts}. Add them as files of their own, "
                "and a picture as a PDF made with OCR."
            )
        pages: dict[str, list[str]] = {}
        for page, cause in zip(self.unread_pages, self.unread_causes, strict=True):
            pages.setdefault(cause, []).append(str(page))
        return " ".join(f"These pages {_UNREAD[cause]}: {', '.join(pages[cause])}." for cause in pages)

    def find(self, phrase: Phrase, start: int = 0, stop: int | None = None) -> Iterator[tuple[int, int]]:
        """Spans, in order and apart, of the matches that start in [start, stop).

        A match may run past `stop`. To go on, start at `stop` or the last match's end, whichever is later.
        """
        stop = len(self.text) if stop is None else stop
        if self.rendered_index.folded:
            return find_in_any(self._indexes(), self.text, phrase.needle, start, stop)
        return self.index.find(self.text, phrase.needle, start, stop)

    def anchor(self, start: int, end: int) -> Anchor:
        """Where the characters [start, end) stand in the source."""
        if not 0 <= start <= end <= len(self.text):
            raise InputError(f"Characters {start}-{end} are outside the text, which has {len(self.text):,}.")
        if self.words.starts and (area := self._area(start, end)):
            return area
        if self.unit != "bytes":
            starts = self.part_starts or self.page_starts
            return Anchor(self.unit, bisect_right(starts, start), bisect_right(starts, max(start, end - 1)))
        if start == len(self.text):
            return Anchor("bytes", self.size, self.size)
        first = self.source_to_bytes.start(self.to_source.start(start))
        last = self.source_to_bytes.end(self.to_source.end(end - 1) - 1) if end > start else first
        return Anchor("bytes", first, last)

    def span(self, anchor: Anchor) -> tuple[int, int]:
        """The characters that lie wholly inside `anchor`. Text with pages also takes a page anchor."""
        unit, first, last = anchor
        starts = self.page_starts if unit == "page" else self.part_starts if unit == self.unit else ()
        if parts := len(starts):
            if not 1 <= first <= last <= parts:
                raise InputError(
                    f"{unit.title()}s {first}-{last} are outside the document, which has {parts:,}."
                )
            if isinstance(anchor, Area):
                return self._span_of_area(anchor)
            return starts[first - 1], starts[last] if last < parts else len(self.text)
        if unit != self.unit:
            raise InputError(f"This {self.kind} document is located by {self.unit}, not by {unit}.")
        if not 0 <= first <= last <= self.size:
            raise InputError(f"Bytes {first}-{last} are outside the document, which has {self.size:,}.")
        start = self.to_source.starting_before(self.source_to_bytes.starting_before(first))
        return start, max(start, self.to_source.ending_by(self.source_to_bytes.ending_by(last)))

    def _area(self, start: int, end: int) -> Area | None:
        if not (shown := self.words.trimmed(start, end)):
            return None
        start, end = shown
        first, last = bisect_right(self.page_starts, start), bisect_right(self.page_starts, end - 1)
        last_boxes = self.words.locating_boxes(start, end, self._page_span(last)) if last > first else ()
        return Area(first, last, self.words.locating_boxes(start, end, self._page_span(first)), last_boxes)

    def _span_of_area(self, area: Area) -> tuple[int, int]:
        if self.kind != "pdf":
            raise InputError(f"This {self.kind} document is located by {self.unit}, not by boxes on a page.")
        first = last = self.words.within(area.boxes, self._page_span(area.start))
        if area.end != area.start:
            last = self.words.within(area.last_boxes, self._page_span(area.end))
        if first is None or last is None:
            raise InputError(f"Page {area.end if first else area.start} shows no text at that place.")
        return first[0], last[1]

    def _page_span(self, page: int) -> tuple[int, int]:
        starts = self.page_starts
        return starts[page - 1], starts[page] if page < len(starts) else len(self.text)

    def page_at(self, offset: int) -> int | None:
        """The page, counted from 1, that holds a character; None if the source has no pages."""
        return bisect_right(self.page_starts, offset) or None

    @property
    def nbytes(self) -> int:
        """About how much memory this takes."""
        drawn = (page.text for page in self.drawn_pages.values())
        return sum(map(sys.getsizeof, (self.text, *drawn, *self._folds(), *self._arrays())))

    def to_bytes(self) -> bytes:
        """This text and its index, for a cache: a line of JSON, then the raw parts."""
        parts = [self.text.encode(), *self._folds(), *(numbers.tobytes() for numbers in self._arrays())]
        header = {
            "stamp": _STAMP,
            "details": {name: getattr(self, name) for name in _DETAILS},
            "unread_pages": self.unread_pages,
            "unread_causes": self.unread_causes,
            "drawn_pages": list(self.drawn_pages.items()),
            "lengths": [mapping.length for mapping in self._maps()],
            "sizes": [len(part) for part in parts],
        }
        return b"".join([json.dumps(header).encode(), b"\n", *parts])

    @classmethod
    def from_bytes(cls, data: bytes) -> Text:
        """Undo `to_bytes`. Raises ValueError if `data` is from another extractor."""
        view = memoryview(data)
        at = data.index(b"\n") + 1
        header = json.loads(data[:at])
        if header["stamp"] != _STAMP:
            raise ValueError("The cached text is from another version of the extractor.")
        parts = []
        for size in header["sizes"]:
            parts.append(view[at : at + size])
            at += size
        text = cls(str(parts[0], "utf-8"), unread_pages=tuple(header["unread_pages"]), **header["details"])
        text.index.folded, text.rendered_index.folded = bytes(parts[1]), bytes(parts[2])
        for numbers, part in zip(text._arrays(), parts[3:], strict=True):
            numbers.frombytes(part)
        for mapping, length in zip(text._maps(), header["lengths"], strict=True):
            mapping.length = length
        text.unread_causes = header["unread_causes"]
        text.drawn_pages = {number: DrawnPage(*page) for number, page in header["drawn_pages"]}
        return text

    def _indexes(self) -> tuple[FoldedIndex, ...]:
        return self.index, self.rendered_index

    def _folds(self) -> list[bytes]:
        return [index.folded for index in self._indexes()]

    def _maps(self) -> tuple[OffsetMap, ...]:
        return self.to_source, self.source_to_bytes, *(index.to_text for index in self._indexes())

    def _arrays(self) -> Iterator[array[int]]:
        yield from (self.page_starts, self.part_starts, self.page_breaks, self.index.hyphens)
        yield from (self.words.starts, self.words.ends, self.words.sides, self.words.turns)
        for mapping in self._maps():
            yield from (mapping.firsts, mapping.origins, mapping.widths)
