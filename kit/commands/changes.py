from kit.commands._session import DEFAULTS, VerbSession
from kit.display import Result
from kit.errors import InputError
from kit.store.names import clean_ticker


async def changes(
    ticker: str,
    from_version: str | None = None,
    to_version: str | None = None,
    /,
    *,
    session: VerbSession = DEFAULTS,
) -> Result:
    """List the files that were added, removed or modified between two versions.

    Example: `kit changes ACME --server demo`

    Args:
        ticker: The company.
        from_version: The earlier version. By default the pinned one, else the one before the current one.
        to_version: The later version. By default the current one.
    """
    client = await session.client()
    from_version = from_version or client._mirror.lock.version(clean_ticker(ticker))
    if from_version is None:
        snapshot = await client.evidence.snapshot(ticker)
        earlier = [
            version for version in await client.evidence.versions(ticker) if version != snapshot.version
        ]
        if not earlier:
            raise InputError(f"The store has only one version of {snapshot.ticker}. Name an earlier one.")
        from_version = earlier[-1]
    return await client.evidence.changes(ticker, from_version, to_version)
