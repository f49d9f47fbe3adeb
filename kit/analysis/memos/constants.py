"""The plain numbers of a formula, and which of them are the author's own."""

from decimal import Decimal
from typing import NamedTuple

from kit.analysis.figures.formula import OPERATORS, Arithmetic
from kit.documents.numerals import EXACT, to_places

ROUND_DIGITS = 2
COMPARED_PLACES = 9
MOST_ROUND_FACTORS = 3
# These count periods, as in an average or a number of days.
_WHOLE_COUNTS = (*range(1, 15), 24, 26, 30, 52, 53, 90, 91, 92, 252, *range(360, 367), 371)
_COUNTS = frozenset(map(Decimal, (*_WHOLE_COUNTS, "365.25", "0.5", "0.25")))


class Constant(NamedTuple):
    value: Decimal
    operator: str
    """What joins it to the inputs. It is empty for an exponent."""

    def is_usual(self, *, changes_scale: bool) -> bool:
        """It assumes nothing: a count, a change of scale, or the whole that a growth rate starts from."""
        if self.operator in ("+", "-"):
            return self.value in ((0, 1, 100) if changes_scale else (0, 1))
        if self.operator in ("*", "/"):
            is_count = any(to_places(self.value * parts, COMPARED_PLACES) in _COUNTS for parts in (1, 3))
            return is_count or (changes_scale and self.power is not None)
        return not self.operator

    @property
    def is_round_factor(self) -> bool:
        """A rate or a multiple such as 0.21, 15 or 1.035. It has too few digits to hide a chosen answer."""
        values = (self.value, self.value - 1) if self.value < 2 else (self.value,)
        is_round = any(len(significant_digits(value)) <= ROUND_DIGITS for value in values)
        # A thousandth, where the number's scale does not call for it, is a wrong scale.
        return is_round and self.operator in ("*", "/") and abs(self.power or 0) < 3

    @property
    def power(self) -> int | None:
        """The power of ten by which it multiplies, if that is all it does."""
        if self.operator not in ("*", "/") or significant_digits(self.value) != (1,):
            return None
        return self.value.adjusted() * (1 if self.operator == "*" else -1)


def constants_of(arithmetic: Arithmetic) -> list[Constant]:
    """Each part of the formula that has no label, worked out, where it meets a part that has one."""
    stack: list[Decimal | None] = []
    found = []
    for kind, text in arithmetic.steps:
        if kind == "operator":
            right, left = stack.pop(), stack.pop()
            stack.append(None if left is None or right is None else OPERATORS[text](left, right))
            if (left is None) != (right is None):
                value = (left or right or Decimal(0)).copy_abs()
                found.append(Constant(value, "" if text == "**" and left is None else text))
        elif kind == "sign" and (top := stack[-1]) is not None:
            stack[-1] = top.copy_abs() if text == "abs" else top.copy_negate()
        elif kind != "sign":
            stack.append(None if kind == "label" else Decimal(text))
    return found


def needing_a_source(arithmetic: Arithmetic, assumptions: tuple[Decimal, ...]) -> list[Decimal]:
    """A few round factors may go unsaid. Many could be multiplied into any answer."""
    unround = {c.value for c in constants_of(arithmetic) if not c.is_round_factor}
    return [value for value in assumptions if value in unround or len(assumptions) > MOST_ROUND_FACTORS]


def significant_digits(value: Decimal) -> tuple[int, ...]:
    return value.normalize(EXACT).as_tuple().digits
