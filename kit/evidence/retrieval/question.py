"""Reading a question: the terms to look for, the statements that it needs and the filings that it means."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from kit.evidence.retrieval import glossary, periods
from kit.evidence.retrieval.filings import Wanted
from kit.evidence.retrieval.words import ASKING_WORDS, STOP_WORDS, UNSPACED, terms

MAX_CHARACTERS = 20_000
MAX_CLAUSES = 200

# Weights, beside 1 for a word of the question itself. A phrase already scores as the sum of its words.
ASIDE, FAINT, PAIR, SYNONYM, SYNONYM_PHRASE = 0.35, 0.15, 0.4, 0.5, 0.35

_SENTENCE_END = re.compile(r"(?<=[?.!])(?<!\.\w\.)(?<!inc\.)(?<!vs\.)(?<!adj\.) ")
_FORMS = re.compile(
    r"\b(?:(?P<annual>10-?ks?|20-?f|annual reports?)|(?P<quarterly>10-?qs?|quarterly reports?)"
    r"|(?P<current>[86]-?ks?|current report)"
    r"|(?P<release>(?:earnings|press) (?:release|report|call)s?|transcripts?))\b"
)
_WORD = re.compile(rf"[{UNSPACED}]|[^\W_{UNSPACED}]+")
_AHEAD = frozenset(terms("expect guidance guide outlook forecast plan anticipate projected will"))
_ADJUSTED = frozenset(terms("guidance adjusted adj gaap organic outlook"))
_EXPLAINING = frozenset(terms("why drove driver driven reason cause risk policy affect strategy"))
# Words that only say what to do with a figure, and so do not narrow which figure is meant.
_ARITHMETIC = frozenset(
    terms(
        """average change total net ratio margin growth increase decrease end improve consistent trend profile
        compare historically positive negative high low spend spent paid pay generate earn value rate annual
        quarter last latest recent period level percentage yoy healthy stable attributable shareholders"""
    )
)


@dataclass
class Question:
    clauses: dict[tuple[str, ...], float]
    """Terms and phrases, each with its weight."""
    statements: dict[str, bool]
    """The kinds of statement to offer. True puts one first."""
    wanted: Wanted
    shortened: bool


def read(question: str, names: Sequence[tuple[str, ...]]) -> Question:
    """`names` are the company's own, as terms, longest first. They tell no page from another."""
    text = " ".join(question[:MAX_CHARACTERS].lower().split()).encode(errors="replace").decode()
    found = periods.mentions(text)
    subject = text
    for mention in reversed(found):
        subject = f"{subject[: mention.start]} a {subject[mention.end :]}"
    kinds = frozenset(str(form.lastgroup) for form in _FORMS.finditer(subject))
    if kinds:
        subject = _FORMS.sub("a", subject)

    reader = _Reader()
    sentences = _SENTENCE_END.split(subject) if ". " in subject or "? " in subject else [subject]
    asks = any(sentence.endswith("?") for sentence in sentences)
    for sentence in sentences:
        # What surrounds the question proper is mostly definitions and instructions.
        weight = ASIDE if asks and not sentence.endswith("?") else 1.0
        reader.take(_without_names(terms(sentence), names), weight)
    if not any(weight >= ASIDE for weight in reader.clauses.values()):
        reader.take_literally(terms(text))
    for mention in found:
        if mention.year:
            reader.add((str(mention.year),), ASIDE)

    clauses = reader.clauses
    if len(clauses) > MAX_CLAUSES:
        clauses = dict(sorted(clauses.items(), key=lambda clause: -clause[1])[:MAX_CLAUSES])
    seen = reader.seen
    if "current" in kinds:
        kinds |= {"release"}
    wanted = Wanted(periods.latest(found), kinds, bool(seen & _AHEAD), bool(seen & _ADJUSTED))
    plain_figure = reader.narrowing <= 0 and not (seen & _EXPLAINING or wanted.ahead or wanted.adjusted)
    needed = [kind for kind, is_needed in reader.statements.items() if is_needed]
    offered = reader.statements if needed or reader.narrowing <= 3 else {}
    statements = {kind: kind in needed or (plain_figure and not needed) for kind in offered}
    shortened = len(question) > MAX_CHARACTERS or clauses is not reader.clauses
    return Question(clauses, statements, wanted, shortened)


def matched_words(question: Question, text: str) -> list[tuple[int, int]]:
    """Where the question's terms and phrases stand in `text`. Neighbours are joined."""
    words = list(_WORD.finditer(text))
    stems = ["".join(terms(word[0])) for word in words]
    longest = max(map(len, question.clauses), default=0)
    spans: list[tuple[int, int]] = []
    for at in range(len(words)):
        for stop in range(min(at + longest, len(words)), at, -1):
            if tuple(stems[at:stop]) in question.clauses:
                start, end = words[at].start(), words[stop - 1].end()
                if spans and text[spans[-1][1] : start] in ("", " ", "-"):
                    start, before = spans.pop()
                    end = max(end, before)
                spans.append((start, end))
                break
    return spans


def _without_names(words: list[str], names: Sequence[tuple[str, ...]]) -> list[str]:
    for name in names:
        if name[0] in words:
            for at in range(len(words)):
                if tuple(words[at : at + len(name)]) == name:
                    words[at : at + len(name)] = ["a"] * len(name)
    return words


class _Reader:
    def __init__(self) -> None:
        self.clauses: dict[tuple[str, ...], float] = {}
        self.statements: dict[str, bool] = {}
        self.seen: set[str] = set()
        self.narrowing = 0
        """How many words ask for something more particular than a statement's own row."""

    def add(self, phrase: tuple[str, ...], weight: float) -> None:
        if weight > self.clauses.get(phrase, 0):
            self.clauses[phrase] = weight

    def take(self, words: Sequence[str], weight: float) -> None:
        known: set[int] = set()
        for start, end, entry in glossary.look_up(words):
            for kind in entry.statements:
                self.statements[kind] = self.statements.get(kind, False) or kind in entry.needed
            if entry.statements:
                known.update(range(start, end))
            for wording in entry.wordings:
                self.add(wording, weight * (SYNONYM if len(wording) == 1 else SYNONYM_PHRASE))
        previous = None
        for at, word in enumerate(words):
            if word in STOP_WORDS:
                previous = None
                continue
            asking = word in ASKING_WORDS
            if not asking:
                self.add((word,), weight * (ASIDE if word in _ARITHMETIC else 1))
                self.narrowing += (
                    weight == 1 and at not in known and word not in _ARITHMETIC and not word.isdigit()
                )
            # An asking word may be half of a name, as in "data center".
            if previous and weight == 1 and not (asking and previous in ASKING_WORDS):
                self.add((previous, word), PAIR)
            previous = word
        if weight == 1:
            self.seen.update(words)

    def take_literally(self, words: Sequence[str]) -> None:
        """For a question in which no word stands out."""
        for word in words:
            self.add((word,), FAINT if word in STOP_WORDS else 1.0)
        for pair in pairwise(words):
            self.add(pair, FAINT)
