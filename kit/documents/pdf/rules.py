"""The level lines that a page draws, such as those under a table's headings, and the edges of its shading."""

from typing import NamedTuple

import numpy as np
import pypdfium2 as pdfium

from kit.documents.pdf import bulk
from kit.documents.pdf.bulk import Array
from kit.documents.pdf.characters import Frame

# In points.
THICKEST = 3
SHORTEST = 1
TOUCHING = 0.5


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
    paths = [each for each, kind in zip(objects, kinds, strict=True) if kind == pdfium.raw.FPDF_PAGEOBJ_PATH]
    boxes = frame.place(bulk.outputs("FPDFPageObj_GetBounds", len(paths), 4, np.float32, paths))
    left, top, right, bottom = boxes.T
    level = (bottom - top <= THICKEST) & (right - left >= SHORTEST)
    box = (bottom - top > THICKEST) & (right - left > THICKEST)
    edges = np.vstack([np.column_stack([depth, left, right])[box] for depth in (top, bottom)])
    strokes = np.column_stack([(top + bottom) / 2, left, right])[level]
    return [*_joined(strokes, is_edge=False), *_joined(edges, is_edge=True)]


def _joined(pieces: Array, *, is_edge: bool) -> list[Rule]:
    """A line is often drawn in many pieces, one for each cell."""
    if not len(pieces):
        return []
    depth, left, right = pieces[np.lexsort((pieces[:, 1], pieces[:, 0]))].T
    apart = (depth[1:] != depth[:-1]) | (left[1:] > right[:-1] + TOUCHING)
    first = np.flatnonzero(np.append(True, apart))
    sides = depth[first].tolist(), left[first].tolist(), np.maximum.reduceat(right, first).tolist()
    return [Rule(depth, left, right, is_edge) for depth, left, right in zip(*sides, strict=True)]
