from pathlib import Path

from kit.commands._files import exported
from kit.commands._session import DEFAULTS, VerbSession
from kit.display import Result


async def compare(
    tickers: str,
    /,
    *metrics: str,
    period: str | None = None,
    export: Path | None = None,
    session: VerbSession = DEFAULTS,
) -> Result:
    """Set companies' standard figures side by side.

    Example: `kit compare ACME,BRVK,ORVX revenue operating_margin --server demo`

    Args:
        tickers: The companies, with commas between them.
        metrics: Standard names, or XBRL concepts. A period may come last, as for `kit figure`.
        period: FY2025, "Q2 FY2025", TTM or a date. By default each company's latest year.
        export: Also write it to this .xlsx file, with live formulas and sources.
    """
    from kit.documents.fiscal import mentions

    named = mentions(metrics[-1].lower()) if metrics and period is None else []
    if any(mention.period.year or mention.period.is_trailing for mention in named):
        metrics, period = metrics[:-1], metrics[-1]
    return await exported(await (await session.client()).evidence.compare(tickers, metrics, period), export)
