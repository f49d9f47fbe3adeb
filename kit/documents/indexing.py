"""Builds the search index: `fold` of a whole document, with each byte's origin, at array speed."""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kit.documents.folding import blank_leaders, fold_character, role
from kit.documents.offsets import CHUNK, code_points, offsets
from kit.documents.search import FoldedIndex
from kit.errors import UnreadableError

# A run of blanks or dashes cannot be cut into chunks, so its length bounds memory.
MAX_BLANK_RUN = 10_000_000

_SPACE, _DASH, _DROPPED, _LONGER = ord(" "), ord("-"), 0, 255
_ASCII_FOLDS = bytes(ord(fold_character(chr(code)) or "\0") for code in range(128)).ljust(256, b"\0")
_ASCII_ROLES = np.array([role(chr(code)) if code < 128 else 0 for code in range(256)], np.uint8)
_SOLID = re.compile(r"[^\s\-\x00-\x1f]")
_WRAPPED_WORD = re.compile(r"[-\xad\u2010\ufffe](?<=[^\W\d_].)(?: *+\n[ \t]*+|(?<=\ufffe))(?=[^\W\d_])")


def build_index(text: str, *, wrapped: bool) -> FoldedIndex:
    """Index `text`. If it is `wrapped`, a hyphen at a line end may or may not belong to its word."""
    index = FoldedIndex()
    text = blank_leaders(text)
    hyphens = offsets(match.start() for match in (_WRAPPED_WORD.finditer(text) if wrapped else ()))
    if hyphens:
        text = _WRAPPED_WORD.sub(lambda match: "\0" * len(match[0]), text)
    parts = []
    start = 0
    while start < len(text):
        # Chunks share one character, so that each gap is judged with both its neighbours in view.
        stop = _next_solid(text, start + CHUNK)
        if stop - start > MAX_BLANK_RUN:
            raise UnreadableError(f"The file has over {MAX_BLANK_RUN:,} blanks in a row. Remove its padding.")
        folded, origins = _fold_chunk(text[start : stop + 1])
        count = int(np.searchsorted(origins, stop - start))
        parts.append(folded[:count].tobytes())
        index.to_text.add_each(origins[:count] + start, np.ones(count, np.uint8))
        start = stop
    index.folded = b"".join(parts)
    index.hyphens.extend(map(index.to_text.starting_before, hyphens))
    return index


def _next_solid(text: str, start: int) -> int:
    for match in _SOLID.finditer(text, start):
        if fold_character(match[0])[:1] not in ("", " ", "-"):
            return match.start()
    return len(text)


def _fold_chunk(chunk: str) -> tuple[NDArray[np.uint8], NDArray[Any]]:
    folded, origins, roles = _fold_characters(chunk)
    dash, space = folded == _DASH, folded == _SPACE
    keep = ~space
    keep[1:] &= ~(dash[1:] & dash[:-1])

    edges = np.flatnonzero(space[1:] != space[:-1])
    edges = edges[1:] if space[:1].any() else edges
    before, after = edges[:-1:2], edges[1::2] + 1
    if roles is None:
        counts = _ASCII_ROLES.take(folded.take(before)) >> 2 & _ASCII_ROLES.take(folded.take(after))
    else:
        counts = roles.take(before) >> 2 & roles.take(after)
    keep[before + 1] = counts != 0
    return folded[keep], origins[keep]


def _fold_characters(chunk: str) -> tuple[NDArray[np.uint8], NDArray[Any], NDArray[np.uint8] | None]:
    """Each character's fold as UTF-8, each byte's origin and, unless all is ASCII, each byte's role."""
    codes = code_points(chunk)
    folded = np.frombuffer(bytearray(codes.astype(np.uint8)).translate(_ASCII_FOLDS), np.uint8)
    origins: NDArray[Any] = np.arange(len(codes), dtype=np.int32)
    wide = np.flatnonzero(codes > 127)
    distinct, which = np.unique(codes[wide], return_inverse=True)
    folds = [fold_character(chr(code)) for code in distinct.tolist()]
    sizes = np.array([len(plain.encode()) for plain in folds], np.intp)
    leads = np.array([(plain or "\0").encode()[0] for plain in folds], np.uint8)
    folded[wide] = np.where(sizes > 1, _LONGER, leads)[which]
    if not folded.all():
        shown = folded != _DROPPED
        folded, origins = folded[shown], origins[shown]
    if not (sizes > 1).any():
        return folded, origins, None

    # Make room for the folds of several bytes, and copy them in from one pool.
    which = which[sizes[which] > 1]
    lengths = sizes[which]
    repeats = np.ones(len(folded), np.intp)
    repeats[folded == _LONGER] = lengths
    folded, origins = folded.repeat(repeats), origins.repeat(repeats)
    slots = np.flatnonzero(folded == _LONGER)
    picks = np.arange(len(slots)) + (sizes.cumsum()[which] - lengths.cumsum()).repeat(lengths)
    pool = "".join(folds)
    folded[slots] = np.frombuffer(pool.encode(), np.uint8)[picks]
    roles = _ASCII_ROLES.take(folded)
    roles[slots] = np.array([role(char) for char in pool for _ in char.encode()], np.uint8)[picks]
    return folded, origins, roles
