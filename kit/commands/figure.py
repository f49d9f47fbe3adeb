from pathlib import Path

from kit.commands._files import exported
from kit.commands._session import DEFAULTS, InSnapshot, VerbSession
from kit.display import Result
from kit.errors import InputError


async def figure(
    ticker: str,
    metric: str,
    /,
    period: str | None = None,
    *,
    series: bool = False,
    version: str | None = None,
    path: InSnapshot = None,
    export: Path | None = None,
    session: VerbSession = DEFAULTS,
) -> Result:
    """Give a standard figure, such as revenue or free_cash_flow, with its formula and citation.

    Example: `kit figure ACME revenue FY2025 --server demo`

    Args:
        ticker: The company.
        metric: A standard name, or an XBRL concept.
        period: FY2025, "Q2 FY2025", TTM or a date. By default the latest year. For a series: annual,
            quarterly or ttm.
        series: Give every period.
        version: An older version.
        path: Only this file or folder.
        export: Also write the series to this .xlsx file, with live formulas and sources.
    """
    series = series or period in ("annual", "quarterly")
    if export and not series:
        raise InputError("--export writes a series. Add --series, or use `kit compare` for one period.")
    snapshot = await session.snapshot(ticker, version)
    if series:
        return await exported(await snapshot.series(metric, period=period, path=path), export)
    return await snapshot.figure(metric, period, path=path)
