"""What each of a company's files gives for a standard name or a concept."""

from decimal import Decimal
from itertools import pairwise

from kit.analysis.figures.fact import Fact
from kit.analysis.figures.facts import facts_in
from kit.analysis.figures.repeats import FILED, Reported, grouped, slack_of, standing_of
from kit.analysis.figures.units import currency_of
from kit.analysis.financials.filed import Filed
from kit.analysis.financials.timeline import span_of
from kit.analysis.financials.vocabulary import Metric, Vocabulary
from kit.errors import InputError, NotFoundError

DISCONTINUED = "discontinued_income"
# A recast for discontinued operations moves amounts between the lines above these.
UNMOVED_BY_A_RECAST = ("net_income", "consolidated_net_income", "dividends_paid", "buybacks", DISCONTINUED)


def reported_as(filed: Filed, metric: Metric) -> list[Reported]:
    """Oldest file first."""
    found = []
    for order, (file, report) in enumerate(zip(filed.files, filed.reports, strict=True)):
        for terms in report.sums(metric.name):
            slack = sum((slack_of(term.entry.decimals) for term in terms), Decimal(0))
            found.append(Reported(report.sum_of(terms, metric.name), file, order, slack))
        if metric.statement not in report.columns and standing_of(file) == FILED:
            found += _from_tags(filed, metric, order)
    return found


def _from_tags(filed: Filed, metric: Metric, order: int) -> list[Reported]:
    """For a filing whose statement was not found. Not for a metric that may be the sum of several rows."""
    file = filed.files[order]
    is_elsewhere = any(
        other.file.period_end == file.period_end and metric.statement in other.columns
        for other in filed.reports
    )
    if metric.adds or (is_elsewhere and not (file.form or "").endswith("/A")):
        return []
    facts = [fact for fact in facts_in(filed.store, filed.inventory, [file]) if not fact.dimensions]
    tagged = grouped(_with_values(facts), lambda fact: fact.concept.rpartition(":")[2])
    best = next((tagged[name] for c in metric.concepts if (name := c.rpartition(":")[2]) in tagged), [])
    return [Reported(fact, file, order, slack_of(fact.decimals)) for fact in best]


def tagged_as(filed: Filed, typed: str) -> tuple[Metric, list[Reported]]:
    """A concept, as a metric. Raises NotFoundError if no fact of the whole company has it."""
    facts = facts_in(filed.store, filed.inventory, filed.files, typed).where(typed, dimensions={})
    if len(concepts := sorted({fact.concept for fact in facts})) > 1:
        raise InputError(f"Several concepts have this name: {', '.join(concepts)}. Give the prefix too.")
    orders = {file.path: order for order, file in enumerate(filed.files)}
    reported = [
        Reported(fact, filed.files[orders[fact.path]], orders[fact.path], slack_of(fact.decimals))
        for fact in _with_values(list(facts))
    ]
    first = facts[0]
    kind = (
        "balance" if not first.period_start else "flow" if currency_of(first.unit) == first.unit else "ratio"
    )
    return Metric(first.concept, first.concept, None, kind), reported


def instead_of_concept(typed: str, names: Vocabulary, no_concept: NotFoundError) -> Metric:
    """For a name that no fact has. "Revenue" may be a standard name, but "Revenues" is only a concept."""
    if metric := names.find(typed) or names.metrics.get(typed.lower()):
        return metric
    try:
        hint = f"For the standard figure, ask for {names.resolve(typed).name}."
    except NotFoundError as no_metric:
        if typed.islower() and ":" not in typed:
            raise NotFoundError(f"{no_metric} {no_concept}") from None
        hint = ""
    raise NotFoundError(f"{no_concept} {hint}".strip())


def recasts_in(filed: Filed, names: Vocabulary) -> dict[int, str]:
    """The files that first report discontinued operations for their own period, by their order."""
    showing = grouped(reported_as(filed, names[DISCONTINUED]), lambda one: one.order)
    orders = [order for order, report in enumerate(filed.reports) if "income" in report.columns]
    return {
        new: f"{filed.files[new].path} has discontinued operations, and {filed.files[old].path} has none"
        for old, new in pairwise(orders)
        if any(
            one.value and span_of(one.figure).end == filed.files[new].period_end
            for one in showing.get(new, ())
        )
        and not any(one.value for one in showing.get(old, ()))
    }


def _with_values(facts: list[Fact]) -> list[Fact]:
    return [fact for fact in facts if fact.value is not None and fact.period_end]
