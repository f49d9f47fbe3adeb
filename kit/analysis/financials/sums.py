"""Whether some rows add up to another, allowing for printed rounding, and how likely that is by chance.

A row is its amounts in each column, counted in units of the last printed digit.
"""

from collections.abc import Sequence
from functools import cache
from math import prod, sqrt
from operator import add, sub
from typing import NamedTuple

Amounts = tuple[int, ...]
MAX_PARTIAL_SUMS = 256


class Fit(NamedTuple):
    signs: tuple[int, ...]
    misses: Amounts
    """The total less the sum, in each column."""

    @property
    def error(self) -> int:
        return sum(map(abs, self.misses))


@cache
def rounding_allowed(terms: int) -> int:
    """Each number may be out by a half, but among many those errors mostly cancel."""
    return min((terms + 1) // 2, round(sqrt(terms + 1))) if terms > 1 else 0


def with_signs(total: Amounts, parts: Sequence[Amounts], signs: Sequence[int]) -> Fit:
    for part, sign in zip(parts, signs, strict=True):
        total = tuple(map(sub if sign > 0 else add, total, part))
    return Fit(tuple(signs), total)


def best_signs(total: Amounts, parts: Sequence[Amounts]) -> Fit | None:
    """The way to add and subtract `parts` that comes nearest to `total`, if that is within rounding."""
    reach = tuple(rounding_allowed(len(parts)) + sum(map(abs, column)) for column in zip(*parts, strict=True))
    # The largest go first, since the smaller can then seldom make up for a wrong sign.
    order = sorted(range(len(parts)), key=lambda number: -sum(map(abs, parts[number])))
    remainders: dict[Amounts, tuple[int, ...]] = {total: ()}
    for part in (parts[number] for number in order):
        reach = tuple(map(sub, reach, map(abs, part)))
        before, remainders = remainders, {}
        for remainder, signs in before.items():
            for sign, take in ((1, sub), (-1, add)):
                rest = tuple(map(take, remainder, part))
                if min(map(sub, reach, map(abs, rest))) >= 0:
                    remainders.setdefault(rest, (*signs, sign))
        if not 0 < len(remainders) <= MAX_PARTIAL_SUMS:
            return None
    misses = min(remainders, key=lambda rest: sum(map(abs, rest)))
    return Fit(tuple(sign for _, sign in sorted(zip(order, remainders[misses], strict=True))), misses)


def chance(parts: Sequence[Amounts], fit: Fit) -> float:
    """Roughly, the probability that unrelated numbers of this size would come as near."""
    tries = 2 ** sum(map(any, parts)) if -1 in fit.signs else 1
    width = 2 * max(map(abs, fit.misses)) + 1
    columns = set(zip(*parts, strict=True))
    return tries * prod(min(1.0, width / (2 * max(map(abs, column)) + 1)) for column in columns)
