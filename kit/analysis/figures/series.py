"""One figure over time: one kind of period, one unit, one value for each period."""

import re
from collections.abc import Iterable, Sequence
from typing import Any, ClassVar, TypeVar

from kit.analysis.figures.display import FigureTable, ShownAsFigures
from kit.analysis.figures.figure import Figure
from kit.analysis.figures.grid import FigureColumn, LabelledFigures
from kit.analysis.figures.plots import plot_over_time
from kit.analysis.figures.results import PinnedRows
from kit.display import count, dtypes
from kit.wire.evidence import Skipped

Point = TypeVar("Point", bound=Figure)
_STEP_DAYS = {"annual": 365, "quarterly": 91}
_BEARS_ON_A_PLOT = re.compile("split|restate|basis|bases", re.I)


class Series(ShownAsFigures, PinnedRows[Point]):
    """Figures, oldest first. Its notes name each gap, restatement and split."""

    _json_keys: ClassVar[Sequence[str]] = ("version", "name", "period", "unit", "figures")
    columns = dtypes(
        "period_name period_start period_end value unit formula markdown",
        value="float64",
        period_start="datetime64[s]",
        period_end="datetime64[s]",
    )

    def __init__(self, rows: Iterable[Point], ticker: str, version: str, skipped: Iterable[Skipped]) -> None:
        super().__init__(rows, ticker, version, skipped)
        self.name = self.label = self.period = ""
        self.concept: str | None = None
        self.dimensions: dict[str, str] = {}
        self.unit = next((figure.unit for figure in reversed(self) if figure.unit), "")
        self.restated: dict[Figure, Figure] = {}
        """Each restated figure, with the one that an earlier filing reported."""
        self.missing: list[Figure] = []
        """The periods that have no figure, each with its `reason`."""

    def plot(self, **options: Any) -> Any:
        """Draw it on a date axis, and return matplotlib's axes. Pass those as `ax` to overlay another.

        `kind` is "bar" or "line". `title`, `figsize`, `color` and the like are as in `DataFrame.plot`.
        """
        notes = [note for note in self.remarks if _BEARS_ON_A_PLOT.search(note)]
        step = _STEP_DAYS.get(self.period, _STEP_DAYS["quarterly"])
        return plot_over_time(self._with_gaps(), f"{self.ticker}: {self._name()}", step, notes, options)

    def _with_gaps(self) -> list[Figure]:
        missing = self.missing
        if self._part_of is not None:
            ends = sorted(figure.period_end or "" for figure in self) or [""]
            missing = [gap for gap in missing if ends[0] < (gap.period_end or "") < ends[-1]]
        return sorted([*self, *missing], key=lambda figure: figure.period_end or "")

    def _name(self) -> str:
        return f"{self.label}, {self.period}"

    def _title(self) -> str:
        return f"{self._name()}: {count(len(self), 'period')} {self._source()}"

    def _table(self, limit: int | None) -> FigureTable:
        """A notebook shows the latest periods."""
        first = self._rows[-limit].period_end or "" if limit and len(self) > limit else ""
        lines = [
            LabelledFigures(
                figure._when(), [figure], texts=[figure.period_end or ""] if self._is_named else []
            )
            for figure in self._with_gaps()
            if (figure.period_end or "") >= first
        ]
        headings = ["Period", "Period end"] if self._is_named else ["Period"]
        # The notes give the reasons, a run of periods at a time. Facts are shown in full, as tagged.
        return FigureTable(
            [FigureColumn(self.label)],
            lines,
            headings,
            by_line=True,
            with_reasons=False,
            scaled=not self.concept,
        )

    @property
    def _is_named(self) -> bool:
        return any(figure.period_name for figure in self)


def predating(points: Sequence[tuple[Figure, int, bool]]) -> list[str]:
    """A note on what no file has repeated since a restatement. Each point has its file's order."""
    restating = next((order for _, order, is_restated in points if is_restated), None)
    older = [figure for figure, order, _ in points if restating is not None and order < restating]
    if not older:
        return []
    return [f"Figures up to {older[-1].period_end} predate that restatement, so they may not compare."]
