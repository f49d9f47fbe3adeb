"""The period of each cell of a table: from its column, its row, the rows above it, or the captions."""

import re
from collections.abc import Iterable, Sequence
from copy import copy
from datetime import date, timedelta
from functools import cached_property

from kit.analysis.figures.headings import CellPeriod, Part, Stated, from_to, only, period_of, stated_in
from kit.analysis.figures.period_ends import PeriodEnds
from kit.analysis.filings.spans import SAME_DAY
from kit.documents.dates import MONTH, MONTH_AND_DAY, MONTH_DAYS, date_at
from kit.documents.fiscal import PERIOD_WORD, WHOLE_YEAR
from kit.documents.tables.grid import Kind
from kit.documents.tables.tidy import Column, Line, Tidy

# Rows further away than this say nothing of a row's period.
ROWS_IN_REACH = 60
LONGEST_BALANCE_LABEL = 140
LONGEST_LABEL = 200
_OF_FLOWS = ("income", "cash_flow", "comprehensive")
_EDGE = r"(?:the )?(?:fiscal )?(?:year|period|quarter)"
_OPENING = re.compile(
    rf"\b(?:beginning|start) of {_EDGE}|\b(?:beginning|opening) (?:\w+ )?balance|^(?:beginning|opening)\b"
    r"|, beginning\b|\bat (?:the )?beginning\b|\bbrought forward\b",
    re.I,
)
_CLOSING = re.compile(
    rf"\b(?:end|close) of {_EDGE}|\b(?:ending|closing) (?:\w+ )?balance|^(?:ending|closing)\b|, end(?:ing)?\b"
    r"|\b(?:year|period)[ -]end\b|\bat end\b|\bcarried forward$",
    re.I,
)
_DATED_BALANCE = re.compile(rf"(?:^|\b(?:at|of|on|balances?) |[,:–—-] ?){MONTH_AND_DAY}", re.I)
_CASH = re.compile(r"\b(?:cash (?:and|&) (?:cash )?equivalents|restricted cash)\b|^cash$", re.I)
_MOVEMENT = re.compile(
    r"\b(?:increase|decrease|change|effect|acquired|paid|used|provided|proceeds|net of|of cash|to cash)", re.I
)
_PERIOD_WORDS = re.compile(
    rf"{MONTH}|\b(?:{PERIOD_WORD}|f?q|h|to|date|as|of|at|st|nd|rd|th|unaudited|restated|total)(?![a-z])|[\W\d]",
    re.I,
)
_FLOW_WORDS = re.compile(
    r"\b(?:revenues?|sales|expenses?|costs?|income|earnings|loss(?:es)?|profit|margin|provision|gains?|ebitda"
    r"|amortization|depreciation|cash flows?|expenditures|payments|dividends|contributions|additions|paid)\b",
    re.I,
)
_BALANCE_WORDS = re.compile(
    r"\b(?:assets?|liabilit\w+|debt|borrowings|receivables?|inventor\w+|payables?|accrued|deferred"
    r"|prepaid|goodwill|equipment|notes|securities|obligations?|carrying|fair value|balance|outstanding"
    r"|accumulated|funded|amortized cost|unrealized|allowance|equity|deposits|loans|reserves?)\b",
    re.I,
)
_ASIDE = re.compile(r"\([^()]*\)")
_IN_BALANCE_SHEET = re.compile(r"recognized in .{0,30}(?:balance sheet|financial position|accumulated)", re.I)
_SENTENCE_END = re.compile(r"\b[a-z]{2,}\.\s*$")
_FORECAST = re.compile(r"outlook|guidance|forecast", re.I)
_DAY_IN_PROSE = re.compile(rf"\b(?:ended|ending|as of|as at|at) {MONTH_AND_DAY}", re.I)


class TablePeriods:
    """`captions` are the lines over the whole table, nearest first."""

    def __init__(self, ends: PeriodEnds, tidy: Tidy, statement: str | None, captions: Sequence[str]) -> None:
        self._ends, self._tidy, self._statement = ends, tidy, statement
        # A sentence above a statement belongs to what came before it.
        captions = [line for line in captions if not (statement and _SENTENCE_END.search(line))]
        if statement:
            # So does a later date, such as that of the auditor's signature.
            captions = [line for line in captions if not _is_later(date_at(line), ends)]
        self._may_forecast = bool(_FORECAST.search(" ".join(captions)))
        self._captions = [
            stated_in(line)
            if _names_period(line) or _DAY_IN_PROSE.search(line)
            else stated_in(line)._replace(days=frozenset(), years=frozenset())
            for line in captions
        ]
        self._in_prose = [
            stated for stated, line in zip(self._captions, captions, strict=True) if not _names_period(line)
        ]
        self._title = " ".join(captions)

    def of_heading(self, heading: str, *, is_balance: bool) -> CellPeriod:
        """The period of a primary statement's column as a whole."""
        as_statement = copy(self)
        as_statement._statement = "balance" if is_balance else "income"
        return as_statement._from([stated_in(heading)], "", heading)

    def of(self, line: Line, column: Column) -> CellPeriod:
        heading, label = " ".join(column.header), _label(line)
        own, subject = stated_in(heading), f"{label}\n{line.section or ''}"
        if self._years_in_columns:
            period = self._in_row(self._from([own, *self._above(line)], subject, heading), label, line)
        elif _is_dated_balance(label):
            period = self._balance(label)
        elif _names_period(label) and (in_label := stated_in(_ASIDE.sub("", label))).years:
            period = self._in_row(self._from([in_label, own, *self._above(line)], "", heading), heading, line)
        elif not (period := self._between_balances(line)).end:
            period = self._from([own, *self._above(line)], subject, heading)
            period = self._in_row(self._in_row(period, label, line), heading, line)
        # A later year in a report is a date of maturity or of payment.
        is_later = period.year and _is_later(period.end, self._ends)
        return CellPeriod() if is_later and not (self._may_forecast or _FORECAST.search(heading)) else period

    @cached_property
    def _years_in_columns(self) -> bool:
        return any(stated_in(" ".join(column.header)).years for column in self._tidy.columns[1:])

    @cached_property
    def _years_behind(self) -> int:
        """A statement's latest column is its report's own period, though it may give the calendar's year."""
        years = {
            year for column in self._tidy.columns[1:] for year in stated_in(" ".join(column.header)).years
        }
        behind = (self._ends.report_year or 0) - max(years, default=0)
        return behind if len(years) > 1 and abs(behind) == 1 else 0

    @cached_property
    def _places(self) -> dict[int, int]:
        return {id(line): number for number, line in enumerate(self._tidy.lines)}

    def _before(self, line: Line) -> list[Line]:
        number = self._places[id(line)]
        return self._tidy.lines[max(0, number - ROWS_IN_REACH) : number][::-1]

    def _above(self, line: Line) -> list[Stated]:
        """What the rows that head this one state of a period, nearest first."""
        headings = (_label(row) for row in self._before(line) if _is_heading(row))
        return [stated_in(heading) for heading in headings if _names_period(heading)]

    def _from(self, nearest: list[Stated], subject: str, heading: str) -> CellPeriod:
        """Each part of the period comes from the nearest words that state it."""
        if self._statement in _OF_FLOWS and (stated := from_to(heading)):
            return stated
        own, every = nearest[0], [*nearest, *self._captions]
        year = _nearest(stated.years for stated in ([own] if self._years_in_columns else every))
        if year is None or len(own.days) > 1 or len(own.lengths) > 1:
            return CellPeriod()
        quarter = _nearest(stated.quarters for stated in every)
        # "December 31, 2024 and 2023" gives a day to both years, but "June 30, 2025" gives none to 2024.
        days = next((s.days for s in every if s.days and (not s.years or year in s.years)), frozenset())
        day = None if own.quarters and not own.days else only(days)
        if self._statement and not day:
            year += self._years_behind
        timed = next((stated for stated in every if stated.lengths or stated.is_instant), None)
        length = only(timed.lengths) if timed else None
        is_flow = self._is_flow(timed, own, f"{subject} {heading}")
        if is_flow and not length:
            if (timed and timed.lengths) or not self._ends.is_annual or quarter:
                return period_of(self._ends, year, quarter, day, None)._replace(months=None)
            length = WHOLE_YEAR
        if length and length.months >= 12 and not length.in_weeks and not own.quarters:
            quarter = None
        period = period_of(self._ends, year, quarter, day, length if is_flow else None)
        if period.end and not is_flow and not self._statement and _is_dated_balance(heading):
            period = period._replace(end=self._ends.as_closing(period.end))
        return period if is_flow is not None else period._replace(months=None)

    def _is_flow(self, timed: Stated | None, own: Stated, subject: str) -> bool | None:
        """Whether it is an amount for a period, rather than at its end. None if nothing says."""
        if self._statement in ("balance", *_OF_FLOWS):
            return self._statement != "balance"
        if own.lengths or own.is_instant:
            return bool(own.lengths)
        # Columns with whole dates are balances, unless their rows say otherwise.
        in_doubt = own.days and own.years and (_is_balance(subject) or not self._is_of_flows)
        if timed and bool(timed.lengths) != timed.is_instant and not (in_doubt and timed in self._in_prose):
            return bool(timed.lengths)
        if _is_balance(subject):
            return False
        if self._is_of_flows is None:
            return True if _FLOW_WORDS.search(subject) and not own.days else None
        return self._is_of_flows

    @cached_property
    def _is_of_flows(self) -> bool | None:
        labels = [_label(line) for line in self._tidy.lines[:ROWS_IN_REACH]]
        if any(map(_OPENING.search, [*labels, *(column.name for column in self._tidy.columns)])):
            return True
        texts = [*labels, self._title]
        balances = sum(bool(_BALANCE_WORDS.search(text)) for text in texts)
        flows = sum(bool(_FLOW_WORDS.search(text)) and not _BALANCE_WORDS.search(text) for text in texts)
        return True if flows > 2 * balances else False if balances > 2 * flows else None

    def _in_row(self, period: CellPeriod, label: str, line: Line) -> CellPeriod:
        """Beside a period's movements, a table may print the balances at both its ends."""
        if len(label) > LONGEST_BALANCE_LABEL:
            return period
        if not (period.start and period.end):
            at_other_day = period.end and _is_dated_balance(label) and not _names_day(label, period.end)
            return CellPeriod() if at_other_day or _OPENING.search(label) else period
        opening = period._replace(
            start=None, end=period.start - timedelta(1), months=0, year=None, quarter=None
        )
        closing = period._replace(start=None, months=0)
        if _OPENING.search(label):
            return opening
        if _CLOSING.search(label):
            return closing
        if _is_dated_balance(label):
            if _names_day(label, period.end):
                return closing
            is_opening = _names_day(label, period.start) or _names_day(label, period.start - timedelta(1))
            return opening if is_opening else self._balance(label)
        if self._statement == "cash_flow" and _CASH.search(label) and not _MOVEMENT.search(label):
            return opening if _OPENING.search(line.section or "") else closing
        return period

    def _balance(self, label: str) -> CellPeriod:
        stated = stated_in(label)
        year = only(stated.years)
        end = period_of(self._ends, year, None, only(stated.days), None).end if year else None
        return CellPeriod(None, self._ends.as_closing(end), 0) if end else CellPeriod()

    def _between_balances(self, line: Line) -> CellPeriod:
        """The rows between two dated balances are the movements from one to the other."""
        number = self._places[id(line)]
        after = self._tidy.lines[number + 1 : number + ROWS_IN_REACH]
        opening, closing = self._first_balance(self._before(line)), self._first_balance(after)
        if not (opening and closing and opening < closing):
            return CellPeriod()
        return CellPeriod(opening + timedelta(1), closing, round((closing - opening).days / MONTH_DAYS))

    def _first_balance(self, lines: list[Line]) -> date | None:
        labels = (_label(line) for line in lines if any(line.cells[1:]))
        return next((self._balance(label).end for label in labels if _is_dated_balance(label)), None)


def _nearest(sets: Iterable[frozenset[Part]]) -> Part | None:
    """What the first set with anything holds, if that is one thing."""
    return only(next(filter(None, sets), frozenset()))


def _is_later(day: date | None, ends: PeriodEnds) -> bool:
    return bool(day and ends.own_end and (day - ends.own_end).days > SAME_DAY)


def _label(line: Line) -> str:
    return line.label[:LONGEST_LABEL]


def _names_period(text: str) -> bool:
    """It names a period and nothing else, but for an aside in brackets."""
    return not _PERIOD_WORDS.sub("", _ASIDE.sub("", text)) and any(stated_in(text))


def _is_dated_balance(label: str) -> bool:
    if not _DATED_BALANCE.search(label) or re.search(r"(?i)\bdue\b|matur|expir|ended", label):
        return False
    return len(stated_in(label).days) == 1


def _is_heading(line: Line) -> bool:
    """It may repeat the columns' years."""
    return all(cell.kind in (Kind.TEXT, Kind.LOOSE_NUMBER) for cell in line.cells[1:] if cell)


def _names_day(label: str, day: date) -> bool:
    return (day.month, day.day) in stated_in(label).days


def _is_balance(subject: str) -> bool:
    return bool(_BALANCE_WORDS.search(subject) and not _FLOW_WORDS.search(subject)) or bool(
        _IN_BALANCE_SHEET.search(subject)
    )
