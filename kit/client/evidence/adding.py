"""What adding files means for a ticker that the lock file pins."""

from collections.abc import Mapping
from typing import Any

from kit.store import intake


class AddedUnderPin(intake.Added):
    def __init__(self, added: intake.Added, pinned: str) -> None:
        super().__init__(added.ticker, added.version, added)
        self.pinned = pinned

    def to_json(self) -> Any:
        return {**super().to_json(), "pinned": self.pinned}

    def _notes(self, limit: int | None) -> list[str]:
        held = (
            f"The lock file still pins {self.ticker} at {self.pinned}, so searches do not see this version. "
            f"To move to it, run `kit pin {self.ticker}`."
        )
        return [held, *super()._notes(limit)]


def with_pin(added: intake.Added, pins: Mapping[str, str]) -> intake.Added:
    """`added`, which says so if the lock file keeps its ticker at another version."""
    pinned = pins.get(added.ticker)
    return AddedUnderPin(added, pinned) if pinned and pinned != added.version else added
