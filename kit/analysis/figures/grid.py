"""Figures in lines and columns, which a display shows and a workbook holds."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from kit.analysis.figures.figure import Figure

MAX_DEPTH = 3

LineSum = Sequence[tuple[int, Sequence[Figure]]]
"""The figures of some other lines, each line with 1 if it is added and -1 if it is taken away."""


class FigureColumn(NamedTuple):
    name: str
    detail: str = ""
    """A second line, such as the period's last day."""
    formula: str | None = None
    """One that holds for the whole column."""


class LabelledFigures(NamedTuple):
    label: str
    figures: Sequence[Figure | None] = ()
    """One for each column. A heading has none."""
    role: Literal["line", "subtotal", "total"] = "line"
    depth: int = 0
    texts: Sequence[str] = ()
    """What stands between its label and its figures."""
    sums: Sequence[LineSum] = ()
    """What a total may be made of. Filings differ in that."""


@dataclass
class FigureGrid:
    columns: Sequence[FigureColumn]
    lines: Sequence[LabelledFigures]
    headings: Sequence[str]
    """Those of the labels, and then of the lines' `texts`."""

    @property
    def figures(self) -> list[Figure]:
        return [figure for line in self.lines for figure in line.figures if figure is not None]
