from pathlib import Path

from kit.commands._files import exported
from kit.commands._session import DEFAULTS, InSnapshot, VerbSession
from kit.display import Result


async def breakdown(
    ticker: str,
    /,
    metric: str = "revenue",
    period: str | None = None,
    *,
    by: str = "segment",
    version: str | None = None,
    path: InSnapshot = None,
    export: Path | None = None,
    session: VerbSession = DEFAULTS,
) -> Result:
    """Break a figure down by segment, geography or product, with nothing counted twice.

    Example: `kit breakdown ACME revenue --by segment --server demo`

    Args:
        ticker: The company.
        metric: A standard name, or an XBRL concept.
        period: FY2025, "Q2 FY2025", TTM or a date. By default the latest year.
        by: segment, geography or product.
        version: An older version.
        path: Only this file or folder.
        export: Also write it to this .xlsx file, with live formulas and sources.
    """
    snapshot = await session.snapshot(ticker, version)
    return await exported(await snapshot.breakdown(metric, by=by, period=period, path=path), export)
