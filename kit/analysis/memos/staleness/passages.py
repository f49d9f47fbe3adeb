"""Finding what a later file says in place of a sentence, however it was reworded or moved."""

import math
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Sequence
from threading import Lock
from typing import NamedTuple
from weakref import WeakKeyDictionary

from cachetools import LRUCache, cached

from kit.analysis import stems as stemming
from kit.analysis.figures.places import FileFigures
from kit.documents import Text
from kit.documents.dates import MONTH
from kit.documents.numerals import SCALE_WORDS
from kit.documents.sentences import Sentence, find_sentences
from kit.store.texts import text_key

INDEXES_KEPT = 12
# An ending that the stemmer keeps, must not make two words of one.
STEM = 6
CANDIDATES = 30
# A writer may part one sentence into so many.
PARTS = 3
OPENING = 5
A_PART = 0.4
SUBJECT_USES = 3
GONE_WEIGHT = 2
BOILERPLATE_WEIGHT = 0.2
_NO_WORDS = re.compile(rf"(?i)\b(?:{MONTH}(?=\.? \d)|first|second|third|fourth)\b|\d+")


def terms(text: str) -> frozenset[str]:
    """The stems of its words. Figures and dates are left out, since every report changes those."""
    return frozenset(_in_order(text))


def _in_order(text: str) -> list[str]:
    return [stem[:STEM] for stem in stemming.terms(_NO_WORDS.sub(" ", text)) if stem[1:]]


_SCALES = terms(" ".join([*SCALE_WORDS, "to"]))
_BOILERPLATE = {word[:STEM] for word in stemming.STOP_WORDS} | terms(
    "ability additionally adverse affect business condition continue effect example financial further future "
    "harm however impact including material negative operations result risk significant substantial"
)


class Resemblance(NamedTuple):
    sentence: Sentence
    likeness: float
    """The weight of the words that both have, over that of all their words."""
    covered: float
    """The share of the earlier words, by weight, that this sentence and its neighbours have."""


class SentenceIndex:
    """A word weighs more the fewer sentences have it."""

    def __init__(self, content: Text) -> None:
        self._sentences = find_sentences(content)
        self._texts, self._terms = _with_labels(self._sentences)
        self._sizes: dict[int, float] = {}
        self._holders: dict[str, list[int]] = defaultdict(list)
        for number, own in enumerate(self._terms):
            for term in own:
                self._holders[term].append(number)

    def like(self, text: str, source: "SentenceIndex | None" = None) -> list[Resemblance]:
        """The likest first. `source` is the file that `text` is from."""
        weights = {term: self._weight(term, source) for term in sorted(terms(text))}
        shared: dict[int, float] = defaultdict(float)
        for term, weight in weights.items():
            for number in self._holders.get(term, ()):
                shared[number] += weight
        total, found = sum(weights.values()), []
        for number in sorted(shared, key=lambda number: -shared[number])[:CANDIDATES]:
            near = (n for n in range(number - PARTS + 1, number + PARTS) if n in shared)
            parts = [self._terms[n] for n in near if n == number or shared[n] >= A_PART * self._size(n)]
            covered = sum(weight for term, weight in weights.items() if any(term in part for part in parts))
            likeness = 2 * shared[number] / (total + self._size(number))
            found.append(Resemblance(self._sentences[number], likeness, covered / total))
        return sorted(found, key=lambda one: (-round(one.likeness, 6), one.sentence.start))

    def wording_at(self, offset: int) -> tuple[str, int]:
        """The words by which the sentence there is known, and how many before it have the same."""
        number = max(0, bisect_right(self._sentences, offset, key=lambda sentence: sentence.start) - 1)
        return self._texts[number], self._terms[:number].count(self._terms[number])

    def has_opening_of(self, text: str) -> bool:
        """Whether a sentence has its first words that matter, as when only a list at its end differs."""
        opening = [stem for stem in dict.fromkeys(_in_order(text)) if stem not in _BOILERPLATE][:OPENING]
        holders = [set(self._holders.get(stem, ())) for stem in opening]
        return len(opening) == OPENING and bool(set.intersection(*holders))

    def _size(self, number: int) -> float:
        if number not in self._sizes:
            self._sizes[number] = math.fsum(map(self._weight, self._terms[number]))
        return self._sizes[number]

    def _weight(self, term: str, source: "SentenceIndex | None" = None) -> float:
        count = len(self._holders.get(term, ()))
        weight = math.log(1 + (len(self._sentences) + 1) / (1 + max(count, 1)))
        if term in _BOILERPLATE:
            return weight * BOILERPLATE_WEIGHT
        return weight * (GONE_WEIGHT if source and self.has_left({term}, source) else 1)

    def has_left(self, words: Collection[str], source: "SentenceIndex") -> bool:
        """A word used once may have given way to a synonym. One that was used often was a subject."""
        return any(
            len(source._holders.get(term, ())) >= SUBJECT_USES * max(len(self._holders.get(term, ())), 1)
            for term in words
            if term not in _BOILERPLATE
        )


def _with_labels(sentences: Sequence[Sentence]) -> tuple[list[str], list[frozenset[str]]]:
    """A PDF may put a row's figures on lines of their own, which then go by the words above them."""
    texts, all_terms, labels = [], [], ["", ""]
    for sentence in sentences:
        text, own = sentence.text, terms(sentence.text)
        if own - _SCALES:
            labels = [labels[-1], text]
        else:
            text = " ".join([*labels, "percent" if "%" in text else "amount"])
            own = terms(text)
        texts.append(text)
        all_terms.append(own)
    return texts, all_terms


_in_use = WeakKeyDictionary[FileFigures, SentenceIndex]()


# A check keeps its files' indexes however many they are, or it would build each again for every quote.
@cached(_in_use, key=lambda file: file, lock=Lock())
@cached(LRUCache(INDEXES_KEPT), key=lambda file: text_key(file.document.file), lock=Lock())
def index_of(file: FileFigures) -> SentenceIndex:
    return SentenceIndex(file.document.content)
