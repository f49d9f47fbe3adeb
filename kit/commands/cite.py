from kit.commands._session import DEFAULTS, FreeText, InSnapshot, VerbSession
from kit.display import Result


async def cite(
    ticker: str,
    /,
    *quote: FreeText,
    version: str | None = None,
    path: InSnapshot = None,
    form: str | None = None,
    year: int | None = None,
    occurrence: int | None = None,
    session: VerbSession = DEFAULTS,
) -> Result:
    """Turn a quote into a Markdown citation.

    Example: `kit cite ACME "single supplier" --form 10-K --server demo`

    Args:
        ticker: The company.
        quote: The source's words, as pasted from a browser or a PDF.
        version: An older version.
        path: Only this file or folder.
        form: Only filings of this form.
        year: Only filings for this fiscal year.
        occurrence: Which of several occurrences, from 1.
    """
    snapshot = await session.snapshot(ticker, version)
    return await snapshot.cite(" ".join(quote), path=path, form=form, year=year, occurrence=occurrence)
