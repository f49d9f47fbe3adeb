from kit.commands._session import DEFAULTS, VerbSession
from kit.display import Result


async def diff(
    ticker: str,
    old: str | None = None,
    new: str | None = None,
    /,
    *,
    section: str | None = None,
    form: str = "10-K",
    from_version: str | None = None,
    version: str | None = None,
    session: VerbSession = DEFAULTS,
) -> Result:
    """Show the passages that changed between two filings.

    Example: `kit diff ACME --section "Risk Factors" --server demo`

    Args:
        ticker: The company.
        old: The earlier file. With no paths, the two latest filings of the form are compared.
        new: The later file. By default the same path, which needs --from-version.
        section: Only this Item, by number or title.
        form: The form to compare when no paths are given, or release or transcript.
        from_version: The version that holds the earlier file.
        version: The version that holds the later file.
    """
    snapshot = await session.snapshot(ticker, version)
    return await snapshot.diff(old, new, section=section, from_version=from_version, form=form)
