"""Between spans of a PDF's text and boxes on its pages. Search uses this, so it needs no PDFium or numpy.

A character is in a box if its centre is. The characters of a word share its length equally.
"""

from __future__ import annotations

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from math import ceil
from typing import NamedTuple

from kit.documents.offsets import offsets

STEPS_PER_POINT = 4
MAX_BOXES = 6
# Bounds the work on a page of scattered text.
_MAX_RUNS = 800
# A watermark across a line is not in the line's box: it is more than this many times as thick.
_THICKER = 2

Span = tuple[int, int]
_Sides = Sequence[float]


class Box(NamedTuple):
    """Whole points from the top left corner of the page, as a viewer crops and turns it."""

    left: int
    top: int
    right: int
    bottom: int


@dataclass(slots=True)
class WordBoxes:
    """Each word's span in the text, its four sides in steps, and its quarter turns from left-to-right."""

    starts: array[int] = field(default_factory=offsets)
    ends: array[int] = field(default_factory=offsets)
    sides: array[int] = field(default_factory=partial(array, "H"))
    turns: array[int] = field(default_factory=partial(array, "B"))

    def trimmed(self, start: int, end: int) -> Span | None:
        """The span without the blanks at its edges, or None if it is all blank."""
        words = self._touching(start, end)
        if not words or start == end:
            return None
        return max(start, self.starts[words[0]]), min(end, self.ends[words[-1]])

    def boxes(self, start: int, end: int, page: Span) -> list[Box]:
        """A few boxes around the characters of [start, end) that are on `page`."""
        start, end = max(start, page[0]), min(end, page[1])
        runs = [_in_points(sides) for sides in self._runs(start, end)]
        if len(runs) == 1 or (len(runs) == 2 and runs[0].top != runs[1].top):
            return runs

        def joined(runs: list[Box]) -> list[Box]:
            whole = Box(*_around(runs))
            if len(runs) == 1 or self._holds_only(whole, (start, end), page):
                return [whole]
            # Text that wraps has a part of a line at each end, and columns part where the text goes back up.
            cut = min(range(1, len(runs)), key=lambda at: runs[at].top - runs[at - 1].top)
            if runs[cut].bottom > runs[cut - 1].top:
                lines = [at for at in range(1, len(runs)) if runs[at].left < runs[at - 1].left]
                opens_late = next(self._inside(whole, page[0], start), None)
                cut = (lines[0] if opens_late else lines[-1]) if lines else len(runs) // 2
            return [*joined(runs[:cut]), *joined(runs[cut:])]

        # The first and last characters are enough to find the span again.
        boxes = joined(runs) if len(runs) <= _MAX_RUNS else [*joined(runs[:_MAX_RUNS]), runs[-1]]
        return boxes if len(boxes) <= MAX_BOXES else [*boxes[: MAX_BOXES - 1], boxes[-1]]

    def locating_boxes(self, start: int, end: int, page: Span) -> list[Box]:
        """Boxes that `within` turns back into the span, even where other text is printed among its words."""
        span = self.trimmed(max(start, page[0]), min(end, page[1])) or (start, end)
        boxes = self.boxes(*span, page)
        if self.within(boxes, page) == span:
            return boxes
        first, last = (self._end_box(span, page, side) for side in (0, 1))
        if not (first and last):
            return boxes
        clear = [box for box in boxes if self._holds_only(box, span, page)]
        return list(dict.fromkeys([first, *clear[: MAX_BOXES - 2], last]))

    def _end_box(self, span: Span, page: Span, side: int) -> Box | None:
        """A box with the span's first (0) or last (1) character, and with no text from outside the span."""
        at = span[side] - side
        word = self._touching(at, at + 1)[0]
        left, top, right, bottom = (each / STEPS_PER_POINT for each in self._part(word, at, at + 1))
        x, y = (left + right) / 2, (top + bottom) / 2
        whole = Box(int(left), int(top), ceil(right), ceil(bottom))
        # What is printed over a character seldom has the same centre.
        boxes = (
            Box(across[0], down[0], across[1], down[1])
            for across in ((whole.left, whole.right), (int(x), ceil(x)))
            for down in ((whole.top, whole.bottom), (int(y), whole.bottom), (whole.top, ceil(y)))
        )
        return next(
            (
                box
                for box in boxes
                if any(self._inside(box, at, at + 1)) and self._holds_only(box, span, page)
            ),
            None,
        )

    def _holds_only(self, box: Box, span: Span, page: Span) -> bool:
        return not (any(self._inside(box, page[0], span[0])) or any(self._inside(box, span[1], page[1])))

    def within(self, boxes: Sequence[Box], page: Span) -> Span | None:
        """From the first to the last character of `page` that is in one of `boxes`."""
        spans = [span for box in boxes for span in self._inside(box, *page)]
        return (min(start for start, _ in spans), max(end for _, end in spans)) if spans else None

    def _touching(self, start: int, end: int) -> range:
        return range(bisect_right(self.ends, start), bisect_left(self.starts, end))

    def _part(self, word: int, start: int, end: int) -> _Sides:
        """The sides of the characters [start, end) of a word."""
        sides: list[float] = list(self.sides[4 * word : 4 * word + 4])
        first, last = self.starts[word], self.ends[word]
        if start > first or end < last:
            axis, backwards = self.turns[word] % 2, self.turns[word] > 1
            each = (sides[axis + 2] - sides[axis]) / (last - first)
            before, after = max(0, start - first) * each, max(0, last - end) * each
            sides[axis] += after if backwards else before
            sides[axis + 2] -= before if backwards else after
        return sides

    def _runs(self, start: int, end: int) -> Iterator[_Sides]:
        """Around each series of words that stand too close together for other text to come between."""
        first, *others = self._touching(start, end)
        left, top, right, bottom = self._part(first, start, end)
        for word in others:
            sides = self._part(word, start, end)
            near = (sides[3] - sides[1]) / 2
            if abs(sides[0] - right) < near and abs(sides[1] - top) < near and abs(sides[3] - bottom) < near:
                top, right, bottom = min(top, sides[1]), max(right, sides[2]), max(bottom, sides[3])
            else:
                yield left, top, right, bottom
                left, top, right, bottom = sides
        yield left, top, right, bottom

    def _inside(self, box: Box, start: int, end: int) -> Iterator[Span]:
        """Of each word, the characters of [start, end) that are in `box`."""
        left, top, right, bottom = (side * STEPS_PER_POINT for side in box)
        words = self._touching(start, end)
        sides = iter(self.sides[4 * words.start : 4 * words.stop])
        for word, x0, y0, x1, y1 in zip(words, sides, sides, sides, sides, strict=False):
            if y0 > bottom or y1 < top or x0 > right or x1 < left:
                continue
            if (
                y1 - y0 > _THICKER * (bottom - top)
                and x1 - x0 > _THICKER * (bottom - top)
                and not self.turns[word] % 2
            ):
                continue
            places = range(max(start, self.starts[word]), min(end, self.ends[word]))
            if left <= x0 and x1 <= right and top <= y0 and y1 <= bottom:
                held: Sequence[int] = places
            else:
                centres = ((at, self._part(word, at, at + 1)) for at in places)
                held = [
                    at
                    for at, part in centres
                    if 2 * left <= part[0] + part[2] <= 2 * right
                    and 2 * top <= part[1] + part[3] <= 2 * bottom
                ]
            if held:
                yield held[0], held[-1] + 1


def _in_points(sides: _Sides) -> Box:
    """In whole points. The nearest are taken, unless that would leave out the centre."""
    left, top, right, bottom = (side / STEPS_PER_POINT for side in sides)
    x, y = (left + right) / 2, (top + bottom) / 2
    return Box(
        min(round(left), int(x)),
        min(round(top), int(y)),
        max(round(right), ceil(x)),
        max(round(bottom), ceil(y)),
    )


def _around(boxes: Sequence[Box]) -> tuple[int, int, int, int]:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)
