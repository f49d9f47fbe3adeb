"""The text of XML. An XBRL instance escapes megabytes of HTML, so entities and blanks go by arrays."""

import re
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from turbohtml import unescape

from kit.documents.offsets import OffsetMap, code_points
from kit.documents.text import Text
from kit.documents.writer import flatten_blanks

Array = NDArray[Any]

_SPACE, _NEWLINE, _AMPERSAND = map(ord, " \n&")
_MARKUP = re.compile(
    r"""
    <(?: !--.*?(?:-->|\Z) | \?.*?(?:\?>|\Z)
       | !\[CDATA\[ (?P<literal>.*?) (?:\]\]>|\Z)
       | (?P<tag> [!/]?[^\W\d] (?:[^<>"']++|"[^<"]*+"|'[^<']*+')*+ (?:>|(?<=\[)|(?=<)) )
    ) (?P<doctype_end> \]>(?=\ *<) )?
    """,
    re.VERBOSE | re.DOTALL,
)
_AMPERSAND_OR_ENTITY = re.compile(r"&(?:#?\w{1,32};)?")


class _Replacements(NamedTuple):
    """Spans of the source, and the character that stands for each. Zero stands for none."""

    starts: Array
    ends: Array
    codes: Array


def read_xml(source: str) -> Text:
    """The character data, a line for each element. A lone tag amid text is taken as inline."""
    source = flatten_blanks(source)
    codes = code_points(source)
    markup, literals = _markup(source)
    in_markup = _mask(markup[:, 0], markup[:, 1], len(codes))
    entities = _entities(source, codes, in_markup | _mask(literals[:, 0], literals[:, 1], len(codes)))
    blank = entities.codes == _SPACE
    unseen = in_markup | _mask(entities.starts[blank], entities.ends[blank], len(codes))
    gaps = _gaps(unseen, codes == _SPACE, markup)
    joined = [np.concatenate([gap, entity[~blank]]) for gap, entity in zip(gaps, entities, strict=True)]
    order = joined[0].argsort(kind="stable")
    return _replaced(codes, _Replacements(*(column[order] for column in joined)))


def _markup(source: str) -> tuple[Array, Array]:
    """Each piece's start, end and number of tags, and the start and end of each CDATA section's text."""
    markup: list[int] = []
    literals: list[int] = []
    for piece in _MARKUP.finditer(source):
        start, end = piece.span()
        literal, tag, doctype_end = piece.groups()
        if literal:
            literals += piece.span("literal")
            markup += start, literals[-2], 0
            start = literals[-1]
        if start < end:
            markup += start, end, (1 + tag.endswith("/>") if tag else 0) + bool(doctype_end)
    return np.array(markup, np.intp).reshape(-1, 3), np.array(literals, np.intp).reshape(-1, 2)


def _mask(starts: Array, ends: Array, size: int) -> Array:
    """Which places lie in these spans, which are in order and do not overlap."""
    edges = np.empty(2 * len(starts) + 2, np.intp)
    edges[0], edges[1:-1:2], edges[2:-1:2], edges[-1] = 0, starts, ends, size
    return np.tile([False, True], len(starts) + 1)[:-1].repeat(np.diff(edges))


def _entities(source: str, codes: Array, inert: Array) -> _Replacements:
    """An entity that means several characters is listed once for each."""
    written = _AMPERSAND_OR_ENTITY.findall(source)
    numbers = {entity: number for number, entity in enumerate(set(written))}
    meanings = [_meaning(entity) for entity in numbers]
    which = np.fromiter(map(numbers.__getitem__, written), np.intp, len(written))
    starts = np.flatnonzero(codes == _AMPERSAND)
    sizes = np.array(list(map(len, meanings)), np.intp)
    counts = sizes[which] * ~inert[starts]
    picks = np.arange(counts.sum()) + (sizes.cumsum()[which] - counts.cumsum()).repeat(counts)
    ends = starts + np.array(list(map(len, numbers)), np.intp)[which]
    return _Replacements(starts.repeat(counts), ends.repeat(counts), code_points("".join(meanings))[picks])


def _meaning(entity: str) -> str:
    """Empty for one that stays as it is written."""
    meaning = unescape(entity)
    return "" if meaning == entity else meaning if meaning.strip() else " "


def _gaps(unseen: Array, spaces: Array, markup: Array) -> _Replacements:
    """What parts two pieces of text: a line break for several tags, else a space if it holds a blank."""
    in_gap = unseen | spaces
    # A lone space stands for itself.
    in_gap[1:-1] &= unseen[1:-1] | in_gap[:-2] | in_gap[2:]
    starts, ends = np.flatnonzero(np.diff(in_gap, prepend=False, append=False)).reshape(-1, 2).T
    owners = starts.searchsorted(markup[:, 0], "right") - 1
    tags = np.bincount(owners, markup[:, 2], len(starts))
    has_blank = ends - starts > np.bincount(owners, markup[:, 1] - markup[:, 0], len(starts))
    codes = np.where(tags > 1, _NEWLINE, _SPACE * has_blank) * ((starts > 0) & (ends < len(in_gap)))
    return _Replacements(starts, ends, codes.astype(np.uint8))


def _replaced(codes: Array, replacements: _Replacements) -> Text:
    """Runs take turns: one that is copied, which may be empty, and one replacement."""
    starts, ends, new = replacements
    origins = np.zeros(2 * len(starts) + 1, np.intp)
    counts, widths = np.ones((2, len(origins)), np.intp)
    origins[1::2], origins[2::2] = starts, ends
    counts[::2], counts[1::2] = np.maximum(np.append(starts, len(codes)) - origins[::2], 0), new != 0
    widths[1::2] = ends - starts
    firsts = counts.cumsum() - counts
    shown = np.zeros(counts.sum(), "<u4")
    shown[firsts[1::2][new != 0]] = new[new != 0]
    shown[shown == 0] = codes[_mask(origins[::2], origins[::2] + counts[::2], len(codes))]
    to_source, used = OffsetMap(), counts > 0
    to_source.add_runs(firsts[used], origins[used], widths[used], len(shown))
    return Text(shown.tobytes().decode("utf-32-le", "surrogatepass"), "xml", to_source=to_source)
