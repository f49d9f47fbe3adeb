"""What a page draws, in order: its runs of text, shapes and pictures."""

import re
from collections.abc import Collection, Iterator
from ctypes import byref, c_ulong, create_string_buffer
from typing import NamedTuple

import numpy as np
import pypdfium2 as pdfium

from kit.documents.pdf import bulk
from kit.documents.pdf.bulk import Array

TEXT, PATH = pdfium.raw.FPDF_PAGEOBJ_TEXT, pdfium.raw.FPDF_PAGEOBJ_PATH
IMAGE, FORM = pdfium.raw.FPDF_PAGEOBJ_IMAGE, pdfium.raw.FPDF_PAGEOBJ_FORM
OPAQUE = 255
RECTANGLE_SEGMENTS = 5
# Rounding moves edges by up to this many points.
SLACK = 1.0
_OPTIONAL_CONTENT = "OC\0".encode("utf-16-le")
_UNCLIPPED = np.array([-np.inf, -np.inf, np.inf, np.inf])
# The names for layers, soft masks and blending, and the two ways to hide a name: compressed, or with escapes.
_EFFECT = re.compile(
    rb"/(?:OC(?:G|MD|Properties)|Luminosity|Alpha\b|BM(?!\s*/(?:Normal|Compatible)\b)[\s/\[%\0]"
    rb"|ObjStm|[A-Za-z]*+#(?:[46][1-9A-Fa-f]|[57][0-9Aa]))"
)
_NOT_DRAWN = (pdfium.raw.FPDF_ANNOT_LINK, pdfium.raw.FPDF_ANNOT_POPUP)


class Drawn(NamedTuple):
    """A row for each object. A box is left, bottom, right, top in the page's own coordinates.

    Many pages draw each letter as an object, so a run of text may have NaN for its box until it is measured.
    A `masked` object is clipped, on a layer that can be off, or in a group that is faded."""

    handles: Array
    kinds: Array
    modes: Array  # How text is painted.
    boxes: Array
    fills: Array  # Red, green, blue and opacity.
    masked: Array
    blended: Array  # It is text that lets what is behind it through.

    def where(self, chosen: Array | slice) -> "Drawn":
        return Drawn(*[column[chosen] for column in self])

    def ask(self, name: str) -> Array:
        """What PDFium's function `name` says of each."""
        return bulk.numbers(name, self.handles.tolist())

    def measure(self, rows: Array) -> None:
        """Fill in these rows' boxes."""
        rows = rows[np.isnan(self.boxes[rows, 0])]
        self.boxes[rows] = bounds(self.handles[rows].tolist())


def may_have_effects(data: bytes) -> bool:
    """False for a file that names no layer, soft mask or blending. Its objects need not be asked for them."""
    return _EFFECT.search(data) is not None


def drawn_on(page: pdfium.PdfPage, effects: bool) -> Drawn:
    """Groups are replaced by their members."""
    count = pdfium.raw.FPDFPage_CountObjects(page)
    return _flattened(bulk.results("FPDFPage_GetObject", bulk.address(page), range(count)), effects)


def annotation_boxes(page: pdfium.PdfPage) -> Array:
    """Where notes, stamps and redaction marks lie over the page."""
    count = pdfium.raw.FPDFPage_GetAnnotCount(page)
    if not count:
        return np.zeros((0, 4))
    notes = bulk.results("FPDFPage_GetAnnot", bulk.address(page), range(count))
    kinds = bulk.results("FPDFAnnot_GetSubtype", notes)
    shown = [note for note, kind in zip(notes, kinds, strict=True) if kind not in _NOT_DRAWN]
    corners = bulk.structures("FPDFAnnot_GetRect", len(shown), 4, shown).reshape(-1, 2, 2)
    bulk.results("FPDFPage_CloseAnnot", notes)
    return np.hstack([corners.min(1), corners.max(1)])


def inside(boxes: Array, outer: Array) -> Array:
    left, bottom, right, top = (boxes - outer).T
    fits: Array = (np.minimum(left, bottom) >= -SLACK) & (np.maximum(right, top) <= SLACK)
    return fits


def _flattened(addresses: list[int], effects: bool) -> Drawn:
    handles, count = bulk.Handles.of(addresses), len(addresses)
    modes, kinds = bulk.numbers("FPDFTextObj_GetTextRenderMode", handles), np.full(count, TEXT)
    fills = bulk.outputs("FPDFPageObj_GetFillColor", count, 4, np.int32, handles)
    boxes, masked = np.full((count, 4), np.nan, np.float32), np.zeros(count, bool)
    drawn = Drawn(np.array(addresses, np.uintp), kinds, modes, boxes, fills, masked, fills[:, 3] < OPAQUE)
    # Only text has a mode, and most objects are text, so few are asked for their kind.
    if len(others := np.flatnonzero(modes < 0)):
        kinds[others] = bulk.numbers("FPDFPageObj_GetType", handles.at(others))
        boxes[others] = bounds(handles.at(others))
    matters = (kinds == TEXT) | (kinds == FORM)
    chosen, places = handles.where(matters) if len(others) else handles, np.flatnonzero(matters)
    if effects:
        drawn.blended[places] = bulk.numbers("FPDFPageObj_HasTransparency", chosen) > 0
        masked[places] = _optional(chosen)
    clips = np.broadcast_to(_UNCLIPPED, (count, 4))
    for rows, box in _clip_boxes(chosen):
        its, clips = places[rows], clips.copy()
        boxes[its] = bounds(handles.at(its))
        clips[its, :2] = np.maximum(clips[its, :2], box[:, :2])
        clips[its, 2:] = np.minimum(clips[its, 2:], box[:, 2:])
        masked[its] |= (kinds[its] != FORM) & ~inside(boxes[its], clips[its])
    parts, done = list[Drawn](), 0
    for at in others[kinds[others] == FORM].tolist():
        members = _members(addresses[at], effects)
        members.masked[:] |= (fills[at, 3] < OPAQUE) | masked[at] | ~inside(members.boxes, clips[at])
        parts += [drawn.where(slice(done, at)), members]
        done = at + 1
    if not parts:
        return drawn
    return Drawn(*map(np.concatenate, zip(*parts, drawn.where(slice(done, None)), strict=True)))


def bounds(handles: Collection[int]) -> Array:
    return bulk.outputs("FPDFPageObj_GetBounds", len(handles), 4, np.float32, handles)


def _members(form: int, effects: bool) -> Drawn:
    count = bulk.function("FPDFFormObj_CountObjects")(form)
    members = _flattened(bulk.results("FPDFFormObj_GetObject", form, range(count)), effects)
    members.measure(np.arange(len(members.kinds)))
    matrix = bulk.structures("FPDFPageObj_GetMatrix", 1, 6, [form]).reshape(3, 2)
    corners = members.boxes[:, [[0, 1], [0, 3], [2, 1], [2, 3]]] @ matrix[:2] + matrix[2]
    return members._replace(boxes=np.hstack([corners.min(1), corners.max(1)]))


def _clip_boxes(handles: bulk.Handles) -> Iterator[tuple[Array, Array]]:
    """For the first, second and further paths that clip objects: which objects, and the paths' boxes."""
    counts = bulk.numbers("FPDFClipPath_CountPaths", bulk.answers("FPDFPageObj_GetClipPath", handles))
    for path in range(counts.max(initial=0)):
        rows = np.flatnonzero(counts > path)
        clipped = bulk.results("FPDFPageObj_GetClipPath", handles.at(rows))
        # Objects that share a path share its first point, so each path is measured once.
        points = bulk.results("FPDFClipPath_GetPathSegment", clipped, path, 0)
        clip_of = dict(zip(points, clipped, strict=True))
        box_of = {point: _clip_box(clip, path) for point, clip in clip_of.items()}
        yield rows, np.array([box_of[point] for point in points])


def _clip_box(clip: int, path: int) -> list[float]:
    count = bulk.function("FPDFClipPath_CountPathSegments")(clip, path)
    segments = bulk.results("FPDFClipPath_GetPathSegment", clip, path, range(count))
    xs, ys = bulk.outputs("FPDFPathSegment_GetPoint", len(segments), 2, np.float32, segments).T.tolist()
    # Any shape but an upright rectangle may hide what lies within its box.
    return [min(xs), min(ys), max(xs), max(ys)] if len(set(xs)) == len(set(ys)) == 2 else [0, 0, 0, 0]


def _optional(handles: bulk.Handles) -> Array:
    """Which objects are on a layer."""
    counts = bulk.numbers("FPDFPageObj_CountMarks", handles)
    optional = np.zeros(len(handles), bool)
    name, size = create_string_buffer(len(_OPTIONAL_CONTENT)), c_ulong()
    get_name = bulk.function("FPDFPageObjMark_GetName")

    def is_layer(mark: int) -> bool:
        get_name(mark, name, len(name), byref(size))
        return size.value == len(name) and name.raw == _OPTIONAL_CONTENT

    for depth in range(counts.max(initial=0)):
        rows = np.flatnonzero(counts > depth)
        marks = bulk.results("FPDFPageObj_GetMark", handles.where(counts > depth), depth)
        if layers := list(filter(is_layer, set(marks))):
            optional[rows] |= np.isin(marks, layers)
    return optional
