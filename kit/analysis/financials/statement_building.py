"""A statement from a company's filings: which columns it has, where each comes from, and its notes."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from kit.analysis.figures.about import About
from kit.analysis.figures.figure import Figure, missing
from kit.analysis.figures.repeats import Reported, standing_of
from kit.analysis.figures.series import predating
from kit.analysis.filings.calendar import kind_of_file
from kit.analysis.filings.periods import PeriodName, asked_for
from kit.analysis.filings.spans import Span
from kit.analysis.financials.history import FinancialHistory
from kit.analysis.financials.joining import JoinedRow, joined
from kit.analysis.financials.metric_series import gaps_in, in_one_currency, noted_once
from kit.analysis.financials.periods import series_kind
from kit.analysis.financials.printed import PrintedStatement
from kit.analysis.financials.statement import Statement, StatementPeriod, StatementRow
from kit.analysis.financials.statement_cells import StatementCells
from kit.analysis.financials.timeline import Established, Timeline, span_of
from kit.analysis.financials.vocabulary import Metric
from kit.analysis.statements import TITLES, main_kind
from kit.errors import InputError, NotFoundError

# The row whose history decides where a whole column comes from.
_LEADING = ("revenue", "operating_cash_flow", "total_assets")
LABELS_NAMED = 4


class StatementChoice(NamedTuple):
    kind: str
    period: str
    """annual, quarterly or ttm."""
    latest: int | None
    named: Sequence[PeriodName]


def statement_choice(
    kind: str, period: PeriodName | None, periods: int | Sequence[PeriodName] | None
) -> StatementChoice:
    """`period` is a kind of period or one period. `periods` is how many of the latest, or their names."""
    if isinstance(periods, int) and periods < 1:
        raise InputError(f"periods is {periods}. Give 1 or more, or leave it out for every period.")
    named: list[PeriodName] = []
    if periods and not isinstance(periods, int):
        named += [periods] if isinstance(periods, str) else periods
    if period is None or (isinstance(period, str) and not any(map(str.isdigit, period))):
        columns = series_kind(period)
    else:
        columns, named = "annual", [period, *named]
    if named and not all(asked_for(name).is_whole_year for name in named):
        columns = "ttm" if all(asked_for(name).is_trailing for name in named) else "quarterly"
    return StatementChoice(main_kind(kind), columns, periods if isinstance(periods, int) else None, named)


def statement_of(history: FinancialHistory, choice: StatementChoice) -> Statement:
    """Raises NotFoundError, with the reason, if it would have no column."""
    statements = _printed(history, choice.kind)
    rows = joined(statements)
    cells = StatementCells(history, statements, rows)
    found = _columns(history, choice, _leading_timeline(history, rows, cells), statements)
    columns = [one for one in found if one.figure.value is not None]
    gaps = gaps_in([one.figure for one in found], None if choice.named else choice.period)
    inventory = history.filed.inventory
    if not columns:
        problem = f"{inventory.ticker} has no {choice.period} {TITLES[choice.kind]}."
        raise NotFoundError(" ".join([problem, *gaps]))
    periods = [StatementPeriod(one.figure._when(), *span_of(one.figure)) for one in columns]
    made = [(row, _row(row, columns, periods, cells, inventory.ticker)) for row in rows]
    made = _with_figures(made)
    _link_totals(made, statements)
    statement = Statement(
        [own for _, own in made],
        inventory.ticker,
        inventory.version,
        history.filed.skipped,
        kind=choice.kind,
        period=choice.period,
        periods=periods,
    )
    used = dict.fromkeys(source.order for one in columns for _, source in one.route)
    statement.remarks = [
        *_unfooted(made, columns, cells),
        *_column_notes(statement, columns),
        *predating([(one.figure, one.order, bool(one.before)) for one in columns]),
        *gaps,
        *(f"{history.filed.files[order].path}: {note}" for order in used for note in statements[order].notes),
    ]
    return statement


def _printed(history: FinancialHistory, kind: str) -> dict[int, PrintedStatement]:
    """By each file's order. The latest annual report comes first, since the others condense it."""
    files, reports = history.filed.files, history.filed.reports
    orders = [order for order, report in enumerate(reports) if kind in report.columns]
    if not orders:
        gaps = [f"{report.file.path}: {report.gaps.get(kind, '')}" for report in reports[::-1][:2]]
        unread = [f"Not read: {entry.path}. {entry.reason}" for entry in history.filed.skipped[:2]]
        problem = f"No file of {history.filed.inventory.ticker} has its {TITLES[kind]}."
        raise NotFoundError(" ".join([problem, *gaps, *unread]))
    orders.sort(key=lambda n: (standing_of(files[n]), kind_of_file(files[n]) == "annual", n), reverse=True)
    return {order: reports[order].statements[kind] for order in orders}


def _leading_timeline(history: FinancialHistory, rows: list[JoinedRow], cells: StatementCells) -> Timeline:
    def coverage(row: JoinedRow) -> tuple[bool, int, bool]:
        entries = sum(bool(entry) for own in row.rows.values() for entry in own.entries)
        return cells.kind(row) == "flow", entries, row.first.name in _LEADING

    leading = max((row for row in rows if row.first.entries), key=coverage)
    timeline = cells.timeline(leading)

    def is_condensed_repeat(one: Reported) -> bool:
        others = timeline.reports_of(span_of(one.figure)) if kind_of_file(one.file) == "quarterly" else []
        return any(kind_of_file(other.file) == "annual" and not other.differs(one) for other in others)

    fullest = [one for one in timeline.reported if not is_condensed_repeat(one)]
    return history.timeline_of(fullest, cells.kind(leading))


def _columns(
    history: FinancialHistory,
    choice: StatementChoice,
    leading: Timeline,
    statements: dict[int, PrintedStatement],
) -> list[Established]:
    """One for each period, with a missing figure where there can be no column."""
    periods = history.filed.periods(span for statement in statements.values() for span in statement.columns)
    balance = choice.kind == "balance"
    spans: list[Span] = [] if choice.named else periods.every(choice.period, balance=balance)
    for name in choice.named:
        if not (span := periods.find(asked_for(name), balance=balance)):
            raise NotFoundError(f"{history.filed.inventory.ticker}: {periods.absence(name)}")
        spans.append(span)
    title = f"the {TITLES[choice.kind]}"
    whole = Metric(title, title, choice.kind, "balance" if balance else "flow")
    found = []
    for span in sorted(set(spans), key=lambda span: (span.end, span.start or "")):
        name = periods.name(span, as_quarter=choice.period != "annual") or span.end
        one = history.on_timeline(leading, whole, span, name)
        own = span_of(one.figure) if len(one.route) == 1 else span
        figure = one.figure._with(period_name=name, period_start=own.start, period_end=own.end)
        found.append(one._replace(figure=figure))
    found = in_one_currency(found)
    present = [place for place, one in enumerate(found) if one.figure.value is not None]
    return found if choice.named or not present else found[present[-(choice.latest or 0) :][0] :]


def _row(
    row: JoinedRow,
    columns: list[Established],
    periods: list[StatementPeriod],
    cells: StatementCells,
    ticker: str,
) -> StatementRow:
    first = row.first

    def cell(column: Established, period: StatementPeriod) -> Figure:
        figure = cells.figure(row, Span(period.start, period.end), period.name, column.route)
        if figure.value is None:
            about = About("", period.start, period.end, ticker, first.label, first.name, period.name)
            return missing(figure.reason or "", about)
        # Opening cash is a balance of the period before.
        name = period.name if figure.period_start or not period.start else None
        return figure._with(label=first.label or first.section or "", metric=first.name, period_name=name)

    made = StatementRow(first.label, map(cell, columns, periods) if first.entries else (), periods)
    made.name, made.section, made.indent = first.name, first.section, first.indent
    sources = [source for column in columns for _, source in column.route]
    if any(own.foots is not None for own in row.rows.values()):
        made.foots = not any(cells.difference(row, source) for source in sources)
    labels = (row.rows[source.order].label for source in sources if source.order in row.rows)
    made.other_labels = [label for label in dict.fromkeys(labels) if label != first.label]
    return made


def _with_figures(rows: list[tuple[JoinedRow, StatementRow]]) -> list[tuple[JoinedRow, StatementRow]]:
    """Without the rows that only other periods have, and the headings that this leaves empty."""
    kept: list[tuple[JoinedRow, StatementRow]] = []
    has_rows = False
    for row, made in reversed(rows):
        has_value = any(figure.value is not None for figure in made)
        if has_value or (not made.figures and has_rows):
            kept.append((row, made))
            has_rows = True
        elif made.figures and kept and not kept[-1][1].figures:
            has_rows = False
    return kept[::-1]


def _link_totals(rows: list[tuple[JoinedRow, StatementRow]], statements: dict[int, PrintedStatement]) -> None:
    for order, statement in statements.items():
        parts: dict[int, list[tuple[int, list[Figure]]]] = {}
        for row, made in rows:
            if (own := row.rows.get(order)) and own.parent is not None:
                total = id(statement.rows[own.parent])
                parts.setdefault(total, []).append((own.weight * row.sign(order), made.figures))
        for row, made in rows:
            if terms := parts.get(id(row.rows.get(order))):
                made._sums.append([(sign * row.sign(order), figures) for sign, figures in terms])


def _unfooted(
    rows: list[tuple[JoinedRow, StatementRow]], columns: list[Established], cells: StatementCells
) -> Iterator[str]:
    sources = dict.fromkeys(source for column in columns for _, source in column.route)
    for row, made in rows:
        for source in sources if made.foots is False else ():
            if difference := cells.difference(row, source):
                yield (
                    f"“{made.label}” does not add up for the period to {source.figure.period_end} in "
                    f"{source.file.path}: it is {abs(difference):,f} {'more' if difference > 0 else 'less'} "
                    "than its rows."
                )


def _column_notes(statement: Statement, columns: list[Established]) -> Iterator[str]:
    """Which columns are worked out, and each cell's note once."""
    if derived := [one.figure._when() for one in columns if len(one.route) > 1]:
        yield f"Worked out from other periods: {', '.join(derived)}."
    others = []
    for place, column in enumerate(columns):
        when = column.figure._when()
        figures = [row[place] for row in statement if row.figures]
        restated = [figure.label for figure in figures if any(" was restated: " in n for n in figure.notes)]
        if restated:
            more = f" and {len(restated) - LABELS_NAMED} more" if len(restated) > LABELS_NAMED else ""
            yield f"{when} was restated in: {'; '.join(restated[:LABELS_NAMED])}{more}."
        for note in (*column.notes, *(note for figure in figures for note in figure.notes)):
            if " was restated: " not in note:
                others.append((note, when))
    yield from noted_once(others)
