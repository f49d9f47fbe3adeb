"""An output's lines while a reducer works on them, and the choice of those that fit."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from itertools import compress
from typing import NamedTuple

from kit.compact.clipping import LOCATOR, clip, without_base64

# Ranks, most important first. The first two give way only to max_tokens. Any higher number may follow.
FAILURE, DETAIL, KEY, ORDINARY = range(4)
LONGEST_LINE = 500
_NEVER_CLIPPED = 150
_SHORT_GAP = 12
_GAP_COST = 8


class SheetPiece(NamedTuple):
    line: int
    text: str
    rank: int
    span: int = 1
    """How many lines of the original it stands for."""
    failures: int = 0


class Shortened(NamedTuple):
    text: str
    lost_failures: int


class Sheet:
    """Each step of a reducer keeps or drops some of the lines that earlier steps left open."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.lines = text.removesuffix("\n").split("\n")
        self.open = [bool(line) and not line.isspace() for line in self.lines]
        self.pieces: list[SheetPiece] = []
        self.last = text.rstrip().count("\n")
        self.nearby = {self.last}

    def remaining(self) -> list[int]:
        return list(compress(range(len(self.lines)), self.open))

    def matching(self, pattern: str) -> Iterator[tuple[int, re.Match[str]]]:
        """The open lines that match. Very long ones, on which a pattern could be slow, never do."""
        match, lines = re.compile(pattern).match, self.lines
        return ((i, found) for i in self.remaining() if len(lines[i]) < 2000 and (found := match(lines[i])))

    def end_of_block(self, start: int) -> int:
        """Where the open lines that are indented under `start` end. Single blank lines may part them."""
        lines, head = self.lines, self.lines[start]
        margin = head[: len(head) - len(head.lstrip())]
        end = start + 1
        for i in range(end, len(lines)):
            if self.open[i] and lines[i].startswith((f"{margin} ", f"{margin}\t")):
                end = i + 1
            elif i > end or lines[i].strip():
                break
        return end

    def keep(self, line: int, rank: int, text: str | None = None, span: int = 1, failures: int = 0) -> None:
        if span:
            self.open[line] = False
        text = self.lines[line] if text is None else text
        self.pieces.append(
            SheetPiece(line, text, min(rank, DETAIL) if LOCATOR in text else rank, span, failures)
        )

    def drop(self, start: int, stop: int) -> None:
        stop = min(stop, len(self.open))
        self.open[start:stop] = [False] * (stop - start)

    def note(self, text: str, rank: int = KEY) -> None:
        self.pieces.append(SheetPiece(0, f"[{text}]", rank, span=0))

    def excerpt(self, room: int, *, strict: bool) -> Shortened:
        """The best `room` characters. Unless `strict`, failures and their details come on top of that."""
        whole = sum(len(piece.text) for piece in self.pieces) + sum(map(len, compress(self.lines, self.open)))
        longest = room if whole <= room else max(LONGEST_LINE, room // len(self.lines) // 2)
        overhead = 1 if whole <= room else _GAP_COST
        chosen = []
        for piece in self._by_importance():
            if piece.rank <= DETAIL and not strict:
                chosen.append(piece)
                continue
            # A piece that stands for several lines or failures is kept whole or not at all.
            if len(piece.text) > _NEVER_CLIPPED and piece.span == 1 and piece.failures <= 1:
                length = room if piece.rank <= DETAIL else longest * (4 if piece.rank == KEY else 1)
                if len(piece.text) > min(length, room):
                    length = max(min(length, room // 2), _NEVER_CLIPPED)
                piece = piece._replace(text=clip(without_base64(piece.text), length))
            room -= len(piece.text) + overhead
            # Nothing may follow a piece that does not fit, which could be the heading of the next.
            if room < 0:
                break
            chosen.append(piece)
        lost = sum(piece.failures for piece in self.pieces) - sum(piece.failures for piece in chosen)
        return Shortened("\n".join(self._with_gaps(chosen)), lost)

    def _by_importance(self) -> Iterator[SheetPiece]:
        """The closing summary, then failures in their order, then each other rank from both ends inwards."""
        last = self.last

        def order(piece: SheetPiece) -> tuple[int, int]:
            line = piece.line
            if line == last and len(piece.text) < 100 and piece.text[:1] not in "+- ":
                return FAILURE, -1
            if piece.rank == DETAIL and piece.failures:
                return FAILURE, last + line
            return piece.rank, line if piece.rank <= DETAIL else min(line, last - line)

        ranked = sorted(self.pieces, key=order)
        split = bisect_left(ranked, (ORDINARY, 0), key=order)
        yield from ranked[:split]
        for line in sorted(self.remaining(), key=lambda line: min(line, last - line)):
            yield SheetPiece(line, self.lines[line], ORDINARY)
        yield from ranked[split:]

    def _with_gaps(self, pieces: list[SheetPiece]) -> Iterator[str]:
        position = 0
        for piece in sorted(pieces, key=lambda piece: (piece.line, piece.span)):
            if piece.line > position:
                yield self._gap(position, piece.line)
            yield piece.text
            position = max(position, piece.line + piece.span)
        if position < len(self.lines):
            yield self._gap(position, len(self.lines))

    def _gap(self, start: int, stop: int) -> str:
        if stop - start > _SHORT_GAP:
            return f"[… lines {start + 1}-{stop}]"
        return "…" if "".join(self.lines[start:stop]).strip() else ""
