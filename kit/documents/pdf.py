"""The text of a PDF, page by page."""

import re
import threading
from collections.abc import Callable
from contextlib import closing
from ctypes import c_double
from itertools import accumulate

import pypdfium2 as pdfium

from kit.documents.offsets import offsets
from kit.documents.text import Text
from kit.errors import UnreadableError

# PDFium is not thread-safe, even for separate documents.
_PDFIUM = threading.Lock()
_LOCKED = (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY)
# PDFium joins a word that is hyphenated at a line end, and leaves one of these for the hyphen.
_LINE_END_HYPHEN = re.compile("[\x02\ufffe]")
_DIGITS = re.compile(r"\d[\d.,]*\d")
# A footnote's number stands off the line by at least this share of its own size.
_RAISED_BY = 0.2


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

    starts = offsets(accumulate((len(page or "") + 1 for page in pages[:-1]), initial=0))
    unread = tuple(number for number, page in enumerate(pages, 1) if page is None)
    return Text("\f".join(page or "" for page in pages), "pdf", page_starts=starts, unread_pages=unread)


def _read_page(document: pdfium.PdfDocument, number: int) -> str | None:
    """A page's text, or None if it has only an image or is damaged."""
    try:
        page = document[number]
    except pdfium.PdfiumError:
        return None
    with closing(page), closing(page.get_textpage()) as characters:
        text = _with_marks_apart(characters).replace("\r\n", "\n").replace("\r", "\n").replace("\f", "\n")
        if text.strip():
            return _LINE_END_HYPHEN.sub("-\n", text.strip())
        return None if any(page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE])) else ""


def _with_marks_apart(characters: pdfium.PdfTextPage) -> str:
    """A footnote's number must not become one more digit of the figure that it marks."""
    text: str = characters.get_text_range()
    page, index_of = characters.raw, _character_indexes(characters, text)
    x, y = c_double(), c_double()

    def origin(index: int) -> tuple[float, float]:
        pdfium.raw.FPDFText_GetCharOrigin(page, index, x, y)
        return x.value, y.value

    def leaves_the_line(index: int) -> bool:
        matrix = pdfium.raw.FS_MATRIX()
        pdfium.raw.FPDFText_GetMatrix(page, index, matrix)
        (left, bottom), (right, top) = origin(index - 1), origin(index)
        # Both sides are multiplied by the scale along the line, which may be rotated.
        shift = (top - bottom) * matrix.a - (right - left) * matrix.b
        size = pdfium.raw.FPDFText_GetFontSize(page, index) * (matrix.a * matrix.d - matrix.b * matrix.c)
        return bool(abs(shift) > _RAISED_BY * abs(size) > 0)

    def parted(digits: re.Match[str]) -> str:
        first = index_of(digits.start())
        if first < 0 or origin(first)[1] == origin(first + len(digits[0]) - 1)[1]:
            return digits[0]
        return "".join(
            f" {char}" if step and char.isdigit() and leaves_the_line(first + step) else char
            for step, char in enumerate(digits[0])
        )

    return _DIGITS.sub(parted, text)


def _character_indexes(characters: pdfium.PdfTextPage, text: str) -> Callable[[int], int]:
    """From a place in `text` to PDFium's own list, which can have characters that the text leaves out."""
    if len(text) == characters.count_chars():
        return lambda place: place
    return lambda place: pdfium.raw.FPDFText_GetCharIndexFromTextIndex(
        characters.raw, len(text[:place].encode("utf-16-le", "surrogatepass")) // 2
    )
