"""Numbers that a sheet holds as text, with a decimal comma or spaces between thousands."""

import re
from collections import defaultdict

from kit.documents.numerals import unspaced, with_point
from kit.documents.tables.grid import Cell, Grid, Kind
from kit.documents.tables.values import interpret, meaning

# These may as well list notes 1 and 2.
_LIST = re.compile(r"\(?[1-9]\d?,[1-9]\d?\)?")


def read_text_numbers(grid: Grid, typed: list[Cell]) -> None:
    """`typed` are the sheet's text cells. A column decides its decimal mark, or else the sheet does."""
    columns: dict[int, list[tuple[Cell, str, str]]] = defaultdict(list)
    for cell in typed:
        written = unspaced(cell.text)
        if (written != cell.text or "," in written or "." in written) and (mark := _mark(written)):
            columns[cell.first].append((cell, written, mark))
    certain = {place: {mark for *_, mark in cells} & {".", ","} for place, cells in columns.items()}
    in_sheet = set().union(*certain.values())
    unclear = []
    for place, cells in columns.items():
        marks = certain[place] or in_sheet
        for cell, written, mark in cells:
            if mark == "," or (marks == {","} and mark != "."):
                interpret(cell, with_point(written), dash_is_zero=False)
            elif mark == "." or (mark == "either" and "," not in marks) or written.isdecimal():
                interpret(cell, written, dash_is_zero=False)
            else:
                cell.kind, cell.value = Kind.TEXT, None
                unclear.append(cell.text)
    if unclear:
        grid.notes.append(
            f"Text cells such as {unclear[0]} have two readings, so they are kept as text. "
            "Convert them to numbers in Excel, and add the file again."
        )


def _mark(written: str) -> str:
    """The decimal mark that it needs: ".", ",", "either", "doubtful", or none if it is no number."""
    if _LIST.fullmatch(written):
        return "doubtful"
    point, comma = (meaning(text)[0] is Kind.NUMBER for text in (written, with_point(written)))
    return "either" if point and comma else "." if point else "," if comma else ""
