"""Sets a page that is typed in columns as a PDF in proportional type, the way a report prints it."""

import ctypes
import io
import re

import pypdfium2 as pdfium
from pypdfium2 import raw

CHARACTER, PITCH, SIZE = 5, 12, 9
_RUN = re.compile(r"\S+(?: \S+)*")
_FIGURE = re.compile(r"[\d$(),.%—-]+")


def typeset(*pages):
    """Figures are flush right and other runs centred where they were typed, but for a line's label.

    A line of dashes becomes rules, and "^" raises the rest of its word.
    A form feed starts the page again, for a column. A "#" that ends a line shades it and the next.
    """
    document = pdfium.PdfDocument.new()
    for typed in pages:
        page = document.new_page(612, 792)
        for column in typed.split("\f"):
            y = 760
            for line in column.splitlines():
                if re.fullmatch(r"[ -]*---[ -]*", line):
                    _rules(page, line, y + PITCH - 3)
                else:
                    if line.endswith("#"):
                        _box(page, 20, y - PITCH - 3, 500, 2 * PITCH, grey=230)
                    for run in _RUN.finditer(line.rstrip("#")):
                        _run(document, page, run, y)
                    y -= PITCH
        page.gen_content()
    document.save(out := io.BytesIO())
    return out.getvalue()


def _rules(page, line, y):
    for dashes in _RUN.finditer(line):
        _box(page, 20 + dashes.start() * CHARACTER, y, len(dashes[0]) * CHARACTER, 0.5, grey=0)


def _box(page, *place, grey):
    box = raw.FPDFPageObj_CreateNewRect(*place)
    raw.FPDFPageObj_SetFillColor(box, grey, grey, grey, 255)
    raw.FPDFPath_SetDrawMode(box, raw.FPDF_FILLMODE_WINDING, False)
    raw.FPDFPage_InsertObject(page, box)


def _run(document, page, run, y):
    words, _, mark = run[0].partition("^")
    piece, width = _piece(document, words, SIZE)
    spare = len(words) * CHARACTER - width
    in_body = re.search(r"  [$( ]*(?!20\d\d)\d", run.string)
    is_label = not _FIGURE.fullmatch(words) and (in_body or len(words) > 20 or run.start() < 10)
    x = 20 + run.start() * CHARACTER + (0 if is_label else spare if _FIGURE.fullmatch(words) else spare / 2)
    _put(page, piece, x, y)
    if mark:
        _put(page, _piece(document, mark, SIZE * 0.6)[0], x + width + 3, y + 3)


def _piece(document, words, size):
    piece = raw.FPDFPageObj_NewTextObj(document, b"Helvetica", size)
    written = ctypes.create_string_buffer((words + "\0").encode("utf-16-le"))
    raw.FPDFText_SetText(piece, ctypes.cast(written, raw.FPDF_WIDESTRING))
    sides = [ctypes.c_float() for _ in range(4)]
    raw.FPDFPageObj_GetBounds(piece, *sides)
    return piece, sides[2].value


def _put(page, piece, x, y):
    raw.FPDFPageObj_Transform(piece, 1, 0, 0, 1, x, y)
    raw.FPDFPage_InsertObject(page, piece)
