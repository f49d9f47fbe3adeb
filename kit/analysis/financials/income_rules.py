"""Telling an income statement's totals from their parts, where labels and tags alone would not."""

import re

from kit.analysis.financials import per_share
from kit.analysis.financials.outline import RowsByName, StatementOutline, named_rows
from kit.analysis.financials.wording import MINORITY, wordings

_REVENUES = ("revenue", "product_revenue", "service_revenue", "other_revenue")
_PARTS_OF_NET_INCOME = (
    *("pretax_income", "income_tax", "equity_method_income"),
    *("continuing_income", "discontinued_income"),
)
_ALL_EXPENSES = ("noninterest_expense", "operating_expenses", "costs_and_expenses")


def correct(outline: StatementOutline, fitting: RowsByName) -> None:
    """Several rows are left under revenue only where they add up to it."""
    has_interest = any(outline.parts[number] for number in fitting["net_interest_income"])
    lends = fitting["income_after_provision"] or not fitting["cost_of_revenue"]
    is_bank = fitting["noninterest_income"] or (has_interest and lends)
    (_revenue_of_bank if is_bank else _revenue)(outline, fitting)
    for premiums in fitting["premiums_earned"][:1]:
        # An insurer's fees are revenue too, but only a total that takes in its premiums is all of it.
        if len(fitting["revenue"]) == 1 and not _says_total(outline, only := fitting["revenue"][0]):
            fitting["revenue"] = [only] if only in outline.totals[premiums] else []
    if is_bank:
        fitting["cost_of_revenue"] = [n for n in fitting["cost_of_revenue"] if fitting["gross_profit"]]
    _gross_profit(outline, fitting)
    _outside_owners(outline, fitting)
    _net_income(outline, fitting)
    _interest(outline, fitting)
    _in_order(fitting)
    discontinued = set(fitting["discontinued_income"])
    fitting["income_tax"] = [n for n in fitting["income_tax"] if discontinued.isdisjoint(outline.totals[n])]
    per_share.add_names(outline, fitting)


def _revenue(outline: StatementOutline, fitting: RowsByName) -> None:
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
    if plain := _before_other_income(outline, tops[-1]):
        fitting["revenue"] = plain
    elif total is not None and total < end and total not in named_rows(fitting) and not outline.words[total]:
        fitting["revenue"] = [total]
    elif whole := [number for number in stated if len(tops) == 1 or _says_total(outline, number)]:
        fitting["revenue"] = whole[-1:]
    else:
        fitting["revenue"] = tops if beside == set(tops) or (stated and beside > set(tops)) else []


def _before_other_income(outline: StatementOutline, total: int) -> list[int]:
    """Where plain "Revenue" is a part of "Revenue and other income", unless that is tagged as revenue."""
    is_tagged = (outline.rows[total].concept or "").endswith((":Revenues", ":Revenue"))
    is_more = outline.words[total] == "revenue and other income" and not is_tagged
    return [number for number in outline.parts[total] if is_more and outline.words[number] == "revenue"]


def _revenue_of_bank(outline: StatementOutline, fitting: RowsByName) -> None:
    """Its fees are revenue too, but only a total that takes in its interest is all of it."""
    fitting["noninterest_income"] = fitting["noninterest_income"] or [
        number
        for number in fitting["other_income"] + fitting["other_operating_income"]
        if fitting["income_after_provision"]
        and outline.parts[number]
        and re.fullmatch("other (operating )?income", outline.words[number])
    ]
    last = max(fitting["net_interest_income"] + fitting["noninterest_income"])
    end = min((n for name in _ALL_EXPENSES for n in fitting[name] if n > last), default=last)
    # Under IFRS, a bank's "operating income" comes before its expenses.
    before_expenses = [number for number in fitting["operating_income"] if last < number < end]
    before_expenses[:0] = [n for n in range(last, end) if outline.words[n] == "income" and outline.parts[n]]
    fitting["operating_income"] = [n for n in fitting["operating_income"] if n not in before_expenses]
    fitting["revenue"] = [number for number in fitting["revenue"] if number > last] or [
        number
        for number in before_expenses[:1]
        if not any(re.search("credit|impairment|provision", outline.words[n]) for n in range(last, number))
    ]


def _says_total(outline: StatementOutline, number: int) -> bool:
    row = outline.rows[number]
    return row.label.lower().startswith("total") or (row.concept or "").endswith((":Revenues", ":Revenue"))


def _end_of_revenue(outline: StatementOutline, fitting: RowsByName, first: int) -> int:
    """The first cost or profit below the revenues, unless a total of revenue takes it in."""
    ends = ("cost_of_revenue", "gross_profit", "operating_expenses", "operating_income", "pretax_income")
    costs = [number for name in ends for number in fitting[name]]
    costs += [n for n, words in enumerate(outline.words) if re.search(r"\b(cost|expense)\b", words)]
    last = max((n for n in fitting["revenue"] if n in outline.totals[first]), default=first)
    return min((n for n in costs if n > last and n not in fitting["revenue"]), default=len(outline.rows))


def _gross_profit(outline: StatementOutline, fitting: RowsByName) -> None:
    """Whatever the one total that is taken from revenue to give it is called, that is the cost of revenue."""
    for cost in fitting["cost_of_revenue"][:1]:
        totals = outline.totals[cost][:2]
        if len(totals) < 2 or outline.parts[totals[1]] != [*fitting["revenue"], totals[0]]:
            continue
        is_unlabelled = not outline.words[totals[1]] and any(
            n > totals[1] for n in fitting["operating_income"]
        )
        if is_unlabelled or totals[1] in fitting["gross_profit"]:
            fitting["cost_of_revenue"], fitting["gross_profit"] = totals[:1], totals[1:]
            for name in _ALL_EXPENSES:
                fitting[name] = [number for number in fitting[name] if number != totals[0]]


def _outside_owners(outline: StatementOutline, fitting: RowsByName) -> None:
    """Income "attributable to" partners or unitholders, which is taken from the whole and leaves most."""
    for number in list(fitting["net_income"]):
        total = outline.rows[number].parent
        if total is None or outline.parts[number] or outline.rows[number].concept:
            continue
        is_taken = not set(outline.parts[total]).isdisjoint(fitting["consolidated_net_income"])
        if is_taken and outline.size(number) < outline.size(total):
            fitting["net_income"].remove(number)
            fitting["noncontrolling_income"].append(number)


def _net_income(outline: StatementOutline, fitting: RowsByName) -> None:
    if not (fitting["consolidated_net_income"] or fitting["net_income"]):
        # With nothing but profit and tax in it, comprehensive income is net income.
        both = fitting["pretax_income"] + fitting["income_tax"]
        fitting["consolidated_net_income"] = [
            n for n in fitting["comprehensive_income"] if both and outline.parts[n] == both
        ]
    whole, common = fitting["consolidated_net_income"], fitting["net_income_to_common"]
    others = ("consolidated_net_income", "net_income", "net_income_to_common", "pretax_income")
    subtotals = {number for name in others for number in fitting[name]}
    end = min(
        fitting["other_comprehensive_income"] + fitting["comprehensive_income"], default=len(outline.rows)
    )
    shares = [
        n for n in outline.entries if n < end and MINORITY.search(outline.words[n]) and n not in subtotals
    ]
    shares += fitting["noncontrolling_income"]
    fitting["noncontrolling_income"] = [number for number in fitting["noncontrolling_income"] if number < end]
    fitting["net_income"] = [n for n in fitting["net_income"] if n < end or _says_profit(outline, n)]
    if not fitting["net_income"]:
        after = [n for n in whole if not MINORITY.search(outline.words[n]) and all(s < n for s in shares)]
        if after:
            fitting["net_income"] = after[:1]
        elif common and not fitting["preferred_dividends"]:
            known = {*whole, *shares, *(number for name in _PARTS_OF_NET_INCOME for number in fitting[name])}
            is_plain = known.issuperset(outline.parts[common[0]])
            fitting["net_income"] = common[:1] if is_plain else []
    fitting["net_income"] = fitting["net_income"][:1]
    fitting["consolidated_net_income"] = [n for n in whole if n not in fitting["net_income"]][:1]


def _says_profit(outline: StatementOutline, number: int) -> bool:
    """A bare "Attributable to:" shares out whichever total it follows."""
    row = outline.rows[number]
    is_bare = (
        outline.words[number].startswith("attributable")
        or wordings(row.section or "")[0] == "attributable to"
    )
    return bool(row.concept) or not is_bare


def _interest(outline: StatementOutline, fitting: RowsByName) -> None:
    """Beside a line of interest income, "interest expense, net" is net only of what was capitalized."""
    for number in list(fitting["interest_expense"]):
        if not outline.rows[number].concept and "income" in outline.rows[number].label.lower():
            fitting["interest_expense"].remove(number)
            fitting["net_interest_expense"].append(number)
    expenses = {number for name in _ALL_EXPENSES for number in fitting[name]}
    fitting["interest_expense"] += [
        number
        for number in outline.entries
        if outline.words[number] == "interest"
        and (outline.rows[number].parent in expenses or outline.rows[number].weight < 0)
    ]
    net = fitting["net_interest_expense"]
    is_plain = all(outline.words[n] == "interest expense net" and not outline.parts[n] for n in net)
    if is_plain and fitting["interest_income"] and not fitting["interest_expense"]:
        fitting["interest_expense"], fitting["net_interest_expense"] = net, []


def _in_order(fitting: RowsByName) -> None:
    """A table under the statement, as of stock compensation by line, repeats the labels of its costs."""
    bottom = min(fitting["net_income"] + fitting["consolidated_net_income"], default=-1)
    for name in fitting.keys() - {"noncontrolling_income"}:
        fitting[name] = [number for number in fitting[name] if number <= bottom] or fitting[name]
    for gross in fitting["gross_profit"][-1:]:
        fitting["cost_of_revenue"] = [number for number in fitting["cost_of_revenue"] if number < gross]
    for pretax in fitting["pretax_income"][:1]:
        fitting["income_tax"] = [number for number in fitting["income_tax"] if number > pretax]
