"""Minus signs that a page draws as short lines, and so leaves out of its text."""

import re
from dataclasses import replace

import numpy as np

from kit.documents.pdf import bulk
from kit.documents.pdf.bulk import Array
from kit.documents.pdf.characters import Characters
from kit.documents.pdf.objects import PATH, TEXT, Drawn

# In points. A stroke's box is wider and higher than its ink, by the stroke's width.
_LONGEST, _DASH_SHAPE = 30, 1.8
# In heights of a line: a minus's length, its depth under the line's top, and the gap before its figure.
_LENGTH, _DEPTH, _GAP = (0.2, 0.9), (0.35, 0.7), (-0.12, 0.35)
# Nothing else is drawn this near a minus, as it is near a chart's tick or one dash of a broken line.
_CLEAR = 0.4
_SAME_COLOUR = 60
_AMOUNT = re.compile(r"[$€£¥]?\.?\d")
_OPENS_AMOUNT = np.isin(np.arange(ord("€") + 2), list(map(ord, "$€£¥.0123456789")))


def with_drawn_minuses(characters: Characters, drawn: Drawn) -> Characters:
    """Each takes the place on the page of the character after it."""
    paths = np.flatnonzero(drawn.kinds == PATH)
    if not len(paths):
        return characters
    left, top, right, bottom = characters.frame.place(drawn.boxes[paths]).T
    is_bar = (right - left < _LONGEST) & (right - left > _DASH_SHAPE * (bottom - top))
    if not is_bar.any():
        return characters
    starts, _, boxes, turns = characters.words
    words = np.flatnonzero(_OPENS_AMOUNT.take(characters.codes[starts], mode="clip") & (turns == 0))
    heights = boxes[words, 3] - boxes[words, 1]
    measures = (
        ((right - left)[is_bar, None], _LENGTH),
        ((top + bottom)[is_bar, None] / 2 - boxes[words, 1], _DEPTH),
        (boxes[words, 0] - right[is_bar, None], _GAP),
    )
    fits = np.logical_and.reduce(
        [(low * heights < size) & (size < high * heights) for size, (low, high) in measures]
    )
    bars, found = np.nonzero(fits)
    pairs = zip(paths[is_bar][bars].tolist(), words[found].tolist(), strict=True)
    places = sorted({int(starts[word]) for bar, word in pairs if _is_minus(characters, drawn, bar, word)})
    if not places:
        return characters
    codes = np.insert(characters.codes, places, ord("-"))
    return replace(
        characters, codes=codes, indexes=np.insert(characters.indexes, places, characters.indexes[places])
    )


def _is_minus(characters: Characters, drawn: Drawn, bar: int, word: int) -> bool:
    """It stands clear of all but its figure, and shows in that figure's colour."""
    starts, ends, words, _ = characters.words
    if not _AMOUNT.match(characters.text, starts[word]):
        return False
    boxes = characters.frame.place(drawn.boxes)
    margin = _CLEAR * (words[word, 3] - words[word, 1])
    near = _meeting(boxes, boxes[bar] + [-margin, 0, 0, 0]) & (drawn.kinds != TEXT)
    # Shading that was drawn earlier lies behind it.
    near[:bar] &= (boxes[:bar, 3] - boxes[:bar, 1] < margin) | (boxes[:bar, 2] < words[word, 0] + margin)
    # After a figure it joins the ends of a range.
    after_figure = word and characters.text[ends[word - 1] - 1].isdigit()
    reach = boxes[bar] + [-margin if after_figure else 0, 0, -margin / 2, 0]
    if near.sum() > 1 or _meeting(words, reach).any():
        return False
    run = characters.ask("FPDFText_GetTextObject", starts[word : word + 1])
    handle = [int(drawn.handles[bar])]
    ((is_filled, is_stroked),) = bulk.outputs("FPDFPath_GetDrawMode", 1, 2, np.int32, handle)
    ink = bulk.outputs(
        "FPDFPageObj_GetStrokeColor" if is_stroked else "FPDFPageObj_GetFillColor", 1, 4, np.int32, handle
    )
    figure = bulk.outputs("FPDFPageObj_GetFillColor", 1, 4, np.int32, run)
    return bool((is_filled or is_stroked) and abs(ink - figure).max() < _SAME_COLOUR)


def _meeting(boxes: Array, box: Array) -> Array:
    return np.asarray(((boxes[:, :2] <= box[2:]) & (boxes[:, 2:] >= box[:2])).all(1))
