"""`client.wiki`."""

from collections.abc import Mapping, Sequence
from functools import partial

from kit.analysis.filings.choosing import FileFilter
from kit.client.evidence.mirror import Mirror
from kit.client.evidence.snapshot import Snapshot
from kit.client.evidence.sources import ServerSources
from kit.client.transport.loop import helper
from kit.client.wiki import walking
from kit.client.wiki.edges import PageEdge
from kit.client.wiki.graph import Graph
from kit.client.wiki.results import Neighbors, PageHits, WikiPage
from kit.client.wiki.sources import PromptSources
from kit.client.wiki.suggestions import SuggestedEdge, SuggestedEdges
from kit.display import Result, count
from kit.errors import InputError, NotAllowedError, NotFoundError, UnreadableError
from kit.store.names import clean_ticker
from kit.wiki.citations import check_citations, check_page, may_cite
from kit.wire.wiki import WikiHistory, WikiPageReply, WikiSearchReply


class WikiClient:
    """Company pages, and the edges between them."""

    def __init__(self, mirror: Mirror) -> None:
        self._mirror, self._caller = mirror, mirror.caller
        self._sources = partial(PromptSources, mirror)
        self._seen: dict[str, str | None] = {}

    @helper("Reading the wiki")
    async def read(self, ticker: str, *, full: bool = True) -> WikiPage:
        """A company's page, with its citations checked. With `full=False`, without its body."""
        ticker = clean_ticker(ticker)
        reply = await self._caller.ask(WikiPageReply, "wiki_read", ticker=ticker, full=full)
        if full:
            self._seen[ticker] = reply.revision
        page = await self._page(ticker, reply, full=full)
        page.remarks += reply.remarks
        return page

    async def _page(self, ticker: str, reply: WikiPageReply, *, full: bool = True) -> WikiPage:
        edges = [(edge.ticker, edge.citation) for edge in reply.dependencies]
        checked = await check_page(reply.thesis, reply.drivers, reply.prose, edges, self._sources)
        return WikiPage(ticker, reply, checked, full=full)

    @helper("Saving the page")
    async def write(self, ticker: str, markdown: str, *, base_revision: str | None = None) -> WikiPage:
        """Save a page. It replaces only `base_revision`, by default the last one read whole or written."""
        ticker = clean_ticker(ticker)
        await self._require("wiki_write", "saving pages")
        base = base_revision or self._seen.get(ticker)
        reply = await self._caller.ask(
            WikiPageReply, "wiki_write", ticker=ticker, markdown=markdown, base_revision=base
        )
        self._seen[ticker] = reply.revision
        return self._caller.with_caveat(await self._page(ticker, reply))

    @helper("Adding the edge")
    async def link(
        self,
        ticker: str,
        to: str | None = None,
        *,
        kind: str,
        citation: str | Result,
        name: str | None = None,
        confidence: float | None = None,
        note: str | None = None,
    ) -> WikiPage:
        """Add a cited edge to a company's page, or update the one of that kind to that company.

        Args:
            to: The other company's ticker, or its name if it has none.
            kind: What the other company is to this one, such as "supplier", "customer" or "competitor".
            citation: A Markdown citation, a result that has one, or a quote to find in `ticker`'s evidence.
            name: The other company's name, beside its ticker or alone.
            confidence: From 0 to 1.
        """
        from kit.client.wiki import linking

        ticker, fields = clean_ticker(ticker), linking.edge_fields(to, name, kind, confidence, note)
        await self._require("wiki_write", "adding edges")
        if to and not fields["ticker"]:
            from kit.client.wiki.suggesting import tickers_of

            (fields["ticker"],) = await tickers_of(self._mirror, [[to]])
        if fields["ticker"] == ticker:
            raise InputError(f"Both ends of the edge are {ticker}. Name the other company.")
        text = getattr(citation, "markdown", citation)
        if not isinstance(text, str) or not text.strip():
            raise InputError("An edge needs a citation. Give a quote from a filing, or what `cite` returns.")
        if not may_cite(text):
            text = (await Snapshot(self._mirror, await self._mirror.choose(ticker, None)).cite(text)).markdown
        page = await self._add(ticker, [{**fields, "citation": " ".join(text.split())}])
        if (
            isinstance(named := fields["name"], str)
            and named.split()[0].strip(",").lower() not in text.lower()
        ):
            page.remarks.append(f"The quote does not name {named}. Check that it bears the edge out.")
        return page

    async def _add(self, ticker: str, edges: Sequence[Mapping[str, str | float | None]]) -> WikiPage:
        """It does not count as reading the page, so a write from an older copy cannot drop the edges."""
        from kit.client.wiki import linking

        standings = await check_citations(
            [str(edge["citation"]) for edge in edges], partial(ServerSources, self._mirror)
        )
        for edge in edges:
            if (standing := standings[str(edge["citation"])]).fails:
                raise InputError(
                    f"Nothing was added, because the citation for {edge['ticker'] or edge['name']} is "
                    f"{standing.status}. {standing.reason}"
                )
        reply, changed = await linking.add_edges(self._caller, ticker, edges)
        page = await self._page(ticker, reply)
        page.remarks.append(
            f"Saved {count(len(edges), 'edge')}." if changed else "The page had that already."
        )
        return self._caller.with_caveat(page)

    @helper("Looking for edges")
    async def suggest(
        self,
        ticker: str,
        *,
        version: str | None = None,
        path: str | None = None,
        form: str | None = None,
        year: int | None = None,
        quarter: int | None = None,
    ) -> SuggestedEdges:
        """The suppliers, customers and competitors that a company's filings name, each with its sentence.

        It reads the newest annual report and what came after, unless a path, form or period is given.
        Nothing is saved until the result's `accept`.
        """
        from kit.client.wiki import suggesting

        ticker, remarks = clean_ticker(ticker), []
        inventory = (await self._mirror.choose(ticker, version)).inventory
        found = await suggesting.relations(self._mirror, inventory, path, FileFilter(form, year, quarter))
        try:
            edges = (await self._caller.ask(WikiPageReply, "wiki_read", ticker=ticker)).dependencies
        except (NotFoundError, UnreadableError) as error:
            edges, remarks = [], [str(error)] if isinstance(error, UnreadableError) else []
        rows = await suggesting.suggested_edges(self._mirror, ticker, found.relations, edges)
        accept = partial(self._accept, ticker)
        return SuggestedEdges(ticker, rows, accept, files=found.read, skipped=found.skipped, remarks=remarks)

    @helper("Adding edges")
    async def _accept(self, ticker: str, rows: Sequence[SuggestedEdge]) -> WikiPage:
        await self._require("wiki_write", "adding edges")
        edges = [{"ticker": r.ticker, "name": r.name, "kind": r.kind, "citation": r.markdown} for r in rows]
        return await self._add(ticker, edges)

    @helper("Reading the wiki")
    async def history(self, ticker: str) -> list[str]:
        """The revisions that writes replaced, oldest first."""
        return (await self._history(ticker, None)).revisions

    @helper("Reading the wiki")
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

    @helper("Reading the wiki")
    async def neighbors(self, ticker: str, *, min_confidence: float | None = None) -> Neighbors:
        """The edges that a company's page states, and those that others' state. It may be given by name."""
        company = walking.company_named(ticker)
        reply = await walking.neighbors(self._caller, company, min_confidence)
        standings = await check_citations((edge.citation for edge in reply.neighbors), self._sources)
        edges = (PageEdge.of(edge, standings[edge.citation]) for edge in reply.neighbors)
        found = Neighbors(company, edges, skipped=reply.skipped, truncated=reply.truncated)
        found.remarks += reply.remarks
        return found

    @helper("Searching the wiki")
    async def search(self, query: str) -> PageHits:
        """The pages that best fit some words, best first."""
        return PageHits(query, await self._caller.ask(WikiSearchReply, "wiki_search", query=query))

    @helper("Reading the wiki")
    async def graph(self, ticker: str, *, depth: int = 2, min_confidence: float | None = None) -> Graph:
        """Every edge within `depth` steps of a company, in either direction."""
        if depth < 1:
            raise InputError(f"depth is {depth}. Give 1 for the company's own edges, or more.")
        root = walking.company_named(ticker)
        return await walking.graph(self._caller, root, depth, min_confidence, self._sources)
