"""A page's characters and words, each with its box."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import pypdfium2 as pdfium

from kit.documents.pdf import bulk
from kit.documents.pdf.bulk import Array

NEWLINE, SPACE, REPLACEMENT = ord("\n"), ord(" "), 0xFFFD
# The index of a blank that PDFium does not have.
ADDED = -1
# PDFium joins a word that is hyphenated at a line end, and leaves one of these for the hyphen.
_HYPHEN_MARKS = (0x02, 0xFFFE)
_DIGITS = re.compile("[0-9][0-9.,]*[0-9]")
# A footnote's number stands off the line by at least this share of its own size.
_RAISED_BY = 0.2
_LAST_BLANK = 0x3000
_IS_BLANK = np.array([chr(code).isspace() for code in range(_LAST_BLANK + 2)])


class Frame(NamedTuple):
    """A page's visible area in its own coordinates, and the quarter turns clockwise to look at it with."""

    left: float
    bottom: float
    right: float
    top: float
    turns: int

    @property
    def size(self) -> tuple[float, float]:
        width, height = self.right - self.left, self.top - self.bottom
        return (height, width) if self.turns % 2 else (width, height)

    def place(self, boxes: Array) -> Array:
        """From PDF's left, bottom, right, top to left, top, right, bottom from the top left corner."""
        order = ([0, 3, 2, 1], [1, 0, 3, 2], [2, 1, 0, 3], [3, 2, 1, 0])[self.turns]
        x, y = order[:2]
        signs = [1 if side < 2 else -1 for side in (x, y)] * 2
        placed: Array = (boxes[:, order] - [self[x], self[y]] * 2) * signs
        return placed

    def turned(self, boxes: Array, turns: int) -> Array:
        """Where placed boxes are when the page is looked at with other `turns`."""
        left, top, right, bottom = boxes.T
        width, height = self.size
        for _ in range((turns - self.turns) % 4):
            left, top, right, bottom = height - bottom, left, height - top, right
            width, height = height, width
        return np.column_stack([left, top, right, bottom])


class Words(NamedTuple):
    """Runs of characters between blanks. `turns` counts quarter turns clockwise from left-to-right."""

    starts: Array
    ends: Array
    boxes: Array
    turns: Array


@dataclass(frozen=True)
class Characters:
    """A page's text. `indexes` has each character's place in PDFium's own list."""

    page: pdfium.PdfTextPage
    frame: Frame
    codes: Array
    indexes: Array

    @classmethod
    def read(cls, page: pdfium.PdfTextPage, frame: Frame) -> Self:
        """The text in PDFium's order."""
        text: str = page.get_text_range()
        codes = np.frombuffer(bytearray(text.encode("utf-32-le", "surrogatepass")), "<u4")
        indexes = _indexes(page, codes)
        marks = _footnote_marks(page, text, indexes)
        marked = np.flatnonzero((codes == _HYPHEN_MARKS[0]) | (codes == _HYPHEN_MARKS[1])).tolist()
        # One that opens a number is a character which its font does not name.
        codes[marked] = REPLACEMENT
        hyphens = [
            at for at in marked if at and not (text[at - 1].isspace() and text[at + 1 : at + 2].isdigit())
        ]
        keep = np.ones(len(codes), bool)
        keep[:-1] = (codes[:-1] != ord("\r")) | (codes[1:] != NEWLINE)
        codes[(codes == ord("\r")) | (codes == ord("\f"))] = NEWLINE
        if marks or hyphens:
            codes[hyphens] = ord("-")
            at = marks + [place + 1 for place in hyphens]
            codes = np.insert(codes, at, [SPACE] * len(marks) + [NEWLINE] * len(hyphens))
            indexes, keep = np.insert(indexes, at, ADDED), np.insert(keep, at, True)
        keep[: len(text) - len(text.lstrip())] = False
        keep[len(keep) - len(text) + len(text.rstrip()) :] = False
        return cls(page, frame, codes[keep], indexes[keep])

    @cached_property
    def text(self) -> str:
        return self.codes.tobytes().decode("utf-32-le", "surrogatepass")

    @cached_property
    def solid(self) -> Array:
        """Which characters are not blanks."""
        return ~_IS_BLANK.take(self.codes, mode="clip")

    @cached_property
    def words(self) -> Words:
        padded = np.concatenate([[False], self.solid, [False]])
        edges = np.flatnonzero(padded[1:] != padded[:-1])
        starts, ends = edges[::2], edges[1::2]
        both = self.boxes(np.concatenate([starts, ends - 1]))
        first, last = both[: len(starts)], both[len(starts) :]
        boxes = np.hstack([np.minimum(first[:, :2], last[:, :2]), np.maximum(first[:, 2:], last[:, 2:])])
        moved = last - first
        across, down = moved[:, 0] + moved[:, 2], moved[:, 1] + moved[:, 3]
        turns = np.where(abs(across) >= abs(down), 2 * (across < 0), 1 + 2 * (down < 0))
        return Words(starts, ends, boxes, turns)

    def boxes(self, places: Array) -> Array:
        """The boxes of some characters, each as high as its font."""
        return self.frame.place(
            bulk.structures("FPDFText_GetLooseCharBox", len(places), 4, *self._at(places))[:, [0, 3, 2, 1]]
        )

    def outlines(self, places: Array) -> Array:
        """The boxes of some characters' ink."""
        sides = bulk.outputs("FPDFText_GetCharBox", len(places), 4, np.float64, *self._at(places))
        return self.frame.place(sides[:, [0, 2, 1, 3]])

    def angles(self, places: Array) -> Array:
        """How far some characters' lines are turned clockwise in the page's own coordinates, in radians."""
        matrices = bulk.structures("FPDFText_GetMatrix", len(places), 6, *self._at(places))
        angles: Array = -np.arctan2(matrices[:, 1], matrices[:, 0])
        return angles

    def ask(self, name: str, places: Array) -> list[int]:
        """What PDFium's function `name` says of some characters."""
        return [answer or 0 for answer in bulk.results(name, *self._at(places))]

    def _at(self, places: Array) -> tuple[int, list[int]]:
        return bulk.address(self.page), self.indexes[places].tolist()

    def without(self, dropped: Array) -> Self:
        """Less the characters where `dropped` is true. One blank is left where they parted two words."""
        if not dropped.any():
            return self
        codes, keep = self.codes.copy(), self.solid & ~dropped
        edges = np.flatnonzero(np.diff(~keep, prepend=False, append=False)).tolist()
        for start, end in zip(edges[::2], edges[1::2], strict=True):
            if start == 0 or end == len(codes):
                continue
            if not dropped[start:end].any():
                keep[start:end] = True
            else:
                keep[start], codes[start] = True, NEWLINE if "\n" in self.text[start:end] else SPACE
        return replace(self, codes=codes[keep], indexes=self.indexes[keep])


def _indexes(page: pdfium.PdfTextPage, codes: Array) -> Array:
    """PDFium's own list can have characters that its text leaves out."""
    if len(codes) == page.count_chars():
        return np.arange(len(codes))
    units = 1 + (codes > 0xFFFF)
    places = (units.cumsum() - units).tolist()
    return np.array(bulk.results("FPDFText_GetCharIndexFromTextIndex", bulk.address(page), places), np.intp)


def _footnote_marks(page: pdfium.PdfTextPage, text: str, indexes: Array) -> list[int]:
    """Where a footnote's number would become one more digit of the figure that it marks."""

    def origins(places: list[int]) -> Array:
        at = bulk.address(page), indexes[places].tolist()
        return bulk.outputs("FPDFText_GetCharOrigin", len(places), 2, np.float64, *at)

    def leaves_the_line(place: int) -> bool:
        matrix, index = pdfium.raw.FS_MATRIX(), int(indexes[place])
        pdfium.raw.FPDFText_GetMatrix(page, index, matrix)
        (left, bottom), (right, top) = origins([place - 1, place])
        # Both sides are multiplied by the scale along the line, which may be rotated.
        shift = (top - bottom) * matrix.a - (right - left) * matrix.b
        size = pdfium.raw.FPDFText_GetFontSize(page, index) * (matrix.a * matrix.d - matrix.b * matrix.c)
        return bool(abs(shift) > _RAISED_BY * abs(size) > 0)

    ends = [place for digits in _DIGITS.finditer(text) for place in (digits.start(), digits.end() - 1)]
    if not ends:
        return []
    heights = origins(ends)[:, 1]
    uneven = np.flatnonzero(heights[::2] != heights[1::2]).tolist()
    places = (place for run in uneven for place in range(ends[2 * run] + 1, ends[2 * run + 1] + 1))
    return [place for place in places if text[place].isdigit() and leaves_the_line(place)]
