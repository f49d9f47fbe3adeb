"""What the results about figures share: a pinned source, and a list of what could not be read."""

from collections.abc import Iterable, Sequence
from copy import copy
from typing import Any, Self

from markupsafe import Markup

from kit.display import RichCell, Row, Rows, skipped_notes
from kit.store.inventory import Inventory
from kit.wire.evidence import Skipped


def amount(written: str) -> RichCell:
    """A formatted number, set to the right of its cell."""
    return RichCell(
        Markup('<div style="text-align:right;white-space:nowrap">{}</div>').format(written), written
    )


class Figures(Rows[Row]):
    """`skipped` names each file, or part of one, that could not be read."""

    def __init__(self, rows: Iterable[Row], inventory: Inventory, skipped: Sequence[Skipped]) -> None:
        super().__init__(rows)
        self.inventory = inventory
        self.ticker, self.version = inventory.ticker, inventory.version
        self.skipped = list(skipped)
        self.remarks: Sequence[str] = ()

    @property
    def complete(self) -> bool:
        return not self.skipped

    def only(self, rows: Iterable[Row]) -> Self:
        """This result with just `rows`. It still says what was not read."""
        fewer = copy(self)
        fewer._rows = list(rows)
        return fewer

    def _json(self, **body: Any) -> dict[str, Any]:
        skipped = [entry.model_dump() for entry in self.skipped]
        state = {"skipped": skipped, "complete": self.complete, "notes": list(self.remarks)}
        return {"version": self.version, **body, **state}

    def _source(self) -> str:
        return f"in {self.inventory}" + ("" if self.complete else " (incomplete)")

    def _notes(self, limit: int | None) -> list[str]:
        unread = [f"Not read: {entry.path}. {entry.reason}" for entry in self.skipped]
        return [*skipped_notes(unread, limit, "more", "more"), *self.remarks, *super()._notes(limit)]
