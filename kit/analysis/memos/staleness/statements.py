"""Numbers that only their sentence identifies: guidance, and counts such as that of employees."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from kit.analysis.figures.places import FileFigures
from kit.analysis.figures.repeats import standing_of
from kit.analysis.figures.written import Written, quantities_in
from kit.analysis.filings.calendar import kind_of_file
from kit.analysis.filings.spans import SAME_DAY
from kit.analysis.memos.check import Staleness
from kit.analysis.memos.context.outline import METRIC, PERIOD, Outline
from kit.analysis.memos.context.reading import SentenceReader
from kit.analysis.memos.staleness.finding import StaleFinding, passage_finding
from kit.analysis.memos.staleness.later import LaterFiles
from kit.analysis.memos.staleness.passages import index_of
from kit.analysis.memos.staleness.tense import looks_ahead
from kit.analysis.memos.support import CitedPlace
from kit.analysis.outline.releases import topic_named
from kit.analysis.quoting.citation import citation_at
from kit.analysis.quoting.pinned import PinnedText
from kit.analysis.whereabouts import Whereabouts
from kit.documents.fiscal import Period
from kit.documents.forms import ANNOUNCEMENTS, REPORTS
from kit.documents.numerals import SYMBOLS
from kit.store.file import File

SAME_SENTENCE = 0.7
SAME_GUIDANCE = 0.4
FILES_TRIED = 3
_MOVED_FROM = re.compile(r"\b(?:rais|lower|increas|reduc|cut)\w* .{0,80}(?:guidance|outlook)[^$%]* from ")
_EXPECTS_A_FIGURE = re.compile(
    rf"(?is)\b(?:expect(?:s|ed)?|anticipates?|guidance|outlook)\b[^;]{{0,150}}?[{SYMBOLS}%]"
)
_LIST_NUMBER = re.compile(r"\(\d\)")
_BASIS = re.compile(r"non-gaap|adjusted|operational|organic|constant currency")


class _Counterpart(NamedTuple):
    file: FileFigures
    span: tuple[int, int]
    words: Outline
    numbers: Sequence[Written]
    likeness: float
    is_same_period: bool


class CitedStatement:
    """The numbers at `place`, in the source's sentence or row. `number` is the memo's rounding, if any."""

    def __init__(
        self, place: CitedPlace, number: Written | None, later: LaterFiles, reader: SentenceReader
    ) -> None:
        self._place, self._number, self.later, self._reader = place, number, later, reader
        self._own = reader.outline(place.statement)
        self._numbers = _numbers_in(place.document.text, *place.statement_span)
        self._cited = [
            at for at, n in enumerate(self._numbers) if n.start < place.end and place.start < n.end
        ]

    @property
    def is_guidance(self) -> bool:
        place = self._place
        return bool(self._cited) and _is_guidance(place.document, *place.statement_span)

    def newer_guidance(self) -> StaleFinding | None:
        kinds = ANNOUNCEMENTS if kind_of_file(self.later.cited) in ANNOUNCEMENTS else REPORTS
        wording, repeat = index_of(self._place.file).wording_at(self._place.start)
        for file in self._opened(self.later.of_later_periods(*kinds)):
            alike = self._counterparts(file, wording, SAME_GUIDANCE)
            if alike := _of_same_period([one for one in alike if _is_guidance(file.document, *one.span)]):
                twins = [one for one in alike if one.likeness == alike[0].likeness]
                new = twins[min(repeat, len(twins) - 1)]
                if self._is_borne_out(new, in_order=True) and not _MOVED_FROM.search(new.words.lowered):
                    return None
                return passage_finding("superseded", "{} gives newer guidance.", file, *new.span)
        return None

    def restated(self) -> StaleFinding | None:
        """By a later file on the same period, as an amendment is."""
        later = self.later
        files = [file for file in later.files if standing_of(file) >= standing_of(later.cited)]
        new = self._changed([file for file in files if abs(later.days_on(file)) <= SAME_DAY])
        return self._finding("restated", "another", new) if new and new.is_same_period else None

    def superseded(self) -> StaleFinding | None:
        """For a memo that gives the number as the latest."""
        new = self._changed(self.later.of_later_periods(kind_of_file(self.later.cited)))
        is_repeat = new and new.is_same_period and _dates(self._own)
        return self._finding("superseded", "a newer", new) if new and not is_repeat else None

    def _finding(self, stale: Staleness, which: str, new: _Counterpart) -> StaleFinding:
        finding = passage_finding(stale, f"{{}} gives {which} figure.", new.file, *new.span)
        if not self._is_aligned(new, self._cited[0] + 1):
            return finding
        number = new.numbers[self._cited[0]]
        citation = citation_at(new.file.document, number.start, number.end)
        return finding._replace(links=[citation.markdown, *finding.links])

    def _changed(self, files: Sequence[File]) -> _Counterpart | None:
        """A file may say much the same of several things, and any that agrees leaves the memo right."""
        for file in self._opened(files):
            if alike := _of_same_period(self._counterparts(file, self._place.statement, SAME_SENTENCE)):
                return None if any(self._is_borne_out(one, in_order=False) for one in alike) else alike[0]
        return None

    def _opened(self, files: Sequence[File]) -> Iterator[FileFigures]:
        return filter(None, map(self.later.open, files[:FILES_TRIED] if self._cited else ()))

    def _counterparts(self, file: FileFigures, wording: str, least: float) -> list[_Counterpart]:
        found, text = [], file.document.text
        for sentence, likeness, _ in index_of(file).like(wording):
            if likeness >= least:
                span = file.around(sentence.start, sentence.end)
                words, numbers = self._reader.outline(text[slice(*span)]), _numbers_in(text, *span)
                is_same_period = _dates(self._own) == _dates(words)
                found.append(_Counterpart(file, span, words, numbers, round(likeness, 6), is_same_period))
        return list(filter(self._has_same_subject, found))

    def _has_same_subject(self, new: _Counterpart) -> bool:
        metrics, others = ({topic.name for topic in one.values(METRIC)} for one in (self._own, new.words))
        basis, other_basis = (set(_BASIS.findall(one.lowered)) for one in (self._own, new.words))
        has_measures = {_measure(self._numbers[at]) for at in self._cited} <= set(map(_measure, new.numbers))
        return bool(metrics & others or not metrics) and basis == other_basis and has_measures

    def _is_aligned(self, new: _Counterpart, count: int | None = None) -> bool:
        return list(map(_measure, new.numbers[:count])) == list(map(_measure, self._numbers[:count]))

    def _is_borne_out(self, new: _Counterpart, *, in_order: bool) -> bool:
        """With `in_order`, what follows the new figures counts for nothing: it may be the old guidance."""
        is_aligned = self._is_aligned(new, self._cited[-1] + 1 if in_order else None)
        return all(
            any(
                self._agrees(self._numbers[at], one)
                for one in ([new.numbers[at]] if is_aligned else new.numbers)
            )
            for at in self._cited
        )

    def _agrees(self, old: Written, new: Written) -> bool:
        is_rounded_alike = self._number and self._number.rounds(old.value) and self._number.rounds(new.value)
        return (
            old.value == new.value
            or (old.step != new.step and (old.rounds(new.value) or new.rounds(old.value)))
            or bool(is_rounded_alike)
        )


def _of_same_period(alike: list[_Counterpart]) -> list[_Counterpart]:
    return [one for one in alike if one.is_same_period] or alike


def _is_guidance(document: PinnedText, start: int, end: int) -> bool:
    sentence = document.text[start:end]
    if kind_of_file(document.file) in REPORTS:
        return looks_ahead(sentence, under_guidance=False) and bool(_EXPECTS_A_FIGURE.search(sentence))
    heading = Whereabouts(document).at(start).section
    return looks_ahead(sentence, under_guidance=topic_named(heading or "") == "guidance")


def _numbers_in(text: str, start: int, end: int) -> list[Written]:
    """A list's (1) and (2) are none."""
    return [number for number in quantities_in(text, start, end) if not _LIST_NUMBER.fullmatch(number.text)]


def _measure(number: Written) -> tuple[bool, str]:
    return bool(number.currency), number.measure


def _dates(outline: Outline) -> set[Period]:
    return {
        Period(w.year, quarter=w.quarter, day=w.day) for w in outline.values(PERIOD) if w.year or w.quarter
    }
