"""A total and its parts, by segment, geography or product."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from kit.analysis.figures.display import FigureTable, ShownAsFigures
from kit.analysis.figures.figure import Figure
from kit.analysis.figures.grid import FigureColumn, LabelledFigures
from kit.analysis.figures.plots import plot_side_by_side
from kit.analysis.figures.results import PinnedRows
from kit.display import dtypes
from kit.errors import NotFoundError, nearest
from kit.wire.evidence import Skipped


class BreakdownPart(NamedTuple):
    """A member's figure. One that has `parts` is their subtotal."""

    figure: Figure
    parts: Sequence["BreakdownPart"] = ()

    def walk(self, above: tuple[str, ...] = ()) -> Iterator[tuple["BreakdownPart", tuple[str, ...]]]:
        """Itself after its parts, each with the labels of the subtotals that it is in."""
        for part in self.parts:
            yield from part.walk((*above, self.figure.label))
        yield self, above


class Breakdown(ShownAsFigures, PinnedRows[Figure]):
    """The finest parts, each a figure under its printed label. None is inside another, so they can be added.

    `difference` is `total` less their sum. `breakdown[label]` gives a part or one of the `subtotals`.

    Of two cuts on one axis, the finer that adds up is taken. Corporate items and eliminations are rows
    where they close the gap to the total. A lone country of a region is left out, with a note.
    """

    columns = dtypes(
        "label group value share unit period_start period_end formula markdown",
        value="float64",
        share="float64",
        period_start="datetime64[s]",
        period_end="datetime64[s]",
    )

    def __init__(
        self, parts: Sequence[BreakdownPart], total: Figure, by: str, version: str, skipped: Sequence[Skipped]
    ) -> None:
        self._walked = [entry for part in parts for entry in part.walk()]
        leaves = [part.figure for part, _ in self._walked if not part.parts]
        super().__init__(leaves, total.ticker or "", version, skipped)
        self.by, self.total = by, total
        self.subtotals = [part.figure for part, _ in self._walked if part.parts]
        self.difference = (total - sum(leaves))._with(label="Difference", period_name=total.period_name)
        self._groups = {part.figure: above[-1] for part, above in self._walked if above}

    def __getitem__(self, key: Any) -> Any:
        if not isinstance(key, str):
            return super().__getitem__(key)
        figures = [*self, *self.subtotals]
        if found := next((f for f in figures if f.label.casefold() == key.casefold()), None):
            return found
        raise NotFoundError(f"There is no part {key!r}. {nearest(key, [f.label for f in figures], 8)}")

    def plot(self, **options: Any) -> Any:
        """A bar for each part. Returns matplotlib's axes."""
        bars = [*self, *([self.difference] if self.difference.value else [])]
        return plot_side_by_side(bars, [bar.label for bar in bars], f"{self.ticker}: {self._name()}", options)

    def to_json(self) -> Any:
        return {
            "ticker": self.ticker,
            "version": self.version,
            "by": self.by,
            "figures": [{**figure.to_json(), "group": self._groups.get(figure)} for figure in self],
            "subtotals": [figure.to_json() for figure in self.subtotals],
            "total": self.total.to_json(),
            "difference": self.difference.to_json(),
            **self._gaps_json(),
        }

    def _share(self, figure: Figure) -> Figure:
        return (figure / self.total)._with(is_percentage=True)

    def _record(self, row: Figure) -> dict[str, Any]:
        own = {"group": self._groups.get(row), "share": float(self._share(row))}
        return {name: own[name] if name in own else getattr(row, name) for name in self.columns}

    def _name(self) -> str:
        return f"{self.total.label} by {self.by}, {self.total._when()}"

    def _title(self) -> str:
        return f"{self._name()} {self._source()}"

    def _table(self, limit: int | None) -> FigureTable:
        # A share of a loss says nothing.
        has_shares = (self.total.value or 0) > 0

        def cells(figure: Figure) -> list[Figure]:
            return [figure, self._share(figure)] if has_shares else [figure]

        if self._part_of is not None:
            lines = [LabelledFigures(figure.label, cells(figure)) for figure in self]
            return FigureTable(self._whole._table(limit).columns, lines)
        lines = [
            LabelledFigures(
                part.figure.label,
                cells(part.figure),
                "subtotal" if part.parts else "line",
                len(above),
                sums=[[(1, [own.figure]) for own in part.parts]],
            )
            for part, above in self._walked
        ]
        if self.difference.value:
            lines.append(LabelledFigures("Difference from the total", cells(self.difference)))
        parts = [(1, [part.figure]) for part, above in self._walked if not above]
        lines.append(LabelledFigures("Total", cells(self.total), "total", sums=[parts]))
        columns = [FigureColumn(self.total.period_name or "", self.total.period_end or "")]
        return FigureTable(
            [*columns, FigureColumn("Share", formula="part / total")] if has_shares else columns, lines
        )

    def _notes(self, limit: int | None) -> list[str]:
        adds_up = [] if self.difference.value else ["The parts add up to the total, with no difference."]
        return [*adds_up, *super()._notes(None)]
