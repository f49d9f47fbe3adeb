"""The columns that a reader sees, out of the many that a typeset grid has."""

import re
from bisect import bisect_left
from dataclasses import dataclass, field

from kit.documents.tables.grid import Cell, Kind, Row
from kit.documents.tables.values import MARKS

_MARKS = re.compile(rf"{MARKS}+")


@dataclass(eq=False)
class Lane:
    """One column's cells by row number, and the heading cells above it."""

    point: int
    cells: dict[int, Cell] = field(default_factory=dict)
    headings: list[Cell] = field(default_factory=list)


def find_lanes(header: list[Row], body: list[Row], typeset: bool) -> list[Lane]:
    # A spreadsheet keeps a column that has a heading and no values.
    points = _points(body if typeset else [*header[-1:], *body])
    lanes = [Lane(point) for point in points]
    for number, row in enumerate(body):
        for cell in row:
            cells = lanes[bisect_left(points, cell.first)].cells
            if clash := cells.get(number):
                # Only spans that overlap, which is bad markup, can meet here.
                clash.text, clash.kind, clash.value = f"{clash.text} {cell.text}", Kind.TEXT, None
            else:
                cells[number] = cell
    for row in header:
        _hang_headings(row, lanes, points)
    return _without_ornaments(_merged(lanes)) if typeset else lanes


def _points(rows: list[Row]) -> list[int]:
    """The fewest grid columns such that every cell lies over one."""
    points: list[int] = []
    for last, first in sorted({(cell.last, cell.first) for row in rows for cell in row}):
        if not points or points[-1] < first:
            points.append(last - 1)
    return points


def _hang_headings(row: Row, lanes: list[Lane], points: list[int]) -> None:
    over: dict[int, Cell] = {}
    astray = []
    for cell in row:
        covered = range(bisect_left(points, cell.first), bisect_left(points, cell.last))
        over.update(dict.fromkeys(covered, cell))
        if not covered:
            astray.append((covered.start, cell))
    # A heading may stand over its column's currency sign, or over the start of its labels, and no more.
    for index, cell in astray:
        if index < len(lanes) and any(below.first < cell.last for below in lanes[index].cells.values()):
            over.setdefault(index, cell)
        elif index and any(below.last > cell.first for below in lanes[index - 1].cells.values()):
            over.setdefault(index - 1, cell)
    for index, cell in over.items():
        lanes[index].headings.append(cell)


def _merged(lanes: list[Lane]) -> list[Lane]:
    """Join neighbours that share a heading and no row: indented labels, or figures out of line."""
    merged = lanes[:1]
    for lane in lanes[1:]:
        left = merged[-1]
        shorter, longer = sorted((left.headings, lane.headings), key=len)
        alike = shorter == longer or (set(shorter) < set(longer) and lane.point - left.point == 1)
        if alike and left.cells.keys().isdisjoint(lane.cells):
            left.cells |= lane.cells
            left.headings, left.point = longer, lane.point
        else:
            merged.append(lane)
    return merged


def _without_ornaments(lanes: list[Lane]) -> list[Lane]:
    """Drop the columns that hold only footnote marks, or only the dash of a range."""
    kept = lanes[:1]
    for index, lane in enumerate(lanes[1:], 1):
        left = kept[-1]
        cells = lane.cells.values()
        beside = (
            set(lane.headings) <= set(left.headings)
            and lane.cells.keys() <= left.cells.keys()
            and all(cell.scale is None for cell in cells)
        )
        if (
            beside
            and index > 1
            and all(_MARKS.fullmatch(cell.text) for cell in cells)
            and _is_aside(lane, left)
        ):
            for number, cell in lane.cells.items():
                left.cells[number].footnote += cell.text
        elif not _only_joins(lane, left, lanes[index + 1 : index + 2]):
            kept.append(lane)
    return kept


def _is_aside(lane: Lane, left: Lane) -> bool:
    """Without headings, a full column of "(1)" and "(2)" is more likely negative numbers."""
    return bool(left.headings) or len(lane.cells) < len(left.cells)


def _only_joins(lane: Lane, left: Lane, right: list[Lane]) -> bool:
    """Its dashes stand between the ends of a range, or before a description, so they are not zeros."""
    if not right or not all(
        c.text in ("-", "–", "—", "--", "to") and c.scale is None for c in lane.cells.values()
    ):
        return False
    if lane.headings:
        return left.headings == lane.headings == right[0].headings
    return all(cell.kind is Kind.TEXT for cell in right[0].cells.values())
