"""Opening a PDF. PDFium is not thread-safe, even for separate documents, so each use holds `PDFIUM`."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

import pypdfium2 as pdfium

from kit.errors import UnreadableError
from kit.workers.limits import limited

PDFIUM = threading.RLock()
_LOCKED = (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY)


@contextmanager
def opened(data: bytes) -> Iterator[pdfium.PdfDocument]:
    try:
        with PDFIUM, limited():
            document = pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        if error.err_code in _LOCKED:
            raise UnreadableError("The PDF is locked. Add a copy saved without its password.") from None
        raise UnreadableError("The PDF is damaged. Download or export it again.") from None
    try:
        yield document
    finally:
        with PDFIUM:
            document.close()
