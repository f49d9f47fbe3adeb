"""Pages, neighbours and search hits, and how they show."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from markupsafe import Markup

from kit.analysis.partial import PartialRows
from kit.client.wiki.edges import EDGE_COLUMNS, CitedEdge, PageEdge, relation
from kit.display import (
    DataFrame,
    Result,
    RichCell,
    Row,
    count,
    dtypes,
    html_table,
    marked,
    text_table,
    typed_frame,
)
from kit.markdown import render_markdown
from kit.wiki.citations import CheckedPage, CitationStanding
from kit.wire.evidence import Skipped
from kit.wire.wiki import PageHit, WikiPageReply, WikiSearchReply

INCOMING = {"depended_on_by", "in", "incoming"}


def tally(edges: Iterable[CitedEdge]) -> str:
    """The end of a title, which a long list's later rows cannot hide."""
    standings = [edge.standing for edge in edges]
    failed, stale = sum(each.fails for each in standings), sum(bool(each.stale) for each in standings)
    parts = [
        f"{number:,} {words}" for number, words in ((failed, "not verified"), (stale, "stale")) if number
    ]
    return f" ({', '.join(parts)})" if parts else ""


class WikiPage(Result):
    """`markdown` is the page's source, which `write` can take back.

    Each of `dependencies` has its citation's `status`. `verdict` is the check of the page's text, if that has
    citations. `ok` says that no citation anywhere on the page fails.

    A status is one of a memo's, or "unsupported" (a number beside the link is not in the source),
    "unchecked" (it is no link to evidence) or "uncited".
    """

    def __init__(self, ticker: str, reply: WikiPageReply, checked: CheckedPage, *, full: bool) -> None:
        self.ticker = ticker
        self.revision = reply.revision
        self.name = reply.name
        self.thesis = reply.thesis
        self.drivers = reply.drivers
        self.dependencies = list(map(PageEdge.of, reply.dependencies, checked.edges))
        self.markdown = reply.markdown
        self.body = reply.prose
        self.verdict = checked.verdict
        self.ok = checked.warning is None
        self.remarks: list[str] = []
        self._reply, self._checked, self._full = reply, checked, full

    def to_json(self) -> Any:
        return {
            **self._reply.model_dump(
                exclude={"citations_ok", "failed_citations", "stale_citations", "warning"}
            ),
            "ticker": self.ticker,
            "dependencies": [edge.to_json() for edge in self.dependencies],
            "citations_ok": self.ok,
            "citations": [cited.to_json() for cited in self._checked.citations],
            "notes": self._notes(None),
        }

    def to_dataframe(self) -> DataFrame:
        """Every citation on the page, with its place and how it stands."""
        columns = dtypes(" ".join(["where", "citation", *CitationStanding._fields]))
        records = [cited.to_json() for cited in self._checked.citations]
        return typed_frame(records, columns)

    def _title(self) -> str:
        title = f"{self.ticker}: {self.name}" if self.name else self.ticker
        return f"{title} (revision {self.revision})" if self.revision else title

    def _edge_cells(self) -> list[dict[str, object]]:
        return [{"company": edge.company, "kind": edge.kind, **edge.shown} for edge in self.dependencies]

    def _text_body(self, limit: int | None) -> str:
        parts = [
            self.thesis and f"Thesis: {self.thesis}",
            self.drivers and "Drivers:" + "".join(f"\n- {driver}" for driver in self.drivers),
            self.dependencies and "Related companies:\n" + text_table(self._edge_cells()),
            self.body,
            self.verdict is not None and f"Citations in the text. {self.verdict._as_text(limit)}",
        ]
        return "\n\n".join(part for part in parts if part)

    def _html_body(self, limit: int) -> Markup:
        edges = html_table(self._edge_cells())
        edges = edges and Markup("<p><b>Related companies</b></p>{}").format(edges)
        if self.verdict is not None:
            return self.verdict._html_body(limit) + edges
        drivers = Markup().join(Markup("<li>{}</li>").format(driver) for driver in self.drivers)
        parts = [
            self.thesis and Markup("<p><b>Thesis.</b> {}</p>").format(self.thesis),
            drivers and Markup("<p><b>Drivers</b></p><ul>{}</ul>").format(drivers),
            self.body and render_markdown(self.body),
            edges,
        ]
        return Markup("<div>{}</div>").format(Markup().join(part for part in parts if part))

    def _notes(self, limit: int | None) -> list[str]:
        stale = sum(bool(cited.standing.stale) for cited in self._checked.citations)
        notes = [
            *self.remarks,
            self._checked.warning,
            f"{count(stale, 'citation')} went stale." if stale else None,
            *(self.verdict.remarks if self.verdict is not None else ()),
            None if self._full else "This is the page's summary.",
        ]
        return [note for note in notes if note]


class FromPages(PartialRows[Row]):
    """Rows drawn from many pages. `complete` is False if one was broken or the list was cut short."""

    _skipped_as = "Left out"
    _cut_short = "There are more than these. Narrow the request to see others."


class Neighbors(FromPages[PageEdge]):
    """The edges to and from one company."""

    _json_keys = ("neighbors",)
    columns = dtypes(f"ticker name direction {EDGE_COLUMNS}", confidence="float64")

    def __init__(
        self, ticker: str, edges: Iterable[PageEdge], *, skipped: Iterable[Skipped], truncated: bool
    ) -> None:
        super().__init__(edges, skipped=skipped, truncated=truncated)
        self.ticker = ticker

    def _title(self) -> str:
        return f"{count(len(self), 'edge')} at {self.ticker}{tally(self)}"

    def _cells(self, rows: Sequence[PageEdge]) -> list[dict[str, object]]:
        def words(row: PageEdge) -> str:
            if row.direction in INCOMING:
                return f"has {self.ticker} as a {row.kind or 'dependency'}"
            return relation(self.ticker, row.kind) if row.direction else row.kind or ""

        return [{"company": row.company, "relation": words(row), **row.shown} for row in rows]


class PageHits(FromPages[PageHit]):
    """Pages, best first."""

    _json_keys = ("results",)
    columns = dtypes("ticker name score snippet", score="float64")

    def __init__(self, query: str, reply: WikiSearchReply) -> None:
        super().__init__(
            reply.results, skipped=reply.skipped, truncated=reply.truncated, remarks=reply.remarks
        )
        self.query = query

    def _title(self) -> str:
        return f"{count(len(self), 'page')} for “{self.query}”"

    def _cells(self, rows: Sequence[PageHit]) -> list[dict[str, object]]:
        return [{"ticker": row.ticker, "name": row.name, "snippet": _marked(row)} for row in rows]


def _marked(hit: PageHit) -> RichCell:
    words = re.finditer(r"\w+", hit.snippet)
    return marked(hit.snippet, (word.span() for word in words if word[0] in hit.words))
