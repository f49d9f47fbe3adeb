"""The company's own name for the period that a document reports on. Text here has single spaces."""

import re
from collections import Counter
from collections.abc import Iterator
from datetime import date

from kit.documents.dates import (
    DATE,
    LAST_MONTH_IN_DOUBT,
    LAST_QUARTER,
    QUARTER_DAYS,
    date_at,
    quarters_later,
    year_ending,
)
from kit.documents.numerals import SYMBOL

_CLEARLY_MORE_OFTEN = 1.5
# A first quarter's report speaks of three months this often, and of no longer span.
_OFTEN = 5

_ORDINALS = {"fir": 1, "1st": 1, "sec": 2, "2nd": 2, "thi": 3, "3rd": 3, "fou": 4, "4th": 4}
_QUARTER = (
    r"(?:\b(?:first|second|third|fourth|1st|2nd|3rd|4th)[ -]{0,2}(?:fiscal )?quarter\b"
    r"|(?<![a-z])f?q[1-4](?:(?!\d)|(?=\d\d\b|20\d\d\b))|\b[1-4]q(?=fy|[^a-z]|$))"
)
# In order of precedence: "second quarter and first half" is a quarter's release.
_SPANS = {
    "Q3": r"\bnine[ -]months?\b|\b9m\b|\b(?:36|39|40|thirty-nine)[ -]weeks?\b",
    "Q2": r"\b(?:three|quarter) and (?:the )?six[ -]months?\b",
    "FY": r"\bfull[ -](?:fiscal )?year\b|\b(?:annual|final|year[ -]end) (?:financial )?results"
    r"|(?<!half.)\byear (?:ended|to \d)|\b(?:5[23]|fifty-t\w+)[ -]weeks?\b"
    r"|\b(?:twelve|12) months (?:ended|to)",
    "H1": r"\b(?:first|1st)[ -]half\b|\bhalf[ -]?year|\b(?:h1|1h|hy)(?![a-z])|\b(?:six|6)[ -]months?\b"
    r"|\b(?:2[4678]|twenty-six)[ -]weeks?\b",
    "H2": r"\b(?:second|2nd)[ -]half\b|\b(?:h2|2h)(?![a-z])",
}
_FISCAL = r"(?:\bfiscal(?: year)?|(?<![a-z])fy|(?<=\dq)fy)"
_YEAR = (
    rf"(?:(?:{_FISCAL}[ -]?|(?<=q[1-4])|(?<=[1-4]q)|(?<=h[12y])|(?<=[12]h)"
    rf"|(?<=['’‘]))['’‘]?(?:19|20)?|\b(?<!{SYMBOL})(?:19|20))"
    r"\d\d(?:[/-](?:20)?\d\d)?(?![\d%]|[.,]\d)"
)
_BETWEEN = r"[ ,-]{0,2}(?:(?:of|for|and|the|full|fiscal|year|ended)[ -]){0,5}"
_COMPARED = re.compile(r"(?:compared|than|from|versus|vs|over|since|prior|last year)\b[^.;]{0,50}$")
_FORECAST = re.compile(r"\b(?:expect|anticipate|will\b|plans?\b)")
_ENDED = re.compile(
    rf"(?P<span>months?|weeks?|quarter|year|period)\b[^.;]{{0,30}}?\b(?:ended|to)(?: on)?:? (?P<date>{DATE})"
)


def flattened(text: str) -> str:
    """In lower case, on one line, with one kind of dash. PDFium writes a line-end hyphen as U+FFFE."""
    return " ".join(re.sub("[‐-―−\ufffe]", "-", text).lower().split())


def period_named(words: str) -> str | None:
    """Q1 to Q4, H1, H2 or FY."""
    if quarter := re.search(_QUARTER, words):
        return f"Q{_number_of(quarter[0])}"
    return next((period for period, span in _SPANS.items() if re.search(span, words)), None)


def year_named(words: str) -> int | None:
    """The first year that is no part of a date. "2023/24" is 2024."""
    found = re.search(_YEAR, re.sub(DATE, " ", words))
    return _year_of(found[0]) if found else None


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
    for match in re.finditer(rf"{_QUARTER}|\bh1\b|\bfirst[ -]half\b", text):
        before = text[max(0, match.start() - 70) : match.start()]
        sentence = before.rpartition(". ")[2] + text[match.start() : match.end() + 70].partition(". ")[0]
        if LAST_QUARTER[period_named(match[0]) or "FY"] != quarter:
            continue
        if _COMPARED.search(before) or _FORECAST.search(sentence):
            continue
        after = re.compile(rf"{_BETWEEN}({_YEAR})").match(text, match.end())
        if year := after or re.search(rf"({_YEAR}) $", re.sub(DATE, " ", before)):
            yield _year_of(year[1])


def _year_tied_to(end: date, text: str) -> int | None:
    """As in "fiscal 2021 was the 52 weeks ended January 29, 2022", or that date and then "(fiscal 2021)"."""
    name = rf"(?P<year>{_FISCAL} ?\d{{2,4}})"
    gap = r"(?:(?! and (?!ended)| compared | versus | than )[^.;\d]|\b\d\d\b){0,45}?"
    ties = (rf"{name}{gap}ended(?: on)? (?P<date>{DATE})", rf"(?P<date>{DATE}),? \(\W?{name}")
    years = Counter(
        _year_of(match["year"])
        for tie in ties
        for match in re.finditer(tie, text)
        if date_at(match["date"]) == end
    )
    return next((year for year, _ in years.most_common(1) if abs(year - end.year) <= 1), None)


def _number_of(quarter: str) -> int:
    return _ORDINALS.get(quarter[:3]) or int(quarter.strip("fq"))


def _year_of(written: str) -> int:
    year = int(re.findall(r"\d+", written)[-1])
    return year if year >= 100 else year + (1900 if year >= 80 else 2000)
