"""A standard figure's change on a year earlier."""

from contextlib import suppress

from kit.analysis.figures.figure import Figure
from kit.analysis.filings.spans import Span, is_same_day, quarters_in, shifted
from kit.analysis.financials.history import FinancialHistory
from kit.documents.dates import YEAR_DAYS
from kit.errors import InputError, NotFoundError


def change_of(history: FinancialHistory, typed: str, figure: Figure) -> str | None:
    """A link to a rate of growth, or a margin's change in points. A loss has no rate of growth."""
    metric = history.metric(typed)
    start, end = (day and shifted(day, -round(YEAR_DAYS)) for day in (figure.period_start, figure.period_end))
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
