"""Text that a page holds and does not show. Cheap signs pick suspects, and a picture of them decides."""

import numpy as np
import pypdfium2 as pdfium

from kit.documents.pdf import bulk
from kit.documents.pdf.bulk import Array
from kit.documents.pdf.characters import Characters
from kit.documents.pdf.objects import (
    IMAGE,
    OPAQUE,
    PATH,
    RECTANGLE_SEGMENTS,
    TEXT,
    Drawn,
    annotation_boxes,
    inside,
)

# In points: the lowest line of text and the narrowest letter that can be read, and the thickest rule.
_LEAST_HEIGHT, _LEAST_WIDTH, _THICKEST_RULE = 1.7, 0.3, 2.5
# Differences between colours, out of 255: one that is worth checking, one that shows, and ink on paper.
_CLOSE_COLOURS, _SHOWS, _INK = 40, 16, 48
_PIXELS_PER_POINT, _MAX_PIXELS = 2, 4_000_000
_PAIRS_AT_ONCE = 1_000_000
# A shape that reaches only this far into a line, such as an underline, hides none of it.
_EDGE = 0.4
_FILLED = pdfium.raw.FPDF_TEXTRENDERMODE_FILL
_NO_PAINT = (pdfium.raw.FPDF_TEXTRENDERMODE_INVISIBLE, pdfium.raw.FPDF_TEXTRENDERMODE_CLIP)
_OUTLINE = (pdfium.raw.FPDF_TEXTRENDERMODE_STROKE, pdfium.raw.FPDF_TEXTRENDERMODE_STROKE_CLIP)


def unseen(page: pdfium.PdfPage, drawn: Drawn, characters: Characters) -> Array:
    """Which characters no reader can see. The text layer of a scan counts as seen."""
    hidden = _off_the_page(characters) | _too_small(characters)
    suspects, layers = _suspects(page, drawn, characters)
    if len(suspects):
        places = np.flatnonzero(characters.solid & ~hidden)
        owners = np.array(characters.ask("FPDFText_GetTextObject", places), np.uintp)
        doubted = np.isin(owners, suspects)
        if doubted.any():
            places, owners = places[doubted], owners[doubted]
            hidden[places] = _leave_no_mark(page, drawn, characters.outlines(places), owners, layers)
    return hidden


def _off_the_page(characters: Characters) -> Array:
    hidden, boxes = np.zeros(len(characters.codes), bool), characters.words.boxes
    if (boxes[:, :2] < 0).any() or (boxes[:, 2:] > characters.frame.size).any():
        places = np.flatnonzero(characters.solid)
        boxes = characters.outlines(places)
        centres = (boxes[:, :2] + boxes[:, 2:]) / 2
        hidden[places] = ((centres < 0) | (centres > characters.frame.size)).any(1)
    return hidden


def _too_small(characters: Characters) -> Array:
    """Only letters and digits tell the size of their run of text: a dot is small in any font."""
    hidden = np.zeros(len(characters.codes), bool)
    starts, ends, boxes, turns = characters.words
    sizes = boxes[:, 2:] - boxes[:, :2]
    length, height = np.where(turns % 2, sizes.T[::-1], sizes.T)
    small = (height < _LEAST_HEIGHT) | (length < _LEAST_WIDTH * (ends - starts))
    spans = zip(starts[small].tolist(), ends[small].tolist(), strict=True)
    if signs := [start for start, end in spans if any(map(str.isalnum, characters.text[start:end]))]:
        places = np.flatnonzero(characters.solid)
        runs = characters.ask("FPDFText_GetTextObject", np.array(signs))
        hidden[places] = np.isin(characters.ask("FPDFText_GetTextObject", places), runs)
    return hidden


def _suspects(page: pdfium.PdfPage, drawn: Drawn, characters: Characters) -> tuple[Array, Array]:
    """The runs of text that may not show, and those that may stand for words in a picture."""
    order = np.flatnonzero(drawn.kinds == TEXT)
    shape_order, notes = _shapes(drawn), annotation_boxes(page)
    order = order if len(notes) else _worth_measuring(drawn, order, shape_order)
    if not len(order):
        return order, order
    drawn.measure(order)
    texts = drawn.where(order)
    colours, modes = texts.fills, texts.modes
    unpainted = (modes == _NO_PAINT[0]) | (modes == _NO_PAINT[1]) | (colours[:, 3] == 0)
    pale = np.minimum.reduce(colours.T[:3].copy()) > OPAQUE - _CLOSE_COLOURS
    doubted = texts.masked | (modes == _OUTLINE[0]) | (modes == _OUTLINE[1])
    doubted |= ~unpainted & texts.blended
    doubted[_overlapping(texts.boxes, notes)[0]] = True
    if not len(shape_order):
        return texts.handles[doubted | pale | unpainted], texts.handles[unpainted]

    on_picture, on_scan = np.zeros((2, len(order)), bool)
    shapes = drawn.where(shape_order)
    fills, is_path = shapes.fills, shapes.kinds == PATH
    is_band = is_path & (shapes.ask("FPDFPath_CountSegments") <= RECTANGLE_SEGMENTS) & (fills[:, 3] == OPAQUE)
    is_band &= _is_filled(shapes)
    is_scan = np.multiply(*_sizes(shapes.boxes)) > np.prod(characters.frame.size) / 2
    run, shape = _overlapping(texts.boxes, shapes.boxes)
    beneath, picture = shape_order[shape] < order[run], shapes.kinds[shape] == IMAGE
    alike = ~is_path[shape] | (abs(colours[run, :3] - fills[shape, :3]).max(1, initial=0) < _CLOSE_COLOURS)
    doubted[run[np.where(unpainted[run], ~beneath & ~picture, ~beneath | alike)]] = True
    pale[run[beneath & is_band[shape] & inside(texts.boxes[run], shapes.boxes[shape])]] = False
    on_picture[run[picture]] = True
    on_scan[run[picture & is_scan[shape]]] = True

    # A page whose text is mostly unpainted, over a picture, is a scan. Drawing each would be slow.
    sizes = np.maximum(*_sizes(texts.boxes))
    scanned = unpainted & on_picture & (sizes[unpainted & on_picture].sum() > sizes.sum() / 2)
    return texts.handles[doubted | ((pale | unpainted) & ~scanned)], texts.handles[unpainted | on_scan]


def _worth_measuring(drawn: Drawn, texts: Array, shapes: Array) -> Array:
    """Plainly painted text over shading in other colours shows, unless a later shape covers it."""
    if not len(texts) or (drawn.masked | drawn.blended | (drawn.modes != _FILLED))[texts].any():
        return texts
    channels = drawn.fills.T[:3].take(texts, 1)
    darkest, lightest = channels.min(1), channels.max(1)
    if lightest.min() > OPAQUE - _CLOSE_COLOURS:
        return texts
    if not len(shapes):
        return texts[:0]
    fills = drawn.fills[shapes, :3]
    alike = ((fills > darkest - _CLOSE_COLOURS) & (fills < lightest + _CLOSE_COLOURS)).all(1)
    return texts if (alike | (drawn.kinds[shapes] != PATH)).any() else texts[texts < shapes[-1]]


def _sizes(boxes: Array) -> tuple[Array, Array]:
    return boxes[:, 2] - boxes[:, 0], boxes[:, 3] - boxes[:, 1]


def _shapes(drawn: Drawn) -> Array:
    """The positions of the objects that are large and solid enough to cover text, or to lie behind it."""
    large = np.flatnonzero((drawn.kinds != TEXT) & (np.minimum(*_sizes(drawn.boxes)) > _THICKEST_RULE))
    if not len(large):
        return large
    shapes = drawn.where(large)
    strokes = bulk.outputs("FPDFPageObj_GetStrokeWidth", len(large), 1, np.float32, shapes.handles.tolist())
    solid: Array = large[(shapes.kinds != PATH) | _is_filled(shapes) | (strokes[:, 0] > _THICKEST_RULE)]
    return solid


def _is_filled(shapes: Drawn) -> Array:
    modes = bulk.outputs("FPDFPath_GetDrawMode", len(shapes.handles), 2, np.int32, shapes.handles.tolist())
    return modes[:, 0] > 0


def _overlapping(texts: Array, shapes: Array) -> tuple[Array, Array]:
    """The pairs of a run of text and a shape that lies across the middle of its line, upright or sideways."""
    pairs = [np.zeros((2, 0), np.intp)]
    if len(shapes) and len(texts):
        margin = np.minimum(*_sizes(texts)) * _EDGE
        left, bottom, right, top = (
            side + sign * margin for side, sign in zip(texts.T, (1, 1, -1, -1), strict=True)
        )
        step = max(1, _PAIRS_AT_ONCE // len(texts))
        for first in range(0, len(shapes), step):
            some = shapes[first : first + step].T[:, :, None]
            across = (some[0] < right) & (some[2] > left) & (some[1] < top) & (some[3] > bottom)
            shape, run = np.divmod(np.flatnonzero(across), len(texts))
            pairs.append(np.array([run, shape + first]))
    run, shape = np.hstack(pairs)
    return run, shape


def _leave_no_mark(page: pdfium.PdfPage, drawn: Drawn, boxes: Array, owners: Array, layers: Array) -> Array:
    """Which of the characters in `boxes` look the same when their runs of text are not drawn."""
    corner = np.maximum(boxes[:, :2].min(0) - _THICKEST_RULE, 0)
    size = np.maximum(np.minimum(boxes[:, 2:].max(0) + _THICKEST_RULE, page.get_size()) - corner, 1)
    scale = min(_PIXELS_PER_POINT, float(_MAX_PIXELS / size.prod()) ** 0.5)
    corner, size = np.floor(corner * scale), np.ceil(size * scale) + 1
    pixels = np.maximum(boxes * scale - np.tile(corner, 2), 0)
    pixels = np.hstack([np.floor(pixels[:, :2]), np.ceil(pixels[:, 2:])]).astype(np.intp)

    def picture(left_out: Array) -> Array:
        bitmap = pdfium.PdfBitmap.new_native(*map(int, size), pdfium.raw.FPDFBitmap_BGRx)
        bitmap.fill_rect((OPAQUE,) * 4, 0, 0, *map(int, size))
        whole = (round(side * scale) for side in page.get_size())
        bulk.results("FPDFPageObj_SetIsActive", left_out.tolist(), False)
        pdfium.raw.FPDF_RenderPageBitmap(bitmap, page, *map(int, -corner), *whole, 0, pdfium.raw.FPDF_ANNOT)
        bulk.results("FPDFPageObj_SetIsActive", left_out.tolist(), True)
        image: Array = bitmap.to_numpy().copy()
        bitmap.close()
        return image

    shown, bare = picture(owners[:0]), picture(np.unique(owners))
    changed = np.maximum(shown, bare) - np.minimum(shown, bare) > _SHOWS
    hidden = np.array(
        [not changed[top:bottom, left:right].any() for left, top, right, bottom in pixels.tolist()]
    )
    if len(standing_in := np.intersect1d(owners[hidden], layers)):
        paper = picture(drawn.handles[drawn.kinds == TEXT])[..., 1]
        for run in standing_in:
            its = owners == run
            hidden[its] &= not _has_writing(paper, pixels[its])
    return hidden


def _has_writing(paper: Array, letters: Array) -> bool:
    """Whether ink starts and stops under these letters about as often as writing would make it."""
    (left, top), (right, bottom) = np.maximum(letters[:, :2].min(0) - 2, 0), letters[:, 2:].max(0) + 2
    strip = paper[top:bottom, left:right].astype(np.int16)
    strip = strip.T if len(letters) > 2 and bottom - top > right - left else strip
    edges = (abs(np.diff(strip)) > _INK).sum(1)
    return bool(edges.max(initial=0) >= max(2, len(letters) / 2))
