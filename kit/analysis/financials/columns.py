"""Which columns of a statement's table hold its labels, and which hold each period."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from kit.analysis.figures.cells import CellFigure
from kit.analysis.figures.fact import Fact
from kit.analysis.figures.table import Table
from kit.analysis.filings.spans import Span
from kit.analysis.financials.dating import ColumnDates

MIN_LABELS = 3
_WORD = re.compile(r"[^\W\d]{4}")
_NOTES = re.compile(r"\W*(?:foot)?notes?\b(?: no| ref\w*)?\W*", re.I)
_COMPARISON = re.compile(r"%|percent|change|\bincr|\bdecr|variance|growth|\bvs\b|constant currency", re.I)
_WHOLE_COMPANY = re.compile(r"\b(?:consolidated|group|total|statutory|reported|actual|ifrs|gaap)\b", re.I)
_RESTATED = re.compile(r"restated|revised|recast", re.I)
_PRO_FORMA = re.compile(r"pro[ -]?forma", re.I)
_OTHER_BASIS = re.compile(
    r"adjust|underlying|non-? ?(?:gaap|ifrs)|\bcore\b|before|headline|exceptional", re.I
)


class StatementBlock(NamedTuple):
    """Labels with numbers beside them. A table may print two, such as assets beside liabilities."""

    table: Table
    labels: list[int]
    periods: dict[Span, list[int]]
    """Most periods have one column. Some have an inner one for items and an outer one for totals."""


def blocks_of(kind: str, table: Table, dates: ColumnDates) -> Iterator[StatementBlock]:
    labels: list[int] = []
    amounts: list[int] = []
    for number, column in enumerate(table._tidy.columns):
        if any(_NOTES.fullmatch(heading) for heading in column.header[-1:]) and column.type != "text":
            continue
        if column.type == "number":
            amounts.append(number)
        elif _holds_labels(table, number):
            if amounts:
                yield StatementBlock(table, labels, _periods(kind, table, amounts, dates))
                labels, amounts = [], []
            labels.append(number)
    yield StatementBlock(table, labels, _periods(kind, table, amounts, dates))


def _holds_labels(table: Table, number: int) -> bool:
    if any(_NOTES.fullmatch(heading) for heading in table._tidy.columns[number].header[-1:]):
        return False
    words = {cell.text for row in table if (cell := row.cells[number]) and _WORD.search(cell.text)}
    return number == 0 or len(words) >= MIN_LABELS


def _periods(kind: str, table: Table, numbers: list[int], dates: ColumnDates) -> dict[Span, list[int]]:
    headers = [table._tidy.columns[number].header for number in numbers]
    # A heading over every column, such as "in millions, except percentages", tells none apart.
    own = {
        number: " ".join(part for part in header if not all(part in other for other in headers))
        for number, header in zip(numbers, headers, strict=True)
    }
    cells = {
        number: {
            line: cell for line, row in enumerate(table) if isinstance(cell := row.cells[number], CellFigure)
        }
        for number in numbers
    }
    by_span = defaultdict(list)
    for number in numbers:
        compares = _COMPARISON.search(own[number]) or table._tidy.columns[number].unit == "%"
        figures = list(cells[number].values())
        span = _usual_span(kind, [cell.fact for cell in figures if cell.fact])
        if figures and not (span or compares):
            span = dates.span(figures[0], is_balance=kind == "balance")
        if span and not _PRO_FORMA.search(own[number]):
            by_span[span].append(number)

    def currency(number: int) -> str:
        return next((cell.unit for cell in cells[number].values()), "")

    def merit(number: int) -> tuple[int, ...]:
        """The whole company as reported, in the currency of the other periods and not for convenience."""
        return (
            any(cell.fact and not cell.fact.dimensions for cell in cells[number].values()),
            sum(currency(number) in map(currency, others) for others in by_span.values()),
            not _OTHER_BASIS.search(own[number]),
            bool(_RESTATED.search(own[number])),
            bool(_WHOLE_COMPANY.search(own[number])),
        )

    for span, rivals in by_span.items():
        lines = [line for number in rivals for line in cells[number]]
        if len(lines) > len(set(lines)):
            by_span[span] = [max(rivals, key=merit)]
    return by_span


def _usual_span(kind: str, facts: list[Fact]) -> Span | None:
    counts = Counter((fact._context.period_start, fact._context.period_end) for fact in facts)
    spans = (Span(start, end) for (start, end), _ in counts.most_common() if end)
    return next((span for span in spans if bool(span.start) == (kind != "balance")), None)
