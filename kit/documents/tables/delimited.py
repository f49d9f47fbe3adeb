"""CSV files as people save them: any separator, a title above the header, decimal commas, empty rows."""

import csv
import io
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from itertools import accumulate, islice

from kit.documents.numerals import DIGITS, unspaced, with_point
from kit.documents.tables.grid import Cell, Grid, Kind, Row, check_size
from kit.documents.tables.values import interpret
from kit.errors import UnreadableError

_SEPARATORS = "\t;|,"
_DECLARED = re.compile(r'"?sep=(.)"?\n', re.I)
_SAMPLED_ROWS = 200
_DIGITS = re.compile(r"\D{0,5}?([\d.,]*\d)\D{0,5}")
_EITHER = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_WITH_POINT = re.compile(DIGITS)
_FULL_WIDTH = str.maketrans("０１２３４５６７８９．，－％", "0123456789.,-%")
_DATE_LIKE = re.compile(
    r"(?:\d{1,4}|[A-Za-z]{3,9}\.?)[-/. ]+(?:\d\d?|[A-Za-z]{3,9}\.?)[-/., ]+\d{1,4}\b.{0,16}"
)
_DATE_GAPS = re.compile(r"[-/., ]+|(?<=\d)T")
_DATE_FORMATS = [
    f"{day}{time}"
    for time in ("", " %H:%M", " %H:%M:%S")
    for year in ("%Y", "%y")
    for day in (
        "%Y %m %d",
        f"%m %d {year}",
        f"%d %m {year}",
        f"%d %b {year}",
        f"%d %B {year}",
        "%b %d %Y",
        "%B %d %Y",
    )
]


def delimited_grid(text: str, decimal: str | None) -> Grid:
    declared = _DECLARED.match(text)
    start = declared.end() if declared else 0
    lines = io.StringIO(text[start:], newline="\n").readlines()
    separator = declared[1] if declared else max(_SEPARATORS, key=lambda mark: _fit(lines, mark))
    check_size(text.count(separator) + len(lines))
    grid = Grid(list(_rows(lines, separator, start)), typeset=False, stacks=False)
    columns = defaultdict(list)
    for row in grid.rows:
        for cell in row:
            columns[cell.first].append(cell)
    evidence = {place: _decimal_marks(cells) for place, cells in columns.items()}
    in_file = {mark for marks in evidence.values() for mark in marks} - {"either"}
    for place, cells in columns.items():
        mark = decimal or _decimal_mark(evidence[place], in_file, separator, text)
        for cell in cells:
            written = unspaced(cell.text) if " " in cell.text else cell.text
            written = written if written.isascii() else written.translate(_FULL_WIDTH)
            interpret(cell, with_point(written) if mark == "," else written, dash_is_zero=False)
        _read_dates(cells, grid.notes)
    return grid


def _fit(lines: list[str], separator: str) -> float:
    """The share of rows that this separator cuts to the same width, of two or more."""
    with suppress(csv.Error):
        sample = islice(csv.reader(lines, delimiter=separator, skipinitialspace=True), _SAMPLED_ROWS)
        rows = [row for row in sample if any(row)]
        if fitting := [(times, width) for width, times in Counter(map(len, rows)).items() if width > 1]:
            times, width = max(fitting)
            header = "".join(next(row for row in rows if len(row) == width))
            # Decimal commas, and lists inside a field, cut rows evenly too. But they leave the header uncut.
            doubts = (separator == ",") + 2 * any(mark in header for mark in _SEPARATORS)
            return times / len(rows) * 0.8**doubts + min(width, 100) / 1e4
    return 0.01 * (separator == ",")


def _rows(lines: list[str], separator: str, start: int) -> Iterator[Row]:
    places = list(accumulate(map(len, lines), initial=start))
    reader = csv.reader([*lines, "\n", "end"], delimiter=separator, skipinitialspace=True)
    first = 0
    try:
        for fields in reader:
            if first >= len(lines):
                return
            if reader.line_num > len(lines) + 1:
                raise csv.Error("a quotation mark is never closed")
            last = min(reader.line_num, len(lines))
            span = places[first], places[last] - lines[last - 1].endswith("\n")
            first = reader.line_num
            texts = (" ".join(field.split()) for field in fields)
            if row := [Cell(text, place, place + 1, *span) for place, text in enumerate(texts) if text]:
                yield row
    except csv.Error as error:
        raise UnreadableError(
            f"The row on line {first + 1 + bool(start)} is not valid CSV: {error}. "
            "Correct it, and add the file again."
        ) from None


def _decimal_marks(cells: list[Cell]) -> dict[str, Cell]:
    """The first cell that needs a point, the first that needs a comma, and the first that fits either."""
    marks: dict[str, Cell] = {}
    for cell in cells:
        if ("," in cell.text or "." in cell.text) and (found := _DIGITS.fullmatch(unspaced(cell.text))):
            digits = found[1]
            if _EITHER.fullmatch(digits):
                marks.setdefault("either", cell)
            elif not digits.isdecimal() and not re.search("[A-Za-z]{4}|^[A-Za-z]{1,2}[.\\d]", cell.text):
                as_point = _WITH_POINT.fullmatch(digits) and not digits.startswith("0,")
                if as_point or _WITH_POINT.fullmatch(with_point(digits)):
                    marks.setdefault("." if as_point else ",", cell)
    return marks


def _decimal_mark(marks: dict[str, Cell], in_file: set[str], separator: str, text: str) -> str:
    certain = marks.keys() - {"either"} or in_file
    if len(certain) == 1:
        return next(iter(certain))
    # Where commas part the fields, the locale's decimal mark is a point.
    if not marks or (separator == "," and not certain):
        return "."
    cell = marks.get(",") or marks["either"]
    line = text.count("\n", 0, cell.start) + 1
    raise UnreadableError(
        f"The file leaves its decimal mark unclear, so {cell.text} on line {line} has two readings. Pass "
        'decimal="." or decimal="," to snapshot.tables or document.read_tables, or --decimal to `kit tables`.'
    )


def _read_dates(cells: list[Cell], notes: list[str]) -> None:
    dated = [cell for cell in cells if cell.kind is Kind.TEXT and _DATE_LIKE.fullmatch(cell.text)]
    written = {cell.text: _DATE_GAPS.sub(" ", cell.text) for cell in dated}
    readings = []
    for pattern in dict.fromkeys(_DATE_FORMATS) if dated else ():
        with suppress(ValueError):
            readings.append({text: datetime.strptime(plain, pattern) for text, plain in written.items()})
    if any(reading != readings[0] for reading in readings):
        notes.append(
            f"Dates such as {dated[0].text} may have the day or the month first, so they are kept as text. "
            "Convert them with pandas.to_datetime(..., dayfirst=...)."
        )
    elif readings:
        for cell in dated:
            cell.kind, cell.value = Kind.DATE, readings[0][cell.text]
