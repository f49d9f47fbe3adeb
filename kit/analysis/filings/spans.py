"""A period by its dates: how long it is, and whether it is the same as another."""

import re
from datetime import date, timedelta
from functools import lru_cache
from math import remainder
from typing import NamedTuple

from kit.documents.dates import MONTH_DAYS, YEAR_DAYS
from kit.errors import InputError

# An untagged column states only its end, so its start may be a week off. So may a release's month end.
SAME_DAY = 8
_SAME_TIME_OF_YEAR = 15
_QUARTERS = {"quarterly": 1, "6-months": 2, "9-months": 3, "annual": 4}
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


class Span(NamedTuple):
    """A period, in ISO dates. A balance has no start."""

    start: str | None
    end: str

    @property
    def dates(self) -> tuple[date | None, date]:
        return date.fromisoformat(self.start) if self.start else None, date.fromisoformat(self.end)

    def moved(self, days: int) -> "Span":
        return Span(self.start and shifted(self.start, days), shifted(self.end, days))

    def is_same(self, other: "Span") -> bool:
        if self.start and other.start:
            return is_same_day(self.start, other.start) and is_same_day(self.end, other.end)
        return not (self.start or other.start) and is_same_day(self.end, other.end)

    def goes_with(self, other: "Span") -> bool:
        """A balance goes with any period that ends on its day."""
        return self.is_same(other) if self.start and other.start else is_same_day(self.end, other.end)


def days_between(start: str, end: str) -> int:
    return (date.fromisoformat(end) - date.fromisoformat(start)).days


def shifted(day: str, days: int) -> str:
    return (date.fromisoformat(day) + timedelta(days)).isoformat()


def is_same_day(one: str, other: str) -> bool:
    return abs(days_between(one, other)) <= SAME_DAY


def months_of(start: date | None, end: date) -> int | None:
    return round(((end - start).days + 1) / MONTH_DAYS) if start else None


def quarters_in(span: Span) -> int | None:
    return _QUARTERS.get(period_kind(span.start, span.end, None))


@lru_cache(4096)
def period_kind(start: str | None, end: str | None, quarter_end: str | None) -> str:
    """`quarter_end` is the date of the filing's own period, if it is a quarterly report."""
    if start is None or end is None:
        return "instant" if end else "forever"
    days = days_between(start, end) + 1
    kind = next((kind for kind, lengths in _DAYS.items() if days in lengths), f"{days}-days")
    # Twelve months that end with an interim quarter, this year or an earlier one, are no fiscal year.
    is_trailing = (
        quarter_end and abs(remainder(days_between(end, quarter_end), YEAR_DAYS)) <= _SAME_TIME_OF_YEAR
    )
    return "trailing-year" if kind == "annual" and is_trailing else kind


def named_kind(typed: str) -> str:
    spelling = "-".join(typed.lower().replace("_", " ").split())
    if spelling in _SPELLINGS or re.fullmatch(r"\d+-days|forever", spelling):
        return _SPELLINGS.get(spelling, spelling)
    raise InputError(f"{typed!r} is not a kind of period. Use one of: {', '.join(USUAL)}.")
