"""Whether a formula, though rightly worked out, is not what the words call it."""

import re

from kit.analysis.filings.periods import NEAR
from kit.analysis.filings.spans import months_of
from kit.analysis.memos.context import changes
from kit.analysis.memos.context.origin import Origin
from kit.analysis.memos.context.wording import Wording
from kit.analysis.memos.support import Support
from kit.documents.numerals import EXACT

_PROFITS = ("gross_profit", "operating_income", "pretax_income", "net_income")
_YEARLY = re.compile(r"\b(?:y/y|yoy|year.o(?:ver|n).year|from a year (?:ago|earlier))\b")
_STATES_A_RESULT = re.compile(
    r"(?:in P , )?(?:C 's |its )?(?:P )?M (?:(?:in|for) P )?(?:was|were) N(?: in P)?"
)


def wrong_formula(words: Wording, origins: list[Origin], support: Support) -> str | None:
    if len(origins) == 1:
        return _rescaled_result(words, origins[0], support)
    if len(origins) > 2:
        return None
    if pair := changes.old_and_new(origins):
        is_growth = words.change and not changes.looks_back(words, origins)
        is_one_company = pair[0].document.ticker == pair[1].document.ticker
        return _wrong_growth(words, *pair, support) if is_growth and is_one_company else None
    return _wrong_margin(words, origins, support) or _capex_added(words, origins, support)


def _rescaled_result(words: Wording, origin: Origin, support: Support) -> str | None:
    """ "Revenue was" cannot be followed by revenue times 1.5."""
    value = origin.figure.value
    is_plain = _STATES_A_RESULT.fullmatch(" ".join(words.outline.words)) and not words.cell
    if not (is_plain and support.number and words.metrics and all(map(origin.is_surely, words.metrics))):
        return None
    if support.number.measure or not (support.number.scale and origin.figure.scale_known):
        return None
    is_itself = support.number.rounds(value.copy_sign(support.number.digits)) if value else True
    return (
        None if is_itself else "The words give it as a reported figure, and the formula changes that figure"
    )


def _wrong_growth(words: Wording, old: Origin, new: Origin, support: Support) -> str | None:
    number, before, after = support.number, old.figure.value or 0, new.figure.value or 0
    if not (number and number.measure == "percent" and support.arithmetic and min(before, after) > 0):
        return None
    rate = EXACT.divide(after, before) - 1
    if not number.rounds(rate.copy_sign(number.digits)):
        slips = (rate + 1, rate / (rate + 1), 1 / (rate + 1))
        is_slip = any(number.rounds(slip.copy_sign(number.digits)) for slip in slips)
        is_plain = all(text in ("1", "100") for kind, text in support.arithmetic.steps if kind == "number")
        if is_slip and is_plain and new.figure.unit != "pure":
            return f"A change is measured from the earlier figure. Write {number.respelled(abs(rate))}"
        return None
    is_yearly = _YEARLY.search(" ".join(words.outline.words[words.at : words.at + 4]))
    if is_yearly and old.end and new.end and (apart := months_of(old.end, new.end)) != 12:
        return f"The words compare it with a year before, and the figures are {apart} months apart"
    return None


def _wrong_margin(words: Wording, origins: list[Origin], support: Support) -> str | None:
    revenue, profit = _input(origins, "revenue"), _input(origins, *_PROFITS)
    if not (revenue and profit and words.metrics and all(m.name.endswith("_margin") for m in words.metrics)):
        return None
    if revenue.document.ticker != profit.document.ticker:
        return "A margin's two figures must be of one company"
    if revenue.end and profit.end and abs(revenue.end - profit.end) > NEAR:
        return "A margin's two figures must be of one period"
    top, bottom = revenue.figure.value, profit.figure.value
    is_inverted = top and bottom and top != bottom and support.number and support.number.rounds(top / bottom)
    return "A margin is a share of revenue, so divide by revenue" if is_inverted else None


def _capex_added(words: Wording, origins: list[Origin], support: Support) -> str | None:
    cash, capex = _input(origins, "operating_cash_flow"), _input(origins, "capex")
    if not (cash and capex and [topic.name for topic in words.metrics] == ["free_cash_flow"]):
        return None
    is_added = capex.figure.value and support.value == (cash.figure.value or 0) + abs(capex.figure.value)
    return "Free cash flow is after capex, and the formula adds it" if is_added else None


def _input(origins: list[Origin], *names: str) -> Origin | None:
    return next((origin for origin in origins if any(topic.name in names for topic in origin.topics)), None)
