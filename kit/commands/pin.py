from kit.commands._session import DEFAULTS, VerbSession
from kit.display import Result


async def pin(*tickers: str, version: str | None = None, session: VerbSession = DEFAULTS) -> Result:
    """Pin tickers at their current versions in kit.lock, so that later runs get the same evidence.

    Example: `kit pin NVDA AMD`

    Args:
        tickers: The companies to pin, or to move to their current versions. Leave them out to list the pins.
        version: An older version, of one ticker.
    """
    from kit.client.evidence.lock import Lock, Pin, Pinned

    if tickers or version:
        return await (await session.client()).evidence.pin(tickers, version=version)
    lock = Lock(session.options().lock, server="")
    return Pinned(lock.path, (Pin(ticker, pinned, server) for (ticker, server), pinned in lock.all().items()))
