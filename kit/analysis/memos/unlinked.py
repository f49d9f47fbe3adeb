"""Accounting for the numbers of a claim that have no link of their own."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from functools import cached_property

from kit.analysis.figures.written import Written, numbers_in, quantities_in
from kit.analysis.memos import rounding
from kit.analysis.memos.claims import Claim, MemoLink
from kit.analysis.memos.constants import constants_of
from kit.analysis.memos.context import ContextCheck
from kit.analysis.memos.mentions import Mentions
from kit.analysis.memos.names import counts_periods
from kit.analysis.memos.numbers import QUALIFIED
from kit.analysis.memos.rounding import Amount
from kit.analysis.memos.support import CitedPlace, Support, described
from kit.analysis.memos.uncited import Uncited
from kit.analysis.quoting.bounds import is_kept
from kit.analysis.quoting.locator import one_line
from kit.documents.dates import YEAR_DAYS, day_of

NOT_IN_SOURCE = (
    "It is not in the cited sentence or row of the source. Give it a link of its own: a citation, "
    "`calc:` or `estimate:`."
)


def account_for(
    mentions: Mentions, supports: Sequence[Support], context: ContextCheck, *, vouched: bool
) -> Iterator[Uncited]:
    """`vouched` says that the claim has citations and that all passed, so a stray number fails the memo."""
    cited, claim = _CitedStatements(supports), mentions.claim
    for number in mentions.unlinked():
        spellings, before = mentions.spellings(number), rounding.words_before(claim.text, number)
        # The source has several figures there, so the words must fit the one that the number is.
        matching, bound = cited.figures_for(spellings, before), mentions.bound_of(number)
        figures = [support for support in matching if is_kept(support.places[0].bound, bound)]
        reasons = [_contradiction(context, claim, number, support) for support in figures]
        if reasons and all(reasons):
            yield Uncited(claim, number, "unsupported", reasons[0])
        elif reasons:
            yield Uncited(claim, number, "sourced", described(figures[reasons.index(None)].places[0]))
        elif matching and not cited.is_linked(spellings):
            yield Uncited(claim, number, "unsupported", QUALIFIED.format(matching[0].places[0].whole_words))
        elif origin := cited.origin_of(spellings, is_count=counts_periods(claim.prose, number)):
            yield Uncited(claim, number, "sourced", origin)
        elif vouched:
            yield Uncited(claim, number, "unsupported", NOT_IN_SOURCE)
        else:
            yield Uncited(claim, number)


def _contradiction(context: ContextCheck, claim: Claim, number: Written, support: Support) -> str | None:
    """As if the number had a link of its own."""
    if any(link.start < number.end and number.start < link.end for link in claim.links):
        return None
    link = MemoLink(
        number.text, support.places[0].document.locator, claim.where, start=number.start, end=number.end
    )
    links = sorted([*claim.links, link], key=lambda link: link.start)
    return context.contradiction(replace(claim, links=links), link, support)


class _CitedStatements:
    """The sentences and rows of the sources that one claim cites."""

    def __init__(self, supports: Sequence[Support]) -> None:
        self._supports = supports

    def figures_for(self, spellings: Sequence[Written], before: str) -> list[Support]:
        """Those of their figures that a number is a right rounding of."""
        return [
            Support("number", (place,), place.figure, *match)
            for place in self._figures
            if (match := rounding.rounded(spellings, rounding.amounts_of(place, before)))
            and not rounding.place_unit_fault(spellings[0], place)
        ]

    def origin_of(self, spellings: Sequence[Written], *, is_count: bool) -> str | None:
        number = spellings[0]
        if any(_repeats(spelling, shown) for shown in self._shown for spelling in spellings):
            return "It is in the cited sentence or row of the source."
        if is_count and number.digits in self._counts:
            return "It counts the periods of the calculation."
        return "It repeats a number that has a link." if self.is_linked(spellings) else None

    def is_linked(self, spellings: Sequence[Written]) -> bool:
        linked = [
            Amount(support.value)
            for support in self._supports
            if support.figure
            and support.value is not None
            and not rounding.unit_fault(spellings[0], support.figure.unit)
        ]
        return rounding.rounded(spellings, linked) is not None

    @cached_property
    def _counts(self) -> set[Decimal]:
        """As the 3 years of an average, of `** (1 / 3)`, or between two inputs."""
        counts = set()
        for support in self._supports:
            ends = [end for p in support.places if p.figure and (end := day_of(p.figure.period_end))]
            if ends and (years := round((max(ends) - min(ends)).days / YEAR_DAYS)) > 1:
                counts.add(Decimal(years))
            for value, operator in constants_of(support.arithmetic) if support.arithmetic else ():
                if value and operator not in ("+", "-") and value not in support.assumptions:
                    counts.add(value if operator else round(1 / value, 6))
        return counts

    @cached_property
    def _statements(self) -> list[CitedPlace]:
        places = (place for support in self._supports for place in support.places)
        return list({(place.document.locator, place.statement_span): place for place in places}.values())

    @cached_property
    def _shown(self) -> list[Written]:
        texts = [text for place in self._statements for text in {place.statement, one_line(place.statement)}]
        return [number for text in texts for number in (*quantities_in(text), *_unshared(text))]

    @cached_property
    def _figures(self) -> list[CitedPlace]:
        return [
            CitedPlace(place.file, *figure.span, figure)
            for place in self._statements
            for figure in place.file.within(*place.statement_span)
            if figure.value is not None
        ]


def _unshared(text: str) -> list[Written]:
    """The numbers of a range as they are printed, before they share a scale."""
    ends = {number.end for number in quantities_in(text)}
    return [number for number in numbers_in(text) if number.end in ends]


def _repeats(number: Written, shown: Written) -> bool:
    """Whether the memo copies the source's number. Brackets there may be an aside or a minus sign."""
    same_sign = number.digits >= 0 or shown.digits < 0
    return (
        same_sign
        and (number.digits.copy_abs(), number.scale, number.measure)
        == (shown.digits.copy_abs(), shown.scale, shown.measure)
        and number.currency in ("", shown.currency)
    )


def is_declared(constant: Decimal, stated: Sequence[Written]) -> bool:
    """Whether the memo gives a formula's constant openly. 1.1 is given by 10% too."""
    return any(number.value.copy_abs() in (constant, abs(constant - 1)) for number in stated)
