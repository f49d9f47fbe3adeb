"""What a number's own sentence says of it, in a memo or in a source."""

from functools import cached_property

from kit.analysis.memos.context import directions, governing
from kit.analysis.memos.context.outline import METRIC, NUMBER, Outline
from kit.analysis.memos.context.topics import Topic
from kit.documents.fiscal import Period

_POLARITY_REACH = 4
_ENDS_CLAUSE = (NUMBER, ",", ";", "and", "but", "while", "despite", "after", "from", "on", "as", "excluding")


class Governed:
    """The number at `outline.tokens[at]`, with what its own sentence says of it."""

    def __init__(self, outline: Outline, at: int) -> None:
        self.outline, self.at = outline, at

    @cached_property
    def periods(self) -> list[Period]:
        return governing.periods_of(self.outline, self.at)

    @cached_property
    def metrics(self) -> list[Topic]:
        return governing.metrics_of(self.outline, self.at)

    @cached_property
    def companies(self) -> list[frozenset[str]] | None:
        return governing.companies_of(self.outline, self.at)

    @cached_property
    def change(self) -> int:
        return directions.change_direction(self.outline, self.at)

    @cached_property
    def sign_words(self) -> str:
        """Those that could call it a profit or a loss."""
        outline, at = self.outline, self.at
        first = last = at
        while first > max(0, at - _POLARITY_REACH) and outline.words[first - 1] not in (
            *_ENDS_CLAUSE,
            METRIC,
        ):
            first -= 1
        place = governing.metric_place(outline, at)
        if place is None and outline.words[at + 1 : at + 2] in (
            ["gain"],
            ["deficit"],
            ["outflow"],
            ["inflow"],
        ):
            last += 1
        near = outline.lowered[outline.tokens[first].start : outline.tokens[last].end]
        if place is None or len(outline.tokens[place].values) > 1 or directions.polarities(near):
            return near
        if place > at:
            return outline.lowered[outline.tokens[at].end : outline.tokens[place].end]
        start = place - 1 if place and outline.words[place - 1] not in _ENDS_CLAUSE else place
        return f"{outline.lowered[outline.tokens[start].start : outline.tokens[place].end]} {near}"
