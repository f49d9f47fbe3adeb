"""The edges around a company, as a table and as a picture."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import NamedTuple, Self

from markupsafe import Markup

from kit.client.wiki.results import FromPages, quoted
from kit.display import count, dtypes
from kit.wire.evidence import Skipped
from kit.wire.wiki import Neighbor

DRAWN_COMPANIES = 40
LABELLED_EDGES = 14
BOX_WIDTH, BOX_HEIGHT = 84, 28
COLUMN_WIDTH, ROW_HEIGHT = 230, 64
MARGIN = 56
INCOMING = {"depended_on_by", "in", "incoming"}


class GraphEdge(NamedTuple):
    """`source` depends on `target`."""

    source: str
    target: str
    kind: str | None
    confidence: float | None
    citation: str | None

    @classmethod
    def between(cls, ticker: str, neighbor: Neighbor) -> Self:
        ends = (ticker, neighbor.ticker.upper())
        source, target = reversed(ends) if neighbor.direction in INCOMING else ends
        return cls(source, target, neighbor.kind, neighbor.confidence, neighbor.citation)

    @property
    def label(self) -> str:
        return f"{self.kind or ''} {'' if self.confidence is None else f'{self.confidence:g}'}".strip()


class Graph(FromPages[GraphEdge]):
    """The edges around a company. It shows as a picture."""

    _json_keys = ("edges",)
    columns = dtypes("source target kind confidence citation", confidence="float64")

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
        self.companies = list(dict.fromkeys([ticker, *(end for link in self for end in link[:2])]))
        """Nearest first."""

    @property
    def svg(self) -> str:
        """The picture, which refers to nothing outside itself."""
        return str(_draw(self.companies[:DRAWN_COMPANIES], self))

    def _title(self) -> str:
        companies = count(len(self.companies), "company", "companies")
        reach = f"within {count(self.depth, 'step')} of {self.ticker}"
        return f"{count(len(self), 'edge')} between {companies} {reach}"

    def _cells(self, rows: Sequence[GraphEdge]) -> list[dict[str, object]]:
        return [
            {
                "company": r.source,
                "depends on": r.target,
                "kind": r.kind,
                "confidence": r.confidence,
                "basis": quoted(r.citation),
            }
            for r in rows
        ]

    def _html_body(self, limit: int) -> Markup:
        caption = "An arrow points at the company depended on. Suppliers are to the left."
        if len(self.companies) > DRAWN_COMPANIES:
            caption += f" Only the nearest {DRAWN_COMPANIES} companies are drawn."
        picture = Markup('<div>{}</div><div class="quiet">{}</div>').format(Markup(self.svg), caption)
        return picture + super()._html_body(limit)


def _place(companies: Sequence[str], links: Sequence[GraphEdge]) -> dict[str, tuple[float, float]]:
    """Each box's centre. A company stands one column from the neighbour through which it was reached."""
    column = {companies[0]: 0}
    for link in links:
        step = 1 if link.kind == "customer" else -1
        if link.source in column:
            column.setdefault(link.target, column[link.source] + step)
        elif link.target in column:
            column[link.source] = column[link.target] - step
    members = defaultdict(list)
    for company in companies:
        members[column.get(company, 0)].append(company)
    tallest = max(map(len, members.values()))
    centres: dict[str, tuple[float, float]] = {}

    def pull(company: str) -> float:
        placed = [
            centres[end][1] for link in links if company in link[:2] for end in link[:2] if end in centres
        ]
        return fmean(placed) if placed else 0

    # Working outwards, and putting each company level with its neighbours, keeps crossings few.
    for index in sorted(members, key=abs):
        x = MARGIN + BOX_WIDTH / 2 + (index - min(members)) * COLUMN_WIDTH
        for row, company in enumerate(sorted(members[index], key=pull)):
            centres[company] = (x, (row + 0.5) * tallest * ROW_HEIGHT / len(members[index]))
    return centres


def _arrow(
    link: GraphEdge, centres: dict[str, tuple[float, float]], *, bend: float, labelled: bool
) -> Markup:
    (x1, y1), (x2, y2) = centres[link.source], centres[link.target]
    if x1 == x2:
        side = 1 if y1 < y2 else -1
        x1 = x2 = x1 + side * BOX_WIDTH / 2
        middle_x, middle_y = x1 + side * 50, (y1 + y2) / 2
    else:
        side = 1 if x1 < x2 else -1
        x1, x2 = x1 + side * BOX_WIDTH / 2, x2 - side * BOX_WIDTH / 2
        y1, y2 = y1 - side * bend / 4, y2 - side * bend / 4
        middle_x, middle_y = (x1 + x2) / 2, (y1 + y2) / 2 - side * bend
    sure = 1 if link.confidence is None else link.confidence
    curve = Markup(
        '<path d="M{:.0f} {:.0f}Q{:.0f} {:.0f} {:.0f} {:.0f}" fill="none" stroke="#58c" stroke-width="1.5" '
        'stroke-opacity="{:.2f}" marker-end="url(#kit-arrow)"><title>{} depends on {}: {}</title></path>'
    ).format(x1, y1, middle_x, middle_y, x2, y2, 0.3 + 0.7 * sure, link.source, link.target, link.label)
    if not labelled:
        return curve
    below = bend and side < 0
    x, y = (x1 + 2 * middle_x + x2) / 4, (y1 + 2 * middle_y + y2) / 4 + (14 if below else -7)
    return curve + Markup('<text x="{:.0f}" y="{:.0f}" font-size="11">{}</text>').format(
        x, y, link.label[:22]
    )


def _draw(companies: Sequence[str], all_links: Sequence[GraphEdge]) -> Markup:
    links = [link for link in all_links if link.source != link.target and set(link[:2]) <= set(companies)]
    centres = _place(companies, links)
    by_pair = {link[:2]: link for link in reversed(links)}
    arrows = (
        _arrow(
            link, centres, bend=14 if pair[::-1] in by_pair else 0, labelled=len(by_pair) <= LABELLED_EDGES
        )
        for pair, link in by_pair.items()
    )
    box = Markup(
        '<rect x="{:.0f}" y="{:.0f}" width="{}" height="{}" rx="6" fill="{}" stroke="#58c"/>'
        '<text x="{:.0f}" y="{:.0f}">{}</text>'
    )
    boxes = (
        box.format(
            *(x - BOX_WIDTH / 2, y - BOX_HEIGHT / 2, BOX_WIDTH, BOX_HEIGHT),
            *("#fc35" if company == companies[0] else "#58c2", x, y + 4, company[:10]),
        )
        for company, (x, y) in centres.items()
    )
    width = max(x for x, _ in centres.values()) + BOX_WIDTH / 2 + MARGIN
    height = max(y for _, y in centres.values()) + ROW_HEIGHT / 2
    return Markup(
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {0:.0f} {1:.0f}" width="{0:.0f}" role="img" '
        'style="max-width:100%" font-family="sans-serif" font-size="13" text-anchor="middle" '
        'fill="currentColor">'
        '<marker id="kit-arrow" viewBox="0 0 8 8" refX="8" refY="4" markerWidth="6" markerHeight="6" '
        'orient="auto"><path d="M0 0L8 4L0 8z" fill="#58c"/></marker>{2}{3}</svg>'
    ).format(width, height, Markup().join(arrows), Markup().join(boxes))
