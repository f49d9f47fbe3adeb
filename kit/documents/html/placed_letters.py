"""Some converters from PDF give each letter a place of its own. Their distances tell where words end."""

import re
from collections.abc import Iterator
from itertools import pairwise
from operator import truediv
from statistics import median_low
from typing import NamedTuple

from stringzilla import contains
from turbohtml import unescape

from kit.documents.html.css import DEFAULT_SIZE, look_of, points
from kit.documents.markup import attributes

_PLACED = re.compile(r"absolute[^<>]{0,500}+>(?P<letter>[^<]|&#?\w{1,8};)</(?:span|div)>")
_LEFT = re.compile(r"(?<![\w-])left *: *([-\d.]+[a-z]*)")
# Widths in ems of a face without serifs, one with them, and a typewriter's. "" is for any other character.
_FACES = (
    {
        "": 0.54,
        "ijl'’": 0.22,
        "ftI.,:;!/ ": 0.28,
        "r()-": 0.33,
        "ABEFKPSTVXYZ": 0.65,
        "CDGHNOQRUw": 0.74,
        "mMW%": 0.87,
    },
    {
        "": 0.5,
        "ijlt.,:;!/' ": 0.27,
        "frsIJ()-’": 0.35,
        "acez": 0.44,
        "EFLPSTZ": 0.58,
        "ABCDGHKNOQRUVXYwm": 0.73,
        "MW%": 0.89,
    },
    {"": 0.6},
)
_LEAST_SPACE = 0.15
# Characters that are further apart than type this much larger would be are cells of a table.
_WIDEST_TYPE = 1.25
_LEAST_LETTERS = 3


class _Letter(NamedTuple):
    """`start` and `end` are those of the character, and `style` is its whole start tag but for `left`."""

    start: int
    end: int
    char: str
    left: float
    style: str


def with_letters_joined(flat: str) -> str:
    """At the same length, with a comment for the tags between two letters of a line, and its blank if any."""
    if not contains(flat, "absolute"):
        return flat
    parts, at = list[str](), 0
    for line in _lines(flat):
        for (one, other), apart in zip(pairwise(line), _spaces(line), strict=True):
            parts += (
                flat[at : one.end],
                (" <!--" if apart else "<!--").ljust(other.start - one.end - 3),
                "-->",
            )
            at = other.start
    return "".join([*parts, flat[at:]]) if parts else flat


def _lines(flat: str) -> Iterator[list[_Letter]]:
    """Letters in a row that differ only in how far to the right they stand."""
    lines: list[list[_Letter]] = []
    end = 0
    for found in _PLACED.finditer(flat):
        opening = flat.rfind("<", end, found.start())
        tag = flat[opening : found.start("letter")] if opening >= 0 else ""
        if not (written := _LEFT.search(tag)) or (left := points(written[1])) is None:
            continue
        letter = _Letter(*found.span("letter"), unescape(found["letter"]), left, _LEFT.sub("", tag))
        last = lines[-1][-1] if lines and not flat[end:opening].strip() else None
        if last and last.style == letter.style and last.left < left:
            lines[-1].append(letter)
        else:
            lines.append([letter])
        end = found.end()
    return (line for line in lines if len(line) >= _LEAST_LETTERS)


def _spaces(line: list[_Letter]) -> list[bool]:
    """Whether a space follows each letter but the last."""
    size = points(look_of(attributes(line[0].style).get("style", "")).size) or DEFAULT_SIZE
    steps = [other.left - one.left for one, other in pairwise(line)]

    def gaps(face: dict[str, float]) -> list[float]:
        widths = [_width(letter.char, face) for letter in line[:-1]]
        em = min(median_low(map(truediv, steps, widths)), _WIDEST_TYPE * size)
        return [step / em - width for step, width in zip(steps, widths, strict=True)]

    best = min(map(gaps, _FACES), key=lambda each: sum(min(abs(gap), _LEAST_SPACE) for gap in each))
    return [gap > _LEAST_SPACE for gap in best]


def _width(char: str, face: dict[str, float]) -> float:
    return next((width for chars, width in face.items() if char in chars), face[""])
