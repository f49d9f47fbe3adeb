"""The periods that words name, and whether a figure's dates fit one."""

import re
from collections.abc import Iterator
from datetime import date, timedelta
from itertools import product
from typing import NamedTuple

from kit.analysis.filings.calendar import FiscalCalendar
from kit.analysis.filings.periods import Mention, mentions
from kit.analysis.filings.spans import months_of
from kit.documents.dates import MONTH, day_of

# A company that counts in weeks ends its period within this many days of the month's end.
NEAR = timedelta(7)
# A year that ends this soon after New Year also goes by the year before.
EARLY_IN_YEAR = timedelta(95)
_MONTHS = {"three": 3, "six": 6, "nine": 9, "twelve": 12, "3": 3, "6": 6, "9": 9, "12": 12}
_LENGTHS = re.compile(
    r"""\b(?: (?P<unclear>(?:three|six)-?\ and\ (?:six|nine)[ -]months?(?:\ periods?)?|\d\d[ -]weeks?
                |first\ (?:two|three)\ quarters|ytd|year[ -]to[ -]date|ttm|ltm|trailing(?:\ \w+[ -]\w+s)?)
      | (?:first\ )?(?P<months>three|six|nine|twelve|3|6|9|12)(?:[ -]months?(?:\ periods?)?(?=\ end|\ of|\ to)
                |m(?=\ ?(?:fy|20)))
      | (?P<year>(?:fiscal\ )?years?(?=\ end(?:ed|ing)|\ to\ )|full[ -]year|annual(?=\ (?:rev|sales|net|op)))
      | (?P<closing>(?:fiscal\ )?year[ -]end\b)
      | (?P<quarter>quarters?(?=\ end(?:ed|ing))|quarterly(?=\ (?:rev|sales|net|op))) )\b""",
    re.VERBOSE,
)
_RELATIVE = re.compile(
    r"""\b(?: (?P<year_before>(?:a|one|the)\ year[ -](?:earlier|ago|before)|year[ -](?:ago|earlier)
                |(?:prior|previous|preceding)[ -](?:fiscal\ )?year)
      | (?:last|this|next|prior|previous|preceding|following|same|latest|current|that)[ -](?:fiscal\ |full\ )?
        (?:year|quarter|period|month|half)s?
      | (?:years?|quarters?|months?|decades?)\ (?:earlier|ago|before|later)
      | now|today|ha(?:s|ve)\ since|currently|previously|since\ then|to\ date|ly|py )\b""",
    re.VERBOSE,
)
_HINT = re.compile(r"month|year|week|quarter|annual|ytd|tm\b|trailing|\dm")
_GLUE = re.compile(
    r"(?:[ ,/&'’]|\b(?:of|and|or|the|ended|ending|fiscal|years?|calendar|vs|versus|s)\b\.?|(?<=[a-z])-|"
    r"(?<=[rs] )to\b)*"
)
_DAY_NUMBER = re.compile(rf"-\d\d-|\b\d\d?(?:st|nd|rd|th)?,? (?:of )?(?:{MONTH}|\d{{4}})")
_ESTIMATE_SUFFIX = re.compile(r"(?<=\d\d)a\b")
_SHORT_DATE = re.compile(r"(?<=\b(?:in|or|of|vs) )['’](?P<year>[0-3]\d)\b|\b\d\d?/\d\d?/20\d\d\b")
_FISCAL = re.compile(r"fy|fiscal")


class When(NamedTuple):
    """One period, as far as the words give it. With nothing given, every figure fits."""

    year: int | None = None
    is_fiscal: bool = False
    quarter: int | None = None
    """The quarter with which it ends."""
    months: int | None = None
    day: date | None = None
    is_whole_month: bool = False
    is_year_before: bool = False

    def filled_from(self, other: "When") -> "When":
        dated, part = (self if self.year else other), (self if self.quarter or self.months else other)
        return dated._replace(quarter=part.quarter, months=part.months)


class _TimePiece(NamedTuple):
    start: int
    end: int
    when: When


def periods_in(lowered: str) -> Iterator[tuple[int, int, list[When], bool]]:
    """Each phrase, with its periods and whether they are in an order that numbers could follow."""
    lowered = _ESTIMATE_SUFFIX.sub(" ", lowered)
    lengths = [_length(found) for found in _LENGTHS.finditer(lowered)] if _HINT.search(lowered) else []
    named = [
        _TimePiece(mention.start, mention.end, _when(lowered, mention))
        for mention in mentions(lowered)
        if not any(piece.start <= mention.start < piece.end for piece in lengths)
    ]
    relative = list(_RELATIVE.finditer(lowered))
    lengths = [piece for piece in lengths if not any(f.start() <= piece.start < f.end() for f in relative)]
    if short := list(_short_dates(lowered)):
        named = short + [p for p in named if not any(s.start <= p.start < s.end for s in short)]
    phrase: list[_TimePiece] = []
    for piece in sorted([*named, *lengths], key=lambda piece: piece.start):
        if phrase and not _GLUE.fullmatch(lowered, min(phrase[-1].end, piece.start), piece.start):
            yield _joined(lowered, phrase)
            phrase = []
        phrase.append(piece)
    if phrase:
        yield _joined(lowered, phrase)
    for found in relative:
        yield *found.span(), [When(is_year_before=bool(found["year_before"]))], True


def _short_dates(lowered: str) -> Iterator[_TimePiece]:
    """As "'24" and "12/31/2024" are. With a day of 12 or less, the month could be either number."""
    for found in _SHORT_DATE.finditer(lowered):
        if found["year"]:
            yield _TimePiece(*found.span(), When(2000 + int(found["year"])))
        elif (day := day_of(found[0])) and day.day > 12:
            yield _TimePiece(*found.span(), When(day.year, day=day))


def _length(found: re.Match[str]) -> _TimePiece:
    months = _MONTHS.get(found["months"]) or (12 if found["year"] else 3 if found["quarter"] else None)
    return _TimePiece(
        *found.span(), When(months=0 if found["unclear"] else months, quarter=4 if found["closing"] else None)
    )


def _when(lowered: str, mention: Mention) -> When:
    words = lowered[mention.start : mention.end]
    months = None
    if mention.quarter:
        months = 9 if "nine" in words else 6 if re.search(r"half|six|h[12]|[12]h", words) else 3
    is_fiscal = bool(_FISCAL.search(lowered, max(0, mention.start - len("fiscal years ")), mention.end))
    is_whole_month = bool(mention.day) and not _DAY_NUMBER.search(words)
    quarter = None if "months" in words else mention.quarter
    return When(mention.year, is_fiscal, quarter, months, mention.day, is_whole_month)


def _joined(lowered: str, pieces: list[_TimePiece]) -> tuple[int, int, list[When], bool]:
    """ "Q2 and H1 of 2025" shares a year, and "June 30, 2025 and 2024" shares a day."""
    years: list[When] = []
    for when in (piece.when for piece in pieces if piece.when.year):
        if years and not when.day and (day := years[-1].day) and not when.quarter and not when.is_fiscal:
            same_day = date(when.year or day.year, day.month, min(day.day, 28) if day.month == 2 else day.day)
            when = when._replace(day=same_day, is_whole_month=years[-1].is_whole_month)
        years.append(when._replace(is_fiscal=when.is_fiscal or bool(years and years[-1].is_fiscal)))
    parts = [p.when for p in pieces if not p.when.year]
    start, end = pieces[0].start, pieces[-1].end
    if not (parts and years):
        return start, end, years or parts, True
    if len(parts) == len(years) > 1 and pieces[1].when.year:
        return start, end, [year.filled_from(part) for part, year in zip(parts, years, strict=True)], True
    whens = [year.filled_from(part) for part, year in product(parts, years)]
    if any(year.quarter for year in years):
        whens = [part.filled_from(years[0]) for part in parts] + years
    return start, end, whens, 1 in (len(parts), len(years))


def fits(when: When, start: date | None, end: date, calendar: FiscalCalendar) -> bool:
    """Whether the period from `start` to `end`, or the balance at `end`, may be called `when`."""
    months = months_of(start, end)
    if when.months and months in (3, 6, 9, 12) and months != when.months:
        return False
    if when.day:
        if when.is_whole_month:
            near = (end, end - NEAR, end + NEAR)
            is_at_end = (when.day.year, when.day.month) in {(day.year, day.month) for day in near}
        else:
            is_at_end = abs(when.day - end) <= NEAR
        # What happened on one day may be tagged with the whole period.
        return is_at_end or bool(start and not when.months and start < when.day < end)
    names = _names(when, start, end, calendar)
    return any(
        when.year in (None, year) and when.quarter in (None, quarter or when.quarter)
        for year, quarter in names
    )


def _names(
    when: When, start: date | None, end: date, calendar: FiscalCalendar
) -> list[tuple[int, int | None]]:
    """Each year and quarter by which the period may go."""
    last = end - NEAR if end.day <= NEAR.days else end
    if not calendar.known:
        # The company's year may end in any month, and be named for either end.
        years = {last.year, (end - EARLY_IN_YEAR).year}
        is_part = months_of(start, end) != 12 and (when.is_fiscal or when.quarter)
        return [(year, None) for year in years | ({last.year + 1} if is_part else set())]
    fiscal = calendar.place(last)
    names: list[tuple[int, int | None]] = [fiscal]
    if months_of(start, end) not in (None, 0, 1, 2, 3, 6, 9, 12) and start:
        names += [(year, None) for year in range(start.year, end.year + 1)]
    if not when.is_fiscal:
        middle = end - timedelta(45)
        names += (
            [(middle.year, (middle.month + 2) // 3)]
            if when.quarter
            else [(last.year, None), (middle.year, None)]
        )
    return names
