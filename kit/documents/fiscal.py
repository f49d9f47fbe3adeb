"""The words for fiscal periods, as a question, a heading, a headline or a memo has them."""

import re
from contextlib import suppress
from datetime import date
from typing import NamedTuple

from kit.documents.dates import MONTH, NTH, date_at, month_number
from kit.documents.numerals import SYMBOL

UNCLEAR = 0
"""The months of a period that the words measure in weeks, by several lengths, or to date."""
WEEKS_IN_QUARTER = 13
# Stands for the day where only a month is named. Every month has it, and it is near the end.
LATE_IN_MONTH = 28

_ORDINAL = "first|second|third|fourth|1st|2nd|3rd|4th"
_ORDINALS = {word: at % 4 + 1 for at, word in enumerate(_ORDINAL.split("|"))}
_COUNTS = {
    "one": 1, "two": 2, "three": 3, "four": 4, "six": 6, "nine": 9, "twelve": 12, "thirteen": 13,
    "fourteen": 14, "sixteen": 16, "twenty-four": 24, "twenty-six": 26, "twenty-seven": 27,
    "twenty-eight": 28, "thirty-six": 36, "thirty-nine": 39, "forty": 40, "fifty-two": 52, "fifty-three": 53,
}  # fmt: skip
COUNT = rf"\d\d?|{'|'.join(sorted(_COUNTS, key=len, reverse=True))}"
# Words that only say when, for those who look for what else a heading says.
PERIOD_WORD = (
    "fiscal|fy|years?|quarters?|months?|weeks?|half|full|ended|ending|for|the"
    "|first|second|third|fourth|three|six|nine|twelve"
)
_FIRST_YEAR = 1980
_YEAR = r"(?:19[89]|20\d)\d"
# Up to 12, the day in 6/12/2025 could be the month.
_DATE = rf"""(?P<numeric>{_YEAR}-\d\d-\d\d|\d\d?/(?:1[3-9]|[23]\d)/{_YEAR})
    | (?:(?P<day_first>\d\d?){NTH}\ (?:of\ )?)? (?P<month>{MONTH}) (?:\ ?(?P<day>\d\d?){NTH})?
      \ ?,?\ (?P<dated>{_YEAR})"""
# As in Q2, 2H25 and 9M FY25. With no year, "9m" is nine million and "HY" is high yield.
_SHORT_PART = rf"""(?: f?q(?P<q>[1-4]) | (?P<q_first>[1-4])q | h(?P<h>[12]) | (?P<h_first>[12])h
      | (?P<hy>hy)(?=[\d'’]) | (?<!{SYMBOL})(?<![.,])(?P<m>6|9|12)m(?=[\d'’]|\ ?fy|\ 20) )
    (?: (?:\ ?fy\ ?|\ ?['’‘])?(?P<short>{_YEAR}|\d\d)
      | \ (?P<spaced>[12]\d)(?!%|[.,]\d|[ -]?(?:percent|month|week|[kq]\b|{MONTH})) )?"""
_YEAR_OR_PART = rf"""(?: (?:fy|cy|fiscal(?:\ year)?)[ -]?['’‘]?(?P<fiscal>{_YEAR}|\d\d)
      | (?<!{SYMBOL})(?P<year>{_YEAR})(?!%|\.\d) | {_SHORT_PART} )
    (?:(?<=\d\d)[-–/](?P<through>\d\d)\b(?![-/]))? (?:q(?P<suffix>[1-4]))?
    | (?P<ordinal>{_ORDINAL})[ -]{{0,2}}(?:fiscal\ )?(?:quarter|(?P<ordinal_half>half)(?:[ -]year)?)"""
_LENGTH = rf"""(?P<ttm>[tl]tm|trailing[ -]year
      |(?:trailing|last|past)[ -](?:(?:twelve|12)[ -]months?|four[ -]quarters))
    | (?P<to_date>year[ -]to[ -]date|ytd|first\ (?:two|three)\ quarters)
    | (?P<count>{COUNT})(?:-?\ and\ (?:the\ )?(?P<second_count>{COUNT}))?
      [ -](?:fiscal\ )?(?:months?|mos|(?P<weeks>weeks?))
    | (?P<a_quarter>quarters?|qtr|qtd) | (?P<a_half>half(?:[ -]?year(?:ly)?)?)
    | (?P<a_year>full[ -](?:fiscal\ )?year|(?:fiscal\ )?years?(?=\ end(?:ed|ing)|\ to\ (?:\d|{MONTH})))"""
# As in "in '24". Elsewhere the mark may open a quote.
_CLIPPED_YEAR = r"""['’‘](?:(?<=\b(?:in|or|of|vs)\ .)|(?<=for\ .)|(?<=quarter\ .)|(?<=(?:half|year)\ .))
    (?P<clipped>[0-3]\d)"""
_PERIOD = re.compile(
    rf"(?:\b(?=\w)(?:{_DATE}|{_YEAR_OR_PART}|{_LENGTH})|{_CLIPPED_YEAR})\b(?!\ (?:million|billion))",
    re.VERBOSE,
)
_HINT = re.compile(r"\d|quarter|half|month|mos|week|year|qt[rd]|ytd|[tl]tm")
_FISCAL = re.compile(r"fy|fiscal")
_PARTS = {(6, 2): "H1", (6, 4): "H2", (9, 3): "9M", (12, 4): ""}


class Period(NamedTuple):
    """As far as words give it. With nothing given, it is any period."""

    year: int | None = None
    quarter: int | None = None
    """The quarter with which it ends."""
    months: int | None = None
    day: date | None = None
    """Its last."""
    is_fiscal: bool = False
    """The words say that its year is the company's. Otherwise it may be the calendar's."""
    is_whole_month: bool = False
    """Only the month of `day` was named."""
    is_trailing: bool = False
    is_year_before: bool = False
    """It is a year before some other."""

    @property
    def is_whole_year(self) -> bool:
        return self.months == 12 and not (self.day or self.is_trailing)

    def filled_from(self, other: "Period") -> "Period":
        """As "Q2" is by "2025", and the reverse."""
        dated, part = (self if self.year else other), (self if self.quarter or self.months else other)
        return dated._replace(quarter=part.quarter, months=part.months, is_trailing=part.is_trailing)

    @property
    def name(self) -> str:
        """Such as "FY2025", "Q2 FY2025", "H1 2025" or "6 months to 2025-06-30"."""
        months, quarter = self.months, self.quarter
        if self.day:
            day = f"{self.day:%Y-%m}" if self.is_whole_month else self.day.isoformat()
            return f"{months} months to {day}" if months and not quarter else day
        if not quarter:
            part = (
                f"{months} months"
                if months and not self.year
                else f"{months}M"
                if months in (3, 6, 9)
                else ""
            )
        elif months and months > 3:
            part = _PARTS.get((months, quarter), f"{'TTM' if months == 12 else f'{months}M'} Q{quarter}")
        else:
            part = f"Q{quarter}"
        return f"{part} {'FY' * self.is_fiscal}{self.year or ''}".strip()


class Length(NamedTuple):
    number: int
    in_weeks: bool = False

    @property
    def months(self) -> int:
        """Weeks are rounded to whole quarters."""
        return 3 * round(self.number / WEEKS_IN_QUARTER) if self.in_weeks else self.number


QUARTER, HALF, NINE_MONTHS, WHOLE_YEAR, TO_DATE = map(Length, (3, 6, 9, 12, UNCLEAR))


class Mention(NamedTuple):
    """One date, year, quarter or length. "Three months ended June 30, 2025" has two."""

    start: int
    end: int
    period: Period
    lengths: tuple[Length, ...] = ()
    """As written. "Three and six months" has two."""
    last_quarter: int | None = None
    """That of `period`, or the one with which six or nine months end if they start with the year."""


def mentions(text: str) -> list[Mention]:
    """In lower-case text with single spaces."""
    return [_mention(match) for match in _PERIOD.finditer(text)] if _HINT.search(text) else []


def _mention(match: re.Match[str]) -> Mention:
    parts = {name: words for name, words in match.groupdict().items() if words}
    year = _number(parts, "through", "fiscal", "year", "short", "spaced", "dated", "clipped")
    if year is not None and year < 100:
        year = _FIRST_YEAR + (year - _FIRST_YEAR) % 100
    day, day_number = None, _number(parts, "day", "day_first")
    if numeric := parts.get("numeric"):
        year, day = int(numeric[-4:] if "/" in numeric else numeric[:4]), date_at(numeric)
    elif year and "month" in parts:
        with suppress(ValueError):
            day = date(year, month_number(parts["month"]), day_number or LATE_IN_MONTH)
    quarter, lengths = _part_of_year(parts)
    is_plain = len(lengths) == 1 and not lengths[0].in_weeks and "ttm" not in parts
    lead = max(0, match.start() - len("fiscal years "))
    period = Period(
        year,
        quarter,
        lengths[0].months if is_plain else UNCLEAR if lengths else None,
        day,
        is_fiscal=bool((year or quarter) and _FISCAL.search(match.string, lead, match.end())),
        is_whole_month=bool(day and not (numeric or day_number)),
        is_trailing="ttm" in parts,
    )
    is_from_start = "a_half" not in parts and lengths and lengths[-1] in (HALF, NINE_MONTHS)
    return Mention(
        *match.span(), period, lengths, quarter or (lengths[-1].months // 3 if is_from_start else None)
    )


def _part_of_year(parts: dict[str, str]) -> tuple[int | None, tuple[Length, ...]]:
    """The quarter with which it ends, and its lengths."""
    ordinal = _ORDINALS.get(parts.get("ordinal", ""))
    if half := _number(parts, "h", "h_first") or ("ordinal_half" in parts and ordinal) or "hy" in parts:
        return min(4, 2 * half), (HALF,)
    if quarter := _number(parts, "q", "q_first", "suffix") or ordinal:
        return quarter, (QUARTER,)
    counts = filter(None, (_number(parts, name) for name in ("count", "second_count", "m")))
    named = {
        "a_quarter": QUARTER,
        "a_half": HALF,
        "a_year": WHOLE_YEAR,
        "ttm": WHOLE_YEAR,
        "to_date": TO_DATE,
    }
    lengths = [Length(count, "weeks" in parts) for count in counts]
    return None, (*lengths, *(length for name, length in named.items() if name in parts))


def _number(parts: dict[str, str], *names: str) -> int | None:
    return next((_COUNTS.get(parts[name]) or int(parts[name]) for name in names if name in parts), None)
