"""The periods that a memo's number may be of. If its words name none, the last that the memo named."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from kit.analysis.filings.calendar import FiscalCalendar
from kit.analysis.filings.periods import is_named, is_year
from kit.analysis.filings.spans import Span, days_between, is_same_day, months_of
from kit.analysis.memos.context import directions, governing
from kit.analysis.memos.context.outline import NUMBER, PERIOD
from kit.analysis.memos.context.wording import Wording
from kit.documents.dates import QUARTER_DAYS, YEAR_DAYS
from kit.documents.fiscal import UNCLEAR, Period

YEAR, QUARTER = round(YEAR_DAYS), round(QUARTER_DAYS)
_SEQUENTIAL = re.compile(r"sequential|\bq/q|\bqoq|quarter[- ]o\w+[- ]quarter|(?:prior|previous|last) quarter")
_YEARLY = re.compile(r"\by/y|\byoy|\byear\b")


class CompanyPeriods(NamedTuple):
    calendar: FiscalCalendar
    latest: Sequence[str]
    """The last days of its latest year and its latest period."""

    def is_latest(self, span: Span) -> bool:
        return any(is_same_day(span.end, end) for end in self.latest)

    def names(self, periods: Iterable[Period], span: Span) -> bool:
        return any(is_named(period, span, self.calendar) for period in periods)


class Timing:
    """`carried` are the periods that the memo last named."""

    def __init__(self, wording: Wording, carried: Sequence[Period]) -> None:
        outline, at = wording.outline, wording.at
        labels = " ".join(label.lowered for label in wording.labels)
        self._is_trailing = any(
            when.is_trailing for words in (outline, *wording.labels) for when in words.values(PERIOD)
        )
        self._dated = [when for when in wording.periods if when.year]
        self._parts = [when for when in wording.periods if when.quarter or when.months]
        self._carried = carried
        self._follows_row = bool(wording.cell) and not any(
            PERIOD in o.words for o in (outline, *wording.labels)
        )
        is_year_before = any(when.is_year_before for when in wording.periods) and not wording.change
        # In "a loss on revenue of $5", nothing is compared.
        self.is_base = is_year_before or (
            not outline.before(at).endswith("on M of ")
            and governing.is_base(outline, at)
            and not directions.is_change(outline, at)
        )
        self._bases = [when for when in governing.base_periods(outline, at) if when.year]
        following = next((t for t in outline.tokens[at + 1 :] if t.word == NUMBER), None)
        after = outline.lowered[outline.tokens[at].end : following.start if following else None]
        near = after if _SEQUENTIAL.search(after) or _YEARLY.search(after) else f"{outline.lowered} {labels}"
        self._step = QUARTER if _SEQUENTIAL.search(near) else YEAR
        if self._bases and wording.change:
            self._dated = [when for when in self._dated if when not in self._bases]
        self.years = {when.year for when in (*self._dated, *self._bases, *carried) if when.year}

    def admits(self, span: Span, times: CompanyPeriods, anchor: Span | None) -> bool:
        """`anchor` is the period of the number that was matched before it in the sentence."""
        if self._follows_row and anchor:
            return span.goes_with(anchor)
        if self._dated:
            years = (when if when.day else when._replace(months=12) for when in self._dated)
            return times.names(years if self._is_trailing else self._dated, span)
        if self.is_base:
            # A balance is also compared with the last year's end.
            steps = (
                [self._step]
                if span.start or not is_year(span, times.calendar)
                else range(QUARTER, YEAR + 1, QUARTER)
            )
            return any(self._is_current(span.moved(step), times, anchor) for step in steps)
        return self._is_current(span, times, anchor)

    def _is_current(self, span: Span, times: CompanyPeriods, anchor: Span | None) -> bool:
        if self._parts and not times.names(self._parts, span):
            return False
        if anchor and not self._parts:
            return span.goes_with(anchor)
        months = months_of(*span.dates)
        if self._is_trailing:
            return months in (None, 12) and times.is_latest(span)
        if self._parts:
            years = [Period(when.year, months=UNCLEAR, is_fiscal=when.is_fiscal) for when in self._carried]
            return times.is_latest(span) or times.names(years, span)
        if times.names(self._carried, span):
            return True
        is_usual = months in (None, 3) or is_year(span, times.calendar)
        return is_usual and times.is_latest(span) and (months is None or not self._carried)

    def is_measured_from(self, base: Span, span: Span, times: CompanyPeriods) -> bool:
        """Whether a change up to `span` starts from `base`."""
        if base.end >= span.end or bool(base.start) != bool(span.start):
            return False
        if self._bases:
            lengths = {months_of(*each.dates) for each in (base, span)}
            whens = (when._replace(months=when.months or UNCLEAR) for when in self._bases)
            return len(lengths) == 1 and times.names(whens, base)
        is_step = base.moved(self._step).goes_with(span)
        since_year_end = days_between(base.end, span.end) < YEAR
        return is_step or (not span.start and since_year_end and is_year(base, times.calendar))
