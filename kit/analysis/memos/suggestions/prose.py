"""The numbers in a company's own sentences that say what a memo's number says."""

import re
from collections.abc import Iterator

from kit.analysis.figures.cells import CellFigure
from kit.analysis.figures.figure import SourceFigure
from kit.analysis.figures.written import Written, numbers_in
from kit.analysis.filings.calendar import kind_of_file
from kit.analysis.filings.spans import Span, shifted
from kit.analysis.memos.context import ContextCheck, directions, governing
from kit.analysis.memos.context.governed import Governed
from kit.analysis.memos.context.origin import Origin
from kit.analysis.memos.suggestions.company import CompanyFigures
from kit.analysis.memos.suggestions.lines import names
from kit.analysis.memos.suggestions.matching import Candidate
from kit.analysis.memos.suggestions.sought import Sought, is_supposed
from kit.analysis.memos.suggestions.subject import stems, subject_in
from kit.analysis.memos.suggestions.timing import QUARTER, YEAR, CompanyPeriods
from kit.analysis.memos.support import CitedPlace
from kit.store.file import File

NEARBY = 250
# Of the words that say what the memo's number is, the source's sentence must have this share.
SHARED_WORDS = 0.65


def stated(sought: Sought, company: CompanyFigures, context: ContextCheck) -> Iterator[Candidate]:
    seen = set()
    # A rounding keeps its first digit or raises it, and most places fail this quick test.
    first = sought.uncited.number.digits.as_tuple().digits[0]
    opening = re.compile(rf"(?<![\d,])(?<![1-9]\.)[{first}{first - 1 if first > 1 else 9}]")
    for file, place in company.mentions(sought.subject):
        text, start, end = file.document.text, max(0, place - NEARBY), place + NEARBY
        for number in numbers_in(text, start, end) if opening.search(text, start, end) else ():
            if (key := (file, number.start)) not in seen and _is_alike(sought, number):
                seen.add(key)
                for figure in file.within(number.start, number.end):
                    if isinstance(figure, CellFigure):
                        continue
                    origin = context.origin(CitedPlace(file, *figure.span, figure))
                    if (
                        origin.sentence
                        and _says_the_same(sought, origin.sentence)
                        and _is_of_its_time(sought, figure, origin, company.times)
                    ):
                        yield Candidate(figure, sought.subject)


def _is_alike(sought: Sought, number: Written) -> bool:
    own = sought.uncited.number
    is_same_kind = number.measure in sought.measures and (
        sought.wording.cell or bool(own.currency) == bool(number.currency)
    )
    return bool(is_same_kind) and sought.rounds(number.value)


def _says_the_same(sought: Sought, source: Governed) -> bool:
    outline, at, subject = source.outline, source.at, sought.subject
    if (
        directions.is_change(outline, at) != sought.is_change
        or is_supposed(outline, at) != sought.is_supposed
    ):
        return False
    theirs, sentence = subject_in(outline, at), stems(outline.text)
    said = sought.around | stems(sought.wording.outline.text)
    if subject.topics and theirs.topics:
        is_same = any(names(a, b) or names(b, a) for a in subject.topics for b in theirs.topics)
        return (
            is_same
            and subject.narrowing <= sentence
            and (theirs.narrowing <= said or (sought.is_telling and bool(theirs.narrowing & said)))
        )
    if "percent" in sought.measures and not (sought.is_telling or theirs.narrowing <= said):
        return False
    is_about_it = not theirs.words.isdisjoint(subject.words) or (
        sought.is_telling and subject.words <= sentence
    )
    return is_about_it and len(subject.words & sentence) >= SHARED_WORDS * len(subject.words)


def _is_of_its_time(sought: Sought, figure: SourceFigure, origin: Origin, times: CompanyPeriods) -> bool:
    """A sentence that gives no period speaks of its report's."""
    assert origin.sentence
    if figure.period_end and (
        origin.tags or not governing.is_base(origin.sentence.outline, origin.sentence.at)
    ):
        spans = [Span(figure.period_start, figure.period_end)]
    elif named := [when for when in origin.sentence.periods if when.year]:
        bounds = (times.calendar.bounds(when.year or 0, when.quarter) for when in named)
        spans = [Span(str(first), str(last)) for first, last in filter(None, bounds)]
    elif governing.is_base(origin.sentence.outline, origin.sentence.at) != sought.timing.is_base:
        return False
    else:
        spans = _own_period(origin.document.file)
        if sought.is_supposed or sought.timing.is_base or not spans:
            return not spans or times.is_latest(spans[0])
    return sought.is_supposed or any(sought.timing.admits(span, times, None) for span in spans)


def _own_period(file: File) -> list[Span]:
    if not (end := file.period_end):
        return []
    return [
        Span(shifted(end, 1 - (YEAR if kind_of_file(file) == "annual" else QUARTER)), end),
        Span(None, end),
    ]
