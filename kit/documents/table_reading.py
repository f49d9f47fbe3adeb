"""The tables of a file, in any format that has them."""

from collections.abc import Container, Iterable, Sequence
from itertools import pairwise

from kit.documents.extraction import markup_of
from kit.documents.furniture import page_furniture
from kit.documents.tables.continental import reread_figures
from kit.documents.tables.grid import Grid
from kit.documents.tables.tidy import Tidy, carry_over, tidy
from kit.documents.text import Text
from kit.errors import UnreadableError
from kit.stopping import stop_if_abandoned

Spans = Sequence[tuple[int, int]]


def read_tables(
    data: bytes,
    text: Text,
    decimal: str | None = None,
    within: Spans | None = None,
    furniture: Container[int] | None = None,
) -> tuple[list[Tidy], list[str]]:
    """The tables of the file that `text` was extracted from, and the reason for each that was refused.

    With `within`, only the parts of the file around those spans of its text need be read.
    A caller that reads several parts can find the `furniture` once.
    """
    furniture = page_furniture(text) if furniture is None else furniture
    return tables_from(_grids(data, text, decimal, furniture, within), text, decimal, furniture)


def tables_from(
    grids: list[Grid], text: Text, decimal: str | None, furniture: Container[int]
) -> tuple[list[Tidy], list[str]]:
    """The second half of `read_tables`, which needs all the grids at once."""
    tables: list[Tidy] = []
    refused = []
    reread_figures(grids, text.text, decimal)
    for grid in grids:
        stop_if_abandoned()
        if grid.refusal:
            refused.append(grid.refusal)
        else:
            tables += tidy(grid, text, furniture)
    for before, table in pairwise(tables if text.kind in ("html", "pdf", "text") else ()):
        carry_over(before, table, text)
    return tables, refused


def pdf_grids(data: bytes, text: Text, furniture: Container[int], pages: Iterable[int] | None) -> list[Grid]:
    """Those on these pages, counted from 1, or on all."""
    from kit.documents.pdf import page_layouts
    from kit.documents.tables.layout.grids import layout_grids

    return layout_grids(page_layouts(data, text, pages), text.text, furniture)


def _pages_with(spans: Spans, text: Text) -> list[int]:
    bounds = ((text.page_at(start) or 1, text.page_at(end - 1) or 1) for start, end in spans)
    return sorted({page for first, last in bounds for page in range(first, last + 1)})


def _fixed_width_grids(text: Text, furniture: Container[int], spans: Spans) -> list[Grid]:
    from kit.documents.tables.layout.fixed_width import fixed_width_words
    from kit.documents.tables.layout.grids import layout_grids

    return layout_grids(
        ((page, words, []) for page, words in fixed_width_words(text.text, spans)), text.text, furniture
    )


def _with_unspaced(grids: list[Grid], text: Text) -> list[Grid]:
    from kit.documents.tables.unspaced import unspaced_grids

    def span(grid: Grid) -> tuple[int, int]:
        return (grid.rows[0][0].start, grid.rows[-1][-1].end) if grid.rows else (0, 0)

    taken = list(map(span, grids))
    for grid in unspaced_grids(text.text):
        first, last = span(grid)
        if not any(start < last and first < end for start, end in taken):
            grids.append(grid)
    return sorted(grids, key=span)


def _grids(
    data: bytes, text: Text, decimal: str | None, furniture: Container[int], within: Spans | None
) -> list[Grid]:
    if text.kind == "pdf":
        return pdf_grids(data, text, furniture, None if within is None else _pages_with(within, text))
    if text.kind == "text":
        return _with_unspaced(_fixed_width_grids(text, furniture, [(0, len(text.text))]), text)
    if text.kind == "html":
        from kit.documents.tables.html import html_grids, preformatted

        source = markup_of(data, text)
        grids = html_grids(source, text, within)
        if spans := preformatted(source, text):
            grids += _fixed_width_grids(text, furniture, spans)
            grids.sort(key=lambda grid: grid.rows[0][0].start if grid.rows else 0)
        return grids
    if text.kind == "csv":
        from kit.documents.tables.delimited import delimited_grid

        return [delimited_grid(text.text, decimal)]
    if text.kind in ("xlsx", "docx"):
        from kit.documents.office import read_office

        return read_office(data)[1]
    raise UnreadableError(
        f"Tables are read from HTML, PDF, plain text, CSV, XLSX and DOCX files, and this one is {text.kind}. "
        "Add it in one of those formats, or search its text."
    )
