"""The metrics that words name. The phrases are in topics.txt, and the vocabulary adds its own."""

import re
from collections.abc import Iterator
from functools import lru_cache
from importlib.resources import files
from typing import NamedTuple

from kit.analysis.financials.vocabulary import Vocabulary
from kit.analysis.financials.wording import wordings
from kit.analysis.statements import MAIN_KINDS

# "Income (loss)" and "provided by/(used in)" give both signs, and name what either does.
_EITHER_SIGN = (
    r"/?\((?:loss(?:es)?|income|earnings|deficit|benefit|expense|used (?:in|by|for)|provided by)\)/?"
)
_WORD = re.compile(rf"{_EITHER_SIGN}|(?P<word>[a-z]+(?:[&/][a-z]\b)?|&)")
_JOINS_WORDS = re.compile(r"[\s,'’‑-]*")
_CONCEPT_WORD = re.compile(r"[A-Z][a-z]+|[A-Z]+(?![a-z])")

_VAGUE_WORDS = frozenset({"and", "of", "from", "to", "for", "in", "on", "other", "net", "total"})

Phrase = tuple[str, ...]


class Topic(NamedTuple):
    name: str
    traits: frozenset[str] = frozenset()
    stands_for: frozenset[str] = frozenset()
    cues: tuple[str, ...] = ()


class Topics:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self.by_name: dict[str, Topic] = {}
        self._phrases: dict[Phrase, Topic] = {}
        for line in (files(__package__) / "topics.txt").read_text("utf-8").splitlines():
            if not line.startswith("#"):
                head, phrases, others, cues = line.split("|")
                name, *traits = head.split()
                spelled = tuple(" ".join(_phrase(cue)) for cue in cues.split(",") if cue.strip())
                topic = self.by_name[name] = Topic(
                    name, frozenset(traits), frozenset(others.split()), spelled
                )
                self._phrases.update({_phrase(phrase): topic for phrase in phrases.split(",")})
        for metric in vocabulary.metrics.values():
            # A metric that topics.txt lacks is what its label names, or else a vague topic of its own.
            words = tuple(word for word in _phrase(metric.label) if word not in _VAGUE_WORDS)
            own = Topic(metric.name, frozenset({"broad", "unlisted"}), cues=words)
            topic = self.by_name.setdefault(metric.name, self._phrases.get(_phrase(metric.label), own))
            for alias in (metric.label, *metric.aliases):
                self._phrases.setdefault(_phrase(alias), topic)
        self._phrases.pop((), None)
        self._longest = {phrase[0]: len(phrase) for phrase in sorted(self._phrases, key=len)}

    def find(self, lowered: str) -> Iterator[tuple[int, int, Topic]]:
        """Each phrase with its place, the longest where several start together."""
        words = _words(lowered)
        spelled, at = [word for word, _, _ in words], 0
        while at < len(words):
            for stop in range(min(len(words), at + self._longest.get(spelled[at], 0)), at, -1):
                topic = self._phrases.get(tuple(spelled[at:stop]))
                if topic and all(_adjoin(lowered, words[n][2], words[n + 1][1]) for n in range(at, stop - 1)):
                    yield words[at][1], words[stop - 1][2], topic
                    at = stop - 1
                    break
            at += 1

    def of_concept(self, concept: str) -> set[Topic]:
        found = (metric for kind in MAIN_KINDS for metric in self._vocabulary.of_concept(kind, concept))
        return {self.by_name[metric.name] for metric in found} or self.of_label(concept_words(concept))

    def worked_out_from(self, inputs: set[str]) -> list[Topic]:
        """The amounts whose formula has just these inputs, as free cash flow has."""
        formulas = (m for m in self._vocabulary.metrics.values() if m.arithmetic and m.kind != "ratio")
        return [self.by_name[m.name] for m in formulas if m.arithmetic and set(m.arithmetic.labels) == inputs]

    def of_label(self, label: str) -> set[Topic]:
        """The topic that a whole label is."""
        label = re.sub(
            r"\(\w\)|[, ]+net\W*$|\s(?:expenses?|costs?)\W*$(?<!operating expenses)", "", label.lower()
        )
        for phrase in (_phrase(label), _phrase(label.removeprefix("total "))):
            if (topic := self._phrases.get(phrase)) and "broad" not in topic.traits:
                return {topic}
        return set()

    def of_statement_row(self, statement: str, label: str) -> set[Topic]:
        found = (m for wording in wordings(label) for m in self._vocabulary.of_wording(statement, wording))
        return {self.by_name[metric.name] for metric in found}

    def shown_in(self, topic: Topic, text: str) -> bool:
        """Whether a source's label or sentence names the topic, or has a word that goes with it."""
        named = {found.name: (start, end) for start, end, found in self.find(text.lower())}
        if topic.name in named or not topic.stands_for.isdisjoint(named):
            return True
        spelled = f" {' '.join(_phrase(text))} "
        return any(f" {cue} " in spelled for cue in topic.cues)


topics_of = lru_cache(4)(Topics)


def concept_words(concept: str) -> str:
    return " ".join(_CONCEPT_WORD.findall(concept.rpartition(":")[2]))


@lru_cache(8192)
def _spelled(word: str) -> str:
    if len(word) > 1 and not word.isalpha():
        return word
    return "income" if (spelled := wordings(word)[0] or word) == "loss" else spelled


def _words(lowered: str) -> list[tuple[str, int, int]]:
    words: list[tuple[str, int, int]] = []
    for found in _WORD.finditer(lowered):
        word = _spelled(found["word"]) if found["word"] else None
        repeats = words and (word is None or word == words[-1][0] == "income")
        if repeats and _adjoin(lowered, words[-1][2], found.start()):
            words[-1] = (*words[-1][:2], found.end())
        elif word:
            words.append((word, *found.span()))
    return words


def _adjoin(text: str, end: int, start: int) -> bool:
    return bool(_JOINS_WORDS.fullmatch(text, end, start))


def _phrase(text: str) -> Phrase:
    return tuple(word for word, _, _ in _words(text.lower()))
