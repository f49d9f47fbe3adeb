"""The grids of HTML tables. Only the tables' tags are read, since the visible text has their words."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache, partial

import stringzilla

from kit.documents.html.css import look_of
from kit.documents.html.style_sheets import StyleSheets
from kit.documents.markup import Tags, attributes, visible_span
from kit.documents.tables.grid import MAX_SPAN, Cell, Grid, Row, carried_down, check_size
from kit.documents.tables.headers import is_layout
from kit.documents.tables.values import is_footnote_mark, join_fragments
from kit.documents.text import Text
from kit.errors import UnreadableError
from kit.stopping import stop_if_abandoned

MAX_COLUMNS = 5000
MAX_SPANNING = 100
MAX_NESTING = 100

_TAGS = Tags("t(?:d|r|h|able)|caption")
_TABLE_TAGS, _PRE = Tags("table"), Tags("pre")
_SPAN = re.compile(r"\s*\+?0*(\d{1,9})")
_BOLD_STYLE = re.compile(r"font(?:-weight)?\s*:\s*(?:bold|[6-9]00)")
_BOLD_TAG = re.compile(r"<(?:b|strong|u)[\s>]")
_SCALE = re.compile(r"""\sscale\s*=\s*["']?(-?\d{1,3})""")
_RAISED = re.compile(
    r"<(?:sup\b|(span|font|div)\b[^<>]*?(?:vertical-align\s*:\s*(?:super|text-top)|[;\s\"']top\s*:\s*-))"
    r"[^<>]*+>(.{0,1000}?)</(?(1)\1|sup)",
    re.I | re.S,
)
_LENGTH = r"(-?\d{1,4}(?:\.\d+)?)(pt|px|em|in|%)"
_INDENT = re.compile(rf"(?:padding-left|margin-left|text-indent) ?: ?{_LENGTH}")
_PADDING = re.compile(rf"padding ?: ?(?:[\w.]+ ){{3}}{_LENGTH}")
_POINTS = {"px": 0.75, "em": 10, "in": 72, "%": 3}
_UNSEEN = str.maketrans("", "", "\u200b\ufeff\xad\u2060")


@dataclass(slots=True)
class _OpenTable:
    grid: Grid
    start: int
    row: Row = field(default_factory=list)
    column: int = 0
    in_row: bool = False
    hidden_row: bool = False
    # The open cell: where its content starts, its columns, its height, and whether it is a <th>.
    cell: tuple[int, int, int, int, bool] | None = None
    # By first column, the cells that span down: their last column, the rows left, and what they hold.
    spanning: dict[int, tuple[int, int, Cell | None]] = field(default_factory=dict)
    caption_start: int | None = None


def _cell_shape(sheets: StyleSheets, tag: str, written: str) -> tuple[int, int, bool]:
    """The width, the height, and whether it is hidden."""
    given = attributes(written)
    width, height = (_SPAN.match(given.get(name, "")) for name in ("colspan", "rowspan"))
    style = sheets.style(tag, given.get)
    hidden = "hidden" in given or ("none" in style.lower() and look_of(style).display == "none")
    return max(1, int(width[1])) if width else 1, (int(height[1]) or MAX_SPAN) if height else 1, hidden


def _indent(markup: str) -> float:
    """In points. A hanging indent pads the cell, and takes it back for the first line."""
    lengths = [*_INDENT.findall(markup), *_PADDING.findall(markup)]
    return sum(float(length) * _POINTS.get(unit, 1) for length, unit in lengths)


def html_grids(source: str, text: Text, within: Sequence[tuple[int, int]] | None = None) -> list[Grid]:
    """All of them, or those that meet the spans `within` of the text."""
    if within is None:
        return _TableReader(source, text).read(0, len(source))
    wanted = [(text.to_source.start(start), text.to_source.end(end - 1)) for start, end in within]
    reader = _TableReader(source, text)
    *closed, unclosed = _outer_tables(source)
    for opened, last in closed:
        if any(start < last and opened < end for start, end in wanted):
            reader.read(opened, last)
    return reader.read(*unclosed)


@lru_cache(1)
def _outer_tables(source: str) -> list[tuple[int, int]]:
    """The span of each table that is in no other. The last is that of one left open, or else empty."""
    spans = []
    depth = opened = 0
    for tag in _TABLE_TAGS.scan(source):
        opened = opened if depth else tag.start()
        depth = max(0, depth - 1) if tag[1] else depth + 1
        if not depth:
            spans.append((opened, tag.end()))
    return [*spans, (opened if depth else len(source), len(source))]


def preformatted(source: str, text: Text) -> list[tuple[int, int]]:
    """The stretches of an HTML document's text that keep their spacing."""
    if not any(stringzilla.contains(source, tag) for tag in ("<pre", "<PRE", "<Pre")):
        return []
    spans, opened = [], None
    for tag in _PRE.scan(source):
        if tag[1] and opened is not None:
            spans.append((opened, tag.start()))
        opened = None if tag[1] else tag.end() if opened is None else opened
    spans += [] if opened is None else [(opened, len(source))]
    return [
        (text.to_source.starting_before(start), text.to_source.starting_before(end)) for start, end in spans
    ]


class _TableReader:
    def __init__(self, source: str, text: Text) -> None:
        self.source, self.text = source, text
        self.shape = cache(partial(_cell_shape, StyleSheets(source)))
        self.open: list[_OpenTable] = []
        self.done: list[tuple[int, Grid]] = []
        self.cells = 0
        self.last_table_end = 0

    def read(self, start: int, end: int) -> list[Grid]:
        """The grids so far, with those in this stretch of the source."""
        for tag in _TAGS.scan(self.source, start):
            if tag.start() >= end:
                break
            closing, name, written = tag.groups()
            name = name.lower()
            if name == "table":
                if not closing:
                    self._open_table(tag.start())
                if self.open and (closing or written.endswith("/")):
                    self._close_table(tag.start())
                continue
            if not self.open:
                continue
            table = self.open[-1]
            if table.cell:
                self._close_cell(table, tag.start())
            if name == "tr":
                stop_if_abandoned()
                self._close_row(table)
                table.hidden_row = not closing and self.shape(name, written)[2]
                table.in_row = not closing and not table.hidden_row
            elif name == "caption":
                self._caption(table, tag)
            elif not closing and not table.hidden_row:
                self._open_cell(table, written, tag.end(), name == "th")
        while self.open:
            self._close_table(end)
        return [grid for _, grid in sorted(self.done, key=lambda entry: entry[0])]

    def _open_table(self, at: int) -> None:
        # Outside a cell, a new table ends the one before.
        if self.open and not self.open[-1].cell:
            self._close_table(at)
        if len(self.open) == MAX_NESTING:
            raise UnreadableError(f"Its tables nest over {MAX_NESTING} deep. Search its text instead.")
        after = self.text.to_source.starting_before(self.last_table_end)
        self.open.append(_OpenTable(Grid(after=after), at))

    def _close_table(self, at: int) -> None:
        table = self.open.pop()
        if table.cell:
            self._close_cell(table, at)
        self._close_row(table)
        if table.grid.refusal or not is_layout(table.grid.rows):
            self.done.append((table.start, table.grid))
            self.last_table_end = at

    def _caption(self, table: _OpenTable, tag: re.Match[str]) -> None:
        if not tag[1]:
            table.caption_start = tag.end()
        elif table.caption_start is not None and not table.grid.title:
            start, end = visible_span(self.text, table.caption_start, tag.start())
            table.grid.title = " ".join(self.text.text[start:end].split())

    def _open_cell(self, table: _OpenTable, written: str, at: int, heading: bool) -> None:
        width, height, hidden = self.shape("th" if heading else "td", written)
        if hidden or table.grid.refusal:
            return
        if max(width, height) > MAX_SPAN:
            self._refuse(
                table, f"has a cell that spans {max(width, height):,} columns or rows, over {MAX_SPAN:,}"
            )
        elif table.column > MAX_COLUMNS:
            self._refuse(table, f"is over {MAX_COLUMNS:,} columns wide")
        elif len(table.spanning) > MAX_SPANNING:
            self._refuse(table, f"has over {MAX_SPANNING} cells that span rows at once")
        else:
            while table.column in table.spanning:
                table.column = table.spanning[table.column][0]
            table.cell = at, table.column, table.column + width, height, heading
            table.column += width

    def _refuse(self, table: _OpenTable, fault: str) -> None:
        place = self.text.source_to_bytes.start(table.start)
        table.grid.refusal = f"The table at byte {place:,} {fault}. Search its text instead."
        table.spanning.clear()

    def _close_cell(self, table: _OpenTable, at: int) -> None:
        assert table.cell
        content, first, last, height, heading = table.cell
        table.cell = None
        cell = None
        # A cell that holds a table is only its frame.
        if at > content >= self.last_table_end and (cell := self._cell(content, at, first, last)):
            cell.bold |= heading
            table.row.append(cell)
        if height > 1:
            table.spanning[first] = last, height, cell

    def _cell(self, content: int, at: int, first: int, last: int) -> Cell | None:
        start, end = visible_span(self.text, content, at)
        if start == end:
            return None
        cell = Cell(self.text.text[start:end], first, last, start, end)
        # Nested layout tables are read once for each level.
        self.cells += 1 + (at - content) // 500
        check_size(self.cells)
        markup = self.source[self.source.rfind("<", 0, content) : at].lower()
        if "sup" in markup or "top:-" in markup or "top: -" in markup or "text-top" in markup:
            self._lift_footnotes(cell, content, at)
        cell.text = " ".join((cell.text if cell.text.isascii() else cell.text.translate(_UNSEEN)).split())
        if not first:
            cell.indent = _indent(markup)
        if (tag := markup.find("nonfraction")) >= 0:
            scale = _SCALE.search(markup, tag, markup.find(">", tag))
            cell.scale = int(scale[1]) if scale else 0
        elif len(cell.text) > 1:
            cell.bold = bool(_BOLD_STYLE.search(markup) or _BOLD_TAG.search(markup))
        return cell if cell.text or cell.footnote else None

    def _lift_footnotes(self, cell: Cell, content: int, at: int) -> None:
        text = self.text.text
        kept, place = [], cell.start
        for raised in _RAISED.finditer(self.source, content, at):
            start, end = visible_span(self.text, *raised.span(2))
            is_numerator = text.startswith(("/", "⁄"), end)
            if is_footnote_mark(text[start:end]) and not is_numerator and "raction" not in raised[2]:
                kept.append(text[place:start])
                cell.footnote += text[start:end]
                place = end
        cell.text = "".join([*kept, text[place : cell.end]])

    def _close_row(self, table: _OpenTable) -> None:
        if not (table.in_row or table.column):
            return
        row = table.row
        if table.spanning:
            own = set(row)
            above = [cell for _, _, cell in table.spanning.values() if cell and cell not in own]
            row = sorted([*row, *map(carried_down, above)], key=lambda cell: cell.first) if row else row
            self.cells += len(table.spanning)
            check_size(self.cells)
            table.spanning = {
                first: (last, left - 1, cell)
                for first, (last, left, cell) in table.spanning.items()
                if left > 1
            }
        if row:
            table.grid.rows.append(join_fragments(row))
        table.row, table.column = [], 0
