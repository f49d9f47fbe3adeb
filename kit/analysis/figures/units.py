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
