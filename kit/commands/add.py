from kit.commands._session import DEFAULTS, InSnapshot, VerbSession
from kit.display import Result


async def add(
    ticker: str,
    /,
    *paths: str,
    path: InSnapshot = None,
    replace: bool = False,
    session: VerbSession = DEFAULTS,
) -> Result:
    """Add files and folders to a ticker's evidence, in the store or on a team's server.

    Example: `kit add NVDA filings/NVDA notes.md`

    Args:
        ticker: The company.
        paths: Files, and folders whose files keep their paths within them. Hidden files are skipped.
        path: A folder in the snapshot to put them in.
        replace: Allow different bytes at a path that already exists.
    """
    client = await session.client()
    return await client.evidence.add(ticker, *paths, path=path, replace=replace)
