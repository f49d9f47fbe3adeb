"""`client.wiki`."""

from kit.client.transport.caller import Caller
from kit.client.transport.loop import gather, on_loop
from kit.client.wiki.graph import Graph, GraphEdge
from kit.client.wiki.results import Neighbors, PageHits, WikiPage
from kit.errors import InputError, NotAllowedError, NotFoundError
from kit.store.names import clean_ticker
from kit.wire.evidence import Skipped
from kit.wire.wiki import NeighborsReply, WikiHistory, WikiPageReply, WikiSearchReply

MAX_GRAPH_COMPANIES = 5000


class WikiClient:
    """`client.wiki`."""

    def __init__(self, caller: Caller) -> None:
        self._caller = caller
        self._seen: dict[str, str | None] = {}

    @on_loop
    async def read(self, ticker: str, *, full: bool = True) -> WikiPage:
        """A company's page. With `full=False`, only its thesis, drivers and dependencies."""
        ticker = clean_ticker(ticker)
        reply = await self._caller.ask(WikiPageReply, "wiki_read", ticker=ticker, full=full)
        if full:
            self._seen[ticker] = reply.revision
        return WikiPage(ticker, reply, full=full)

    @on_loop
    async def write(self, ticker: str, markdown: str, *, base_revision: str | None = None) -> WikiPage:
        """Save a page. It replaces only `base_revision`, by default the last one read whole or written."""
        ticker = clean_ticker(ticker)
        await self._require("wiki_write", "saving pages")
        base = base_revision or self._seen.get(ticker)
        reply = await self._caller.ask(
            WikiPageReply, "wiki_write", ticker=ticker, markdown=markdown, base_revision=base
        )
        self._seen[ticker] = reply.revision
        return self._caller.with_caveat(WikiPage(ticker, reply, full=True))

    @on_loop
    async def history(self, ticker: str) -> list[str]:
        """The revisions that writes replaced, oldest first."""
        return (await self._history(ticker, None)).revisions

    @on_loop
    async def earlier(self, ticker: str, revision: str) -> str:
        """The Markdown of a revision in `history`."""
        return (await self._history(ticker, revision)).markdown or ""

    async def _history(self, ticker: str, revision: str | None) -> WikiHistory:
        await self._require("wiki_history", "earlier revisions")
        return await self._caller.ask(WikiHistory, "wiki_history", ticker=ticker, revision=revision)

    async def _require(self, tool: str, feature: str) -> None:
        if not await self._caller.connection.has(tool):
            raise NotAllowedError(
                f"{self._caller.server} has no {tool} tool, so it does not offer {feature}. "
                "Use the local wiki (--server local) or a team's `kit serve`."
            )

    @on_loop
    async def neighbors(self, ticker: str, *, min_confidence: float | None = None) -> Neighbors:
        """The companies that this one depends on, and those that depend on it."""
        ticker = clean_ticker(ticker)
        reply = await self._caller.ask(
            NeighborsReply, "wiki_neighbors", ticker=ticker, min_confidence=min_confidence
        )
        return Neighbors(ticker, reply)

    @on_loop
    async def search(self, query: str) -> PageHits:
        """The pages that best fit some words, best first."""
        return PageHits(query, await self._caller.ask(WikiSearchReply, "wiki_search", query=query))

    @on_loop
    async def graph(self, ticker: str, *, depth: int = 2, min_confidence: float | None = None) -> Graph:
        """Every edge within `depth` steps of a company, in either direction."""
        if depth < 1:
            raise InputError(f"depth is {depth}. Give 1 for the company's own edges, or more.")
        root = clean_ticker(ticker)
        links: dict[GraphEdge, None] = {}
        skipped: dict[str, Skipped] = {}
        truncated = False

        async def visit(company: str) -> Neighbors | None:
            try:
                return await self.neighbors(company, min_confidence=min_confidence)
            except (NotFoundError, InputError) as error:
                if company == root:
                    raise
                skipped[company] = Skipped(path=company, reason=str(error))
                return None

        reached, frontier = {root}, [root]
        for _ in range(depth):
            if len(reached) > MAX_GRAPH_COMPANIES:
                truncated = True
            if truncated or not frontier:
                break
            replies = [found for found in await gather(*map(visit, frontier), limit=16) if found is not None]
            for found in replies:
                links.update((GraphEdge.between(found.ticker, neighbor), None) for neighbor in found)
                skipped.update((page.path, page) for page in found.skipped)
                truncated |= found.truncated
            frontier = sorted({neighbor.ticker.upper() for found in replies for neighbor in found} - reached)
            reached.update(frontier)
        return Graph(
            root, depth, links, skipped=sorted(skipped.values(), key=lambda s: s.path), truncated=truncated
        )
