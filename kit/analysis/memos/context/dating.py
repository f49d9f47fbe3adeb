"""Which periods a source allows a cited figure to be of."""

import re
from datetime import date
from functools import cached_property

from kit.analysis.filings.calendar import FiscalCalendar
from kit.analysis.filings.periods import fits, may_be_same
from kit.analysis.filings.spans import months_of
from kit.analysis.memos.context import governing
from kit.analysis.memos.context.outline import PERIOD
from kit.analysis.memos.context.surroundings import Surroundings
from kit.documents.dates import day_of
from kit.documents.fiscal import LATE_IN_MONTH, Period

PASSAGE_ABOVE = 1500
ANY_TIME = Period()


class Dating(Surroundings):
    @cached_property
    def calendar(self) -> FiscalCalendar:
        return FiscalCalendar([self.document.file])

    @property
    def months(self) -> int | None:
        return months_of(self.start, self.end) if self.end else None

    @property
    def closes(self) -> date | None:
        """For putting figures in order. A column that names only a year has no dates, but has a place."""
        if self.end or self.sentence or len(self._named_periods) != 1:
            return self.end
        [when] = self._named_periods
        return when.day or (date(when.year, 3 * (when.quarter or 4), LATE_IN_MONTH) if when.year else None)

    def may_be_of(self, when: Period) -> bool:
        """Whether nothing in the source rules out this period."""
        dates = {(day_of(tag.period_start), day_of(tag.period_end)) for tag in self.tags} | {
            (self.start, self.end)
        }
        if self.tags and any(end and fits(when, start, end, self.calendar) for start, end in dates):
            return True
        named = self._named_periods
        if self.end and (self.tags or self.cell):
            if not self.tags and fits(when, self.start, self.end, self.calendar):
                return True
            # Where the words and the tag agree, the tag says which of several periods is meant.
            if any(any(other) and fits(other, self.start, self.end, self.calendar) for other in named):
                return False
            return any(
                other.year and may_be_same(when, other, self.calendar)
                for other in named or self._mentioned_periods
            )
        if named:
            return any(may_be_same(when, other, self.calendar) for other in named)
        return not self._is_of_the_report(when)

    def names_period(self, label: str, when: Period = ANY_TIME) -> bool:
        """Whether a label of the source names a year or a day that may be `when`."""
        return any(
            other.year and may_be_same(when, other, self.calendar)
            for other in self.reader.outline(label).values(PERIOD)
        )

    @cached_property
    def _named_periods(self) -> list[Period]:
        if self.sentence:
            return self.sentence.periods
        labels = (self.figure.heading, self.figure.row_label)
        return next(
            (
                whens
                for label in labels[:: -1 if self.tags else 1]
                if (whens := self.reader.outline(label).values(PERIOD))
            ),
            [],
        )

    @property
    def _mentioned_periods(self) -> list[Period]:
        return self.sentence.outline.values(PERIOD) if self.sentence else []

    def _is_of_the_report(self, when: Period) -> bool:
        """An undated result is of the report's own time, so not of a year that nothing near it names."""
        year, sentence = self.document.file.fiscal_year, self.sentence
        if not (when.year and year and sentence and sentence.metrics) or self._mentioned_periods:
            return False
        end = day_of(self.document.file.period_end)
        if when.year == year or (
            end and fits(Period(when.year, is_fiscal=when.is_fiscal), None, end, self.calendar)
        ):
            return False
        above = self.document.text[max(0, self.place.start - PASSAGE_ABOVE) : self.place.start]
        is_base = governing.is_base(sentence.outline, sentence.at)
        return not (
            is_base or str(when.year) in above or re.search(r"(?i)outlook|guidance|expect|ago|prior", above)
        )

    def period_name(self) -> str:
        """Such as "FY2025" or "Q2 FY2025"."""
        if not (self.end and self.calendar.known and self.months in (3, 12)):
            return ""
        year, quarter = self.calendar.place(self.end)
        return (
            Period(year, quarter, self.months, is_fiscal=True).name
            if self.months == 3 or quarter == 4
            else ""
        )
