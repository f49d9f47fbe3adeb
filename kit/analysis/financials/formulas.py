"""Arithmetic over figures: sums, and the metrics that are formulas, such as free cash flow."""

import operator
from collections.abc import Callable, Iterable, Mapping
from decimal import Decimal
from typing import Any

from kit.analysis.figures.about import About
from kit.analysis.figures.figure import Figure, missing
from kit.analysis.financials.vocabulary import Metric, Vocabulary
from kit.errors import InputError

_OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "**": operator.pow,
}


def signed_sum(terms: Iterable[tuple[int, Figure]]) -> Figure:
    """Each figure is added (1) or subtracted (-1), in this order."""
    (sign, first), *rest = terms
    total = first if sign > 0 else -first
    for sign, figure in rest:
        total = total + figure if sign > 0 else total - figure
    return total


def printed_parts(metric: Metric, names: Vocabulary) -> list[Metric]:
    """The metric, or those that its formula comes down to."""
    if not metric.arithmetic:
        return [metric]
    parts = (part for name in metric.arithmetic.labels for part in printed_parts(names[name], names))
    return list({part.name: part for part in parts}.values())


def worked_out(metric: Metric, parts: Mapping[str, Figure], names: Vocabulary) -> Figure:
    """Missing if one of its parts is, or if their units do not fit."""
    if not metric.arithmetic:
        return parts[metric.name]
    stack: list[Any] = []
    try:
        for kind, text in metric.arithmetic.steps:
            if kind == "operator":
                stack[-2:] = [_OPERATORS[text](*stack[-2:])]
            elif kind == "sign":
                stack[-1] = abs(stack[-1]) if text == "abs" else -stack[-1]
            else:
                stack.append(worked_out(names[text], parts, names) if kind == "label" else Decimal(text))
    except (InputError, ArithmeticError) as error:
        return missing(f"{metric.formula} has no value. {error}", About())
    figure: Figure = stack[0]
    return figure
