"""What the results about figures share: a pinned source, and a list of what could not be read."""

from collections.abc import Iterable

from markupsafe import Markup

from kit.analysis.partial import PartialRows
from kit.display import RichCell, Row
from kit.wire.evidence import Skipped


def amount(written: str) -> RichCell:
    """A formatted number, set to the right of its cell."""
    return RichCell(
        Markup('<div style="text-align:right;white-space:nowrap">{}</div>').format(written), written
    )


class PinnedRows(PartialRows[Row]):
    """`skipped` names each file, or part of one, that could not be read."""

    _skipped_noun = "gap"

    def __init__(self, rows: Iterable[Row], ticker: str, version: str, skipped: Iterable[Skipped]) -> None:
        super().__init__(rows, skipped=skipped)
        self.ticker, self.version = ticker, version

    def _source(self) -> str:
        return self._marked(f"in {self.ticker} at {self.version}")
