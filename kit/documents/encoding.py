"""Bytes to characters, keeping each character's place in the bytes."""

import codecs
import re
from typing import NamedTuple

from kit.documents.offsets import CHUNK, OffsetMap, code_points

# The detector's names, where Python spells them otherwise or means a narrower set by them.
_PYTHON_CODECS = {
    "big5": "big5hkscs",
    "euc-kr": "cp949",
    "gbk": "gb18030",
    "iso-2022-jp": "utf-8",  # Stateful, so its characters have no byte ranges of their own.
    "shift_jis": "cp932",
    "utf-8-sig": "utf-8",
    "windows-874": "cp874",
}
_UNDECODABLE = re.compile("[\ud800-\udfff]")


class Decoded(NamedTuple):
    """A file's characters, with every line end as a newline, and the bytes of each."""

    characters: str
    encoding: str
    to_bytes: OffsetMap


def decode_text(data: bytes) -> str:
    """The text of a user's file, in whatever encoding it was saved, without its byte-order mark."""
    return data.decode(detect_encoding(data), "replace").removeprefix("\ufeff")


def detect_encoding(data: bytes) -> str:
    """The Python codec for `data`."""
    from turbohtml.detect import Detection, detect

    # Saving a file again leaves its declared charset wrong, so the detector is not shown the declaration.
    undeclared = data[:1024].replace(b"<", b" ") + data[1024:]
    name = (detect(undeclared, Detection(tld="us")).encoding or "utf-8").lower()
    return codecs.lookup(_PYTHON_CODECS.get(name, name)).name


def decode_source(data: bytes) -> Decoded:
    """Decode `data`. What cannot be decoded becomes U+FFFD and keeps its place."""
    if data.isascii() and b"\r" not in data:
        to_bytes = OffsetMap()
        to_bytes.add_run(len(data), 0)
        return Decoded(data.decode("ascii"), "utf-8", to_bytes)

    encoding = detect_encoding(data)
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
