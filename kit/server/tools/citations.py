"""Citing and verifying, for agents that do not run the kit's client."""

import asyncio
from typing import Annotated, Any

from pydantic import Field

from kit.analysis.memos.memo import MAX_MEMO, Memo
from kit.analysis.memos.sources import Sources
from kit.analysis.quoting import citing
from kit.server.tool import Ticker, tool
from kit.server.tools.evidence import Prefix, Version
from kit.server.workspace import Call


@tool(read_only=True)
def kit_cite(
    call: Call,
    ticker: Ticker,
    quote: Annotated[
        str, Field(description="The source's own words or figure.", min_length=1, max_length=citing.MAX_QUOTE)
    ],
    version: Version = None,
    path: Prefix = None,
    occurrence: Annotated[
        int | None, Field(description="Which of several occurrences, as numbered under `choices`.", ge=1)
    ] = None,
) -> dict[str, Any]:
    """Turn a quote into a citation. Put the reply's `markdown` in your answer unchanged. If the quote is
    not in the company's evidence, `reason` shows the closest passage."""
    inventory = call.catalog.inventory(ticker, version)
    citation = citing.cite(call.store, inventory, inventory.under(path), quote, occurrence)
    return {"available": True, "version": inventory.version, **citation.to_json()}


@tool(read_only=True)
async def kit_verify(
    call: Call,
    memo: Annotated[
        str, Field(description="Markdown whose citations are links: `[quote](locator)`.", max_length=MAX_MEMO)
    ],
    strict: Annotated[bool, Field(description="Whether a number with no citation fails the memo.")] = True,
) -> dict[str, Any]:
    """Check every quote and number in a memo against the pinned sources. A link's text may round its figure:
    `[$1.2 billion](locator)`. Write a result as `[14%](<calc:a/b-1;a=LOCATOR;b=LOCATOR>)`, and a number of
    your own as `[$2 billion](estimate:)`. If `ok` is false, mend each citation that has a `reason`, and each
    number under `unsupported` and `uncited`, whose `suggestion` may be the link that it needs."""
    from kit.analysis.memos import checking

    parsed = await asyncio.to_thread(Memo, memo)
    verdict = await checking.verify(parsed, Sources(call.store, call.catalog), strict=strict)
    return {"available": True, **verdict.to_json()}
