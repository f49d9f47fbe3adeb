from kit.analysis.retrieval import DEFAULT_LIMIT
from kit.commands._session import ALL_FILES, DEFAULTS, FileChoice, FreeText, VerbSession
from kit.display import Result


async def retrieve(
    ticker: str,
    /,
    *question: FreeText,
    files: FileChoice = ALL_FILES,
    section: str | None = None,
    limit: int | None = None,
    session: VerbSession = DEFAULTS,
) -> Result:
    """Find the passages that best answer a question.

    Example: `kit retrieve ACME "Who makes its wafers?" --server demo`

    Args:
        ticker: The company, or several with commas between them.
        question: In plain language. A fiscal period or form in it favours those filings.
        section: Only this Item, such as 1A or "Risk Factors", or this section of a release.
        limit: How many passages to show in all. By default 5, or 3 for each of several companies.
    """
    words, options = " ".join(question), {**files.filters, "section": section}
    if "," in ticker and not files.version:
        return await (await session.client()).evidence.retrieve(ticker, words, limit, **options)
    snapshot = await session.snapshot(ticker, files.version)
    return await snapshot.retrieve(words, DEFAULT_LIMIT if limit is None else limit, **options)
