"""An edge with the standing of its citation, and how it shows. Only what verifies shows as a basis."""

import re
from dataclasses import asdict, dataclass
from typing import Any, Self

from markupsafe import Markup

from kit.display import RichCell, coloured, shortened
from kit.wiki.citations import CitationStanding
from kit.wire.wiki import Dependency

EDGE_COLUMNS = "kind confidence citation note status stale reason newer"
BASIS_SHOWN, LONGEST_READ = 400, 20_000
_LINK = re.compile(r"\[((?:[^\[\]\\]|\\.)*+)\]\((?:<[^>]*>|\S+)\)", re.DOTALL)
_NOT_CHECKED = {"unavailable": "? could not be checked", "unchecked": "? cannot be checked"}


@dataclass(frozen=True, kw_only=True)
class CitedEdge:
    kind: str | None
    confidence: float | None
    citation: str | None
    note: str | None
    status: str
    """verified, uncited, unchecked (the citation is no link), unsupported, or a failed check's status."""
    reason: str | None
    stale: str | None
    newer: str | None
    """The citation of what a later filing says."""

    @property
    def standing(self) -> CitationStanding:
        return CitationStanding(self.status, self.reason, self.stale, self.newer)

    @property
    def shown(self) -> dict[str, object]:
        """The last cells of its row."""
        return {"confidence": self.confidence, "citation": _mark(self.standing), "basis": self._basis()}

    def _basis(self) -> RichCell | str | None:
        if not self.citation:
            return self.note
        words = _LINK.sub(
            lambda link: "“" + re.sub(r"\\(\W|_)", r"\1", link[1]) + "”", self.citation[:LONGEST_READ]
        )
        words, rest = (
            shortened(words, BASIS_SHOWN),
            "".join(f" · {text}" for text in (self.reason, self.note) if text),
        )
        if not self.standing.fails:
            return words + rest
        html = Markup("None. The page claims <del>{}</del>{}").format(words, rest)
        return RichCell(html, f"None. The page claims: {words}{rest}")


def cited(edge: Dependency, standing: CitationStanding) -> dict[str, Any]:
    """The fields of a `CitedEdge`. Whatever a server says of a citation's status is left out."""
    return {**edge.model_dump(include={"kind", "confidence", "citation", "note"}), **standing._asdict()}


def ticker_in(edge: Dependency) -> str | None:
    return None if edge.ticker == edge.name else edge.ticker


@dataclass(frozen=True, kw_only=True)
class PageEdge(CitedEdge):
    """An edge, seen from one of its companies. The other has a `ticker`, a `name` or both."""

    ticker: str | None
    name: str | None
    direction: str | None = None
    """depends_on if this company's page states it, and depended_on_by if the other's does."""

    @classmethod
    def of(cls, edge: Dependency, standing: CitationStanding) -> Self:
        direction = getattr(edge, "direction", None)
        return cls(ticker=ticker_in(edge), name=edge.name, direction=direction, **cited(edge, standing))

    @property
    def company(self) -> str:
        return f"{self.name} ({self.ticker})" if self.name and self.ticker else self.ticker or self.name or ""

    def to_json(self) -> dict[str, Any]:
        return {"ticker": self.ticker, "name": self.name, **asdict(self)}


def relation(source: str, kind: str | None) -> str:
    """What the other company is to `source`."""
    return f"{kind or 'dependency'} of {source}"


def _mark(standing: CitationStanding) -> RichCell | str:
    if standing.stale:
        return f"⚠ stale: {standing.stale}"
    if standing.status == "verified":
        return coloured("✓ verified", "good")
    if standing.status == "uncited":
        return "○ none"
    return coloured(_NOT_CHECKED.get(standing.status, f"✗ {standing.status}"), "bad")
