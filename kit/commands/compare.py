from kit.commands._session import DEFAULTS, VerbSession
from kit.display import Result


async def compare(
    tickers: str, /, *metrics: str, period: str | None = None, session: VerbSession = DEFAULTS
) -> Result:
    """Set companies' standard figures side by side.

    Example: `kit compare ACME,BRVK,ORVX revenue operating_margin --server demo`

    Args:
        tickers: The companies, with commas between them.
        metrics: Standard names, or XBRL concepts.
        period: FY2025, "Q2 FY2025", TTM or a date. By default each company's latest year.
    """
    return await (await session.client()).evidence.compare(tickers, metrics, period)
