"""A statement from the tables that print it, whether or not their numbers are tagged."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import reduce
from itertools import zip_longest

from kit.analysis.figures import units
from kit.analysis.figures.cells import ESTIMATED_END, CellFigure
from kit.analysis.figures.table import Table, TableRow
from kit.analysis.filings.spans import Span, shifted
from kit.analysis.financials.columns import StatementBlock, blocks_of
from kit.analysis.financials.dating import BY_CALENDAR, ColumnDates
from kit.analysis.financials.footing import foot
from kit.analysis.financials.printed import NO_SCALE, Entry, PrintedRow, PrintedStatement
from kit.analysis.statements.in_text import MIN_ROWS
from kit.documents.numerals import CODES

_OPENING = re.compile(r"\bbeginning\b|\bstart of\b|\bopening\b|\b(?:january 1|1 january)\b", re.I)
_CLOSING = re.compile(r"\bend of\b|\bending\b|\bclosing\b|\b(?:year|period)[ -]end\b|\b31 december\b", re.I)
_CASH = re.compile(r"\bcash\b|\bbalance|^(?:at )?(?:the )?(?:beginning|end|start) of\b", re.I)
_NOT_WORDING = re.compile(r"\((?!basic|diluted)[^()]*\)|[\W\d]")
_ADJUSTED = re.compile(r"\W*(?:(?:as )?adjusted(?! weighted)|non-? ?gaap|reconciliation of|pro forma)", re.I)
_UNFINISHED = re.compile(r"\b(?:of|to|and|from|for|in|the|before)$", re.I)
# Text that was copied from a PDF may run a heading into its first row.
_RUN_IN_HEADING = re.compile(
    r"(?i:(?!net |total ).*\bactivities):? (?=(?!Continuing|Discontinued)[A-Z][a-z])"
)
_TWO_BASES = re.compile("predecessor.*successor|successor.*predecessor", re.I)


def statement_from_tables(kind: str, tables: Sequence[Table], dates: ColumnDates) -> PrintedStatement | None:
    """Its parts are joined and its totals footed. None if no column has a period."""
    blocks = [block for table in tables for block in blocks_of(kind, table, dates) if block.periods]
    if not blocks:
        return None
    columns = list(dict.fromkeys(span for block in blocks for span in block.periods))
    by_periods: dict[frozenset[Span], list[PrintedRow]] = {}
    for block in blocks:
        periods = next(
            (known for known in by_periods if known & set(block.periods)), frozenset(block.periods)
        )
        by_periods.setdefault(periods, []).extend(_rows(kind, block, columns, dates))
    rows = reduce(_side_by_side, map(_in_sections, by_periods.values()))
    rows = _before_adjustments(rows) if kind == "income" else rows
    _share_currency(rows)
    statement = PrintedStatement(kind, tables[0].title, columns, rows)
    if _TWO_BASES.search(" ".join(column.name for column in tables[0]._tidy.columns)):
        statement.notes.append("The predecessor's and the successor's columns are on different bases.")
    if dates.asked_periods:
        statement.notes.append(BY_CALENDAR)
    foot(statement)
    return statement


def _rows(kind: str, block: StatementBlock, columns: list[Span], dates: ColumnDates) -> Iterator[PrintedRow]:
    for row in block.table:
        texts = [row.cells[number] for number in block.labels]
        label = " ".join(cell.text for cell in texts if cell)
        figures = [_figure_in(row, block.periods.get(span, [])) for span in columns]
        entries = [
            _entry(figure, _own_span(label, span) if kind == "cash_flow" else span, dates) if figure else None
            for figure, span in zip(figures, columns, strict=True)
        ]
        fact = next((figure.fact for figure in figures if figure and figure.fact), None)
        concept, members = (fact.concept, tuple(fact.dimensions.values())) if fact else (None, ())
        if kind == "cash_flow" and any(entries) and (run_in := _RUN_IN_HEADING.match(label)):
            yield PrintedRow(run_in[0].strip(), [], None, row.indent)
            label = label[run_in.end() :]
        if label or any(entries):
            yield PrintedRow(label, entries if any(entries) else [], None, row.indent, concept, members)


def _figure_in(row: TableRow, columns: list[int]) -> CellFigure | None:
    return next((cell for number in columns if isinstance(cell := row.cells[number], CellFigure)), None)


def _wraps(above: str, label: str) -> bool:
    goes_on = not label or label.split(" ")[0].islower() or _UNFINISHED.search(above)
    return bool(goes_on) and not above.endswith(":")


def _in_sections(rows: list[PrintedRow]) -> list[PrintedRow]:
    """Each row gets the heading above it. A label that wraps on to the next row is made whole."""
    whole: list[PrintedRow] = []
    for row in rows:
        above = whole[-1] if whole else None
        if above and not above.entries and _wraps(above.label, row.label):
            row.label, row.indent = f"{whole.pop().label} {row.label}".strip(), above.indent
        whole.append(row)
    section = None
    for row in whole:
        row.section = section = section if row.entries else row.label.rstrip(":")
    return whole


def _side_by_side(left: list[PrintedRow], right: list[PrintedRow]) -> list[PrintedRow]:
    """A statement may be printed once for the quarter, and again for the year to date."""
    keys = [[_NOT_WORDING.sub("", row.label.lower()) for row in rows] for rows in (left, right)]
    steps = SequenceMatcher(None, keys[0], keys[1], autojunk=False).get_opcodes()
    joined: list[PrintedRow] = []
    for step, first, stop, other_first, other_stop in steps:
        ours, theirs = left[first:stop], right[other_first:other_stop]
        for one, other in zip(ours, theirs, strict=True) if step == "equal" else ():
            one.entries = [a or b for a, b in zip_longest(one.entries, other.entries)]
        joined += ours if step == "equal" else [*ours, *theirs]
    return joined


def _before_adjustments(rows: list[PrintedRow]) -> list[PrintedRow]:
    """A release may go on to its own adjusted figures, under the labels that the statement has used."""
    for number, row in enumerate(rows):
        if number >= MIN_ROWS and not row.entries and _ADJUSTED.match(row.label):
            return rows[:number]
    return rows


def _share_currency(rows: list[PrintedRow]) -> None:
    """A part that prints no currency sign is in the currency of the others."""
    currencies = {entry.unit for row in rows for entry in row.entries if entry} & set(CODES)
    if len(currencies) == 1:
        [currency] = currencies
        for row in rows:
            row.entries = [e._replace(unit=currency) if e and not e.unit else e for e in row.entries]


def _own_span(label: str, column: Span) -> Span:
    """A cash flow statement also prints the balances at both ends of its period."""
    if column.start and _CASH.search(label):
        if _OPENING.search(label):
            return Span(None, shifted(column.start, -1))
        if _CLOSING.search(label):
            return Span(None, column.end)
    return column


def _entry(cell: CellFigure, span: Span, dates: ColumnDates) -> Entry:
    value, place = cell.value, (cell._cell.start, cell._cell.end)
    if (fact := cell.fact) and fact._context.period_end:
        span = Span(fact._context.period_start, fact._context.period_end)
        return Entry(
            f"{value:f}", fact._number.unit, span, fact.decimals, *place, negated=fact.value == -value != 0
        )
    # A count of shares is checked against earnings per share instead.
    lacks_scale = value and not cell.scale_known and cell.unit != units.SHARES
    doubt = NO_SCALE if lacks_scale else ESTIMATED_END if span.end in dates.estimated else ""
    return Entry(f"{value:f}", cell.unit, span, -int(value.as_tuple().exponent), *place, doubt=doubt)
