"""The grids of some pages of placed words."""

import re
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass

from kit.documents.pdf import Word
from kit.documents.tables import captions
from kit.documents.tables.grid import Grid, Row, check_size
from kit.documents.tables.layout.blocks import LineBlock, find_blocks
from kit.documents.tables.layout.lines import PrintedLine
from kit.documents.tables.layout.regions import Region, regions
from kit.documents.tables.layout.rows import Band, body_rows, find_bands
from kit.documents.tables.layout.spans import heading_rows

# A footer, or a pointer to the notes, may stand under a table that goes on overleaf.
LINES_AT_FOOT = 3
LINES_ABOVE = 14

_CONTINUED = re.compile(r"(?i)\W*\bcont(?:inued|'d|’d)\b\W*")


@dataclass
class _Placed:
    grid: Grid
    page: int
    bands: list[Band]


def layout_grids(pages: Iterable[tuple[int, list[Word]]], text: str, furniture: Container[int]) -> list[Grid]:
    grids: list[Grid] = []
    last: _Placed | None = None
    passed: list[PrintedLine] = []
    """The lines since the last table."""
    previous_page = cells = 0
    for page, words in pages:
        if page != previous_page + 1:
            last, passed = None, []
        previous_page, on_earlier_pages = page, len(passed)
        for region in regions(words, text):
            done = 0
            for block in find_blocks(region, furniture):
                passed += region[done : block.first]
                above = captions.introduction(_paragraphs(passed[-LINES_ABOVE:], furniture), furniture)
                placed = _place(block, page, above, text)
                cells += sum(map(len, placed.grid.rows))
                check_size(cells)
                if last and last.page == page and done and _stacks(last, placed, passed):
                    last.grid.rows += placed.grid.rows
                elif (
                    last
                    and last.page == page - 1
                    and _goes_on(last, placed, passed, on_earlier_pages, furniture)
                ):
                    last.grid.rows += _new_rows(last.grid, placed.grid)
                    last.page, last.bands = page, placed.bands
                else:
                    if last and last.page == page and not passed:
                        placed.grid.above = last.grid.above
                    grids.append((last := placed).grid)
                done, passed = block.last, []
            passed += region[done:]
    return grids


def _place(block: LineBlock, page: int, above: list[str], text: str) -> _Placed:
    bands = find_bands(block)
    rows = [*heading_rows(block, bands, text), *body_rows(block, bands)]
    return _Placed(Grid(rows, above=above), page, bands)


def _paragraphs(lines: Region, furniture: Container[int]) -> Iterator[tuple[int, str]]:
    """Where each starts, and its text, from the last to the first."""
    text = ""
    for index in reversed(range(len(lines))):
        line, before = lines[index], lines[max(0, index - 1)]
        text = f"{line.text} {text}".strip()
        close = -line.height / 2 < line.top - before.bottom < line.height / 2
        wraps = before.right > line.right - 8 * line.height and before.left < line.left + 4 * line.height
        in_prose = (
            len(before.text) > 45 and not before.text.isupper() and before.runs[-1].bold == line.runs[0].bold
        )
        is_caption = (
            captions.is_scale_note(line.text) and line.text.startswith("(") and not text.endswith(":")
        )
        if (
            not (close and wraps and in_prose)
            or is_caption
            or captions.is_title(before.text)
            or captions.is_title(line.text)
        ):
            yield line.start, text
            text = ""


def _in_line(upper: list[Band], lower: list[Band]) -> bool:
    return len(upper) == len(lower) and all(
        one.shared(other.left, other.right) > 0 for one, other in zip(upper, lower, strict=True)
    )


def _stacks(last: _Placed, placed: _Placed, between: list[PrintedLine]) -> bool:
    """Right under another in the same columns, a table may repeat only some of the headings."""
    return not between and _in_line(last.bands, placed.bands)


def _headings(rows: Iterable[Row]) -> set[tuple[int, str]]:
    return {
        (cell.first, cell.text)
        for row in rows
        for cell in row
        if cell.heading and cell.first and not captions.is_scale_note(cell.text)
    }


def _goes_on(
    last: _Placed, placed: _Placed, between: list[PrintedLine], at_foot: int, furniture: Container[int]
) -> bool:
    """Whether the first table of a page is the rest of the last one on the page before."""
    if (
        len(last.bands) != len(placed.bands)
        or sum(line.start not in furniture for line in between[:at_foot]) > LINES_AT_FOOT
    ):
        return False
    if not _headings(placed.grid.rows) <= _headings(last.grid.rows):
        return False
    at_head = captions.introduction(_paragraphs(between[at_foot:], furniture), furniture)
    scales = [captions.scale_note(lines) for lines in (at_head, last.grid.above or [])]
    if all(scales) and scales[0] != scales[1]:
        return False
    title, old_title = (
        _CONTINUED.sub("", captions.title_among(lines)) for lines in (at_head, last.grid.above or [])
    )
    if title:
        return title == old_title
    # The next table's title may be the last line of this page.
    return not _headings(placed.grid.rows) or all(
        line.start in furniture or _CONTINUED.search(line.text) for line in between[:at_foot]
    )


def _new_rows(old: Grid, new: Grid) -> list[Row]:
    """Without the headings, if they only repeat those in force."""
    in_force: list[Row] = []
    for before, row in zip([[], *old.rows], old.rows, strict=False):
        if row[0].heading:
            in_force = [*in_force, row] if before and before[0].heading else [row]
    repeats = _headings(new.rows) <= _headings(in_force)
    return [row for row in new.rows if not (repeats and row[0].heading)]
