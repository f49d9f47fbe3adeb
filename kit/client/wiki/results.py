"""Pages, neighbours and search hits, and how they show."""

import re
from collections.abc import Sequence
from typing import Any

from markupsafe import Markup

from kit.analysis.partial import PartialRows
from kit.display import Result, RichCell, Row, count, dtypes, html_table, text_table
from kit.markdown import render_markdown
from kit.wire.wiki import Dependency, Neighbor, NeighborsReply, PageHit, WikiPageReply, WikiSearchReply


def quoted(citation: str | None) -> str | None:
    """A citation's words, without its long address."""
    link = re.fullmatch(r"\[(.*)\]\(\S+\)", citation or "", re.DOTALL)
    return "“" + re.sub(r"\\(\W)", r"\1", link[1]) + "”" if link else citation


def _edge_cells(edge: Dependency) -> dict[str, object]:
    return {
        "ticker": edge.ticker,
        "kind": edge.kind,
        "confidence": edge.confidence,
        "basis": quoted(edge.citation) or edge.note,
    }


class WikiPage(Result):
    """`markdown` is the page's source, which `client.verify` can check and `write` can take back."""

    def __init__(self, ticker: str, reply: WikiPageReply, *, full: bool) -> None:
        self.ticker = ticker
        self.revision = reply.revision
        self.name = reply.name
        self.thesis = reply.thesis
        self.drivers = reply.drivers
        self.dependencies = reply.dependencies
        self.markdown = reply.markdown
        self.body = reply.markdown if reply.body is None else reply.body
        self._reply = reply
        self._full = full

    def to_json(self) -> Any:
        return {**self._reply.model_dump(), "ticker": self.ticker}

    def _title(self) -> str:
        title = f"{self.ticker}: {self.name}" if self.name else self.ticker
        return f"{title} (revision {self.revision})" if self.revision else title

    def _text_body(self, limit: int | None) -> str:
        parts = [
            self.thesis and f"Thesis: {self.thesis}",
            self.drivers and "Drivers:" + "".join(f"\n- {driver}" for driver in self.drivers),
            self.dependencies and "Depends on:\n" + text_table([*map(_edge_cells, self.dependencies)]),
            self.body,
        ]
        return "\n\n".join(part for part in parts if part)

    def _html_body(self, limit: int) -> Markup:
        drivers = Markup().join(Markup("<li>{}</li>").format(driver) for driver in self.drivers)
        edges = html_table([*map(_edge_cells, self.dependencies)])
        parts = [
            self.thesis and Markup("<p><b>Thesis.</b> {}</p>").format(self.thesis),
            drivers and Markup("<b>Drivers</b><ul>{}</ul>").format(drivers),
            edges and Markup("<b>Depends on</b>{}").format(edges),
            self.body and render_markdown(self.body),
        ]
        return Markup("<div>{}</div>").format(Markup().join(part for part in parts if part))

    def _notes(self, limit: int | None) -> list[str]:
        return [] if self._full else ["This is the page's summary."]


class FromPages(PartialRows[Row]):
    """Rows drawn from many pages. `complete` is False if one was broken or the list was cut short."""

    _skipped_as = "Left out"
    _cut_short = "There are more than these. Narrow the request to see others."


class Neighbors(FromPages[Neighbor]):
    """The edges to and from one company."""

    _json_keys = ("neighbors",)
    columns = dtypes("ticker direction kind confidence citation note", confidence="float64")

    def __init__(self, ticker: str, reply: NeighborsReply) -> None:
        super().__init__(reply.neighbors, skipped=reply.skipped, truncated=reply.truncated)
        self.ticker = ticker

    def _title(self) -> str:
        return f"{count(len(self), 'edge')} at {self.ticker}"

    def _cells(self, rows: Sequence[Neighbor]) -> list[dict[str, object]]:
        return [{"direction": (row.direction or "").replace("_", " "), **_edge_cells(row)} for row in rows]


class PageHits(FromPages[PageHit]):
    """Pages, best first."""

    _json_keys = ("results",)
    columns = dtypes("ticker name score snippet", score="float64")

    def __init__(self, query: str, reply: WikiSearchReply) -> None:
        super().__init__(reply.results, skipped=reply.skipped, truncated=reply.truncated)
        self.query = query

    def _title(self) -> str:
        return f"{count(len(self), 'page')} for “{self.query}”"

    def _cells(self, rows: Sequence[PageHit]) -> list[dict[str, object]]:
        return [{"ticker": row.ticker, "name": row.name, "snippet": _marked(row)} for row in rows]


def _marked(hit: PageHit) -> RichCell:
    parts = re.split(r"(\w+)", hit.snippet)
    html = Markup().join(
        Markup("<mark>{}</mark>").format(part) if part in hit.words else part for part in parts
    )
    return RichCell(html, "".join(f"«{part}»" if part in hit.words else part for part in parts))
