from kit.commands._session import DEFAULTS, VerbSession
from kit.display import Result


async def diff(
    ticker: str,
    old: str | None = None,
    new: str | None = None,
    /,
    *,
    section: str | None = None,
    kind: str | None = None,
    about: str | None = None,
    main: int | None = None,
    form: str | None = None,
    from_version: str | None = None,
    version: str | None = None,
    session: VerbSession = DEFAULTS,
) -> Result:
    """Show what changed between two filings, with what matters most first.

    Example: `kit diff ACME --section "Risk Factors" --server demo`

    Args:
        ticker: The company.
        old: The earlier file. With no paths, the two latest filings of the form are compared.
        new: The later file. By default the same path, which needs --from-version.
        section: Only this Item, by number or title.
        kind: Only added, removed, figures, wording or dates. Join several with commas.
        about: Only changes on this subject, such as guidance or "export controls".
        main: Only this many of the main changes.
        form: The form to compare when no paths are given, or release or transcript. By default 10-K.
        from_version: The version that holds the earlier file.
        version: The version that holds the later file.
    """
    snapshot = await session.snapshot(ticker, version)
    found = await snapshot.diff(
        old, new, section=section, from_version=from_version, form=form, kind=kind, about=about
    )
    return found if main is None else found.main(main)
