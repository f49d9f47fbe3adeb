"""Whether the figures that a link rests on were restated, or have newer ones."""

import re
from collections.abc import Mapping
from contextlib import suppress

from kit.analysis.figures.figure import Figure
from kit.analysis.figures.repeats import grouped
from kit.analysis.filings.spans import Span, quarters_in
from kit.analysis.memos.constants import constants_of
from kit.analysis.memos.staleness.finding import StaleFinding, amount, figure_finding
from kit.analysis.memos.staleness.later import filing_name
from kit.analysis.memos.staleness.lines import CitedLine, latest_line
from kit.analysis.memos.staleness.restating import Restatement, restatement_of
from kit.analysis.memos.staleness.reworking import NewInput, Reworking
from kit.analysis.memos.staleness.superseding import is_latest, latest_standard, successors, year_to_date
from kit.analysis.memos.support import CitedPlace, Support
from kit.analysis.quoting.pinned import PinnedText
from kit.documents.forms import REPORTS
from kit.documents.sentences import sentences_at
from kit.errors import InputError

_SPLIT = re.compile(r"(?i)(?:stock|share) (?:split|dividend)")


class CitedFigures:
    """`lines` are the one figure of a number, or a calculation's inputs, by their labels."""

    def __init__(self, support: Support, target: str, lines: Mapping[str, CitedLine]) -> None:
        self.lines, self._is_calculated = lines, support.arithmetic is not None
        self._support = support
        self._work = Reworking(support, target, {label: line.place for label, line in lines.items()})
        self._constants = {c.value for c in constants_of(support.arithmetic)} if support.arithmetic else set()

    def restated(self) -> StaleFinding | None:
        found = {label: restatement_of(line, self._constants) for label, line in self.lines.items()}
        changes = {label: change for label, change in found.items() if change}
        printed = {label: NewInput(change.new) for label, change in changes.items() if change.new}
        # A split's rounded figures would move a rate of growth that has not changed.
        exact = printed | {
            label: NewInput(self.lines[label].place, change.factor)
            for label, change in changes.items()
            if change.factor
        }
        if not changes or self._work.holds(exact):
            return None
        label = next(iter(printed or changes))
        line, change = self.lines[label], changes[label]
        note, reworked = self._restated_note(line, change), self._work.link(exact | printed)
        if self._mixes_bases(changes):
            note, reworked = f"{note} That file does not repeat every input, so there is no new result.", ""
        if change.new:
            return figure_finding("restated", note, change.new, reworked)
        shown_by = line.later.company.opened[change.splits[-1].shown_by]
        return StaleFinding(
            "restated", note, _where_a_split_is_told((shown_by or line.place).document), [reworked]
        )

    def _restated_note(self, line: CitedLine, change: Restatement) -> str:
        what = f"its input {amount(line.place)}" if self._is_calculated else amount(line.place)
        splits = " and a ".join(split.name for split in change.splits)
        if change.new is None:
            return f"A later filing shows a {splits}, for which {what} is not adjusted."
        cause = f", after a {splits}" if splits else ""
        return f"{filing_name(change.new.document)} restates {what} as {amount(change.new)}{cause}."

    def _mixes_bases(self, changes: Mapping[str, Restatement]) -> bool:
        """A recast year must not be set against an earlier one that the recasting file leaves out."""
        for label, (new, factor, _) in changes.items():
            own = self.lines[label]
            for other in self.lines.values() if new and not factor else ():
                is_same_line = other.later is own.later and other.figure.label == own.figure.label
                if new and is_same_line and not other.find(new.file, other.is_own_period):
                    return True
        return False

    def superseded(self) -> StaleFinding | None:
        """For a memo that gives the number as the latest."""
        new: dict[str, NewInput] = {}
        for labels in grouped(self.lines, lambda label: self.lines[label].place.document.ticker).values():
            lines = [self.lines[label] for label in labels]
            lead = latest_line(lines)
            if not (is_latest(lead) and lead.later.of_later_periods(*REPORTS, "release")):
                continue
            if standard := self._newer_standard(lines, lead):
                return self._as_finding(standard)
            if not self._allows_for_a_split(lines) and (places := successors(lines)):
                new |= {label: NewInput(place) for label, place in zip(labels, places, strict=True)}
            elif place := self._newer_lead(lines, lead):
                rest = " The other inputs have no match, so there is no new result." if lines[1:] else ""
                return figure_finding("superseded", self._newer(place) + rest, place)
        if not new or self._work.holds(new):
            return None
        places = [one.place for one in new.values()]
        latest = max(places, key=lambda place: (place.figure and place.figure.period_end) or "")
        note = self._newer(latest, self._work.result(new) if self._is_calculated else "")
        return figure_finding("superseded", note, latest, self._work.link(new))

    def _newer_standard(self, lines: list[CitedLine], lead: CitedLine) -> Figure | None:
        """For a quarter that an annual report has followed, and for a period that is a sum of others."""
        result, lengths = self._support.figure, _lengths(lines)
        if not (result and result.period_end) or self._constants:
            return None
        quarters = quarters_in(Span(result.period_start, result.period_end))
        if len(lines) < len(self.lines) or quarters not in (1, 4) or not all(line.span for line in lines):
            return None
        is_year_last = lead.later.of_later_periods(*REPORTS)[:1] == lead.later.company.latest("annual")
        is_one_period = len({line.span for line in lines}) == 1
        needs_working_out = len(lengths) > 1 or (
            lengths == {1} and (is_year_last if is_one_period else quarters == 4)
        )
        return latest_standard(lines, quarters, result) if needs_working_out else None

    def _as_finding(self, new: Figure) -> StaleFinding | None:
        number, value = self._support.number, new.value
        if number is None or value is None or number.rounds(value):
            return None
        links = [new.markdown]
        with suppress(InputError):
            links.insert(0, new.cite(number.respelled(value)))
        source = max(new.sources, key=lambda source: source.period_end or "")
        spelled = number.respelled(value) if number.measure else new._spelled()
        note = f"{new.ticker} has a newer figure: {spelled} for {new._when()}."
        return StaleFinding("superseded", note, source.locator, links)

    def _newer_lead(self, lines: list[CitedLine], lead: CitedLine) -> CitedPlace | None:
        """Where the whole cannot be worked again. A year to date runs on, whatever its length."""
        if _lengths(lines) & {2, 3} or {1, 4} <= _lengths(lines):
            return year_to_date(lead)
        return next(iter(successors([lead]) or ()), None) if self._is_calculated else None

    def _newer(self, place: CitedPlace, result: str = "") -> str:
        """With a calculation's `result`, since one of its inputs alone may mislead."""
        assert place.figure
        start, end = place.figure.period_start, place.figure.period_end
        what = f"a newer {'input' if self._is_calculated else 'figure'}: {amount(place)}"
        what = f"newer figures, which give {result}" if result else what
        return (
            f"{filing_name(place.document)} has {what} {f'for {start} to {end}' if start else f'at {end}'}."
        )

    def _allows_for_a_split(self, lines: list[CitedLine]) -> bool:
        """Then the formula is wrong for the figures of after it."""
        return bool(self._constants) and any(
            restatement_of(line) != restatement_of(line, self._constants) for line in lines
        )


def _where_a_split_is_told(document: PinnedText) -> str:
    found = _SPLIT.search(document.text)
    told = sentences_at(document.content, *found.span()) if found else []
    return document.locate(told[0].start, told[-1].end) if told else document.locator


def _lengths(lines: list[CitedLine]) -> set[int | None]:
    """In quarters. A balance has none."""
    return {line.span and quarters_in(line.span) for line in lines}
