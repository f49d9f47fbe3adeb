"""Reading, searching and writing company pages."""

from typing import TYPE_CHECKING, Annotated, Any

from pydantic import Field

from kit.documents import decode_text
from kit.server import citations
from kit.server.patience import checked
from kit.server.tool import Ticker, tool
from kit.server.workspace import Call

if TYPE_CHECKING:
    from kit.server.pages import Pages
    from kit.wiki.page import Edge, ParsedPage
    from kit.wiki.wiki import Wiki


def _pages(call: Call) -> "Pages":
    from kit.server.pages import Pages

    return call.workspace.service(Pages)


def _edge(edge: "Edge", *, incoming: bool = False) -> dict[str, Any]:
    # Readers count on a ticker, so a company that has none gives its name twice.
    named = {"name": edge.name} if edge.name not in (None, edge.ticker) and not incoming else {}
    return {
        "ticker": edge.source if incoming else edge.ticker or edge.name,
        **named,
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
        "dependencies": [_edge(edge) for edge in page.edges],
        "truncated": bool(page.body) and not full,
    }
    return {**summary, "body": page.body, "markdown": page.markdown} if full else summary


@tool(read_only=True)
async def wiki_read(
    call: Call,
    ticker: Ticker,
    full: Annotated[
        bool, Field(description="Also give the body, and the page's source as `markdown`.")
    ] = False,
) -> dict[str, Any]:
    """The team's notes on a company: its thesis, what drives it and whom it depends on. These are
    opinions, so check their citations before relying on them."""
    return await _pages(call).read(lambda wiki: _page(wiki.read(ticker), full=full))


@tool(read_only=True)
async def wiki_neighbors(
    call: Call,
    ticker: Annotated[
        str, Field(description="The company's ticker, or its name if it has none.", max_length=256)
    ],
    min_confidence: Annotated[float, Field(description="Keep links at least this sure.", ge=0, le=1)] = 0,
) -> dict[str, Any]:
    """A company's links in the wiki, both ways: `depends_on` from its own page, and `depended_on_by` from
    other pages. Pages under `skipped` are broken, and may hold more."""
    return await _pages(call).read(lambda wiki: _neighbors(wiki, ticker, min_confidence))


def _neighbors(wiki: "Wiki", ticker: str, min_confidence: float) -> dict[str, Any]:
    edges, skipped = wiki.neighbors(ticker)
    ticker = ticker.strip().upper()
    neighbors = [
        {**_edge(edge), "direction": "depends_on"}
        if edge.source == ticker
        else {**_edge(edge, incoming=True), "direction": "depended_on_by"}
        for edge in edges
        if edge.confidence >= min_confidence
    ]
    return {"available": True, "ticker": ticker, "neighbors": neighbors, "skipped": skipped}


@tool(read_only=True)
async def wiki_search(
    call: Call,
    query: Annotated[str, Field(description="Plain words; none is an operator.", max_length=10_000)],
) -> dict[str, Any]:
    """The wiki pages that best fit some words, best first, each with a snippet. At most 25; `truncated`
    says that weaker ones were left out."""
    return await _pages(call).read(lambda wiki: {"available": True, **wiki.search(query)})


@tool(read_only=False, destructive=True, idempotent=True)
async def wiki_write(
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
    ticker or name, kind, confidence and citation). The page is saved even if its citations fail: then the
    reply has a `warning`, and `failed_citations` says what to mend."""
    from kit.wiki.citations import may_cite

    pages, markdown = _pages(call), await citations.expanded(call.workspace, markdown)
    page = await pages.in_original(
        lambda wiki: wiki.write(ticker, markdown, base_revision), "Nothing was saved."
    )
    await pages.catch_up()
    edges = [(edge.ticker or edge.name or "", edge.citation) for edge in page.edges]
    parts = (page.thesis, page.drivers, page.body, edges)
    texts = [page.thesis, *page.drivers, page.body, *(citation for _, citation in edges)]
    if not any(map(may_cite, filter(None, texts))):
        return _page(page, full=True) | await citations.of_page(call.workspace, *parts)
    unknown: dict[str, Any] = {"citations_ok": None, "failed_citations": [], "stale_citations": []}
    return _page(page, full=True) | unknown | await checked(call.workspace, citations.of_page, *parts)


@tool(read_only=True)
async def wiki_history(
    call: Call,
    ticker: Ticker,
    revision: Annotated[str | None, Field(description="Also give this revision's text.")] = None,
) -> dict[str, Any]:
    """The earlier revisions of a company's page, oldest first."""
    return await _pages(call).in_original(lambda wiki: _history(wiki, ticker, revision))


def _history(wiki: "Wiki", ticker: str, revision: str | None) -> dict[str, Any]:
    revisions = wiki.history(ticker)
    if not revisions:
        wiki.read(ticker)
    markdown = decode_text(wiki.earlier(ticker, revision)) if revision else None
    return {"available": True, "revisions": revisions, "markdown": markdown}
