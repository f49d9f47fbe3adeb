"""Undoes mail's encodings, keeping each byte's and each character's place in the file."""

import binascii
import codecs
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kit.documents.encoding import decode_source
from kit.documents.offsets import OffsetMap

_ESCAPE = re.compile(rb"=(?:([0-9A-Fa-f]{2})|[ \t]*+(?:\r?\n|\Z))")
_BASE64 = np.frombuffer(b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/", np.uint8)
# Mail programs read each of these names as a wider set. With None, the bytes decide.
_READ_AS = {"ascii": None, "utf-16": None, "iso8859-1": "cp1252", "gb2312": "gb18030", "gbk": "gb18030"}
_READ_AS |= {"euc_kr": "cp949", "shift_jis": "cp932"}
# In the other charsets, such as ISO-2022-JP, a character has no bytes of its own.
_STATELESS = re.compile(r"utf-8|utf-16-.e|iso8859-\d+|cp\d+|koi8-.|mac-\w+|euc_jp|gb18030|big5\w*|tis-620")


class PlacedBytes(NamedTuple):
    """Decoded bytes, and where each starts and ends in the file."""

    content: bytes
    starts: NDArray[Any]
    ends: NDArray[Any]


class DecodedPiece(NamedTuple):
    """Characters, and where each starts and ends in the file."""

    characters: str
    starts: NDArray[Any]
    ends: NDArray[Any]


def unpack(written: bytes, start: int, transfer: str) -> PlacedBytes:
    """Raises ValueError for an encoding that is unknown or damaged."""
    places = np.arange(start, start + len(written), dtype=np.uint32)
    if transfer == "base64":
        return _from_base64(written, places)
    if transfer == "quoted-printable":
        return _from_quoted_printable(written, places)
    if transfer not in ("", "7bit", "8bit", "binary"):
        raise ValueError(transfer)
    return PlacedBytes(written, places, places + 1)


def _from_base64(written: bytes, places: NDArray[Any]) -> PlacedBytes:
    codes = np.frombuffer(written.partition(b"=")[0], np.uint8)
    digits = np.flatnonzero(np.isin(codes, _BASE64))
    digits = digits[: len(digits) - (len(digits) % 4 == 1)]
    if written.partition(b"=")[2].strip(b"= \t\r\n"):
        raise ValueError("More follows the padding.")
    content = binascii.a2b_base64(codes[digits].tobytes() + b"==")
    # Each byte's bits lie in two digits, and it may share one with each neighbour.
    first = np.arange(len(content)) * 4 // 3
    return PlacedBytes(content, places[digits[first]], places[digits[first + 1]] + 1)


def _from_quoted_printable(written: bytes, places: NDArray[Any]) -> PlacedBytes:
    codes, ends, kept = np.frombuffer(written, np.uint8).copy(), places + 1, np.ones(len(written), bool)
    for escape in _ESCAPE.finditer(written):
        at, end = escape.span()
        kept[at:end] = False
        if escape[1]:
            codes[at], ends[at], kept[at] = int(escape[1], 16), ends[end - 1], True
    return PlacedBytes(codes[kept].tobytes(), places[kept], ends[kept])


def decode(parts: Sequence[PlacedBytes], charset: str | None) -> DecodedPiece:
    """The characters of `parts` taken together. Raises ValueError for a charset that cannot be mapped."""
    try:
        name = codecs.lookup(charset or "ascii").name
    except LookupError:
        name = "ascii"
    encoding = _READ_AS.get(name, name)
    if encoding and not _STATELESS.fullmatch(encoding):
        raise ValueError(charset)
    characters, _, to_bytes = decode_source(b"".join(part.content for part in parts), encoding)
    first, after = _ranges(to_bytes)
    starts, ends = (np.concatenate([part[side] for part in parts]) for side in (1, 2))
    return DecodedPiece(characters, starts[first], ends[np.minimum(after, len(ends)) - 1])


def _ranges(mapping: OffsetMap) -> tuple[NDArray[Any], NDArray[Any]]:
    runs = (mapping.firsts, mapping.origins, mapping.widths)
    counts = np.diff([*mapping.firsts, mapping.length])
    firsts, origins, widths = (np.repeat(np.array(numbers, np.int64), counts) for numbers in runs)
    starts = origins + (np.arange(mapping.length) - firsts) * widths
    return starts, starts + widths


def added(characters: str, place: int) -> DecodedPiece:
    """Characters that the file does not have, such as a tag around a part, all at one byte."""
    starts = np.full(len(characters), place, np.uint32)
    return DecodedPiece(characters, starts, starts + 1)


def escaped(piece: DecodedPiece) -> DecodedPiece:
    """Plain text as HTML."""
    counts = np.ones(len(piece.characters), np.intp)
    counts[[sign.start() for sign in re.finditer("[<&]", piece.characters)]] = len("&#38;")
    characters = piece.characters.replace("&", "&#38;").replace("<", "&#60;")
    return DecodedPiece(characters, np.repeat(piece.starts, counts), np.repeat(piece.ends, counts))
