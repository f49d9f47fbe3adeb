"""Phrase search: a plain substring scan over the folded text."""

from __future__ import annotations

import re
from array import array
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache

import stringzilla

from kit.documents.folding import fold, is_accent
from kit.documents.offsets import OffsetMap, offsets
from kit.errors import InputError


class Phrase:
    """A query, prepared once for any number of documents."""

    __slots__ = ("needle", "query")

    def __init__(self, query: str) -> None:
        self.query = query
        self.needle = fold(query).encode()
        if not self.needle:
            raise InputError("The phrase has no visible characters. Give the words or figure to find.")

    def __repr__(self) -> str:
        return f"Phrase({self.query!r})"


@dataclass(slots=True)
class FoldedIndex:
    """A document's folded text, as UTF-8, and the character behind each byte."""

    folded: bytes = b""
    to_text: OffsetMap = field(default_factory=OffsetMap)
    # Places in `folded` from which a hyphen at a line end was left out.
    hyphens: array[int] = field(default_factory=offsets)

    def find(self, text: str, needle: bytes, start: int, stop: int) -> Iterator[tuple[int, int]]:
        """Spans of `text`, in order and apart, of the matches that start in [start, stop)."""
        to_text, size = self.to_text, len(text)
        at = to_text.starting_before(start) if start > 0 else 0
        limit = to_text.starting_before(stop) if stop < size else to_text.length
        scan = self._scan_hyphenated if self.hyphens and b"-" in needle and needle.strip(b"-") else self._scan
        while at < limit and (found := scan(needle, at, limit)):
            first, at = to_text.start(found[0]), found[1]
            if first < start:  # The second "f" of a ligature that the last match took.
                at = found[0] + 1
                continue
            start = to_text.end(at - 1)
            while start < size and text[start] >= "\u0300" and is_accent(text[start]):
                start += 1
            yield first, start

    def _scan(self, needle: bytes, at: int, limit: int) -> tuple[int, int] | None:
        found = stringzilla.find(self.folded, needle, at, limit + len(needle) - 1)
        return None if found < 0 else (found, found + len(needle))

    def _scan_hyphenated(self, needle: bytes, at: int, limit: int) -> tuple[int, int] | None:
        """Like `_scan`, but a hyphen of the needle also matches one that was left out."""
        pattern, piece, lead = _with_optional_hyphens(needle)
        while at < limit and (seen := stringzilla.find(self.folded, piece, at, limit + len(needle))) >= 0:
            match = pattern.search(self.folded, max(at, seen - lead), seen + len(needle))
            if not match or match.start() > seen:
                at = seen + 1
                continue
            absent = (match.start(group) for group, hyphen in enumerate(match.groups(), 1) if not hyphen)
            if match.start() < limit and all(map(self._lost_hyphen, absent)):
                return match.span()
            at = match.start() + 1
        return None

    def _lost_hyphen(self, place: int) -> bool:
        nearest = bisect_left(self.hyphens, place)
        return nearest < len(self.hyphens) and self.hyphens[nearest] == place


@lru_cache(maxsize=64)
def _with_optional_hyphens(needle: bytes) -> tuple[re.Pattern[bytes], bytes, int]:
    """A pattern for `needle`, its longest piece with no hyphen, and the most that can precede that piece."""
    pieces = needle.split(b"-")
    longest = max(pieces, key=len)
    return re.compile(b"(-?+)".join(map(re.escape, pieces))), longest, needle.index(longest)


def find_in_any(
    indexes: Iterable[FoldedIndex], text: str, needle: bytes, start: int, stop: int
) -> Iterator[tuple[int, int]]:
    """Like `FoldedIndex.find`, over several indexes of one text: each time, the earliest match of any."""
    ahead = [(index, next(index.find(text, needle, start, stop), None)) for index in indexes]
    while spans := [span for _, span in ahead if span]:
        yield (earliest := min(spans))
        start = earliest[1]
        ahead = [
            (index, span if span[0] >= start else next(index.find(text, needle, start, stop), None))
            for index, span in ahead
            if span
        ]
