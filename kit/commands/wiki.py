from pathlib import Path

from cyclopts import App

from kit.commands._files import read_text
from kit.commands._session import DEFAULTS, FreeText, VerbSession
from kit.display import Result
from kit.errors import InputError

wiki = App(help="Read, search and write company pages.\n\nExample: `kit wiki graph ACME --server demo`")


@wiki.command
async def read(ticker: str, /, *, summary: bool = False, session: VerbSession = DEFAULTS) -> Result:
    """Show a company's page.

    Example: `kit wiki read ACME --server demo`

    Args:
        ticker: The company.
        summary: Only the thesis, drivers and dependencies.
    """
    return await (await session.client()).wiki.read(ticker, full=not summary)


@wiki.command
async def write(
    ticker: str,
    file: Path | None = None,
    /,
    *,
    text: FreeText | None = None,
    base: str | None = None,
    session: VerbSession = DEFAULTS,
) -> Result:
    """Save a company's page, keeping the revision that it replaces.

    Example: `kit wiki write NVDA nvda.md --base 3fa1c09be2d47a10`

    Args:
        ticker: The company.
        file: A Markdown file that holds the whole page.
        text: The page itself, in place of a file.
        base: The revision that you read. A notebook remembers it for you.
    """
    if (file is None) == (text is None):
        raise InputError("Give the page as either a file or --text.")
    markdown = read_text(file) if file else text or ""
    return await (await session.client()).wiki.write(ticker, markdown, base_revision=base)


@wiki.command
async def neighbors(
    ticker: str, /, *, min_confidence: float | None = None, session: VerbSession = DEFAULTS
) -> Result:
    """List whom a company depends on, and who depends on it.

    Example: `kit wiki neighbors ACME --min-confidence 0.8 --server demo`

    Args:
        ticker: The company.
        min_confidence: Keep edges at least this sure, from 0 to 1.
    """
    return await (await session.client()).wiki.neighbors(ticker, min_confidence=min_confidence)


@wiki.command
async def graph(
    ticker: str, /, *, depth: int = 2, min_confidence: float | None = None, session: VerbSession = DEFAULTS
) -> Result:
    """List the edges around a company. A notebook also draws them.

    Example: `kit wiki graph ACME --depth 2 --server demo`

    Args:
        ticker: The company.
        depth: How many steps to walk.
        min_confidence: Keep edges at least this sure, from 0 to 1.
    """
    return await (await session.client()).wiki.graph(ticker, depth=depth, min_confidence=min_confidence)


@wiki.command
async def search(*words: FreeText, session: VerbSession = DEFAULTS) -> Result:
    """Find the pages that best fit some words.

    Example: `kit wiki search photoresist --server demo`

    Args:
        words: What to look for.
    """
    return await (await session.client()).wiki.search(" ".join(words))


@wiki.command
async def history(
    ticker: str, revision: str | None = None, /, *, session: VerbSession = DEFAULTS
) -> list[str] | str:
    """List a page's earlier revisions, oldest first, or print one.

    Example: `kit wiki history NVDA`

    Args:
        ticker: The company.
        revision: The revision to print.
    """
    pages = (await session.client()).wiki
    return await pages.earlier(ticker, revision) if revision else await pages.history(ticker)
