from kit.analysis.retrieval import DEFAULT_LIMIT
from kit.commands._session import ALL_FILES, DEFAULTS, FileChoice, FreeText, VerbSession
from kit.display import Result


async def retrieve(
    ticker: str,
    /,
    *question: FreeText,
    files: FileChoice = ALL_FILES,
    limit: int = DEFAULT_LIMIT,
    session: VerbSession = DEFAULTS,
) -> Result:
    """Find the passages that best answer a question.

    Example: `kit retrieve ACME "Who makes its wafers?" --server demo`

    Args:
        ticker: The company.
        question: In plain language. A fiscal period or form in it favours those filings.
        limit: How many passages to show.
    """
    snapshot = await session.snapshot(ticker, files.version)
    return await snapshot.retrieve(" ".join(question), limit, **files.filters)
