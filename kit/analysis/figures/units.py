"""Units, spelled as XBRL spells them: USD, shares, USD/shares, pure. An unknown one is empty."""

import re
from collections import Counter
from decimal import Decimal
from functools import lru_cache

from kit.documents import Text
from kit.documents.numerals import CODES, CURRENCIES, CURRENCY_NAMES, EXACT, any_of, places_in, to_places

PURE = "pure"
SHARES = "shares"
MAX_PLACES = 4
_SIGNS = {code: sign for sign, code in reversed(CURRENCIES.items())}
# Several currencies use these signs, and their own filings write them bare.
_SHARED_SIGNS = {"$": ("USD", "CAD", "AUD", "HKD", "TWD", "SGD", "NZD", "MXN"), "¥": ("JPY", "CNY")}
_NAMED = re.compile(rf"\b(?:(?ai:({any_of(CURRENCY_NAMES)}))|[MTKk]?({any_of(CODES)})m?)\b")
# How else a caption names them. A table may be about euro notes, or the yen, and be in dollars.
_IN_CAPTIONS = {
    "USD": r"\b(?:u\.? ?s\.?|united states) ?(?:dollars|\$)",
    "EUR": r"\b(?:in|of) euros?\b|€",
    "GBP": "£",
    "JPY": r"\b(?:in|of) (?:japanese )?yen\b",
    "CNY": r"\brmb\b",
    "INR": r"₹|\brs\b",
    "KRW": r"\b(?:in|of) won\b|₩",
}
_REPORTED_IN = re.compile(
    r"(?:xpressed in|resented in|tated in|eported in|illions of|housands of)\s((?:[\w.]+\s){1,2}[Dd]ollars)"
)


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


def currency_named(text: str, dollar: str = "USD") -> str | None:
    """The currency that a caption such as "(in millions of euros)" names, if it names just one."""
    named = {code or CURRENCY_NAMES[name.lower()] for name, code in _NAMED.findall(text)}
    named |= {code for code, pattern in _IN_CAPTIONS.items() if re.search(pattern, text, re.IGNORECASE)}
    named |= {CURRENCIES[sign] for sign in re.findall(r"\b[A-Z][A-Za-z]{0,2}\$", text) if sign in CURRENCIES}
    if not named and re.search(r"(?i)\bdollars\b|\$", text):
        return dollar
    return named.pop() if len(named) == 1 else None


def dollar_of(content: Text) -> str:
    """The currency of a bare $: USD, unless a foreign filer says that it reports in other dollars."""
    return "USD" if (content.form or "").startswith("10-") else _stated_dollar(content.text)


@lru_cache(16)
def _stated_dollar(text: str) -> str:
    stated = Counter(currency_named(" ".join(words.split())) for words in _REPORTED_IN.findall(text))
    return next((code for code, _ in stated.most_common() if code), "USD")


def spelled(value: Decimal, unit: str, *, as_percent: bool = False) -> str:
    """How an analyst would write it: $130,497 million, $2.94, 62.4%. Whole amounts lose no digit."""
    minus, size = "-" if value < 0 else "", value.copy_abs()
    if as_percent:
        return f"{minus}{_rounded(size.scaleb(2, EXACT), 1)}%"
    currency = currency_of(unit)
    before = minus + (sign_of(currency) if currency else "")
    whole = size == size.to_integral_value()
    if size >= 10**6 and (not whole or size % 10**5 == 0):
        millions = size.scaleb(-6, EXACT)
        return f"{before}{_rounded(millions, 0 if millions == millions.to_integral_value() else 1)} million"
    if whole and (size >= 1000 or not size or not currency):
        return before + _rounded(size, 0)
    # A printed rate keeps its places, and a small quotient keeps two digits.
    exact_places = places_in(size.normalize(EXACT))
    places = exact_places if exact_places <= MAX_PLACES else 1 - size.adjusted()
    return before + _rounded(size, max(2, places))


def _rounded(size: Decimal, places: int) -> str:
    return f"{to_places(size, places):,f}"
