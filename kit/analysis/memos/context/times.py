"""The phrases of a sentence that name periods, such as "the three months ended June 30, 2025 and 2024"."""

import re
from collections.abc import Iterator
from datetime import date
from itertools import product
from typing import NamedTuple

from kit.documents.dates import quarters_later
from kit.documents.fiscal import LATE_IN_MONTH, UNCLEAR, Mention, Period, mentions

# What only a sentence says of a period.
_IN_PROSE = {
    re.compile(r"\b(?:fiscal )?year[ -]end\b"): Period(quarter=4),
    re.compile(r"\bannual(?= (?:rev|sales|net|op))"): Period(months=12),
    re.compile(r"\bquarterly(?= (?:rev|sales|net|op))"): Period(months=3),
    re.compile(r"\btrailing\b(?: \w+[ -]\w+s\b)?"): Period(months=UNCLEAR, is_trailing=True),
}
FEWEST_WEEKS = 12
_ALWAYS_DATING = ("six months", "nine months")
_FIRST = "first "
_PERIODS = re.compile(r" periods?\b")
_ENDS = re.compile(r" (?:end|of|to)")
_RELATIVE = re.compile(
    r"""\b(?: (?P<year_before>(?:a|one|the)\ year[ -](?:earlier|ago|before)|year[ -](?:ago|earlier)
                |(?:prior|previous|preceding)[ -](?:fiscal\ )?year)
      | (?:last|this|next|prior|previous|preceding|following|same|latest|current|that)[ -](?:fiscal\ |full\ )?
        (?:year|quarter|period|month|half)s?
      | (?:years?|quarters?|months?|decades?)\ (?:earlier|ago|before|later)
      | now|today|ha(?:s|ve)\ since|currently|previously|since\ then|to\ date|ly|py )\b""",
    re.VERBOSE,
)
_GLUE = re.compile(
    r"(?:[ ,/&'’]|\b(?:of|and|or|the|ended|ending|fiscal|years?|calendar|vs|versus|s)\b\.?|(?<=[a-z])-|"
    r"(?<=[rs] )to\b)*"
)
_OF_YEAR_ENDED = re.compile(r" (?:of|in) (?:the|its|our) (?:fiscal )?year (?:ended|ending) ")
_ESTIMATE_SUFFIX = re.compile(r"(?<=\d\d)a\b")


class PeriodPhrase(NamedTuple):
    start: int
    end: int
    periods: list[Period]
    is_ordered: bool = True
    """Its periods are in an order that numbers could follow."""


def periods_in(lowered: str) -> Iterator[PeriodPhrase]:
    lowered = _ESTIMATE_SUFFIX.sub(" ", lowered)
    relative = list(_RELATIVE.finditer(lowered))
    pieces = [piece for mention in _mentions(lowered) if (piece := _dating(lowered, mention))]
    pieces += [
        Mention(*found.span(), period)
        for words, period in _IN_PROSE.items()
        for found in words.finditer(lowered)
        if not any(piece.start == found.start() for piece in pieces)
    ]
    phrase: list[Mention] = []
    for piece in sorted(pieces, key=lambda piece: piece.start):
        is_named = piece.period.year or (piece.period.quarter and piece.period.months)
        if not is_named and any(found.start() <= piece.start < found.end() for found in relative):
            continue
        if phrase and not _GLUE.fullmatch(lowered, min(phrase[-1].end, piece.start), piece.start):
            yield _joined(phrase)
            phrase = []
        phrase.append(piece)
    if phrase:
        yield _joined(phrase)
    for found in relative:
        yield PeriodPhrase(*found.span(), [Period(is_year_before=bool(found["year_before"]))])


def _mentions(lowered: str) -> list[Mention]:
    """In "the second quarter of the year ended December 31, 2025", the date is not the quarter's own."""
    found: list[Mention] = []
    for mention in mentions(lowered):
        part, day = found[-2] if len(found) > 1 else None, mention.period.day
        if (
            day
            and part
            and part.period.quarter
            and _OF_YEAR_ENDED.fullmatch(lowered, part.end, mention.start)
        ):
            day = quarters_later(day, part.period.quarter - 4, by_weeks=False)
            period = Period(day.year, months=part.period.months, day=day, is_whole_month=True)
            found[-2:] = [Mention(part.start, mention.end, period)]
        else:
            found.append(mention)
    return found


def _dating(lowered: str, mention: Mention) -> Mention | None:
    """With all its words, if it dates something. "A quarter of sales" and "within 18 months" do not."""
    period, words = mention.period, lowered[mention.start : mention.end]
    if period.year or period.quarter:
        return mention
    start = mention.start - len(_FIRST) * lowered.endswith(_FIRST, 0, mention.start)
    end = found.end() if (found := _PERIODS.match(lowered, mention.end)) else mention.end
    if not mention.lengths or not all(length.months in (UNCLEAR, 3, 6, 9, 12) for length in mention.lengths):
        return None
    if words.startswith(("q", "half")):
        is_dating = lowered.startswith((" ended", " ending"), end)
    elif mention.lengths[0].in_weeks:
        is_dating = mention.lengths[0].number >= FEWEST_WEEKS
    else:
        needs_end = "month" in words and period.months != UNCLEAR and words not in _ALWAYS_DATING
        is_dating = not needs_end or bool(_ENDS.match(lowered, end))
    return mention._replace(start=start, end=end) if is_dating else None


def _joined(pieces: list[Mention]) -> PeriodPhrase:
    """ "Q2 and H1 of 2025" shares a year, and "June 30, 2025 and 2024" shares a day."""
    years: list[Period] = []
    for when in (piece.period for piece in pieces if piece.period.year):
        if years and not when.day and (day := years[-1].day) and not when.quarter and not when.is_fiscal:
            same_day = date(
                when.year or day.year, day.month, min(day.day, LATE_IN_MONTH) if day.month == 2 else day.day
            )
            when = when._replace(day=same_day, is_whole_month=years[-1].is_whole_month)
        years.append(when._replace(is_fiscal=when.is_fiscal or bool(years and years[-1].is_fiscal)))
    parts = [p.period for p in pieces if not p.period.year]
    start, end = pieces[0].start, pieces[-1].end
    if not (parts and years):
        return PeriodPhrase(start, end, years or parts)
    if len(parts) == len(years) > 1 and pieces[1].period.year:
        return PeriodPhrase(start, end, list(map(Period.filled_from, years, parts)))
    whens = [year.filled_from(part) for part, year in product(parts, years)]
    if any(year.quarter for year in years):
        whens = [part.filled_from(years[0]) for part in parts] + years
    return PeriodPhrase(start, end, whens, 1 in (len(parts), len(years)))
