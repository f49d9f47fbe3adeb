from kit.commands._session import ALL_FILES, DEFAULTS, FileChoice, FreeText, VerbSession
from kit.display import Result


async def cite(
    ticker: str,
    /,
    *quote: FreeText,
    files: FileChoice = ALL_FILES,
    occurrence: int | None = None,
    session: VerbSession = DEFAULTS,
) -> Result:
    """Turn a quote into a Markdown citation.

    Example: `kit cite ACME "single supplier" --form 10-K --server demo`

    Args:
        ticker: The company.
        quote: The source's words, as pasted from a browser or a PDF.
        occurrence: Which of several occurrences, from 1.
    """
    snapshot = await session.snapshot(ticker, files.version)
    return await snapshot.cite(" ".join(quote), **files.filters, occurrence=occurrence)
