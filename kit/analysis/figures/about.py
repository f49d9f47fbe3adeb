"""What a figure measures, and the period of a result that is worked out from two."""

from collections.abc import Iterable
from datetime import date, timedelta
from typing import NamedTuple


class About(NamedTuple):
    """What a figure measures."""

    unit: str = ""
    period_start: str | None = None
    period_end: str | None = None
    ticker: str | None = None
    label: str = ""
    metric: str | None = None
    period_name: str | None = None
    is_percentage: bool = False
    notes: tuple[str, ...] = ()

    @property
    def when(self) -> str:
        return self.period_name or " to ".join(filter(None, (self.period_start, self.period_end)))

    def name(self, *, with_ticker: bool = True) -> str:
        parts = (self.ticker if with_ticker else None, self.label or "figure", self.when)
        return ", ".join(filter(None, parts))


def combined_period(operands: Iterable[About], operator: str) -> tuple[str | None, str | None]:
    """Adjoining periods add up, and a period less its first or last part is the rest. Else, the later one."""
    periods = [(about.period_start, about.period_end) for about in operands]
    (left_start, left_end), (right_start, right_end) = periods[0], periods[-1]
    if operator == "-" and left_start and right_start and left_start < right_start and left_end == right_end:
        return left_start, _moved(right_start, -1)
    periods.sort(key=lambda period: (period[1] or "", bool(period[0])))
    (early_start, early_end), (start, end) = periods[0], periods[-1]
    if early_start and early_end and start and early_end != end:
        if operator == "+" and _moved(early_end, 1) == start:
            return early_start, end
        if operator == "-" and early_start == start:
            return _moved(early_end, 1), end
    return start, end


def _moved(day: str, days: int) -> str:
    return (date.fromisoformat(day) + timedelta(days)).isoformat()
