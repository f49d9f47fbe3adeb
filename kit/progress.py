"""One progress bar, on standard error, for notebooks, terminals and logs."""

from __future__ import annotations

import sys
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, NoReturn

from kit.terminal import printable

if TYPE_CHECKING:
    from tqdm import tqdm

# Quick work shows no bar, which also keeps a notebook's saved output the same from run to run.
QUIET_SECONDS = 2.0
LOG_SECONDS = 10.0

open_panel: Callable[[], AbstractContextManager[Callable[[object], None]]] | None = None
"""In a notebook, gives a function that shows a result in place of the last one, until the block ends."""


class _LogLines:
    """Turns each redraw into a line, since a log file has no cursor to move."""

    def write(self, text: str) -> None:
        if line := text.strip():
            print(line, file=sys.stderr, flush=True)


def progress_bar(description: str, *, total: float | None = None, unit: str = "it") -> tqdm[NoReturn]:
    """A tqdm bar, to use in a `with` block. Pass `unit="B"` for bytes."""
    from tqdm import tqdm

    redraws = sys.stderr.isatty() or "ipykernel" in sys.modules
    return tqdm(
        desc=printable(description),
        total=total,
        unit=unit,
        unit_scale=unit == "B",
        leave=False,
        miniters=0,
        file=sys.stderr if redraws else _LogLines(),
        ascii=None if redraws else True,
        delay=QUIET_SECONDS if redraws else LOG_SECONDS,
        mininterval=0.2 if redraws else LOG_SECONDS,
    )
