"""Telling a whole from its parts, where labels and tags alone would mistake one for the other."""

import re

from kit.analysis.financials.outline import Outline, RowsByName
from kit.analysis.financials.wording import wordings

SUMMED = ("revenue", "ppe", "receivables")
"""The rules below leave several rows under these names only where they add up to it."""
_REVENUES = ("revenue", "product_revenue", "service_revenue", "other_revenue")
_MINORITY = re.compile("noncontrolling|minority")
_SECTION_TOTALS = ("current_assets", "noncurrent_assets", "total_assets")


def tell_from_parts(outline: Outline, fitting: RowsByName) -> None:
    """Corrects `fitting`, which has every row that fits each name and gives [] for any other name."""
    if outline.kind == "income":
        has_interest = any(outline.parts[number] for number in fitting["net_interest_income"])
        is_bank = fitting["noninterest_income"] or (has_interest and not fitting["cost_of_revenue"])
        (_revenue_of_bank if is_bank else _revenue)(outline, fitting)
        _net_income(outline, fitting)
        _interest(outline, fitting)
        pretax = min(fitting["pretax_income"], default=-1)
        fitting["income_tax"] = [number for number in fitting["income_tax"] if number > pretax]
    elif outline.kind == "balance":
        _without_memoranda(outline, fitting)
        _cash(outline, fitting)
        _equity(outline, fitting)
        _net_of(outline, fitting, "ppe", "accumulated_depreciation", "gross_ppe")
        _net_of(outline, fitting, "receivables", "receivables_allowance", "gross_receivables")
    else:
        _cash_flow(outline, fitting)


def _named(fitting: RowsByName) -> set[int]:
    return {number for numbers in fitting.values() for number in numbers}


def _revenue(outline: Outline, fitting: RowsByName) -> None:
    costs = set(fitting["cost_of_revenue"])
    lines = [n for name in _REVENUES for n in fitting[name] if costs.isdisjoint(outline.totals[n])]
    end = _end_of_revenue(outline, fitting, min(fitting["revenue"] or lines, default=0))
    lines = [number for number in lines if number < end]
    for name in _REVENUES:
        fitting[name] = [number for number in fitting[name] if number in lines]
    if not (tops := outline.outermost(lines)):
        return
    total = outline.rows[tops[0]].parent
    beside = {number for number in outline.parts[total] if number < end} if total is not None else set()
    stated = [number for number in tops if number in fitting["revenue"]]
    if total is not None and total < end and total not in _named(fitting) and not outline.words[total]:
        fitting["revenue"] = [total]
    elif whole := [number for number in stated if len(tops) == 1 or _says_total(outline, number)]:
        fitting["revenue"] = whole[-1:]
    else:
        fitting["revenue"] = tops if beside == set(tops) or (stated and beside > set(tops)) else []


def _revenue_of_bank(outline: Outline, fitting: RowsByName) -> None:
    """Its fees are revenue too, but only a total that takes in its interest is all of it."""
    last = max(fitting["net_interest_income"] + fitting["noninterest_income"])
    expenses = ("noninterest_expense", "operating_expenses", "costs_and_expenses")
    end = min((n for name in expenses for n in fitting[name] if n > last), default=last)
    # Under IFRS, a bank's "operating income" comes before its expenses.
    before_expenses = [number for number in fitting["operating_income"] if last < number < end]
    fitting["operating_income"] = [n for n in fitting["operating_income"] if n not in before_expenses]
    fitting["revenue"] = [number for number in fitting["revenue"] if number > last] or [
        number
        for number in before_expenses[:1]
        if not any(re.search("credit|impairment|provision", outline.words[n]) for n in range(last, number))
    ]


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
    fitting["net_income"] = [n for n in fitting["net_income"] if n < end or _says_profit(outline, n)]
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


def _says_profit(outline: Outline, number: int) -> bool:
    """A bare "Attributable to:" shares out whichever total it follows."""
    row = outline.rows[number]
    return bool(row.concept) or "attributable to" not in (
        wordings(row.section or "")[0],
        outline.words[number][:15],
    )


def _interest(outline: Outline, fitting: RowsByName) -> None:
    """Beside a line of interest income, "interest expense, net" is net only of what was capitalized."""
    for number in list(fitting["interest_expense"]):
        if not outline.rows[number].concept and "income" in outline.rows[number].label.lower():
            fitting["interest_expense"].remove(number)
            fitting["net_interest_expense"].append(number)
    net = fitting["net_interest_expense"]
    is_plain = all(outline.words[n] == "interest expense net" and not outline.parts[n] for n in net)
    if is_plain and fitting["interest_income"] and not fitting["interest_expense"]:
        fitting["interest_expense"], fitting["net_interest_expense"] = net, []


def _cash_flow(outline: Outline, fitting: RowsByName) -> None:
    totals = [outline.totals[n] for name in ("investing", "financing") for n in fitting[f"{name}_cash_flow"]]
    if len(totals) == 2:
        known = _named(fitting)
        fitting["change_in_cash"] += [n for n in totals[1][:1] if n in totals[0] and n not in known]
    # Beside a programme of repurchases, shares bought "for treasury" are those withheld for taxes.
    programme = [
        n for n in fitting["buybacks"] if outline.rows[n].concept or "treasury" not in outline.words[n]
    ]
    if any("repurchase" in outline.words[number] for number in programme):
        fitting["buybacks"] = programme


def _without_memoranda(outline: Outline, fitting: RowsByName) -> None:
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


def _cash(outline: Outline, fitting: RowsByName) -> None:
    for number in outline.outermost(fitting["cash"]):
        row = outline.rows[number]
        if not row.concept and re.search(r"(?i)\binclud.*(?<!un)restricted", row.label):
            fitting["cash_and_restricted_cash"].append(number)
            fitting["cash"] = []


def _equity(outline: Outline, fitting: RowsByName) -> None:
    debts = set(fitting["long_term_debt"])
    fitting["temporary_equity"] = [
        n for n in fitting["temporary_equity"] if debts.isdisjoint(outline.totals[n])
    ]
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
        elif total not in sections and any(total in outline.totals[number] for number in tops):
            tops = [total] if total is not None else []
        else:
            tops = [
                n for n in tops if n > less or outline.rows[n].concept or "net" in outline.words[n].split()
            ]
    tagged = [number for number in tops if (outline.rows[number].concept or "").startswith(("us-", "ifrs"))]
    is_sum = any(number in fitting[deduction] for number in tops)
    fitting[net] = tops if is_sum or len(tops) == 1 else tagged if len(tagged) == 1 else []
