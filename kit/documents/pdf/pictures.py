"""Small pictures of parts of a PDF's pages, with places highlighted."""

import io
from collections.abc import Sequence
from contextlib import closing
from typing import NamedTuple

import numpy as np
import pypdfium2 as pdfium
from PIL import Image, ImageDraw

from kit.documents.pdf.document import PDFIUM, opened
from kit.documents.places import Box
from kit.workers.limits import limited

PIXELS_PER_POINT = 1.6
# A poster or a drawing is scaled down to this many pixels a side.
LONGEST_SIDE = 1600
# Four greys, the same four under a highlighter, and an outline fit in four bits a pixel.
GREYS = 4
HIGHLIGHTER, OUTLINE = (255, 226, 110), (196, 110, 0)
BETWEEN_STRIPS = 14
AROUND_MARK = 1

_LEVELS = [step / (GREYS - 1) for step in range(GREYS)]
_PALETTE = [round(level * part) for tint in ((255,) * 3, HIGHLIGHTER) for level in _LEVELS for part in tint]


class Picture(NamedTuple):
    """`width` is in points. `mark_depth` is how far down the highlight starts, as a share of the height."""

    png: bytes
    width: int
    mark_depth: float | None


def picture(
    data: bytes, number: int, strips: Sequence[Box], marks: Sequence[Box], turns: int
) -> Picture | None:
    """Strips in reading order, or with none the whole page. `turns` are the quarter turns of its text.

    None if the page is damaged.
    """
    with opened(data) as document, PDFIUM, limited():
        try:
            with closing(document[number - 1]) as page:
                width, height = page.get_size()
                whole = Box(0, 0, int(width), int(height))
                strips = [strip for box in strips if (strip := _within(box, whole))] or [whole]
                longest = max(max(box.right - box.left, box.bottom - box.top, 1) for box in strips)
                scale = min(PIXELS_PER_POINT, LONGEST_SIDE / longest)
                parts = [
                    _strip(page, strip, marks, scale).rotate(90 * turns, expand=True) for strip in strips
                ]
        except (pdfium.PdfiumError, ValueError):
            return None
    image = _stacked(parts)
    image.putpalette([*_PALETTE, *OUTLINE])
    file = io.BytesIO()
    image.save(file, "PNG", bits=4)
    outline = Image.fromarray(np.asarray(image) == 2 * GREYS).getbbox()
    return Picture(
        file.getvalue(), round(image.width / scale), outline[1] / image.height if outline else None
    )


def _within(box: Box, whole: Box) -> Box | None:
    box = Box(max(box.left, 0), max(box.top, 0), min(box.right, whole.right), min(box.bottom, whole.bottom))
    return box if box.left < box.right and box.top < box.bottom else None


def _strip(page: pdfium.PdfPage, strip: Box, marks: Sequence[Box], scale: float) -> Image.Image:
    width, height = page.get_size()
    crop = strip.left, height - strip.bottom, width - strip.right, strip.top
    with closing(page.render(scale=scale, crop=crop, grayscale=True, draw_annots=False)) as bitmap:
        greys = np.asarray(bitmap.to_pil().convert("L")) // (256 // GREYS)
    places = [
        [
            round((side - strip[n % 2] + AROUND_MARK * (1 if n > 1 else -1)) * scale)
            for n, side in enumerate(box)
        ]
        for box in marks
    ]
    # The outline goes round all the boxes together. It shows on a dark page too, and in black and white.
    outer, inner = (Image.new("1", greys.shape[::-1]) for _ in range(2))
    for left, top, right, bottom in places:
        ImageDraw.Draw(outer).rectangle((left - 2, top - 2, right + 2, bottom + 2), fill=1)
        ImageDraw.Draw(inner).rectangle((left, top, right, bottom), fill=1)
    is_light = greys >= GREYS // 2
    is_paper = is_light if is_light.mean() > 0.5 else ~is_light
    pixels = np.where(
        np.asarray(inner), greys + GREYS, np.where(np.asarray(outer) & is_paper, 2 * GREYS, greys)
    )
    return Image.fromarray(pixels.astype(np.uint8))


def _stacked(parts: Sequence[Image.Image]) -> Image.Image:
    """One under another, with a dashed line where part of the page is left out."""
    height = sum(part.height + BETWEEN_STRIPS for part in parts) - BETWEEN_STRIPS
    image, top = Image.new("L", (max(part.width for part in parts), height), GREYS - 1), 0
    for part in parts:
        image.paste(part, (0, top))
        top += part.height + BETWEEN_STRIPS
        for left in range(0, image.width, BETWEEN_STRIPS):
            middle = top - BETWEEN_STRIPS // 2
            ImageDraw.Draw(image).line((left, middle, left + BETWEEN_STRIPS // 2, middle), 1)
    return image
