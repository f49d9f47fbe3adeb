"""The days on which a company's periods end, from the dates that one of its documents names."""

import re
from collections import Counter
from datetime import date, timedelta
from functools import cached_property
from math import remainder
from threading import Lock

from cachetools import LRUCache, cached

from kit.analysis.filings.spans import SAME_DAY
from kit.documents import Text
from kit.documents.dates import DATE, LAST_QUARTER, MONTH_DAYS, QUARTER_DAYS, date_at, day_of, is_month_end
from kit.documents.forms import REPORTS, kind_of

DOCUMENTS_IN_MEMORY = 16
# An interim report names its own end, that of a year before, and the last year's end most.
MAIN_DATES = 3
_YEAR = re.compile(r"[12][09]\d\d\b")
_DATE_AT_END = re.compile(rf"{DATE}\Z")
_WEEKS = re.compile(r"53(?:rd)?[ -]week|ifty-three[ -]week|day (?:closest|nearest)|[Ww]eeks [Ee]nded")


class PeriodEnds:
    def __init__(self, content: Text) -> None:
        self._content = content
        self.own_end = day_of(content.period_end)
        self.is_annual = content.fiscal_period == "FY" or kind_of(content.form) == "annual"
        self.own_quarter = 4 if self.is_annual else LAST_QUARTER.get(content.fiscal_period or "")
        is_report = kind_of(content.form) in REPORTS
        self.report_year = content.fiscal_year if is_report else None

    def end_of(self, year: int, quarter: int) -> date | None:
        """That of a fiscal quarter, counted from the document's own."""
        if not (self.own_end and self.own_quarter and self._content.fiscal_year):
            return None
        months = 12 * (year - self._content.fiscal_year) + 3 * (quarter - self.own_quarter)
        return self.moved(self.own_end, months) if months else self.own_end

    def moved(self, end: date, months: int) -> date:
        """The period end so many months after this one, or before it."""
        about = end + timedelta(round(months * MONTH_DAYS))
        near = [about + timedelta(days) for days in sorted(range(-SAME_DAY, SAME_DAY + 1), key=abs)]
        month_end = next(filter(is_month_end, near), None)
        if month_end and (not self._counts_weeks(end) or month_end.month == self._fixed_year_end):
            return month_end
        return max((day for day in near if day.weekday() == end.weekday()), key=lambda day: self._dates[day])

    def is_estimate(self, end: date) -> bool:
        """It was counted in weeks, and the document never names it."""
        return not is_month_end(end) and end != self.own_end and not self._dates[end]

    def as_closing(self, day: date) -> date:
        """A balance at the first day of a period is that at the end of the day before."""
        before = day - timedelta(1)
        if self.own_end and self._counts_weeks(self.own_end):
            return before if before.weekday() == self.own_end.weekday() else day
        return before if day.day == 1 else day

    def _counts_weeks(self, end: date) -> bool:
        if not is_month_end(end):
            return True
        # A year of whole weeks may happen to end with a month.
        named = (day for day, _ in self._dates.most_common(MAIN_DATES) if day != end)
        others = [day for day in named if abs(remainder((day - end).days, QUARTER_DAYS)) <= SAME_DAY]
        if any(day.weekday() == end.weekday() and not is_month_end(day) and day.day != 1 for day in others):
            return True
        return self._speaks_of_weeks and not any(
            is_month_end(day) and day.weekday() != end.weekday() for day in others[:1]
        )

    @cached_property
    def _speaks_of_weeks(self) -> bool:
        return bool(_WEEKS.search(self._content.text))

    @cached_property
    def _fixed_year_end(self) -> int | None:
        """Its month, for a company whose quarters end on a weekday though its year ends with a month."""
        if not self.own_end or self.own_quarter in (None, 4):
            return None
        months_ago = 3 * (self.own_quarter or 0)
        about = self.own_end - timedelta(round(months_ago * MONTH_DAYS))
        near = (day for day, _ in self._dates.most_common() if abs((day - about).days) <= SAME_DAY)
        day = next(near, None)
        return day.month if day and is_month_end(day) and day.weekday() != self.own_end.weekday() else None

    @cached_property
    def _dates(self) -> Counter[date]:
        text = self._content.text
        before = Counter(text[max(0, year.start() - 16) : year.end()] for year in _YEAR.finditer(text))
        counts: Counter[date] = Counter()
        for words, times in before.items():
            if (found := _DATE_AT_END.search(" ".join(words.split()))) and (day := date_at(found[0])):
                counts[day] += times
        return counts


@cached(LRUCache(DOCUMENTS_IN_MEMORY), key=id, lock=Lock())
def period_ends(content: Text) -> PeriodEnds:
    """One for each document. It holds its `content`, so no other text can take that id."""
    return PeriodEnds(content)
