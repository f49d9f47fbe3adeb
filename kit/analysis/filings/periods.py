"""The fiscal periods and dates that a question or a headline names."""

import re
from contextlib import suppress
from datetime import date
from typing import NamedTuple

from kit.documents.dates import MONTH, month_number

MAX_MENTIONS = 200

_ORDINALS = {"fir": 1, "1st": 1, "sec": 2, "2nd": 2, "thi": 3, "3rd": 3, "fou": 4, "4th": 4}
_FULL_YEAR = r"(?:19[89]|20[0-9])\d"
_MENTION = re.compile(
    rf"""\b(?:
      (?P<iso>{_FULL_YEAR}-\d\d-\d\d)
    | (?:(?P<day_first>\d\d?)(?:st|nd|rd|th)?\ (?:of\ )?)? (?P<month>{MONTH})
      (?:\ (?P<day>\d\d?)(?:st|nd|rd|th)?)? ,?\ (?P<dated>{_FULL_YEAR})
    | (?:(?:fy|cy|fiscal(?:\ year)?)[ -]?['’]?(?P<fiscal>{_FULL_YEAR}|\d\d)|(?P<year>{_FULL_YEAR}))
      (?:[-–/](?P<through>\d\d)\b(?![-/]))? (?:q(?P<suffix>[1-4]))?
    | (?:f?q(?P<q>[1-4])|(?P<q_first>[1-4])q|h(?P<h>[12])|(?P<h_first>[12])h)
      (?:(?:\ ?fy\ ?|\ ?['’])?(?P<short>{_FULL_YEAR}|\d\d)|\ (?P<spaced>[12]\d)(?![%.,]\d|%))?
    | (?P<ordinal>first|second|third|fourth|1st|2nd|3rd|4th)[ -](?:fiscal\ )?(?P<unit>quarter|half)
    | (?P<months>six|nine)\ months
    )\b(?!\ (?:million|billion))""",
    re.VERBOSE,
)
_HINT = re.compile(r"\d|quarter|half|months")


class Period(NamedTuple):
    """`year` and `quarter` are the latest named: the filing for that period also shows the earlier ones."""

    year: int | None = None
    quarter: int | None = None
    earlier: frozenset[int] = frozenset()
    day: date | None = None


class Mention(NamedTuple):
    start: int
    end: int
    year: int | None
    quarter: int | None
    day: date | None


def mentions(text: str) -> list[Mention]:
    """In lower-case text with single spaces."""
    return [_mention(match) for match in _MENTION.finditer(text)] if _HINT.search(text) else []


def paired(found: list[Mention], reach: int = 1000) -> list[Mention]:
    """Each quarter with the year that stands nearest, if that is within `reach` characters."""
    found = list(found)
    years = [mention for mention in found if mention.year]
    for at, mention in enumerate(found):
        if mention.quarter and not mention.year and years:
            # "Q2 of 2024" is more usual than "2024 Q2", so a year that follows counts as nearer.
            nearest = min(years, key=lambda y: max(y.start - mention.end, 3 * (mention.start - y.end)))
            if max(nearest.start - mention.end, mention.start - nearest.end) <= reach:
                found[at] = mention._replace(year=nearest.year)
    return found


def latest(found: list[Mention]) -> Period:
    found = paired(found[:MAX_MENTIONS])
    years = {mention.year for mention in found if mention.year}
    year = max(years, default=None)
    quarter = max((m.quarter for m in found if m.quarter and m.year == year), default=None)
    day = max((m.day for m in found if m.day and m.year == year), default=None)
    return Period(year, quarter, frozenset(other for other in years if other != year), day)


def _mention(match: re.Match[str]) -> Mention:
    parts = {name: value for name, value in match.groupdict().items() if value}

    def number(*names: str) -> int | None:
        return next((int(parts[name]) for name in names if name in parts), None)

    day = None
    year = number("through", "fiscal", "year", "short", "spaced", "dated")
    with suppress(ValueError):
        if "iso" in parts:
            year = int(parts["iso"][:4])
            day = date.fromisoformat(parts["iso"])
        elif "month" in parts and year:
            day = date(year, month_number(parts["month"]), number("day", "day_first") or 28)
    if year is not None and year < 100:
        year += 1900 if year >= 80 else 2000
    quarter = number("q", "q_first", "suffix") or 2 * (number("h", "h_first") or 0)
    if "ordinal" in parts:
        quarter = min(4, _ORDINALS[parts["ordinal"][:3]] * (2 if parts["unit"] == "half" else 1))
    elif "months" in parts:
        quarter = 2 if parts["months"] == "six" else 3
    return Mention(*match.span(), year, quarter or None, day)
