"""One page, as its reader sees it."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import NamedTuple

import numpy as np
import pypdfium2 as pdfium

from kit.documents.pdf import fonts, layout
from kit.documents.pdf.characters import Characters, Frame
from kit.documents.pdf.minuses import with_drawn_minuses
from kit.documents.pdf.objects import drawn_on
from kit.documents.pdf.unseen import unseen
from kit.documents.text import DrawnPage


class Page(NamedTuple):
    """`characters` stand on the upright page. `shown` is the page as a viewer turns it."""

    characters: Characters
    shown: Frame
    drawn: DrawnPage | None
    undecodable: bool
    only_pictures: bool


@contextmanager
def read_page(
    document: pdfium.PdfDocument, number: int, known: str = "", *, effects: bool = True
) -> Iterator[Page | None]:
    """The page of that number, from 1, or None if it is damaged. `known` is its text, if read before."""
    try:
        page = document[number - 1]
    except pdfium.PdfiumError:
        yield None
        return
    with closing(page):
        yield _read(page, known, effects)


def _read(page: pdfium.PdfPage, known: str, effects: bool) -> Page:
    shown = Frame._make((*page.get_bbox(), page.get_rotation() // 90))
    characters = drawn = Characters.read(page.get_textpage(), shown)
    if known and drawn.text == known and not _turns(drawn):
        # The first reading found nothing to drop or move.
        return Page(drawn, shown, None, False, False)
    objects = drawn_on(page, effects)
    characters = drawn = with_drawn_minuses(drawn, objects)
    garbled = fonts.undecodable(drawn)
    hidden = unseen(page, objects, drawn) & ~garbled if (drawn.solid & ~garbled).any() else garbled & False
    dropped = hidden | garbled
    if turns := _turns(drawn.without(dropped)):
        # PDFium orders the runs of a line by their places on the page as it is turned.
        upright = shown._replace(turns=(shown.turns - turns) % 4)
        page.set_rotation(upright.turns * 90)
        characters = with_drawn_minuses(Characters.read(page.get_textpage(), upright), objects)
        dropped = unseen(page, objects, characters) | fonts.undecodable(characters)
    characters = fonts.with_dashes(layout.with_whole_lines(characters.without(dropped)))
    characters = layout.in_columns(characters.without(layout.overprinted(characters)))
    earlier = None
    if characters.text != drawn.text:
        earlier = DrawnPage(drawn.text, np.flatnonzero(np.diff(hidden, prepend=False, append=False)).tolist())
    only_pictures = not characters.text and any(page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE]))
    return Page(characters, shown, earlier, bool(garbled.any()), only_pictures)


def _turns(characters: Characters) -> int:
    """The quarter turns by which most of the text is off upright."""
    starts, ends, _, turns = characters.words
    if not turns.any():
        return 0
    # Words of Arabic and Hebrew run leftwards on an upright page, so the letters themselves are asked.
    angles = characters.angles(starts)
    turns = (np.rint(angles / (np.pi / 2)).astype(np.intp) + characters.frame.turns) % 4
    return int(np.bincount(turns, ends - starts).argmax())
