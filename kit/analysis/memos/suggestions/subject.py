"""What a number is a number of, by its words: a metric, the words that narrow it, and any whole."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from kit.analysis.memos.context import directions, governing
from kit.analysis.memos.context.outline import COMPANY, METRIC, NUMBER, PERIOD, Outline
from kit.analysis.memos.context.topics import Topic
from kit.analysis.memos.context.wording import Wording

_PLAIN_WORDS = """
    s n an the its their our it we they this that these those there here which who of in on at to by for from
    as with and or but while than into per about is are was were be been being has have had not so yet
    company management group firm business
    segment division line overall consolidated gaap net fiscal year years quarter
    quarters month months period half full annual quarterly latest last prior previous same ago earlier
    end ending first second third fourth trailing twelve ttm ltm yoy qoq y q sequential change chg percent
    percentage point points ppt pts pp bps basis rate level figure amount balance worth usd million millions
    billion billions thousand thousands m bn mm more less much far well again now then too even out back
    versus vs against compared meanwhile however reach reaches hit hits stands stand sits sat ran runs
    comes come went makes make bought gave kept left remains accounts represents contributes further
    healthy robust huge massive impressive remarkable stellar weak flat new high low metric item
"""
_PLAIN = re.compile("|".join([*_PLAIN_WORDS.split(), governing.HEDGES, governing.REPORTS, directions.MOVES]))
# These end like a verb or an adverb, but name a kind of figure.
_KINDS = re.compile(
    "adjusted|deferred|restricted|accrued|unearned|diluted|retained|discontinued|continuing|recurring"
    "|normalized|unrecognized|finished|based|supply|family|daily|monthly"
)
_CLAUSE_ENDS = frozenset(
    [",", ";", "(", ")", "—", "–", "and", "but", "while", "whereas", "with", "although", "because", "after"]
)
_NARROWS = re.compile(r"(?:in|from|of|for|at|to|on|per|excluding|before|outside) (?:(?:the|its) )?")
_WHOLE_AFTER = re.compile(r"of (?:(?:total|its|the|all|net|consolidated|company|group|C|P|'s) )*(?=M )")
_WHOLE_BEFORE = re.compile(r"\b(?:percent|percentage|share|proportion) of (?:total )?$")
_OWNS_OR_REPORTS = re.compile(rf"(?:'s|{governing.REPORTS}) ")
_MOVE_IN = re.compile(rf"(?:{directions.MOVES}) in (?!P |the P )")
_OPENS_WITH_PART = re.compile(r"(?:in|for|at|within|excluding) (?:[a-z][\w-]* ){1,4}, ")


class Subject(NamedTuple):
    topics: frozenset[Topic] = frozenset()
    narrowing: frozenset[str] = frozenset()
    """Such as "cloud" in "cloud revenue". With no metric, all the words that say what it is."""
    words: frozenset[str] = frozenset()
    """`narrowing`, and the words of the metric itself."""

    def __bool__(self) -> bool:
        return bool(self.topics or self.words)

    def joined(self, other: "Subject") -> "Subject":
        return Subject(self.topics | other.topics, self.narrowing | other.narrowing, self.words | other.words)


@lru_cache(8192)
def stems(text: str) -> frozenset[str]:
    """The words that tell one figure from another, in lower case and in the singular."""
    words = re.findall(r"[^\W\d_]{2,}", text.lower().replace("u.s.", "united states"))
    return frozenset(
        re.sub(r"(?<=\w\w)(?:ies|y|(?<!s)s)$", "", word)
        for word in words
        if _KINDS.fullmatch(word) or not _PLAIN.fullmatch(word)
    )


def subject_of(wording: Wording) -> Subject:
    """In a table, the row's label and the column's heading say it, or else the caption."""
    subject = subject_in(wording.outline, wording.at)
    for label in wording.labels:
        if "% of" not in label.lowered:
            subject = subject.joined(_of_label(label))
        elif (places := label.places(METRIC))[1:] or not label.lowered.lstrip("as ").startswith("%"):
            subject = subject.joined(_of_clause(label, range(places[-1] if places else len(label.words))))
    if not subject.topics and (wording.cell or not subject):
        caption = next((caption for caption in wording.captions if METRIC in caption.words), None)
        topics = frozenset(caption.values(METRIC)) if caption else frozenset()
        subject = subject._replace(topics=topics if len(topics) == 1 else frozenset())
    return subject


def subject_in(outline: Outline, at: int) -> Subject:
    """A clause that names nothing, such as "up 5%", goes on about what the one before it names."""
    whole = whole_place(outline, at)
    place = governing.metric_place(outline, at)
    if place is None and (found := _MOVE_IN.match(outline.after(at))):
        clause = next(_clauses_back(outline, at))
        if subject := _of_clause(outline, range(at + 1 + found[0].count(" "), clause.stop)):
            return subject
    for clause in _clauses_back(outline, at):
        metrics = [p for p in clause if outline.words[p] == METRIC and not _is_whole(outline, p, whole)]
        before = [p for p in metrics if p < at]
        if place in metrics or before or (metrics and at in clause):
            chosen = place if place is not None and place in metrics else (before or metrics[:1])[-1]
            return _of_metric(outline, chosen, clause, at)
        # After a change, "on strong demand" gives its cause and not its subject.
        is_change = at in clause and (directions.is_change(outline, at) or governing.is_base(outline, at))
        if subject := _of_clause(outline, range(clause.start, at) if is_change or whole else clause):
            part = _stems_at(outline, _opening_part(outline, at))
            return subject.joined(Subject(frozenset(), part, part))
    return Subject()


def whole_of(wording: Wording, subject: Subject) -> frozenset[Topic]:
    """The metric that a percentage is a share of."""
    if (place := whole_place(wording.outline, wording.at)) is not None:
        return frozenset(wording.outline.tokens[place].values)
    if wording.outline.after(wording.at).startswith("of the total "):
        return subject.topics
    shares = (label for label in wording.labels if "% of" in label.lowered and METRIC in label.words)
    return frozenset(label.values(METRIC)[-1] for label in shares)


def whole_place(outline: Outline, at: int) -> int | None:
    written = outline.written(at)
    if not (written and written.measure == "percent") or directions.is_change(outline, at):
        return None
    if found := _WHOLE_AFTER.match(outline.after(at)):
        return at + 1 + found[0].count(" ")
    earlier = (place for place in outline.places(METRIC) if place < at)
    place = next((place for place in earlier if _WHOLE_BEFORE.search(outline.before(place))), None)
    if place is None and governing.is_base(outline, at):
        # In "9% of sales, down from 10%", the second is a share too.
        others = [other for other in outline.places(NUMBER) if other < at]
        return whole_place(outline, others[-1]) if others else None
    return place


def _is_whole(outline: Outline, place: int, whole: int | None) -> bool:
    return place == whole or any(whole_place(outline, at) == place for at in outline.places(NUMBER))


def _clauses_back(outline: Outline, at: int) -> Iterator[range]:
    ends = [place for place, word in enumerate(outline.words) if word in _CLAUSE_ENDS]
    ends = [place for place in ends if not _joins_a_name(outline, place)]
    stop = next((place for place in ends if place > at), len(outline.words))
    for start in [*(place for place in reversed(ends) if place < at), -1]:
        yield range(start + 1, stop)
        stop = start


def _joins_a_name(outline: Outline, place: int) -> bool:
    """As the "and" of "Home and Garden sales" does."""
    sides = [other for other in (place - 1, place + 1) if 0 <= other < len(outline.words)]
    return outline.words[place] == "and" and all(
        _is_telling(outline, other) and outline.source_of(other)[0].isupper() for other in sides
    )


def _of_label(label: Outline) -> Subject:
    subject = _of_clause(label, range(len(label.words)))
    return subject._replace(topics=frozenset(label.values(METRIC)))


def _of_clause(outline: Outline, clause: range) -> Subject:
    narrowing = _stems_at(outline, (place for place in clause if _is_telling(outline, place)))
    metrics = [place for place in clause if outline.words[place] == METRIC]
    topics = frozenset(topic for place in metrics for topic in outline.tokens[place].values)
    return Subject(topics, narrowing, narrowing | _stems_at(outline, metrics))


def _of_metric(outline: Outline, place: int, clause: range, at: int) -> Subject:
    narrowing = [other for other in range(clause.start, min(place, at)) if _is_name(outline, other)]
    narrowing += _run(outline, range(place - 1, clause.start - 1, -1))
    following = place + 1
    if found := _NARROWS.match(outline.after(place)):
        following += found[0].count(" ")
    narrowing += _run(outline, range(following, clause.stop))
    if at < place:
        narrowing += [other for other in range(clause.start, place) if _is_telling(outline, other)]
    if at in clause and (found := re.match(r"(?:in|from|at) (?:the )?", outline.after(at))):
        beside = _run(outline, range(at + 1 + found[0].count(" "), clause.stop))
        narrowing += [other for other in beside if _is_name(outline, other)]
    words = _stems_at(outline, [*narrowing, *_opening_part(outline, place)])
    is_governing = place == governing.metric_place(outline, at)
    topics = governing.metrics_of(outline, at) if is_governing else outline.tokens[place].values
    return Subject(frozenset(topics), words, words | _stems_at(outline, [place]))


def _opening_part(outline: Outline, place: int) -> list[int]:
    """The name in "In Europe, …"."""
    found = _OPENS_WITH_PART.match(outline.between(-1, place))
    return [other for other in range(found[0].count(" ") if found else 0) if _is_name(outline, other)]


def _run(outline: Outline, places: range) -> list[int]:
    """The telling words that follow each other."""
    run = []
    for place in places:
        if _is_telling(outline, place):
            run.append(place)
        elif outline.words[place] not in ("and", "net", "total", "segment", "'s", PERIOD):
            break
    return run


def _is_telling(outline: Outline, place: int) -> bool:
    word = outline.words[place]
    if word in (NUMBER, PERIOD, METRIC, COMPANY) or not stems(word):
        return False
    last = word.rpartition("-")[2]
    return bool(_KINDS.fullmatch(last)) or not last.endswith(("ed", "ly")) or _is_capital(outline, place)


def _is_name(outline: Outline, place: int) -> bool:
    return _is_telling(outline, place) and _is_capital(outline, place)


def _is_capital(outline: Outline, place: int) -> bool:
    """A sentence's first letter counts only where that word owns or reports something."""
    counts = place or _OWNS_OR_REPORTS.match(outline.after(place))
    return any(map(str.isupper, outline.source_of(place)[0 if counts else 1 :]))


def _stems_at(outline: Outline, places: Iterable[int]) -> frozenset[str]:
    return frozenset(stem for place in places for stem in stems(outline.source_of(place)))
