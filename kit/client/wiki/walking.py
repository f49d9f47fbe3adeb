"""Walking the wiki's edges outwards from one company."""

from collections.abc import Callable

from kit.analysis.memos.sources import Sources
from kit.client.transport.caller import Caller
from kit.client.transport.loop import gather
from kit.client.wiki.edges import cited, ticker_in
from kit.client.wiki.graph import Graph, GraphEdge
from kit.client.wiki.results import INCOMING
from kit.errors import InputError, NotFoundError
from kit.store.names import clean_ticker
from kit.wiki.citations import check_citations
from kit.wire.evidence import Skipped
from kit.wire.wiki import Neighbor, NeighborsReply

MAX_GRAPH_COMPANIES = 5000


def company_named(text: str) -> str:
    """A ticker, or else a name."""
    try:
        return clean_ticker(text)
    except InputError:
        if isinstance(text, str) and any(map(str.isalpha, text)) and text.isprintable():
            return text.strip()
        raise


async def neighbors(caller: Caller, company: str, min_confidence: float | None) -> NeighborsReply:
    return await caller.ask(NeighborsReply, "wiki_neighbors", ticker=company, min_confidence=min_confidence)


class _Walk:
    def __init__(self, caller: Caller, root: str, min_confidence: float | None) -> None:
        self._caller, self._root, self._min_confidence = caller, root, min_confidence
        self.edges: dict[tuple[object, ...], tuple[str, str, Neighbor]] = {}
        self.skipped: dict[str, Skipped] = {}
        self.truncated = False
        self.remarks: list[str] = []
        self.reached = {root: root}
        """What to ask the server for, by each company's label."""
        self._labels: dict[str, str] = {}

    async def step(self, frontier: list[str]) -> list[str]:
        known = len(self.reached)
        replies = await gather(*map(self._visit, frontier), limit=16)
        for company, reply in zip(frontier, replies, strict=True):
            for edge in reply.neighbors if reply else ():
                other = self._label(edge)
                source, target = (other, company) if edge.direction in INCOMING else (company, other)
                key = (source, target, edge.kind, edge.confidence, edge.citation)
                self.edges.setdefault(key, (source, target, edge))
            if reply:
                self.skipped.update((page.path, page) for page in reply.skipped)
                self.truncated |= reply.truncated
                self.remarks = self.remarks or reply.remarks
        return sorted(list(self.reached)[known:])

    def _label(self, edge: Neighbor) -> str:
        """Two pages may spell one name differently."""
        if ticker_in(edge):
            self.reached.setdefault(edge.ticker.upper(), edge.ticker.upper())
            return edge.ticker.upper()
        from kit.wiki.page import name_key

        key = name_key(edge.ticker)
        label = self._labels.setdefault(key, self._root if name_key(self._root) == key else edge.ticker)
        # Asked for by its key, a name such as HP is not taken for a ticker.
        self.reached.setdefault(label, key)
        return label

    async def _visit(self, company: str) -> NeighborsReply | None:
        try:
            return await neighbors(self._caller, self.reached[company], self._min_confidence)
        except (NotFoundError, InputError) as error:
            if company == self._root:
                raise
            self.skipped[company] = Skipped(path=company, reason=str(error))
            return None


async def graph(
    caller: Caller, root: str, depth: int, min_confidence: float | None, sources: Callable[[], Sources]
) -> Graph:
    walk, frontier = _Walk(caller, root, min_confidence), [root]
    for _ in range(depth):
        walk.truncated |= len(walk.reached) > MAX_GRAPH_COMPANIES
        if walk.truncated or not frontier:
            break
        frontier = await walk.step(frontier)
    standings = await check_citations((edge.citation for *_, edge in walk.edges.values()), sources)
    edges = (
        GraphEdge(source=source, target=target, **cited(edge, standings[edge.citation]))
        for source, target, edge in walk.edges.values()
    )
    skipped = sorted(walk.skipped.values(), key=lambda page: page.path)
    found = Graph(root, depth, edges, skipped=skipped, truncated=walk.truncated)
    found.remarks += walk.remarks
    return found
