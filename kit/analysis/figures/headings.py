"""The period that a table's headings give to a cell."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, timedelta
from functools import cached_property
from threading import Lock
from typing import NamedTuple

from cachetools import LRUCache, cached

from kit.analysis.filings.periods import mentions, paired
from kit.documents import Text
from kit.documents.dates import MONTH, month_number

DOCUMENTS_IN_MEMORY = 16
DAYS_IN_MONTH = 365.25 / 12
# A year of whole weeks ends within this many days of where the last one did.
DRIFT_DAYS = 8
_COUNTS = {
    "three": 3,
    "six": 6,
    "nine": 9,
    "twelve": 12,
    "thirteen": 13,
    "fourteen": 14,
    "sixteen": 16,
    "twenty-six": 26,
    "thirty-nine": 39,
    "fifty-two": 52,
    "fifty-three": 53,
}
_LENGTH = re.compile(
    rf"\b(?:(?P<count>\d\d?|{'|'.join(_COUNTS)})[ -](?:fiscal )?(?P<unit>month|week)"
    r"|(?P<quarter>quarters?\b(?! to date)|q[1-4]|[1-4]q)|(?P<half>half|h[12]\b)"
    r"|(?P<year>(?<!half )(?<!half-)years?\b(?![ -](?:to|over|on)\b)|fiscal|annual|fy))"
)
_INSTANT = re.compile(r"\bas (?:of|at)\b|^at\b|\bbalances? (?:at|on)\b|\bend of\b")
_OTHER_PERIOD = re.compile(
    r"\b(?:ago|prior|previous|preceding|last|earlier|next|compared?|versus|vs|since|through|from|until|by)\b"
)
_DAY = re.compile(rf"(?P<month>{MONTH}) ?(?P<day>\d\d?)\b|\b(?P<day_first>\d\d?) (?P<month_last>{MONTH})")
_DATE = re.compile(rf"(?:{_DAY.pattern}),? ?(?P<year>(?:19|20)\d\d)\b")


class CellPeriod(NamedTuple):
    """Whatever is not stated, or cannot be worked out, is None."""

    start: date | None = None
    end: date | None = None
    months: int | None = None
    """0 for a balance."""
    year: int | None = None
    """As the heading names it, where it gives no date."""
    quarter: int | None = None


class HeadingReader:
    """For one document, whose own dates say when a period that a heading only names ended."""

    def __init__(self, content: Text) -> None:
        self._content = content

    def period(self, own: str, shared: Sequence[str], *, is_balance: bool) -> CellPeriod:
        """`own` is the column's heading. `shared` are the captions over the whole table, nearest first."""
        own, *captions = (" ".join(text.lower().split()) for text in (own, *shared))
        named = [mention for mention in paired(mentions(own)) if mention.year]
        if len({mention.year for mention in named}) != 1:
            return CellPeriod()
        year = named[0].year or 0
        quarter = next((mention.quarter for mention in named if mention.quarter), None)
        lengths = (length for text in (own, *captions) if (length := _months(text)) is not None)
        months = 0 if is_balance else next(lengths, None)
        day = _DAY.search(own) or _only_day(captions, year)
        end = _date(day, year) if day else next((mention.day for mention in named if mention.day), None)
        if end is None:
            months = 12 if months is None and self._content.fiscal_period == "FY" else months
            end = self._end_of(year, quarter, months)
        start = self._nearest(end - timedelta(round(months * DAYS_IN_MONTH)), end) if end and months else None
        return CellPeriod(start and start + timedelta(1), end, months, None if day else year, quarter)

    def sentence_period(self, sentence: str) -> CellPeriod:
        """The period of a sentence that states just one, and compares it with no other."""
        words = " ".join(sentence.lower().split())
        named = {(m.year, m.quarter, m.day) for m in paired(mentions(words))}
        if len(named) != 1 or _OTHER_PERIOD.search(words) or _months(words) is None:
            return CellPeriod()
        return self.period(words, [], is_balance=False)

    def _end_of(self, year: int, quarter: int | None, months: int | None) -> date | None:
        """A bare year in a report is the report's own period, so many years before or after."""
        content = self._content
        if not (content.period_end and content.fiscal_year):
            return None
        own_end, stated = date.fromisoformat(content.period_end), content.fiscal_period or ""
        own_quarter = int(stated[1]) if re.fullmatch("Q[1-4]", stated) else 4
        if quarter is None and months == 3 and own_quarter == 4 and stated != "Q4":
            return None
        wanted = quarter or (4 if months == 12 else own_quarter)
        months_later = 12 * (year - content.fiscal_year) + 3 * (wanted - own_quarter)
        return self._nearest(own_end + timedelta(round(months_later * DAYS_IN_MONTH)), own_end)

    def _nearest(self, about: date, like: date) -> date:
        """The period end near `about`, for a company that also ended one on `like`."""
        near = [about + timedelta(days) for days in sorted(range(-DRIFT_DAYS, DRIFT_DAYS + 1), key=abs)]
        same_weekday = [day for day in near if day.weekday() == like.weekday()]
        month_ends = [day for day in near if _ends_month(day)] if _ends_month(like) else []
        # Of those that are possible, the one that the document names most.
        return max([*month_ends, *same_weekday], key=lambda day: self._dates[day])

    @cached_property
    def _dates(self) -> Counter[date | None]:
        text = self._content.text
        years = re.finditer(r"(?<=[\s,])(?:19|20)\d\d\b", text)
        before = Counter(text[max(0, year.start() - 16) : year.end()] for year in years)
        counts: Counter[date | None] = Counter()
        for words, times in before.items():
            if found := _DATE.search(" ".join(words.split())):
                counts[_date(found, int(found["year"]))] += times
        return counts


@cached(LRUCache(DOCUMENTS_IN_MEMORY), key=id, lock=Lock())
def heading_reader(content: Text) -> HeadingReader:
    """One for each document. It holds its `content`, so no other text can take that id."""
    return HeadingReader(content)


def _months(text: str) -> int | None:
    lengths = list(_LENGTH.finditer(text))
    if not lengths:
        return 0 if _INSTANT.search(text) else None
    # "Fiscal" and "year" also stand beside a shorter length, as in "fiscal first quarter".
    shorter = {_length(found) for found in lengths if not found["year"]}
    return 12 if not shorter else shorter.pop() if len(shorter) == 1 else None


def _length(found: re.Match[str]) -> int:
    if not found["count"]:
        return 3 if found["quarter"] else 6
    count = _COUNTS.get(found["count"]) or int(found["count"])
    return count if found["unit"] == "month" else 3 * round(count / 13)


def _only_day(captions: Sequence[str], year: int) -> re.Match[str] | None:
    """The day that the nearest caption with any gives for `year`, or else for every year."""
    for caption in captions:
        if dated := [found for found in _DATE.finditer(caption) if int(found["year"]) == year]:
            return dated[0] if len({found[0] for found in dated}) == 1 else None
        if days := list(_DAY.finditer(caption)):
            applies = len(days) == 1 and (not _DATE.search(caption) or str(year) in caption)
            return days[0] if applies else None
    return None


def _date(day: re.Match[str], year: int) -> date | None:
    with suppress(ValueError):
        return date(
            year, month_number(day["month"] or day["month_last"]), int(day["day"] or day["day_first"])
        )
    return None


def _ends_month(day: date) -> bool:
    return (day + timedelta(1)).day == 1
