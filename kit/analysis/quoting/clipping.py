"""Where a quote may start and end. A cut elsewhere changes what the source says."""

import re

from kit.analysis.quoting.amounts import amount_end, amount_start
from kit.analysis.quoting.negation import negation_end, negation_start
from kit.analysis.quoting.tokens import UNSEEN, token_end, token_start

_VISIBLE = re.compile(rf"[^\s\x00-\x1f\x7f-\x9f\u0300-\u036f{UNSEEN}]")


def whole_span(text: str, start: int, end: int, path: str) -> tuple[int, int]:
    """The least span around `text[start:end]` that clips nothing. `path` names the text's file."""
    while True:
        start, end = whole_words(text, start, end, path)
        first, last = negation_start(text, start, end, path), negation_end(text, start, end)
        if first == start and last == end:
            return start, end
        start, end = first, last


def whole_words(text: str, start: int, end: int, path: str) -> tuple[int, int]:
    """The least span around `text[start:end]` that cuts no word, figure or amount."""
    first, last = -1, -1
    while first != start or last != end:
        if first != start:
            first, start = start, amount_start(text, token_start(text, start, path), end)
        if last != end:
            last, end = end, amount_end(text, start, token_end(text, end, path))
    return start, end


def visible_span(text: str, start: int, end: int) -> tuple[int, int]:
    """The span without blanks at its edges. A blank span gives the nearest visible character."""
    if first := _VISIBLE.search(text, start):
        start, end = first.start(), max(end, first.end())
    while end > 0 and not _VISIBLE.match(text, end - 1):
        end -= 1
    return max(0, min(start, end - 1)), end
