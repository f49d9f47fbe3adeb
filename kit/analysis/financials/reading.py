"""A statement from the tables that print it, whether or not their numbers are tagged."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from decimal import Decimal
from itertools import pairwise
from typing import NamedTuple

from kit.analysis.figures.cells import CellFigure
from kit.analysis.figures.table import Table
from kit.analysis.financials.printed import Entry, PrintedRow, PrintedStatement, Span

_OPENING = re.compile(r"\bbeginning\b|\bstart of\b|\bopening\b|\b(?:at|of) (?:january 1\b|1 january)", re.I)
_CLOSING = re.compile(
    r"\bend of\b|\bending\b|\bclosing\b|\b(?:year|period)[ -]end\b|\bat (?:the )?end\b", re.I
)
_WHOLE_COMPANY = re.compile(r"consolidated|\bgroup\b|\btotal\b|restated|revised|adjusted", re.I)
_COMPARISON = re.compile(r"%|percent|change|increase|decrease|variance|\bvs\b", re.I)


class _Block(NamedTuple):
    """A table's column of labels, and the column that holds each period."""

    table: Table
    labels: int
    columns: dict[Span, int]


def statement_from_tables(kind: str, tables: Sequence[Table]) -> PrintedStatement | None:
    """Its parts are joined, one under another. None if no column has a period."""
    blocks = [block for table in tables for block in _blocks(kind, table) if block.columns]
    if not blocks:
        return None
    columns = list(dict.fromkeys(span for block in blocks for span in block.columns))
    rows = [row for block in blocks for row in _rows(kind, block, columns)]
    return PrintedStatement(kind, tables[0].title, columns, rows)


def _blocks(kind: str, table: Table) -> Iterator[_Block]:
    columns = table._tidy.columns
    for first, stop in pairwise([0, len(columns)]):
        chosen: dict[Span, int] = {}
        for number in range(first + 1, stop):
            if span := _period_of(kind, table, number):
                chosen.setdefault(span, number)
        yield _Block(table, first, chosen)


def _period_of(kind: str, table: Table, column: int) -> Span | None:
    cells = [cell for row in table if isinstance(cell := row.cells[column], CellFigure)]
    tagged = [cell for cell in cells if cell.fact]
    if not tagged and _COMPARISON.search(table._tidy.columns[column].name):
        return None
    spans = Counter(
        Span(cell.period_start, cell.period_end)
        for cell in tagged or cells
        if cell.period_end and bool(cell.period_start) == (kind != "balance")
    )
    return spans.most_common(1)[0][0] if spans else None


def _rows(kind: str, block: _Block, columns: list[Span]) -> Iterator[PrintedRow]:
    for row in block.table:
        label = first.text if (first := row.cells[block.labels]) else ""
        cells = [row.cells[block.columns[span]] if span in block.columns else None for span in columns]
        figures = [cell if isinstance(cell, CellFigure) else None for cell in cells]
        entries = [
            _entry(figure, _own_span(kind, label, span)) if figure else None
            for figure, span in zip(figures, columns, strict=True)
        ]
        fact = next((figure.fact for figure in figures if figure and figure.fact), None)
        concept, members = (fact.concept, tuple(fact.dimensions.values())) if fact else (None, ())
        if label or any(entries):
            yield PrintedRow(
                label, entries if any(entries) else [], row.section, row.indent, concept, members
            )


def _own_span(kind: str, label: str, column: Span) -> Span:
    """A cash flow statement also prints the balances at both ends of its period."""
    if kind == "cash_flow" and column.start:
        if _OPENING.search(label):
            return Span(None, (date.fromisoformat(column.start) - timedelta(1)).isoformat())
        if _CLOSING.search(label):
            return Span(None, column.end)
    return column


def _entry(cell: CellFigure, span: Span) -> Entry:
    value, place = cell.value, (cell._cell.start, cell._cell.end)
    if (fact := cell.fact) and fact.period_end:
        span = Span(fact.period_start, fact.period_end)
        return Entry(f"{value:f}", fact.unit, span, fact.decimals, *place, negated=fact.value != value)
    exponent = Decimal(value).as_tuple().exponent
    return Entry(f"{value:f}", cell.unit, span, -int(exponent), *place)
