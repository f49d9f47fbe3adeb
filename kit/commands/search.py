from typing import Any

from kit.commands._session import DEFAULTS, FreeText, InSnapshot, VerbSession
from kit.display import Result
from kit.errors import InputError


async def search(
    ticker: str,
    /,
    *phrase: FreeText,
    version: str | None = None,
    path: InSnapshot = None,
    form: str | None = None,
    year: int | None = None,
    limit: int | None = None,
    server_side: bool = False,
    session: VerbSession = DEFAULTS,
) -> Result:
    """Find every occurrence of a phrase.

    Example: `kit search ACME "single supplier" --form 10-K --server demo`

    Args:
        ticker: The company, or several with commas between them.
        phrase: The words to find. Letter case, spacing and markup do not matter.
        version: An older version.
        path: Only this file or folder.
        form: Only filings of this form.
        year: Only filings for this fiscal year.
        limit: Stop after this many matches.
        server_side: Use another server's own matcher instead of fetching its files.
    """
    if not (words := " ".join(phrase).strip()):
        raise InputError(f'There is no phrase to find. Write one like `kit search {ticker} "net sales"`.')
    options: dict[str, Any] = {
        "path": path,
        "form": form,
        "year": year,
        "limit": limit,
        "server_side": server_side,
    }
    if version:
        return await (await session.snapshot(ticker, version)).search(words, **options)
    return await (await session.client()).evidence.search(ticker, words, **options)
