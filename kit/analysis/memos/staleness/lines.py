"""A cited figure's line, such as diluted EPS or one segment's sales, and its figures in a later file."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from decimal import Decimal
from functools import cached_property

from kit.analysis.fact_cache import tagged_in
from kit.analysis.figures.fact import Fact, TaggedFile
from kit.analysis.figures.facts import may_have_facts
from kit.analysis.figures.figure import SourceFigure
from kit.analysis.figures.places import FileFigures
from kit.analysis.figures.repeats import slack_of
from kit.analysis.filings.spans import Span
from kit.analysis.financials.report import Report, ReportedNumber
from kit.analysis.memos.context.origin import Origin, report_in
from kit.analysis.memos.staleness import rows
from kit.analysis.memos.staleness.later import LaterFiles
from kit.analysis.memos.staleness.passages import terms
from kit.analysis.memos.support import CitedPlace
from kit.errors import KitError

# A company that goes over to millions rounds some figures the wrong way, so that its totals add up.
FORCED_ROUNDING = Decimal("1.5")


class CitedLine:
    """It is known by its tag, else as a standard metric, else by its row."""

    def __init__(self, origin: Origin, later: LaterFiles) -> None:
        self.origin, self.later, self.place, self.figure = origin, later, origin.place, origin.figure

    @cached_property
    def span(self) -> Span | None:
        """Its period. A sentence's figure has that of the statement's figure which it repeats."""
        is_dated = self.figure.period_end and (self.origin.tags or self.origin.cell)
        figure = self.figure if is_dated else self.standard and self.standard[1]
        return Span(figure.period_start, figure.period_end) if figure and figure.period_end else None

    @cached_property
    def standard(self) -> tuple[str, SourceFigure] | None:
        """Its standard name, with the figure of its own file's statements."""
        figure, origin = self.figure, self.origin
        if any(tag.dimensions for tag in origin.tags):
            return None
        report, named = report_in(self.place.file), {topic.name for topic in origin.topics}
        named |= {name for topic in origin.topics for name in topic.stands_for}
        found = [
            (name, own)
            for name in report.metrics
            for own in _standard_figures(report, name)
            if (own.span[0] < self.place.end and self.place.start < own.span[1])
            or (_repeats(figure, own) and (name in named or terms(own.label) <= terms(figure.row_label)))
        ]
        return found[0] if len({(own.period_start, own.period_end) for _, own in found}) == 1 else None

    def is_own_period(self, other: Span) -> bool:
        return self.span is not None and self.span.is_same(other)

    def find(self, file: FileFigures, wanted: Callable[[Span], bool]) -> list[CitedPlace]:
        """The line's figures there for the periods that are wanted, the latest and most exact first."""
        for figures in self._ways(file):
            found = [
                (Span(figure.period_start, figure.period_end), figure)
                for figure in figures
                if figure.period_end and figure.value is not None and self._has_unit(figure)
            ]
            if found := [(span, figure) for span, figure in found if wanted(span)]:
                found.sort(key=lambda one: (one[0].end, -slack(one[1]), any(one[1].span)), reverse=True)
                return [self._placed(file, figure) for _, figure in found]
        return []

    def _ways(self, file: FileFigures) -> Iterator[list[SourceFigure]]:
        tagged = _same_tags(self.origin.tags, file)
        yield tagged
        if self.standard:
            (name, own), report = self.standard, report_in(file)
            standard = _standard_figures(report, name)
            # A statement that is laid out anew may give the standard name to another row.
            if standard and terms(standard[0].label) != terms(own.label):
                yield _rows_labelled(report, own.label, standard[0])
            yield standard
        if self.origin.cell and not tagged:
            yield rows.same_row(self.origin.cell, file)

    def _has_unit(self, figure: SourceFigure) -> bool:
        return not (figure.unit and self.figure.unit) or figure.unit == self.figure.unit

    def _placed(self, file: FileFigures, figure: SourceFigure) -> CitedPlace:
        """As a citation of it will be read."""
        if isinstance(figure, ReportedNumber):
            figure = next(iter(file.within(*figure.span)), figure)
        return replace(self.place, file=file, start=figure.span[0], end=figure.span[1], figure=figure)


def latest_line(lines: Iterable[CitedLine]) -> CitedLine:
    return max(lines, key=lambda line: line.span.end if line.span else "")


def slack(figure: SourceFigure) -> Decimal:
    """How far rounding may have moved it."""
    value, printed = figure.value or Decimal(0), figure.printed or Decimal(0)
    power = value.adjusted() - printed.adjusted() if value and printed else 0
    return max(
        slack_of(-int(printed.as_tuple().exponent) - power), slack_of(getattr(figure, "decimals", None))
    )


def differs(old: SourceFigure, new: SourceFigure, factor: Decimal = Decimal(1)) -> bool:
    """By more than rounding, a sign convention or a misread scale explains, once `old` is multiplied."""
    was, now = _size(old) * factor, _size(new)
    if factor == 1 and abs(old.printed or 0) == abs(new.printed or 0):
        return False
    powers = (0,) if old.scale_known and new.scale_known else range(-9, 10, 3)
    return all(
        abs(was - now.scaleb(power)) > FORCED_ROUNDING * max(slack(old) * factor, slack(new).scaleb(power))
        for power in powers
    )


def _repeats(figure: SourceFigure, own: SourceFigure) -> bool:
    is_same_measure = figure.unit == own.unit and figure.period_end in (None, own.period_end)
    return is_same_measure and abs(_size(figure) - _size(own)) <= slack(figure)


def _size(figure: SourceFigure) -> Decimal:
    return abs(figure.value or Decimal(0))


def _standard_figures(report: Report, name: str) -> list[SourceFigure]:
    """Only those that are printed as one number."""
    return [
        ReportedNumber(report, terms[0].label, terms[0].entry) for terms in report.sums(name) if not terms[1:]
    ]


def _rows_labelled(report: Report, label: str, beside: SourceFigure) -> list[SourceFigure]:
    """The figures of the one row with that label, in the statement that has `beside`."""
    for statement in report.statements.values():
        if any(entry and entry.start == beside.span[0] for row in statement.rows for entry in row.entries):
            found = [row for row in statement.rows if row.entries and terms(row.label) == terms(label)]
            entries = found[0].entries if len(found) == 1 else []
            return [ReportedNumber(report, label, entry) for entry in entries if entry]
    return []


def _same_tags(tags: list[Fact], file: FileFigures) -> list[SourceFigure]:
    document = file.document
    if not (tags and may_have_facts([document.file])):
        return []
    try:
        packed, main = tagged_in(file._store, file._inventory, document.file)
    except KitError:
        return []
    source = TaggedFile(file._store, file._inventory, document.file, main)
    source.document = document
    for tag in tags:
        facts = (Fact(source, one, packed.contexts[one.context]) for one in packed.numbers({tag.concept}))
        if same := [fact for fact in facts if fact.dimensions == tag.dimensions]:
            return [*same]
    return []
