from pathlib import Path

from kit.commands._files import exported
from kit.commands._session import DEFAULTS, InSnapshot, VerbSession
from kit.display import Result


async def statement(
    ticker: str,
    /,
    kind: str = "income",
    *,
    period: str | None = None,
    periods: int | None = None,
    version: str | None = None,
    path: InSnapshot = None,
    export: Path | None = None,
    session: VerbSession = DEFAULTS,
) -> Result:
    """Show a financial statement as printed, joined across filings.

    Example: `kit statement ACME income --server demo`

    Args:
        ticker: The company.
        kind: income, balance or cash_flow.
        period: annual, quarterly or ttm, or one period such as FY2025.
        periods: Only this many of the latest.
        version: An older version.
        path: Only this file or folder.
        export: Also write it to this .xlsx file, with live formulas and sources.
    """
    snapshot = await session.snapshot(ticker, version)
    return await exported(await snapshot.statement(kind, period=period, periods=periods, path=path), export)
