"""Metrics that fit their rows and would still be wrong, as only a part of the whole."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial

from kit.analysis.filings.spans import Span
from kit.analysis.financials.outline import RowsByName, StatementOutline, named_rows
from kit.analysis.financials.printed import Addend

Sums = dict[Span, list[Addend]]
ALL_COSTS_OF_REVENUE = re.compile(r"costs? of (net )?(revenue|sales?)\b")
_BORROWING = re.compile(
    r"(?!.*\b(interest (payable|on)|accrued interest|debt security|issuance))"
    r".*\b(debt|borrowing|nonrecourse)\b"
    r"|longterm liability current portion|current portion of longterm liability"
)
_DEBT_TAG = re.compile(
    r"^us-gaap:(?!.*(Interest|Securities|Accounts|Accrued))\w*(Debt|Borrowings|(Notes|Loans)Payable|LineOfCredit|SeniorNotes)"
)
_FINANCIAL = re.compile(r"(\w+term |current |noncurrent )?financial liability")
_ALL_INVENTORY = re.compile("(merchandise |net )?inventory")
_STOCK = re.compile(
    r"\b(inventory|lifo|supply|material|fuel|gas|oil|coal|part|good|product|progress|process)\b"
)
_ENERGY = re.compile(r"\bfuel\b|purchased (power|electricity|energy)")
_BUILDING = re.compile(
    r"(?!.*\b(software|intangible|research|security|loan|note|receivable|discontinued|proceed|sale|change"
    r"|reimburs\w+|restricted|equity|affiliate|venture|business|owned|lease|leased|rental)\b)"
    r".*\b(capital expenditure|drilling|exploration|development|construction|real estate|improvement"
    r"|addition to(?!.*(investment|other \w* ?asset|deferred|contract)))\b"
)
_OF_SUBSIDIARY = re.compile(r"(?i:expenditures|investments) (?:of|at) [A-Z]")
_WELLS = re.compile(r"(?!.*held for sale)^.*\b(oil|gas) property")
_MORE_OF = {
    "interest_expense": re.compile(r"(?!.*\b(income|other)\b).*\binterest expense\b"),
    "research_and_development": re.compile(r".*research and development.*(related party|affiliate)"),
}
# Of capex. An unnamed payment that is smaller changes little, whatever it is for.
NEGLIGIBLE = 0.02


def amount_of(terms: Iterable[Addend]) -> float:
    return sum(term.sign * float(term.entry.value) for term in terms)


def partial_sums(outline: StatementOutline, found: RowsByName) -> Iterator[tuple[str, str]]:
    """Each metric that a row with no name may be a part of, and the reason to give for it."""
    named = named_rows(found)
    for name, rivals in _RIVALS.items():
        if not (own := found.get(name)):
            continue
        apart = [
            number
            for number in outline.entries
            if number not in named
            and not outline.parts[number]
            and set(own).isdisjoint(outline.totals[number])
        ]
        for number in rivals(outline, found, apart)[:1]:
            yield name, f"Nothing shows whether “{outline.rows[number].label}” is a part of {name}."


def _other_debts(outline: StatementOutline, found: RowsByName, apart: list[int]) -> list[int]:
    own, assets = found["total_debt"], set(found.get("total_assets", []))
    equity = set(found.get("total_equity") or found.get("equity") or [])
    # Beside borrowings, "financial liabilities" may be more of them, or derivatives.
    vague = [number for number in own if _FINANCIAL.fullmatch(outline.words[number])]
    is_mixed = any(
        outline.rows[n].parent == outline.rows[other].parent for n in vague for other in {*own} - {*vague}
    )
    return (vague if is_mixed else []) + [
        number
        for number in apart
        if min(assets, default=0) < number < max(equity, default=0)
        and equity.isdisjoint(outline.totals[number])
        and (_BORROWING.match(outline.words[number]) or _DEBT_TAG.search(outline.rows[number].concept or ""))
    ]


def _other_stocks(outline: StatementOutline, found: RowsByName, apart: list[int]) -> list[int]:
    own = found["inventory"]
    if any(_ALL_INVENTORY.match(outline.words[number]) for number in own):
        return []
    beside = range(min(own) - 1, max(own) + 2)
    return [number for number in apart if number in beside and _STOCK.search(outline.words[number])]


def _other_costs(outline: StatementOutline, found: RowsByName, apart: list[int]) -> list[int]:
    """The "cost of natural gas" is not all of a utility's, nor "food and paper" all of a restaurant's."""
    own = found["cost_of_revenue"]
    if "gross_profit" in found or any(ALL_COSTS_OF_REVENUE.search(outline.words[n]) for n in own):
        return []
    size, total = sum(map(outline.size, own)), outline.rows[own[0]].parent
    revenue = max(found.get("revenue", [0]))
    kinds = {outline.words[number] for number in outline.parts[revenue]} - {"other"}
    # The cost of each kind of revenue may have just that kind's name, and claims are the cost of premiums.
    mirrored = [number for number in apart if number > revenue and outline.words[number] in kinds]
    mirrored += found.get("policy_benefits", [])
    if any("material" in outline.words[number] for number in own):
        # Where costs are listed by their nature, wages are partly a cost of revenue too.
        mirrored += found.get("employee_costs", [])
    if others := [n for n in mirrored if outline.rows[n].parent == total]:
        return others
    says_cost = any("cost" in outline.words[number] for number in own)
    is_of_goods = any(re.search("sold|merchandise|product|service", outline.words[n]) for n in own)
    return [
        number
        for number in apart
        if outline.rows[number].parent == total
        and number > revenue
        and not is_of_goods
        and (not says_cost or outline.size(number) > size or _ENERGY.search(outline.words[number]))
    ]


def _other_capex(outline: StatementOutline, found: RowsByName, apart: list[int]) -> list[int]:
    """A driller's or a landlord's office equipment is the least of what it builds."""
    own = found["capex"]
    is_of_part = any(_OF_SUBSIDIARY.search(outline.rows[number].label) for number in own)
    least = NEGLIGIBLE * sum(map(outline.size, own))
    return [
        number
        for number in apart
        if outline.rows[number].parent in outline.totals[own[0]]
        and outline.size(number) > least
        and (
            _BUILDING.match(outline.words[number])
            or (is_of_part and _OF_SUBSIDIARY.search(outline.rows[number].label))
        )
    ]


def _other_ppe(outline: StatementOutline, found: RowsByName, apart: list[int]) -> list[int]:
    """A driller's "other property" is what its wells leave."""
    own = set(found["ppe"])
    wells = (number for number in outline.entries if _WELLS.search(outline.words[number]))
    return [number for number in wells if own.isdisjoint([number, *outline.totals[number]])]


def _lines_like(name: str, outline: StatementOutline, found: RowsByName, apart: list[int]) -> list[int]:
    total = outline.rows[found[name][0]].parent
    return [n for n in apart if outline.rows[n].parent == total and _MORE_OF[name].match(outline.words[n])]


def _other_divisions(outline: StatementOutline, found: RowsByName, apart: list[int]) -> list[int]:
    """A group may print each division's assets apart, each with its own cash."""
    divisions = {outline.rows[number].parent for number in found.get("cash", [])}
    others = divisions - {outline.rows[number].parent for number in found["receivables"]}
    return [
        n
        for n in apart
        if len(divisions) > 1 and outline.rows[n].parent in others and "receivable" in outline.words[n]
    ]


_RIVALS: dict[str, Callable[[StatementOutline, RowsByName, list[int]], list[int]]] = {
    "total_debt": _other_debts,
    "cost_of_revenue": _other_costs,
    "inventory": _other_stocks,
    "capex": _other_capex,
    "ppe": _other_ppe,
    "receivables": _other_divisions,
    **{name: partial(_lines_like, name) for name in _MORE_OF},
}
