"""Each number that needs a source, with all that the memo's words say of it."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property

from kit.analysis.figures.written import Written
from kit.analysis.memos import rounding
from kit.analysis.memos.claims import Claim, MemoLink
from kit.analysis.memos.context import ContextCheck, directions, governing
from kit.analysis.memos.context.outline import COMPANY, PERIOD, Outline
from kit.analysis.memos.context.wording import Wording
from kit.analysis.memos.mentions import Mentions
from kit.analysis.memos.suggestions.subject import Subject, stems, subject_of
from kit.analysis.memos.suggestions.timing import Timing
from kit.analysis.memos.uncited import Uncited
from kit.documents.fiscal import Period

TELLING_DIGITS = 3
_CHANGE_LABEL = re.compile(r"change|growth|\bchg\b|\by/y|\byoy|\bq/q|\bqoq|Δ|δ")
_SUPPOSED = re.compile(
    r"\b(?:should|will|would|could|might|expects?|guid\w+|forecasts?|targets?|assum\w+|estimate|if|outlook"
    r"|(?:we|i) (?:model|project|see)|(?:bull|bear|base) case)\b|\d\de\b"
)


@dataclass
class Sought:
    uncited: Uncited
    wording: Wording
    spellings: Sequence[Written]
    tickers: Sequence[str]
    """Whose it may be, the likeliest first."""
    timing: Timing
    previous: "Sought | None"
    """The number before it in its sentence or row."""

    @cached_property
    def subject(self) -> Subject:
        """A column that is only headed "Growth" is about the one before it."""
        subject = subject_of(self.wording)
        return self.previous.subject if self.previous and self.is_change and not subject else subject

    @cached_property
    def around(self) -> frozenset[str]:
        """The words before it in its sentence, and those above it, which may name a segment."""
        words = self.wording
        before = words.outline.text[: words.outline.tokens[words.at].start]
        return stems(" ".join([before, *(each.text for each in (*words.labels, *words.captions))]))

    @cached_property
    def is_change(self) -> bool:
        words = self.wording
        is_labelled = any(_CHANGE_LABEL.search(label.lowered) for label in words.labels)
        return is_labelled or bool(words.change) or directions.is_change(words.outline, words.at)

    @cached_property
    def is_supposed(self) -> bool:
        """A forecast or an assumption is no reported figure, whatever its digits."""
        labels = (label.lowered for label in self.wording.labels)
        return is_supposed(self.wording.outline, self.wording.at) or any(map(_SUPPOSED.search, labels))

    @property
    def measures(self) -> set[str]:
        return {spelling.measure for spelling in self.spellings}

    @property
    def is_telling(self) -> bool:
        """With fewer digits, it matches many a figure by chance."""
        return len(self.uncited.number.digits.normalize().as_tuple().digits) >= TELLING_DIGITS

    def rounds(self, value: Decimal | None) -> bool:
        if value is None:
            return False
        amounts = [rounding.Amount(value)]
        if self.wording.cell and self.is_telling:
            amounts += [rounding.Amount(value.scaleb(-power), unscaled=True) for power in (3, 6)]
        return rounding.rounded(self.spellings, amounts) is not None


def is_supposed(outline: Outline, at: int) -> bool:
    return bool(_SUPPOSED.search(outline.lowered, 0, outline.tokens[at].start))


def with_links(claim: Claim, links: Sequence[MemoLink]) -> Claim:
    return replace(claim, links=sorted([*claim.links, *links], key=lambda link: link.start))


def link_for(uncited: Uncited, target: str = "") -> MemoLink:
    number = uncited.number
    link = MemoLink(number.text, target, uncited.where, start=number.start, end=number.end)
    link.kind = "calculation" if target.startswith("calc:") else "source"
    return link


def sought_in(
    claims: Sequence[Claim], numbers: Sequence[Uncited], context: ContextCheck, cited: Sequence[str]
) -> Iterator[Sought]:
    """A company or a period that the memo names holds until it names another, or a new heading starts."""
    by_claim = defaultdict(list)
    for number in numbers:
        by_claim[id(number.claim)].append(number)
    headings: tuple[str, ...] = ()
    owners: list[str] = []
    periods: list[Period] = []
    for claim in claims:
        above = [context.reader.outline(heading) for heading in reversed(claim.headings)]
        if claim.headings != headings:
            headings, periods = claim.headings, next(filter(None, map(_periods, above)), [])
            owners = next(filter(None, map(_tickers, above)), owners)
        outline = context.reader.outline(claim.prose)
        own = by_claim.pop(id(claim), [])
        linked, mentions = with_links(claim, [link_for(number) for number in own]), own and Mentions(claim)
        previous = None
        for number in own:
            if mentions and (wording := context.wording(linked, number.number)):
                named = [ticker for tickers in wording.companies or () for ticker in sorted(tickers)]
                likely = _owners(outline) or [*owners, *next(filter(None, map(_tickers, above)), [])]
                tickers = list(dict.fromkeys(named or likely or _tickers(outline) or cited))
                timing = Timing(wording, periods if claim.cells else _periods(outline) or periods)
                previous = Sought(
                    number, wording, mentions.spellings(number.number), tickers, timing, previous
                )
                yield previous
        if not by_claim:
            return
        owners = _owners(outline) or owners or _tickers(outline)
        periods = periods if claim.cells else _periods(outline) or periods


def _tickers(outline: Outline) -> list[str]:
    return [ticker for tickers in outline.values(COMPANY) for ticker in sorted(tickers)]


def _owners(outline: Outline) -> list[str]:
    places = [at for at in outline.places(COMPANY) if at == 0 or governing.is_owner(outline, at)]
    return [ticker for at in places for tickers in outline.tokens[at].values for ticker in sorted(tickers)]


def _periods(outline: Outline) -> list[Period]:
    """Not those that something is compared with, or that lie ahead."""
    places = [
        at
        for at in outline.places(PERIOD)
        if not (governing.is_compared(outline, at) or is_supposed(outline, at))
    ]
    return [when for at in places for when in outline.tokens[at].values if when.year]
