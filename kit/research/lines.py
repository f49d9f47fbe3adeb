"""A stretch of a file as an agent reads it: no page furniture, and each table as rows under its headings."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from kit.analysis.quoting.locator import one_line
from kit.analysis.quoting.pinned import PinnedText
from kit.analysis.table_cache import TablesByPlace
from kit.documents.folding import blank_leaders
from kit.documents.furniture import LINE, page_furniture
from kit.documents.tables.grid import Cell
from kit.documents.tables.tidy import Line, Tidy

_LAID_OUT = ("html", "pdf", "text")
_WORD = re.compile(r"\w+")


class ReadLine(NamedTuple):
    start: int
    end: int
    text: str
    table: Tidy | None = None


def lines_of(document: PinnedText, start: int, end: int) -> Iterator[ReadLine]:
    """Lazily, so that only the tables of what is read are parsed."""
    content = document.content
    is_laid_out = content.kind in _LAID_OUT
    furniture = page_furniture(content) if is_laid_out else {}
    tables = TablesByPlace(document._store, document.file, content)
    done = start
    for found in LINE.finditer(content.text, start, end):
        if found.start() < done or found.start() in furniture:
            continue
        meeting = tables.meeting(*found.span()) if is_laid_out else ()
        table = next((table for table, _ in meeting if _has_figures(table)), None)
        if table and (row := _row_at(content.text, table, *found.span())):
            done = row.end
            yield row
        elif not (table and _is_among_headings(table, found)):
            cells = "|".join(map(str.strip, found[0].split("\t")))
            yield ReadLine(*found.span(), one_line(blank_leaders(cells)), table)


def headings_of(table: Tidy) -> list[str]:
    """The scale, and the name of each column."""
    names = "|".join(column.name if column.header else "" for column in table.columns)
    return list(filter(None, [table.scale_note and f"({table.scale_note})", names.strip("|") and names]))


def unsaid(headings: list[str], above: list[str]) -> list[str]:
    """A table's scale often stands just above it."""
    return [heading for heading in headings if not (heading.startswith("(") and heading in above[-3:])]


def text_of(document: PinnedText, start: int, end: int) -> str:
    """A passage that starts inside a table gets its headings too."""
    lines: list[str] = []
    headed = None
    for line in lines_of(document, start, end):
        if line.table and line.table.start != headed:
            lines += unsaid(headings_of(line.table), lines)
            headed = line.table.start
        lines.append(line.text)
    return "\n".join(lines)


def _has_figures(table: Tidy) -> bool:
    return len(table.columns) > 1 and any(column.type == "number" for column in table.columns)


def _row_at(text: str, table: Tidy, start: int, end: int) -> ReadLine | None:
    """None where the row would lose a word of the line, as beside a second table."""
    number = bisect_right(table.lines, start, key=lambda line: line.end)
    if number >= bisect_left(table.lines, end, key=lambda line: line.start):
        return None
    line = table.lines[number]
    if line.start < start and text[line.start : start].strip():
        return None
    row = _row(line)
    end = max(end, found.end() if (found := LINE.match(text, line.end - 1)) else line.end)
    if Counter(_WORD.findall(text, start, end)) - Counter(_WORD.findall(row)):
        return None
    return ReadLine(start, end, row, table)


def _row(line: Line) -> str:
    return "|".join(map(_cell, line.cells)).rstrip("|")


def _cell(cell: Cell | None) -> str:
    if cell is None:
        return ""
    return one_line(cell.text + (f" {cell.footnote}" if cell.footnote not in cell.text else ""))


def _is_among_headings(table: Tidy, found: re.Match[str]) -> bool:
    if not table.lines or found.end() > table.lines[0].start:
        return False
    return set(_WORD.findall(found[0])) <= set(_WORD.findall(" ".join(headings_of(table))))
