import asyncio

from kit.client.shared import shared
from kit.commands._session import DEFAULTS, InSnapshot, VerbSession
from kit.display import Result
from kit.store.names import LOCAL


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
    from kit.client.evidence.adding import with_pin
    from kit.client.evidence.lock import Lock
    from kit.store import intake
    from kit.store.store import team_or_own_store

    options = session.options()
    if options.server != LOCAL or shared.held(options):
        return await (await session.client()).evidence.add(ticker, *paths, path=path, replace=replace)
    # Adding to one's own store makes no call, and loading the SDK would take longer than most files do.
    pins = Lock(options.lock, LOCAL).pins()
    store = await asyncio.to_thread(team_or_own_store, offline=options.offline)
    added = await asyncio.to_thread(intake.add, store, ticker, paths, prefix=path, replace=replace)
    return with_pin(added, pins)
