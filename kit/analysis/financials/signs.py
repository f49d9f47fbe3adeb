"""The sign that turns a printed number into its metric. Costs are printed in brackets, or not."""

import re

from kit.analysis.financials.outline import RowsByName, StatementOutline
from kit.analysis.financials.printed import Entry
from kit.analysis.financials.vocabulary import Metric

_PROFITS = (
    *("gross_profit", "operating_income", "pretax_income", "continuing_income", "net_interest_income"),
    *("consolidated_net_income", "net_income", "net_income_to_common"),
)
_RESULTS = {
    "income": ("revenue", *_PROFITS),
    "balance": (
        *("current_assets", "noncurrent_assets", "total_assets", "current_liabilities"),
        *("noncurrent_liabilities", "total_liabilities", "equity", "total_equity", "liabilities_and_equity"),
    ),
    "cash_flow": ("operating_cash_flow", "investing_cash_flow", "financing_cash_flow"),
}
_LIABILITIES = ("current_liabilities", "noncurrent_liabilities", "total_liabilities")
_TAKEN_FROM = {"income_tax": "pretax_income", "noncontrolling_income": "consolidated_net_income"}
_EITHER_WAY = re.compile(r"benefit|credit|recovery|\bgain|\(income|income\)|income \(|\bnet\b")


class Signs:
    def __init__(self, outline: StatementOutline, found: RowsByName) -> None:
        self.outline = outline
        names = [name for name in _RESULTS[outline.kind] if len(found.get(name, [])) == 1]
        self.results = {found[name][0]: name for name in names}
        costs = [
            number for name in ("cost_of_revenue", "operating_expenses") for number in found.get(name, [])
        ]
        self.sign_of_costs = self._common_sign(costs[0]) if costs else None

    def of(self, metric: Metric, number: int, entry: Entry) -> int | None:
        """None where nothing shows whether the row is a cost or a gain."""
        if number in self.results or metric.kind in ("per_share", "share_count"):
            return self._of_result(number, self.results.get(number, metric.name), entry)
        if weight := self.outline.weight(number, self.results):
            total, sign = weight
            name = self.results[total]
            sign *= self._of_result(total, name, self.outline.entries[total][0])
            # The outside owners' share is either taken from the whole, or listed below as a part of it.
            is_part = total < number and metric.name == "noncontrolling_income"
            return -sign if metric.deducted and not is_part else sign
        return self._beside_profit(metric, number) or self._without_sums(metric, number, entry)

    def _beside_profit(self, metric: Metric, number: int) -> int | None:
        """The sum of a deduction and the profit before it shows its sign, whatever that sum is called."""
        rows, total = self.outline.rows, self.outline.rows[number].parent
        if (profit := _TAKEN_FROM.get(metric.name)) and total is not None and rows[total].foots:
            for part in self.outline.parts[total]:
                if self.results.get(part) == profit:
                    sign = self._of_result(part, profit, self.outline.entries[part][0])
                    return -sign * rows[part].weight * rows[number].weight
        return None

    def _of_result(self, number: int, name: str, entry: Entry) -> int:
        row = self.outline.rows[number]
        if row.concept and self.outline.kind == "income":
            return -1 if entry.negated and entry.value[0] != "-" else 1
        if name in _LIABILITIES:
            return self._common_sign(number) or 1
        label = row.label if re.search("loss|income|earn|profit", row.label, re.I) else row.section or ""
        if self.outline.kind == "cash_flow":
            is_loss = re.search(r"\bused\b", row.label, re.I) and not re.search(
                "provid|from|gener", row.label, re.I
            )
            is_loss = is_loss and all(self.outline.rows[n].weight < 0 for n in self._largest_part(number))
        else:
            label = re.sub(r"(?i)income tax|\bbefore\b.*", "", label)
            is_loss = re.search("(?i)loss", label) and not re.search("(?i)income|earn|profit", label)
            is_loss = is_loss and (name in _PROFITS or name.startswith("eps_"))
        return -1 if is_loss and self._common_sign(number) == 1 else 1

    def _largest_part(self, total: int) -> list[int]:
        return sorted(self.outline.parts[total], key=self.outline.size)[-1:]

    def _without_sums(self, metric: Metric, number: int, entry: Entry) -> int | None:
        row, kind = self.outline.rows[number], self.outline.kind
        is_standard = bool(row.concept) and metric.rank_of(row.concept or "") < len(metric.concepts)
        if is_standard and (metric.deducted or kind != "cash_flow"):
            return -1 if entry.negated else 1
        if not metric.deducted:
            return 1
        if kind == "income" and (metric.name == "income_tax" or _EITHER_WAY.search(row.label.lower())):
            is_plain = not _EITHER_WAY.search(row.label.lower())
            return (
                self.sign_of_costs if is_plain and self._common_sign(number) == self.sign_of_costs else None
            )
        return self._common_sign(number)

    def _common_sign(self, number: int) -> int | None:
        signs = {-1 if value[0] == "-" else 1 for value in self.outline.values(number) if float(value)}
        return None if len(signs) > 1 else min(signs, default=1)
