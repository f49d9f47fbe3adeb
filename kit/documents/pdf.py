"""The text of a PDF, page by page."""

import re
import threading
from contextlib import closing

import pypdfium2 as pdfium

from kit.documents.offsets import offsets
from kit.documents.text import Text
from kit.errors import UnreadableError

# PDFium is not thread-safe, even for separate documents.
_PDFIUM = threading.Lock()
_LOCKED = (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY)
# PDFium joins a word that is hyphenated at a line end, and leaves one of these for the hyphen.
_LINE_END_HYPHEN = re.compile("[\x02\ufffe]")


def read_pdf(data: bytes) -> Text:
    """The pages' text, with a form feed between pages."""
    try:
        with _PDFIUM, closing(pdfium.PdfDocument(data)) as document:
            pages = [_read_page(document, number) for number in range(len(document))]
    except pdfium.PdfiumError as error:
        if error.err_code in _LOCKED:
            raise UnreadableError("The PDF is locked. Add a copy saved without its password.") from None
        raise UnreadableError("The PDF is damaged. Download or export it again.") from None
    if not any(pages):
        raise UnreadableError("The PDF has no text; it may be scanned or damaged. Add a copy made with OCR.")

    starts = offsets([0])
    for page in pages[:-1]:
        starts.append(starts[-1] + len(page or "") + 1)
    unread = tuple(number for number, page in enumerate(pages, 1) if page is None)
    return Text("\f".join(page or "" for page in pages), "pdf", page_starts=starts, unread_pages=unread)


def _read_page(document: pdfium.PdfDocument, number: int) -> str | None:
    """A page's text, or None if it has only an image or is damaged."""
    try:
        page = document[number]
    except pdfium.PdfiumError:
        return None
    with closing(page), closing(page.get_textpage()) as characters:
        text = characters.get_text_range().replace("\r\n", "\n").replace("\r", "\n").replace("\f", "\n")
        if text.strip():
            return _LINE_END_HYPHEN.sub("-\n", text.strip())
        return None if any(page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE])) else ""
