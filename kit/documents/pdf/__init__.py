"""PDFs: their text as a reader sees it, and where each word stands."""

from kit.documents.pdf.parts import read_pdf
from kit.documents.pdf.reader import Word, page_layouts

__all__ = ["Word", "page_layouts", "read_pdf"]
