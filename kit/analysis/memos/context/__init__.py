"""Whether the words around a verified link contradict what it rests on."""

from collections.abc import Sequence
from typing import Self

from kit.analysis.figures.written import Written
from kit.analysis.financials.vocabulary import Vocabulary, load
from kit.analysis.memos.claims import Claim, MemoLink
from kit.analysis.memos.context import (
    amounts,
    changes,
    copies,
    formulas,
    parts,
    periods,
    quoted,
    rows,
    siblings,
    signs,
    standing,
    subjects,
)
from kit.analysis.memos.context.companies import Companies
from kit.analysis.memos.context.known import known_companies
from kit.analysis.memos.context.origin import Origin
from kit.analysis.memos.context.reading import LONGEST_SENTENCE, SentenceReader
from kit.analysis.memos.context.wording import Wording
from kit.analysis.memos.sources import Sources
from kit.analysis.memos.support import CitedPlace, Support
from kit.analysis.quoting.pinned import PinnedText

INPUTS_NAMED = 4
# Words further from a number than this govern nothing.
REACH = LONGEST_SENTENCE // 2


class ContextCheck:
    """For one memo."""

    def __init__(self, vocabulary: Vocabulary, companies: Companies) -> None:
        self.reader = SentenceReader(vocabulary, companies)

    @classmethod
    def for_memo(cls, sources: Sources, cited: Sequence[PinnedText]) -> Self:
        companies = known_companies(sources.store, sources._catalog, cited) if cited else Companies()
        for ticker in sorted(sources.other_companies.keys() - {document.ticker for document in cited}):
            companies.add(ticker, sources.other_companies[ticker])
        return cls(load(sources.store.home), companies)

    def origin(self, place: CitedPlace) -> Origin:
        return Origin(place, self.reader)

    def contradiction(self, claim: Claim, link: MemoLink, support: Support) -> str | None:
        """The reason to fail `link`, or None. It is called for each verified number, calculation and quote.

        The number's digits, and any sign, currency and scale that touch it, have been checked already.
        """
        if support.kind != "quote":
            return self._reason(claim, link, support)
        figures = list(quoted.figures_in(claim, link, support))
        for each in figures:
            around = claim
            if not self.origin(each.places[0]).sentence:
                # A quoted row has the source's own labels, and with several figures it has several periods.
                if len(figures) > 1:
                    continue
                around = quoted.without_its_words(claim, link, each)
            reason = self._reason(around, link, each)
            # What the quote would be faulted for alone is a misreading of the source's own words.
            if reason and reason != self._reason(quoted.alone(around, link), link, each):
                return reason
        return None

    def _reason(self, claim: Claim, link: MemoLink, support: Support) -> str | None:
        origins = [self.origin(place) for place in support.places if place.figure]
        words = self.wording(claim, support.number) if support.number else None
        fault = words and origins and self._fault(words, origins, support, link)
        return f"{fault}. {_what_it_is(origins)}" if fault else None

    def wording(self, claim: Claim, number: Written) -> Wording | None:
        cell = claim.cell_at(number.start)
        first, last = (cell.start, cell.end) if cell else (0, len(claim.prose))
        if last - first > LONGEST_SENTENCE:
            first, last = max(first, number.start - REACH), min(last, number.end + REACH)
        found = self.reader.number_at(claim.prose[first:last], number.start - first, number.end - first)
        return found and Wording(*found, claim, number.start, self.reader)

    def _fault(self, words: Wording, origins: list[Origin], support: Support, link: MemoLink) -> str | None:
        origin, is_cited = origins[0], support.kind != "calculation"
        if is_cited and not words.cell and copies.is_copy(words.outline, words.at, origin):
            return None
        fault = (
            signs.wrong_sign(words, origins, support)
            or changes.wrong_direction(words, origins, support)
            or (support.figure and amounts.wrong_currency(words, support.figure))
            or amounts.wrong_scale(words, origins, support)
            or amounts.wrong_basis(words, origins, support)
            or subjects.wrong_company(words, origins)
            or self._wrong_subject(words, origins)
            or (is_cited and parts.wrong_part_of_company(words, origin))
            or periods.wrong_period(words, origins, support)
            or (is_cited and standing.wrong_standing(words, origin))
            or (not is_cited and formulas.wrong_formula(words, origins, support))
        )
        if fault or words.cell or not is_cited:
            return fault or None
        place, fault = copies.altered(words.outline, origin) or (0, None)
        # The fault is the sentence's, so only the link nearest to it fails.
        links = [other for other in words.claim.links if other.kind == "source"] or [link]
        return (
            fault
            if min(links, key=lambda other: max(other.start - place, place - other.end)) is link
            else None
        )

    def _wrong_subject(self, words: Wording, origins: list[Origin]) -> str | None:
        if len(origins) > 1:
            return subjects.wrong_metric(words, origins)
        if rows.names_own_row(words, origins[0]):
            return siblings.wrong_sibling(words, origins[0])
        fault = subjects.wrong_metric(words, origins) or rows.wrong_row(words, origins[0])
        if fault and not any(map(origins[0].is_reported_as, words.metrics)):
            return fault
        return rows.wrong_part(words, origins[0]) or siblings.wrong_sibling(words, origins[0])


def _what_it_is(origins: list[Origin]) -> str:
    named = [f"{origin} ({name})" if (name := origin.period_name()) else str(origin) for origin in origins]
    if len(named) == 1:
        return f"The figure is {named[0]}."
    more = f"; and {len(named) - INPUTS_NAMED} more" if len(named) > INPUTS_NAMED else ""
    return f"It is worked out from {'; '.join(named[:INPUTS_NAMED])}{more}."
