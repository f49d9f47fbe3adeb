"""Reading, searching and writing company pages."""

from typing import TYPE_CHECKING, Annotated, Any

from pydantic import Field

from kit.documents import decode_text
from kit.server.tool import Ticker, tool
from kit.server.workspace import Call, Workspace
from kit.store.names import clean_ticker

if TYPE_CHECKING:
    from kit.wiki.page import Edge, ParsedPage
    from kit.wiki.wiki import Wiki


def _wiki(workspace: Workspace) -> "Wiki":
    from kit.wiki.wiki import Wiki, shelf_of

    return Wiki(shelf_of(workspace.store))


def _edge(edge: "Edge", other: str) -> dict[str, Any]:
    return {
        "ticker": other,
        "kind": edge.kind,
        "confidence": edge.confidence,
        "citation": edge.citation,
        "note": edge.note,
    }


def _page(page: "ParsedPage", *, full: bool) -> dict[str, Any]:
    summary = {
        "available": True,
        "ticker": page.ticker,
        "revision": page.revision,
        "name": page.name,
        "thesis": page.thesis,
        "drivers": page.drivers,
        "dependencies": [_edge(edge, edge.target) for edge in page.edges],
        "truncated": bool(page.body) and not full,
    }
    return {**summary, "body": page.body, "markdown": page.markdown} if full else summary


@tool(read_only=True)
def wiki_read(
    call: Call,
    ticker: Ticker,
    full: Annotated[
        bool, Field(description="Also give the body, and the page's source as `markdown`.")
    ] = False,
) -> dict[str, Any]:
    """The team's notes on a company: its thesis, what drives it and whom it depends on. These are
    opinions, so check their citations before relying on them."""
    return _page(call.workspace.service(_wiki).read(ticker), full=full)


@tool(read_only=True)
def wiki_neighbors(
    call: Call,
    ticker: Ticker,
    min_confidence: Annotated[float, Field(description="Keep links at least this sure.", ge=0, le=1)] = 0,
) -> dict[str, Any]:
    """A company's links in the wiki, both ways: `depends_on` from its own page, and `depended_on_by` from
    other pages. Pages under `skipped` are broken, and may hold more."""
    ticker = clean_ticker(ticker)
    edges, skipped = call.workspace.service(_wiki).neighbors(ticker)
    neighbors = [
        {**_edge(edge, edge.target), "direction": "depends_on"}
        if edge.source == ticker
        else {**_edge(edge, edge.source), "direction": "depended_on_by"}
        for edge in edges
        if edge.confidence >= min_confidence
    ]
    return {"available": True, "ticker": ticker, "neighbors": neighbors, "skipped": skipped}


@tool(read_only=True)
def wiki_search(
    call: Call,
    query: Annotated[str, Field(description="Plain words; none is an operator.", max_length=10_000)],
) -> dict[str, Any]:
    """The wiki pages that best fit some words, best first, each with a snippet. At most 25; `truncated`
    says that weaker ones were left out."""
    return {"available": True, **call.workspace.service(_wiki).search(query)}


@tool(read_only=False, destructive=True, idempotent=True)
def wiki_write(
    call: Call,
    ticker: Ticker,
    markdown: Annotated[str, Field(description="The whole page, front matter included.")],
    base_revision: Annotated[
        str | None,
        Field(description="The revision from wiki_read that this replaces. Leave out for a new page."),
    ] = None,
) -> dict[str, Any]:
    """Save a company's page, and keep the revision that it replaces. Refused if the page has changed since
    base_revision. The YAML front matter has name, thesis, drivers (a list) and dependencies (a list of
    ticker, kind, confidence and citation)."""
    return _page(call.workspace.service(_wiki).write(ticker, markdown, base_revision), full=True)


@tool(read_only=True)
def wiki_history(
    call: Call,
    ticker: Ticker,
    revision: Annotated[str | None, Field(description="Also give this revision's text.")] = None,
) -> dict[str, Any]:
    """The earlier revisions of a company's page, oldest first."""
    wiki = call.workspace.service(_wiki)
    revisions = wiki.history(ticker)
    if not revisions:
        wiki.read(ticker)
    markdown = decode_text(wiki.earlier(ticker, revision)) if revision else None
    return {"available": True, "revisions": revisions, "markdown": markdown}
