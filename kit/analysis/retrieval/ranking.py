"""Ordering passages: BM25 over the question's terms, weighed by filing, with the statements that it needs."""

from collections.abc import Collection, Iterable
from functools import cache
from typing import cast

from tantivy import Occur, Query

from kit.analysis.retrieval.index import SCHEMA, Index
from kit.analysis.retrieval.question import ParsedQuestion, Stems

# A statement that may help, but may not be the answer, comes after this many passages.
SUPPORTING_RANK = 3
# A passage gains more from a second concept than from a second word for the first.
FURTHER_SYNONYM = 0.35
# These answer "What does it do?" and "What was that 8-K about?", whatever words they use.
ANSWERING_TOPICS = frozenset({"overview", "event"})
TOPIC_SCORE = 7.0
# Rounding hides the order in which the engine happened to add up a score.
DIGITS = 3
# A table of contents or a legal caution names every subject and informs on none. So do risk factors.
CONTENTS, CAUTION, RISK = 0.6, 0.75, 0.8
PROSE_FOR_A_FIGURE = OTHER_TOPIC = 0.85
# A statement that is the answer goes above the best passage; one that supports it goes just below its place.
LEAD_SHARE, LEAD_MARGIN, SUPPORT_MARGIN = 0.2, 0.01, 0.002
ANNUAL_FOR_A_FLOW = 0.03
# The engine is asked for so many hits for each passage wanted, and then for so many times more.
FIRST_DEPTH, DEEPER = 4, 8


def rank(
    index: Index, question: ParsedQuestion, limit: int, among: Collection[int] | None = None
) -> list[tuple[float, int]]:
    """The scores and numbers of the best passages. A longer list always starts with the shorter one."""
    weights = index.weights(question.wanted)
    ranked = _by_words(index, question, weights, max(limit, SUPPORTING_RANK), among)
    if question.statements:
        ranked = _one_a_page(index, [*_statements(index, question, weights, ranked, among), *ranked], limit)
    return ranked[:limit]


def _clause(phrase: Stems, weight: float) -> Query:
    if len(phrase) == 1:
        query = Query.term_query(SCHEMA, "text", phrase[0], "freq")
    else:
        query = Query.phrase_query(SCHEMA, "text", list(phrase))
    return query if weight == 1 else Query.boost_query(query, weight)


def _query(question: ParsedQuestion) -> Query:
    queries = []
    for concept in question.concepts:
        ways = [_clause(phrase, weight) for phrase, weight in concept.items()]
        queries.append(ways[0] if len(ways) == 1 else Query.disjunction_max_query(ways, FURTHER_SYNONYM))
    for topic in sorted(question.topics & ANSWERING_TOPICS):
        queries.append(
            Query.const_score_query(Query.term_query(SCHEMA, "topic", topic, "basic"), TOPIC_SCORE)
        )
    return Query.boolean_query([(Occur.Should, query) for query in queries])


@cache
def _worth(topics: frozenset[str], quantitative: bool) -> dict[str, dict[str, float]]:
    """A weight, up to 1, by a passage's topic and genre."""
    prose, other = PROSE_FOR_A_FIGURE if quantitative else 1.0, OTHER_TOPIC if topics else 1.0
    genres = {"contents": CONTENTS, "caution": CAUTION, "prose": prose, "figures": 1.0}
    shares = dict.fromkeys(("overview", "business", "discussion", "event", "other"), other)
    shares |= {"risk": RISK, **dict.fromkeys(topics, 1.0)}
    if "business" in topics:
        shares["overview"] = 1.0
    return {
        topic: {genre: share * worth for genre, worth in genres.items()} for topic, share in shares.items()
    }


def _by_words(
    index: Index, question: ParsedQuestion, weights: list[float], limit: int, among: Collection[int] | None
) -> list[tuple[float, int]]:
    spans, file_of, worth = index.spans, index.file_of, _worth(question.topics, question.quantitative)
    if not spans:
        return []
    query = _query(question)
    if among is not None:
        query = Query.boolean_query([(Occur.Must, query), (Occur.Must, index.only(among))])
    depth, floor = FIRST_DEPTH * limit, 0.0
    while True:
        hits = index.searcher.search(query, min(depth, len(spans)), count=index.must_count).hits
        # Weights only lower a score, so a hit below the floor cannot enter the list.
        addresses = [address for score, address in hits if score >= floor]
        stored = cast(list[int], index.searcher.fast_field_values("number", addresses))
        numbers = map(index.number_of.__getitem__, stored)
        scored = [
            (hit[0] * weights[file_of[number]] * worth[spans[number].topic][spans[number].genre], number)
            for hit, number in zip(hits, numbers, strict=False)
        ]
        ranked = _one_a_page(index, scored, limit)
        floor = ranked[-1][0] - 10**-DIGITS if len(ranked) == limit else 0.0
        if len(hits) < depth or hits[-1][0] < floor:
            return ranked
        depth *= DEEPER


def _one_a_page(index: Index, scored: list[tuple[float, int]], limit: int) -> list[tuple[float, int]]:
    """The best of each page, or of each set of word-for-word repeats where there are no pages.

    Of equal scores, the earlier passage comes first.
    """
    best: dict[object, tuple[float, int]] = {}
    floor = 0.0
    for score, number in sorted(scored, reverse=True):
        score = round(score, DIGITS)
        if score < floor:
            break
        span = index.spans[number]
        place = (index.file_of[number], span.page) if span.page else span.digest
        if place not in best or (best[place][0] == score and number < best[place][1]):
            best[place] = score, number
        if len(best) == limit:
            floor = score
    return sorted(best.values(), key=lambda entry: (-entry[0], entry[1]))[:limit]


def _statements(
    index: Index,
    question: ParsedQuestion,
    weights: list[float],
    ranked: list[tuple[float, int]],
    among: Collection[int] | None,
) -> list[tuple[float, int]]:
    """Rows of figures share few words with a question, so statements are placed among the others by rule."""
    top = ranked[0][0] if ranked else 1.0
    supporting = ranked[:SUPPORTING_RANK][-1][0] if ranked else 1.0
    placed = []
    for kind, leads in question.statements.items():
        by_file = index.statements.get(kind, {})
        if among is not None:
            by_file = {
                file: kept for file, own in by_file.items() if (kept := [n for n in own if n in among])
            }
        for place, (fitness, _, file) in enumerate(_fittest(index, weights, by_file, kind)[:2]):
            if leads and not place:
                score = top * (1 + LEAD_SHARE * weights[file]) + LEAD_MARGIN
            elif leads or not place:
                score = supporting * min(1.0, fitness) - SUPPORT_MARGIN
            else:
                continue
            placed += [(score, number) for number in by_file[file]]
    return placed


def _fittest(
    index: Index, weights: list[float], files: Iterable[int], kind: str
) -> list[tuple[float, int, int]]:
    """Each file's fitness, day and number, best first.

    Where no period is named, a position is best read from the last report, a flow from an annual one.
    """

    def rated(file: int) -> tuple[float, int, int]:
        filing = index.filings[file]
        bonus = ANNUAL_FOR_A_FLOW if filing.kind == "annual" and kind != "balance" else 0.0
        return weights[file] + bonus, filing.day or 0, file

    return sorted(map(rated, files), key=lambda rating: rating[:2], reverse=True)
