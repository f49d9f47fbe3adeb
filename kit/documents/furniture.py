"""Page furniture: the page numbers, running headers and footers at the edges of pages."""

import re
from collections import Counter
from itertools import islice, pairwise
from string import digits

from kit.documents.text import Text

EDGE_LINES = 3
EDGE_CHARACTERS = 1000
MAX_HEADER = 150
MIN_REPEATS = 3

LINE = re.compile(r"[^\s\u200b](?:[^\n\f]*[^\s\u200b])?")
ENDS_IN_FIGURE = re.compile(r"[\d)%—]\s+[$(]*[\d—][\d,.]*[)% ]*$")
_PAGE_LABEL = re.compile(
    r"(?:page )?[-–—( ]*(?:[A-Z]{1,2}-)?(?:\d{1,3}|[ivx]{1,6})(?: of (?:[A-Z]-)?\d+)?[-–—) .]*"
    r"|(?:back to |table of )contents",
    re.IGNORECASE,
)


def page_furniture(document: Text) -> dict[int, int]:
    """The start and end of each line at a page's edge that is its number, or recurs at many such edges."""
    if not (breaks := document.page_edges):
        return {}
    text, edges = document.text, []
    for start, end in pairwise([0, *breaks, len(text)]):
        if top := list(islice(LINE.finditer(text, start, end), EDGE_LINES + 2)):
            edges += [top, _last_lines(text, start, end)]
    shapes = {line: _shape(line) for line in {line[0] for edge in edges for line in edge}}
    repeats = Counter[str]()
    for top, bottom in zip(edges[::2], edges[1::2], strict=True):
        # On a short page one line is at both edges, and does not recur for that.
        repeats.update({shapes[line[0]] for line in top})
        repeats.update({shapes[line[0]] for line in bottom if line.start() > top[-1].start()})
    pages = len(edges) // 2
    enough = min(max(MIN_REPEATS, pages // 20), max(2, pages))
    furniture = {}
    for edge in edges:
        for line in edge:
            recurs = repeats[shapes[line[0]]] >= enough and _may_be_header(line[0])
            if not (recurs or (_PAGE_LABEL.fullmatch(line[0]) and not _is_negative(line[0]))):
                break
            furniture[line.start()] = line.end()
    return furniture


def _last_lines(text: str, start: int, end: int) -> list[re.Match[str]]:
    """From the last one up."""
    tail = max(start, text.rfind("\n", start, max(start, end - EDGE_CHARACTERS)))
    lines: list[re.Match[str]] = []
    while end > tail and len(lines) < EDGE_LINES:
        opening = max(tail, text.rfind("\n", tail, end))
        lines += reversed(list(LINE.finditer(text, opening, end)))
        end = opening
    return lines[:EDGE_LINES]


def _shape(line: str) -> str:
    """The line without the page number that may start or end it."""
    return line if len(line) > MAX_HEADER else "".join(line.lower().strip(digits).split())


def _may_be_header(line: str) -> bool:
    # Totals often close a page, and a change in one is a real change.
    return len(line) <= MAX_HEADER and (
        not ENDS_IN_FIGURE.search(line) or bool(re.search(r"\b(19|20)\d\d\s+\d{1,3}$", line))
    )


def _is_negative(line: str) -> bool:
    return line.startswith("(") and line[1].isdigit()
