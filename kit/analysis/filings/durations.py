"""Which periods are of one kind, so that they may share a series."""

import re
from datetime import date
from functools import lru_cache

from kit.errors import InputError

# Retailers count in weeks: a quarter has 12 to 17 of them, and a year has 52 or 53.
_DAYS = {
    "quarterly": (*range(84, 99), 105, 112, 119),
    "6-months": range(168, 197 + 1),
    "9-months": range(252, 280 + 1),
    "annual": range(357, 372 + 1),
}
_SPELLINGS = {
    spelling: kind
    for kind, spellings in {
        "annual": "annual year yearly fy 12-months",
        "quarterly": "quarterly quarter 3-months",
        "instant": "instant",
        "6-months": "6-months half-year",
        "9-months": "9-months",
        "trailing-year": "trailing-year ttm",
    }.items()
    for spelling in spellings.split()
}
USUAL = tuple(dict.fromkeys(_SPELLINGS.values()))


def days_between(start: str, end: str) -> int:
    return (date.fromisoformat(end) - date.fromisoformat(start)).days


@lru_cache(4096)
def period_kind(start: str | None, end: str | None, quarter_end: str | None) -> str:
    """`quarter_end` is the date of the filing's own period, if it is a quarterly report."""
    if start is None or end is None:
        return "instant" if end else "forever"
    days = days_between(start, end) + 1
    kind = next((kind for kind, lengths in _DAYS.items() if days in lengths), f"{days}-days")
    # Twelve months that end with an interim quarter, this year or an earlier one, are no fiscal year.
    if kind == "annual" and quarter_end and (days_between(end, quarter_end) + 15) % 365.25 < 30:
        return "trailing-year"
    return kind


def named_kind(typed: str) -> str:
    spelling = "-".join(typed.lower().replace("_", " ").split())
    if spelling in _SPELLINGS or re.fullmatch(r"\d+-days|forever", spelling):
        return _SPELLINGS.get(spelling, spelling)
    raise InputError(f"{typed!r} is not a kind of period. Use one of: {', '.join(USUAL)}.")
