from kit.commands._session import DEFAULTS, InSnapshot, VerbSession
from kit.display import Result


async def download(
    *tickers: str,
    to: str | None = None,
    path: InSnapshot = None,
    version: str | None = None,
    dry_run: bool = False,
    overwrite: bool = False,
    session: VerbSession = DEFAULTS,
) -> Result:
    """Download tickers' files, checked against their hashes. Run it again to resume or repair.

    Example: `kit download NVDA AMD --to evidence --lock kit.lock`

    Args:
        tickers: The companies. Leave them out for all that the lock file pins.
        to: A folder that also gets the files, as TICKER/path. They always go to the store.
        path: Only this file or folder.
        version: An older version, of one ticker.
        dry_run: Show what would happen, and write nothing.
        overwrite: Replace files in the folder that you have changed.
    """
    client = await session.client()
    wanted = tickers or [ticker for ticker, _ in client._mirror.lock.all()]
    return await client.evidence.download(
        wanted, to, version=version, path=path, overwrite=overwrite, dry_run=dry_run
    )
