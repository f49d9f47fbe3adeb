"""Ordering passages: BM25 over the question's terms, weighed by filing, with the statements that it needs."""

from tantivy import Occur, Query

from kit.evidence.retrieval.index import SCHEMA, Index
from kit.evidence.retrieval.question import Question

# A statement that may help, but may not be the answer, comes after this many passages.
SUPPORTING_RANK = 3
# Rounding hides the order in which the engine happened to add up a score.
DIGITS = 3


def rank(index: Index, question: Question, limit: int) -> list[tuple[float, int]]:
    """The scores and numbers of the best passages. A longer list always starts with the shorter one."""
    weights = index.weights(question.wanted)
    ranked = _by_words(index, question, weights, max(limit, SUPPORTING_RANK))
    if question.statements:
        ranked = _one_a_page(index, [*_statements(index, question, weights, ranked), *ranked], limit)
    return ranked[:limit]


def _query(question: Question) -> Query:
    clauses = []
    for words, weight in question.clauses.items():
        if len(words) == 1:
            query = Query.term_query(SCHEMA, "text", words[0], "freq")
        else:
            query = Query.phrase_query(SCHEMA, "text", list(words))
        clauses.append((Occur.Should, query if weight == 1 else Query.boost_query(query, weight)))
    return Query.boolean_query(clauses)


def _by_words(index: Index, question: Question, weights: list[float], limit: int) -> list[tuple[float, int]]:
    spans, file_of = index.spans, index.file_of
    if not spans:
        return []
    query = _query(question)
    depth = limit * (6 if min(weights) == 1 else 8 * min(len(weights), 12))
    while True:
        hits = index.searcher.search(query, min(depth, len(spans)), count=False).hits
        numbers: list[int] = index.searcher.fast_field_values("number", [hit[1] for hit in hits])  # type: ignore[assignment]
        scored = [
            (hit[0] * weights[file_of[number]] * spans[number].worth, number)
            for hit, number in zip(hits, numbers, strict=True)
        ]
        ranked = _one_a_page(index, scored, limit)
        # Weights only lower a score, so nothing further down can overtake a passage that beats the last hit.
        if len(hits) < depth or (len(ranked) == limit and ranked[-1][0] > round(hits[-1][0], DIGITS)):
            return ranked
        depth *= 6


def _one_a_page(index: Index, scored: list[tuple[float, int]], limit: int) -> list[tuple[float, int]]:
    """The best of each page, in order. Of equal scores, the earlier passage comes first."""
    best: dict[object, tuple[float, int]] = {}
    floor = 0.0
    for score, number in sorted(scored, reverse=True):
        score = round(score, DIGITS)
        if score < floor:
            break
        page = index.spans[number].page
        place = (index.file_of[number], page) if page else number
        if place not in best or (best[place][0] == score and number < best[place][1]):
            best[place] = score, number
        if len(best) == limit:
            floor = score
    return sorted(best.values(), key=lambda entry: (-entry[0], entry[1]))[:limit]


def _statements(
    index: Index, question: Question, weights: list[float], ranked: list[tuple[float, int]]
) -> list[tuple[float, int]]:
    """Rows of figures share few words with a question, so statements are placed among the others by rule."""
    top = ranked[0][0] if ranked else 1.0
    supporting = ranked[:SUPPORTING_RANK][-1][0] if ranked else 1.0
    placed = []
    for kind, leads in question.statements.items():
        by_file = index.statements.get(kind, {})

        def fitness(file: int) -> tuple[float, bool, int]:
            filing = index.filings[file]
            return weights[file], filing.kind == "annual", filing.day or 0

        for place, file in enumerate(sorted(by_file, key=fitness, reverse=True)[:2]):
            if leads and not place:
                score = top * (1 + 0.2 * weights[file]) + 0.01
            elif leads or not place:
                score = supporting * weights[file] - 0.002
            else:
                continue
            placed += [(score, number) for number in by_file[file]]
    return placed
