"""The numbers that are printed on a document's pages, read from its page furniture."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from kit.documents.furniture import LINE, page_furniture
from kit.documents.text import Text

# A rule across a page counts as a break, so the next number may be several breaks away.
BREAKS_APART = 4

_NUMBER = r"(?:(?P<series>[A-Z]{1,3}) ?[-–‑] ?)?(?P<number>\d{1,3})"
_ALONE = re.compile(rf"(?i:page )?[-–—( ]*{_NUMBER}(?: of (?:[A-Z]-)?\d+)?[-–—) .]*")
_IN_A_LINE = (re.compile(rf"{_NUMBER}(?=[\s|])"), re.compile(rf".*?[\s|]{_NUMBER}\Z"))


class PrintedPage(NamedTuple):
    start: int
    end: int
    label: str


class _Folio(NamedTuple):
    """A number at the edge of the text between two breaks, which is the `part`."""

    part: int
    series: str
    number: int
    at_foot: bool


def printed_pages(document: Text) -> list[PrintedPage]:
    """In order. A number is believed only where a page close by has the one before or after it."""
    bounds = [0, *document.page_edges, len(document.text)]
    folios = set(_folios(document, bounds))

    def neighbour(folio: _Folio, step: int) -> _Folio | None:
        parts = range(folio.part + step, folio.part + step * (BREAKS_APART + 1), step)
        wanted = (folio._replace(part=part, number=folio.number + step) for part in parts)
        return next((other for other in wanted if other in folios), None)

    believed = defaultdict(list)
    for folio in folios:
        if neighbour(folio, -1) or neighbour(folio, 1):
            believed[folio.part].append(folio)
    pages: list[PrintedPage] = []
    for part, (folio, *others) in sorted(believed.items()):
        if any((other.series, other.number) != (folio.series, folio.number) for other in others):
            continue
        folio = max([folio, *others])
        first = last = part
        if folio.at_foot and (before := neighbour(folio, -1)):
            first = before.part + 1
        elif not folio.at_foot and (after := neighbour(folio, 1)):
            last = after.part - 1
        label = f"{folio.series}-{folio.number}" if folio.series else str(folio.number)
        pages.append(PrintedPage(max(bounds[first], pages[-1].end if pages else 0), bounds[last + 1], label))
    return pages


def page_label(pages: Sequence[PrintedPage], offset: int) -> str | None:
    number = bisect_right(pages, offset, key=lambda page: page.start) - 1
    return pages[number].label if number >= 0 and offset < pages[number].end else None


def _folios(document: Text, bounds: list[int]) -> Iterator[_Folio]:
    furniture, text = page_furniture(document), document.text
    for start, end in furniture.items():
        part, line = bisect_right(bounds, start) - 1, " ".join(text[start:end].split())
        at_foot = all(below.start() in furniture for below in LINE.finditer(text, end, bounds[part + 1]))
        # HTML may mark its break on the number itself, so a bare one on top may close the page before.
        opens_part = not text[bounds[part] : start].strip()
        if not at_foot and opens_part and document.kind == "html" and not re.search("[a-z]{2}", line, re.I):
            continue
        alone = _ALONE.fullmatch(line)
        for found in filter(None, [alone] if alone else (pattern.match(line) for pattern in _IN_A_LINE)):
            yield _Folio(part, found["series"] or "", int(found["number"]), at_foot)
