"""Where a query matches in one file, as runs of tokens."""

from collections import deque
from collections.abc import Iterator, Sequence
from functools import cached_property, reduce
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from kit.analysis.screening.indexing import (
    AFTER_WORD,
    BEFORE_WORD,
    IS_WORD,
    REJOINED,
    REJOINED_TOKENS,
    Numbers,
)
from kit.analysis.screening.query import AllOf, AnyOf, Near, QueryToken, QueryWords, ScreenQuery
from kit.analysis.screening.word_index import WordIndex


class TokenRuns(NamedTuple):
    """In order of their first tokens. A stop is the place after the last token."""

    firsts: Numbers
    stops: Numbers

    def only(self, chosen: Numbers) -> "TokenRuns":
        return TokenRuns(self.firsts[chosen], self.stops[chosen])


_NOTHING = TokenRuns(np.zeros(0, np.int32), np.zeros(0, np.int32))


class FileMatcher:
    def __init__(self, index: WordIndex, within: Sequence[tuple[int, int]] | None) -> None:
        """With `within`, only hits that start in those ranges of the text count."""
        self.index, self._within = index, within

    def count(self, query: ScreenQuery) -> int:
        if isinstance(query, QueryWords) and self._within is None and not self.index.has_rejoined:
            token, *others = query.tokens
            if not others and token.plain.isalnum():
                return self.index.frequency(self.index.entries(token.plain, is_prefix=token.is_prefix))
        return len(self.hits(query).firsts)

    def hits(self, query: ScreenQuery) -> TokenRuns:
        """No two overlap."""
        runs = _apart(self._runs(query))
        return runs if self._within is None or not runs.firsts.size else runs.only(self._inside(runs.firsts))

    def words(self) -> int:
        """How many words were screened."""
        if self._within is None:
            return self.index.words
        return int(np.count_nonzero(self._inside(slice(None)) & (self._flags & IS_WORD)))

    @cached_property
    def starts(self) -> Numbers:
        """Where each token starts in the text."""
        return self.index.numbers("starts")

    @cached_property
    def sentences(self) -> Numbers:
        """The place of each sentence's first token, and last the number of tokens."""
        return self.index.numbers("sentences")

    @cached_property
    def _flags(self) -> Numbers:
        return self.index.numbers("flags")

    def _inside(self, places: Numbers | slice) -> Numbers:
        starts = self.starts[places]
        inside = ((start <= starts) & (starts < end) for start, end in self._within or ())
        return reduce(np.logical_or, inside, np.zeros(len(starts), bool))

    def _sentence_of(self, runs: TokenRuns) -> Numbers:
        return self.sentences.searchsorted(runs.firsts, "right")

    def _runs(self, query: ScreenQuery) -> TokenRuns:
        if isinstance(query, QueryWords):
            return self._wording(query.tokens)
        if isinstance(query, AnyOf):
            return _merged([self._runs(part) for part in query.parts])
        parts = self._in_the_same_sentences(query.parts)
        if not parts:
            return _NOTHING
        return self._near(parts, query) if isinstance(query, Near) else self._all_of(parts, query)

    def _wording(self, tokens: Sequence[QueryToken]) -> TokenRuns:
        index = self.index
        entries = [index.entries(token.plain, is_prefix=token.is_prefix) for token in tokens]
        if not (all(entries) or index.has_rejoined):
            return _NOTHING
        runs, *rest = map(self._token, tokens, entries)
        for following in rest:
            if not (runs.firsts.size and following.firsts.size):
                return _NOTHING
            at = following.firsts.searchsorted(runs.stops)
            if index.has_rejoined:
                # A parted word and its first half start at the same place.
                at, runs = np.concatenate([at, at + 1]), TokenRuns(*(np.tile(side, 2) for side in runs))
            goes_on = (following.firsts.take(at, mode="clip") == runs.stops) & (at < len(following.firsts))
            runs = TokenRuns(runs.firsts[goes_on], following.stops.take(at[goes_on]))
        if index.has_rejoined:
            runs = _in_order(runs)
        # A word cannot touch another, but a symbol can: "U.S." is not in "U.S.C.".
        if runs.firsts.size and not tokens[0].plain.isalnum():
            runs = runs.only(self._flags[runs.firsts] & AFTER_WORD == 0)
        if runs.firsts.size and not tokens[-1].plain.isalnum():
            runs = runs.only(self._flags[runs.stops - 1] & BEFORE_WORD == 0)
        return runs

    def _token(self, token: QueryToken, entries: range) -> TokenRuns:
        index = self.index
        places = index.places(entries) if entries else _NOTHING.firsts
        if not index.has_rejoined:
            places = np.sort(places) if len(entries) > 1 else places
            return TokenRuns(places, places + 1)
        parted = index.rejoined(entries if token.is_prefix else index.entries(token.plain + REJOINED))
        whole = np.concatenate([_NOTHING.firsts, *map(index.places, parted)])
        places = np.setdiff1d(places, whole)
        return _merged([TokenRuns(places, places + 1), TokenRuns(whole, whole + REJOINED_TOKENS)])

    def _in_the_same_sentences(self, queries: Sequence[ScreenQuery]) -> list[TokenRuns]:
        """Each query's runs in the sentences that have all of them. Empty if no sentence does."""
        parts = []
        for query in queries:
            parts.append(self._runs(query))
            if not parts[-1].firsts.size:
                return []
        sentences = [self._sentence_of(part) for part in parts]
        shared = reduce(np.logical_and, map(self._marked, sentences))
        if not shared.any():
            return []
        return [part.only(shared[own]) for part, own in zip(parts, sentences, strict=True)]

    def _marked(self, sentences: Numbers) -> Numbers:
        marks = np.zeros(len(self.sentences), bool)
        marks[sentences] = True
        return marks

    def _all_of(self, parts: list[TokenRuns], query: AllOf) -> TokenRuns:
        runs = _merged(parts)
        if parts[1:]:
            openings = np.flatnonzero(np.diff(self._sentence_of(runs), prepend=-1))
            runs = TokenRuns(runs.firsts[openings], np.maximum.reduceat(runs.stops, openings))
        unwanted = self._marked(self._sentence_of(_merged([self._runs(part) for part in query.excluded])))
        return runs.only(~unwanted[self._sentence_of(runs)])

    def _near(self, parts: list[TokenRuns], query: Near) -> TokenRuns:
        found = np.array(list(self._windows(parts, query.distance)), np.int32).reshape(-1, 2)
        return TokenRuns(found[:, 0], found[:, 1])

    def _windows(self, parts: list[TokenRuns], distance: int) -> Iterator[tuple[int, int]]:
        """From left to right, the shortest stretches that hold a run of each part."""
        runs = TokenRuns(*map(np.concatenate, zip(*parts, strict=True)))
        owners = np.repeat(np.arange(len(parts)), [len(part.firsts) for part in parts])
        table = np.stack([self._sentence_of(runs), runs.stops, runs.firsts, owners], axis=1, dtype=np.int32)
        recent = [deque[tuple[int, int]](maxlen=len(parts)) for _ in parts]
        current, floor = -1, 0
        for row in table[np.lexsort((runs.stops, table[:, 0]))]:
            sentence, stop, first, owner = row.tolist()
            if sentence != current:
                current, floor = sentence, max(floor, int(self.sentences[sentence - 1]))
            recent[owner].appendleft((first, stop))
            chosen = sorted(_one_of_each(recent, floor))
            gaps = (self._flags[left[1] : right[0]] for left, right in pairwise(chosen))
            if chosen and sum(np.count_nonzero(gap & IS_WORD) for gap in gaps) <= distance:
                yield chosen[0][0], (floor := chosen[-1][1])


def _one_of_each(recent: Sequence[deque[tuple[int, int]]], floor: int) -> list[tuple[int, int]]:
    """Each part's latest run from `floor` on that shares no token with another's. Empty if one has none."""
    chosen: list[tuple[int, int]] = []
    for runs in recent:
        free = (run for run in runs if all(run[1] <= first or stop <= run[0] for first, stop in chosen))
        if (run := next(free, None)) is None or run[0] < floor:
            return []
        chosen.append(run)
    return chosen


def _merged(parts: Sequence[TokenRuns]) -> TokenRuns:
    parts = [part for part in parts if part.firsts.size]
    if not parts[1:]:
        return parts[0] if parts else _NOTHING
    return _in_order(TokenRuns(*map(np.concatenate, zip(*parts, strict=True))))


def _in_order(runs: TokenRuns) -> TokenRuns:
    return runs.only(runs.firsts.argsort(kind="stable"))


def _apart(runs: TokenRuns) -> TokenRuns:
    """Of runs that overlap, the first counts. Of those that start together, the longest."""
    if len(runs.firsts) < 2 or (runs.firsts[1:] >= runs.stops[:-1]).all():
        return runs
    runs = runs.only(np.lexsort((-runs.stops, runs.firsts)))
    kept, floor = np.zeros(len(runs.firsts), bool), 0
    for at, (first, stop) in enumerate(zip(runs.firsts.data, runs.stops.data, strict=True)):
        if first >= floor:
            kept[at], floor = True, stop
    return runs.only(kept)
