"""Building one file's word index: every token's places, in one block of bytes."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kit.documents import Text
from kit.documents.enclosures import blanked
from kit.documents.furniture import page_furniture
from kit.documents.offsets import CHUNK
from kit.documents.sentences import LONGEST_SENTENCE, sentences_at
from kit.documents.words import LINE_END_HYPHEN, plain_token, token_spans

# Raise this whenever the same text would give another index.
FORMAT = 3
# A token's flags.
IS_WORD, AFTER_WORD, BEFORE_WORD = 1, 2, 4
# A word that a hyphen parts at a line end is also listed whole, under this mark. It covers three tokens.
REJOINED, REJOINED_TOKENS = "\x01", 3
# Markdown's marks, which a reader does not see.
_EMPHASIS = re.compile(r"[*`]|(?<![^\W_])_|_(?![^\W_])")

NUMBER = np.dtype("<i4")
Numbers = NDArray[Any]


class _TokenTable(NamedTuple):
    """By place. Page numbers and running headers follow the `body`, so that a phrase runs on over them."""

    starts: Numbers
    ends: Numbers
    flags: Numbers
    body: int
    openings: Numbers
    """Each of those lines opens with an empty token, which no phrase can cross."""


def build(content: Text, unread: str) -> bytes:
    """A line of JSON that says where each part lies, then the parts. A place is a token's number."""
    parts, has_rejoined = _parts(content)
    bounds, at = {}, 0
    for name, part in parts.items():
        bounds[name] = at, part.nbytes
        at += part.nbytes
    words = int(np.count_nonzero(parts["flags"] & IS_WORD))
    header = {"unread": unread, "words": words, "rejoined": has_rejoined, "parts": bounds}
    return b"".join([json.dumps(header).encode(), b"\n", *(part.data for part in parts.values())])


def _parts(content: Text) -> tuple[dict[str, Numbers], bool]:
    """Memory bounds the size of file that can be indexed, so each large thing goes once it has served."""
    furniture = page_furniture(content)
    breaks = np.fromiter(_sentence_ends(content, furniture), NUMBER)
    text = _EMPHASIS.sub(" ", content.text) if content.kind == "markdown" else content.text
    starts, ends, flags, body, openings = _token_table(text, furniture)
    opens = np.zeros(len(starts) + 1, bool)
    opens[[0, -1]] = opens[starts[:body].searchsorted(breaks)] = opens[openings] = True
    sentences = np.flatnonzero(opens).astype(NUMBER)
    is_wrapped = content.kind not in ("html", "docx", "xlsx")
    parted = _parted_words(text if is_wrapped else "", starts[:body], flags)
    vocabulary, entry_bounds, entries = _vocabulary(text, starts, ends, parted)
    del text, ends
    place_bounds = np.append(0, np.bincount(entries, minlength=len(entry_bounds) - 1)).cumsum(dtype=NUMBER)
    places = entries.argsort(kind="stable").astype(NUMBER)
    del entries
    rejoined = places >= len(starts)
    places[rejoined] = parted[places[rejoined] - len(starts)]
    numbers = {"entry_bounds": entry_bounds, "place_bounds": place_bounds, "places": places}
    numbers |= {"starts": starts, "sentences": sentences}
    parts = {name: part.astype(NUMBER, copy=False) for name, part in numbers.items()}
    return parts | {"flags": flags, "vocabulary": np.frombuffer(vocabulary, np.uint8)}, bool(len(parted))


def _token_table(text: str, furniture: dict[int, int]) -> _TokenTable:
    starts, ends, is_word, touches = token_spans(text)
    flags = is_word.astype(np.uint8)
    flags[1:] |= (is_word[:-1] & touches[1:]) * np.uint8(AFTER_WORD)
    flags[:-1] |= (is_word[1:] & touches[1:]) * np.uint8(BEFORE_WORD)
    bounds = starts.searchsorted(np.array(sorted(furniture.items()), NUMBER)).tolist()
    lines = [range(first, stop) for first, stop in bounds if first < stop]
    aside = np.fromiter((token for line in lines for token in (line.start, *line)), NUMBER)
    starts, ends, flags = (np.append(np.delete(part, aside), part[aside]) for part in (starts, ends, flags))
    body = len(starts) - len(aside)
    openings = body + np.cumsum([0, *(len(line) + 1 for line in lines)])[:-1]
    ends[openings], flags[openings] = starts[openings], 0
    return _TokenTable(starts, ends, flags, body, openings)


def _parted_words(text: str, starts: Numbers, flags: Numbers) -> Numbers:
    """The place of the first half of each word that has a hyphen at a line end."""
    hyphens = np.fromiter((found.start() for found in LINE_END_HYPHEN.finditer(text)), NUMBER)
    places = starts.searchsorted(hyphens)
    places = places[places < len(starts) - 1]
    in_body = (starts[places] == hyphens[: len(places)]) & (flags[places + 1] & IS_WORD > 0)
    return np.asarray(places[in_body] - 1)


def _sentence_ends(content: Text, furniture: dict[int, int]) -> Iterator[int]:
    """A stretch at a time, since the sentences of a whole long file would take much memory."""
    body = replace(content, text=blanked(content.text, sorted(furniture.items())))
    start, size = 0, len(body.text)
    while start < size:
        end = body.text.find("\n", start + CHUNK) + 1 or size
        around = sentences_at(body, max(0, start - LONGEST_SENTENCE), min(size, end + LONGEST_SENTENCE))
        yield from (sentence.end for sentence in around if start < sentence.end <= end)
        start = end


def _vocabulary(text: str, starts: Numbers, ends: Numbers, parted: Numbers) -> tuple[bytes, Numbers, Numbers]:
    """The sorted entries as one text, their bounds in it, and the entry of each token and parted word."""
    numbering: dict[str, int] = {}

    def number_of(plain: str) -> int:
        return numbering.setdefault(plain, len(numbering))

    def plain_at(place: int) -> str:
        return plain_token(text[starts[place] : ends[place]])

    numbers = np.empty(len(starts) + len(parted), NUMBER)
    # Spellings are kept for one chunk only, since there may be as many of them as there are entries.
    for at in range(0, len(starts), CHUNK):
        spans = zip(starts[at : at + CHUNK].tolist(), ends[at : at + CHUNK].tolist(), strict=True)
        spellings = [text[start:end] for start, end in spans]
        by_spelling = {spelling: number_of(plain_token(spelling)) for spelling in dict.fromkeys(spellings)}
        numbers[at : at + len(spellings)] = list(map(by_spelling.__getitem__, spellings))
    numbers[len(starts) :] = [number_of(plain_at(at) + plain_at(at + 2) + REJOINED) for at in parted.tolist()]
    plain = sorted(numbering)
    entry_of = np.fromiter(map(numbering.__getitem__, plain), NUMBER).argsort()
    numbering.clear()
    bounds = np.fromiter(chain([0], (len(word.encode()) for word in plain)), NUMBER).cumsum(dtype=NUMBER)
    vocabulary = "".join(plain).encode()
    del plain
    return vocabulary, bounds, entry_of.astype(np.min_scalar_type(len(entry_of)))[numbers]
