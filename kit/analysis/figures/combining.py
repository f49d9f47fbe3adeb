"""What one step of arithmetic makes of two figures: its value, unit, period and formula."""

from decimal import Decimal, DecimalException
from numbers import Rational, Real
from typing import Any, NamedTuple

from kit.analysis.figures import units
from kit.analysis.figures.about import About, combined_period
from kit.analysis.figures.formula import OPERATORS, Formula
from kit.documents.numerals import EXACT
from kit.errors import InputError


class Term(NamedTuple):
    """The parts of a figure, or of a plain number."""

    value: Decimal | None
    about: About
    formula: Formula[Any] | None
    reason: str | None = None
    is_constant: bool = False

    @property
    def sources(self) -> set[object]:
        return set(self.formula.inputs if self.formula else ())


def constant(operand: object) -> Term:
    number = None
    if isinstance(operand, Rational):
        number = EXACT.divide(int(operand.numerator), int(operand.denominator))
    elif isinstance(operand, Decimal | Real):
        # By its digits, so that 0.1 is a tenth.
        number = Decimal(str(operand))
    if number is None or not number.is_finite():
        raise InputError(f"A figure combines with figures and finite numbers, not with {operand!r}.")
    return Term(number, About(units.PURE), Formula.constant(number), is_constant=True)


def combined(left: Term, operator: str, right: Term) -> Term:
    """Missing if either is, or if there is no such number. Raises InputError if the units do not fit."""
    figures = [term.about for term in (left, right) if not term.is_constant]
    tickers = {figure.ticker for figure in figures}
    unit = _unit(left, operator, right)
    about = About(
        unit,
        *combined_period(figures, operator),
        ticker=tickers.pop() if len(tickers) == 1 else None,
        is_percentage=unit == units.PURE and _is_percentage(left, operator, right),
        notes=tuple(dict.fromkeys(note for figure in figures for note in figure.notes)),
    )
    if left.value is None or right.value is None or left.formula is None or right.formula is None:
        absent = left if left.value is None else right
        return Term(None, about, None, absent.reason or f"{absent.about.name()} has no value.")
    try:
        value = OPERATORS[operator](left.value, right.value)
    except DecimalException:
        return Term(None, about, None, f"{left.value:,f} {operator} {right.value:,f} has no value.")
    return Term(value, about, left.formula.joined(operator, right.formula))


def _unit(left: Term, operator: str, right: Term) -> str:
    first, second = left.about.unit, right.about.unit
    currencies = {units.currency_of(first), units.currency_of(second)} - {None}
    is_sum, are_figures = operator in ("+", "-"), not (left.is_constant or right.is_constant)
    mixes_units = is_sum and are_figures and first and second and first != second
    if mixes_units or (len(currencies) == 2 and operator == "/"):
        raise InputError(
            f"Cannot work out {first} {operator} {second}: {left.about.name()} and {right.about.name()} have "
            "different units. Convert one with plain numbers, or compare ratios."
        )
    if is_sum:
        return first if left.sources and first else second if right.sources else first
    if operator != "**":
        return units.product(first, second, 1 if operator == "*" else -1)
    return units.PURE if first == units.PURE else ""


def _is_percentage(left: Term, operator: str, right: Term) -> bool:
    """A ratio less one, or a change over its base, is a rate. So is a sum or an average of rates."""
    if operator == "-" and not right.sources and right.value == 1:
        return True
    if operator in ("+", "-"):
        return left.about.is_percentage or right.about.is_percentage
    if operator == "/" and left.formula and right.sources:
        return left.formula.is_difference and right.sources < left.sources
    return operator == "/" and left.about.is_percentage
