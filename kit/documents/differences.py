"""What was added, removed or reworded between two lists of sentences. A move is not a change."""

import re
from bisect import insort
from collections import Counter, defaultdict, deque
from collections.abc import Container, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from rapidfuzz.distance import Indel, LCSseq

from kit.documents.folding import fold
from kit.documents.sentences import BULLETS, Sentence
from kit.stopping import stop_if_abandoned

_TOKEN = re.compile(r"\w+(?:[.,'’]\w+)*|\S")
_WORD = re.compile(r"\w+(?:[.,']\w+)*")
_FIGURE = re.compile(r"\d[\d.,]*")
# A hyphen may come and go with the line's end.
_TYPESETTING = re.compile(rf"(?<=[^\W\d])-(?=[^\W\d])|[{BULLETS}]")

SIMILAR = 0.5
CONTAINED = 0.75
SHORTEST_PART = 5
RARE_WORDS = 8
MAX_SHARERS = 200
CANDIDATES = 8
SHORT_WORD = 3

_Words = dict[int, list[str]]
"""The words of some sentences, by each one's index."""
_Pair = tuple[list[int], list[int]]
"""The indexes of neighbouring old sentences, and of the new ones that they became."""


class Difference(NamedTuple):
    """One side is empty for an addition or a removal."""

    old: tuple[Sentence, ...]
    new: tuple[Sentence, ...]


def find_differences(
    old: Sequence[Sentence], new: Sequence[Sentence], apart: tuple[Container[Sentence], ...] = ((), ())
) -> list[Difference]:
    """In the new document's order, with each removal after the sentence that it used to follow.

    `apart` has sentences of each side that can be rewordings only of one another.
    """
    keys = {text: _TYPESETTING.sub("", fold(text)) for text in {s.text for s in (*old, *new)}}
    old_keys, new_keys = ([keys[sentence.text] for sentence in side] for side in (old, new))
    same = _identical(old_keys, new_keys)
    old_words = _words_left(old, old_keys, set(same.values()), apart[0])
    new_words = _words_left(new, new_keys, same, apart[1])
    pairs = [pair for group in zip(old_words, new_words, strict=True) for pair in _reworded(*group)]
    became = {before: after for after, before in same.items()}
    became |= {index: after[-1] for before, after in pairs for index in before}
    kept = {*same, *(index for _, after in pairs for index in after)}
    # A row of bare figures has no words to go by, so it pairs with the one that follows the same line.
    for index in range(len(old)):
        after = became.get(index - 1, len(new)) + 1
        if index in became or after in kept or after >= len(new):
            continue
        if _FIGURE.sub("0", old_keys[index]) == _FIGURE.sub("0", new_keys[after]):
            pairs.append(([index], [after]))
            became[index] = after
            kept.add(after)
    placed = [
        ((after[0], 0), Difference(tuple(old[i] for i in before), tuple(new[i] for i in after)))
        for before, after in pairs
    ]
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


def _words_left(
    sentences: Sequence[Sentence], keys: Sequence[str], paired: Container[int], apart: Container[Sentence]
) -> tuple[_Words, _Words]:
    """Of the sentences that are not `paired`: first the ordinary ones, then those that are `apart`."""
    groups: tuple[_Words, _Words] = {}, {}
    for index, sentence in enumerate(sentences):
        if index not in paired:
            groups[sentence in apart][index] = _WORD.findall(keys[index])
    return groups


def _reworded(old: _Words, new: _Words) -> list[_Pair]:
    """The most similar pairs first, and then the parts of sentences that were split or joined."""
    candidates = list(_candidates(old, new))
    labels = [{i: _FIGURE.sub("", " ".join(side[i])).split() for i in side} for side in (old, new)]
    scored = []
    for before, after, distance in candidates:
        stop_if_abandoned()
        score = Indel.normalized_similarity(old[before], new[after])
        # A table row whose every figure has changed is still the same row, if its words are the same.
        if labels[0][before] and labels[0][before] == labels[1][after]:
            score += 1
        if score >= SIMILAR:
            scored.append((-score, distance, after, before))
    pairs: list[_Pair] = []
    paired: tuple[dict[int, _Pair], dict[int, _Pair]] = {}, {}
    for _, _, after, before in sorted(scored):
        if before not in paired[0] and after not in paired[1]:
            paired[0][before] = paired[1][after] = ([before], [after])
            pairs.append(paired[0][before])
    parts = [(1, after, before) for before, after, _ in candidates if after not in paired[1]]
    left = {index: words for index, words in old.items() if index not in paired[0]}
    parts += [(0, before, after) for after, before, _ in _candidates(new, left)]
    words = old, new
    shares = (
        (_share(words[side][part], words[1 - side][whole]), side, part, whole) for side, part, whole in parts
    )
    for _, side, part, whole in sorted((entry for entry in shares if entry[0]), reverse=True):
        if part in paired[side]:
            continue
        pair = paired[1 - side].get(whole)
        if pair and part in (pair[side][0] - 1, pair[side][-1] + 1):
            insort(pair[side], part)
        else:
            pair = ([whole], [part]) if side else ([part], [whole])
            pairs.append(pair)
            paired[1 - side].setdefault(whole, pair)
        paired[side][part] = pair
    return pairs


def _candidates(old: _Words, new: _Words) -> Iterator[tuple[int, int, float]]:
    """An old index, a new one and how far apart they are. To stay linear, they must share a rare word."""
    holders: dict[str, list[int]] = defaultdict(list)
    for index, words in old.items():
        for word in dict.fromkeys(words):
            holders[word].append(index)
    drift = max(old, default=1) / max(1, max(new, default=1))
    for index, words in new.items():
        stop_if_abandoned()
        rarest = sorted((holders[word] for word in dict.fromkeys(words) if word in holders), key=len)
        shared = Counter(chain.from_iterable(sharers[:MAX_SHARERS] for sharers in rarest[:RARE_WORDS]))
        least = min(sorted(shared.values())[-CANDIDATES:], default=0)
        place = index * drift
        likeliest = sorted((-n, abs(other - place), other) for other, n in shared.items() if n >= least)
        yield from ((other, index, distance) for _, distance, other in likeliest[:CANDIDATES])


def _share(part: list[str], whole: list[str]) -> float:
    """How much of `part` is in `whole`, in order. It is 0 below `CONTAINED`, or if a figure is new."""
    share = LCSseq.similarity(part, whole) / len(part) if len(part) >= SHORTEST_PART else 0
    return 0 if share < CONTAINED or any(map(_FIGURE.fullmatch, set(part) - set(whole))) else share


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
        is_amid_rewrite = block.a > old_at and block.b > new_at and not last
        if block.size == 1 and is_amid_rewrite and len(old_tokens[block.a][0]) <= SHORT_WORD:
            continue
        pieces = (
            ("removed", stretch(old, old_tokens, old_at, block.a)),
            ("added", stretch(new, new_tokens, new_at, block.b)),
            ("same", stretch(new, new_tokens, block.b, block.b + block.size)),
        )
        yield from (piece for piece in pieces if piece[1])
        old_at, new_at = block.a + block.size, block.b + block.size
