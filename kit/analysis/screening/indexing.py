"""Building one file's word index: every token's places, in one block of bytes."""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kit.documents import Text
from kit.documents.furniture import page_furniture
from kit.documents.offsets import CHUNK
from kit.documents.sentences import LONGEST_SENTENCE, sentences_at
from kit.documents.words import LINE_END_HYPHEN, plain_token, token_spans

# Raise this whenever the same text would give another index.
FORMAT = 1
# A token's flags.
IS_WORD, AFTER_WORD, BEFORE_WORD = 1, 2, 4
# A word that a hyphen parts at a line end is also listed whole, under this mark. It covers three tokens.
REJOINED, REJOINED_TOKENS = "\x01", 3

Numbers = NDArray[Any]


def build(content: Text) -> bytes:
    """A line of JSON that says where each part lies, then the parts.

    A place counts tokens. Page numbers and running headers come last, so that a phrase runs on over them.
    """
    text, furniture = content.text, page_furniture(content)
    starts, ends, is_word, touches = token_spans(text)
    flags = is_word.astype(np.uint8)
    flags[1:] |= (is_word[:-1] & touches[1:]) * np.uint8(AFTER_WORD)
    flags[:-1] |= (is_word[1:] & touches[1:]) * np.uint8(BEFORE_WORD)

    lines = [range(*starts.searchsorted(line)) for line in sorted(furniture.items())]
    aside = np.fromiter((token for line in lines for token in (line.start, *line)), np.int32)
    order = np.concatenate([np.delete(np.arange(len(starts), dtype=np.int32), aside), aside])
    body = len(order) - len(aside)
    # Each of those lines opens with an empty token, which no phrase can cross.
    openings = body + np.cumsum([0, *(len(line) + 1 for line in lines)])[:-1]
    starts, ends, flags = starts[order], ends[order], flags[order]
    ends[openings], flags[openings] = starts[openings], 0

    breaks = np.fromiter(_sentence_ends(content, furniture), np.int32)
    sentences = np.unique(np.concatenate([[0, len(order)], starts[:body].searchsorted(breaks), openings]))
    wrapped = content.kind not in ("html", "docx", "xlsx")
    hyphens = np.fromiter((found.start() for found in LINE_END_HYPHEN.finditer(text) if wrapped), np.int32)
    parted = starts[:body].searchsorted(hyphens)
    parted = parted[parted < body - 1]
    parted = parted[(starts[parted] == hyphens[: len(parted)]) & (flags[parted + 1] & IS_WORD > 0)] - 1
    parts = {**_postings(text, starts, ends, parted), "starts": starts, "ends": ends, "sentences": sentences}
    return _packed(
        {"words": int(is_word.sum()), "unread": content.unread_reason, "rejoined": bool(len(parted))},
        {
            name: part if isinstance(part, bytes) else part.astype("<i4").tobytes()
            for name, part in parts.items()
        }
        | {"flags": flags.tobytes()},
    )


def _sentence_ends(content: Text, furniture: dict[int, int]) -> Iterator[int]:
    """A stretch at a time, since the sentences of a whole long file would take much memory."""
    pieces, at = [], 0
    for start, end in sorted(furniture.items()):
        pieces += [content.text[at:start], " " * (end - start)]
        at = end
    body = replace(content, text="".join([*pieces, content.text[at:]]))
    start, size = 0, len(body.text)
    while start < size:
        end = body.text.find("\n", start + CHUNK) + 1 or size
        around = sentences_at(body, max(0, start - LONGEST_SENTENCE), min(size, end + LONGEST_SENTENCE))
        yield from (sentence.end for sentence in around if start < sentence.end <= end)
        start = end


def _postings(text: str, starts: Numbers, ends: Numbers, parted: Numbers) -> dict[str, Any]:
    """The sorted vocabulary and all places by entry, each with the bounds of its entries."""
    numbers: dict[str, int] = defaultdict(count().__next__)
    spellings = np.empty(len(starts) + len(parted), np.int32)
    for at in range(0, len(starts), CHUNK):
        spans = zip(starts[at : at + CHUNK].tolist(), ends[at : at + CHUNK].tolist(), strict=True)
        found = [numbers[text[start:end]] for start, end in spans]
        spellings[at : at + len(found)] = found
    plain = [plain_token(spelling) for spelling in numbers]
    spellings[len(starts) :] = len(plain) + np.arange(len(parted))
    plain += [plain[spellings[at]] + plain[spellings[at + 2]] + REJOINED for at in parted.tolist()]

    vocabulary = sorted(set(plain))
    rank = {word: number for number, word in enumerate(vocabulary)}
    entries = np.array([rank[word] for word in plain], np.min_scalar_type(len(rank)))[spellings]
    places = np.concatenate([np.arange(len(starts), dtype=np.int32), parted.astype(np.int32)])
    encoded = [word.encode() for word in vocabulary]
    return {
        "vocabulary": b"".join(encoded),
        "entry_bounds": np.cumsum([0, *map(len, encoded)]),
        "place_bounds": np.concatenate([[0], np.bincount(entries, minlength=len(rank)).cumsum()]),
        "places": places[entries.argsort(kind="stable")],
    }


def _packed(header: dict[str, Any], parts: dict[str, bytes]) -> bytes:
    bounds, at = {}, 0
    for name, part in parts.items():
        bounds[name] = at, len(part)
        at += len(part)
    return b"".join([json.dumps({**header, "parts": bounds}).encode(), b"\n", *parts.values()])
