"""The tools' parameters and descriptions. Every word here is read by a model at each step, so they are few.

The work loads on first use, so that listing the tools costs nothing.
"""

from collections.abc import Awaitable, Callable
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from kit.analysis.filings.choosing import FileFilter
from kit.analysis.memos.memo import MAX_MEMO
from kit.research.evidence import Evidence
from kit.research.limits import DEFAULT_TOKENS, FEWEST_TOKENS, Reply

# Models often send one name where a list is asked for, and a page or an Item as a number.
_AS_LIST = BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
_AS_TEXT = BeforeValidator(lambda value: str(value) if type(value) in (int, float) else value)
AnyText = Annotated[str, _AS_TEXT]
Names = Annotated[list[AnyText], _AS_LIST]
Form = Annotated[str | None, Field(description="10-K, 10-Q, release, transcript…")]
Year = Annotated[int | None, Field(description="Fiscal")]
Tokens = Annotated[int, Field(ge=FEWEST_TOKENS)]
Limit = Annotated[int, Field(description="Per company", ge=0, le=100)]


async def kit_list(
    evidence: Evidence,
    tickers: Names | None = None,
    path: str | None = None,
    form: Form = None,
    year: Year = None,
    max_tokens: Tokens = DEFAULT_TOKENS,
    cursor: str | None = None,
) -> Reply:
    """List the companies, or with tickers their files. Any ticker may be pinned as TICKER@VERSION."""
    from kit.research.listing import catalogue

    return await catalogue(evidence, tickers, path, FileFilter(form, year), max_tokens, cursor)


async def kit_retrieve(
    evidence: Evidence,
    tickers: Names,
    question: str,
    section: AnyText | None = None,
    path: str | None = None,
    form: Form = None,
    year: Year = None,
    quarter: int | None = None,
    limit: Limit | None = None,
    max_tokens: Tokens = DEFAULT_TOKENS,
) -> Reply:
    """Find the passages that best answer a plain question. Ask about one topic at a time."""
    from kit.research.finding import retrieve

    wanted = FileFilter(form, year, quarter)
    return await retrieve(evidence, tickers, question, path, wanted, section, limit, max_tokens)


async def kit_screen(
    evidence: Evidence,
    query: Annotated[str, Field(description='Whole words: tariff* OR "export controls"; AND, NOT, NEAR/5')],
    tickers: Names | None = None,
    section: AnyText | None = None,
    form: Form = None,
    year: Year = None,
    limit: Limit = 2,
    max_tokens: Tokens = DEFAULT_TOKENS,
    cursor: str | None = None,
) -> Reply:
    """Count mentions by company and year, in all companies by default, with their first sentences."""
    from kit.research.finding import screen

    return await screen(evidence, query, tickers, FileFilter(form, year), section, limit, max_tokens, cursor)


async def kit_read(
    evidence: Evidence,
    ticker: str,
    path: Annotated[
        str | None,
        Field(
            description="A file, a form for its newest, or a locator. By default the latest annual report."
        ),
    ] = None,
    section: Annotated[AnyText | None, Field(description="1A, guidance, Note 5, a heading, or all")] = None,
    page: Annotated[AnyText | None, Field(description="52 or 52-54")] = None,
    table: Annotated[str | None, Field(description="Words of its title or rows")] = None,
    max_tokens: Tokens = DEFAULT_TOKENS,
    cursor: str | None = None,
) -> Reply:
    """Read part of a file, with tables as rows. With no part named, get its outline."""
    from kit.research.reading import read

    return await read(evidence, ticker, path, section, page, table, max_tokens, cursor)


async def kit_figures(
    evidence: Evidence,
    tickers: Names,
    metrics: Annotated[
        Names | None,
        Field(
            description="revenue, operating_margin, eps_diluted, free_cash_flow, cash, total_debt…; "
            "a formula such as capex / revenue; or an XBRL concept"
        ),
    ] = None,
    periods: Annotated[
        Names | None,
        Field(
            description="FY2025, Q2 FY2025, TTM, or annual or quarterly for all. By default the latest year."
        ),
    ] = None,
    change: Annotated[bool, Field(description="Add year-on-year change")] = False,
    statement: Literal["income", "balance", "cash_flow"] | None = None,
    by: Literal["segment", "geography", "product"] | None = None,
    max_tokens: Tokens = DEFAULT_TOKENS,
    cursor: str | None = None,
) -> Reply:
    """Get metrics, their breakdown, or a statement, each number as a ready link. Start here for numbers."""
    from kit.research.figures import FigureRequest

    request = FigureRequest(evidence, metrics, periods, statement, by, change=change)
    return await request.reply(tickers, max_tokens, cursor)


async def kit_diff(
    evidence: Evidence,
    ticker: str,
    section: AnyText | None = None,
    form: Form = None,
    old: Annotated[str | None, Field(description="With new: two paths")] = None,
    new: str | None = None,
    from_version: str | None = None,
    kind: Literal["added", "removed", "figures", "wording", "dates"] | None = None,
    about: Annotated[
        str | None, Field(description="guidance, or a word or two that each change must have")
    ] = None,
    max_tokens: Tokens = DEFAULT_TOKENS,
    cursor: str | None = None,
) -> Reply:
    """What changed between the two latest filings of a form, by default 10-K. Main changes come first."""
    from kit.analysis.diff.pairs import DiffChoice
    from kit.research.changes import changes

    asked = DiffChoice(old, new, section, form, kind, about)
    return await changes(evidence, ticker, asked, from_version, max_tokens, cursor)


async def kit_verify(
    evidence: Evidence,
    memo: Annotated[str, Field(max_length=MAX_MEMO)],
    strict: Annotated[bool, Field(description="Fail numbers with no link")] = True,
    expand: Annotated[bool, Field(description="Return the memo with full locators, to save or show")] = False,
    max_tokens: Tokens = DEFAULT_TOKENS,
) -> Reply:
    """Check a Markdown memo's quotes and numbers. Cite `[exact words or a number](ev:…)` with the locator
    over that passage. To round or calculate, add the printed digits: `[$1.3 billion](ev:…~1,254)`,
    `[14%](<calc:a/b-1;a=ev:…~1,254;b=ev:…~1,100>)`. Your own numbers: `[5%](estimate:)`."""
    from kit.research.verifying import verified

    return await verified(evidence.sources, memo, max_tokens, strict=strict, with_memo=expand)


TOOLS: tuple[Callable[..., Awaitable[Reply]], ...] = (
    kit_list,
    kit_retrieve,
    kit_screen,
    kit_read,
    kit_figures,
    kit_diff,
    kit_verify,
)
