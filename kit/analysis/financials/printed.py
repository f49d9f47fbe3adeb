"""One file's statements as it prints them. It is plain data, so that it can be cached."""

from dataclasses import dataclass, field
from typing import NamedTuple

from kit.analysis.filings.spans import Span

NO_SCALE = "Its statement gives no scale, such as thousands or millions, so the amount is as printed."


class Entry(NamedTuple):
    """One number at one place in the file."""

    value: str
    """In plain digits and fully scaled, with the sign that is printed."""
    unit: str
    span: Span
    decimals: int | None
    """The places to which it is accurate: -6 for millions. None if it is exact."""
    start: int
    end: int
    """Its place in the file's text."""
    negated: bool = False
    """Its XBRL tag has the opposite sign, as a payment printed in brackets does."""
    doubt: str = ""
    """What the file leaves open about it, as a note for its figure."""
    written: str = ""
    """The number as an XBRL instance writes it. Its place is then in bytes, so citing it needs no text."""


def most_exact_first(entry: Entry) -> tuple[bool, int]:
    return entry.decimals is not None, -(entry.decimals or 0)


class TaggedEntry(NamedTuple):
    concept: str
    members: tuple[str, ...]
    entry: Entry


@dataclass
class PrintedRow:
    label: str
    entries: list[Entry | None]
    """One for each column. The list is empty for a heading."""
    section: str | None = None
    indent: float = 0
    concept: str | None = None
    members: tuple[str, ...] = ()
    """Its tag's dimensions, where the row is a part, such as product revenue or one class of shares."""
    parent: int | None = None
    """The row of the total that it adds into."""
    weight: int = 1
    """-1 where its printed values are subtracted to give that total."""
    foots: bool | None = None
    """For a total, whether its rows add up to it in every column. None for any other row."""
    name: str | None = None
    """Its standard name, if one fits. No two rows of a statement share one."""
    differences: list[str | None] | None = None
    """For a total that does not add up, itself less its rows in each column where the two differ."""


@dataclass
class PrintedStatement:
    kind: str
    title: str
    columns: list[Span]
    rows: list[PrintedRow]
    notes: list[str] = field(default_factory=list)


class Addend(NamedTuple):
    """A printed number that counts towards a metric, once multiplied by `sign`."""

    sign: int
    label: str
    entry: Entry


@dataclass
class PrintedReport:
    statements: dict[str, PrintedStatement]
    metrics: dict[str, list[list[Addend]]]
    """For each standard name, one sum for each period that the file reports. Most have one term."""
    gaps: dict[str, str] = field(default_factory=dict)
    """Why a statement or a metric could not be read, by its name."""
