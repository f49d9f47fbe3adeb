"""The paths that `add` is given, and what adding means for a ticker that the lock file pins."""

import os
from collections.abc import Iterable, Mapping
from io import IOBase
from typing import Any

from kit.errors import InputError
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


def listed_paths(given: Iterable[object]) -> list[str | os.PathLike[str]]:
    """Paths may come one by one, or in a list or a folder's `glob`."""
    paths: list[str | os.PathLike[str]] = []
    for entry in given:
        if isinstance(entry, str | os.PathLike):
            paths.append(entry)
        elif isinstance(entry, Iterable) and not isinstance(entry, bytes | IOBase):
            paths += listed_paths(entry)
        else:
            raise InputError(f"add takes paths, not {type(entry).__name__}. Name a file or a folder.")
    return paths
