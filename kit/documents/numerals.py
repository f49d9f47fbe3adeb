"""How numbers are written, and what they are worth. Cells, tags, sentences and quotes all read them by this.

The names in capitals that are text are patterns, for a reader to put together with what is its own.
"""

import re
from collections.abc import Iterable
from decimal import ROUND_HALF_UP, Context, Decimal

EXACT = Context(prec=60, rounding=ROUND_HALF_UP)
"""The caller's own decimal context must not change an answer."""


def any_of(words: Iterable[str]) -> str:
    """A pattern that tries the longest word first."""
    return "|".join(map(re.escape, sorted(words, key=len, reverse=True)))


GROUP_MARKS = ",'’\u2009\u202f"
"""What may part thousands. So may a plain space, but only a cell or a tag shows where such a number ends."""
DIGITS = rf"(?:(?:\d{{1,3}}(?:,\d\d)*(?:[{GROUP_MARKS}]\d{{3}})++|\d++)(?:\.\d++)?|\.\d++)"
"""A number whose decimal mark is a point: 1,234.5, 1'234, 1,23,456 or .5."""
DIGIT_RUN = r"\d+(?:[.,]\d+)*"
"""Digits with whichever marks, for finding a number without reading it."""
DASH = "[-\u2010-\u2015\u2212\ufe58\ufe63\uff0d]"
MINUS = "[-\u2010-\u2013\u2212\ufe63\uff0d]"
"""Any but the long dashes, which in a sentence set off an aside."""

SYMBOLS = "$€£¥₹₩"
SYMBOL = f"[{SYMBOLS}]"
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
KNOWN_CURRENCY = f"(?:{any_of((*CURRENCIES, *CODES))})"
CURRENCY = rf"(?:(?:[A-Z]{{1,3}}|Cdn|Can|Mex|U\.S\.)?{SYMBOL}|RMB|{any_of(CODES)})"
"""The known signs and codes, and whatever is shaped like one, as Z$ is."""
CURRENCY_NAMES = {
    **dict.fromkeys(("us dollars", "u.s. dollars", "united states dollars"), "USD"),
    **dict.fromkeys(("pounds sterling", "sterling"), "GBP"),
    **dict.fromkeys(("renminbi", "yuan"), "CNY"),
    "australian dollars": "AUD",
    "canadian dollars": "CAD",
    "danish kroner": "DKK",
    "hong kong dollars": "HKD",
    "korean won": "KRW",
    "mexican pesos": "MXN",
    "new zealand dollars": "NZD",
    "norwegian kroner": "NOK",
    "reais": "BRL",
    "rupees": "INR",
    "singapore dollars": "SGD",
    "swedish kronor": "SEK",
    "swiss francs": "CHF",
    "taiwan dollars": "TWD",
}
"""The names that say, wherever they stand, which currency an amount is in."""
CURRENCY_WORD = "(?:dollars?|euros?|pounds|yen|francs|pesos|won|kron[eo]r|rupees|reais|renminbi|rand)"

SCALE_WORDS = {"thousand": 3, "lakh": 5, "million": 6, "crore": 7, "billion": 9, "trillion": 12}
"""Each with its power of ten."""
SCALE_WORD = f"(?:{any_of(SCALE_WORDS)})"
SCALE_NAMES = {power: word for word, power in SCALE_WORDS.items() if power % 3 == 0}
"""The words that the kit itself writes, smallest first."""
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
_MULTIPLES = {**SCALE_WORDS, "quadrillion": 15, "quintillion": 18}

_UNGROUPED = str.maketrans("", "", GROUP_MARKS + ".`´′＇")
_PLAIN = re.compile(r"\d+\.\d*|\.\d+")
_GROUPING_SPACE = re.compile(r"(?<=\d)\s(?=\d{3}(?!\d))")
_SWAPPED_MARKS = str.maketrans(".,", ",.")
_WORD_GAP = re.compile(rf"(?:[\s,]|{DASH})+")


def from_digits(digits: str, decimal_mark: str = ".") -> Decimal:
    """With as many decimal places as are printed. Raises ValueError for all but digits and their marks."""
    whole, _, fraction = digits.partition(decimal_mark)
    if not _PLAIN.fullmatch(plain := f"{whole.translate(_UNGROUPED)}.{fraction}"):
        raise ValueError(digits)
    return Decimal(plain)


def from_words(text: str) -> int:
    """A whole number in English, such as "two hundred and five". Raises ValueError for other words."""
    words = [word for word in _WORD_GAP.split(text.lower()) if word not in ("", "and")]
    if not words:
        raise ValueError(text)
    total = group = 0
    for word in words:
        ends_in_tens = group % 10 == 0 and group % 100 > 10
        if word in NUMBER_WORDS and (group % 100 == 0 or (ends_in_tens and NUMBER_WORDS[word] < 10)):
            group += NUMBER_WORDS[word]
        elif word == "hundred" and 0 < group < 100:
            group *= 100
        elif word in _MULTIPLES and group:
            total, group = total + group * 10 ** _MULTIPLES[word], 0
        else:
            raise ValueError(text)
    return total + group


def unspaced(text: str) -> str:
    """A cell's text without the spaces between its thousands."""
    return _GROUPING_SPACE.sub("", text)


def with_point(text: str) -> str:
    """Text whose decimal mark is a comma, as `DIGITS` reads it."""
    return text.translate(_SWAPPED_MARKS)


def power_of(scale: str) -> int:
    """The power of ten of a scale such as "Millions" or "bn"."""
    return SCALES[scale.lower().removesuffix("s")]


def places_in(number: Decimal) -> int:
    """How many decimal places it has, with any trailing zeros."""
    return max(0, -int(number.as_tuple().exponent))


def to_places(number: Decimal, places: int) -> Decimal:
    """Rounded as accounts are: a half goes away from zero."""
    return number.quantize(Decimal(1).scaleb(-places), context=EXACT)
