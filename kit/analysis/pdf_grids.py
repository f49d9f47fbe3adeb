"""Reading a long PDF's tables on every core.

A table may go on overleaf, or take its scale from the one before, but nothing carries past a page of prose.
So the file is cut at such pages. Both sides of a cut read its page, to show that it has no table.
"""

import re
from collections.abc import Container, Iterable, Iterator
from itertools import pairwise

from kit.documents import Anchor, Text
from kit.documents.table_reading import pdf_grids
from kit.documents.tables.grid import Grid, check_size
from kit.progress import progress_bar
from kit.store.extracting import PAGES_A_PART
from kit.workers.pool import in_worker, worker_count
from kit.workers.sharing import side_by_side

# Each part takes a copy of the file and its text, so there are only enough to keep every worker busy.
PARTS_A_WORKER = 4
# Twice the lines above a table that its reader looks back on, since two columns of prose may share theirs.
PROSE_LINES = 28
# A page's number and a date may end lines of prose.
MOST_FIGURES = 3

_ENDS_IN_FIGURE = re.compile(r"[\d—][)%\s]*$", re.MULTILINE)


def cuts_in(content: Text) -> list[int]:
    """The likeliest page of prose in each stretch of pages, if it has one. A short file is not cut."""
    count = len(content.page_starts)
    step = max(PAGES_A_PART, count // (PARTS_A_WORKER * worker_count()))
    cuts = []
    for first in range(step // 2, count - step, step) if worker_count() > 1 else ():
        figures, page = min(_full_pages(content, range(first, first + step)), default=(0, None))
        if page and figures <= MOST_FIGURES:
            cuts.append(page)
    return cuts


def grids_in_parts(
    data: bytes, content: Text, furniture: Container[int], cuts: list[int], name: str
) -> list[Grid]:
    """The same as `pdf_grids` gives. Where a cut's page does have a table, its two sides are read as one."""
    count = len(content.page_starts)
    found: dict[range, list[Grid]] = {}

    def read(pages: range) -> list[Grid]:
        return in_worker(pdf_grids, data, content, furniture, pages)

    with progress_bar(f"Reading the tables of {name}", total=count, unit="page") as bar:
        while unread := [pages for pages in _parts(cuts, count) if pages not in found]:
            is_first_pass = not found
            with side_by_side(read, unread) as results:
                for pages, grids in zip(unread, results, strict=True):
                    found[pages] = grids
                    bar.update(len(pages) - 1 if is_first_pass else 0)
            taken = {page for grids in found.values() for grid in grids for page in _pages_of(grid, content)}
            cuts = [page for page in cuts if page not in taken]
    grids = [grid for pages in _parts(cuts, count) for grid in found[pages]]
    check_size(sum(len(row) for grid in grids for row in grid.rows))
    return grids


def _full_pages(content: Text, numbers: Iterable[int]) -> Iterator[tuple[int, int]]:
    """How many lines of each end in a figure, and its number."""
    for number in numbers:
        text = content.text[slice(*content.span(Anchor("page", number, number)))]
        if text.count("\n") >= PROSE_LINES:
            yield len(_ENDS_IN_FIGURE.findall(text)), number


def _parts(cuts: list[int], count: int) -> list[range]:
    return [range(first, last + 1) for first, last in pairwise([1, *cuts, count])]


def _pages_of(grid: Grid, content: Text) -> range:
    places = [place for row in grid.rows for cell in row for place in (cell.start, cell.end - 1)]
    return range(content.page_at(min(places)) or 1, (content.page_at(max(places)) or 1) + 1)
