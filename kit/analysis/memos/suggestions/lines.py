"""A company's lines, each one thing by period: a standard metric, a tagged concept, or a table's row."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from kit.analysis.figures.cells import CellFigure
from kit.analysis.figures.fact import Fact
from kit.analysis.figures.figure import Figure, SourceFigure
from kit.analysis.filings.spans import Span
from kit.analysis.financials.history import FinancialHistory
from kit.analysis.financials.vocabulary import Metric
from kit.analysis.memos.context.topics import Topic, Topics, concept_words
from kit.analysis.memos.suggestions.subject import Subject, stems
from kit.analysis.memos.support import label_on_line

# Every segment's figure may carry these, so they tell none from another.
_EVERY_SEGMENT = re.compile(r":(?:OperatingSegments|ReportableSegments?)Member$")
_ASIDE = re.compile(r"\([^)]*\)")
SHORTEST_INSIDE = 5


@dataclass(eq=False)
class FigureLine:
    spans: Sequence[Span]
    """The newest first."""
    figures: Callable[[Span], Sequence[Figure]]
    """Each value that is given for the period, the latest first."""
    topics: frozenset[Topic]
    label: str = ""
    description: str = ""
    """Whatever else the source calls it."""
    parts: Sequence[str] = ()
    """The segments or other parts of the company that it is limited to."""

    def is_named(self, subject: Subject, around: frozenset[str], *, in_full: bool) -> bool:
        """The words must say all that sets this line apart, and say nothing that it does not."""
        if not all(map(self._has, subject.narrowing)):
            return False
        said, label = around | subject.words, stems(_ASIDE.sub("", self.label))
        unnamed = [part for part in self.parts if not all(_among(word, said) for word in stems(part))]
        unnamed += [part for part in self.parts if not stems(part)]
        # A row's label may be the only plain name of a part, as a country's is.
        is_label_a_part = label and label <= said and label & subject.narrowing and len(unnamed) == 1
        # "Tax credits" may be all that is said of "Federal Tax Credits".
        is_shortened = len(unnamed) == 1 and len(stems(unnamed[0]) & subject.narrowing) > 1
        if unnamed and not (is_label_a_part or is_shortened):
            return False
        if any(names(topic, own) for topic in subject.topics for own in self.topics):
            return True
        if not subject.topics and self.parts and any(own.name == "revenue" for own in self.topics):
            return True
        is_described = subject.words and all(map(self._has, subject.words))
        own = label if label and not in_full else label | stems(self.description)
        return bool(is_described and 2 * len(own & subject.words) > len(own))

    def _has(self, word: str) -> bool:
        return word in self._words or (len(word) >= SHORTEST_INSIDE and word in self._letters)

    @cached_property
    def _words(self) -> frozenset[str]:
        return stems(" ".join([self.label, self.description, *self.parts]))

    @cached_property
    def _letters(self) -> str:
        """A tag's name may part one word, as "I Phone" does."""
        return "".join([self.description, *self.parts]).lower().replace(" ", "")


def _among(word: str, said: frozenset[str]) -> bool:
    return word in said or (len(word) >= SHORTEST_INSIDE and any(other[1:] == word for other in said))


def names(said: Topic, own: Topic) -> bool:
    """ "Earnings" names net income, but "operating margin" does not name operating income."""
    is_general = "broad" in said.traits or said.name in ("eps", "share_count")
    return said.name == own.name or (is_general and own.name in said.stands_for)


def standard_line(history: FinancialHistory, metric: Metric, topic: Topic) -> FigureLine:
    periods = history.periods(metric)
    ends = periods.ends[::-1]
    if history._is_balance(metric):
        spans = [Span(None, end) for end in ends]
    else:
        spans = [periods.ending(end, quarters) for end in ends for quarters in (4, 1, 2, 3)]
    known: dict[Span, list[Figure]] = {}

    def figures(span: Span) -> list[Figure]:
        if span not in known:
            figure = history.established(metric, span, periods.name(span)).figure
            known[span] = [] if figure.value is None else [figure]
        return known[span]

    return FigureLine(spans, figures, frozenset([topic]), metric.label)


def tagged_lines(facts: Iterable[Fact], topics: Topics) -> Iterator[FigureLine]:
    """`facts` come from the newest file first."""
    groups: dict[tuple[str, str, tuple[str, ...]], list[Fact]] = defaultdict(list)
    for fact in facts:
        if fact.period_end and fact.value is not None:
            own_members = (member for member in fact.dimensions.values() if not _EVERY_SEGMENT.search(member))
            groups[fact.concept, fact.unit, tuple(sorted(own_members))].append(fact)
    for (concept, _, members), group in groups.items():
        label = next(filter(None, map(label_on_line, group)), "")
        own = topics.of_concept(concept) or (set() if members else topics.of_label(label))
        parts = [concept_words(member.removesuffix("Member")) for member in members]
        yield _line_of(group, own, label, concept_words(concept), parts)


def row_line(cells: Sequence[CellFigure], topics: Topics) -> FigureLine:
    """A row that names no metric is a part of the one that its section or its table names."""
    label, section, title = cells[0].row_label, cells[0].section, cells[0]._table.tidy.title
    own, parts = topics.of_label(label), []
    for above in () if own else (section, title):
        if own := {topic for _, _, topic in topics.find(above.lower())}:
            parts = [_ASIDE.sub("", label)]
            break
    return _line_of(cells, own if len(own) == 1 else set(), label, f"{section} {title}", parts)


def _line_of(
    figures: Sequence[SourceFigure], topics: set[Topic], label: str, description: str, parts: Sequence[str]
) -> FigureLine:
    by_span: dict[Span, list[Figure]] = defaultdict(list)
    for figure in figures:
        same = by_span[Span(figure.period_start, figure.period_end or "")]
        if all(other.value != figure.value for other in same):
            same.append(figure)
    spans = sorted(by_span, key=lambda span: span.end, reverse=True)
    return FigureLine(spans, lambda span: by_span.get(span, ()), frozenset(topics), label, description, parts)
