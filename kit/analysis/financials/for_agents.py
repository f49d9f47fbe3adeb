"""Standard figures with ready links, as the research agent and the `kit_figures` tool give them."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from kit.analysis.figures.figure import Figure, json_number
from kit.analysis.financials.history import FinancialHistory
from kit.analysis.financials.periods import asked_for, is_same_day, quarters_in, shifted
from kit.analysis.financials.printed import Span
from kit.errors import InputError, NotFoundError

MOST_FIGURES = 60
YEAR_DAYS = 365


def periods_asked(
    tickers: Sequence[str], metrics: Sequence[str], periods: Sequence[str] | None
) -> list[str | None]:
    """Refuses a bad request before any file is read."""
    named: list[str | None] = [*dict.fromkeys(periods or ())]
    for period in named:
        asked_for(period)
    if (total := len(tickers) * len(metrics) * max(1, len(named))) > MOST_FIGURES:
        raise InputError(f"That is {total} figures. Ask for at most {MOST_FIGURES} at a time.")
    return named or [None]


def figure_records(
    history: FinancialHistory, metrics: Sequence[str], periods: Sequence[str | None], *, change: bool
) -> list[dict[str, Any]]:
    """One for each metric and period. A figure that cannot be established has a `reason` and no value."""
    records: list[dict[str, Any]] = []
    for metric in metrics:
        for period in periods:
            figure = history.figure(metric, period)
            record = {"ticker": figure.ticker, "metric": metric, "period": figure._when() or period}
            if figure.value is None:
                records.append({**record, "value": None, "reason": figure.reason})
                continue
            changed = _change(history, metric, figure) if change else None
            optional = {"change": changed, "notes": figure.notes}
            records.append(
                {
                    **record,
                    "value": json_number(figure.value),
                    "unit": figure.unit,
                    "period_end": figure.period_end,
                    "markdown": figure.markdown,
                    **{name: value for name, value in optional.items() if value},
                }
            )
    return records


def _change(history: FinancialHistory, typed: str, figure: Figure) -> str | None:
    """A rate of growth, or a margin's change in points. A loss has no rate of growth."""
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
