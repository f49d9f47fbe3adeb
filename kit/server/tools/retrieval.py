"""Ranked passages for outside agents."""

from typing import Annotated, Any

from pydantic import Field

from kit.analysis.filings.choosing import FileFilter
from kit.analysis.filings.listing import choose_in_store
from kit.analysis.retrieval import DEFAULT_LIMIT
from kit.server.tool import Form, Quarter, Ticker, Year, tool
from kit.server.tools.evidence import Prefix, Version
from kit.server.workspace import Call

MAX_LIMIT = 50


@tool(read_only=True)
def kit_retrieve(
    call: Call,
    ticker: Ticker,
    question: Annotated[str, Field(description="In plain language. Name the fiscal period if it matters.")],
    version: Version = None,
    limit: Annotated[int, Field(description="How many passages.", ge=1, le=MAX_LIMIT)] = DEFAULT_LIMIT,
    path: Prefix = None,
    form: Form = None,
    year: Year = None,
    quarter: Quarter = None,
) -> dict[str, Any]:
    """The passages of a company's files that best answer a question, best first, each with a locator. Use it
    when you do not know the filing's own wording; it knows metrics, statements and fiscal periods. To quote
    part of a passage, pass those words to kit_cite. Files under `skipped` were not searched."""
    from kit.analysis.retrieval import retriever

    inventory = call.catalog.inventory(ticker, version)
    files, unjudged = choose_in_store(call.store, inventory, path, FileFilter(form, year, quarter))
    index, absent = retriever.prepare(call.store, files)
    passages = retriever.answer(call.store, inventory, index, question, limit, absent)
    passages.skipped += unjudged
    return {"available": True, **passages.to_json()}
