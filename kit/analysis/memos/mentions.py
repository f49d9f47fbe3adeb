"""Which of a claim's numbers are figures, and which number each link states."""

import re
from bisect import bisect_left, bisect_right
from dataclasses import replace
from functools import cached_property

from kit.analysis.figures.written import Written, numbers_in, quantities_in
from kit.analysis.memos.claims import Claim, MemoLink
from kit.analysis.memos.labels import scale_at
from kit.analysis.memos.names import COMPACT_NAME, follows_name, is_name
from kit.analysis.quoting.bounds import Bound, bound_beside

# These may stand in a link beside its number, and leave it a number and no quote.
_QUALIFIERS = re.compile(
    r"(?i)(?:[\s~≈.,;]|\b(?:about|around|approximately|approx|roughly|nearly|almost|some|c|ca)\b"
    r"|(?:\bper|\ba|/)\s?(?:\w+ )?share\b|\b(?:shares|dollars|euros|pounds|yen)\b)*"
)
_LIST_NUMBER = re.compile(r"\s*\(?\d\d?(?:\.\d\d?)*[.)]\s|\s*\d\d?\.\s*$")
_OUTLINE_NUMBER = re.compile(r"\d\d?(?:\.\d\d?)+\s+[A-Z][a-z]")
_ENUMERATOR = re.compile(r"\(\d\d?\)")
_NUMBERING_HEADINGS = ("#", "no", "rank", "item", "note")
_HEADING_MEASURES = {
    "basis_points": re.compile(r"(?i)\bbps\b|basis points"),
    "percent": re.compile(r"(?i)%|\bper ?cent|\bp?pts\b|\bpp\b"),
}


class Mentions:
    """The numbers of one claim."""

    def __init__(self, claim: Claim) -> None:
        self.claim = claim
        self._numbers = [self._without_aside(number) for number in numbers_in(claim.prose)]

    @cached_property
    def _quantities(self) -> dict[int, Written]:
        """By where each ends. A range's first number has the scale of its second."""
        return {number.end: number for number in quantities_in(self.claim.prose)}

    def within(self, link: MemoLink) -> list[Written]:
        """The numbers that meet a link's text, with any sign before it and scale after it."""
        first = bisect_right(self._numbers, link.start, key=lambda number: number.end)
        return self._numbers[first : bisect_left(self._numbers, link.end, key=lambda number: number.start)]

    def figures_within(self, link: MemoLink) -> list[Written]:
        return [number for number in self.within(link) if self._is_figure(number)]

    def stated_by(self, link: MemoLink) -> Written | None:
        """The number that a link is, unless it has other words and so is a quote."""
        if len(numbers := self.within(link)) != 1:
            return None
        number, prose = numbers[0], self.claim.prose
        before, after = prose[link.start : number.start], prose[number.end : link.end]
        if bound := self.bound_of(number):
            before, after = before.removeprefix(bound.before), after.removeprefix(bound.after)
        return number if _QUALIFIERS.fullmatch(f"{before} {after}") else None

    def bound_of(self, number: Written) -> Bound | None:
        """What makes it a limit, such as "up to", inside its link or outside."""
        return bound_beside(self.claim.prose, number.start, number.end)

    def unlinked(self) -> list[Written]:
        """The figures that no link states. One that runs on past a quote says more than the quote does."""
        linked = set()
        for link in self.claim.links:
            is_quote = link.kind == "source" and not self.stated_by(link)
            linked |= {n.start for n in self.within(link) if not (is_quote and runs_past(n, link))}
        figures: list[Written] = []
        name = None
        for number in self._numbers:
            listed = name and follows_name(self.claim.prose, name, number)
            if not self._is_figure(number) or listed:
                name = number
            elif number.start not in linked:
                figures.append(number)
        return figures

    def spellings(self, number: Written) -> list[Written]:
        """The number, and then with the scale or measure that its range or its table's headings give it."""
        found = [number]
        if self.claim.prose.endswith("(", 0, number.start) and self.claim.prose.startswith(")", number.end):
            found.append(replace(number, digits=-abs(number.digits), bracketed=True))
        if number.scale or number.measure:
            return found
        if (shared := self._quantities.get(number.end)) and shared.power:
            found.append(replace(number, scale=shared.scale, measure=shared.measure))
        claim = self.claim
        if scale := scale_at(claim, number.start):
            found.append(replace(number, scale=scale))
        if cell := claim.cell_at(number.start):
            headings = f"{claim.row_label} {cell.heading} {claim.cells[0].heading}"
            found += [
                replace(number, measure=m) for m, sign in _HEADING_MEASURES.items() if sign.search(headings)
            ]
        return found

    def _without_aside(self, number: Written) -> Written:
        """Brackets are a minus sign only in a link or a cell."""
        if not number.may_be_aside:
            return number
        claim = self.claim
        spans = [*((link.start, link.end) for link in claim.links), *(cell[:2] for cell in claim.cells)]
        if any(start == number.start or start < number.start < end <= number.end for start, end in spans):
            return number
        start, end = number.start + 1, number.end - 1
        return replace(
            number, text=number.text[1:-1], start=start, end=end, digits=abs(number.digits), bracketed=False
        )

    def _is_figure(self, number: Written) -> bool:
        prose = self.claim.prose
        if COMPACT_NAME.match(number.text):
            return False
        if number.currency or number.measure:
            return True
        if self._quantities.keys().isdisjoint((number.end, number.end + 1)):
            return False
        if number.scale:
            return True
        if self._numbers_a_list(number):
            return False
        return not (number.text.isdigit() and is_name(prose, number))

    def _numbers_a_list(self, number: Written) -> bool:
        claim = self.claim
        if claim.cells:
            in_first = number.end <= claim.cells[0].end
            return in_first and claim.cells[0].heading.lower().rstrip(".") in _NUMBERING_HEADINGS
        if number.start <= 1 and (_LIST_NUMBER.match(claim.prose) or _OUTLINE_NUMBER.match(claim.prose)):
            return True
        return bool(_ENUMERATOR.match(claim.prose, max(0, number.start - 1)))


def runs_past(number: Written, link: MemoLink) -> bool:
    """Whether the memo adds a sign, a digit or a scale outside the link."""
    before = number.text[: max(0, link.start - number.start)]
    return bool(before or number.end > link.end)
