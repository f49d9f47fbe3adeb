"""The figures of a joined statement. Each column comes from one filing, or from a few of one basis."""

import re
from collections.abc import Mapping
from decimal import Decimal
from functools import cache

from kit.analysis.figures import units
from kit.analysis.figures.about import About
from kit.analysis.figures.figure import Figure, missing
from kit.analysis.figures.repeats import Reported, settle, slack_of
from kit.analysis.filings.spans import Span, is_same_day, shifted
from kit.analysis.financials.history import FinancialHistory
from kit.analysis.financials.joining import JoinedRow
from kit.analysis.financials.printed import Entry, PrintedStatement
from kit.analysis.financials.timeline import Route, Timeline, added_up, span_of
from kit.analysis.financials.vocabulary import Metric

_PER_SHARE = re.compile(r"\bper (?:[\w-]+ ){0,3}(?:share|unit|ads)\b|\beps\b", re.I)
_SHARE_COUNT = re.compile(
    r"\b(?:average|number of|used in)\b.*\b(?:shares|units)\b|\bshares (?:used|outst)", re.I
)
_CATCH_ALL = re.compile(r"(?:all )?other\b", re.I)
_NOT_SUBTRACTED = "Figures per share, share counts and ratios are never subtracted. A release may print them."


def _not_printed(source: Reported) -> Figure:
    return missing(f"{source.file.path} prints no such amount.", About())


class StatementCells:
    def __init__(
        self, history: FinancialHistory, statements: Mapping[int, PrintedStatement], rows: list[JoinedRow]
    ) -> None:
        self._history, self._statements, self._rows = history, statements, rows
        self.timeline = cache(self._timeline)
        self._owners = {id(own): row for row in rows for own in row.rows.values()}

    def figure(self, row: JoinedRow, span: Span, when: str, route: Route) -> Figure:
        """`route` is how the column is made."""
        kind = self.kind(row)
        if kind in ("flow", "balance") and len(route) == 1:
            return self._printed(row, route[0][1], when)
        if kind == "balance":
            return self._balance(row, span, when)
        if kind == "flow":
            return self._derived(row, route, when)
        metric = Metric(row.first.name or repr(row.first.label), row.first.label, None, kind)
        found = self._history.on_timeline(self.timeline(row), metric, span, when)
        if found.figure.value is None and len(route) > 1:
            return missing(_NOT_SUBTRACTED, About())
        if found.figure.value is None:
            return _not_printed(route[0][1])
        return found.figure._with(notes=(*found.figure.notes, *found.notes), is_percentage=kind == "ratio")

    def kind(self, row: JoinedRow) -> str:
        first = row.first
        entry = next(entry for entry in first.entries if entry)
        if entry.span.start is None:
            return "balance"
        if first.name:
            return self._history.vocabulary[first.name].kind
        is_income = self._statements[next(iter(row.rows))].kind == "income"
        words = "" if first.concept or not is_income else f"{first.section or ''} {first.label}"
        if entry.unit == units.SHARES or _SHARE_COUNT.search(words):
            return "share_count"
        if "/" in entry.unit or _PER_SHARE.search(words):
            return "per_share"
        return "ratio" if entry.unit in (units.PURE, "%") else "flow"

    def difference(self, row: JoinedRow, source: Reported) -> Decimal | None:
        """A total less its rows, where they differ in the column that `source` is from."""
        own = row.rows.get(source.order)
        if own and own.differences and (amount := own.differences[self._column(source)]):
            return Decimal(amount)
        return None

    def _timeline(self, row: JoinedRow) -> Timeline:
        reported = [
            self._reported(row, order, entry, column)
            for order, own in row.rows.items()
            for entry, column in zip(own.entries, self._statements[order].columns, strict=False)
            if entry
        ]
        return self._history.timeline_of(reported, self.kind(row), row.first.name)

    def _reported(self, row: JoinedRow, order: int, entry: Entry, column: Span) -> Reported:
        filed = self._history.filed
        figure = filed.reports[order].figure(row.rows[order], entry)
        if row.sign(order) < 0:
            figure = (-figure)._with(notes=(f"{filed.files[order].path} prints it with the opposite sign.",))
        if bool(entry.span.start) == bool(column.start):
            figure = figure._with(period_start=column.start, period_end=column.end)
        return Reported(figure, filed.files[order], order, slack_of(entry.decimals))

    def _column(self, source: Reported) -> int:
        return self._statements[source.order].columns.index(span_of(source.figure))

    def _beside(self, row: JoinedRow, source: Reported) -> Reported | None:
        """The row's number in the file and the column that `source` is from."""
        own = row.rows.get(source.order)
        entry = own.entries[self._column(source)] if own and own.entries else None
        return entry and self._reported(row, source.order, entry, span_of(source.figure))

    def _printed(self, row: JoinedRow, source: Reported, when: str) -> Figure:
        if not (found := self._beside(row, source)):
            return _not_printed(source)
        repeats = self.timeline(row).reports_of(span_of(found.figure))
        earlier = [one for one in repeats if one.order < found.order]
        notes = settle([*earlier, found], when).notes
        return found.figure._with(notes=(*found.figure.notes, *notes))

    def _derived(self, row: JoinedRow, route: Route, when: str) -> Figure:
        terms = []
        for sign, source in route:
            if not (found := self._beside(row, source)):
                return _not_printed(source)
            terms.append((sign, found))
        orders = {one.order for _, one in terms}
        if change := self.timeline(row).bases.change_between(orders):
            return missing(f"{when} would mix two bases: {change}.", About())
        if _CATCH_ALL.match(row.first.label) and self._has_unshared_sibling(row, route):
            return missing("The filings print different rows beside it, so it may hold other items.", About())
        return added_up(terms)

    def _balance(self, row: JoinedRow, span: Span, when: str) -> Figure:
        """Opening or closing cash. One period's opening balance is the closing one of the period before."""
        balances = [other for other in self._rows if other.first.entries and self.kind(other) == "balance"]
        place, opens = balances.index(row), self._opens(row)
        neighbours = balances[place + 1 : place + 2] if opens else balances[:place][-1:]
        twins = [other for other in neighbours if self._opens(other) != opens]
        day = shifted(span.start, -1) if opens and span.start else span.end
        for other in (row, *twins):
            reported = self.timeline(other).reported
            if found := [one for one in reported if is_same_day(one.figure.period_end or "", day)]:
                return settle(found, when).chosen.figure
        return missing(f"No file prints this balance at {day}.", About())

    def _opens(self, row: JoinedRow) -> bool:
        order, own = next(iter(row.rows.items()))
        pairs = zip(own.entries, self._statements[order].columns, strict=True)
        return any(entry and entry.span.end != column.end for entry, column in pairs)

    def _has_unshared_sibling(self, row: JoinedRow, route: Route) -> bool:
        """What one filing gives a row of its own, another may count among the rest."""
        if row.first.foots is not None:
            return False
        for _, source in route:
            parent, rows = row.rows[source.order].parent, self._statements[source.order].rows
            for sibling in (self._owners[id(own)] for own in rows if own.entries and own.parent == parent):
                amount = self._beside(sibling, source)
                if amount and amount.value and any(other.order not in sibling.rows for _, other in route):
                    return True
        return False
