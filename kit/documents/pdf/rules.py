"""The level lines that a page draws, such as those under a table's headings, and the edges of its shading."""

from typing import NamedTuple

import numpy as np
import pypdfium2 as pdfium

from kit.documents.pdf import bulk
from kit.documents.pdf.bulk import Array
from kit.documents.pdf.characters import Frame
from kit.documents.pdf.objects import PATH, RECTANGLE_SEGMENTS, bounds

# In points.
THICKEST = 3
SHORTEST = 1
TOUCHING = 0.5
# In segments of a path. One with very many is a drawing, and so is a page with many such paths.
MOST_SEGMENTS = 5000
MOST_COMPOUND = 40


class Rule(NamedTuple):
    """In points from the top left corner of the upright page."""

    depth: float
    left: float
    right: float
    is_edge: bool = False
    """It is the top or bottom of a box, such as a shaded row."""


def rules_on(page: pdfium.PdfPage, frame: Frame) -> list[Rule]:
    count = pdfium.raw.FPDFPage_CountObjects(page)
    objects = bulk.results("FPDFPage_GetObject", bulk.address(page), range(count))
    kinds = bulk.results("FPDFPageObj_GetType", objects)
    paths = [each for each, kind in zip(objects, kinds, strict=True) if kind == PATH]
    boxes = frame.place(bounds(paths))
    left, top, right, bottom = boxes.T
    level = (bottom - top <= THICKEST) & (right - left >= SHORTEST)
    box = (bottom - top > THICKEST) & (right - left > THICKEST)
    segments = np.array(bulk.results("FPDFPath_CountSegments", paths), np.intp)
    compound = np.flatnonzero(box & (segments > RECTANGLE_SEGMENTS) & (segments < MOST_SEGMENTS))
    box[compound] = False
    edges = np.vstack([np.column_stack([depth, left, right])[box] for depth in (top, bottom)])
    strokes = np.vstack(
        [
            np.column_stack([(top + bottom) / 2, left, right])[level],
            *(_level_parts(paths[at], int(segments[at]), frame) for at in compound[:MOST_COMPOUND]),
        ]
    )
    return [*_joined(strokes, is_edge=False), *_joined(edges, is_edge=True)]


def _level_parts(path: int, count: int, frame: Frame) -> Array:
    """Spreadsheets draw all of a table's rules as one path."""
    segments = bulk.results("FPDFPath_GetPathSegment", path, range(count))
    is_line = np.array(bulk.results("FPDFPathSegment_GetType", segments)) == pdfium.raw.FPDF_SEGMENT_LINETO
    matrix = bulk.structures("FPDFPageObj_GetMatrix", 1, 6, [path]).reshape(3, 2)
    points = bulk.outputs("FPDFPathSegment_GetPoint", count, 2, np.float32, segments) @ matrix[:2] + matrix[2]
    ends = np.stack([points[:-1], points[1:]])[:, is_line[1:]]
    left, top, right, bottom = frame.place(np.hstack([ends.min(0), ends.max(0)])).T
    parts: Array = np.column_stack([top, left, right])[(bottom - top < TOUCHING) & (right - left > THICKEST)]
    return parts


def _joined(pieces: Array, *, is_edge: bool) -> list[Rule]:
    """A line is often drawn in many pieces, one for each cell."""
    if not len(pieces):
        return []
    depth, left, right = pieces[np.lexsort((pieces[:, 1], pieces[:, 0]))].T
    apart = (depth[1:] != depth[:-1]) | (left[1:] > right[:-1] + TOUCHING)
    first = np.flatnonzero(np.append(True, apart))
    sides = depth[first].tolist(), left[first].tolist(), np.maximum.reduceat(right, first).tolist()
    return [Rule(depth, left, right, is_edge) for depth, left, right in zip(*sides, strict=True)]
