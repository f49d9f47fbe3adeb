"""A standard figure's change on a year earlier."""

from contextlib import suppress

from kit.analysis.figures.figure import Figure
from kit.analysis.financials.history import FinancialHistory
from kit.analysis.financials.periods import is_same_day, quarters_in, shifted
from kit.analysis.financials.printed import Span
from kit.errors import InputError, NotFoundError

YEAR_DAYS = 365


def change_of(history: FinancialHistory, typed: str, figure: Figure) -> str | None:
    """A link to a rate of growth, or a margin's change in points. A loss has no rate of growth."""
    metric = history.metric(typed)
    start, end = (day and shifted(day, -YEAR_DAYS) for day in (figure.period_start, figure.period_end))
    periods = history.periods(metric)
    last = next((day for day in periods.ends if end and is_same_day(day, end)), None)
    if last is None:
        return None
    quarters = quarters_in(Span(start, last)) if start else None
    span = periods.ending(last, quarters) if quarters else Span(None, last)
    earlier = history.established(metric, span, periods.name(span)).figure
    with suppress(InputError, NotFoundError):
        if figure._about.is_percentage:
            points = figure - earlier
            return points.cite(f"{round(points * 100, 1)} points")
        return (figure / earlier - 1).markdown if figure > 0 and earlier > 0 else None
    return None
