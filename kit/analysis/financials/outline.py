"""Where a row stands in its statement: under which totals, and under which headings."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from decimal import Decimal

from kit.analysis.financials.printed import Entry, PrintedStatement
from kit.analysis.financials.wording import wordings

RowsByName = dict[str, list[int]]
"""The rows that add up to each standard name, by their numbers in the statement."""


def named_rows(fitting: RowsByName) -> set[int]:
    return {number for numbers in fitting.values() for number in numbers}


class StatementOutline:
    def __init__(self, statement: PrintedStatement) -> None:
        self.kind, self.rows = statement.kind, statement.rows
        self.entries: dict[int, list[Entry]] = {
            number: entries
            for number, row in enumerate(self.rows)
            if (entries := [*filter(None, row.entries)])
        }
        self.words = [wordings(row.label)[0] for row in self.rows]
        self.parts: dict[int, list[int]] = defaultdict(list)
        self.totals: dict[int, list[int]] = defaultdict(list)
        """The totals that a row counts towards, the nearest first."""
        for number in self.entries:
            total = self.rows[number].parent
            if total is not None:
                self.parts[total].append(number)
            while total is not None and total not in self.totals[number]:
                self.totals[number].append(total)
                total = self.rows[total].parent

    def outermost(self, numbers: Iterable[int]) -> list[int]:
        """Without those that are part of another, or that only repeat one."""
        among = set(numbers)
        kept: dict[object, int] = {}
        for number in sorted(among):
            if among.isdisjoint(self.totals[number]):
                kept.setdefault((self.words[number], self.values(number)), number)
        return list(kept.values())

    def values(self, number: int) -> tuple[str, ...]:
        return tuple(entry.value for entry in self.entries[number])

    def size(self, number: int) -> float:
        return sum(abs(float(value)) for value in self.values(number))

    def is_sum_of_rows_above(self, number: int, parts: list[int]) -> bool:
        """It is the sum of the rows from the first of `parts` on. With one column, footing doubts that."""
        rows = [n for n in range(min(parts, default=number), number) if n in self.entries]
        first = [Decimal(self.entries[n][0].value) for n in (*rows, number) if len(rows) > 1]
        return any(first[:-1]) and sum(first[:-1]) == first[-1] != 0

    def weight(self, number: int, among: Collection[int]) -> tuple[int, int] | None:
        """The nearest of these totals, and the sign that the row has in it. None unless the sums hold."""
        sign = 1
        for total in self.totals[number]:
            if self.rows[total].foots is False:
                break
            sign, number = sign * self.rows[number].weight, total
            if total in among:
                return total, sign
        return None

    def headings_above(self, number: int) -> list[int]:
        """Those that stand directly above the row, the nearest first."""
        first = number
        while first and first - 1 not in self.entries:
            first -= 1
        return list(range(number - 1, first - 1, -1))

    def heading_of_total(self, total: int) -> str:
        """What a total with no label of its own is the total of."""
        inside = [number for number in self.entries if total in self.totals[number]]
        if not inside:
            return self.indented_under(total)
        headings = [self.words[heading] for heading in self.headings_above(inside[0])]
        spans_others = any(number not in self.entries for number in range(inside[0], total))
        closed = [n for n in self.totals[inside[0]] if n in inside and self.words[n] in ("", *headings)]
        # A subtotal can stand under a heading without closing it, so one heading may serve again.
        taken = max(min(len(closed), len(headings) - 1), int(spans_others))
        return headings[taken] if taken < len(headings) else ""

    def indented_under(self, number: int) -> str:
        """The heading that the row is surely under. A row's `section` lasts until the next heading."""
        heading = next((n for n in range(number - 1, -1, -1) if n not in self.entries), None)
        if heading is None:
            return ""
        rows = self.rows[heading + 1 : number + 1]
        is_inside = self.rows[heading].indent < rows[0].indent <= min(row.indent for row in rows)
        return self.words[heading] if is_inside else ""
