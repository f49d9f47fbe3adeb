"""Laying out a graph so that no two labels can meet.

Companies stand in columns by their distance from the first. Each end of an edge has a row of its own on its
company's box, and a label stands in that row.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

from kit.client.wiki.drawing import Arrow, Drawing, Label, LabelBox, width_of
from kit.display import shortened

NAME_SIZE, LABEL_SIZE = 13, 11
LONGEST_NAME, LONGEST_KIND = 26, 16
ROW, PADDING, GAP, CURVE_WIDTH = 16, 5, 7, 70
TO_THE_RIGHT = ("customer", "competitor")


class DrawnEdge(NamedTuple):
    source: str
    target: str
    kind: str
    details: str
    is_verified: bool

    @property
    def ends(self) -> tuple[str, str]:
        return self.source, self.target


def lay_out(companies: Sequence[str], edges: Sequence[DrawnEdge]) -> Drawing:
    """`companies` come nearest first."""
    column = _columns(companies, edges)
    # An edge is labelled at the end that is further out. In one column, both ends need a row.
    outer = [max(edge.target, edge.source, key=lambda end: abs(column[end])) for edge in edges]
    labels = [
        shortened(f"{'' if end == edge.target else 'its '}{edge.kind}", LONGEST_KIND) + edge.details
        for edge, end in zip(edges, outer, strict=True)
    ]
    rows: dict[str, list[int]] = defaultdict(list)
    for number, edge in enumerate(edges):
        for end in (edge.source, edge.target):
            if abs(column[end]) == abs(column[outer[number]]):
                rows[end].append(number)
    boxes, reach = _boxes(companies, column, rows, edges, labels)
    drawing = Drawing([], list(boxes.values()), [])

    def path_to(end: str, other: str, number: int) -> list[tuple[float, float]]:
        """From where the curve starts to the box."""
        box, side = boxes[end], 1 if column[end] > 0 else -1
        if number not in rows[end]:
            side = 1 if column[other] > column[end] else -1
            return [(box.x + side * box.width / 2, box.y)] * 2
        x = box.x - side * box.width / 2
        y = box.y + (rows[end].index(number) - (len(rows[end]) - 1) / 2) * ROW
        if end == outer[number]:
            middle = x - side * (2.5 * PADDING + width_of(labels[number], LABEL_SIZE) / 2)
            drawing.labels.append(Label(middle, y, labels[number], LABEL_SIZE))
        return [(x - side * reach[column[end]], y), (x, y)]

    for number, (source, target, _, _, is_verified) in enumerate(edges):
        first, last = path_to(source, target, number), path_to(target, source, number)
        middle = (first[0][0] + last[0][0]) / 2
        if column[source] == column[target]:
            middle -= CURVE_WIDTH / 2 * (1 if column[source] > 0 else -1)
        heading = 1 if boxes[target].x > last[1][0] else -1
        points = (*reversed(first), (middle, first[0][1]), (middle, last[0][1]), *last)
        drawing.arrows.append(Arrow(points, heading, dashed=not is_verified))
    return drawing


def _columns(companies: Sequence[str], edges: Sequence[DrawnEdge]) -> dict[str, int]:
    """Suppliers of the first company go left. Further companies stay on the side that led to them."""
    column = {companies[0]: 0}
    reached = [companies[0]]
    for company in reached:
        for edge in edges:
            other = edge.target if edge.source == company else edge.source
            if company in edge.ends and other not in column:
                is_right = (edge.kind in TO_THE_RIGHT) == (other == edge.target) or edge.kind == "competitor"
                step = column[company] / abs(column[company]) if column[company] else 1 if is_right else -1
                column[other] = column[company] + int(step)
                reached.append(other)
    # A part of a graph may have companies that its own edges do not reach.
    return {company: column.get(company, 1) for company in companies}


def _boxes(
    companies: Sequence[str],
    column: Mapping[str, int],
    rows: Mapping[str, list[int]],
    edges: Sequence[DrawnEdge],
    labels: Sequence[str],
) -> tuple[dict[str, LabelBox], dict[int, float]]:
    """Each company's box, and the room for labels beside each column."""
    boxes: dict[str, LabelBox] = {}
    reach: dict[int, float] = {}
    edge_of = {1: 0.0, -1: 0.0}

    def level(company: str) -> float:
        near = [boxes[end].y for edge in edges if company in edge.ends for end in edge.ends if end in boxes]
        return fmean(near) if near else 0

    # Working outwards, and putting each company level with its neighbours, keeps crossings few.
    for index in sorted(set(column.values()), key=abs):
        members = sorted((company for company in companies if column[company] == index), key=level)
        texts = [shortened(company, LONGEST_NAME) for company in members]
        width = max(width_of(text, NAME_SIZE) for text in texts) + 4 * PADDING
        widths = (width_of(labels[number], LABEL_SIZE) for company in members for number in rows[company])
        reach[index] = max(widths, default=0) + 4 * PADDING
        side, x = 1 if index > 0 else -1, 0.0
        if index:
            x = side * (edge_of[side] + CURVE_WIDTH + reach[index] + width / 2)
            edge_of[side] = abs(x) + width / 2
        else:
            edge_of = {1: width / 2, -1: width / 2}
        heights = [max(1, len(rows[company])) * ROW + 2 * PADDING for company in members]
        top = -(sum(heights) + GAP * (len(members) - 1)) / 2
        for company, text, height in zip(members, texts, heights, strict=True):
            boxes[company] = LabelBox(x, top + height / 2, width, height, text, NAME_SIZE, is_first=not index)
            top += height + GAP
    return boxes, reach
