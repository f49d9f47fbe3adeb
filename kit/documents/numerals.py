"""The words and signs that amounts are written with. Quotes, sentences, cells and tags all read these."""

from collections.abc import Iterable
from re import escape

SYMBOL = "[$€£¥₹₩]"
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
    "Mex$": "MXN",
    "Can$": "CAD",
    "JP¥": "JPY",
    "CN¥": "CNY",
    "RMB": "CNY",
}
CODES = (*dict.fromkeys(CURRENCIES.values()), "CHF", "DKK", "NOK", "SEK", "ZAR", "ILS")

SCALE_WORDS = {"thousand": 3, "lakh": 5, "million": 6, "crore": 7, "billion": 9, "trillion": 12}
"""Each with its power of ten."""
SHORT_SCALES = {
    **dict.fromkeys(("mln", "mil", "mio", "mn", "mm"), 6),
    **dict.fromkeys(("bln", "bil", "bn"), 9),
    **dict.fromkeys(("trln", "trn", "tn"), 12),
}
SCALES = {**SCALE_WORDS, **SHORT_SCALES, "k": 3, "m": 6, "b": 9, "t": 12}

ONES = "one|two|three|four|five|six|seven|eight|nine"
TEENS = "ten|eleven|twelve|thirteen|fourteen|fifteen|sixteen|seventeen|eighteen|nineteen"
TENS = "twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety"
NUMBER_WORDS = {
    **{word: value for value, word in enumerate(f"zero|{ONES}|{TEENS}".split("|"))},
    **{word: 10 * value for value, word in enumerate(TENS.split("|"), 2)},
}


def any_of(words: Iterable[str]) -> str:
    """A pattern that tries the longest word first."""
    return "|".join(map(escape, sorted(words, key=len, reverse=True)))
