"""Checking a link whose text is a number against the figure that it cites."""

import re
from collections.abc import Sequence
from itertools import islice

from kit.analysis.figures.fact import Fact, hidden_fact_at
from kit.analysis.figures.figure import SourceFigure
from kit.analysis.figures.formula import label_ending
from kit.analysis.figures.places import FileFigures
from kit.analysis.figures.written import Written
from kit.analysis.memos import rounding
from kit.analysis.memos.check import Check
from kit.analysis.memos.claims import MemoLink
from kit.analysis.memos.mentions import Mentions
from kit.analysis.memos.quotes import PASSAGE_CONTEXT, check_quote, names_parts, too_wide, too_wide_reason
from kit.analysis.memos.support import CitedPlace, Support, described
from kit.analysis.quoting.bounds import Bound, is_kept
from kit.analysis.quoting.excerpt import Excerpt
from kit.analysis.quoting.locator import one_line
from kit.analysis.quoting.matching import locate
from kit.documents import Anchor
from kit.errors import InputError

WIDEST_RANGE = 20_000
MOST_OCCURRENCES = 50
QUOTED = 60
QUALIFIED = "The source qualifies the figure. Write {}."


def figures_at(file: FileFigures, anchor: Anchor) -> list[CitedPlace]:
    start, stop = file.document.content.span(anchor)
    if stop - start > WIDEST_RANGE:
        return []
    text = file.document.text
    if not text[start:stop].strip():
        return _places(file, file.hidden_at(anchor))
    places = [
        place
        for place in _places(file, file.within(start, stop))
        if not any(map(str.isdigit, text[place.start : start] + text[stop : place.end]))
    ]
    # The citation of the 5 in "$5 to $7 million" runs on to the scale, and so over another figure.
    cited = [place for place in places if place.whole_span == (start, stop)] if len(places) == 2 else []
    cited = [place for place in cited if isinstance(place.figure, Fact)] or cited
    return cited if len(cited) == 1 else places


def _places(file: FileFigures, figures: Sequence[SourceFigure]) -> list[CitedPlace]:
    return [CitedPlace(file, *figure.span, figure) for figure in figures if figure.value is not None]


def one_figure_at(file: FileFigures, anchor: Anchor, label: str) -> CitedPlace:
    places = figures_at(file, anchor)
    picked = [p for p in places if p.figure and label.endswith(label_ending(p.figure.printed))]
    if len({place.figure and place.figure.value for place in picked}) == 1:
        places = picked[:1]
    if len(places) != 1:
        shown = one_line(file.document.text[slice(*file.document.content.span(anchor))][:QUOTED])
        held = f"{len(places):,} figures" if places else f"no single figure, but “{shown}”"
        raise InputError(f"The locator of {label} holds {held}. Use the locator of one number.")
    (place,) = places
    if too_wide(place, anchor):
        raise InputError(f"The locator of {label} is far wider than its figure. Use that of the number.")
    return CitedPlace(file, place.start, place.end, place.figure, label)


def passage_of(place: CitedPlace, anchor: Anchor) -> Excerpt:
    document = place.document
    hidden = hidden_fact_at(document, anchor) if place.start == place.end else None
    return hidden or Excerpt(document, *place.whole_span, PASSAGE_CONTEXT)


def check_number(
    file: FileFigures,
    anchor: Anchor,
    mentions: Mentions,
    link: MemoLink,
    number: Written,
    check: Check,
) -> list[Support]:
    """Fill in `check`. A page may print the number several times, and each is a way for it to be right."""
    spellings, before = mentions.spellings(number), rounding.words_before(mentions.claim.text, number)
    bound = mentions.bound_of(number)
    printed = printing(file, *file.document.content.span(anchor), number)
    held = printed or figures_at(file, anchor)
    # A sheet or a paragraph has no finer locator, so any of its figures may be meant.
    places = held if printed or len(held) == 1 or anchor.unit in ("sheet", "paragraph") else []
    if _holds_bound(link, number, bound):
        places = [place for place in places if place.bound]
    bounded_alike = (place for place in places if is_kept(place.bound, bound))
    supports = [found for place in bounded_alike if (found := _support(place, link, spellings, before))]
    # A page's only figure may be its own number, and the link a year that the page has too.
    is_elsewhere = anchor.unit == "page" and names_parts(anchor) and not printed
    if not supports and (is_elsewhere or not places):
        return _as_quote(file, anchor, link, number, check, held)
    place = supports[0].places[0] if supports else places[0]
    assert place.figure
    check.kind, check.passage = "number", passage_of(place, anchor)
    check.status = "verified" if supports and not too_wide(place, anchor) else "misquoted"
    if check.status == "verified":
        return supports
    check.description = None if supports else described(place)
    check.reason = too_wide_reason(place) if supports else _fault(place, spellings, before, bound)
    return []


def printing(file: FileFigures, start: int, stop: int, number: Written) -> list[CitedPlace]:
    """The figures in a span of the text that have this number's own digits."""
    if not (digits := rounding.PRINTED_DIGITS.search(number.text)):
        return []
    found = re.compile(rf"(?<![\d.]){re.escape(digits[0])}(?!\.?\d)").finditer(
        file.document.text, start, stop
    )
    figures = [f for at in islice(found, MOST_OCCURRENCES) for f in file.within(*at.span())]
    return _places(
        file, [f for f in figures if f.printed is not None and abs(f.printed) == abs(number.digits)]
    )


def _support(place: CitedPlace, link: MemoLink, spellings: Sequence[Written], before: str) -> Support | None:
    number, (start, end) = spellings[0], place.whole_span
    if rounding.place_unit_fault(number, place):
        return None
    match = rounding.rounded(spellings, rounding.amounts_of(place, before))
    if match is None and not _adds_to(number, link):
        # The source's own spelling, such as 1.234 with a decimal comma, may not read as the memo's does.
        found = locate(place.document, link.quote, start, end)
        if found and not found.fault:
            return Support("number", (place,), place.figure, number, rounding.values_of(place)[2])
    return match and Support("number", (place,), place.figure, *match)


def _holds_bound(link: MemoLink, number: Written, bound: Bound | None) -> bool:
    """Whether words such as "up to" are in the link's own text, and so must be the source's."""
    if bound is None:
        return False
    return link.start <= number.start - len(bound.before) if bound.before else link.end > number.end


def _adds_to(number: Written, link: MemoLink) -> bool:
    """Whether more than a currency sign stands outside the link."""
    before = number.text[: max(0, link.start - number.start)]
    return number.end > link.end or before.strip() not in ("", number.currency)


def _as_quote(
    file: FileFigures,
    anchor: Anchor,
    link: MemoLink,
    number: Written,
    check: Check,
    held: Sequence[CitedPlace],
) -> list[Support]:
    """What the source has there may be no figure, as a year is none."""
    check.quote = number.text if _adds_to(number, link) else link.quote
    place = check_quote(file, check, anchor)
    check.quote = link.quote
    if place is None and len(held) > 1:
        check.reason = f"The locator holds {len(held):,} figures, and none is printed so. " + (
            "Cite the figure again, for a place that is finer than a page."
            if names_parts(anchor)
            else "To round a figure, use its own locator."
        )
    return [Support("quote", (place,))] if place else []


def _fault(place: CitedPlace, spellings: Sequence[Written], before: str, bound: Bound | None) -> str:
    figure, number = place.figure, spellings[0]
    assert figure
    if not (is_kept(place.bound, bound) and rounding.amounts_of(place, before)):
        return QUALIFIED.format(place.whole_words)
    has_its_digits = abs(figure.printed or 0) == abs(number.digits)
    if has_its_digits and not (number.measure or number.scale) and place.whole_words.endswith("%"):
        return QUALIFIED.format(place.whole_words)
    if has_its_digits and number.scale and not figure.scale_known:
        return (
            f"The source does not give this figure that scale. Write {figure.printed:,f}, as it is printed."
        )
    problem = (
        rounding.place_unit_fault(number, place) or f"{number.text} is not a rounding of the cited figure."
    )
    return f"{problem} Write {rounding.correction_at(spellings, place, before)}."
