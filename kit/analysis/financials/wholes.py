"""Telling a whole from its parts, where labels and tags alone would mistake one for the other."""

import re

from kit.analysis.financials.outline import Outline, RowsByName

SUMMED = ("revenue", "ppe", "receivables")
"""The rules below leave several rows under these names only where they add up to it."""
_REVENUES = ("revenue", "product_revenue", "service_revenue", "other_revenue")
_BANK_INCOME = ("noninterest_income", "net_interest_income")
_MINORITY = re.compile("noncontrolling|minority")
_SECTION_TOTALS = ("current_assets", "noncurrent_assets", "total_assets")


def tell_from_parts(outline: Outline, fitting: RowsByName) -> None:
    """Corrects `fitting`, which has every row that fits each name and gives [] for any other name."""
    if outline.kind == "income":
        _revenue(outline, fitting)
        _net_income(outline, fitting)
        _interest(outline, fitting)
    elif outline.kind == "balance":
        _equity(outline, fitting)
        _net_of(outline, fitting, "ppe", "accumulated_depreciation", "gross_ppe")
        _net_of(outline, fitting, "receivables", "receivables_allowance", "gross_receivables")


def _named(fitting: RowsByName) -> set[int]:
    return {number for numbers in fitting.values() for number in numbers}


def _revenue(outline: Outline, fitting: RowsByName) -> None:
    of_banks = [number for name in _BANK_INCOME for number in fitting[name]]
    if fitting["noninterest_income"]:
        # A bank's fees are revenue too, but only a total of both kinds of income is all of it.
        last = max(of_banks)
        fitting["revenue"] = [n for n in fitting["revenue"] if n > last and last not in outline.totals[n]]
        return
    lines = [number for name in _REVENUES for number in fitting[name]]
    end = _end_of_revenue(outline, fitting, min(fitting["revenue"] or lines, default=0))
    for name in _REVENUES:
        fitting[name] = [number for number in fitting[name] if number < end]
    if not (tops := outline.outermost(number for number in lines if number < end)):
        return
    total = outline.rows[tops[0]].parent
    beside = [number for number in outline.parts[total] if number < end] if total is not None else tops
    if total is not None and total < end and total not in _named(fitting) and not outline.words[total]:
        fitting["revenue"] = [total]
    elif len(tops) == 1:
        is_alone = beside == tops and total is not None
        fitting["revenue"] = tops if tops[0] in fitting["revenue"] or is_alone else []
    elif whole := [n for n in tops if n in fitting["revenue"] and _says_total(outline, n)]:
        fitting["revenue"] = whole[-1:]
    elif total is not None and set(tops) <= set(beside):
        fitting["revenue"] = tops
    else:
        fitting["revenue"] = []


def _says_total(outline: Outline, number: int) -> bool:
    row = outline.rows[number]
    return row.label.lower().startswith("total") or (row.concept or "").endswith((":Revenues", ":Revenue"))


def _end_of_revenue(outline: Outline, fitting: RowsByName, first: int) -> int:
    """The first cost or profit below the revenues, unless a total of revenue takes it in."""
    ends = ("cost_of_revenue", "gross_profit", "operating_expenses", "operating_income", "pretax_income")
    costs = [number for name in ends for number in fitting[name]]
    costs += [n for n, words in enumerate(outline.words) if re.search(r"\b(cost|expense)\b", words)]
    last = max((n for n in fitting["revenue"] if n in outline.totals[first]), default=first)
    return min((n for n in costs if n > last and n not in fitting["revenue"]), default=len(outline.rows))


def _net_income(outline: Outline, fitting: RowsByName) -> None:
    whole, common = fitting["consolidated_net_income"], fitting["net_income_to_common"]
    others = ("consolidated_net_income", "net_income", "net_income_to_common", "pretax_income")
    subtotals = {number for name in others for number in fitting[name]}
    end = min(
        fitting["other_comprehensive_income"] + fitting["comprehensive_income"], default=len(outline.rows)
    )
    shares = [
        n for n in outline.entries if n < end and _MINORITY.search(outline.words[n]) and n not in subtotals
    ]
    shares += fitting["noncontrolling_income"]
    fitting["noncontrolling_income"] = [number for number in fitting["noncontrolling_income"] if number < end]
    if not fitting["net_income"]:
        after = [n for n in whole if not _MINORITY.search(outline.words[n]) and all(s < n for s in shares)]
        if after:
            fitting["net_income"] = after[:1]
        elif common and not fitting["preferred_dividends"]:
            known = {*whole, *shares, *fitting["continuing_income"], *fitting["discontinued_income"]}
            is_plain = known.issuperset(outline.parts[common[0]])
            fitting["net_income"] = common[:1] if is_plain else []
    fitting["net_income"] = fitting["net_income"][:1]
    fitting["consolidated_net_income"] = [n for n in whole if n not in fitting["net_income"]][:1]


def _interest(outline: Outline, fitting: RowsByName) -> None:
    """Beside a line of interest income, "interest expense, net" is net only of what was capitalized."""
    if fitting["interest_income"] and not (fitting["interest_expense"] or fitting["net_interest_income"]):
        net = fitting["net_interest_expense"]
        if net and not any(outline.parts[number] for number in net):
            fitting["interest_expense"], fitting["net_interest_expense"] = net, []


def _equity(outline: Outline, fitting: RowsByName) -> None:
    totals = sorted(fitting["equity"] + fitting["total_equity"])
    shares = {n for n in outline.entries if _MINORITY.search(outline.words[n]) and n not in totals}
    shares = shares.union(fitting["noncontrolling_interest"]).difference(fitting["temporary_equity"])

    def has_minority(total: int) -> bool:
        if outline.parts[total]:
            return any(total in outline.totals[share] for share in shares)
        is_total = total in fitting["total_equity"] or total == totals[-1]
        return is_total and any(share < total for share in shares)

    with_minority = [n for n in totals if has_minority(n) or re.search("including.*noncon", outline.words[n])]
    fitting["equity"] = [number for number in totals if number not in with_minority]
    fitting["total_equity"] = with_minority


def _net_of(outline: Outline, fitting: RowsByName, net: str, deduction: str, gross: str) -> None:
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
    tagged = [number for number in tops if (outline.rows[number].concept or "").startswith(("us-", "ifrs"))]
    is_sum = any(number in fitting[deduction] for number in tops)
    fitting[net] = tops if is_sum or len(tops) == 1 else tagged if len(tagged) == 1 else []
