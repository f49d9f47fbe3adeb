"""The level lines that a page draws, such as those under a table's headings, and the edges of its shading."""

from typing import NamedTuple

import numpy as np
import pypdfium2 as pdfium

from kit.documents.pdf import bulk
from kit.documents.pdf.characters import Frame

# In points.
THICKEST = 3
SHORTEST = 1


class Rule(NamedTuple):
    """In points from the top left corner of the upright page. A line is often drawn in many pieces."""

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
    return [
        Rule(*place, is_edge)
        for depth, kept, is_edge in (
            ((top + bottom) / 2, level, False),
            (top, box, True),
            (bottom, box, True),
        )
        for place in np.column_stack([depth, left, right])[kept].tolist()
    ]
