"""A memo's sentence that repeats the source's, but for a word that changes the meaning."""

from collections.abc import Iterator
from difflib import SequenceMatcher

from kit.analysis.memos.context import directions
from kit.analysis.memos.context.origin import Origin
from kit.analysis.memos.context.outline import COMPANY, METRIC, NUMBER, PERIOD, Outline, OutlineToken

# Of the source's tokens, so many must be repeated in order.
LEAST_LIKENESS = 0.7
FEWEST_TOKENS = 6
_SELF = frozenset({"we", "our", "company", "us"})


def is_copy(outline: Outline, at: int, origin: Origin) -> bool:
    """The source has these very words, with the figure in the same place."""
    source = origin.sentence
    return bool(source and _keys(source.outline) == _keys(outline) and source.at == at)


def altered(outline: Outline, origin: Origin) -> tuple[int, str] | None:
    """Where the first such word stands, and what is wrong with it."""
    source = origin.sentence.outline if origin.sentence else None
    if source is None or len(source.words) < FEWEST_TOKENS or _numbers(source) != _numbers(outline):
        return None
    matcher = SequenceMatcher(None, _keys(source), _keys(outline), autojunk=False)
    if matcher.ratio() < LEAST_LIKENESS:
        return None
    edits = [edit[1:] for edit in matcher.get_opcodes() if edit[0] != "equal"]
    for first, last, start, end in edits:
        old, new = source.tokens[first:last], outline.tokens[start:end]
        if old and new and len(old) <= 3 and len(new) <= 3:
            was, now = source.lowered[old[0].start : old[-1].end], outline.lowered[new[0].start : new[-1].end]
            is_only_edit = len(edits) == 1
            if any(_changes(old, new, was, now, origin)) or (
                is_only_edit and _other_metric(new, source, origin)
            ):
                said = source.text[old[0].start : old[-1].end], outline.text[new[0].start : new[-1].end]
                if is_only_edit or _keeps_words(source, outline, edits):
                    return new[0].start, "The source's sentence has “{}” where this one has “{}”".format(
                        *said
                    )
    return None


def _keeps_words(source: Outline, outline: Outline, edits: list[tuple[int, int, int, int]]) -> bool:
    """Nothing was moved: each edit puts a period for a period, or a name for "we"."""
    return all(
        source.words[first:last] == outline.words[start:end]
        or (COMPANY in outline.words[start:end] and first < last)
        for first, last, start, end in edits
    )


def _keys(outline: Outline) -> list[str]:
    return [
        str(abs(token.values[0].value))
        if token.word == NUMBER and token.values
        else outline.lowered[token.start : token.end].replace("’", "'")
        for token in outline.tokens
    ]


def _numbers(outline: Outline) -> list[object]:
    return [abs(number.digits) for number in outline.values(NUMBER)]


def _changes(
    old: list[OutlineToken], new: list[OutlineToken], was: str, now: str, origin: Origin
) -> Iterator[bool]:
    if [token.word for token in old] == [token.word for token in new] and PERIOD in (
        token.word for token in old
    ):
        # Only the digits differ, so it is not the same period by another name.
        yield [c for c in was if not c.isdigit()] == [c for c in now if not c.isdigit()] and len(was) == len(
            now
        )
    ways = [{directions.direction_of_word(token.word) for token in tokens} - {0} for tokens in (old, new)]
    yield all(ways) and ways[0].isdisjoint(ways[1])
    signs = [directions.polarities(text) for text in (was, now)]
    yield all(signs) and signs[0].isdisjoint(signs[1])
    named = {
        ticker for token in new if token.word == COMPANY for tickers in token.values for ticker in tickers
    }
    own = origin.document.ticker
    was_own = any(token.word in _SELF or (token.word == COMPANY and own in token.values[0]) for token in old)
    yield (
        bool(named) and was_own and not any(origin.reader.companies.are_one(own, ticker) for ticker in named)
    )


def _other_metric(new: list[OutlineToken], source: Outline, origin: Origin) -> bool:
    named = [
        topic
        for token in new
        if token.word == METRIC
        for topic in token.values
        if "broad" not in topic.traits
    ]
    described = f"{source.text} {' '.join(topic.name for topic in origin.topics)}"
    return not all(origin.lexicon.shown_in(topic, described) for topic in named)
