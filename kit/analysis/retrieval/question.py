"""Reading a question: the terms to look for, the statements that it needs and the filings that it means."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from kit.analysis.retrieval import glossary
from kit.analysis.retrieval.names import Name, without_names
from kit.analysis.retrieval.weights import Wanted
from kit.analysis.stems import STOP_WORDS, UNSPACED, terms
from kit.documents.fiscal import Mention, Period, mentions

MAX_CHARACTERS = 20_000
MAX_CONCEPTS = MAX_MENTIONS = 200
# With more words than this that ask for something particular, no statement is offered.
MAX_NARROWING = 3

# Weights, beside 1 for a word of the question itself. A phrase already scores as the sum of its words.
ASIDE, FAINT, PAIR, SYNONYM, SYNONYM_PHRASE = 0.35, 0.15, 0.4, 0.8, 0.5

Stems = tuple[str, ...]

_SENTENCE_END = re.compile(r"(?<=[?.!])(?<!\.\w\.)(?<!inc\.)(?<!vs\.)(?<!adj\.) ")
_FORMS = re.compile(
    r"\b(?:(?P<annual>10-?ks?|20-?f|annual reports?)|(?P<quarterly>10-?qs?|quarterly reports?)"
    r"|(?P<current>[86]-?ks?|current report)"
    r"|(?P<release>(?:earnings|press) (?:release|report|call)s?|transcripts?))\b"
)
_WORD = re.compile(rf"[{UNSPACED}]|[^\W_{UNSPACED}]+")
_AHEAD = frozenset(terms("expect guidance guide outlook forecast plan anticipate projected will"))
_ADJUSTED = frozenset(terms("guidance adjusted adj gaap organic outlook"))
_GUIDANCE = frozenset(terms("guidance guide outlook"))
_LATEST = re.compile(r"\b(?:latest|newest|most recent|last quarter|(?:current|updated) (?:guidance|outlook))")
_QUANTITIES = frozenset(terms("much many amount percent percentage big large size pay cost lose total"))
_EXPLAINING = frozenset(terms("why drove driver driven reason cause risk policy affect strategy"))
# What people say about the answer that they want, and about where to look for it.
_ASKING = frozenset(
    terms(
        """according amount analyst answer approximate ask assume based basing big calculate clearly company
        conclusion data decimal define definition describe detail discuss disclose explain extract figure
        filing find fiscal following fy give given happen help information judgment key kindly know list look
        main major mention metric need one outline percent place please primarily primary
        provide question reasonable
        reference relevant report respond round roughly say said show shown state summarize summarise tell
        thing think two unit usd use using utilize want year million billion thousand dollar"""
    )
)
# Words that only say what to do with a figure, and so do not narrow which figure is meant.
_ARITHMETIC = frozenset(
    terms(
        """average change total net ratio margin growth increase decrease end improve consistent trend profile
        compare historically positive negative high low spend spent paid pay generate earn value rate annual
        quarter last latest recent period level percentage yoy
        biggest largest highest lowest best worst healthy stable attributable shareholders"""
    )
)


@dataclass
class ParsedQuestion:
    concepts: list[dict[Stems, float]]
    """Each is the ways to say one thing, with their weights."""
    statements: dict[str, bool]
    """The kinds of statement to offer. True puts one first."""
    wanted: Wanted
    topics: frozenset[str]
    """The parts of a filing that usually answer such a question."""
    quantitative: bool
    shortened: bool


def read(question: str, names: list[Name], ticker: str, last_year: int) -> ParsedQuestion:
    """`names` are the company's own, longest first. `last_year` is the latest that its filings report."""
    too_long = len(question) > MAX_CHARACTERS
    question = question[:MAX_CHARACTERS]
    text = " ".join(question.lower().split()).encode(errors="replace").decode()
    subject = text
    if ticker and ticker in question and not question.isupper():
        subject = re.sub(rf"(?<![\w&]){re.escape(ticker.lower())}(?![\w&])", "a", text, count=1)
    found = [mention for mention in mentions(subject) if mention.period.year or mention.last_quarter]
    for mention in reversed(found):
        subject = f"{subject[: mention.start]} a {subject[mention.end :]}"
    kinds = frozenset(str(form.lastgroup) for form in _FORMS.finditer(subject))
    if kinds:
        subject = _FORMS.sub("a", subject)

    reader = _QuestionReader()
    sentences = _SENTENCE_END.split(subject) if ". " in subject or "? " in subject else [subject]
    asks = any(sentence.endswith("?") for sentence in sentences)
    for sentence in sentences:
        # What surrounds the question proper is mostly definitions and instructions.
        weight = ASIDE if asks and not sentence.endswith("?") else 1.0
        reader.take(without_names(terms(sentence), names), weight)
    if "current" in kinds:
        kinds |= {"release"}
        reader.topics.add("event")
    if not reader.has_subject:
        reader.take_literally(terms(text))
    years = [mention.period.year for mention in found if mention.period.year]
    for year in years:
        # Every table of a filing is headed by its own years. A later one is a subject: "notes due 2035".
        reader.add((str(year),), SYNONYM if year > last_year else FAINT)

    concepts = reader.concepts()
    seen = reader.seen
    period = latest_period(found[:MAX_MENTIONS])
    # Guidance is replaced each quarter, so a question that names no period means the latest.
    latest = bool(_LATEST.search(text) or (seen & _GUIDANCE and not period.year))
    wanted = Wanted(
        period,
        frozenset(years),
        kinds,
        bool(seen & _AHEAD),
        bool(seen & _ADJUSTED),
        latest and not period.quarter,
    )
    plain_figure = not (reader.narrowing or seen & _EXPLAINING or wanted.ahead or wanted.adjusted)
    needed = [kind for kind, is_needed in reader.statements.items() if is_needed]
    offered = reader.statements if needed or reader.narrowing <= MAX_NARROWING else {}
    return ParsedQuestion(
        concepts[:MAX_CONCEPTS],
        {kind: kind in needed or (plain_figure and not needed) for kind in offered},
        wanted,
        frozenset(reader.topics),
        quantitative=bool(offered or seen & _QUANTITIES),
        shortened=too_long or len(concepts) > MAX_CONCEPTS,
    )


def latest_period(found: Sequence[Mention]) -> Period:
    """The filing for the latest period that is named also shows the earlier ones."""
    dated = [mention for mention in found if mention.period.year]

    def year_of(part: Mention) -> int | None:
        # "Q2 of 2024" is more usual than "2024 Q2", so a year that follows counts as nearer.
        nearest = min(
            dated, key=lambda one: max(one.start - part.end, 3 * (part.start - one.end)), default=part
        )
        return nearest.period.year

    year = max((mention.period.year or 0 for mention in dated), default=None)
    quarter = max((m.last_quarter for m in found if m.last_quarter and year_of(m) == year), default=None)
    day = max((m.period.day for m in dated if m.period.day and m.period.year == year), default=None)
    return Period(year, quarter, day=day)


def matched_words(question: ParsedQuestion, text: str) -> list[tuple[int, int]]:
    """Where the question's terms and phrases stand in `text`. Neighbours are joined."""
    words = list(_WORD.finditer(text))
    stems = ["".join(terms(word[0])) for word in words]
    weights = {phrase: weight for concept in question.concepts for phrase, weight in concept.items()}
    phrases = {phrase for phrase, weight in weights.items() if weight > FAINT} or set(weights)
    longest = max(map(len, phrases), default=0)
    spans: list[tuple[int, int]] = []
    for at in range(len(words)):
        for stop in range(min(at + longest, len(words)), at, -1):
            if tuple(stems[at:stop]) in phrases:
                start, end = words[at].start(), words[stop - 1].end()
                if spans and text[spans[-1][1] : start] in ("", " ", "-"):
                    start, before = spans.pop()
                    end = max(end, before)
                spans.append((start, end))
                break
    return spans


class _QuestionReader:
    def __init__(self) -> None:
        self.plain: dict[Stems, float] = {}
        self.known: dict[glossary.GlossaryTerm, dict[Stems, float]] = {}
        self.statements: dict[str, bool] = {}
        self.topics: set[str] = set()
        self.seen: set[str] = set()
        self.has_subject = False
        self.narrowing = 0
        """How many words ask for something more particular than a statement's own row."""

    def concepts(self) -> list[dict[Stems, float]]:
        """The weightiest first."""
        concepts = [*self.known.values(), *({phrase: weight} for phrase, weight in self.plain.items())]
        return concepts if len(concepts) <= MAX_CONCEPTS else sorted(concepts, key=lambda c: -max(c.values()))

    def add(self, phrase: Stems, weight: float) -> None:
        if weight > self.plain.get(phrase, 0):
            self.plain[phrase] = weight

    def take(self, words: Sequence[str], weight: float) -> None:
        entries: dict[int, tuple[glossary.GlossaryTerm, int]] = {}
        for start, end, entry in glossary.look_up(words):
            self._take_entry(tuple(words[start:end]), entry, weight)
            entries.update(dict.fromkeys(range(start, end), (entry, end - start)))
        previous = None
        for at, word in enumerate(words):
            if word in STOP_WORDS:
                previous = None
                continue
            asking = word in _ASKING
            part_of, length = entries.get(at, (None, 0))
            if not asking:
                self.has_subject = True
                if length != 1:
                    self.add((word,), weight * (ASIDE if length or word in _ARITHMETIC else 1))
                if weight == 1 and not (part_of and part_of.statements) and word not in _ARITHMETIC:
                    self.narrowing += not word.isdigit()
            # An asking word may be half of a name, as in "data center".
            inside_entry = length > 1 and entries.get(at - 1) is entries[at]
            if previous and weight == 1 and not inside_entry and not (asking and previous in _ASKING):
                self.add((previous, word), PAIR)
            previous = word
        if weight == 1:
            self.seen.update(words)

    def _take_entry(self, said: Stems, entry: glossary.GlossaryTerm, weight: float) -> None:
        for kind in entry.statements:
            self.statements[kind] = self.statements.get(kind, False) or kind in entry.needed
        if weight == 1:
            self.topics.update(entry.topics)
        self.has_subject = True
        concept = self.known.setdefault(entry, {})
        for wording in (*entry.wordings, said):
            share = SYNONYM if len(wording) == 1 else SYNONYM_PHRASE
            share *= weight / SYNONYM if wording is said else weight
            concept[wording] = max(share, concept.get(wording, 0))

    def take_literally(self, words: Sequence[str]) -> None:
        """For a question in which no word stands out."""
        for word in words:
            self.add((word,), FAINT if word in STOP_WORDS else 1.0)
        for pair in pairwise(words):
            self.add(pair, FAINT)
