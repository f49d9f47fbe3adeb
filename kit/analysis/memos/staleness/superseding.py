"""The figures of a later period that take the place of cited ones."""

import math
from collections.abc import Sequence
from datetime import date, timedelta
from itertools import permutations, product
from operator import add, sub, truediv
from typing import cast

from kit.analysis.figures.figure import Figure
from kit.analysis.figures.places import FileFigures
from kit.analysis.filings.calendar import kind_of_file, quarter_of
from kit.analysis.filings.spans import SAME_DAY, Span, days_between, is_same_day, quarters_in
from kit.analysis.financials.history import FinancialHistory
from kit.analysis.memos.staleness.lines import CitedLine, latest_line
from kit.analysis.memos.support import CitedPlace
from kit.documents.forms import REPORTS
from kit.store.file import File

FILES_TRIED = 4
# A cover counts the shares on a day some weeks after the period's end.
COVER_DAYS = 100
# Quarters of 12 and 16 weeks put an end this far from where an even step would.
UNEVEN_DAYS = 30
_SERIES = {1: "quarterly", 4: "ttm"}


def is_latest(line: CitedLine) -> bool:
    """Whether it is of its own file's period, and not one that the file gives for comparison."""
    if not (line.span and line.later.end):
        return False
    days = days_between(str(line.later.end), line.span.end)
    return abs(days) <= SAME_DAY or (0 < days <= COVER_DAYS and _is_on_cover(line))


def successors(lines: Sequence[CitedLine]) -> list[CitedPlace] | None:
    """One for each of a company's lines, all moved on by the same time, and as far as they can be."""
    spans = [line.span for line in lines if line.span]
    if len(spans) < len(lines):
        return None
    lead = latest_line(lines)
    files = lead.later.of_later_periods(*REPORTS, "release")
    files.sort(
        key=lambda file: (-round(lead.later.days_on(file) / UNEVEN_DAYS), kind_of_file(file) == "release")
    )
    for file in [file for file in files if all(_may_have(file, span) for span in spans)][:FILES_TRIED]:
        if opened := lead.later.open(file):
            days = lead.later.days_on(file)
            found = [_moved(line, span, opened, days) for line, span in zip(lines, spans, strict=True)]
            if all(found):
                return [places[0] for places in found]
    return None


def latest_standard(lines: Sequence[CitedLine], quarters: int, result: Figure) -> Figure | None:
    """The latest quarter or trailing year of a metric, or of a formula of two, even where none is printed."""
    names, later = sorted({line.standard[0] if line.standard else "" for line in lines}), lines[0].later
    if "" in names or names[2:] or not (names[1:] or result.unit == lines[0].figure.unit):
        return None
    company, cited = later.company, max(line.span.end for line in lines if line.span)
    opened = [line.place.file for line in lines if names[1:]]
    opened += filter(None, (later.open(file) for kind in REPORTS for file in company.latest(kind)))
    files = {figures.document.path: figures.document.file for figures in opened}
    history = FinancialHistory(company.sources.store, company.inventory, files.values())
    series = [{_end(figure): figure for figure in history.series(name, _SERIES[quarters])} for name in names]
    latest = max(series[0], default=cited)
    if days_between(cited, latest) <= SAME_DAY:
        return None
    if not names[1:]:
        return series[0][latest]
    if not all(end in one and one[end].value for one in series for end in (cited, latest)):
        return None
    # The memo's formula is the one that gives its result for the cited period.
    for operation, (first, second) in product((truediv, sub, add), permutations(series)):
        if math.isclose(operation(first[cited].value, second[cited].value), result.value or 0):
            return cast(Figure, operation(first[latest], second[latest]))
    return None


def year_to_date(line: CitedLine) -> CitedPlace | None:
    """The line's longest period in the latest report."""
    files = line.later.of_later_periods(*REPORTS)
    if not (files and (opened := line.later.open(files[0]))):
        return None
    end = str(line.later.company.end_of(files[0]))
    found = line.find(opened, lambda span: bool(span.start) and is_same_day(span.end, end))
    return min(found, key=lambda place: (place.figure and place.figure.period_start) or "", default=None)


def _end(figure: Figure) -> str:
    return figure.period_end or ""


def _may_have(file: File, span: Span) -> bool:
    """An annual report has no quarter, and a report on the second quarter has no nine months."""
    length = quarters_in(span)
    if length == 1:
        return kind_of_file(file) != "annual"
    return length is None or quarter_of(file) in (length, None)


def _moved(line: CitedLine, span: Span, file: FileFigures, days: int) -> list[CitedPlace]:
    end = date.fromisoformat(span.end) + timedelta(days)
    reach = COVER_DAYS // 2 if _is_on_cover(line) else UNEVEN_DAYS if not is_latest(line) else SAME_DAY

    def is_wanted(other: Span) -> bool:
        is_as_long = bool(span.start) == bool(other.start) and quarters_in(span) == quarters_in(other)
        return is_as_long and abs(days_between(str(end), other.end)) <= reach

    return line.find(file, is_wanted) if not span.start or quarters_in(span) else []


def _is_on_cover(line: CitedLine) -> bool:
    return any(tag.concept.startswith("dei:") for tag in line.origin.tags)
