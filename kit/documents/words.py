"""Whole words: what belongs to a word, and a text as its words and symbols."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from kit.documents.folding import BEGINS_WORD, fold_character, is_accent, role
from kit.documents.offsets import CHUNK, code_points

if TYPE_CHECKING:
    from numpy.typing import NDArray

BLANK, LETTER, SYMBOL, UNSEEN = range(4)
"""A digit is a LETTER. A character of a script with no spaces between words is a SYMBOL."""
LINE_END_HYPHEN = re.compile(r"[-\u2010\ufffe](?<=[^\W\d_].)(?: *+\r?\n[ \t]*+|(?<=\ufffe))(?=[^\W\d_])")
"""In wrapped text it may part a word, as in manu-facturing, or join two, as in long-term."""


@lru_cache(maxsize=1 << 16)
def kind_of_character(char: str) -> int:
    plain = fold_character(char)
    if not plain.strip():
        return BLANK if plain else UNSEEN
    return LETTER if role(plain[0]) & BEGINS_WORD else SYMBOL


def plain_token(token: str) -> str:
    """A word or symbol without its letter case, accents and style."""
    return token.lower() if token.isascii() and token.isalnum() else "".join(map(fold_character, token))


def is_unspaced(token: str) -> bool:
    """Whether it is a character of a script such as Chinese, where any one may start or end a word."""
    return token.isalpha() and kind_of_character(token[0]) == SYMBOL


def stands_whole(text: str, start: int, end: int) -> bool:
    """Whether no letter or digit touches `text[start:end]`."""
    opens = is_unspaced(text[start]) or not _is_letter(text, range(start - 1, -1, -1))
    return opens and (is_unspaced(text[end - 1]) or not _is_letter(text, range(end, len(text))))


def _is_letter(text: str, places: range) -> bool:
    for place in places:
        if (kind := kind_of_character(text[place])) != UNSEEN:
            return kind == LETTER
    return False


def end_of_token(text: str, start: int) -> int:
    """Where the word or symbol that opens at `start` ends."""
    end = start + 1
    for place in range(end, len(text) if kind_of_character(text[start]) == LETTER else end):
        if (kind := kind_of_character(text[place])) == LETTER or is_accent(text[place]):
            end = place + 1
        elif kind != UNSEEN:
            break
    return end


def token_spans(text: str) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any], NDArray[Any]]:
    """Each token's start and end, whether it is a word, and whether it touches the token before it.

    A token is a run of letters and digits, or any other one visible character.
    """
    import numpy as np

    ascii_kinds = np.array([kind_of_character(chr(code)) for code in range(128)], np.uint8)
    kinds = np.zeros(len(text), np.uint8)
    for at in range(0, len(text), CHUNK):
        codes = code_points(text[at : at + CHUNK])
        kinds[at : at + CHUNK] = ascii_kinds.take(codes, mode="clip")
        wide = np.flatnonzero(codes > 127)
        distinct, which = np.unique(codes[wide], return_inverse=True)
        kinds[at + wide] = np.array([kind_of_character(chr(code)) for code in distinct.tolist()], int)[which]
    places = np.arange(len(text), dtype=np.int32)[kinds != UNSEEN] if UNSEEN in kinds else None
    kinds = np.pad(kinds[kinds != UNSEEN], 1)
    before, here, after = kinds[:-2], kinds[1:-1], kinds[2:]

    def edges(beside: NDArray[Any]) -> NDArray[Any]:
        return np.flatnonzero((here == SYMBOL) | ((here == LETTER) & (beside != LETTER))).astype(np.int32)

    firsts, lasts = edges(before), edges(after)
    starts, ends = (firsts, lasts + 1) if places is None else (places[firsts], places[lasts] + 1)
    return starts, ends, here[firsts] == LETTER, before[firsts] != BLANK
