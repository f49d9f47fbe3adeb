"""Finding a few kinds of tag in HTML without tokenizing all of it. The markup need not be well-formed."""

import re
import sys
from collections.abc import Iterator

import stringzilla
from turbohtml import unescape

from kit.documents.text import Text

PREFIX = r"(?:[\w.-]++:)?+"
_ATTRIBUTE = re.compile(r"""([^\s=<>"'/]++)(?:\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|([^\s>]*+)))?""")
_TAG = re.compile("<[^<>]*+>")
_INERT = r"!--.*?(?:-->|\Z)|script\b[^<>]*+(?<!/)>.*?(?:</script|\Z)"


class Tags:
    """The start and end tags whose names match a pattern, outside comments and scripts."""

    def __init__(self, names: str) -> None:
        self._pattern = re.compile(rf"<(?:(/?+)({names})(?![\w:.-])([^<>]*+)>|{_INERT})", re.I | re.S)

    def scan(self, source: str, start: int = 0, stop: int = sys.maxsize) -> Iterator[re.Match[str]]:
        """Each match's groups are the slash of an end tag, the name, and what follows the name."""
        return (tag for tag in self._pattern.finditer(source, start, stop) if tag.lastindex)


def mentions(source: str, word: str) -> bool:
    """A very quick look for `word`, in lower case, in capitals or with one capital."""
    return any(stringzilla.contains(source, spelling) for spelling in (word, word.upper(), word.title()))


def attributes(written: str) -> dict[str, str]:
    """By lower-case name, as a browser saves them."""
    return {name.lower(): a or b or c for name, a, b, c in _ATTRIBUTE.findall(written)}


def content(markup: str) -> str:
    """The characters of a short stretch of markup."""
    if "<" in markup or "&" in markup:
        markup = unescape(_TAG.sub("", markup))
    return markup.strip()


def visible_span(text: Text, start: int, end: int) -> tuple[int, int]:
    """The stretch of `text` that came from these source characters, without blanks at its ends."""
    first, last = text.to_source.starting_before(start), text.to_source.starting_before(end)
    piece = text.text[first:last]
    first += len(piece) - len(piece.lstrip())
    return first, first + len(piece.strip())
