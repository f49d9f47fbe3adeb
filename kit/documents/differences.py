"""What was added, removed or reworded between two lists of sentences. A move is not a change."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rapidfuzz.distance import Indel

from kit.documents.folding import fold
from kit.documents.sentences import BULLETS, Sentence

_TOKEN = re.compile(r"\w+(?:[.,'’]\w+)*|\S")
_WORD = re.compile(r"\w+(?:[.,']\w+)*")
_FIGURE = re.compile(r"\d[\d.,]*")
# A hyphen may come and go with the line's end.
_TYPESETTING = re.compile(rf"(?<=[^\W\d])-(?=[^\W\d])|[{BULLETS}]")

SIMILAR = 0.5
RARE_WORDS = 8
MAX_SHARERS = 200
CANDIDATES = 8


class Difference(NamedTuple):
    """One side is empty for an addition or a removal."""

    old: tuple[Sentence, ...]
    new: tuple[Sentence, ...]


def find_differences(old: Sequence[Sentence], new: Sequence[Sentence]) -> list[Difference]:
    """In the new document's order, with each removal after the sentence that it used to follow."""
    old_keys, new_keys = ([_TYPESETTING.sub("", fold(s.text)) for s in side] for side in (old, new))
    same = _identical(old_keys, new_keys)
    taken = set(same.values())
    reworded = _reworded(
        {index: _WORD.findall(key) for index, key in enumerate(old_keys) if index not in taken},
        {index: _WORD.findall(key) for index, key in enumerate(new_keys) if index not in same},
    )
    kept = same | reworded
    became = {before: after for after, before in kept.items()}
    placed = [((after, 0), Difference((old[before],), (new[after],))) for after, before in reworded.items()]
    for run in _runs(new, [index for index in range(len(new)) if index not in kept]):
        placed.append(((run[0], 0), Difference((), tuple(new[index] for index in run))))
    place = -1
    for run in _runs(old, [index for index in range(len(old)) if index not in became]):
        place = became.get(run[0] - 1, place)
        placed.append(((place, 1 + run[0]), Difference(tuple(old[index] for index in run), ())))
    return [difference for _, difference in sorted(placed, key=lambda entry: entry[0])]


def _identical(old: Sequence[str], new: Sequence[str]) -> dict[int, int]:
    """New index to old index. A sentence that occurs twice needs two partners."""
    # Sentences that kept their order pair first, so that a repeated one pairs with its own twin.
    pairs = {
        block.b + step: block.a + step
        for block in Indel.opcodes(old, new).as_matching_blocks()
        for step in range(block.size)
        if old[block.a + step] == new[block.b + step]
    }
    unpaired: dict[str, deque[int]] = defaultdict(deque)
    for index in sorted(set(range(len(old))) - set(pairs.values())):
        unpaired[old[index]].append(index)
    for index, key in enumerate(new):
        if index not in pairs and unpaired[key]:
            pairs[index] = unpaired[key].popleft()
    return pairs


def _reworded(old: dict[int, list[str]], new: dict[int, list[str]]) -> dict[int, int]:
    """The most similar pairs first. To stay linear, only sentences that share a rare word are compared."""
    holders: dict[str, list[int]] = defaultdict(list)
    for index, words in old.items():
        for word in dict.fromkeys(words):
            holders[word].append(index)
    drift = max(old, default=1) / max(1, max(new, default=1))
    scored = []
    for index, words in new.items():
        rarest = sorted((holders[word] for word in dict.fromkeys(words) if word in holders), key=len)
        shared = Counter(other for sharers in rarest[:RARE_WORDS] for other in sharers[:MAX_SHARERS])
        likeliest = sorted(shared, key=lambda other: (-shared[other], abs(other - index * drift)))
        for other in likeliest[:CANDIDATES]:
            if (score := _similarity(old[other], words)) >= SIMILAR:
                scored.append((-score, abs(other - index * drift), index, other))
    pairs: dict[int, int] = {}
    taken = set()
    for _, _, index, other in sorted(scored):
        if index not in pairs and other not in taken:
            pairs[index] = other
            taken.add(other)
    return pairs


def _similarity(old: list[str], new: list[str]) -> float:
    """A table row whose every figure has changed is still the same row, if its words are the same."""
    score = Indel.normalized_similarity(old, new)
    old_words, new_words = ([word for word in side if not _FIGURE.fullmatch(word)] for side in (old, new))
    return (1 + score) / 2 if old_words and old_words == new_words else score


def _runs(sentences: Sequence[Sentence], indexes: Sequence[int]) -> list[list[int]]:
    """Neighbours within a paragraph read as one passage."""
    runs: list[list[int]] = []
    for index in indexes:
        if (
            runs
            and runs[-1][-1] == index - 1
            and sentences[index - 1].paragraph == sentences[index].paragraph
        ):
            runs[-1].append(index)
        else:
            runs.append([index])
    return runs


def word_edits(old: str, new: str) -> Iterator[tuple[str, str]]:
    """Both texts in stretches that are "same", "removed" or "added", each with its leading space."""
    old_tokens, new_tokens = list(_TOKEN.finditer(old)), list(_TOKEN.finditer(new))

    def stretch(text: str, tokens: list[re.Match[str]], start: int, end: int) -> str:
        return text[tokens[start - 1].end() if start else 0 : tokens[end - 1].end()] if start < end else ""

    folded = ([fold(token[0]) for token in tokens] for tokens in (old_tokens, new_tokens))
    old_at = new_at = 0
    for block in Indel.opcodes(*folded).as_matching_blocks():
        # One shared word amid a rewrite, such as "the", only makes it harder to read.
        last = block.size == 0 or block.a + block.size == len(old_tokens)
        if (
            block.size == 1
            and not last
            and block.a > old_at
            and block.b > new_at
            and len(old_tokens[block.a][0]) < 4
        ):
            continue
        pieces = (
            ("removed", stretch(old, old_tokens, old_at, block.a)),
            ("added", stretch(new, new_tokens, new_at, block.b)),
            ("same", stretch(new, new_tokens, block.b, block.b + block.size)),
        )
        yield from (piece for piece in pieces if piece[1])
        old_at, new_at = block.a + block.size, block.b + block.size
