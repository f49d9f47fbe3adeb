"""Bytes to characters, keeping each character's place in the bytes."""

import codecs
import re
from typing import NamedTuple

from kit.documents.offsets import CHUNK, OffsetMap, code_points

# Those that the detector may choose. In each, a character has bytes of its own.
_ENCODINGS = (
    "utf-8 utf-8-sig utf-16 utf-16-le utf-16-be cp1250 cp1251 cp1252 cp1253 cp1254 cp1255 cp1256 cp1257 "
    "cp874 koi8-u iso8859-2 iso8859-7 iso8859-15 cp932 euc-jp cp949 gb18030 big5hkscs"
)
_UNDECODABLE = re.compile("[\ud800-\udfff]")


class Decoded(NamedTuple):
    """A file's characters, with every line end as a newline, and the bytes of each."""

    characters: str
    encoding: str
    to_bytes: OffsetMap


def decode_text(data: bytes) -> str:
    """The text of a user's file, in whatever encoding it was saved, without its byte-order mark."""
    return data.decode(detect_encoding(data), "replace").removeprefix("\ufeff")


def decode_lines(data: bytes) -> str:
    """`decode_text`, with every line end as a newline."""
    return decode_text(data).replace("\r\n", "\n").replace("\r", "\n")


def detect_encoding(data: bytes) -> str:
    """The Python codec for `data`. It leaves a byte-order mark in place, as U+FEFF."""
    from chardet import detect

    found = detect(data, max_bytes=len(data) + 1, compat_names=False, include_encodings=_ENCODINGS.split())
    name = codecs.lookup(found["encoding"] or "utf-8").name.removesuffix("-sig")
    return name if name != "utf-16" else "utf-16-be" if data.startswith(codecs.BOM_BE) else "utf-16-le"


def decode_source(data: bytes, encoding: str | None = None) -> Decoded:
    """Decode `data`. What cannot be decoded becomes U+FFFD and keeps its place."""
    if data.isascii() and b"\r" not in data and b"\0" not in data[:2]:
        to_bytes = OffsetMap()
        to_bytes.add_run(len(data), 0)
        return Decoded(data.decode("ascii"), "utf-8", to_bytes)

    encoding = encoding or detect_encoding(data)
    errors = "surrogatepass" if encoding.startswith("utf-16") else "surrogateescape"
    characters = codecs.getincrementaldecoder(encoding)(errors).decode(data, errors == "surrogateescape")
    to_bytes = OffsetMap()
    parts = []
    start = 1 if characters.startswith("\ufeff") else 0
    origin = len(characters[:start].encode(encoding))
    while start < len(characters):
        stop = start + CHUNK + characters.startswith("\r\n", start + CHUNK - 1)
        parts.append(_map_chunk(characters[start:stop], encoding, errors, to_bytes, origin))
        start, origin = stop, to_bytes.end(to_bytes.length - 1)
    del characters
    return Decoded("".join(parts), encoding, to_bytes)


def _map_chunk(chunk: str, encoding: str, errors: str, to_bytes: OffsetMap, origin: int) -> str:
    """Add the chunk's characters to the map, and return them with their line ends made newlines."""
    import numpy as np

    unit = len(" ".encode(encoding))
    if chunk.isascii() and "\r" not in chunk:
        to_bytes.add_run(len(chunk), origin, unit)
        return chunk

    codes = code_points(chunk)
    widths = np.full(len(codes), unit, np.uint8)
    wide = np.flatnonzero(codes > 127)
    distinct, which = np.unique(codes[wide], return_inverse=True)
    alphabet = "".join(map(chr, distinct.tolist()))
    widths[wide] = np.array([len(char.encode(encoding, errors)) for char in alphabet], np.uint8)[which]
    if "\r" in chunk:
        pairs = np.flatnonzero((codes[:-1] == 13) & (codes[1:] == 10))
        widths[pairs] += unit
        widths = np.delete(widths, pairs + 1)
        chunk = chunk.replace("\r\n", "\n").replace("\r", "\n")
    to_bytes.add_each(np.cumsum(widths, dtype=np.uint32) - widths + origin, widths)
    return _UNDECODABLE.sub("\ufffd", chunk) if _UNDECODABLE.search(alphabet) else chunk
