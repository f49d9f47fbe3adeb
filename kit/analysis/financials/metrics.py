"""Each standard metric of one file, as the printed numbers that add up to it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from kit.analysis.financials.doubts import ALL_COSTS_OF_REVENUE, Sums, amount_of, partial_sums
from kit.analysis.financials.misreadings import misread
from kit.analysis.financials.naming import name_rows
from kit.analysis.financials.outline import StatementOutline
from kit.analysis.financials.printed import Addend, Entry, PrintedStatement, TaggedEntry, most_exact_first
from kit.analysis.financials.signs import Signs
from kit.analysis.financials.vocabulary import Metric, Vocabulary
from kit.analysis.statements import TITLES

_NEVER_NEGATIVE = ("capex", "dividends_paid", "buybacks", "cost_of_revenue", "total_debt")
_OF_BANKS_AND_INSURERS = ("noninterest_income", "premiums_earned", "policy_benefits")
_NEAREST = {
    "cash": ("cash_and_restricted_cash", "cash_and_short_term_investments", "cash_and_due_from_banks"),
    "payables": ("payables_and_accruals",),
    "interest_expense": ("net_interest_expense",),
    "net_income": ("consolidated_net_income", "net_income_to_common"),
    "operating_income": ("pretax_income",),
    "eps_diluted": ("eps_diluted_continuing", "eps_basic"),
    "equity": ("total_equity",),
    "ppe": ("investment_property",),
}


def metrics_of(
    statements: Mapping[str, PrintedStatement],
    facts: Iterable[TaggedEntry],
    vocabulary: Vocabulary,
    *,
    is_scaled: bool = False,
) -> tuple[dict[str, list[list[Addend]]], dict[str, str]]:
    """One sum for each period of each metric, and the reason for each that has none. It names the rows."""
    reading = _Reading(vocabulary)
    for statement in statements.values():
        reading.add_rows(statement)
    reading.withhold(list(misread(statements, reading.sums, is_scaled=is_scaled)))
    reading.add_notes(statements, facts)
    reading.add_worked_out()
    metrics = {name: list(sums.values()) for name, sums in reading.sums.items() if sums}
    wanted = (metric for metric in vocabulary.metrics.values() if metric.statement in statements)
    return metrics, {metric.name: reading.gap(metric) for metric in wanted if metric.name not in metrics}


class _Reading:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self.sums: dict[str, Sums] = defaultdict(dict)
        self.reasons: dict[str, str] = {}
        self.totals_of: dict[str, set[str]] = {}
        """The names of the totals that each name's rows count towards."""
        self.is_balanced = False

    def add_rows(self, statement: PrintedStatement) -> None:
        outline, found = name_rows(statement, self.vocabulary)
        signs = Signs(outline, found)
        names = {numbers[0]: name for name, numbers in found.items() if len(numbers) == 1}
        for name, numbers in found.items():
            self.sums[name] = self._summed(self.vocabulary[name], numbers, outline, signs)
            self.totals_of[name] = {names[total] for total in outline.totals[numbers[0]] if total in names}
        self.withhold(partial_sums(outline, found))
        if statement.kind == "balance":
            totals = [
                number
                for name in ("total_assets", "liabilities_and_equity")
                for number in found.get(name, [])
            ]
            is_footed = all(outline.rows[number].foots for number in totals)
            self.is_balanced = is_footed and len(set(map(outline.values, totals))) == 1

    def withhold(self, doubts: Iterable[tuple[str, str]]) -> None:
        for name, reason in doubts:
            self.sums[name], self.reasons[name] = {}, reason

    def _summed(self, metric: Metric, numbers: list[int], outline: StatementOutline, signs: Signs) -> Sums:
        sums: Sums = defaultdict(list)
        for number in numbers:
            row = outline.rows[number]
            label = row.label if outline.words[number] else metric.label
            # A period can be printed twice, as in a second currency for convenience.
            for span, entry in {entry.span: entry for entry in reversed(outline.entries[number])}.items():
                if (sign := signs.of(metric, number, entry)) is None:
                    self.reasons[metric.name] = f"Nothing shows whether “{label}” is a cost or a gain."
                    return {}
                sums[span].append(Addend(sign, label, entry))
        order = dict.fromkeys(entry.span for number in numbers for entry in outline.entries[number])
        return {span: sums[span] for span in order if _is_sound(metric, sums[span])}

    def add_notes(self, statements: Mapping[str, PrintedStatement], facts: Iterable[TaggedEntry]) -> None:
        """What the face omits, from the most exact fact of the best concept."""
        tagged: dict[str, list[Entry]] = defaultdict(list)
        for concept, members, entry in facts:
            if not members:
                tagged[concept].append(entry)
                tagged[concept.rpartition(":")[2]].append(entry)
        for metric in self.vocabulary.metrics.values():
            statement = statements.get(metric.statement or "")
            if not (statement and metric.in_notes) or self.sums[metric.name]:
                continue
            entries = (entry for row in statement.rows for entry in row.entries if entry)
            currency = Counter(entry.unit for entry in entries).most_common(1)[0][0]
            for concept in metric.in_notes:
                sums: Sums = {}
                for entry in sorted(tagged[concept], key=most_exact_first):
                    is_in_unit = entry.unit.partition("/")[0] in (currency, "shares")
                    if is_in_unit and entry.span in statement.columns:
                        sums.setdefault(entry.span, [Addend(1, metric.label, entry)])
                self.sums[metric.name] = self.sums[metric.name] or sums

    def add_worked_out(self) -> None:
        sums = self.sums
        self._work_out("revenue", ["net_interest_income", "noninterest_income"])
        self._work_out("income_tax", ["current_income_tax", "deferred_income_tax"])
        self._work_out("cost_of_revenue", ["revenue"], ["gross_profit"])
        if self._has_all_costs_of_revenue():
            self._work_out("gross_profit", ["revenue"], ["cost_of_revenue"])
        self._work_out("net_income", ["consolidated_net_income"], ["noncontrolling_income"])
        self._work_out("consolidated_net_income", ["net_income", *self._present("noncontrolling_income")])
        if "total_equity" in self.totals_of.get("noncontrolling_interest", ()):
            self._work_out("equity", ["total_equity"], ["noncontrolling_interest"])
        self._work_out("total_equity", ["equity", *self._present("noncontrolling_interest")])
        is_within_equity = {"total_equity", "equity"} & self.totals_of.get("temporary_equity", set())
        if self.is_balanced and not is_within_equity:
            self._work_out("total_liabilities", ["total_assets"], ["total_equity"], "temporary_equity")
        for eps in ("eps_basic", "eps_diluted"):
            # Two rounded parts need not add up to the whole, but one part alone is the whole.
            nil = {span for span, terms in sums[f"{eps}_discontinued"].items() if not amount_of(terms)}
            sums[eps] = sums[eps] or {s: terms for s, terms in sums[f"{eps}_continuing"].items() if s in nil}
        if sums["cash_and_due_from_banks"] and not sums["cash"]:
            # A bank's cash flow statement says which of its deposits are cash equivalents.
            ends = sums["opening_cash"] | sums["closing_cash"]
            sums["cash"] = {span: ends[span] for span in sums["cash_and_due_from_banks"] if span in ends}

    def _present(self, name: str) -> list[str]:
        return [name] if name in self.totals_of else []

    def _work_out(self, name: str, plus: list[str], minus: Iterable[str] = (), less_any: str = "") -> None:
        """`less_any` is subtracted in the periods that print it."""
        parts = [(1, self.sums[part]) for part in plus] + [(-1, self.sums[part]) for part in minus]
        for span in [] if self.sums[name] else parts[0][1]:
            if all(span in sums for _, sums in parts):
                terms = [
                    term._replace(sign=sign * term.sign)
                    for sign, sums in [*parts, (-1, self.sums[less_any])]
                    for term in sums.get(span, [])
                ]
                if _is_sound(self.vocabulary[name], terms):
                    self.sums[name][span] = terms

    def _has_all_costs_of_revenue(self) -> bool:
        """The cost of products alone is not all where services are sold too, or policies."""
        if any(self.sums[name] for name in _OF_BANKS_AND_INSURERS):
            return False
        labels = [
            term.label.lower() for terms in list(self.sums["cost_of_revenue"].values())[:1] for term in terms
        ]
        if len(labels) != 1:
            return bool(labels)
        is_general = ALL_COSTS_OF_REVENUE.search(labels[0])
        return bool(is_general or ("cost" in labels[0] and not self.sums["service_revenue"]))

    def gap(self, metric: Metric) -> str:
        if metric.name in self.reasons:
            return self.reasons[metric.name]
        nearest = next((name for name in _NEAREST.get(metric.name, ()) if self.sums[name]), None)
        hint = f" It has {nearest}." if nearest else ""
        return f"The {TITLES[metric.statement or '']} has no line that is surely {metric.name}.{hint}"


def _is_sound(metric: Metric, terms: list[Addend]) -> bool:
    if len({term.entry.unit for term in terms}) > 1:
        return False
    return metric.name not in _NEVER_NEGATIVE or amount_of(terms) >= 0
