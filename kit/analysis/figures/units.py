"""Units, spelled as XBRL spells them: USD, shares, USD/shares, pure. An unknown one is empty."""

import re
from collections import Counter

PURE = "pure"
SHARES = "shares"
CURRENCIES = {
    "$": "USD",
    "US$": "USD",
    "U.S.$": "USD",
    "€": "EUR",
    "£": "GBP",
    "¥": "JPY",
    "₹": "INR",
    "₩": "KRW",
    "C$": "CAD",
    "CA$": "CAD",
    "Cdn$": "CAD",
    "A$": "AUD",
    "AU$": "AUD",
    "HK$": "HKD",
    "NT$": "TWD",
    "S$": "SGD",
    "NZ$": "NZD",
    "R$": "BRL",
    "MX$": "MXN",
    "RMB": "CNY",
}
CODES = (*dict.fromkeys(CURRENCIES.values()), "CHF", "DKK", "NOK", "SEK", "ZAR", "ILS")
_SIGNS = {code: sign for sign, code in reversed(CURRENCIES.items())}
# Several currencies use these signs, and their own filings write them bare.
_SHARED_SIGNS = {"$": ("USD", "CAD", "AUD", "HKD", "TWD", "SGD", "NZD", "MXN"), "¥": ("JPY", "CNY")}
_NAMES = {
    "USD": r"\b(?:u\.? ?s\.?|united states) ?(?:dollars|\$)|(?:^|\()dollars in\b",
    "EUR": r"\b(?:in|of) euros?\b|€",
    "GBP": r"\bsterling\b|£",
    "JPY": r"\b(?:in|of) (?:japanese )?yen\b",
    "CAD": r"canadian dollars",
    "AUD": r"australian dollars",
    "HKD": r"hong kong dollars",
    "TWD": r"taiwan dollars",
    "CNY": r"renminbi|\brmb\b",
    "CHF": r"swiss francs",
    "INR": r"rupees",
    "DKK": r"danish kroner",
    "SEK": r"swedish kronor",
    "BRL": r"\breais\b",
    "KRW": r"korean won",
}


def currency_of(unit: str) -> str | None:
    """USD, for both USD and USD/shares."""
    above = unit.partition("/")[0]
    return above if re.fullmatch("[A-Z]{3}", above) else None


def sign_of(currency: str) -> str:
    """What is written before an amount."""
    return _SIGNS.get(currency, f"{currency} ")


def sign_fits(sign: str, currency: str) -> bool:
    return currency in _SHARED_SIGNS.get(sign, (CURRENCIES.get(sign, sign),))


def product(left: str, right: str, exponent: int = 1) -> str:
    """The unit of `left * right**exponent`."""
    if not (left and right):
        return ""
    powers = _powers(left)
    for name, power in _powers(right).items():
        powers[name] += power * exponent
    above = "*".join(sorted((+powers).elements()))
    below = "*".join(sorted((-powers).elements()))
    return f"{above or PURE}/{below}" if below else above or PURE


def _powers(unit: str) -> Counter[str]:
    above, _, below = unit.partition("/")
    powers = Counter(above.split("*"))
    powers.subtract(below.split("*"))
    del powers[PURE], powers[""]
    return powers


def currency_named(text: str) -> str | None:
    """The currency that a caption such as "(in millions of euros)" names, if it names just one."""
    named = {code for code, pattern in _NAMES.items() if re.search(rf"\b{code}\b|(?i:{pattern})", text)}
    return named.pop() if len(named) == 1 else None
