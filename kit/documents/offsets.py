"""A compact map from the positions in a derived sequence to the ranges that they came from."""

from __future__ import annotations

from array import array
from bisect import bisect_left, bisect_right
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from numpy.typing import NDArray

# Array work is done this many characters at a time, to bound memory and stay in the processor's cache.
CHUNK = 1 << 16

offsets = partial(array, "I")


@dataclass(slots=True)
class OffsetMap:
    """Runs of positions. Those from `firsts[i]` on came from `origins[i]` on, `widths[i]` units each."""

    firsts: array[int] = field(default_factory=offsets)
    origins: array[int] = field(default_factory=offsets)
    widths: array[int] = field(default_factory=offsets)
    length: int = 0

    def start(self, position: int) -> int:
        """Where the source of `position` starts."""
        run = bisect_right(self.firsts, position) - 1
        return self.origins[run] + (position - self.firsts[run]) * self.widths[run]

    def end(self, position: int) -> int:
        """Where the source of `position` ends."""
        run = bisect_right(self.firsts, position) - 1
        return self.origins[run] + (position + 1 - self.firsts[run]) * self.widths[run]

    def starting_before(self, origin: int) -> int:
        """How many positions have a source that starts before `origin`."""
        run = bisect_left(self.origins, origin) - 1
        if run < 0:
            return 0
        run_end = self.firsts[run + 1] if run + 1 < len(self.firsts) else self.length
        return min(self.firsts[run] - (self.origins[run] - origin) // self.widths[run], run_end)

    def ending_by(self, origin: int) -> int:
        """How many positions have a source that ends at or before `origin`."""
        count = self.starting_before(origin)
        while count and self.end(count - 1) > origin:
            count -= 1
        return count

    def add_run(self, count: int, origin: int, width: int = 1) -> None:
        """Append `count` positions, whose sources lie side by side from `origin`."""
        self.firsts.append(self.length)
        self.origins.append(origin)
        self.widths.append(width)
        self.length += count

    def add_each(self, origins: NDArray[Any], widths: NDArray[Any]) -> None:
        """Append one position for each origin and width."""
        import numpy as np

        opens_run = np.ones(len(origins), bool)
        opens_run[1:] = (origins[1:] != origins[:-1] + widths[:-1]) | (widths[1:] != widths[:-1])
        at = np.flatnonzero(opens_run)
        self.add_runs(at, origins[at], widths[at], len(origins))

    def add_runs(self, firsts: NDArray[Any], origins: NDArray[Any], widths: NDArray[Any], count: int) -> None:
        """Append `count` positions, in runs that open at `firsts` among them."""
        self.firsts.frombytes((firsts + self.length).astype("I").tobytes())
        self.origins.frombytes(origins.astype("I").tobytes())
        self.widths.frombytes(widths.astype("I").tobytes())
        self.length += count


def code_points(text: str) -> NDArray[Any]:
    """The characters of `text` as an array of numbers."""
    import numpy as np

    if text.isascii():
        return np.frombuffer(text.encode("ascii"), np.uint8)
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")
