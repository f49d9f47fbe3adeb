"""The part of a sentence that goes with one of its numbers, and with no other."""

import re
from typing import NamedTuple

from kit.analysis.memos.context import directions, governing
from kit.analysis.memos.context.outline import NUMBER, Outline

_JOINTS = re.compile("[,;(]|and|but|while|whereas|or|to|from|versus|vs|compared|against")
_SAME_SUBJECT = re.compile(rf"(?:(?:{governing.HEDGES}|{directions.MOVES}|[P,(–—-]|to|or|by|from|in|y/y) )*")
_DATED = re.compile(r"(?:\w+ ){0,3}P ")
_RANGE = re.compile(r"(?:to|[–—-]) |")


class Clause(NamedTuple):
    """The tokens from `first` up to `stop`. In a label, which has no number, `at` is `stop`."""

    outline: Outline
    first: int
    at: int
    stop: int

    @property
    def before(self) -> str:
        return self.outline.between(self.first - 1, self.at)

    @property
    def after(self) -> str:
        return self.outline.between(self.at, self.stop)

    @property
    def text(self) -> str:
        tokens = self.outline.tokens[self.first : self.stop]
        return self.outline.text[tokens[0].start : tokens[-1].end] if tokens else ""


def whole(label: Outline) -> Clause:
    return Clause(label, 0, len(label.words), len(label.words))


def clause_of(outline: Outline, at: int, joint: re.Pattern[str] = _RANGE) -> Clause:
    """Numbers with only a `joint` between them, as the ends of a range have, share a clause."""
    numbers = outline.places(NUMBER)
    first = numbers.index(governing.listed_with(outline, at, joint)[0])
    last = numbers.index(governing.listed_with(outline, at, _RANGE)[1])
    return Clause(
        outline,
        _joint(outline, numbers[first - 1], numbers[first]) if first else 0,
        at,
        _joint(outline, numbers[last], numbers[last + 1]) if last + 1 < len(numbers) else len(outline.words),
    )


def subject_clause(outline: Outline, at: int) -> Clause:
    """It reaches back to the subject that "rose 5% to $9 from $8" gives to all three numbers."""
    return clause_of(outline, at, _SAME_SUBJECT)


def _joint(outline: Outline, number: int, following: int) -> int:
    """Where no word parts two numbers, the first keeps only its date."""
    between, dated = range(number + 1, following), _DATED.match(outline.between(number, following))
    otherwise = number + 1 + (dated[0].count(" ") if dated else 0)
    return next((place for place in between if _JOINTS.fullmatch(outline.words[place])), otherwise)
