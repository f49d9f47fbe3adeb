"""The figures within a quote, which only the memo's own words can contradict."""

from collections.abc import Iterator
from dataclasses import replace

from kit.analysis.figures.written import numbers_in
from kit.analysis.memos.claims import Claim, MemoLink
from kit.analysis.memos.support import Support


def figures_in(claim: Claim, link: MemoLink, support: Support) -> Iterator[Support]:
    """Each with the number that the link's text has for it. None for quotes that stand alone."""
    return figures_of(claim, link, support) if any(map(str.isalnum, own_words(claim))) else iter(())


def own_words(claim: Claim) -> str:
    """The memo's, without those of its links."""
    edges = [0, *(edge for link in claim.links for edge in (link.start, link.end)), len(claim.prose)]
    return " ".join(claim.prose[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))


def figures_of(claim: Claim, link: MemoLink, support: Support) -> Iterator[Support]:
    """As `figures_in`, for any quote."""
    numbers = list(numbers_in(claim.prose, link.start, link.end))
    [place] = support.places
    for figure in place.file.within(place.start, place.end) if numbers and place.start < place.end else ():
        size = abs(figure.printed or 0)
        if number := next((number for number in numbers if abs(number.digits) == size), None):
            numbers = numbers[numbers.index(number) + 1 :]
            start, end = figure.span
            yield Support("number", (replace(place, start=start, end=end, figure=figure),), figure, number)


def without_its_words(claim: Claim, link: MemoLink, support: Support) -> Claim:
    """The claim, with only the number left of the quote."""
    assert support.number
    number, prose = support.number, claim.prose
    kept = number.text.rjust(number.end - link.start).ljust(link.end - link.start)
    return replace(claim, prose=prose[: link.start] + kept + prose[link.end :])


def alone(claim: Claim, link: MemoLink) -> Claim:
    """The quote at the same offsets, with nothing around it."""
    prose = claim.prose[link.start : link.end].rjust(link.end)
    return Claim(prose, prose, claim.where, claim.position, [link])
