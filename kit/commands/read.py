from kit.commands._session import DEFAULTS, VerbSession
from kit.display import Result


async def read(
    ticker: str,
    path: str,
    /,
    *,
    version: str | None = None,
    raw: bool = False,
    session: VerbSession = DEFAULTS,
) -> Result | bytes:
    """Show the visible text of a file.

    Example: `kit read ACME data/shipments.csv --server demo`

    Args:
        ticker: The company.
        path: A path as `kit ls` shows it.
        version: An older version.
        raw: Give the exact source bytes instead.
    """
    snapshot = await session.snapshot(ticker, version)
    return await snapshot.read(path) if raw else await snapshot.document(path)
