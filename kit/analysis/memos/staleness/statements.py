"""Numbers that only their sentence identifies: guidance, and counts such as that of employees."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from kit.analysis.figures.places import FileFigures
from kit.analysis.figures.repeats import standing_of
from kit.analysis.figures.written import Written, quantities_in
from kit.analysis.filings.calendar import kind_of_file
from kit.analysis.memos.context.outline import METRIC, PERIOD, Outline
from kit.analysis.memos.context.times import When
from kit.analysis.memos.staleness.finding import Finding, passage_finding
from kit.analysis.memos.staleness.later import REPORTS, SAME_PERIOD_DAYS, LaterFiles
from kit.analysis.memos.staleness.passages import index_of
from kit.analysis.memos.staleness.tense import looks_ahead
from kit.analysis.memos.support import CitedPlace
from kit.analysis.quoting.pinned import PinnedText
from kit.analysis.release_sections import topic_named
from kit.analysis.whereabouts import Whereabouts
from kit.documents.forms import ANNOUNCEMENTS
from kit.documents.sentences import Sentence
from kit.store.file import File

SAME_SENTENCE = 0.7
SAME_GUIDANCE = 0.4
FILES_TRIED = 3
_BASIS = re.compile(r"non-gaap|adjusted|operational|organic|constant currency")


class _Counterpart(NamedTuple):
    file: FileFigures
    sentence: Sentence
    is_changed: bool
    is_same_period: bool


class CitedStatement:
    """The numbers at `place`, in the source's sentence or row. `number` is the memo's rounding, if any."""

    def __init__(
        self, place: CitedPlace, number: Written | None, later: LaterFiles, read: Callable[[str], Outline]
    ) -> None:
        self._place, self._number, self.later, self._read = place, number, later, read
        self._own = read(place.statement)
        self._numbers = quantities_in(place.document.text, *place.statement_span)
        self._cited = [
            at for at, n in enumerate(self._numbers) if n.start < place.end and place.start < n.end
        ]

    @property
    def is_guidance(self) -> bool:
        place = self._place
        return bool(self._cited) and _is_guidance(place.document, place.start, place.statement)

    def newer_guidance(self) -> Finding | None:
        kind = kind_of_file(self.later.cited)
        kinds = ANNOUNCEMENTS if kind in ANNOUNCEMENTS else REPORTS
        files = self.later.of_later_periods(*kinds)
        found = next(self._counterparts(files, is_guidance=True), None)
        if found and found.is_changed:
            return passage_finding("superseded", "{} gives newer guidance.", found.file, found.sentence)
        return None

    def restated(self) -> Finding | None:
        """By a later file on the same period, as an amendment is, or by a sentence with the same dates."""
        later = self.later
        files = [file for file in later.files if standing_of(file) >= standing_of(later.cited)]
        files = [file for file in files if abs(later.days_on(file)) <= SAME_PERIOD_DAYS]
        found = next(self._counterparts(files, is_guidance=False), None)
        if found and found.is_changed and found.is_same_period:
            return passage_finding("restated", "{} gives another figure.", found.file, found.sentence)
        return None

    def superseded(self) -> Finding | None:
        """For a memo that gives the number as the latest."""
        kind = kind_of_file(self.later.cited)
        found = next(self._counterparts(self.later.of_later_periods(kind), is_guidance=False), None)
        if found and found.is_changed and not (found.is_same_period and _dates(self._own)):
            return passage_finding("superseded", "{} has a newer figure.", found.file, found.sentence)
        return None

    def _counterparts(self, files: Sequence[File], *, is_guidance: bool) -> Iterator[_Counterpart]:
        for file in filter(None, map(self.later.open, files[:FILES_TRIED] if self._cited else ())):
            alike = [
                self._compared(file, sentence, numbers)
                for sentence, likeness, _ in index_of(file).like(self._place.statement)
                if likeness >= (SAME_GUIDANCE if is_guidance else SAME_SENTENCE)
                and (numbers := quantities_in(file.document.text, sentence.start, sentence.end))
                and self._has_same_subject(sentence, numbers)
                and (not is_guidance or _is_guidance(file.document, sentence.start, sentence.text))
            ]
            # A file may say much the same of several things, and any that agrees leaves the memo right.
            if alike := [one for one in alike if one.is_same_period] or alike:
                yield min(alike, key=lambda one: one.is_changed)

    def _has_same_subject(self, sentence: Sentence, numbers: Sequence[Written]) -> bool:
        own, other = self._own, self._read(sentence.text)
        metrics, others = ({topic.name for topic in one.values(METRIC)} for one in (own, other))
        if (metrics and not metrics & others) or set(_BASIS.findall(own.lowered)) != set(
            _BASIS.findall(other.lowered)
        ):
            return False
        return {_measure(self._numbers[at]) for at in self._cited} <= set(map(_measure, numbers))

    def _compared(self, file: FileFigures, sentence: Sentence, numbers: Sequence[Written]) -> _Counterpart:
        is_aligned = list(map(_measure, numbers)) == list(map(_measure, self._numbers))
        is_changed = not all(
            any(self._agrees(self._numbers[at], new) for new in ([numbers[at]] if is_aligned else numbers))
            for at in self._cited
        )
        return _Counterpart(
            file, sentence, is_changed, _dates(self._own) == _dates(self._read(sentence.text))
        )

    def _agrees(self, old: Written, new: Written) -> bool:
        is_rounded_alike = self._number and self._number.rounds(old.value) and self._number.rounds(new.value)
        return (
            old.value == new.value
            or (old.step != new.step and (old.rounds(new.value) or new.rounds(old.value)))
            or bool(is_rounded_alike)
        )


def _is_guidance(document: PinnedText, start: int, sentence: str) -> bool:
    heading = None if kind_of_file(document.file) in REPORTS else Whereabouts(document).at(start).section
    return looks_ahead(sentence, under_guidance=topic_named(heading or "") == "guidance")


def _measure(number: Written) -> tuple[bool, str]:
    return bool(number.currency), number.measure


def _dates(outline: Outline) -> set[When]:
    return {When(w.year, quarter=w.quarter, day=w.day) for w in outline.values(PERIOD) if w.year or w.quarter}
