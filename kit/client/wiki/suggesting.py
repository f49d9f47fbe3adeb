"""Fetching what a suggestion needs: the filings, and the companies that the store and the wiki know."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress

from kit.analysis.company_names import name_words
from kit.analysis.filings.choosing import FileFilter
from kit.analysis.filings.listing import EVERYTHING
from kit.analysis.memos.context.known import stored_names
from kit.analysis.relations import suggesting
from kit.analysis.relations.suggesting import FoundRelations, Relation
from kit.client.evidence.mirror import Mirror
from kit.client.transport.caller import Caller
from kit.client.transport.loop import gather
from kit.client.wiki.edges import ticker_in
from kit.client.wiki.suggestions import SuggestedEdge
from kit.errors import NotFoundError, UnreadableError
from kit.store.inventory import Inventory
from kit.wiki.linking import same_edge
from kit.wiki.page import Edge
from kit.wire.wiki import Dependency, WikiPageReply, WikiSearchReply

PAGES_PER_NAME = 3
CALLS_AT_ONCE = 8


async def relations(
    mirror: Mirror, inventory: Inventory, path: str | None, wanted: FileFilter
) -> FoundRelations:
    files, unjudged = await mirror.chosen(inventory, path, wanted)
    if not (path or wanted):
        # Only a filter makes the client fetch the files whose form a server does not list.
        with suppress(NotFoundError):
            await mirror.chosen(inventory, None, FileFilter("annual"))
        files = suggesting.current_filings((await mirror.chosen(inventory, None, EVERYTHING)).files)
    await mirror.fetch(inventory, [*files, *suggesting.subsidiary_lists(inventory)])
    found = await asyncio.to_thread(suggesting.find_relations, mirror.store, inventory, files)
    return found._replace(skipped=[*unjudged, *found.skipped])


async def suggested_edges(
    mirror: Mirror, ticker: str, found: Sequence[Relation], on_page: Sequence[Dependency]
) -> list[SuggestedEdge]:
    tickers = await tickers_of(mirror, [relation.spellings for relation in found])
    edges = [Edge(ticker, ticker_in(e), e.kind or "", 1, e.citation, None, e.name) for e in on_page]
    rows: list[SuggestedEdge] = []
    for relation, other in zip(found, tickers, strict=True):
        if other == ticker or any(other and (row.ticker, row.kind) == (other, relation.kind) for row in rows):
            continue
        # The page may know it by its short name, and then that edge is the one to update.
        spelled = (Edge(ticker, other, relation.kind, 1, None, None, name) for name in relation.spellings)
        same = next((edges[at] for edge in spelled if (at := same_edge(edges, edge)) is not None), None)
        parts = [part for part in (relation.lead, relation.sentence) if part]
        rows.append(
            SuggestedEdge(
                number=len(rows) + 1,
                kind=relation.kind,
                name=(same and same.name) or relation.name,
                ticker=other or (same.ticker if same else None),
                linked=bool(same and same.citation),
                sentence=" ".join(part.quote for part in parts),
                path=relation.sentence.path,
                locator=relation.sentence.locator,
                markdown=" ".join(part.markdown for part in parts),
                spellings=tuple(relation.spellings),
            )
        )
    return rows


async def tickers_of(mirror: Mirror, companies: Sequence[Sequence[str]]) -> list[str | None]:
    """Each company is given by its spellings."""
    known = await _known_companies(mirror, [name for spellings in companies for name in spellings])
    return await asyncio.to_thread(lambda: [suggesting.ticker_of(names, known) for names in companies])


async def _known_companies(mirror: Mirror, names: Sequence[str]) -> set[tuple[str, str | None]]:
    """Tickers and their names: all of the store's, and those on the wiki's pages that mention `names`."""
    stored = await asyncio.to_thread(stored_names, mirror.store, mirror.catalog, set()) if names else {}
    queries = {" ".join(words) for name in names if (words := name_words(name))}
    hits = await gather(*(_pages_with(mirror.caller, query) for query in queries), limit=CALLS_AT_ONCE)
    tickers = {ticker for found in hits for ticker in found}
    pages = await gather(*(_companies_on(mirror.caller, ticker) for ticker in tickers), limit=CALLS_AT_ONCE)
    known = {*stored.items(), *(company for page in pages for company in page)}
    named = {ticker for ticker, name in known if name}
    return {(ticker, name) for ticker, name in known if name or ticker not in named}


async def _pages_with(caller: Caller, query: str) -> list[str]:
    with suppress(NotFoundError):
        hits = (await caller.ask(WikiSearchReply, "wiki_search", query=query)).results
        return [hit.ticker.upper() for hit in hits[:PAGES_PER_NAME]]
    return []


async def _companies_on(caller: Caller, ticker: str) -> list[tuple[str, str | None]]:
    with suppress(NotFoundError, UnreadableError):
        page = await caller.ask(WikiPageReply, "wiki_read", ticker=ticker, full=False)
        return [(ticker, page.name), *((e.ticker.upper(), e.name) for e in page.dependencies if ticker_in(e))]
    return []
