"""A table as its source lays it out: cells that hold something, each over a range of columns."""

from dataclasses import dataclass, field, replace
from datetime import datetime
from decimal import Decimal
from enum import Enum

from kit.errors import UnreadableError

# Browsers stop at the same span.
MAX_SPAN = 1000
MAX_CELLS = 5_000_000


class Kind(Enum):
    TEXT = "text"
    NUMBER = "number"
    LOOSE_NUMBER = "a year or a length of time, which may as well be a heading"
    DASH = "dash"
    MISSING = "N/A, or a footnote mark alone"
    DATE = "date"


@dataclass(slots=True, eq=False)
class Cell:
    text: str
    first: int
    last: int
    """Its columns in the grid, the last excluded."""
    start: int
    end: int
    """Its place in the visible text."""
    kind: Kind = Kind.TEXT
    value: Decimal | datetime | None = None
    """As printed, so before any scale. 12% is 12."""
    bounds: tuple[Decimal, Decimal] | None = None
    """The two ends, if it is a range such as "3.6%-5.4%"."""
    unit: str = ""
    footnote: str = ""
    bold: bool = False
    scale: int | None = None
    """The power of ten that its XBRL tag gives, if it has one."""
    repeated: bool = False
    """It spans down from a row above."""
    heading: bool = False
    """Its place on the page shows that it is a heading."""
    indent: float = 0
    """How far a label is set in, in any unit that holds for its whole table."""


Row = list[Cell]


@dataclass
class Grid:
    rows: list[Row] = field(default_factory=list)
    title: str = ""
    typeset: bool = True
    """Laid out for the eye, with spacer columns and symbols in cells of their own. A spreadsheet is not."""
    stacks: bool = True
    """It may hold several tables, one under another."""
    in_full: bool = False
    """Its values need no scale, whatever its heading says of how they are shown."""
    after: int = 0
    """Where the text that leads up to it may start."""
    above: list[str] | None = None
    """What introduces it, nearest first, if it was read by its layout. Its headings are then marked."""
    notes: list[str] = field(default_factory=list)
    refusal: str = ""


def check_size(cells: int) -> None:
    if cells > MAX_CELLS:
        raise UnreadableError(f"The file has over {MAX_CELLS:,} table cells. Split it into parts.")


def carried_down(cell: Cell) -> Cell:
    return replace(cell, repeated=True)
