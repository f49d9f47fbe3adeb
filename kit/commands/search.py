from kit.commands._session import ALL_FILES, DEFAULTS, FileChoice, FreeText, VerbSession
from kit.display import Result
from kit.errors import InputError


async def search(
    ticker: str,
    /,
    *phrase: FreeText,
    files: FileChoice = ALL_FILES,
    limit: int | None = None,
    whole_words: bool = False,
    server_side: bool = False,
    session: VerbSession = DEFAULTS,
) -> Result:
    """Find every occurrence of a phrase.

    Example: `kit search ACME "single supplier" --form 10-K --server demo`

    Args:
        ticker: The company, or several with commas between them.
        phrase: The words to find. Letter case, spacing and markup do not matter.
        limit: Stop after this many matches.
        whole_words: Leave out matches inside longer words.
        server_side: Use another server's own matcher instead of fetching its files.
    """
    if not (words := " ".join(phrase).strip()):
        raise InputError(f'There is no phrase to find. Write one like `kit search {ticker} "net sales"`.')
    options = {**files.filters, "limit": limit, "whole_words": whole_words, "server_side": server_side}
    if files.version:
        return await (await session.snapshot(ticker, files.version)).search(words, **options)
    return await (await session.client()).evidence.search(ticker, words, **options)
