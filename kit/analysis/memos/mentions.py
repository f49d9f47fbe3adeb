"""Which of a claim's numbers are figures, and which number each link states."""

import re
from bisect import bisect_left, bisect_right
from dataclasses import replace
from functools import cached_property

from kit.analysis.figures.written import SCALES, Written, numbers_in, quantities_in
from kit.analysis.memos.claims import Claim, MemoLink
from kit.documents.tables.captions import stated_scale

_REACH = 40
# These may stand in a link beside its number, and leave it a number and no quote.
_QUALIFIERS = re.compile(
    r"(?i)(?:[\s~≈.,;]|\b(?:about|around|approximately|approx|roughly|nearly|almost|some|c|ca)\b"
    r"|(?:\bper|\ba|/)\s?(?:\w+ )?share\b|\b(?:shares|dollars|euros|pounds|yen)\b)*"
)
_LIST_NUMBER = re.compile(r"\s*\(?\d\d?(?:\.\d\d?)*[.)]\s|\s*\d\d?\.\s*$")
_OUTLINE_NUMBER = re.compile(r"\d\d?(?:\.\d\d?)+\s+[A-Z][a-z]")
_ENUMERATOR = re.compile(r"\(\d\d?\)")
_SPAN_OF_TIME = re.compile(r"(?i)[ -](?:fiscal |calendar )?(?:day|week|month|quarter|year)s?\b")
_OPENS_PERIOD = re.compile(
    r"(?i)\b(?:last|past|next|prior|previous|first|final|trailing|latest|recent|the) \Z"
)
_CLOSES_PERIOD = re.compile(r"(?i) \w+ (?:end(?:ed|ing)|to|ago|earlier|later)\b|(?<=5[23]) weeks")
_WORD_BEFORE = re.compile(r"([^\W\d][\w&]*)[ \xa0]\Z")
_WORD_AFTER = re.compile(r"[ \xa0]([^\W\d]\w*)")
# A capital at a sentence's start, or in a line's name, makes no name of these.
_PLAIN_WORDS = re.compile(
    r"(?i)the|an?|its|their|our|these|those|in|of|on|at|to|by|for|from|with|and|but|or|about|around|over|under"
    r"|some|all|only|just|another|almost|than|up|down|is|was|has|had|between|after|plus|versus|vs|total|top"
    r"|\w+(?:ly|ed|ing)(?<!boeing)|revenues?|sales|income|profit|loss|cash|debt|eps|ebitda?|capex|headcount"
    r"|employees|stores|units|shares|price|target"
)
_UNITS = re.compile(r"[KMGT](?:W|Wh|B)|[A-Z]{2,}s|M?M?BOE|FTE|US|U")
_IN_A_LIST = re.compile(r",? (?:and|or|through|to) |, |[/–-]")
_COMPACT_NAME = re.compile(r"(?:3M|10[Kk]|8K|4K|401[Kk]|\d{3}X)\Z")
_HEADING_SCALE = re.compile(rf"(?i)[(,] ?(?:in )?({'|'.join(SCALES)})s?(?:\)|$)|\b([mb]illion|thousand)s\b")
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
        others = prose[link.start : number.start] + " " + prose[number.end : link.end]
        return number if _QUALIFIERS.fullmatch(others) else None

    def unlinked(self) -> list[Written]:
        """The figures that no link states. One that runs on past a quote says more than the quote does."""
        linked = set()
        for link in self.claim.links:
            is_quote = link.kind == "source" and not self.stated_by(link)
            linked |= {n.start for n in self.within(link) if not (is_quote and runs_past(n, link))}
        figures: list[Written] = []
        name = None
        for number in self._numbers:
            listed = name and _IN_A_LIST.fullmatch(self.claim.prose, name.end, number.start)
            if not self._is_figure(number) or (listed and name and _alike(name, number)):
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
        if cell := self.claim.cell_at(number.start):
            claim = self.claim
            for words in (claim.row_label, cell.heading, claim.cells[0].heading, claim.lead):
                if scale := _scale_in(words):
                    found.append(replace(number, scale=scale))
                    break
            headings = f"{claim.row_label} {cell.heading} {claim.cells[0].heading}"
            found += [
                replace(number, measure=m) for m, sign in _HEADING_MEASURES.items() if sign.search(headings)
            ]
        return found

    def _without_aside(self, number: Written) -> Written:
        """In "sales ($5 million) rose", brackets may be no minus sign. In a link or a cell, they are."""
        if not (number.bracketed and number.text[0] == "(" and number.text[-1] == ")"):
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
        if _COMPACT_NAME.match(number.text):
            return False
        if number.currency or number.measure:
            return True
        if self._quantities.keys().isdisjoint((number.end, number.end + 1)):
            return False
        if number.scale:
            return True
        if self._numbers_a_list(number):
            return False
        return not (number.text.isdigit() and _is_name(prose, number))

    def _numbers_a_list(self, number: Written) -> bool:
        claim = self.claim
        if claim.cells:
            in_first = number.end <= claim.cells[0].end
            return in_first and claim.cells[0].heading.lower().rstrip(".") in (
                "#",
                "no",
                "rank",
                "item",
                "note",
            )
        if number.start <= 1 and (_LIST_NUMBER.match(claim.prose) or _OUTLINE_NUMBER.match(claim.prose)):
            return True
        return bool(_ENUMERATOR.match(claim.prose, max(0, number.start - 1)))


def runs_past(number: Written, link: MemoLink) -> bool:
    """Whether the memo adds a sign, a digit or a scale outside the link."""
    before = number.text[: max(0, link.start - number.start)]
    return bool(before or number.end > link.end)


def _alike(name: Written, number: Written) -> bool:
    """As the models in "the 737, 767 and 777" are."""
    return name.text.isdigit() and number.text.isdigit() and len(name.text) == len(number.text) < 4


def _is_name(prose: str, number: Written) -> bool:
    """Whether a whole number is part of a name or of a period, and counts nothing."""
    behind, ahead = (
        prose[max(0, number.start - _REACH) : number.start],
        prose[number.end : number.end + _REACH],
    )
    if re.match(r"(?:G|X|D|nm|[A-Z]\d+|[a-z]\d+)\b|\([a-z]\)|-[^\W\d]|/7\b", ahead) or re.search(
        r"(?:#|§ ?|[^\W\d][-‑]|\b24/|\w['’]|\s['’])\Z", behind
    ):
        return True
    if _SPAN_OF_TIME.match(ahead):
        return bool(_OPENS_PERIOD.search(behind) or _CLOSES_PERIOD.match(prose, number.end))
    before = found[1] if (found := _WORD_BEFORE.search(behind)) else ""
    after = found[1] if (found := _WORD_AFTER.match(ahead)) else ""
    if _UNITS.fullmatch(after):
        return False
    if not before.islower() and before and not _PLAIN_WORDS.fullmatch(before):
        return True
    # A count is of several things, so "737 MAX" and "the 787 program" are none.
    is_plural = any(word.endswith("s") for word in re.findall(r"\b[a-z]{4,}", ahead)[:1] or [after])
    if after[:1].isupper():
        return not after.endswith("s") and (after.isupper() or not is_plural)
    return before.lower() == "the" and len(number.text) == 3 and not (after.endswith("s") and len(after) > 3)


def _scale_in(heading: str) -> int | None:
    found = _HEADING_SCALE.search(heading)
    return stated_scale(heading) or (SCALES[(found[1] or found[2]).lower()] if found else None)
