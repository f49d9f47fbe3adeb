"""The grids of some pages of placed words."""

import re
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass

from kit.documents.numerals import CURRENCY
from kit.documents.pdf import Word
from kit.documents.pdf.rules import Rule
from kit.documents.tables import captions
from kit.documents.tables.grid import Grid, Row, check_size
from kit.documents.tables.layout.bands import Band, find_bands
from kit.documents.tables.layout.block import SHORT_HEADING
from kit.documents.tables.layout.boundaries import find_blocks
from kit.documents.tables.layout.heading_cells import heading_rows
from kit.documents.tables.layout.lines import PrintedLine
from kit.documents.tables.layout.overleaf import finish_comment
from kit.documents.tables.layout.regions import Region, regions
from kit.documents.tables.layout.rows import body_rows
from kit.documents.tables.layout.strokes import Strokes
from kit.documents.tables.layout.tops import release_rows
from kit.documents.tables.layout.wrapping import with_whole_cells

# A footer, or a pointer to the notes, may stand under a table that goes on overleaf.
LINES_AT_FOOT = 3
LINES_AT_HEAD = 6
LINES_ABOVE = 14

_CLOSES_PAGE = re.compile(r"(?i)\bnotes\b|continued")
_CONTINUED = re.compile(r"(?i)\W*\bcont(?:inued|'d|’d)\b\W*")


@dataclass
class _Placed:
    grid: Grid
    page: int
    bands: list[Band]


def layout_grids(
    pages: Iterable[tuple[int, list[Word], list[Rule]]], text: str, furniture: Container[int]
) -> list[Grid]:
    """`pages` has each page's number, words and rules."""
    reader = _PageReader(text, furniture)
    for page in pages:
        reader.read(*page)
    return reader.grids


class _PageReader:
    def __init__(self, text: str, furniture: Container[int]) -> None:
        self.text, self.furniture = text, furniture
        self.grids: list[Grid] = []
        self.last: _Placed | None = None
        self.page = self.cells = 0
        # The lines since the last table: those on earlier pages, and those on this one.
        self.at_foot: list[PrintedLine] = []
        self.passed: list[PrintedLine] = []

    def read(self, page: int, words: list[Word], rules: list[Rule]) -> None:
        self.at_foot = (self.at_foot + self.passed)[-LINES_ABOVE:]
        if page != self.page + 1:
            self.last, self.at_foot = None, []
        self.page, self.passed = page, []
        strokes = Strokes(rules)
        parts = [with_whole_cells(region, strokes) for region in regions(words, self.text)]
        ends_page = all(line.start in self.furniture for line in self.at_foot)
        carried = []
        if parts and ends_page and self.last and self.last.page == page - 1:
            carried = self.last.bands
            parts[0] = finish_comment(self.last.grid, carried, parts[0], self.furniture)
        head = [
            line.text for region in parts[:1] for line in region[:LINES_AT_HEAD] if _is_aside(line, region)
        ]
        page_notes = [line for line in head if _is_page_note(line)]
        for region in parts:
            done = 0
            for block in find_blocks(region, self.furniture, carried if region is parts[0] else []):
                self.passed += region[done : block.first]
                strokes.underline([*block.header, block.body[0]])
                release_rows(block)
                bands = find_bands(block)
                rows = [*heading_rows(block, bands, self.text), *body_rows(block, bands, strokes)]
                self.cells += sum(map(len, rows))
                check_size(self.cells)
                above = self._introduction(self.at_foot + self.passed)
                # A scale at the head of a page holds for all its amounts.
                own = {line.text for line in block.header}
                above += [note for note in page_notes if note not in own] if _has_money(rows) else []
                self._add(_Placed(Grid(rows, above=above), page, bands))
                done, self.at_foot, self.passed = block.last, [], []
            self.passed += region[done:]

    def _introduction(self, lines: list[PrintedLine]) -> list[str]:
        return captions.introduction(_paragraphs(lines[-LINES_ABOVE:], self.furniture), self.furniture)

    def _add(self, placed: _Placed) -> None:
        last, grid = self.last, placed.grid
        if last and last.page == self.page and not self.passed and _in_line(last.bands, placed.bands):
            # Right under another in the same columns, a table may repeat only some of the headings.
            last.grid.rows += grid.rows
        elif last and last.page < self.page and self._goes_on(last, placed):
            last.grid.rows += _new_rows(last.grid, grid)
            last.page, last.bands = self.page, placed.bands
        else:
            if last and last.page >= self.page - 1 and self._is_sequel(last.grid, grid):
                grid.above = [*(grid.above or []), *(last.grid.above or [])]
            elif last and last.page >= self.page - 1 and self._is_appendix(last, placed):
                grid.above = [*(grid.above or []), *_scale_notes(last.grid)]
            self.last = placed
            self.grids.append(grid)

    def _is_sequel(self, last: Grid, grid: Grid) -> bool:
        """Such as the same table for the year before, which has no title or scale of its own."""
        if not self.at_foot and not self.passed:
            return True
        own, old = ({text for _, text in _headings(each.rows)} for each in (grid, last))
        untitled = not captions.title_among(self._introduction(self.passed))
        return untitled and len(own & old) > max(1, len(own) // 2) and _has_money(grid.rows)

    def _is_appendix(self, last: _Placed, placed: _Placed) -> bool:
        """More amounts in the same columns, under at most a short heading, or at the top of the next page."""
        if last.page < self.page:
            between = (line.start in self.furniture for line in self.at_foot + self.passed)
            is_large = any("," in cell.text and cell.unit for row in placed.grid.rows for cell in row)
            return all(between) and is_large and _has_money(placed.grid.rows)
        is_near = len(self.passed) == 1 and self.passed[0].right < last.bands[0].left
        return is_near and _in_line(last.bands, placed.bands) and _has_money(placed.grid.rows)

    def _goes_on(self, last: _Placed, placed: _Placed) -> bool:
        """Whether the first table of a page is the rest of the last one on the page before."""
        at_foot = [line for line in self.at_foot if line.start not in self.furniture]
        headings = _headings(placed.grid.rows)
        fits = len(last.bands) == len(placed.bands) and headings <= _headings(last.grid.rows)
        if not fits or len(at_foot) > LINES_AT_FOOT:
            return False
        if headings and _opening_labels(placed.grid) == _opening_labels(last.grid):
            # The same rows again are for another period, even if the headings do not show it.
            return False
        both = self._introduction(self.passed), last.grid.above or []
        scale, old_scale = map(captions.scale_note, both)
        title, old_title = (_CONTINUED.sub("", captions.title_among(lines)) for lines in both)
        if scale and old_scale and scale != old_scale:
            return False
        if title:
            return title == old_title
        # The next table's title may be the last line of a page.
        return not captions.title_among([line.text for line in at_foot if not _CLOSES_PAGE.search(line.text)])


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


def _is_page_note(line: str) -> bool:
    return captions.is_scale_note(line) and (line.startswith("(") or len(line) < SHORT_HEADING)


def _is_aside(line: PrintedLine, region: Region) -> bool:
    """It stands alone or over the labels, and so is about no one column."""
    return len(line.runs) == 1 or line.left < min(each.left for each in region) + 2 * line.height


def _has_money(rows: list[Row]) -> bool:
    return any(re.match(CURRENCY, cell.unit) for row in rows for cell in row)


def _scale_notes(grid: Grid) -> list[str]:
    over_labels = [row[0].text for row in grid.rows if row[0].heading and not row[0].first]
    note = captions.scale_note([*over_labels, *(grid.above or [])])
    return [f"({note})"] if note else []


def _opening_labels(grid: Grid) -> list[str]:
    return [row[0].text for row in grid.rows if not row[0].heading][:3]


def _in_line(upper: list[Band], lower: list[Band]) -> bool:
    return len(upper) == len(lower) and all(one.meets(other) for one, other in zip(upper, lower, strict=True))


def _headings(rows: Iterable[Row]) -> set[tuple[int, str]]:
    return {
        (cell.first, cell.text)
        for row in rows
        for cell in row
        if cell.heading and not captions.is_scale_note(cell.text)
    }


def _new_rows(old: Grid, new: Grid) -> list[Row]:
    """Without the headings, if they only repeat those in force."""
    in_force: list[Row] = []
    for before, row in zip([[], *old.rows], old.rows, strict=False):
        if row[0].heading:
            in_force = [*in_force, row] if before and before[0].heading else [row]
    repeats = _headings(new.rows) <= _headings(in_force)
    return [row for row in new.rows if not (repeats and row[0].heading)]
