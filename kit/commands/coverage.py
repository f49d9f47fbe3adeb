from kit.commands._session import DEFAULTS, VerbSession
from kit.display import Result


async def coverage(ticker: str, /, *, session: VerbSession = DEFAULTS) -> Result:
    """Show which sources have landed for a ticker, which are missing or failed, and why.

    Example: `kit coverage ACME --server demo`

    Args:
        ticker: The company.
    """
    return await (await session.client()).coverage(ticker)
