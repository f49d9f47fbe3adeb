from kit.commands._session import DEFAULTS, VerbSession
from kit.display import Result


async def download(
    *tickers: str,
    to: str | None = None,
    prefix: str | None = None,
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
        prefix: Only this file or folder.
        version: An older version, of one ticker.
        dry_run: Show what would happen, and write nothing.
        overwrite: Replace files in the folder that you have changed.
    """
    evidence = (await session.client()).evidence
    wanted = tickers or [ticker for ticker, _ in evidence.lock.all()]
    return await evidence.download(
        wanted, to, version=version, prefix=prefix, overwrite=overwrite, dry_run=dry_run
    )
