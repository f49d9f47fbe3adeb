"""Whether the figures that a link rests on were restated, or have newer ones."""

import re
from collections.abc import Mapping

from kit.analysis.figures.repeats import grouped
from kit.analysis.memos.constants import constants_of
from kit.analysis.memos.staleness.finding import Finding, amount, figure_finding
from kit.analysis.memos.staleness.later import filing_name
from kit.analysis.memos.staleness.lines import CitedLine
from kit.analysis.memos.staleness.restating import Restatement, restatement_of
from kit.analysis.memos.staleness.reworking import NewInput, Reworking
from kit.analysis.memos.staleness.superseding import is_latest, successors
from kit.analysis.memos.support import CitedPlace, Support
from kit.analysis.quoting.pinned import PinnedText
from kit.documents.sentences import sentences_at

_SPLIT = re.compile(r"(?i)(?:stock|share) (?:split|dividend)")


class CitedFigures:
    """`lines` are the one figure of a number, or a calculation's inputs, by their labels."""

    def __init__(self, support: Support, target: str, lines: Mapping[str, CitedLine]) -> None:
        self.lines, self._is_calculated = lines, support.arithmetic is not None
        self._work = Reworking(support, target, {label: line.place for label, line in lines.items()})
        self._constants = {c.value for c in constants_of(support.arithmetic)} if support.arithmetic else set()

    def restated(self) -> Finding | None:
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
        return Finding(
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

    def superseded(self) -> Finding | None:
        """For a memo that gives the number as the latest."""
        new: dict[str, NewInput] = {}
        for labels in grouped(self.lines, lambda label: self.lines[label].place.document.ticker).values():
            lines = [self.lines[label] for label in labels]
            lead = max(lines, key=lambda line: line.span.end if line.span else "")
            if not is_latest(lead):
                continue
            if not self._allows_for_a_split(lines) and (places := successors(lines)):
                new |= {label: NewInput(place) for label, place in zip(labels, places, strict=True)}
            elif self._is_calculated and (places := successors([lead])):
                note = (
                    f"{_newer(places[0], 'input')} The other inputs have no match, so there is no new result."
                )
                return figure_finding("superseded", note, places[0])
        if not new or self._work.holds(new):
            return None
        latest = max(
            (one.place for one in new.values()), key=lambda p: (p.figure and p.figure.period_end) or ""
        )
        note = _newer(latest, "input" if self._is_calculated else "figure")
        return figure_finding("superseded", note, latest, self._work.link(new))

    def _allows_for_a_split(self, lines: list[CitedLine]) -> bool:
        """Then the formula is wrong for the figures of after it."""
        return bool(self._constants) and any(
            restatement_of(line) != restatement_of(line, self._constants) for line in lines
        )


def _where_a_split_is_told(document: PinnedText) -> str:
    found = _SPLIT.search(document.text)
    told = sentences_at(document.content, *found.span()) if found else []
    return document.locate(told[0].start, told[-1].end) if told else document.locator


def _newer(place: CitedPlace, what: str) -> str:
    assert place.figure
    start, end = place.figure.period_start, place.figure.period_end
    when = f"for {start} to {end}" if start else f"at {end}"
    return f"{filing_name(place.document)} has a newer {what}: {amount(place)} {when}."
