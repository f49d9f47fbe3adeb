"""What kind of quantity a row's label or a column's headings name."""

import re
from enum import Enum, auto
from functools import lru_cache

from kit.documents.numerals import SYMBOL


class Quantity(Enum):
    MONEY = auto()
    PER_SHARE = auto()
    SHARES = auto()
    PERCENT = auto()
    OTHER = auto()
    """A count, a ratio or a length of time."""


_SHARE = r"(?:share|unit|ads|adr|option|[rp]su|award|warrant)"
# Words of a scale note, a rate of dividend or a par value say nothing of what the row holds.
_ASIDE = re.compile(
    r"\([^()]*\b(?:except|par value)\b[^()]*\)|\bexcept\b.*|\([^()]*\d\.\d[^()]*\)"
    rf"|{SYMBOL}? ?\d*\.\d+ (?:\w+ ){{0,3}}per (?:\w+ ){{0,2}}share"
    rf"|per share[^a-z]{{0,4}}(?:of )?{SYMBOL} ?\d*\.\d+",
    re.I,
)
# The first that fits holds, so "shares used in earnings per share" is a count.
_WORDS = {
    Quantity.PERCENT: [
        r"(?<![\d.])(?<!\d )%",
        r"\bper ?cent(?:age)?\b(?![ -]of[ -]completion| depletion| rent)",
    ],
    Quantity.MONEY: [
        r"\bpar value\b|\bauthori[sz]ed\b.*\d|\bat cost\b|\d (?:\w+ )?shares\b|\bshares\b.*\d,\d{3}",
        r"\b(?:aggregate|total) (?:[\w-]+ ){0,3}value\b|\bdollar value\b|\bnumerator\b",
        r"^(?:net )?\(?(?:income|earnings|loss|profit)\b(?:(?!\bper\b).)*\b(?:for|used)\b.*\b(?:per|eps)\b",
    ],
    Quantity.SHARES: [
        r"\b(?:average|number of)\b(?:(?!\bper\b|price|value).){0,45}\b(?:shares|options|[rp]sus|awards)\b",
        r"\b(?:shares|units)\b.{0,25}\b(?:outstanding|used|in issue)\b(?!.{0,25}(?:price|value))",
        r"\b(?:basic|diluted|dilutive|outstanding) (?:\w+ )?shares\b|\banti-?dilutive\b|\bshare count\b",
        r"\b(?:average|number of) (?:\w+ ){0,2}units\b|\b(?:share|stock) equivalents\b|\bshares \(",
        r"^denominator for\b.*\b(?:share|eps|basic|diluted)\b",
        r"^(?:options|awards|[rp]sus) (?:granted|vested)$",
    ],
    Quantity.PER_SHARE: [
        rf"\bper[ -](?:[\w-]+ ){{0,4}}{_SHARE}\b|\beps\b|\b(?:exercise|share|stock|strike) price",
        r"\baverage\b.{0,25}\b(?:price paid|fair value)\b",
    ],
    Quantity.OTHER: [
        r"\bnumber of\b|\bheadcount\b|^(?:total |full-time )?(?:employees|stores|restaurants)$",
        r"\((?:years|months|days)\)|\bin (?:years|months|days)\b|\bdays (?:sales|of|in)\b",
        r"\bsquare f(?:ee|oo)t",
        r"\b(?:ratio|useful life|(?:remaining|expected|contractual) (?:\w+ )?(?:term|life))\b",
    ],
}
_PATTERNS = {quantity: re.compile("|".join(words), re.I) for quantity, words in _WORDS.items()}
_SHARE_COLUMN = re.compile(r"\b(?:shares|options|units|[rp]sus)\W*(?:\(.*\))?$", re.I)
_AMOUNT_COLUMN = re.compile(r"\b(?:amount|value|cost)\W*$", re.I)


@lru_cache(4096)
def quantity_named(text: str) -> Quantity | None:
    text = _ASIDE.sub(" ", text)
    return next((quantity for quantity, pattern in _PATTERNS.items() if pattern.search(text)), None)


def quantity_under(headings: list[str]) -> Quantity | None:
    """The lowest heading that names a quantity has the last word."""
    for first in reversed(range(len(headings))):
        words = " ".join(headings[first:])
        if quantity := quantity_named(words):
            return quantity
        if _AMOUNT_COLUMN.search(words) and not quantity_named(" ".join(headings[-3:])):
            return None
    return Quantity.SHARES if headings and _SHARE_COLUMN.search(headings[-1]) else None
