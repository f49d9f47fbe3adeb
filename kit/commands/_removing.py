"""Showing what `kit store remove` or `clean` would take, asking, and taking it."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from contextlib import redirect_stdout, suppress
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from kit.commands._citers import citers
from kit.commands._session import tell
from kit.display import Result, Rows, byte_size, count, dtypes
from kit.errors import InputError, NotAllowedError, NotFoundError, nearest
from kit.progress import in_kernel, progress_bar

if TYPE_CHECKING:
    from kit.store.cleanup import Held
    from kit.store.store import Store


class Contents(Rows["Held"]):
    columns = dtypes("server ticker version current files size", current="bool", files="int64", size="int64")

    def __init__(self, title: str, versions: Sequence[Held], notes: Sequence[str], **figures: object) -> None:
        super().__init__(versions)
        self.title = title
        self.notes = notes
        self.figures = figures

    def to_json(self) -> Any:
        return {**self.figures, "versions": [asdict(held) for held in self], "notes": self.notes}

    def _title(self) -> str:
        return self.title

    def _cells(self, rows: Sequence[Held]) -> list[dict[str, object]]:
        return [
            {**asdict(row), "current": "yes" if row.current else "", "size": byte_size(row.size)}
            for row in rows
        ]

    def _notes(self, limit: int | None) -> list[str]:
        return [*super()._notes(limit), *self.notes]


def of_ticker(held: Sequence[Held], ticker: str, version: str | None) -> list[Held]:
    from kit.store.names import clean_ticker

    ticker = clean_ticker(ticker)
    every = [row for row in held if row.ticker == ticker]
    if not every:
        raise NotFoundError(f"The store has no {ticker}. {nearest(ticker, {row.ticker for row in held})}")
    if len(servers := sorted({row.server for row in every})) > 1:
        raise InputError(f"The store has {ticker} from {' and '.join(servers)}. Choose one with --server.")
    chosen = [row for row in every if version in (None, row.version)]
    if not chosen:
        known = nearest(version or "", [row.version for row in every])
        raise NotFoundError(f"The store has no version {version!r} of {ticker}. {known}")
    if version and chosen[0].current and len(every) > 1:
        raise InputError(
            f"{version} is the current version of {ticker}. Remove older ones, or the whole ticker."
        )
    return chosen


def carry_out(opened: Store, versions: list[Held], notes: list[str], *, yes: bool, dry_run: bool) -> Result:
    from kit.store import cleanup

    with progress_bar("Measuring the store"):
        waste = cleanup.Survey(opened).waste(versions)
        notes = [*notes, *citers(opened, waste.lost)]
    if not (versions or waste.blobs or waste.leftovers or waste.lists):
        return Contents("There is nothing to remove.", [], notes, removed=False, freed=0)
    what = (
        f"{count(len(versions), 'version')}, {count(len(waste.blobs), 'file')} "
        f"and {count(len(waste.leftovers), 'cache or scratch file')}"
    )
    plan = Contents(
        f"This would remove {what}, and free {byte_size(waste.size)}",
        versions,
        notes,
        removed=False,
        freed=waste.size,
    )
    if dry_run:
        return plan
    if not yes:
        _ask(plan)
    with progress_bar("Removing"):
        freed = cleanup.remove(opened, versions)
    return Contents(
        f"Removed {what}, and freed {byte_size(freed)}", versions, notes, removed=True, freed=freed
    )


def _ask(plan: Result) -> None:
    tell(str(plan))
    answer = ""
    if in_kernel() or sys.stdin.isatty():
        # A kernel without a keyboard, as under nbconvert, raises NotImplementedError.
        with suppress(EOFError, NotImplementedError), redirect_stdout(sys.stderr):
            answer = input("Remove? [y/N] ")
    if answer.strip().lower() not in ("y", "yes"):
        raise NotAllowedError("Nothing was removed. To remove it, answer yes, or add --yes.")
