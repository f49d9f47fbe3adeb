import asyncio

from kit.commands._session import DEFAULTS, VerbSession
from kit.display import Result


async def sections(
    ticker: str, path: str, /, *name: str, version: str | None = None, session: VerbSession = DEFAULTS
) -> Result:
    """List a filing's Items or a release's sections, or show one.

    Example: `kit sections ACME 10-K/2026-02-19.htm Risk Factors --server demo`

    Args:
        ticker: The company.
        path: A path as `kit ls` shows it.
        name: An Item's number or title, or a topic such as guidance.
        version: An older version.
    """
    document = await (await session.snapshot(ticker, version)).document(path)
    items = await asyncio.to_thread(lambda: document.sections)
    return items[" ".join(name)] if name else items
