"""The text of a PDF, page by page."""

import re
import threading
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from ctypes import create_string_buffer
from itertools import accumulate
from typing import NamedTuple

import pypdfium2 as pdfium

from kit.documents.offsets import offsets
from kit.documents.pdf import bulk
from kit.documents.pdf.characters import Characters, Frame
from kit.documents.text import Text
from kit.errors import UnreadableError

# PDFium is not thread-safe, even for separate documents.
_PDFIUM = threading.RLock()
_LOCKED = (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY)
_BOLD = re.compile(rb"(?i)bold|black|heavy|demi|[-,]bd")
_LONGEST_FONT_NAME = 256


class Word(NamedTuple):
    """Offsets in the document's text, and points from the top left corner of the upright page."""

    start: int
    end: int
    left: float
    top: float
    right: float
    bottom: float
    bold: bool


def read_pdf(data: bytes) -> Text:
    """The pages' text, with a form feed between pages."""
    with _opened(data) as document, _PDFIUM:
        pages = [_read_page(document, number) for number in range(len(document))]
    if not any(pages):
        raise UnreadableError("The PDF has no text; it may be scanned or damaged. Add a copy made with OCR.")

    starts = offsets(accumulate((len(page or "") + 1 for page in pages[:-1]), initial=0))
    unread = tuple(number for number, page in enumerate(pages, 1) if page is None)
    return Text("\f".join(page or "" for page in pages), "pdf", page_starts=starts, unread_pages=unread)


def page_words(
    data: bytes, text: Text, pages: Iterable[int] | None = None
) -> Iterator[tuple[int, list[Word]]]:
    """Each page's number, from 1, and its visible words in the order of `text`, which is `data`'s."""
    with _opened(data) as document:
        for number in range(1, len(text.page_starts) + 1) if pages is None else pages:
            with _PDFIUM:
                words = _words(document, number, text.page_starts[number - 1])
            yield number, words


@contextmanager
def _opened(data: bytes) -> Iterator[pdfium.PdfDocument]:
    try:
        with _PDFIUM:
            document = pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        if error.err_code in _LOCKED:
            raise UnreadableError("The PDF is locked. Add a copy saved without its password.") from None
        raise UnreadableError("The PDF is damaged. Download or export it again.") from None
    try:
        yield document
    finally:
        with _PDFIUM:
            document.close()


def _words(document: pdfium.PdfDocument, number: int, offset: int) -> list[Word]:
    try:
        page = document[number - 1]
    except pdfium.PdfiumError:
        return []
    with closing(page):
        characters = Characters.read(page.get_textpage(), Frame(*page.get_bbox(), page.get_rotation() // 90))
        starts, ends, boxes, _ = characters.words
        fonts = bulk.results("FPDFTextObj_GetFont", characters.ask("FPDFText_GetTextObject", starts))
        bold = {font: _is_bold(font) for font in set(fonts)}
        columns = (starts + offset).tolist(), (ends + offset).tolist(), *boxes.T.tolist()
        return list(map(Word, *columns, map(bold.__getitem__, fonts)))


def _is_bold(font: int | None) -> bool:
    name = create_string_buffer(_LONGEST_FONT_NAME)
    bulk.function("FPDFFont_GetBaseFontName")(font, name, len(name))
    return _BOLD.search(name.value) is not None


def _read_page(document: pdfium.PdfDocument, number: int) -> str | None:
    """A page's text, or None if it has only an image or is damaged."""
    try:
        page = document[number]
    except pdfium.PdfiumError:
        return None
    with closing(page):
        if text := Characters.read(page.get_textpage(), Frame(*page.get_bbox(), 0)).text:
            return text
        return None if any(page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE])) else ""
