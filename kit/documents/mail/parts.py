"""A MIME message's parts and header lines, with their places, which Python's own parser does not keep."""

import re
from collections.abc import Iterator
from contextlib import suppress
from email.message import Message
from email.parser import BytesHeaderParser
from itertools import groupby

from kit.documents.mail.transfer import DecodedPiece, PlacedBytes, decode, unpack

_HEADERS = re.compile(rb"(?:[!-9;-~]++:.*+(?:\n[ \t].*+)*+(?:\n|\Z))*+")
_BLANK_LINE = re.compile(rb"(?:\r?\n)?")
_SHOWN = re.compile(rb"^(?:from|to|cc|date|subject):.*+(?:\n[ \t].*+)*+\n?", re.I | re.M)
_WORD = rb"=\?([\w.:-]++)(?:\*[\w-]*+)?\?([bqBQ])\?([^?\r\n]*+)\?="
# Space between two encoded words is not shown, nor is the line end in a folded header.
_IN_HEADER = re.compile(_WORD + rb"(?:\s++(?==\?))?|\r?\n(?=[ \t])")


class MailPart:
    def __init__(self, data: bytes, start: int, end: int) -> None:
        self.data, self.start, self.end = data, start, end
        self.headers_end = _end_of(_HEADERS, data, start, end)
        self.body = _end_of(_BLANK_LINE, data, self.headers_end, end)
        self.headers: Message = BytesHeaderParser().parsebytes(data[start : self.headers_end])
        self.type = self.headers.get_content_type()
        self.transfer = str(self.headers.get("Content-Transfer-Encoding", "")).strip().lower()

    @property
    def name(self) -> str:
        written = (
            self.headers.get_filename() or str(self.headers.get("Content-Location", self.type))
        ).encode(errors="replace")
        return " ".join("".join(piece.characters for piece in _header(written, 0)).split())

    def children(self) -> Iterator["MailPart"]:
        """A file that was cut short keeps what it has of its last part."""
        if not (boundary := self.headers.get_boundary("").encode(errors="replace")):
            return
        line = re.compile(rb"\n--%b(--)?[ \t\r]*+$" % re.escape(boundary), re.M)
        start = None
        for mark in line.finditer(self.data, self.body - 1, self.end):
            if start is not None:
                end = mark.start() - self.data.endswith(b"\r", 0, mark.start())
                yield MailPart(self.data, start, max(start, end))
            if mark[1]:
                return
            start = min(mark.end() + 1, self.end)
        if start is not None:
            yield MailPart(self.data, start, self.end)

    def content(self) -> DecodedPiece:
        """Raises ValueError if its encoding cannot be read."""
        placed = unpack(self.data[self.body : self.end], self.body, self.transfer)
        return decode([placed], self.headers.get_content_charset())

    def shown_headers(self) -> Iterator[DecodedPiece]:
        """The sender, recipients, date and subject."""
        for line in _SHOWN.finditer(self.data[self.start : self.headers_end]):
            yield from _header(line[0], self.start + line.start())


def _end_of(pattern: re.Pattern[bytes], data: bytes, start: int, end: int) -> int:
    return found.end() if (found := pattern.match(data, start, end)) else start


def _header(line: bytes, start: int) -> Iterator[DecodedPiece]:
    # A character may be split between two words.
    for charset, group in groupby(_words(line, start), key=lambda word: word[0]):
        words = [placed for _, placed in group]
        try:
            yield decode(words, charset)
        except ValueError:
            yield DecodedPiece("\ufffd", words[0].starts[:1], words[-1].ends[-1:])


def _words(line: bytes, start: int) -> Iterator[tuple[str | None, PlacedBytes]]:
    at = 0
    for word in _IN_HEADER.finditer(line):
        if at < word.start():
            yield None, unpack(line[at : word.start()], start + at, "")
        at = word.end()
        if word[3]:
            transfer = "base64" if word[2] in b"bB" else "quoted-printable"
            with suppress(ValueError):
                placed = unpack(word[3].replace(b"_", b" "), start + word.start(3), transfer)
                if placed.content:
                    yield word[1].decode().lower(), placed
    if at < len(line):
        yield None, unpack(line[at:], start + at, "")
