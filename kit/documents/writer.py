"""Puts visible text together from pieces of a source, noting where each came from."""

import re

from kit.documents.offsets import OffsetMap
from kit.documents.text import Text

# What can stand between two pieces. Of several in a row, only the greatest is written.
NOTHING, SPACE, BLOCK, CELL, ROW = range(5)
_SEPARATORS = ("", " ", "\n", "\t", "\n")
_WORDS = re.compile("[^ ]+(?: [^ ]+)*+")


def flatten_blanks(source: str) -> str:
    """`source` with each blank character as a space, and so of the same length."""
    for blank in "\n\t\f\xa0\0":
        source = source.replace(blank, " ")
    return source


class Writer:
    """Takes pieces in source order. A separator's source is all that lies between its neighbours."""

    __slots__ = ("_end", "_map", "_parts", "gap")

    def __init__(self) -> None:
        self.gap = NOTHING
        self._parts: list[str] = []
        self._map = OffsetMap()
        self._end = 0

    def separate(self, gap: int) -> None:
        """Ask for at least this separator before the next piece."""
        if gap > self.gap:
            self.gap = gap

    def copy(self, piece: str, start: int, width: int = 1) -> None:
        """Write `piece`, whose characters each take `width` of the source's from `start`."""
        runs = self._map
        if self.gap:
            if runs.length and start > self._end:
                self._parts.append(_SEPARATORS[self.gap])
                runs.add_run(1, self._end, start - self._end)
            self.gap = NOTHING
        self._parts.append(piece)
        runs.add_run(len(piece), start, width)
        self._end = start + len(piece) * width

    def flow(self, piece: str, start: int) -> None:
        """Write `piece`, whose blanks are all spaces, with each run of them as one separator."""
        if piece[0] == " ":
            self.gap = self.gap or SPACE
        words = piece.strip(" ")
        if "  " in words:
            for run in _WORDS.finditer(piece):
                self.copy(run[0], start + run.start())
                self.gap = SPACE
        elif words:
            self.copy(words, start + piece.index(words[0]))
        else:
            return
        self.gap = SPACE if piece[-1] == " " else NOTHING

    def replace(self, meaning: str, start: int, end: int) -> None:
        """Write what the entity or escape at [start, end) means."""
        for char in meaning:
            self.copy(char, start, end - start)

    def ends_in_digit(self) -> bool:
        """Whether the last thing written is a digit, or a digit and a stop or a comma."""
        return "".join(self._parts[-2:]).rstrip(".,")[-1:].isdigit()

    def finish(self, kind: str) -> Text:
        return Text("".join(self._parts), kind, to_source=self._map)
