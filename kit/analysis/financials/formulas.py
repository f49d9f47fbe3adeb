"""Arithmetic over figures: sums, and the metrics that are formulas, such as free cash flow."""

from collections.abc import Iterable, Mapping

from kit.analysis.figures.about import About
from kit.analysis.figures.figure import Figure, missing
from kit.analysis.financials.vocabulary import Metric, Vocabulary
from kit.errors import InputError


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
    inputs = {label: worked_out(names[label], parts, names) for label in metric.arithmetic.labels}
    try:
        return metric.arithmetic.value(inputs)
    except InputError as error:
        return missing(f"{metric.formula} has no value. {error}", About())
