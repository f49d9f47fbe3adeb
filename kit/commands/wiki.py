from pathlib import Path
from typing import Annotated

from cyclopts import App, Parameter

from kit.commands._files import read_text
from kit.commands._session import ALL_FILES, DEFAULTS, FileChoice, FreeText, VerbSession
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
async def link(
    ticker: str,
    to: str | None = None,
    /,
    *,
    kind: str,
    citation: Annotated[FreeText, Parameter(alias="--quote")],
    name: str | None = None,
    confidence: float | None = None,
    note: FreeText | None = None,
    session: VerbSession = DEFAULTS,
) -> Result:
    """Add a cited edge to a company's page. A citation that does not verify is refused.

    Example: `kit wiki link ACME BRVK --kind supplier --quote "makes all of our wafers" --server demo`

    Args:
        ticker: The company whose page gets the edge.
        to: The other company's ticker, or its name if it has none.
        kind: What the other company is to this one, such as supplier, customer or competitor.
        citation: A Markdown citation, or a quote to find in the first company's evidence.
        name: The other company's name, beside its ticker or alone.
        confidence: From 0 to 1.
        note: Your own words.
    """
    pages = (await session.client()).wiki
    return await pages.link(
        ticker, to, kind=kind, citation=citation, name=name, confidence=confidence, note=note
    )


@wiki.command
async def suggest(
    ticker: str,
    /,
    *,
    accept: str | None = None,
    files: FileChoice = ALL_FILES,
    session: VerbSession = DEFAULTS,
) -> Result:
    """Propose the suppliers, customers and competitors that a company's filings name.

    Example: `kit wiki suggest ACME --server demo`

    Args:
        ticker: The company.
        accept: Add these to the page: all, or numbers, names and kinds, such as 1,3 or TSMC,competitor.
    """
    found = await (await session.client()).wiki.suggest(ticker, version=files.version, **files.filters)
    if accept is None:
        return found
    is_one_name = any(accept == row.name for row in found)
    return await found.accept(*([accept] if is_one_name else accept.split(",")))


@wiki.command
async def neighbors(
    ticker: str, /, *, min_confidence: float | None = None, session: VerbSession = DEFAULTS
) -> Result:
    """List a company's edges both ways, with how their citations stand.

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
