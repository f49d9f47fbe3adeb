"""The kinds of primary statement, and what filings and people call them."""

import re

from kit.errors import InputError

TITLES = {
    "income": "income statement",
    "balance": "balance sheet",
    "cash_flow": "cash flow statement",
    "comprehensive": "comprehensive income statement",
    "equity": "equity statement",
}
MAIN_KINDS = ("income", "balance", "cash_flow")
"""Those that standard figures come from."""

_OF = r"statements? ?of ?(?:consolidated ?)?"
_PRINTED_TITLES = {
    "income": rf"{_OF}(?:net )?\(?(?:operations|income|earnings|loss|profit)|(?:income|earnings) statements?"
    r"|results of operations",
    "balance": rf"balance ?sheets?|{_OF}(?:financial ?)?(?:position|condition)|financial position",
    "cash_flow": rf"{_OF}cash ?flows?|cash flows? statements?",
    "comprehensive": rf"{_OF}(?:other )?comprehensive|comprehensive income statements?",
    "equity": rf"{_OF}(?:changes in )?(?:common |total )?"
    r"(?:(?:stock|share)(?:holder|owner)s?.?s? ?)?\(?(?:equity|deficit)|equity statements?",
}
PRINTED_TITLE = re.compile("|".join(f"(?P<{kind}>{title})" for kind, title in _PRINTED_TITLES.items()))
"""For text in small letters. The group that matches is named for the kind."""

_FILLER = re.compile(r"\b(?:the|condensed|consolidated|unaudited)\b|[^\w&]")
_SHORT_NAMES = {
    **dict.fromkeys(
        ("p&l", "profit and loss", "profit and loss statement", "statement of profit or loss"), "income"
    ),
    **dict.fromkeys(("cash flow", "cash flows", "cashflow", "cashflow statement"), "cash_flow"),
    "comprehensive income": "comprehensive",
}
_KEY_WORDS = {
    "income": ("income", "operations", "earnings", "profit", "p&l"),
    "balance": ("balance", "position"),
    "cash_flow": ("cash",),
}
_ABOUT_A_STATEMENT = re.compile("notes? to|reconcil")
_BETWEEN_SUBJECTS = re.compile(" [-–—] | and ")


def statement_named(words: str) -> str | None:
    """The kind of statement that `words` ask for, if they ask for nothing else."""
    asked = _without_filler(words)
    if asked in _SHORT_NAMES:
        return _SHORT_NAMES[asked]
    title = PRINTED_TITLE.match(asked)
    return title.lastgroup if title and asked[title.end() :].strip() in ("", "income", "loss") else None


def statement_titled(heading: str) -> str | None:
    """The kind of statement that a heading such as "Acme Inc. Balance Sheets - Unaudited" stands over."""
    heading = heading.lower()
    if _ABOUT_A_STATEMENT.search(heading):
        return None
    for subject in map(_without_filler, _BETWEEN_SUBJECTS.split(heading)):
        # After other words, "results of operations" and "financial position" head a discussion.
        if (title := PRINTED_TITLE.search(subject)) and re.search("statement|sheet", title[0]):
            return statement_named(subject[title.start() :])
    return None


def main_kind(typed: str) -> str:
    """Where only a main statement can be meant, one word of its name is enough."""
    kinds = [kind for kind, words in _KEY_WORDS.items() if any(word in typed.lower() for word in words)]
    if len(kinds) != 1 or "comprehensive" in typed.lower():
        raise InputError(f"{typed!r} is not a statement. Use one of: {', '.join(MAIN_KINDS)}.")
    return kinds[0]


def _without_filler(words: str) -> str:
    return " ".join(_FILLER.sub(" ", words.lower()).split())
