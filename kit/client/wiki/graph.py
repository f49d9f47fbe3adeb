"""The edges around a company, as a table and as a picture."""

import builtins
from base64 import b64encode
from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import dataclass
from typing import Self

from markupsafe import Markup

from kit.client.wiki.drawing import Drawing
from kit.client.wiki.edges import EDGE_COLUMNS, CitedEdge, relation
from kit.client.wiki.picture import DrawnEdge, lay_out
from kit.client.wiki.results import FromPages, tally
from kit.display import count, dtypes
from kit.wire.evidence import Skipped

DRAWN_COMPANIES = 40
DRAWN_EDGES = 120
CAPTION = "An arrow goes from a page to the company that it names. A dashed one has no verified citation."


@dataclass(frozen=True, kw_only=True)
class GraphEdge(CitedEdge):
    """The page of `source` says that `target` is its `kind`. A `target` with no ticker is a name."""

    source: str
    target: str

    @property
    def drawn(self) -> DrawnEdge:
        confidence = "" if self.confidence in (None, 1) else f" {self.confidence:.2g}"
        doubt = ", stale" if self.stale else ", unverified" if self.standing.fails else ""
        kind = self.kind or "dependency"
        return DrawnEdge(self.source, self.target, kind, confidence + doubt, self.status == "verified")


class Graph(FromPages[GraphEdge]):
    """The edges around a company. It shows as a picture."""

    _json_keys = ("edges",)
    columns = dtypes(f"source target {EDGE_COLUMNS}", confidence="float64")
    _holds_picture = True

    def __init__(
        self,
        ticker: str,
        depth: int,
        links: Iterable[GraphEdge],
        *,
        skipped: Sequence[Skipped],
        truncated: bool,
    ) -> None:
        super().__init__(links, skipped=skipped, truncated=truncated)
        self.ticker = ticker
        self.depth = depth

    @property
    def companies(self) -> list[str]:
        """Nearest first."""
        return list(dict.fromkeys([self.ticker, *(end for e in self for end in (e.source, e.target))]))

    @property
    def svg(self) -> str:
        """The picture, which refers to nothing outside itself."""
        return self._drawing().svg()

    @property
    def png(self) -> bytes:
        """The picture, as a notebook shows it."""
        return self._drawing().png()

    def _drawable(self) -> list[GraphEdge]:
        drawn = set(self.companies[:DRAWN_COMPANIES])
        return [edge for edge in self if edge.source != edge.target and {edge.source, edge.target} <= drawn]

    def _drawing(self) -> Drawing:
        edges = [edge.drawn for edge in self._drawable()[:DRAWN_EDGES]]
        companies = dict.fromkeys([self.ticker, *(end for edge in edges for end in edge.ends)])
        return lay_out(list(companies), edges)

    def _title(self) -> str:
        companies = count(len(self.companies), "company", "companies")
        reach = f"within {count(self.depth, 'step')} of {self.ticker}"
        return f"{count(len(self), 'edge')} between {companies} {reach}{tally(self)}"

    def _cells(self, rows: Sequence[GraphEdge]) -> list[dict[str, object]]:
        return [
            {"company": row.target, "relation": relation(row.source, row.kind), **row.shown} for row in rows
        ]

    def _html_body(self, limit: int) -> Markup:
        caption = CAPTION
        if len(self.companies) > DRAWN_COMPANIES:
            caption += f" Only the nearest {DRAWN_COMPANIES} companies are drawn."
        if len(self._drawable()) > DRAWN_EDGES:
            caption += f" Only the nearest {DRAWN_EDGES} edges are drawn."
        picture = Markup()
        if self._holds_picture:
            drawing = self._drawing()
            picture = Markup('<p><img src="data:image/png;base64,{}" width="{}" alt="{}"></p>').format(
                b64encode(drawing.png()).decode(), drawing.bounds[2], self._title()
            )
        return picture + Markup('<div class="quiet">{}</div>').format(caption) + super()._html_body(limit)

    def _without_picture(self) -> Self:
        table = copy(self)
        table._holds_picture = False
        return table

    def _ipython_display_(self) -> None:
        """The picture is an output of its own, since JupyterLab's export strips images out of HTML."""
        # Only IPython calls this, and it keeps `display` among the builtins, with or without `%load_ext kit`.
        display = vars(builtins)["display"]
        drawing = self._drawing()
        display(
            {"image/png": b64encode(drawing.png()).decode(), "text/plain": f"The graph around {self.ticker}"},
            metadata={"image/png": {"width": drawing.bounds[2], "alt": self._title()}},
            raw=True,
        )
        table = {**self._without_picture()._repr_mimebundle_(), "text/plain": repr(self)}
        display(table, raw=True)
