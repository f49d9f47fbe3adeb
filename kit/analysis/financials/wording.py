"""A row's label in one spelling, so that the vocabulary need not list every way to write it."""

import re
import unicodedata
from functools import lru_cache

MAX_LABEL_LENGTH = 300
MINORITY = re.compile("non-? ?controlling|minority")
_BRACKETS = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
_ASIDES = re.compile(r"\((?:(?:see )?notes?\b[^()]*|[^()]{25,})\)")
_NOTE = re.compile(r"\b(?:see )?notes? (?:\d|[a-z]\b).*|(?<=[a-z]{3})\d\b|[ ,]+\d{1,2}$")
_OPENING = re.compile(r"^(?:(?:total|subtotal|consolidated|less|add|deduct|plus)\b ?)+")
_WORDS = {
    "the": "",
    "taxes": "tax",
    "taxation": "tax",
    "losses": "loss",
    "businesses": "business",
    "earnings": "income",
    "profit": "income",
    "profits": "income",
    "amortisation": "amortization",
    "shareowners": "shareholder",
    "stockholder": "shareholder",
    "stockholders": "shareholder",
}
_COMPOUNDS = re.compile(r"\b(non|long|short|pre) (?=controlling|current|operating|interest|cash|term|tax)")
_REPEATED_PROFIT = re.compile(r"\b(?:income (?:or |and )?loss|loss (?:or |and )?income)\b")


@lru_cache(8192)
def wordings(label: str) -> tuple[str, ...]:
    """Without short words in brackets, then with them. "Total Inventories (Note 3)" gives "inventory"."""
    label = _ASIDES.sub(" ", unicodedata.normalize("NFKC", label[:MAX_LABEL_LENGTH]).lower())
    return tuple(dict.fromkeys(map(_spelled, (_BRACKETS.sub(" ", label), label))))


def _spelled(label: str) -> str:
    label = re.sub("['’`]", "", _NOTE.sub("", label.strip())).replace("&", " and ")
    words = (_WORDS.get(word, _singular(word)) for word in re.findall(r"[^\W_]+", label))
    label = _COMPOUNDS.sub(r"\1", " ".join(filter(None, words)))
    return _OPENING.sub("", _REPEATED_PROFIT.sub("income", label))


def _singular(word: str) -> str:
    if word.endswith("ies"):
        return word[:-3] + "y"
    return word[:-1] if len(word) > 3 and word[-1] == "s" and word[-2] not in "sui" else word
