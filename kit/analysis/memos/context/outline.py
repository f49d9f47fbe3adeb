"""A sentence as a row of tokens, in which each number, period, metric and company is one."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from kit.analysis.figures.prose import FOOTNOTE_MARK
from kit.analysis.figures.written import Written, quantities_in
from kit.analysis.memos.context.companies import Companies
from kit.analysis.memos.context.times import periods_in
from kit.analysis.memos.context.topics import Topics

# Words are in lower case, so these cannot be mistaken for one.
NUMBER, PERIOD, METRIC, COMPANY = "N", "P", "M", "C"
_TOKEN = re.compile(r"['’]s\b|\b[yq]/[yq]\b|[^\W_]+(?:[-‑][^\W_]+)*|[,;:()—–=/+↑↓▲▼→|]|(?<= )-(?= )")
_SPACES = re.compile(r"\s")
_ENDS_LIST = ("and", "or", "vs", "versus", "/")


class OutlineToken(NamedTuple):
    word: str
    start: int
    end: int
    values: tuple[Any, ...] = ()
    """What it names. A list, such as "2024 and 2023", is one token with several."""
    is_ordered: bool = True


class Outline:
    """`spans` are places that hold a number even if it is not in digits."""

    def __init__(
        self, text: str, topics: Topics, companies: Companies, spans: Sequence[tuple[int, int]] = ()
    ) -> None:
        self.text = _SPACES.sub(" ", text)
        self.lowered = "".join(c.lower()[0] for c in self.text) if "İ" in text else self.text.lower()
        taken = bytearray(len(text))
        for note in FOOTNOTE_MARK.finditer(self.text):
            if not any(start < note.end() and note.start() < end for start, end in spans):
                taken[note.start() : note.end()] = b"\1" * len(note[0])
        marks = []
        for mark in self._marks(topics, companies, spans):
            if not any(taken[mark.start : mark.end]):
                taken[mark.start : mark.end] = b"\1" * (mark.end - mark.start)
                marks.append(mark)
        rest = "".join(" " if is_taken else c for c, is_taken in zip(self.lowered, taken, strict=True))
        words = [OutlineToken(found[0].replace("’", "'"), *found.span()) for found in _TOKEN.finditer(rest)]
        self.tokens = _with_lists(sorted([*marks, *words], key=lambda token: token.start))
        self.words = [token.word for token in self.tokens]

    def _marks(
        self, topics: Topics, companies: Companies, spans: Sequence[tuple[int, int]]
    ) -> Iterator[OutlineToken]:
        periods = [
            OutlineToken(PERIOD, start, end, tuple(whens), ordered)
            for start, end, whens, ordered in periods_in(self.lowered)
        ]
        numbers = [OutlineToken(NUMBER, n.start, n.end, (n,)) for n in quantities_in(self.text)]
        cited = [n for n in numbers if any(start < n.end and n.start < end for start, end in spans)]
        yield from cited
        yield from (OutlineToken(NUMBER, start, end) for start, end in spans if start < end)
        yield from periods
        # In "5-year" and "10-K", the digits are part of a word.
        yield from (n for n in numbers if not re.match(r"[-‑][^\W\d]", self.text[n.end : n.end + 2]))
        named = [
            OutlineToken(COMPANY, start, end, (tickers,)) for start, end, tickers in companies.find(self.text)
        ]
        yield from named
        yield from (
            OutlineToken(METRIC, start, end, (topic,)) for start, end, topic in topics.find(self.lowered)
        )

    def index_at(self, place: int) -> int:
        """Of the token that holds this place, or else the one before."""
        return max(0, bisect_right(self.tokens, place, key=lambda token: token.start) - 1)

    def number_in(self, start: int, end: int) -> int | None:
        at = self.index_at(end - 1)
        while at > 0 and self.words[at] != NUMBER and self.tokens[at].start > start:
            at -= 1
        return at if self.words[at : at + 1] == [NUMBER] and self.tokens[at].end > start else None

    def written(self, at: int) -> Written | None:
        return next(iter(self.tokens[at].values), None)

    def before(self, at: int, count: int = 10) -> str:
        """The tokens that lead up to `at`, each with a space after it. The sentence starts with ^."""
        return " ".join(["^"] * (at <= count) + self.words[max(0, at - count) : at]) + " "

    def after(self, at: int, count: int = 10) -> str:
        return " ".join(self.words[at + 1 : at + 1 + count]) + " "

    def between(self, first: int, last: int) -> str:
        return "".join(f"{word} " for word in self.words[first + 1 : last])

    def places(self, word: str) -> list[int]:
        return [at for at, each in enumerate(self.words) if each == word]

    def values(self, word: str) -> list[Any]:
        return [value for token in self.tokens if token.word == word for value in token.values]

    def source_of(self, at: int) -> str:
        return self.text[self.tokens[at].start : self.tokens[at].end]


def _with_lists(tokens: list[OutlineToken]) -> list[OutlineToken]:
    joined: list[OutlineToken] = []
    at = 0
    while at < len(tokens):
        token, last = tokens[at], at
        if token.word in (METRIC, COMPANY):
            token, last = _list_at(tokens, at)
        if token.word == METRIC and joined and joined[-1].word == METRIC:
            # "R&D expenses" is R&D, while "inventory impairment" may be either.
            first = joined.pop()
            rest = tuple(topic for topic in token.values if "broad" not in topic.traits)
            token = OutlineToken(
                METRIC, first.start, token.end, first.values + rest, first.is_ordered and not rest
            )
        joined.append(token)
        at = last + 1
    return joined


def _list_at(tokens: list[OutlineToken], first: int) -> tuple[OutlineToken, int]:
    """ "A, B and C" as one token, with the index of its end. Commas alone make no list."""
    whole, whole_end = tokens[first], first
    values, at = whole.values, first
    while True:
        following = at + 1
        joints = []
        while following < len(tokens) and tokens[following].word in ("'s", ",", *_ENDS_LIST):
            joints.append(tokens[following].word)
            following += 1
        if following == len(tokens) or tokens[following].word != whole.word or not set(joints) - {"'s"}:
            return whole, whole_end
        values, at = values + tokens[following].values, following
        if joints[-1] in _ENDS_LIST:
            whole, whole_end = OutlineToken(whole.word, whole.start, tokens[at].end, values), at
