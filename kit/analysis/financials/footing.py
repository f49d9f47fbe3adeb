"""Which rows of a statement add up to which, found with no linkbase.

Going down the statement, a row is a total when the last few rows that are in no total yet add up to it
in every column. The less its label says that it is a total, the less that may be open to chance.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import accumulate
from operator import add, sub
from typing import NamedTuple

from kit.analysis.figures import units
from kit.analysis.financials import totals
from kit.analysis.financials.printed import PrintedRow, PrintedStatement
from kit.analysis.financials.sums import Amounts, Fit, best_signs, chance, rounding_allowed, with_signs
from kit.analysis.financials.totals import Standing

MAX_PARTS = 60
MAX_SIGNED_PARTS = 20
MAX_PARTS_BELOW = 12
MAX_CHANCE = {Standing.ITEM: 1e-5, Standing.POSSIBLE_TOTAL: 1e-2, Standing.TOTAL: 0.25}


class _Sum(NamedTuple):
    parts: Sequence[int]
    fit: Fit


def foot(statement: PrintedStatement, *, complete: bool = True) -> None:
    """Set each row's `parent`, `weight` and `foots`. Sums that are already recorded stay.

    Only where the rows are `complete` is a total with no sum a fault.
    """
    by_unit = defaultdict(list)
    for number, row in enumerate(statement.rows):
        if unit := [entry.unit for entry in row.entries if entry]:
            by_unit[unit[0]].append(number)
    for numbers in by_unit.values():
        # Per-share rows and share counts are seldom meant to add up.
        _Footing(statement, numbers).run(strict=complete and numbers is max(by_unit.values(), key=len))


def record_sum(statement: PrintedStatement, total: int, weights: dict[int, int]) -> None:
    """Check a total whose rows are known, and record it."""
    footing = _Footing(statement, [total, *weights])
    footing.record(total, footing.summed(total, list(weights), list(weights.values())))


def _usual_decimals(rows: Sequence[PrintedRow]) -> int:
    stated = Counter(
        entry.decimals for row in rows for entry in row.entries if entry and entry.decimals is not None
    )
    exact = (len(entry.value.partition(".")[2]) for row in rows for entry in row.entries if entry)
    return stated.most_common(1)[0][0] if stated else max(exact)


class _Footing:
    """The rows of one statement that share a unit, each known by its number in the statement."""

    def __init__(self, statement: PrintedStatement, numbers: list[int]) -> None:
        self.statement, self.rows, self.numbers = statement, statement.rows, numbers
        self.decimals = _usual_decimals([self.rows[number] for number in numbers])
        self.amounts = {
            number: tuple(
                round(Decimal(entry.value).scaleb(self.decimals)) if entry else 0
                for entry in self.rows[number].entries
            )
            for number in numbers
        }
        self.of_shares = any(entry and units.SHARES in entry.unit for entry in self.rows[numbers[0]].entries)
        self.labels = {number: totals.plain(self.rows[number].label) for number in numbers}
        self.standings = {n: totals.standing(statement.kind, label) for n, label in self.labels.items()}

    def run(self, *, strict: bool) -> None:
        loose: list[int] = []
        last_part = -1
        for position, number in enumerate(self.numbers):
            if number > last_part and self.rows[number].foots is None:
                label, columns = self.labels[number], self._columns(number)
                above = [n for n in loose[-MAX_PARTS:] if totals.may_add_into(self.labels[n], label)]
                found = self._sum_above(number, above, columns)
                below = self._sum_below(number, self.numbers[position + 1 :][:MAX_PARTS_BELOW], bool(found))
                lacks_sum = not (found or below) and strict and self.standings[number] is Standing.TOTAL
                if lacks_sum and not self._is_among_items(above, self.numbers[position:][:MAX_SIGNED_PARTS]):
                    found = self._past_a_stray_row(number, above) or self._nearest_sum(number, above)
                for one in filter(None, (below, found)):
                    self.record(number, one)
                last_part = below.parts[-1] if below else last_part
            loose = [n for n in (*loose, number) if self.rows[n].parent is None]

    def record(self, total: int, found: _Sum) -> None:
        for part, sign in zip(found.parts, found.fit.signs, strict=True):
            self.rows[part].parent, self.rows[part].weight = total, sign
        row, allowed = self.rows[total], rounding_allowed(len(found.parts))
        misses = zip(self._columns(total), found.fit.misses, strict=True)
        wrong = {
            column: Decimal(miss).scaleb(-self.decimals) for column, miss in misses if abs(miss) > allowed
        }
        row.foots = not wrong
        if wrong:
            row.differences = [f"{wrong[n]:f}" if n in wrong else None for n in range(len(row.entries))]

    def summed(self, total: int, parts: Sequence[int], signs: Sequence[int]) -> _Sum:
        target, *terms = self._in(self._columns(total), [total, *parts])
        return _Sum(parts, with_signs(target, terms, signs))

    def _columns(self, number: int) -> list[int]:
        return [column for column, entry in enumerate(self.rows[number].entries) if entry]

    def _in(self, columns: list[int], numbers: Sequence[int]) -> list[Amounts]:
        if len(columns) == len(self.statement.columns):
            return [self.amounts[number] for number in numbers]
        return [tuple(self.amounts[number][column] for column in columns) for number in numbers]

    def _sum_above(self, total: int, above: list[int], columns: list[int]) -> _Sum | None:
        standing = self.standings[total]
        target, *terms = self._in(columns, [total, *above])
        if not any(target) and standing is not Standing.TOTAL:
            return None
        best = None
        for fit in _fits(target, terms, subtracting=standing is not Standing.ITEM):
            own = terms[-len(fit.signs) :]
            is_plain = not fit.error and -1 not in fit.signs
            # A diluted figure that equals the basic one is not its total.
            if (standing is Standing.ITEM or self.of_shares) and sum(map(any, own)) < 2:
                continue
            if (is_plain and standing is Standing.TOTAL) or chance(own, fit) <= MAX_CHANCE[standing]:
                best = fit if best is None or fit.error < best.error else best
                if not best.error:
                    break
        return best and self._with_nil_rows(_Sum(above[-len(best.signs) :], best), above)

    def _with_nil_rows(self, found: _Sum, above: list[int]) -> _Sum:
        """Rows just above a sum's first, under the same heading, belong to it if they come to nothing."""
        first, running = found.parts[0], (0,) * len(self.statement.columns)
        for size in range(len(found.parts) + 1, len(above) + 1):
            number = above[-size]
            if self.rows[number].foots is not None or self._has_heading(number, first):
                break
            running = tuple(map(add, running, self.amounts[number]))
            if not any(running):
                signs = found.fit.signs[:1] * (size - len(found.parts)) + found.fit.signs
                found = _Sum(above[-size:], found.fit._replace(signs=signs))
        return found

    def _has_heading(self, after: int, before: int) -> bool:
        return any(not row.entries for row in self.rows[after + 1 : before])

    def _sum_below(self, total: int, below: list[int], has_sum: bool) -> _Sum | None:
        """A total may stand over its parts, as a profit does over the shares of its owners."""
        target, *terms = self._in(self._columns(total), [total, *below])
        # The first column alone rules out nearly all.
        remainders = accumulate((term[0] for term in terms), sub, initial=target[0])
        for size in [size for size, rest in enumerate(remainders) if size > 1 and abs(rest) <= size]:
            fit, last = with_signs(target, terms[:size], (1,) * size), below[size - 1]
            if max(map(abs, fit.misses)) > rounding_allowed(size) or sum(map(any, terms[:size])) < 2:
                continue
            if any(self.rows[number].parent is not None for number in below[:size]):
                return None
            # A sum is also the deductions below it and what they leave, unless it is being shared out.
            if has_sum and not any(totals.is_minority(self.labels[number]) for number in below[:size]):
                return None
            indents = {self.rows[number].indent for number in below[:size]}
            is_set_in = len(indents) == 1 and min(indents) > self.rows[total].indent
            # Revenue is also the sum of the costs and the profit below it.
            allowed = Standing.POSSIBLE_TOTAL if is_set_in and not has_sum else Standing.ITEM
            if self.standings[last] <= allowed:
                return (
                    _Sum(below[:size], fit)
                    if chance(terms[:size], fit) <= MAX_CHANCE[Standing.ITEM]
                    else None
                )
        return None

    def _is_among_items(self, above: list[int], rest: list[int]) -> bool:
        """A bank's "Operating losses" only sounds like a total: the next one adds it to the rows above it."""
        size = next((n for n in range(1, len(rest)) if self.standings[rest[n]] is Standing.TOTAL), 0)
        if not size or self.labels[rest[0]].startswith("total"):
            return False
        found = self._sum_above(rest[size], [*above, *rest[:size]], self._columns(rest[size]))
        return bool(found and rest[0] in found.parts[1:])

    def _past_a_stray_row(self, total: int, above: list[int]) -> _Sum | None:
        """A row may be printed only for information, such as "of which to related parties"."""
        columns = self._columns(total)
        for stray in reversed(above[-MAX_SIGNED_PARTS:]):
            found = self._sum_above(total, [number for number in above if number != stray], columns)
            if found and chance(self._in(columns, found.parts), found.fit) <= MAX_CHANCE[Standing.ITEM]:
                return found
        return None

    def _nearest_sum(self, total: int, above: list[int]) -> _Sum | None:
        """The rows that a total which does not add up was meant to have."""
        if len(above) < 2:
            return None
        for column in self._columns(total):
            found = self._sum_above(total, above, [column]) if self.amounts[total][column] else None
            if (
                found
                and chance(self._in([column], found.parts), found.fit) <= MAX_CHANCE[Standing.POSSIBLE_TOTAL]
            ):
                return self.summed(total, found.parts, found.fit.signs)
        subtracts = self.statement.kind == "income" and not self.labels[total].startswith("total")
        tried = (
            self.summed(total, above[-size:], [1] + [rest] * (size - 1))
            for size in range(2, len(above) + 1)
            for rest in ((1, -1) if subtracts else (1,))
        )
        return min(tried, key=lambda found: found.fit.error)


def _fits(total: Amounts, terms: list[Amounts], *, subtracting: bool) -> Iterator[Fit]:
    """Each way in which the last few `terms` come within rounding of `total`, the plainest first."""
    remainder, unfit = total, []
    for size, term in enumerate(reversed(terms), 1):
        remainder = tuple(map(sub, remainder, term))
        if max(map(abs, remainder)) <= rounding_allowed(size):
            yield Fit((1,) * size, remainder)
        elif subtracting and size <= MAX_SIGNED_PARTS and any(term):
            unfit.append(size)
    yield from filter(None, (best_signs(total, terms[-size:]) for size in unfit))
