"""A PDF's text, put together from runs of pages that may have been read in different processes."""

from collections.abc import Sequence

import numpy as np

from kit.documents.pdf.reader import read_pages
from kit.documents.text import Text
from kit.errors import UnreadableError


def read_pdf(data: bytes) -> Text:
    """The pages' text, with a form feed between pages."""
    return joined([read_pages(data)])


def joined(parts: Sequence[Text]) -> Text:
    """`parts` come from `read_pages`, and have every page once, in order."""
    text, offset = Text("\f".join(part.text for part in parts), "pdf"), 0
    for part in parts:
        for own, theirs in (
            (text.page_starts, part.page_starts),
            (text.words.starts, part.words.starts),
            (text.words.ends, part.words.ends),
        ):
            own.frombytes((np.asarray(theirs, own.typecode) + offset).astype(own.typecode).tobytes())
        text.words.sides += part.words.sides
        text.words.turns += part.words.turns
        text.unread_pages += part.unread_pages
        text.unread_causes += part.unread_causes
        text.drawn_pages |= part.drawn_pages
        offset += len(part.text) + 1
    if len(text.text) <= max(0, len(text.page_starts) - 1) and not text.drawn_pages:
        raise UnreadableError("The PDF has no text; it may be scanned or damaged. Add a copy made with OCR.")
    return text
