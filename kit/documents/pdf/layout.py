"""Corrections to PDFium's text: lines broken at each letter, text drawn twice, and interleaved columns."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby, pairwise
from statistics import median
from typing import NamedTuple

import numpy as np

from kit.documents.pdf.bulk import Array
from kit.documents.pdf.characters import ADDED, NEWLINE, SPACE, Characters

# Distances are in heights of a line.
_OVERPRINT_SHIFT, _GUTTER, _NEXT_LINE, _BLOCK_GAP = 0.15, 0.9, 1.5, 2.5
_TOUCHING, _LEVEL = 0.1, 0.1
# A page with more characters than this to a line was not broken at each letter.
_BROKEN_LINE = 6
_LEAST_LINES, _LEAST_WORDS, _MOST_COPIES = 2, 3, 12
# Lines of prose fill this share of their column, and columns are this near in width.
_FULL, _EVEN = 0.7, 0.45
_SMALL_WORD = 4
_LETTER = re.compile(r"[^\W\d_]")
_FULL_STOP = re.compile(r"\w[.!?](?!\w)")
_SENTENCE_END = re.compile(r"[.!?:][\"”’)]?$")


def with_whole_lines(characters: Characters) -> Characters:
    """PDFium may take a narrow page for vertical writing, and end a line after each letter that is drawn."""
    codes, solid = characters.codes, characters.solid
    breaks = np.flatnonzero((codes[1:-1] == NEWLINE) & solid[:-2] & solid[2:]) + 1
    if len(breaks) * _BROKEN_LINE <= len(codes):
        return characters
    before, after = characters.boxes(breaks - 1), characters.boxes(breaks + 1)
    height, gap = before[:, 3] - before[:, 1], after[:, 0] - before[:, 2]
    level = (abs(after[:, 3] - before[:, 3]) < _LEVEL * height) & (after[:, 0] > before[:, 0])
    touching = level & (gap < _TOUCHING * height)
    if not touching.any():
        return characters
    codes = codes.copy()
    codes[breaks[level]] = SPACE
    joints = breaks[touching]
    return replace(characters, codes=np.delete(codes, joints), indexes=np.delete(characters.indexes, joints))


def overprinted(characters: Characters) -> Array:
    """Which characters only repeat a word in its own place, to make it bold or give it a shadow."""
    again = np.zeros(len(characters.codes), bool)
    starts, ends, boxes, _ = characters.words
    sums = np.concatenate([[0], characters.codes.cumsum(dtype=np.int64)])
    keys = (sums[ends] - sums[starts]) << 21 | characters.codes[starts]
    sizes = boxes[:, 2:] - boxes[:, :2]
    reach = np.minimum(sizes[:, 1] * _OVERPRINT_SHIFT, sizes[:, 0] / 2)
    # Sorted along a slant, copies fall side by side, and the words of one line or column do not.
    along = boxes[:, 0] + boxes[:, 1] * np.pi
    order = np.lexsort((along, keys))
    for step in range(1, _MOST_COPIES):
        one, other = order[:-step], order[step:]
        near = (keys[one] == keys[other]) & (along[other] - along[one] <= (1 + np.pi) * reach[one])
        one, other = one[near], other[near]
        if not len(one):
            break
        same = (abs(boxes[one] - boxes[other]) <= reach[one, None]).all(1)
        for first, copy in np.sort([one[same], other[same]], 0).T.tolist():
            if characters.text[starts[first] : ends[first]] == characters.text[starts[copy] : ends[copy]]:
                again[starts[copy] : ends[copy]] = True
    return again


class _Piece(NamedTuple):
    """Words side by side, with no wide gap among them."""

    start: int
    end: int
    left: float
    top: float
    right: float
    bottom: float
    words: int


def in_columns(characters: Characters) -> Characters:
    """With each column of prose whole, where the page draws a line of one and then a line of the next."""
    table = _pieces(characters)
    before, after = table[:-1].T, table[1:].T
    height = after[5] - after[3]
    crosses = (after[2] > before[4]) & (abs(after[3] - before[3]) < _NEXT_LINE * height)
    crosses &= (before[6] >= _LEAST_WORDS) & (after[6] >= _LEAST_WORDS)
    if crosses.sum() < _LEAST_LINES:
        return characters
    pieces = [_Piece(int(row[0]), int(row[1]), *row[2:]) for row in table.tolist()]
    order, done = list(range(len(pieces))), 0
    for crossing in np.flatnonzero(crosses).tolist():
        if crossing < done:
            continue
        first, done, columns = _block(characters.text, pieces, crossing, done)
        if _is_prose(characters.text, [[pieces[at] for at in column] for column in columns]):
            order[first:done] = [at for column in columns for at in column]
    return characters if order == sorted(order) else _rearranged(characters, pieces, order)


def _pieces(characters: Characters) -> Array:
    starts, ends, boxes, _ = characters.words
    if not len(starts):
        return np.zeros((0, len(_Piece._fields)))
    left, top, right, bottom = boxes.T
    height = np.maximum(bottom[1:] - top[1:], bottom[:-1] - top[:-1])
    gap = left[1:] - right[:-1]
    apart = (abs(gap) > _GUTTER * height) | (abs(bottom[1:] - bottom[:-1]) > _GUTTER * height)
    first = np.flatnonzero(np.concatenate([[True], apart]))
    last = np.append(first[1:], len(starts)) - 1
    sides = left[first], top[first], right[last], bottom[first]
    return np.column_stack([starts[first], ends[last], *sides, last - first + 1])


def _block(text: str, pieces: list[_Piece], crossing: int, floor: int) -> tuple[int, int, list[list[int]]]:
    """The range of pieces around a crossing that keep to its columns, and those of each column."""
    row = [pieces[crossing]]
    for piece in pieces[crossing + 1 :]:
        if piece.left < row[-1].right:
            break
        row.append(piece)
    height = row[1].bottom - row[1].top
    # An indented line starts to the right of its column's edge.
    gutters = [max(one.right, other.left - _BLOCK_GAP * height) for one, other in pairwise(row)]

    def column(piece: _Piece) -> int:
        return sum(piece.left >= gutter for gutter in gutters)

    def belongs(at: int, neighbour: int) -> bool:
        piece = pieces[at]
        edges = [other.left for other in row[column(piece) + 1 :]]
        return (
            abs(piece.top - pieces[neighbour].top) < _BLOCK_GAP * height
            and piece.right < min(edges, default=np.inf)
            and (_LETTER.search(text, piece.start, piece.end) is not None or not _is_cell(text, pieces, at))
        )

    first, last = crossing, crossing + 1
    while first > floor and belongs(first - 1, first):
        first -= 1
    while last < len(pieces) and belongs(last, last - 1):
        last += 1
    ordered = sorted(range(first, last), key=lambda at: column(pieces[at]))
    return first, last, [list(each) for _, each in groupby(ordered, lambda at: column(pieces[at]))]


def _is_cell(text: str, pieces: list[_Piece], at: int) -> bool:
    """A figure alone is a table's cell. A bullet is not, nor is the end of a sentence."""
    shown = text[pieces[at].start : pieces[at].end]
    return any(map(str.isdigit, shown)) and not _SENTENCE_END.search(shown)


def _is_prose(text: str, columns: list[list[_Piece]]) -> bool:
    """In prose, lines fill their column and sentences run on from line to line. In a table, neither."""
    if len(columns) < 2 or min(map(len, columns)) < _LEAST_LINES:
        return False
    if not any(_FULL_STOP.search(text, line.start, line.end) for lines in columns for line in lines):
        return False
    widths = [max(line.right for line in lines) - min(line.left for line in lines) for lines in columns]
    if min(widths) < _EVEN * max(widths):
        return False
    openings = []
    for lines, width in zip(columns, widths, strict=True):
        runs_on = list(_runs_on(text, lines, width))
        if median(line.words for line in lines) < _LEAST_WORDS or 2 * sum(runs_on) < len(runs_on):
            return False
        openings.append({round(line.top) for line, on in zip(lines[1:], runs_on, strict=True) if not on})
    # The cells of a table's row all begin on one line.
    together = set.intersection(*openings)
    return not together or 3 * len(together) <= 2 * min(map(len, openings))


def _runs_on(text: str, lines: list[_Piece], width: float) -> Iterator[bool]:
    """Whether each line but the first goes on with the sentence above it."""
    edge = min(line.left for line in lines)
    for above, line in pairwise(lines):
        shown = text[above.start : above.end]
        unfinished = not _SENTENCE_END.search(shown) and (
            text[line.start].islower() or shown.split()[-1].islower()
        )
        yield bool(unfinished and above.right - edge >= _FULL * width and _is_next(text, above, line))


def _is_next(text: str, above: _Piece, line: _Piece) -> bool:
    """A capital may open the next row of a table. It goes on with a sentence only after a small word."""
    return not text[line.start].isupper() or len(text[above.start : above.end].split()[-1]) <= _SMALL_WORD


def _rearranged(characters: Characters, pieces: list[_Piece], order: list[int]) -> Characters:
    """Pieces that stay neighbours keep what parted them, and the others get a line each."""
    added = len(characters.codes)
    places = list(range(pieces[order[0]].start, pieces[order[0]].end))
    for previous, at in pairwise(order):
        places += range(pieces[previous].end, pieces[at].start) if at == previous + 1 else [added]
        places += range(pieces[at].start, pieces[at].end)
    codes, indexes = np.append(characters.codes, np.uint32(NEWLINE)), np.append(characters.indexes, ADDED)
    return replace(characters, codes=codes[places], indexes=indexes[places])
