"""The company's own name for the period that a document reports on. Text here has single spaces."""

import re
from collections import Counter
from collections.abc import Iterator
from datetime import date
from itertools import chain, islice

from kit.documents.dates import (
    DATE,
    LAST_MONTH_IN_DOUBT,
    LAST_QUARTER,
    QUARTER_DAYS,
    date_at,
    quarters_later,
    year_ending,
)
from kit.documents.fiscal import mentions

_CLEARLY_MORE_OFTEN = 1.5
# A first quarter's report speaks of three months this often, and of no longer span.
_OFTEN = 5
_CLAUSE_REACH = 70

# What only a title says. Elsewhere, "9M" may be nine million and "HY" high yield.
_IN_TITLES = {
    9: re.compile(r"\b9m\b"),
    12: re.compile(r"\b(?:annual|final|year[ -]end) (?:financial )?results"),
    6: re.compile(r"\bhy\b"),
}
_WITH_ITS_QUARTER = re.compile(r"\b(?:three|quarter) and (?:the )?six\b")
_BETWEEN = re.compile(r"[ ,-]{0,2}(?:(?:of|for|and|the|full|fiscal|year|ended)[ -]){0,5}")
_SPLIT_YEAR = re.compile(r"(?<=20\d\d[/-])20(?=\d\d\b)")
_CLIPPED_YEAR = re.compile(r"(?<!\S)['’‘](?=\d\d\b(?!-[kq]))")
# In a title, these are a share of something, a term, or a year that is not over.
_NO_SPAN = re.compile(
    r"half(?![ -]?year)|(?:twelve|12)[ -]months?\b(?! ended| to )|(?:fiscal )?years? ending"
)
_COMPARED = re.compile(r"(?:compared|than|from|versus|vs|over|since|prior|last year)\b[^.;]{0,50}$")
_FORECAST = re.compile(r"\b(?:expect|anticipate|will\b|plans?\b)")
_ENDED = re.compile(
    rf"(?P<span>months?|weeks?|quarter|year|period)\b[^.;]{{0,30}}?\b(?:ended|to)(?: on)?:? (?P<date>{DATE})"
)


def flattened(text: str) -> str:
    """In lower case, on one line, with one kind of dash. PDFium writes a line-end hyphen as U+FFFE."""
    return " ".join(re.sub("[‐-―−\ufffe]", "-", text).lower().split())


def period_named(words: str) -> str | None:
    """Q1 to Q4, H1, H2 or FY. "Second quarter and first half" is a quarter's release."""
    found = [mention for mention in mentions(words) if not mention.period.is_trailing]
    parts = [mention.period for mention in found if mention.period.quarter]
    if quarter := next((part.quarter for part in parts if part.months == 3), None):
        return f"Q{quarter}"
    said = (m for m in found if not _NO_SPAN.match(words, m.start))
    months = {length.months for mention in said for length in mention.lengths}
    months |= {length for length, pattern in _IN_TITLES.items() if pattern.search(words)}
    if 9 in months:
        return "Q3"
    if 6 in months and _WITH_ITS_QUARTER.search(words):
        return "Q2"
    if 12 in months:
        return "FY"
    return ("H2" if {part.quarter for part in parts} == {4} else "H1") if 6 in months else None


def year_named(words: str) -> int | None:
    """The first year that is no part of a date."""
    return next(
        (mention.period.year for mention in mentions(_years_only(words)) if mention.period.year), None
    )


def _years_only(words: str) -> str:
    """Without dates, and with "2023/2024" and "'24" each spelled as one fiscal year."""
    return _SPLIT_YEAR.sub("", _CLIPPED_YEAR.sub("fy", re.sub(DATE, "|", words)))


def period_ends(text: str) -> Iterator[tuple[str, date]]:
    """Each date on which a period is said to have ended, with the word for its length."""
    for match in _ENDED.finditer(text):
        if day := date_at(match["date"]):
            yield match["span"], day


def last_year_end(text: str) -> date | None:
    """The latest that a report speaks of often."""
    ends = Counter(day for span, day in period_ends(text) if span in ("year", "weeks"))
    most = max(ends.values(), default=0)
    return max((day for day, times in ends.items() if 2 * times > most), default=None)


def quarter_ending(end: date, text: str) -> int | None:
    """Which quarter of the fiscal year ends on `end`, by what the document says of that day."""
    day = rf"(?:{end:%b}\w*\.? {end.day}\b|{end.day} {end:%b})".lower()
    lead_ins = [
        text[max(0, match.start() - 50) : match.start()].rpartition(". ")[2]
        for match in re.finditer(rf"ended(?: on)? {day}", text)
    ]
    said = Counter(LAST_QUARTER[period] for words in lead_ins if (period := period_named(words)))
    if interim := [quarter for quarter, _ in said.most_common() if quarter < 4]:
        return interim[0]
    year_ends = [day for span, day in period_ends(text) if span == "year" and 0 <= (end - day).days < 300]
    if year_ends:
        return round((end - Counter(year_ends).most_common(1)[0][0]).days / QUARTER_DAYS) or 4
    return 1 if len(lead_ins) >= _OFTEN and not re.search("(?:six|nine) months ended", text) else None


def year_of_quarter(end: date, quarter: int, text: str, *, exact: bool = True) -> int | None:
    """The fiscal year of the quarter that ends on `end`, or near it. None where it could have two names."""
    year_end = quarters_later(end, 4 - quarter, by_weeks=True)
    if year_end.month > LAST_MONTH_IN_DOUBT + 2 * (not exact):
        return year_end.year
    if exact and year_ending(year_end) < year_end.year:
        return year_ending(year_end)
    named = {year_end.year, year_end.year - 1} & set(_years_beside(quarter, text))
    return max(named) if named else _year_tied_to(end, text)


def year_of_report(end: date, text: str) -> int:
    """A year that ends by March 2023 is "fiscal 2022" to some companies, and their reports say so."""
    if end.month > LAST_MONTH_IN_DOUBT or year_ending(end) < end.year:
        return year_ending(end)
    text = flattened(text)
    if tied := _year_tied_to(end, text):
        return tied
    named = Counter(map(int, re.findall(r"\b(?:fiscal(?: year)?|fy|in|for|during) ?(\d{4})\b", text)))
    return end.year - (named[end.year - 1] > _CLEARLY_MORE_OFTEN * named[end.year])


def _years_beside(quarter: int, text: str) -> Iterator[int]:
    """The years that are named with this quarter or half, other than in a comparison or a forecast."""
    text = _years_only(text)
    found = mentions(text)
    years = [mention for mention in found if mention.period.year]
    for part in found:
        if part.period.quarter != quarter or (part.period.months, quarter) == (6, 4):
            continue
        before = text[max(0, part.start - _CLAUSE_REACH) : part.start]
        sentence = before.rpartition(". ")[2] + text[part.start : part.end + _CLAUSE_REACH].partition(". ")[0]
        if _COMPARED.search(before) or _FORECAST.search(sentence):
            continue
        following = (one for one in years if _BETWEEN.fullmatch(text, part.end, one.start))
        leading = (one for one in years if one.end + 1 == part.start)
        yield from islice(filter(None, (one.period.year for one in chain([part], following, leading))), 1)


def _year_tied_to(end: date, text: str) -> int | None:
    """As in "fiscal 2021 was the 52 weeks ended January 29, 2022", or that date and then "(fiscal 2021)"."""
    name = r"(?P<year>(?:\bfiscal(?: year)?|\bfy) ?\d{2,4})"
    gap = r"(?:(?! and (?!ended)| compared | versus | than )[^.;\d]|\b\d\d\b){0,45}?"
    ties = (rf"{name}{gap}ended(?: on)? (?P<date>{DATE})", rf"(?P<date>{DATE}),? \(\W?{name}")
    years = Counter(
        year_named(match["year"])
        for tie in ties
        for match in re.finditer(tie, text)
        if date_at(match["date"]) == end
    )
    return next((year for year, _ in years.most_common(1) if year and abs(year - end.year) <= 1), None)
