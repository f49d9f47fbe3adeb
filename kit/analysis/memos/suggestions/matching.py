"""The figures and simple calculations that a number's words name, and that it is a rounding of."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from kit.analysis.figures import units
from kit.analysis.figures.figure import Figure
from kit.analysis.filings.spans import Span
from kit.analysis.memos.suggestions.company import CompanyFigures
from kit.analysis.memos.suggestions.lines import FigureLine
from kit.analysis.memos.suggestions.sought import Sought
from kit.analysis.memos.suggestions.subject import Subject, whole_of
from kit.errors import InputError


class Candidate(NamedTuple):
    figure: Figure
    subject: Subject
    span: Span | None = None
    line: FigureLine | None = None


class LineMatcher:
    """`earlier` is what the sentence's last number matched, which settles this one's period and line."""

    def __init__(self, sought: Sought, company: CompanyFigures, earlier: Candidate | None) -> None:
        self._sought, self._company, self._earlier = sought, company, earlier
        self._wholes = company.standard(whole_of(sought.wording, sought.subject))

    def candidates(self) -> Iterator[Candidate]:
        """Standard figures first, then tagged facts, then other rows."""
        sought, earlier = self._sought, self._earlier
        if earlier and earlier.line and earlier.subject == sought.subject and not sought.is_telling:
            yield from self._in_lines([earlier.line])
            return
        yield from self._in_lines(self._standard)
        tagged = self._named(self._company.tagged)
        if self.is_standard:
            yield from self._in_lines([line for line in tagged if line.parts or sought.is_telling])
            return
        yield from self._in_lines(self._unless_ambiguous(tagged))
        yield from self._in_lines(self._unless_ambiguous(self._named(self._company.rows(sought.subject))))

    @cached_property
    def is_standard(self) -> bool:
        """The statements have just what the words name, so a like number elsewhere is something else."""
        return any(line.figures(span) for line in self._standard for span in self._spans(line))

    @cached_property
    def _standard(self) -> list[FigureLine]:
        lines = self._named(self._company.standard(self._sought.subject.topics))
        is_vague = all("broad" in topic.traits for topic in self._sought.subject.topics)
        return self._unless_ambiguous(lines) if is_vague else lines

    def _named(self, lines: Sequence[FigureLine]) -> list[FigureLine]:
        sought = self._sought
        # Notes are full of small rates with short labels, such as the assumptions of a valuation.
        in_full = "percent" in sought.measures and not (sought.is_telling or sought.is_change or self._wholes)
        return [line for line in lines if line.is_named(sought.subject, sought.around, in_full=in_full)]

    def _unless_ambiguous(self, lines: list[FigureLine]) -> list[FigureLine]:
        """Among several lines of one name, two digits do not tell which is meant."""
        values: dict[tuple[Span, str], object] = {}
        for line in () if self._sought.is_telling else lines:
            for span in self._spans(line):
                for figure in line.figures(span)[:1]:
                    if values.setdefault((span, figure.unit), figure.value) != figure.value:
                        return []
        return lines

    def _spans(self, line: FigureLine) -> list[Span]:
        anchor = self._earlier.span if self._earlier else None
        return [span for span in line.spans if self._sought.timing.admits(span, self._company.times, anchor)]

    def _in_lines(self, lines: Sequence[FigureLine]) -> Iterator[Candidate]:
        sought = self._sought
        for line in lines:
            for span in self._spans(line):
                for figure in self._changes(line, span) if sought.is_change else self._levels(line, span):
                    if sought.rounds(figure.value):
                        yield Candidate(figure, sought.subject, span, line)

    def _levels(self, line: FigureLine, span: Span) -> list[Figure]:
        """The line's figures, or their shares of the whole that the words name."""
        figures = list(line.figures(span))
        if not self._wholes:
            is_rate = not self._sought.measures.isdisjoint(("percent", "times"))
            return [f for f in figures if (f.unit == units.PURE) == is_rate or (self._sought.wording.cell)]
        totals = (
            total
            for whole in self._wholes
            for other in whole.spans
            if other.goes_with(span)
            for total in whole.figures(other)
        )
        return [share for total in totals for part in figures for share in _worked(_share, part, total)]

    def _changes(self, line: FigureLine, span: Span) -> Iterator[Figure]:
        measures = self._sought.measures
        for base in line.spans:
            if self._sought.timing.is_measured_from(base, span, self._company.times):
                for new in self._levels(line, span) if self._wholes else line.figures(span):
                    for old in self._levels(line, base) if self._wholes else line.figures(base):
                        if new.unit == units.PURE:
                            is_in_points = not measures.isdisjoint(("points", "basis_points"))
                            yield from _worked(Figure.__sub__, new, old) if is_in_points else ()
                        elif "percent" in measures:
                            yield from (
                                _worked(_growth, new, old) if (old.value or 0) * (new.value or 0) > 0 else ()
                            )
                        elif "times" in measures:
                            yield from _worked(Figure.__truediv__, new, old)
                        elif measures <= {"", "cents"}:
                            yield from _worked(Figure.__sub__, new, old)


def _growth(new: Figure, old: Figure) -> Figure:
    return new / old - 1


def _share(part: Figure, total: Figure) -> Figure:
    return (part / total)._with(is_percentage=True)


def _worked(formula: Callable[[Figure, Figure], Figure], first: Figure, second: Figure) -> list[Figure]:
    """Nothing, where their units differ."""
    with suppress(InputError):
        return [formula(first, second)] if first.unit == second.unit or not first.unit else []
    return []
