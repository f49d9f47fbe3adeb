"""A page's words by the line that they stand on, without the dots and dashes that only guide the eye."""

import re
from collections.abc import Iterable, Iterator
from math import inf
from operator import itemgetter

from kit.documents.pdf import Word
from kit.documents.tables.values import is_footnote_mark

# Distances are in heights of a word. A space is about a quarter of one.
CELL_GAP = 0.55
SAME_LINE = 0.4
SMALL_TYPE, LARGE_TYPE = 0.85, 1.4
RAISED, RAISED_FAR = 0.15, 0.6
SAME_GAP, WIDEST_JUSTIFIED = 0.1, 3
JUSTIFIED_WORDS = 7

_LEADER = re.compile(r"\.{2,}|…+|^[.·]$")
_RULE = re.compile(r"[-=_]{3,}|[=_]+")
_TAKES_NEXT_SIGN = re.compile(r"[$(]*[\d,.]+[)%]+\$")


def levels(words: Iterable[Word], text: str) -> list[list[Word]]:
    """The words of each line, from the top down and from left to right."""
    return [sorted(level, key=lambda word: word.left) for level in _with_high_marks(_by_depth(words), text)]


def _depths(words: Iterable[Word]) -> Iterator[tuple[float, float, Word]]:
    """Each word's middle and height. One of another size takes those of the word that it goes on from."""
    middle = height = 0.0
    right = -inf
    for word in words:
        own_middle, own_height = (word.top + word.bottom) / 2, word.bottom - word.top
        goes_on = own_height != height and -SAME_GAP * height < word.left - right < CELL_GAP * height
        if not (
            goes_on
            and -RAISED_FAR * height < own_middle - middle < SAME_LINE * height
            and own_height < LARGE_TYPE * height
        ):
            middle, height = own_middle, own_height
        right = word.right
        yield middle, height, word


def _by_depth(words: Iterable[Word]) -> list[list[Word]]:
    found: list[list[Word]] = []
    middle = height = 0.0
    for own_middle, own_height, word in sorted(_depths(words), key=itemgetter(0)):
        # A drop capital, or a word that runs over two lines, must not join its neighbours' lines.
        reach = SAME_LINE * min(max(height, own_height), 2 * min(height, own_height))
        if not found or own_middle - middle > reach:
            found.append([])
            height = 0
        # A raised mark comes first, and must not decide where its line is.
        if not height or own_height / 2 < height < SMALL_TYPE * own_height:
            middle, height = own_middle, own_height
        found[-1].append(word)
    return found


def _with_high_marks(found: list[list[Word]], text: str) -> list[list[Word]]:
    """Footnote marks may be raised so far that they seem to have a line of their own."""
    joined: list[list[Word]] = []
    for level in found:
        if joined and all(_marks(word, level, text) for word in joined[-1]):
            joined[-1] += level
        else:
            # Marks that are drawn last may also fall in with a line that is set a little higher.
            strays = [word for above in joined[-1:] for word in above if _is_stray(word, above, level, text)]
            if strays:
                joined[-1] = [word for word in joined[-1] if word not in strays]
            joined.append(level + strays)
    return joined


def _is_stray(mark: Word, own: list[Word], below: list[Word], text: str) -> bool:
    def follows(level: list[Word]) -> list[Word]:
        return [word for word in level if abs(mark.left - word.right) < CELL_GAP * (word.bottom - word.top)]

    if text[mark.start] != "(":
        return False
    larger = [
        word for word in follows(below) if mark.bottom - mark.top < SMALL_TYPE * (word.bottom - word.top)
    ]
    return _marks(mark, larger, text) and not follows(own)


def _marks(mark: Word, level: list[Word], text: str) -> bool:
    """One that is no smaller than the line's type must stand right after a word."""
    if not is_footnote_mark(text[mark.start : mark.end]):
        return False
    height = mark.bottom - mark.top
    return any(
        word.bottom - word.top > height / SMALL_TYPE or mark.left - word.right < CELL_GAP * height
        for word in level
        if word.top < mark.bottom and word.right < mark.right and is_raised(mark, word)
    )


def is_raised(word: Word, usual: Word) -> bool:
    height = usual.bottom - usual.top
    is_small = word.bottom - word.top < SMALL_TYPE * height
    return usual.bottom - word.bottom > (RAISED if is_small else RAISED_FAR) * height


def is_rule(words: list[Word], text: str) -> bool:
    written = (text[word.start : word.end] for word in words)
    return all(not each.strip("-=_") for each in written) and any(
        _RULE.fullmatch(text, word.start, word.end) for word in words
    )


def without_leaders(words: list[Word], text: str) -> Iterator[tuple[Word, str, bool]]:
    """Each word, its text, and whether dots lead up to it."""
    dots = 0
    spelt = [text[word.start : word.end] for word in words]
    is_spaced_out = spelt.count(".") > 2
    for word, written in zip(words, spelt, strict=True):
        at = 0
        if word is not words[-1] and _TAKES_NEXT_SIGN.fullmatch(written):
            yield _part(word, 0, len(written) - 1), written[:-1], dots > 1
            yield _part(word, len(written) - 1, len(written)), written[-1], False
            dots = 0
            continue
        if written == "." and not is_spaced_out:
            yield word, written, False
            continue
        for leader in _LEADER.finditer(written) if "." in written or not written.isascii() else ():
            if leader.start() > at:
                yield _part(word, at, leader.start()), written[at : leader.start()], dots > 1
                dots = 0
            at, dots = leader.end(), dots + len(leader[0])
        if at < len(written):
            yield _part(word, at, len(written)) if at else word, written[at:], dots > 1
            dots = 0


def _part(word: Word, first: int, last: int) -> Word:
    step = (word.right - word.left) / (word.end - word.start)
    left, right = word.left + first * step, word.left + last * step
    return word._replace(start=word.start + first, end=word.start + last, left=left, right=right)


def justified_from(words: list[tuple[Word, str, bool]], height: float) -> int:
    """Where prose starts that is stretched to fill the line. Its spaces are wide, but all alike."""
    first = len(words) - 1
    if len(words) < JUSTIFIED_WORDS:
        return first
    space = words[-1][0].left - words[-2][0].right
    if not CELL_GAP * height < space + SAME_GAP * height < WIDEST_JUSTIFIED * height:
        return first
    while first and abs(words[first][0].left - words[first - 1][0].right - space) < SAME_GAP * height:
        first -= 1
    prose = [written for _, written, _ in words[first:]]
    is_worded = sum(written[0].isalpha() for written in prose) > len(prose) / 2 and any(
        map(str.islower, prose)
    )
    return first if len(prose) >= JUSTIFIED_WORDS and is_worded else len(words)
