"""Telling a balance sheet's totals from their parts, where labels and tags alone would not."""

import re

from kit.analysis.financials.outline import RowsByName, StatementOutline
from kit.analysis.financials.wording import MINORITY

_SECTION_TOTALS = ("current_assets", "noncurrent_assets", "total_assets")


def correct(outline: StatementOutline, fitting: RowsByName) -> None:
    """Several rows are left under ppe or receivables only where they add up to it."""
    _without_memoranda(outline, fitting)
    _cash(outline, fitting)
    _equity(outline, fitting)
    _investment_property(outline, fitting)
    _net_of(outline, fitting, "ppe", "accumulated_depreciation", "gross_ppe")
    _net_of(outline, fitting, "receivables", "receivables_allowance", "gross_receivables")


def _without_memoranda(outline: StatementOutline, fitting: RowsByName) -> None:
    """Rows under the last total, or that a sum passes over, repeat parts of other rows."""
    sides = [
        min(fitting[name], default=len(outline.rows)) for name in ("total_assets", "liabilities_and_equity")
    ]
    sums = [
        (parts[0], total) for total, parts in outline.parts.items() if parts and outline.rows[total].foots
    ]
    memoranda = {
        number
        for number in outline.entries
        if number > max(sides)
        or (not outline.totals[number] and any(first < number < total for first, total in sums))
    }
    for name in fitting.keys() - _SECTION_TOTALS:
        fitting[name] = [number for number in fitting[name] if number not in memoranda]


def _cash(outline: StatementOutline, fitting: RowsByName) -> None:
    for number in outline.outermost(fitting["cash"]):
        row = outline.rows[number]
        if not row.concept and re.search(r"(?i)\binclud.*(?<!un)restricted", row.label):
            fitting["cash_and_restricted_cash"].append(number)
            fitting["cash"] = []


def _equity(outline: StatementOutline, fitting: RowsByName) -> None:
    debts = set(fitting["long_term_debt"])
    fitting["temporary_equity"] = [
        n for n in fitting["temporary_equity"] if debts.isdisjoint(outline.totals[n])
    ]
    totals = sorted(fitting["equity"] + fitting["total_equity"])
    shares = {n for n in outline.entries if MINORITY.search(outline.words[n]) and n not in totals}
    shares = shares.union(fitting["noncontrolling_interest"]).difference(fitting["temporary_equity"])

    def has_minority(total: int) -> bool:
        if outline.parts[total]:
            return any(total in outline.totals[share] for share in shares)
        is_total = total in fitting["total_equity"] or total == totals[-1]
        return is_total and any(share < total for share in shares)

    with_minority = [n for n in totals if has_minority(n) or re.search("including.*noncon", outline.words[n])]
    fitting["equity"] = [number for number in totals if number not in with_minority]
    fitting["total_equity"] = with_minority


def _investment_property(outline: StatementOutline, fitting: RowsByName) -> None:
    """A landlord's buildings are not its PP&E, nor are the furnishings that are counted with them."""
    depreciation = fitting["accumulated_depreciation"]
    net = [number for number in fitting["investment_property"] if number + 1 not in depreciation][:1]
    fitting["investment_property"] = net
    fitting["ppe"] = [number for number in fitting["ppe"] if set(net).isdisjoint(outline.totals[number])]


def _net_of(outline: StatementOutline, fitting: RowsByName, net: str, deduction: str, gross: str) -> None:
    """A row that stands beside its own depreciation or allowance is the gross amount."""
    sections = {number for name in _SECTION_TOTALS for number in fitting[name]}
    tops = outline.outermost(fitting[net])
    for less in fitting[deduction][:1]:
        total = outline.rows[less].parent
        before = [number for number in (*fitting[net], *fitting[gross]) if number == less - 1]
        if any(number in outline.totals[less] or number == less + 1 for number in tops):
            fitting[gross] += [number for number in before if number in fitting[net]]
            tops = [number for number in tops if number not in before]
        elif before:
            fitting[gross] = before
            tops = [] if total is None else [*before, less] if total in sections else [total]
        elif total not in sections and any(total in outline.totals[number] for number in tops):
            tops = [total] if total is not None else []
        else:
            tops = [
                n for n in tops if n > less or outline.rows[n].concept or "net" in outline.words[n].split()
            ]
    tagged = [number for number in tops if (outline.rows[number].concept or "").startswith(("us-", "ifrs"))]
    is_sum = any(number in fitting[deduction] for number in tops)
    fitting[net] = tops if is_sum or len(tops) == 1 else tagged if len(tagged) == 1 else []
