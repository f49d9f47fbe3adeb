from kit.analysis.retrieval import DEFAULT_LIMIT
from kit.commands._session import DEFAULTS, FreeText, InSnapshot, VerbSession
from kit.display import Result


async def retrieve(
    ticker: str,
    /,
    *question: FreeText,
    version: str | None = None,
    path: InSnapshot = None,
    form: str | None = None,
    year: int | None = None,
    limit: int = DEFAULT_LIMIT,
    session: VerbSession = DEFAULTS,
) -> Result:
    """Find the passages that best answer a question.

    Example: `kit retrieve ACME "Who makes its wafers?" --server demo`

    Args:
        ticker: The company.
        question: In plain language. A fiscal period or form in it favours those filings.
        version: An older version.
        path: Only this file or folder.
        form: Only filings of this form.
        year: Only filings for this fiscal year.
        limit: How many passages to show.
    """
    snapshot = await session.snapshot(ticker, version)
    return await snapshot.retrieve(" ".join(question), limit, path=path, form=form, year=year)
