"""The tables of a file, in any format that has them."""

from itertools import pairwise

from kit.documents.encoding import decode_source
from kit.documents.furniture import page_furniture
from kit.documents.tables.continental import reread_figures
from kit.documents.tables.grid import Grid
from kit.documents.tables.tidy import Tidy, carry_over, tidy
from kit.documents.text import Text
from kit.errors import InputError, UnreadableError


def read_tables(data: bytes, text: Text, decimal: str | None = None) -> tuple[list[Tidy], list[str]]:
    """The tables of the file that `text` was extracted from, and the reason for each that was refused."""
    if decimal not in (None, ".", ","):
        raise InputError(f'The decimal mark is {decimal!r}. Give "." or ",".')
    tables: list[Tidy] = []
    refused = []
    grids = _grids(data, text, decimal)
    reread_figures(grids, text.text, decimal)
    furniture = page_furniture(text)
    for grid in grids:
        if grid.refusal:
            refused.append(grid.refusal)
        else:
            tables += tidy(grid, text, furniture)
    for before, table in pairwise(tables if text.kind == "html" else ()):
        carry_over(before, table, text)
    return tables, refused


def _grids(data: bytes, text: Text, decimal: str | None) -> list[Grid]:
    if text.kind == "html":
        from kit.documents.tables.html import html_grids

        return html_grids(decode_source(data).characters, text)
    if text.kind == "csv":
        from kit.documents.tables.delimited import delimited_grid

        return [delimited_grid(text.text, decimal)]
    if text.kind in ("xlsx", "docx"):
        from kit.documents.office import read_office

        return read_office(data)[1]
    raise UnreadableError(
        f"Tables are read from HTML, CSV, XLSX and DOCX files, and this one is {text.kind}. "
        "Add it in one of those formats, or search its text."
    )
