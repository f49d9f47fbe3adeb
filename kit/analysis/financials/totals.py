"""What a row's label says of whether it is a total."""

import re
from enum import IntEnum

from kit.analysis.financials.wording import MINORITY


class Standing(IntEnum):
    ITEM = 0
    POSSIBLE_TOTAL = 1
    TOTAL = 2


_PROFIT = r"\(?(?:income|earnings|profit|loss(?:es)?)\b"
_TOTALS = {
    "income": rf"gross \(?(?:profit|margin|loss)|operating {_PROFIT}"
    rf"|{_PROFIT}.{{0,25}}\b(?:before|from operations|for the (?:year|period))\b"
    rf"|(?:consolidated )?net {_PROFIT}(?!.*\b(?:on|from|of|per|applicable|available)\b)",
    "balance": r"net (?:current )?assets$",
    "cash_flow": r"(?:net )?cash\b.{0,50}\b(?:operating|investing|financing)(?: activities)?"
    r"(?:.{0,8}\bcontinuing operations)?\W*$"
    r"|(?:net )?\(?(?:increase|decrease|change)\b.{0,20} in cash\b(?! overdraft| collateral| held)",
}
_TOTAL = {kind: re.compile(rf"(?:sub-?)?total\b|{labels}") for kind, labels in _TOTALS.items()}
_POSSIBLE_TOTAL = {
    "income": re.compile(
        r"total|\bnet\b|income|profit|earnings|loss|margin|result|ebit|contribution|surplus|before|after|diluted"
        r"|^(?:revenues?|sales)$"
    ),
    "balance": re.compile(r"total|\bnet\b| less\b|equity|funds|current (?:assets|liabilities)$"),
    "cash_flow": re.compile(r"total|\bcash\b|continuing|^net (?:\w+ )?\(?(?:income|earnings|loss)|before"),
}
_DEDUCTION = re.compile(
    r"(?:less|deduct|add)\b(?!.*\btotal\b)|.*attributable to (?:the )?(?:preferred|participating)"
)
_WITH_MINORITY = re.compile(r"total|before|including|excluding|after")
_GRAND_TOTAL = re.compile(r"total assets$|total (?:liabilities\b.*(?:equity|deficit)|equity and liabilities)")
_NET_ASSETS = re.compile(r"\bnet assets\b|\bassets less\b")


def plain(label: str) -> str:
    return " ".join(label.lower().split()).rstrip(":")


def standing(kind: str, label: str) -> Standing:
    """`label` is plain. A row of numbers with no label is most often a total."""
    if is_minority(label) or _DEDUCTION.match(label):
        return Standing.ITEM
    if _TOTAL[kind].match(label):
        return Standing.TOTAL
    return Standing.POSSIBLE_TOTAL if not label or _POSSIBLE_TOTAL[kind].search(label) else Standing.ITEM


def is_minority(label: str) -> bool:
    """The outside owners' share equals the whole less the parent's, but is no total."""
    return bool(MINORITY.search(label)) and not _WITH_MINORITY.search(label)


def may_add_into(label: str, total: str) -> bool:
    """The two sides of a balance sheet are equal, but neither is a part of the other."""
    return not _GRAND_TOTAL.match(label) or bool(_NET_ASSETS.search(total))
