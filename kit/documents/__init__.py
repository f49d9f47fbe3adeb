"""Bytes in; visible text, with a map back to those bytes, out. Everything here is a pure function."""

from kit.documents.encoding import decode_text
from kit.documents.extraction import MAX_DOCUMENT_BYTES, extract
from kit.documents.folding import fold
from kit.documents.search import Phrase
from kit.documents.text import EXTRACTOR_VERSION, Anchor, Area, Text

__all__ = [
    "EXTRACTOR_VERSION",
    "MAX_DOCUMENT_BYTES",
    "Anchor",
    "Area",
    "Phrase",
    "Text",
    "decode_text",
    "extract",
    "fold",
]
