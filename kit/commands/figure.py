from kit.commands._session import DEFAULTS, InSnapshot, VerbSession
from kit.display import Result


async def figure(
    ticker: str,
    metric: str,
    /,
    period: str | None = None,
    *,
    series: bool = False,
    version: str | None = None,
    path: InSnapshot = None,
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
    """
    snapshot = await session.snapshot(ticker, version)
    if series or period in ("annual", "quarterly"):
        return await snapshot.series(metric, period=period, path=path)
    return await snapshot.figure(metric, period, path=path)
