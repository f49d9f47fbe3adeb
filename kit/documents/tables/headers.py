"""Which rows of a grid are headings. Where it is unclear a row stays data, since a heading loses its row."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from statistics import median_high

from kit.documents.dates import YEAR
from kit.documents.numerals import CURRENCY
from kit.documents.tables.captions import is_scale_note
from kit.documents.tables.grid import Cell, Grid, Kind, Row
from kit.documents.tables.values import MARKS

MAX_HEADER_ROWS = 12

PERIOD = re.compile(rf"\b{YEAR}\b|(?i:\b(?:ended|ending|quarter|q[1-4]|fy ?\d\d)\b)")
_UNIT_ALONE = re.compile(rf"{CURRENCY}|%|[(\[][^\d()]{{3,20}}[)\]]")
_BULLET = re.compile(rf"\W|o|\(?(?:\d\d?|[a-zA-Z]|[ivx]+)[.)]|\[.?\]|{MARKS}+")


@dataclass
class TablePart:
    """One table of a grid."""

    captions: list[str]
    header: list[Row]
    body: list[Row]


def is_layout(rows: list[Row]) -> bool:
    """A page footer, a bulleted list or a frame around text, rather than a table."""
    if any(cell.scale is not None and cell.kind is not Kind.TEXT for row in rows for cell in row):
        return False
    wide = [row for row in rows if len(row) > 1]
    if not wide or all(
        len(row) == 2 and _BULLET.fullmatch(row[0].text) and row[1].value is None for row in wide
    ):
        return True
    return len(rows) == 1 and not any(cell.unit for cell in rows[0])


def is_period(cell: Cell) -> bool:
    return cell.kind is Kind.DATE or bool(PERIOD.search(cell.text))


def is_figure(cell: Cell) -> bool:
    if cell.kind in (Kind.NUMBER, Kind.DASH) or cell.scale is not None:
        return True
    # "(a)" and "1-3 years" head columns, but "*" and "0.5-2.0 years" do not.
    if cell.kind is Kind.MISSING:
        return not cell.text.startswith("(")
    return cell.bounds is not None and (not cell.unit.isalpha() or "." in cell.text)


def has_figures(row: Row) -> bool:
    return any(is_figure(cell) and not (cell.repeated or cell.heading) for cell in row)


class Layout:
    """Where a grid's labels end and its figures stand."""

    def __init__(self, grid: Grid) -> None:
        self.grid = grid
        self.figure_columns = {
            column
            for first, last in {
                (c.first, c.last) for row in grid.rows for c in row[1:] if c.kind is Kind.NUMBER
            }
            for column in range(first, last)
        }
        seconds = (row[1].first for row in grid.rows if len(row) > 1 and has_figures(row))
        self.values_start = min(seconds, default=min(row[0].first for row in grid.rows) + 1)
        if grid.above is not None:
            self.values_start = 1

    def parts(self) -> Iterator[TablePart]:
        previous: TablePart | None = None
        for rows in self._stacked():
            part = self._split(rows)
            if previous:
                part.header = self._inherit(previous.header, part.header)
                part.captions += previous.captions
            previous = part
            yield part

    def _label(self, row: Row) -> Cell | None:
        return row[0] if row[0].first < self.values_start else None

    def _values(self, row: Row) -> Row:
        return row[1:] if self._label(row) else row

    def _stacked(self) -> Iterator[list[Row]]:
        """Cut the grid wherever new headings stand over its figures."""
        rows = self.grid.rows
        start, last_figures, cut = 0, None, None
        for index, row in enumerate(rows if self.grid.stacks else ()):
            if not has_figures(row):
                if last_figures is not None and cut is None and self._heads_figures(row):
                    cut = index
                continue
            if cut is not None and last_figures is not None:
                while cut - 1 > last_figures and not (self._values(rows[cut - 1]) or rows[cut][0].heading):
                    cut -= 1
                yield rows[start:cut]
                start, cut = cut, None
            last_figures = index
        yield rows[start:]

    def _heads_figures(self, row: Row) -> bool:
        if self.grid.above is not None:
            return row[0].heading
        label, values = self._label(row), self._values(row)
        if not self._touches_figures(values):
            return False
        if all(cell.bold for cell in values) or is_scale_note(row[0].text):
            return True
        return label is None and (
            all(map(is_period, values)) or any(row[0].text == top[0].text for top in self.grid.rows[:3])
        )

    def _split(self, rows: list[Row]) -> TablePart:
        captions = []
        if not self.grid.typeset:
            if all(len(row) == 1 for row in rows):
                depth = int(rows[0][0].kind is Kind.TEXT)
                return TablePart([], rows[:depth], rows[depth:])
            preamble = self._preamble(rows)
            captions, rows = [" ".join(cell.text for cell in row) for row in rows[:preamble]], rows[preamble:]
        depth = self._header_depth(rows)
        header = []
        for row in rows[:depth]:
            own = [cell for cell in self._values(row) if not cell.repeated]
            if (
                len({cell.text for cell in own}) == 1
                and is_scale_note(own[0].text)
                and self._over_figures(own)
            ):
                captions.append(own[0].text)
                header += [rest] if (rest := [cell for cell in row if cell not in own]) else []
            elif len(row) == 1 and self._label(row) and (not header or row[0].last > self.values_start):
                captions.append(row[0].text)
            elif self._label(row) and is_scale_note(row[0].text):
                captions.append(row[0].text)
                header.append(row[1:])
            else:
                header.append(row)
        return TablePart(captions, header, rows[depth:])

    def _touches_figures(self, cells: Row) -> bool:
        return any(not self.figure_columns.isdisjoint(range(cell.first, cell.last)) for cell in cells)

    def _over_figures(self, cells: Row) -> bool:
        """Whether `cells` speak for the table, rather than for one of several columns."""
        covered = {column for cell in cells for column in range(cell.first, cell.last)}
        return 2 * len(covered & self.figure_columns) > len(self.figure_columns) or not self.figure_columns

    def _preamble(self, rows: list[Row]) -> int:
        """How many short rows, such as "Exported, 2 May", stand above a spreadsheet's full header."""
        width = median_high(map(len, rows))
        for index, row in enumerate(rows[: 2 * MAX_HEADER_ROWS]):
            if len(row) >= min(3, width) or not self._label(row):
                return 0 if has_figures(row) else index
        return 0

    def _header_depth(self, rows: list[Row]) -> int:
        if self.grid.above is not None:
            return next((index for index, row in enumerate(rows) if not row[0].heading), 0)
        with_figures = any(map(has_figures, rows))
        depth = 0
        headings: list[Row] = []
        for index, row in enumerate(islice(rows, MAX_HEADER_ROWS)):
            if headings and self._states_units(row):
                depth = index + 1
                continue
            if has_figures(row) and not self._numbers_as_headings(row, headings, rows[index + 1 : index + 2]):
                break
            if not self._values(row):
                # A lone label heads the rows below it, unless more headings follow.
                depth = index + 1 if is_scale_note(row[0].text) and depth == index else depth
            elif (
                self._continues(row, headings, with_figures)
                if headings
                else self._opens(row, rows, with_figures)
            ):
                headings.append(row)
                depth = index + 1
            else:
                break
        return depth if depth < len(rows) or not self.grid.typeset else 0

    def _states_units(self, row: Row) -> bool:
        worded = [cell for cell in row if cell.text != "-"]
        return bool(worded) and not self._label(row) and all(_UNIT_ALONE.fullmatch(c.text) for c in worded)

    def _numbers_as_headings(self, row: Row, above: list[Row], below: list[Row]) -> bool:
        """Such as "10%" and "20%" over a sensitivity table."""
        plain = all(cell.scale is None and "$" not in cell.unit for cell in row)
        unlabelled = not self._label(row) or is_scale_note(row[0].text)
        if not (plain and unlabelled and below and self._label(below[0]) and len(row) > 1):
            return False
        return all(cell.bold or len(cell.text) == 1 for cell in self._values(row)) and (
            not above or _groups(above[-1], row)
        )

    def _opens(self, row: Row, rows: list[Row], with_figures: bool) -> bool:
        if not self.grid.typeset or not self._label(row):
            return True
        emphasised = all(cell.bold for cell in row if len(cell.text) > 1)
        if with_figures:
            # Plain words are a heading only where figures stand below them.
            plain_heading = self._touches_figures(row[1:]) and all(
                cell.value is None or is_period(cell) for cell in row[1:]
            )
            return (
                emphasised or all(map(is_period, row[1:])) or (plain_heading and not row[0].text[0].isdigit())
            )
        return emphasised and not all(cell.bold for cell in rows[-1])

    def _continues(self, row: Row, above: list[Row], with_figures: bool) -> bool:
        label = self._label(row)
        if any(is_scale_note(cell.text) for cell in row):
            return True
        if _groups(above[-1], row):
            # Under a remark across the columns, a label with "5 years" beside it is data.
            counts = all(cell.text[0].isdigit() and not (cell.bold or is_period(cell)) for cell in row[1:])
            return not (label and counts and len(above) > 1)
        labelled_above = any(map(self._label, above))
        if not self.grid.typeset:
            all_words = all(cell.kind is Kind.TEXT or is_period(cell) for cell in row)
            return with_figures and all_words and not labelled_above and len(above[-1]) < len(row) - 1
        if label is None or label.repeated:
            return with_figures or row[-1].bold
        if row[-1].bold and above[-1][-1].bold:
            return with_figures or not labelled_above
        if labelled_above or not with_figures:
            return False
        if all(map(is_period, row[1:])):
            # Under "2024", the 2010 beside "Stores" is a count.
            return not all(cell.kind is Kind.LOOSE_NUMBER for cell in (*above[-1], *row[1:]))
        return not any(cell.value or is_period(cell) for cell in (*above[-1], *row))

    def _inherit(self, old: list[Row], new: list[Row]) -> list[Row]:
        """A lower table often repeats only the heading that changes, such as the year."""

        def shape(row: Row) -> object:
            values = self._values(row)
            places = [(cell.first, cell.last) for cell in values] if len(values) > 1 else None
            return places, all(map(is_period, values))

        if len(new) >= len(old) and any(len(row) > 1 for row in new):
            return new
        header = list(old)
        for row in reversed(new):
            twins = [
                index for index, above in enumerate(header) if above in old and shape(above) == shape(row)
            ]
            if twins:
                header[twins[-1]] = row
            elif len(self._values(row)) > 1:
                return new
            else:
                header.append(row)
        return header


def _groups(above: Row, row: Row) -> bool:
    """Whether a heading in `above` spans several cells of `row`."""
    firsts = [cell.first for cell in row]
    return any(bisect_left(firsts, top.last) - bisect_left(firsts, top.first) > 1 for top in above)
