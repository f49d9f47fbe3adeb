"""Reading the sentences of one memo and of its sources, each only once."""

from collections.abc import Sequence
from functools import cached_property, lru_cache

from kit.analysis.financials.vocabulary import Vocabulary, load
from kit.analysis.memos.context.companies import Companies
from kit.analysis.memos.context.outline import Outline
from kit.analysis.memos.context.topics import Topics, topics_of
from kit.errors import InputError

LONGEST_SENTENCE = 3000
OUTLINES_KEPT = 256


class SentenceReader:
    def __init__(self, vocabulary: Vocabulary, companies: Companies) -> None:
        self._vocabulary, self.companies = vocabulary, companies
        self.outline = lru_cache(OUTLINES_KEPT)(self._outline)

    @cached_property
    def topics(self) -> Topics:
        try:
            return topics_of(self._vocabulary)
        except InputError:
            # A fault in the user's own names is reported where they are used, and stops no check.
            return topics_of(load())

    def _outline(self, text: str, spans: Sequence[tuple[int, int]] = ()) -> Outline:
        return Outline(text[: 2 * LONGEST_SENTENCE], self.topics, self.companies, spans)

    def number_at(self, text: str, start: int, end: int) -> tuple[Outline, int] | None:
        """The outline, and its token for the number in this span, which need not be in digits."""
        outline = self.outline(text)
        if outline.number_in(start, end) is None:
            outline = self.outline(text, ((start, end),))
        at = outline.number_in(start, end)
        return None if at is None else (outline, at)

    def add_ticker(self, ticker: str) -> None:
        self.companies.add(ticker)
        self.outline.cache_clear()
