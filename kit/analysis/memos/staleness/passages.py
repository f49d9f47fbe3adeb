"""Finding what a later file says in place of a sentence, however it was reworded or moved."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple
from weakref import WeakKeyDictionary

from kit.analysis.figures.places import FileFigures
from kit.documents import Text, fold
from kit.documents.dates import MONTH
from kit.documents.sentences import Sentence, find_sentences

STEM = 5
CANDIDATES = 30
# A writer may part one sentence into so many.
PARTS = 3
_WORD = re.compile(r"[^\W\d_]{2,}")
_CALENDAR = re.compile(rf"(?i)\b(?:{MONTH}(?=\.? \d)|first|second|third|fourth)\b")


def terms(text: str) -> frozenset[str]:
    """The stems of its words. Figures and dates are left out, since every report changes those."""
    return frozenset(word[:STEM].removesuffix("s") for word in _WORD.findall(fold(_CALENDAR.sub("", text))))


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
        self._terms = [terms(sentence.text) for sentence in self._sentences]
        self._holders: dict[str, list[int]] = defaultdict(list)
        for number, own in enumerate(self._terms):
            for term in own:
                self._holders[term].append(number)

    def like(self, text: str) -> list[Resemblance]:
        """The likest first."""
        wanted, shared = terms(text), Counter[int]()
        for term in sorted(wanted):
            shared.update(dict.fromkeys(self._holders.get(term, ()), round(100 * self._weight({term}))))
        total, found = self._weight(wanted), []
        for number, _ in shared.most_common(CANDIDATES):
            own = self._terms[number]
            likeness = 2 * self._weight(wanted & own) / (total + self._weight(own))
            covered = max(self._weight(wanted & near) for near in self._runs_with(number)) / total
            found.append(Resemblance(self._sentences[number], likeness, covered))
        return sorted(found, key=lambda one: -one.likeness)

    def _runs_with(self, number: int) -> Iterator[frozenset[str]]:
        for first in range(max(0, number - PARTS + 1), number + 1):
            yield frozenset().union(*self._terms[first : first + PARTS])

    def _weight(self, words: frozenset[str] | set[str]) -> float:
        size = len(self._sentences) + 1
        return math.fsum(math.log(1 + size / (1 + len(self._holders.get(word, ())))) for word in words)


_indexes: WeakKeyDictionary[FileFigures, SentenceIndex] = WeakKeyDictionary()


def index_of(file: FileFigures) -> SentenceIndex:
    if file not in _indexes:
        _indexes[file] = SentenceIndex(file.document.content)
    return _indexes[file]
