"""A grid as tidy tables: named columns of one type each, under a title and a scale."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Container, Iterator
from dataclasses import dataclass, replace
from itertools import accumulate, groupby, pairwise

from kit.documents.numerals import CURRENCY
from kit.documents.tables import captions
from kit.documents.tables.columns import Lane, find_lanes
from kit.documents.tables.grid import Cell, Grid, Kind, Row, check_size
from kit.documents.tables.headers import Layout, TablePart, has_figures
from kit.documents.tables.values import is_symbol
from kit.documents.text import Text

# A page's footer and the next page's header fit in this.
_PAGE_FURNITURE = 250
# In points or characters. Less is the shape of a letter.
_LEAST_INDENT = 1
_NOTES = re.compile(r"(?i)notes?(?: no\.?)?")
_BROKEN_WORD = re.compile(r"(?<=[^\W\d]-) ")
_CODE = re.compile(r"0\d+|\d{16,}")
_CURRENCY = re.compile(CURRENCY)
_NUMBERS = (Kind.NUMBER, Kind.LOOSE_NUMBER)


@dataclass(frozen=True)
class Column:
    name: str
    header: tuple[str, ...]
    """The headings above it, top first."""
    type: str
    """number, date or text."""
    unit: str | None
    """The symbol on its numbers, if they have one and agree."""
    mixed_units: bool
    has_words: bool
    """It is a column of numbers, yet some cells hold words."""
    has_ranges: bool


@dataclass(slots=True)
class Line:
    cells: list[Cell | None]
    start: int
    end: int
    section: str | None
    """The nearest row above that has a label and nothing else."""
    indent: int = 0
    """How many steps its label is set in, where the layout shows that."""

    @property
    def label(self) -> str:
        """The text of its first cell. A label that is set in may stand in a later column."""
        first = next(filter(None, self.cells), None)
        return first.text if first and (first is self.cells[0] or first.kind is Kind.TEXT) else ""


@dataclass
class Tidy:
    title: str
    scale: int | None
    scale_note: str | None
    columns: list[Column]
    lines: list[Line]
    start: int
    end: int
    notes: list[str]


def tidy(grid: Grid, text: Text, furniture: Container[int]) -> Iterator[Tidy]:
    if not grid.rows:
        return
    start, above = grid.rows[0][0].start, grid.above or []
    if grid.typeset and grid.above is None:
        above = captions.lines_above(text.text, furniture, grid.after, start)
    for part in Layout(grid).parts():
        body = [_body_row(row) for row in part.body] if grid.typeset else part.body
        lanes = find_lanes(part.header, body, grid.typeset)
        check_size(len(lanes) * len(body) // 4)
        lines = list(_lines(body, lanes))
        own_title = captions.title_among(
            [grid.title, *part.captions] if grid.typeset else [*part.captions, grid.title]
        )
        note = captions.scale_note([*part.captions, *_shared_headings(lanes), grid.title, *above])
        power = captions.stated_scale(f"({note})") if note else _tagged_scale(body)
        power = 0 if grid.in_full else power
        title = own_title if grid.title else ": ".join(filter(None, [captions.title_among(above), own_title]))
        end = max(line.end for line in lines) if lines else part.header[-1][-1].end
        # A PDF may hold a table's words in any order.
        start = min(start, end, *(line.start for line in lines))
        columns = _columns(lanes, part, grid.typeset)
        yield Tidy(title, None if power is None else 10**power, note, columns, lines, start, end, grid.notes)
        start = end + 1


def _page_top(text: Text, place: int) -> int:
    page = bisect_right(text.page_breaks, place)
    return text.page_breaks[page - 1] if page else 0


def carry_over(before: Tidy, table: Tidy, text: Text) -> None:
    """A table right after another shares its title, and its headings if it has none and they fit."""
    if not 0 <= table.start - before.end <= _PAGE_FURNITURE or table.title:
        return
    table.title = before.title
    if (
        not table.scale_note
        and before.scale_note
        and table.columns[-1].header == before.columns[-1].header != ()
    ):
        table.scale, table.scale_note = before.scale, before.scale_note
    if (
        (before.end <= _page_top(text, table.start) or text.text[before.end : table.start].isspace())
        and any(column.header for column in before.columns)
        and not any(column.header for column in table.columns)
        and [column.type for column in table.columns] == [column.type for column in before.columns]
    ):
        pairs = zip(table.columns, before.columns, strict=True)
        table.columns = [replace(column, name=above.name, header=above.header) for column, above in pairs]
        if before.scale_note and not table.scale_note:
            table.scale, table.scale_note = before.scale, before.scale_note
        table.notes = [
            *table.notes,
            "This table has no headings of its own, and takes those of the one before.",
        ]


def _body_row(row: Row) -> Row:
    """Without symbols that have no number. A label that spans rows is repeated, but a figure counts once."""
    kept = [
        cell
        for cell in row
        if not (is_symbol(cell.text) if cell.kind is Kind.TEXT else cell.repeated and cell is not row[0])
    ]
    return kept or row


def _lines(body: list[Row], lanes: list[Lane]) -> Iterator[Line]:
    section = None
    steps = _indent_steps(body)
    for number, row in enumerate(body):
        own = [cell for cell in row if not cell.repeated] or row
        cells = [lane.cells.get(number) for lane in lanes]
        is_heading = len(row) == 1 < len(lanes) and cells[0] is not None and not has_figures(row)
        section = row[0].text.rstrip(":") if is_heading else section
        start, end = min(cell.start for cell in own), max(cell.end for cell in own)
        yield Line(cells, start, end, section, steps[row[0].indent])


def _indent_steps(body: list[Row]) -> dict[float, int]:
    indents = sorted({row[0].indent for row in body})
    further = (after - before >= _LEAST_INDENT for before, after in pairwise(indents))
    return dict(zip(indents, accumulate(further, initial=0), strict=False))


def _shared_headings(lanes: list[Lane]) -> list[str]:
    """The headings that hold for the whole table: those over its labels, or over every other column."""
    if len(lanes) < 2:
        return []
    over_values = [{cell.text for cell in lane.headings} for lane in lanes[1:]]
    return [cell.text for cell in lanes[0].headings] + sorted(set.intersection(*over_values))


def _tagged_scale(body: list[Row]) -> int | None:
    """The scale of its XBRL-tagged amounts, where nearly all agree."""
    powers = Counter(
        cell.scale
        for row in body
        for cell in row
        if cell.value and cell.scale is not None and cell.scale >= 0
    )
    if not powers:
        return None
    power, times = powers.most_common(1)[0]
    return power if times >= 0.75 * powers.total() else None


def _columns(lanes: list[Lane], part: TablePart, typeset: bool) -> list[Column]:
    columns = []
    taken: Counter[str] = Counter()
    for index, lane in enumerate(lanes):
        cells = [cell for number, cell in lane.cells.items() if index or len(part.body[number]) > 1]
        cells = cells or list(lane.cells.values())
        header = tuple(text for text, _ in groupby(cell.text for cell in lane.headings) if text != "-")
        kind = _type(cells, is_first=not index, typeset=typeset)
        if (
            typeset
            and index == 1
            and header
            and _NOTES.fullmatch(header[-1])
            and not any(cell.unit for cell in cells)
        ):
            kind = "text"
        unit, mixed = _unit(cells, " ".join(header)) if kind == "number" else (None, False)
        name = " ".join(header).rstrip(":") or (
            "label" if not index and kind == "text" else f"column {index + 1}"
        )
        if any(cell.heading for cell in lane.headings):
            name = _BROKEN_WORD.sub("", name)
        if taken[name] and unit == "%" and "%" not in name:
            name += " %"
        while taken[name]:
            taken[name] += 1
            name = f"{name} ({taken[name]})"
        taken[name] = 1
        has_words = kind != "text" and any(cell.kind is Kind.TEXT for cell in lane.cells.values())
        has_ranges = any(cell.bounds for cell in cells)
        columns.append(Column(name, header, kind, unit, mixed, has_words, has_ranges))
    return columns


def _type(cells: list[Cell], *, is_first: bool, typeset: bool) -> str:
    kinds = Counter(cell.kind for cell in cells)
    numbers, words = sum(kinds[kind] for kind in _NUMBERS), kinds[Kind.TEXT] + kinds[Kind.DATE]
    if kinds[Kind.DATE] and not numbers and not kinds[Kind.TEXT]:
        return "date"
    if any(cell.scale is not None and cell.value is not None for cell in cells):
        return "number"
    if any(_CODE.fullmatch(cell.text) for cell in cells):
        return "text"
    if is_first and typeset:
        # Years and exhibit numbers are labels.
        amounts = sum(cell.kind is Kind.NUMBER and bool(cell.unit or "," in cell.text) for cell in cells)
        return "number" if amounts and not words else "text"
    if is_first and words:
        return "text"
    return "number" if (2 * numbers >= words if numbers else cells and not words) else "text"


def _unit(cells: list[Cell], heading: str) -> tuple[str | None, bool]:
    """A column's unit, and whether it has several. Filings print its symbol on only a few rows."""
    units = {cell.unit for cell in cells if cell.kind in _NUMBERS}
    of_percentages = units == {"%", ""} and ("%" in heading or "percent" in heading.lower())
    if of_percentages or all(_CURRENCY.fullmatch(unit) for unit in units if unit):
        units.discard("")
    return (units.pop() or None if len(units) == 1 else None), len(units) > 1
