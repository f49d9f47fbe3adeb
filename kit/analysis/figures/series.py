"""One figure over time: one kind of period, one unit, one value for each period."""

from collections.abc import Iterable, Sequence
from typing import Any, ClassVar, TypeVar

from kit.analysis.figures.figure import Figure
from kit.analysis.figures.results import PinnedRows, amount
from kit.display import count, dtypes
from kit.errors import NotFoundError
from kit.wire.evidence import Skipped

Point = TypeVar("Point", bound=Figure)
LEVEL_LABELS = 6


class Series(PinnedRows[Point]):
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
        """Draw it with pandas and matplotlib. The options are those of `DataFrame.plot`."""
        from importlib.util import find_spec

        if not find_spec("matplotlib"):
            raise NotFoundError("Plotting needs matplotlib. Install it with `pip install matplotlib`.")
        from matplotlib.ticker import EngFormatter

        frame = self.to_dataframe().assign(period_end=[str(fact.period_end) for fact in self])
        title = self._name().replace("$", r"\$")
        usual = {"kind": "bar", "legend": False, "title": title, "xlabel": "Period end", "ylabel": self.unit}
        tilt = 45 if len(self) > LEVEL_LABELS else 0
        axes = frame.plot(x="period_end", y="value", **{**usual, "rot": tilt, **options})
        if frame["value"].abs().max() >= 10_000 and options.get("kind") != "barh":
            engineering = EngFormatter(sep="")
            axes.yaxis.set_major_formatter(lambda value, _: engineering(value).replace("G", "B"))
        return axes

    def _name(self) -> str:
        return f"{self.label}, {self.period}"

    def _title(self) -> str:
        return f"{self._name()}: {count(len(self), 'period')} {self._source()}"

    def _cells(self, rows: Sequence[Point]) -> list[dict[str, object]]:
        return [
            {
                "period": figure._when(),
                "end": figure.period_end,
                "value": amount(f"{figure}"),
                "source": ", ".join(dict.fromkeys(source.path for source in figure.sources)),
            }
            for figure in rows
        ]


def predating(points: Sequence[tuple[Figure, int, bool]]) -> list[str]:
    """A note on what no file has repeated since a restatement. Each point has its file's order."""
    restating = next((order for _, order, is_restated in points if is_restated), None)
    older = [figure for figure, order, _ in points if restating is not None and order < restating]
    if not older:
        return []
    return [f"Figures up to {older[-1].period_end} predate that restatement, so they may not compare."]
