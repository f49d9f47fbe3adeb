"""Standard names for a statement's rows, from their tags, their labels and the totals that they add into."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial

from kit.analysis.figures.units import PURE
from kit.analysis.financials import balance_rules, cash_flow_rules, income_rules, per_share
from kit.analysis.financials.outline import RowsByName, StatementOutline, named_rows
from kit.analysis.financials.printed import PrintedStatement
from kit.analysis.financials.vocabulary import Metric, Vocabulary
from kit.analysis.financials.wording import MINORITY, wordings

_RULES = {
    "income": income_rules.correct,
    "balance": balance_rules.correct,
    "cash_flow": cash_flow_rules.correct,
}
_SUMMED_BY_RULES = ("revenue", "ppe", "receivables")
_PLACE_OF_TOTAL = {
    "current_assets": "current_assets",
    "noncurrent_assets": "assets",
    "total_assets": "assets",
    "current_liabilities": "current_liabilities",
    "noncurrent_liabilities": "liabilities",
    "total_liabilities": "liabilities",
    "equity": "equity",
    "total_equity": "equity",
    "liabilities_and_equity": "liabilities",
    "cash_from_operations": "operating",
    **{
        f"{activity}_cash_flow{part}": activity
        for activity in ("operating", "investing", "financing")
        for part in ("", "_continuing")
    },
}
_CURRENT = {"assets": "current_assets", "liabilities": "current_liabilities"}
_BY_LISTED_LABEL = -1
_BY_LABEL = 1000
"""Ranks: a label that a user lists comes before every concept, and one that fits a pattern after."""


def name_rows(statement: PrintedStatement, vocabulary: Vocabulary) -> tuple[StatementOutline, RowsByName]:
    """Set `name` on each row that is the whole of a metric, so that no two share one. Gives sums too."""
    outline = StatementOutline(statement)
    found = _rows_by_name(outline, vocabulary)
    for row in statement.rows:
        row.name = None
    for name in vocabulary.metrics:
        if len(numbers := found.get(name, [])) == 1:
            row = statement.rows[numbers[0]]
            row.name = row.name or name
    return outline, found


def _rows_by_name(outline: StatementOutline, vocabulary: Vocabulary) -> RowsByName:
    fitting, ranks = _Matcher(outline, vocabulary).fitting()
    _RULES[outline.kind](outline, fitting)
    found: RowsByName = {}
    for name, numbers in fitting.items():
        numbers = outline.outermost(numbers)
        if vocabulary[name].adds and numbers and outline.is_sum_of_rows_above(numbers[-1], numbers[:-1]):
            numbers = numbers[-1:]
        if len(numbers) > 1 and not (vocabulary[name].adds or name in _SUMMED_BY_RULES):
            best = min(ranks.get(number, _BY_LABEL) for number in numbers)
            numbers = [number for number in numbers if ranks.get(number, _BY_LABEL) == best]
            numbers = numbers[:1] if len(set(map(outline.values, numbers))) == 1 else []
        if numbers:
            found[name] = numbers
    named = named_rows(fitting)
    for metric in vocabulary.metrics.values():
        if parts := [number for name in metric.includes for number in found.get(name, [])]:
            found[metric.name] = outline.outermost([*found.get(metric.name, []), *parts])
        for other in metric.otherwise:
            # A total above it that has no name may be the metric itself.
            if other in found and outline.rows[found[other][0]].parent in (None, *named):
                found.setdefault(metric.name, found[other])
    return found


class _Matcher:
    """The totals are named first, since the other rows' names depend on which they add into."""

    def __init__(self, outline: StatementOutline, vocabulary: Vocabulary) -> None:
        self.outline, self.vocabulary = outline, vocabulary
        tagged = [set(row.members) for row in outline.rows if row.concept]
        self.common_members = set.intersection(*tagged) if tagged else set()
        self.printed_whole = {row.concept for row in outline.rows if not row.members}
        self.choices = {number: list(self._choices(number)) for number in outline.entries}
        self.places = {
            number: _PLACE_OF_TOTAL[choices[0][0].name]
            for number, choices in self.choices.items()
            if choices and choices[0][0].name in _PLACE_OF_TOTAL
        }
        self.is_classified = any(
            self.places.get(number) in _CURRENT.values() or words.startswith("current ")
            for number, words in enumerate(outline.words)
            if number in self.places or number not in outline.entries
        )

    def fitting(self) -> tuple[RowsByName, dict[int, int]]:
        """Every row that fits each name, and the rank of each row's fit."""
        fitting: RowsByName = defaultdict(list)
        ranks = {}
        for number, choices in self.choices.items():
            allowed = [
                (metric, rank)
                for place in self._places(number)
                for metric, rank in choices
                if not metric.within or place in metric.within or 0 <= rank < _BY_LABEL
            ]
            # A user's new name takes no row from the kit's own.
            added = [choice for choice in allowed if choice[0].is_added]
            built_in = [choice for choice in allowed if not choice[0].is_added]
            for metric, rank in (*added, *built_in[:1]):
                fitting[metric.name].append(number)
                ranks[number] = rank
        return fitting, ranks

    def _choices(self, number: int) -> Iterator[tuple[Metric, int]]:
        outline, row, vocabulary = self.outline, self.outline.rows[number], self.vocabulary
        unit = outline.entries[number][0].unit
        kind = "ratio" if unit == PURE else per_share.kind_of(unit)
        yield from ((metric, _BY_LISTED_LABEL) for metric in vocabulary.of_label(outline.kind, row.label))
        is_whole = self.common_members.issuperset(row.members) or kind
        tagged = vocabulary.of_concept(outline.kind, row.concept) if row.concept else []
        if not is_whole:
            tagged = [metric for metric in tagged if metric.adds and row.concept not in self.printed_whole]
        yield from ((metric, metric.rank_of(row.concept or "")) for metric in tagged)
        is_known = any(not metric.is_added for metric in tagged)
        if is_known and not vocabulary.has_additions:
            return
        for metric in self._by_wording(number):
            is_of_kind = kind == (None if metric.kind in ("flow", "balance") else metric.kind)
            if is_of_kind and (metric.is_added or not is_known):
                yield metric, _BY_LABEL

    def _by_wording(self, number: int) -> Iterator[Metric]:
        outline, row = self.outline, self.outline.rows[number]
        fitting = partial(self.vocabulary.of_wording, outline.kind)
        heading = outline.indented_under(number)
        if (section := wordings(row.section or "")[0]).endswith("attributable to"):
            heading = section
        if not outline.words[number]:
            yield from fitting(wordings(row.label)[-1] or outline.heading_of_total(number))
            return
        # "Products", under "Cost of revenue", is a cost.
        if heading and not (outline.parts[number] or MINORITY.search(outline.words[number])):
            yield from (metric for metric in fitting(heading)[:1] if metric.adds)
        for wording in wordings(row.label):
            yield from fitting(wording)
        if heading and "activity" not in heading:
            both = fitting(f"{heading} {outline.words[number]}")
            yield from (metric for metric in both if metric.name not in _PLACE_OF_TOTAL)

    def _is_above_equity(self, number: int) -> bool:
        """Where no total takes in the liabilities, equity's own rows show where they end."""
        total = next(total for total in self.places if total > number)
        return bool(self.outline.rows[total].foots)

    def _places(self, number: int) -> list[str]:
        """Where it adds in or, failing that, the next total down. The likelier comes first."""
        outline = self.outline
        totals = [number, *outline.totals[number], *(n for n in self.places if n > number)]
        place = next((self.places[total] for total in totals if total in self.places), "outside")
        is_outside = number not in self.places and self.places.keys().isdisjoint(outline.totals[number])
        if place == "equity" and is_outside and self._is_above_equity(number):
            place = "liabilities"
        if place not in _CURRENT:
            return [place]
        if not self.is_classified:
            return [place, _CURRENT[place]]
        has_total = _CURRENT[place] in self.places.values()
        is_current = not has_total and wordings(outline.rows[number].section or "")[0].startswith("current")
        return [_CURRENT[place] if is_current else place]
