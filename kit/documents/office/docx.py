"""A Word document as text: its paragraphs and table rows in order, then its footnotes and endnotes."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from kit.documents.office.package import Lines, Package
from kit.documents.tables.grid import MAX_SPAN, Cell, Grid, Row, carried_down
from kit.documents.tables.headers import is_layout
from kit.documents.tables.values import is_footnote_mark, join_fragments
from kit.documents.text import Text
from kit.errors import UnreadableError

# Tracked deletions, the second copy that a drawing keeps of its text, and properties.
_UNSEEN = ("del", "moveFrom", "Fallback", "pPr", "rPr", "rt")
_CHARACTERS = {"tab": " ", "ptab": " ", "br": " ", "cr": " ", "noBreakHyphen": "-"}
# Follows a footnote's mark, and becomes a space before a digit. XML cannot hold it.
_MARK_END = "\0"
_MARK_BEFORE_DIGIT = re.compile(rf"{_MARK_END}(?=\d)")
_RAISED_HALF_POINTS = 4


def read_docx(package: Package, main: str) -> tuple[Text, list[Grid]]:
    reader = _BodyReader()
    for part in (main, package.related(main, "footnotes"), package.related(main, "endnotes")):
        for block in package.elements(part, "p", "tbl") if part else ():
            if block.tag == "tbl":
                reader.table(block)
            elif words := _tidy(_words(block)):
                reader.text.part_starts.append(reader.out.write(words, "\n")[0])
    reader.text.text = reader.out.text()
    if not reader.text.text:
        raise UnreadableError("The document has no text. If it holds pictures, add a PDF made with OCR.")
    return reader.text, reader.grids


def _tidy(pieces: Iterator[str]) -> str:
    return " ".join(_MARK_BEFORE_DIGIT.sub(" ", "".join(pieces)).replace(_MARK_END, "").split())


def _is_on(element: Element, path: str) -> bool:
    return any(mark.get("val") not in ("0", "false", "off") for mark in element.findall(path))


def _words(element: Element, marks: list[str] | None = None) -> Iterator[str]:
    """With `marks`, raised footnote marks go there instead."""
    for child in element:
        if child.tag == "t":
            yield child.text or ""
        elif child.tag in _CHARACTERS:
            yield _CHARACTERS[child.tag]
        elif child.tag in _UNSEEN or _is_on(child, "rPr/vanish"):
            continue
        elif _is_footnote(child) and marks is not None:
            marks.append(_tidy(_words(child)))
        elif _is_footnote(child):
            # It must not become one more digit of the figure that it marks.
            yield from (" ", *_words(child), _MARK_END)
        else:
            yield from (" ", *_words(child, marks), " ") if child.tag == "p" else _words(child, marks)


def _is_footnote(run: Element) -> bool:
    if run.tag != "r":
        return False
    lifts = (position.get("val", "") for position in run.findall("rPr/position"))
    raised = run.find("rPr/vertAlign[@val='superscript']") is not None or any(
        lift.isdecimal() and int(lift) >= _RAISED_HALF_POINTS for lift in lifts
    )
    return raised and is_footnote_mark("".join(piece.text or "" for piece in run.findall("t")))


def _within(element: Element, tag: str) -> Iterator[Element]:
    """Children with this tag, also where a content control wraps them."""
    for child in element:
        if child.tag == tag:
            yield child
        elif child.tag not in _UNSEEN:
            yield from _within(child, tag)


def _count(element: Element, path: str, default: int) -> int:
    found = element.find(path)
    return default if found is None else max(default, int(found.get("val", default)))


class _BodyReader:
    def __init__(self) -> None:
        self.out = Lines()
        self.text = Text("", "docx")
        self.grids: list[Grid] = []
        self._last_table_end = 0

    def table(self, table: Element) -> None:
        grid = Grid(after=self._last_table_end)
        above: dict[int, Cell] = {}
        for element in _within(table, "tr"):
            start = self.out.length
            row = self._row(element, above, grid)
            if self.out.length > start:
                self.text.part_starts.append(start)
                self.out.end_line()
                grid.rows.append(join_fragments(row))
        if grid.refusal or not is_layout(grid.rows):
            self.grids.append(grid)
            self._last_table_end = self.out.length

    def _row(self, element: Element, above: dict[int, Cell], grid: Grid) -> Row:
        row = []
        last = _count(element, "trPr/gridBefore", 0)
        is_header = _is_on(element, "trPr/tblHeader")
        for box in _within(element, "tc"):
            first, last = last, last + _count(box, "tcPr/gridSpan", 1)
            if last - first > MAX_SPAN:
                grid.refusal = (
                    f"A table has a cell that spans over {MAX_SPAN:,} columns. Search its text instead."
                )
            merge = box.find("tcPr/vMerge")
            if words := _tidy(_words(box)):
                marks: list[str] = []
                cell = Cell(_tidy(_words(box, marks)), first, last, *self.out.write(words, "\t"))
                # A table style, which is not read, usually sets the first row apart.
                cell.bold = is_header or _is_on(box, ".//r/rPr/b") or not grid.rows
                cell.footnote = "".join(marks)
                above[first] = cell
                row.append(cell)
            elif merge is not None and merge.get("val") != "restart" and first in above:
                row.append(carried_down(above[first]))
            else:
                above.pop(first, None)
        return row
