"""Results whose body is a text."""

from abc import abstractmethod
from typing import Any

from kit.display.formats import count
from kit.display.result import Result

CHARACTERS_PER_ROW = 150


class LongText(Result):
    """A result whose body is a text, of which a notebook shows the start. A slice counts characters."""

    # Slicing alone would make Python take it for a sequence of characters.
    __iter__ = None

    @property
    @abstractmethod
    def text(self) -> str:
        """All of it."""

    def __getitem__(self, span: slice) -> "TextPart":
        if not isinstance(span, slice) or span.step not in (None, 1):
            raise TypeError("Give a range of characters, such as [3000:6000], or use .text.")
        start, end, _ = span.indices(len(self.text))
        which = f"Characters {start:,} to {max(start, end):,} of {len(self.text):,}"
        return TextPart(self.text[span], which, self)

    def where(self, words: str, /) -> "TextPart":
        """Only the lines that contain `words`, in any letter case. A paragraph or table row is one line."""
        lines = [line for line in self.text.splitlines() if line.strip()]
        kept = [line for line in lines if words.casefold() in " ".join(line.split()).casefold()]
        return TextPart("\n\n".join(kept), f"{len(kept):,} of {count(len(lines), 'line')}", self)

    def _text_body(self, limit: int | None) -> str:
        return self.text[: limit and limit * CHARACTERS_PER_ROW]

    def _notes(self, limit: int | None) -> list[str]:
        shown, total = len(LongText._text_body(self, limit)), len(self.text)
        cut = (
            f"Showing {shown:,} of {total:,} characters. To see them all, use .all(), or --all with %kit. "
            f'For some, use [{shown}:{2 * shown}] or .where("words").'
        )
        return [cut] if shown < total else []


class TextPart(LongText):
    """Some of a longer text, with the notes of the whole."""

    def __init__(self, text: str, which: str, whole: LongText) -> None:
        self._text, self._which, self._whole = text, which, whole
        self._uncut = whole._uncut

    @property
    def text(self) -> str:
        return self._text

    def to_json(self) -> Any:
        return {"part": self._title(), "text": self.text, "notes": self._notes(None)}

    def _title(self) -> str:
        return f"{self._which} from: {self._whole._title()}"

    def _notes(self, limit: int | None) -> list[str]:
        return [*self._whole._all_notes(None), *super()._notes(limit)]
