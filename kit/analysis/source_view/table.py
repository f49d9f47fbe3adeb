"""A table's cited rows, under its title, scale and headings."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from itertools import groupby, islice, pairwise, takewhile, zip_longest

from markupsafe import Markup

from kit.analysis.source_view.marking import CLOSE, OPEN, Block, Span, clean, meets, shown, with_marks
from kit.display import RichCell, count
from kit.documents import Text
from kit.documents.dates import YEAR
from kit.documents.numerals import SCALE_NAMES
from kit.documents.tables.grid import Cell, Kind
from kit.documents.tables.tidy import Line, Tidy

MOST_COLUMNS = 9
TITLE_REACH = 500
LONGEST_TITLE = 90
YEAR_REACH = 60
# In characters of plain text.
WIDEST_CELL, NARROWEST_HEADING = 48, 12

_YEAR = re.compile(rf"(?<!\d){YEAR}(?!\d)")
_GAP = RichCell(Markup("…"), "…")
_BLANK = RichCell(Markup(), "")
_SCALES = {10**power: f"{name}s" for power, name in SCALE_NAMES.items()}
# The attribute outlasts a notebook's distrust, and the class outranks its rules for tables.
_RIGHT = Markup(' class="number" align="right"')


class CitedRows:
    """The rows of `table` that meet `span`, with `neighbours` more on each side."""

    def __init__(
        self, content: Text, table: Tidy, span: Span, marks: Sequence[Span], neighbours: int
    ) -> None:
        self._content, self._table, self._marks = content, table, marks
        lines = table.lines
        self._cited = [n for n, line in enumerate(lines) if meets([span], line.start, line.end)]
        near = {n + step for n in self._cited for step in range(-neighbours, neighbours + 1)}
        rows = near.intersection(range(len(lines)))
        rows.update(_heading_of(lines, self._cited[0]))
        if not any(_YEAR.search(heading) for column in table.columns for heading in column.header):
            rows.update(_dated_row(lines, self._cited[0]))
        # A gap of one row takes as much room as the row.
        self._rows = sorted(
            rows | {n for n in range(len(lines)) if {n - 1, n + 1} <= rows | {-1, len(lines)}}
        )
        self._columns = self._chosen_columns(span)

    def block(self) -> Block:
        lines, rows = self._table.lines, list(self._shown_rows())
        cited = [lines[n] for n in self._rows if n >= self._cited[0] - 1 and n <= self._cited[-1] + 1]
        pictured = [self._head(), *((line.start, line.end) for line in cited)]
        return Block(self._html(rows), self._text(rows), pictured)

    def _chosen_columns(self, span: Span) -> list[int]:
        """Of a wide table, the labels and the columns nearest to the mark."""
        total = len(self._table.columns)
        places = [self._places(self._table.lines[n]) for n in self._cited] if total > MOST_COLUMNS else []
        marked = {n for row in places for n, place in enumerate(row) if place and meets([span], *place)}
        if not marked:
            return list(range(total))
        nearest = sorted(range(1, total), key=lambda n: min(abs(n - other) for other in marked))
        return sorted({0, *marked, *nearest[: MOST_COLUMNS - 1]})

    def _places(self, line: Line) -> list[Span | None]:
        if self._content.kind != "csv":
            return [(cell.start, cell.end) if cell else None for cell in line.cells]
        # A CSV file's cells have only their row's place.
        places: list[Span | None] = []
        at = line.start
        for cell in line.cells:
            found = cell and _spelling(cell.text).search(self._content.text, at, line.end)
            places.append(found.span() if found else None)
            at = found.end() if found else at
        return places

    def _shown_rows(self) -> Iterator[list[RichCell]]:
        lines, gap = self._table.lines, [_GAP, *[_BLANK] * (len(self._columns) - 1)]
        for before, number in pairwise([-1, *self._rows, len(lines)]):
            if number > before + 1:
                yield gap
            if number < len(lines):
                line, places = lines[number], self._places(lines[number])
                yield [self._cell(line.cells[n], places[n], number in self._cited) for n in self._columns]

    def _cell(self, cell: Cell | None, place: Span | None, is_cited: bool) -> RichCell:
        if cell is None:
            return _BLANK
        text = clean(cell.text)
        if place and is_cited and meets(self._marks, *place):
            in_place = with_marks(self._content.text, *place, self._marks)
            is_prose = cell.kind is Kind.TEXT and "\t" not in in_place and OPEN in in_place
            is_same = "".join(re.sub(f"[{OPEN}{CLOSE}]", "", in_place).split()).startswith(
                "".join(text.split())
            )
            if is_prose and is_same:
                return shown(" ".join(in_place.split()))
            text = OPEN + text + CLOSE
        # In square brackets, a footnote's number is neither a figure nor a negative one.
        note = f" [{clean(cell.footnote).strip('()[]')}]" if cell.footnote else ""
        return shown(" ".join((text + note).split()))

    def _head(self) -> Span:
        table, text = self._table, self._content.text
        title = _spelling(table.title.partition(": ")[0][:40]) if table.title else None
        above = list(title.finditer(text, max(0, table.start - TITLE_REACH), table.start)) if title else []
        return above[-1].start() if above else table.start, table.lines[0].start

    def _caption(self) -> tuple[str, str]:
        table = self._table
        scale = table.scale_note or (f"in {_SCALES[table.scale]}" if table.scale in _SCALES else "")
        said = [table.title, *(heading for n in self._columns[:1] for heading in table.columns[n].header)]
        return clean(table.title), f"({clean(scale)})" if scale and not any(scale in s for s in said) else ""

    def _headings(self) -> list[tuple[str, ...]]:
        """Each column's headings, top first, and all as many."""
        headers = [tuple(map(clean, self._table.columns[n].header)) for n in self._columns]
        depth = max(map(len, headers))
        return [("",) * (depth - len(header)) + header for header in headers]

    def _omitted(self) -> str:
        others = len(self._table.columns) - len(self._columns)
        return f"{count(others, 'other column')} not shown." if others else ""

    def _is_number(self) -> list[bool]:
        return [self._table.columns[n].type == "number" for n in self._columns]

    def _html(self, rows: list[list[RichCell]]) -> Markup:
        headings, sides = self._headings(), [_RIGHT if right else "" for right in self._is_number()]
        head = Markup()
        for level in range(len(headings[0])):
            cells = Markup()
            # The lowest headings are each a column's own, even where two say the same.
            is_last = level + 1 == len(headings[0])
            keys = [n if is_last else heading[: level + 1] for n, heading in enumerate(headings)]
            for _, group in groupby(range(len(headings)), keys.__getitem__):
                first, *others = group
                spread = Markup(' class="over" colspan="{}" align="center"').format(len(others) + 1)
                cells += Markup("<th{}>{}</th>").format(
                    spread if others else sides[first], headings[first][level]
                )
            head += Markup("<tr>{}</tr>").format(cells)
        body = Markup().join(
            Markup("<tr>{}</tr>").format(Markup().join(map(Markup("<td{}>{}</td>").format, sides, row)))
            for row in rows
        )
        title, scale = self._caption()
        # A table with no title of its own has the sentence that introduces it.
        named = title if len(title) > LONGEST_TITLE else Markup("<b>{}</b>").format(title)
        caption = Markup("<p>{} {}</p>").format(named, scale) if title or scale else ""
        omitted = Markup('<p class="quiet">{}</p>').format(self._omitted()) if self._omitted() else ""
        table = Markup('{}<div class="rows"><table><thead>{}</thead><tbody>{}</tbody></table></div>{}')
        return table.format(caption, head, body, omitted)

    def _text(self, rows: list[list[RichCell]]) -> str:
        headings = self._headings()
        # What stands over every column is said once.
        levels = zip(*(heading[:-1] for heading in headings[1:]), strict=True)
        shared = [level[0] for level in takewhile(lambda level: len(set(level)) == 1, levels)]
        headings[1:] = [heading[len(shared) :] for heading in headings[1:]]
        widths = [
            min(WIDEST_CELL, max(len(cell.text) for cell in column)) for column in zip(*rows, strict=True)
        ]
        head = [
            [line for part in heading for line in _wrapped(part, max(width, NARROWEST_HEADING))]
            for heading, width in zip(headings, widths, strict=True)
        ]
        grid = list(zip_longest(*map(reversed, head), fillvalue=""))[::-1]
        for row in rows:
            grid += zip_longest(*(_wrapped(cell.text, WIDEST_CELL, "  ") for cell in row), fillvalue="")
        widths = [max(map(len, column)) for column in zip(*grid, strict=True)]
        pads = [str.rjust if right else str.ljust for right in self._is_number()]
        lines = [
            "  ".join(pad(cell, width) for pad, cell, width in zip(pads, line, widths, strict=True)).rstrip()
            for line in grid
        ]
        above = [" ".join(self._caption()).strip(), " ".join(shared).strip()]
        return "\n".join(filter(None, [*above, *lines, self._omitted()]))


def _heading_of(lines: Sequence[Line], row: int) -> Iterator[int]:
    """The row that heads this one's group, unless a total has closed the group since."""
    for number in reversed(range(row)):
        if lines[number].label.lower().startswith("total"):
            return
        if lines[number].label and lines[number].label == lines[row].section:
            yield number
            return


def _dated_row(lines: Sequence[Line], row: int) -> list[int]:
    """Where years run down a table, the nearest row up that has one, such as "Balance at June 30, 2024"."""
    nearest = range(row, max(-1, row - YEAR_REACH), -1)
    return list(islice((number for number in nearest if _YEAR.search(lines[number].label)), 1))


def _wrapped(text: str, width: int, indent: str = "") -> list[str]:
    return textwrap.wrap(
        text, width, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False
    )


def _spelling(words: str) -> re.Pattern[str]:
    return re.compile(r"\s+".join(map(re.escape, words.split())).replace('"', '"+'))
