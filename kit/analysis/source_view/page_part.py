"""The part of a PDF's page that holds a place, as a picture."""

from base64 import b64encode
from collections import Counter
from collections.abc import Iterable, Sequence

from markupsafe import Markup

from kit.analysis.source_view.marking import Span
from kit.analysis.stored_text import StoredText
from kit.documents import Anchor
from kit.documents.pdf.pictures import Picture, picture
from kit.documents.places import STEPS_PER_POINT, Box
from kit.store.extracting import unless_it_crashed
from kit.workers.pool import ReaderCrashError, in_worker

LINES_AROUND = 3.5
# In points. A gap is left out of the picture only if it is this high.
MARGIN, LEAST_GAP = 6, 45
# A screen has 96 pixels to a page's 72 points.
SHOWN_SCALE = 4 / 3


class PagePart:
    """Boxes here are turned so that the page's text runs level, whichever way the page shows it."""

    def __init__(self, document: StoredText, number: int, marks: Sequence[Span]) -> None:
        self._document, content = document, document.content
        self.fault = Markup()
        """A note that says why there is no picture, if drawing one crashed."""
        self._words, self.number = content.words, number
        self._page = content.span(Anchor("page", number, number))
        self._marks = marks
        words = self._on_page(marks) or self._on_page([self._page])
        self._turns = next(iter(Counter(self._words.turns[n] for n in words).most_common(1)), (0, 0))[0]
        # Arabic and Hebrew run leftwards on an upright page.
        if self._turns == 2 and any(
            "\u0590" <= content.text[self._words.starts[n]] <= "\u08ff" for n in words
        ):
            self._turns = 0

    def whole(self, data: bytes) -> Picture | None:
        return self._picture(data, [])

    def around(self, data: bytes, rows: Sequence[Span]) -> Picture | None:
        """A table's `rows`, or with none, the lines around the marks."""
        marks = self._boxes(self._marks)
        bands = [*marks, *(_around(boxes) for span in rows if (boxes := self._boxes([span])))]
        if marks and not rows:
            reach = LINES_AROUND * (marks[0].bottom - marks[0].top)
            top, bottom = _around(marks)[1::2]
            words = self._boxes([self._page])
            bands += [box for box in words if top - reach <= box.top and box.bottom <= bottom + reach]
        if not bands:
            return self.whole(data)
        left, _, right, _ = _around(bands)
        strips: list[Box] = []
        for band in sorted(bands, key=lambda box: box.top):
            strip = Box(left - MARGIN, band.top - MARGIN // 2, right + MARGIN, band.bottom + MARGIN // 2)
            if strips and strip.top - strips[-1].bottom < LEAST_GAP:
                strip = _around([strips.pop(), strip])
            strips.append(strip)
        as_shown = [_turned(strip, -self._turns) for strip in strips]
        return self._picture(data, as_shown)

    def _picture(self, data: bytes, strips: Sequence[Box]) -> Picture | None:
        try:
            with unless_it_crashed(self._document._store.disposable, self._document.file, "pictures"):
                return in_worker(picture, data, self.number, strips, self._highlights(), self._turns)
        except ReaderCrashError as error:
            self.fault = Markup('<p class="note">Page {} has no picture. {}</p>').format(self.number, error)
            return None

    def image(self, drawn: Picture) -> Markup:
        tag = Markup('<img src="data:image/png;base64,{}" width="{}" alt="A picture of page {}{}">')
        marked = "" if drawn.mark_depth is None else ", with the cited place highlighted"
        return tag.format(
            b64encode(drawn.png).decode(), round(drawn.width * SHOWN_SCALE), self.number, marked
        )

    def _highlights(self) -> list[Box]:
        marks = (mark for mark in self._marks if self._on_page([mark]))
        return [box for start, end in marks for box in self._words.boxes(start, end, self._page)]

    def _on_page(self, spans: Iterable[Span]) -> list[int]:
        first, last = self._page
        inside = ((max(start, first), min(end, last)) for start, end in spans)
        return [n for start, end in inside if start < end for n in self._words._touching(start, end)]

    def _boxes(self, spans: Iterable[Span]) -> list[Box]:
        sides = (self._words.sides[4 * n : 4 * n + 4] for n in self._on_page(spans))
        return [
            _turned(Box(*(round(side / STEPS_PER_POINT) for side in four)), self._turns) for four in sides
        ]


def _turned(box: Box, turns: int) -> Box:
    """Anticlockwise about the page's corner."""
    for _ in range(turns % 4):
        box = Box(box.top, -box.right, box.bottom, -box.left)
    return box


def _around(boxes: Sequence[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return Box(min(lefts), min(tops), max(rights), max(bottoms))
