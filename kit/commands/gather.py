from kit.commands._session import DEFAULTS, VerbSession
from kit.display import Result
from kit.errors import IncompleteError


async def gather(
    ticker: str, /, *, source: str | None = None, force: bool = False, session: VerbSession = DEFAULTS
) -> Result:
    """Fetch a ticker's new filings from SEC EDGAR, and files from the other sources in sources.toml.

    Example: `kit gather ACME --server demo`

    SEC asks who is calling, so first set KIT_EDGAR_IDENTITY to your name and e-mail address.

    Args:
        ticker: The company.
        source: Only this source.
        force: Fetch again what is already held. It needs --source.
    """
    run = await (await session.client()).gather(ticker, source=source, force=force)
    if not run.ok:
        raise IncompleteError("\n".join(run._why_not_ok()), run)
    return run
