"""One entry of a vocabulary.toml as a Metric, or the reason why it cannot be used."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from typing import Any

from kit.analysis.figures.formula import Arithmetic
from kit.analysis.statements import MAIN_KINDS
from kit.errors import InputError, nearest

METRIC_KINDS = ("flow", "balance", "per_share", "share_count", "ratio")
PLACES = {
    "income": (),
    "balance": ("current_assets", "assets", "current_liabilities", "liabilities", "equity"),
    "cash_flow": ("operating", "investing", "financing", "outside"),
}
_FORMULAS = "formulas"
_LISTS = ("aliases", "concepts", "labels", "patterns", "within", "in_notes", "includes", "otherwise")
_WORD_LISTS = ("concepts", "within", "in_notes", "includes", "otherwise")
_TYPES: dict[str, type] = {
    **dict.fromkeys(("label", "kind", "formula"), str),
    **dict.fromkeys(("deducted", "adds"), bool),
    **dict.fromkeys(_LISTS, list),
}
_EXPECTED = {str: "text in quotes", bool: "true or false", list: 'a list of texts, such as ["a", "b"]'}


@dataclass(frozen=True)
class Metric:
    name: str
    label: str
    statement: str | None
    """income, balance or cash_flow. None for a formula."""
    kind: str = ""
    """flow, balance, per_share, share_count or ratio."""
    formula: str | None = None
    """Arithmetic over other names, for a metric that no statement prints."""
    aliases: tuple[str, ...] = ()
    concepts: tuple[str, ...] = ()
    """The best first."""
    labels: tuple[str, ...] = ()
    patterns: tuple[str, ...] = ()
    within: tuple[str, ...] = ()
    """The parts of its statement in which a label means this metric. Empty for any."""
    deducted: bool = False
    """It is positive where it reduces profit, cash or equity."""
    adds: bool = False
    """Several rows that fit it are added up."""
    in_notes: tuple[str, ...] = ()
    """The concepts that give it where its statement does not."""
    includes: tuple[str, ...] = ()
    """Other names whose rows are added to its own."""
    otherwise: tuple[str, ...] = ()
    """Other names, of which the first that is printed stands in for it."""
    is_added: bool = False
    """The name is a user's, and not one of the kit's."""

    @cached_property
    def arithmetic(self) -> Arithmetic | None:
        """The formula, parsed. Its `labels` are the names that it needs."""
        return Arithmetic(self.formula) if self.formula else None

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        return re.compile("|".join(f"(?:{pattern})" for pattern in self.patterns) or "(?!)")

    def rank_of(self, concept: str) -> int:
        """Its place in `concepts`, or the number of those if it is not there."""
        spellings = (concept, concept.rpartition(":")[2])
        return next((n for n, own in enumerate(self.concepts) if own in spellings), len(self.concepts))

    def fits(self, wording: str) -> bool:
        return bool(self._pattern.fullmatch(wording))


def name_of(typed: str) -> str:
    return "_".join(re.findall(r"[^\W_]+", typed.lower().replace("&", " and ")))


def extended(known: dict[str, Metric], document: dict[str, Any]) -> dict[str, Metric]:
    metrics = dict(known)
    for group, tables in document.items():
        if name_of(group) not in (*MAIN_KINDS, _FORMULAS) or not isinstance(tables, dict):
            raise InputError(
                f"{group!r} is unknown. Start each entry with [income.NAME], [balance.NAME], "
                "[cash_flow.NAME] or [formulas.NAME]."
            )
        for name, table in tables.items():
            try:
                metric = _metric(name_of(group), name_of(name), table, metrics.get(name_of(name)))
                metrics[metric.name] = _as_added(metric, known) if known else metric
            except InputError as error:
                raise InputError(f"[{group}.{name}] {error}") from None
    return metrics


def _as_added(metric: Metric, known: dict[str, Metric]) -> Metric:
    try:
        metric.fits("")
    except (re.error, RecursionError, OverflowError) as error:
        raise InputError(f"has a pattern that is no regular expression: {error}. Use `labels`.") from None
    ways = (metric.formula, metric.concepts, metric.labels, metric.patterns, metric.in_notes)
    if not any((*ways, metric.includes, metric.otherwise)):
        raise InputError("fits no row. Give it `labels` or `concepts`.")
    return replace(metric, is_added=metric.name not in known)


def _metric(group: str, name: str, table: object, old: Metric | None) -> Metric:
    statement = None if group == _FORMULAS else group
    if old and old.statement != statement:
        raise InputError(f"is already [{old.statement or _FORMULAS}.{name}]. Use that, or another name.")
    if not name.isidentifier():
        raise InputError("needs a name that starts with a letter.")
    if isinstance(table, str) and not statement:
        table = {"formula": table}
    if not isinstance(table, dict):
        raise InputError('must be a heading in brackets, with lines such as labels = ["…"] under it.')
    metric = old or Metric(name, name.replace("_", " ").capitalize(), statement)
    fields = {name_of(key): _checked(name_of(key), value) for key, value in table.items()}
    metric = replace(metric, **fields | {key: getattr(metric, key) + fields.get(key, ()) for key in _LISTS})
    if metric.kind not in ("", *METRIC_KINDS):
        raise InputError(f"has the kind {metric.kind!r}. Use one of {', '.join(METRIC_KINDS)}.")
    places = PLACES.get(group, ())
    if strange := [place for place in metric.within if place not in places]:
        raise InputError(f"cannot be within {strange[0]!r}. {nearest(strange[0], places)}")
    if bool(metric.formula) == bool(statement):
        raise InputError(f"has a formula, so call it [formulas.{name}]." if statement else "needs a formula.")
    return metric


def _checked(key: str, value: Any) -> Any:
    if key not in _TYPES:
        raise InputError(f"has the unknown key {key!r}. {nearest(key, _TYPES, 3)}")
    if key in _LISTS and isinstance(value, str):
        value = value.replace(",", " ").split() if key in _WORD_LISTS else [value]
    has_texts = key not in _LISTS or (isinstance(value, list) and all(isinstance(v, str) for v in value))
    if not (has_texts and isinstance(value, _TYPES[key])):
        raise InputError(f"needs {key} to be {_EXPECTED[_TYPES[key]]}.")
    if key == "formula":
        Arithmetic(str(value))
    if isinstance(value, list):
        return tuple(text.strip() for text in value)
    return name_of(str(value)) if key == "kind" else value


def with_kinds(metrics: dict[str, Metric]) -> dict[str, Metric]:
    """A formula that divides by a metric is a ratio, and any other is of its first input's kind."""
    needs = {name: metric.arithmetic.labels if metric.arithmetic else [] for name, metric in metrics.items()}
    for name, inputs in needs.items():
        metric = metrics[name]
        beside = [other for other in metrics if metric.statement in (None, metrics[other].statement)]
        if unknown := [n for n in (*inputs, *metric.includes, *metric.otherwise) if n not in beside]:
            entry = f"[{metric.statement or _FORMULAS}.{name}]"
            raise InputError(
                f"{entry} uses the unknown name {unknown[0]!r}. {nearest(unknown[0], beside, 3)}"
            )
        if metric.formula and not inputs:
            raise InputError(f"[formulas.{name}] uses no metric. Name one, such as revenue.")
    try:
        order = list(TopologicalSorter(needs).static_order())
    except CycleError as error:
        raise InputError(f"These formulas need each other: {', '.join(error.args[1])}. Change one.") from None
    for metric in (metrics[name] for name in order if not metrics[name].kind):
        if metric.formula:
            is_ratio = re.search(r"[/÷][\s(]*[^\W\d]", metric.formula)
            kind = "ratio" if is_ratio else metrics[needs[metric.name][0]].kind
        else:
            kind = "balance" if metric.statement == "balance" else "flow"
        metrics[metric.name] = replace(metric, kind=kind)
    return metrics
