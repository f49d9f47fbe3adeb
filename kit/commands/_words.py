"""Splitting a typed line into words, as an analyst means it rather than as a shell would.

A quote mark groups only at the start of a word or an option's value, so NVIDIA's is one word. A backslash
is itself, so Windows paths survive. A JSON object is one word. A comment starts only where a word would, so
a locator keeps its #bytes=.
"""

import json
import re
from contextlib import suppress
from typing import NamedTuple

from kit.errors import InputError

_QUOTED = re.compile(r"""(--[\w-]+=)?(?:"(.*?)"|'(.*?)'|“(.*?)”)(?=\s|$|#\s)""", re.DOTALL)
_BARE = re.compile(r"\S+")
# "#1" is a rank or a number.
_COMMENT = re.compile(r"#(?!\d)")


class TypedWord(NamedTuple):
    text: str
    quoted: bool


def split_words(line: str) -> list[TypedWord]:
    words = []
    position = 0
    while (bare := _BARE.search(line, position)) and not _COMMENT.match(bare[0]):
        word, position = _word_at(line, bare)
        words.append(word)
    return words


def _word_at(line: str, bare: re.Match[str]) -> tuple[TypedWord, int]:
    start = bare.start()
    if quoted := _QUOTED.match(line, start):
        return TypedWord("".join(filter(None, quoted.groups())), True), quoted.end()
    if line[start] == "{":
        with suppress(ValueError, RecursionError):
            end = json.JSONDecoder().raw_decode(line, start)[1]
            return TypedWord(line[start:end], True), end
    if line[start] == '"' and '"' not in line[start + 1 :]:
        raise InputError(f"The quotation that starts at {bare[0]} is not closed. Add the closing mark.")
    return TypedWord(bare[0], False), bare.end()
