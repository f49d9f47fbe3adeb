"""A search's matches, kept in a temporary file once they are many."""

import tempfile
import threading
import weakref
import zlib
from collections.abc import Callable, Sequence
from functools import cache

from pydantic import TypeAdapter

from kit.analysis.long_rows import RowsOnDemand
from kit.client.evidence.matches import Match
from kit.store.storage import disk_errors

# A search with no more matches than this keeps them in memory.
BATCH = 200
SHARED_BYTES = 64_000_000


class _MatchFile:
    """Searches share one, since a file for each of 500 tickers would be too many to keep open."""

    def __init__(self) -> None:
        with disk_errors("make a temporary file for the matches"):
            self._file = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._lock = threading.Lock()
        self.size = 0

    def put(self, matches: list[Match]) -> Callable[[], list[Match]]:
        """Returns a function that reads them back."""
        data = zlib.compress(_adapter().dump_json(matches), 1)
        with self._lock, disk_errors("write the matches to a temporary file"):
            start, size = self._file.seek(self.size), self._file.write(data)
            self.size += size

        def read() -> list[Match]:
            with self._lock:
                self._file.seek(start)
                return _adapter().validate_json(zlib.decompress(self._file.read(size)))

        return read


_in_use: weakref.WeakSet[_MatchFile] = weakref.WeakSet()


@cache
def _adapter() -> TypeAdapter[list[Match]]:
    return TypeAdapter(list[Match])


class MatchCollector:
    def __init__(self) -> None:
        self.count = 0
        self._batches: list[Callable[[], list[Match]]] = []
        self._last: list[Match] = []

    def add(self, matches: Sequence[Match]) -> None:
        self.count += len(matches)
        self._last += matches
        while len(self._last) > BATCH:
            self._put_away()

    def matches(self) -> Sequence[Match]:
        if not self._batches:
            return self._last
        sizes = [*[BATCH] * len(self._batches), len(self._last)]
        self._put_away()
        return RowsOnDemand(sizes, lambda number: self._batches[number]().__getitem__)

    def _put_away(self) -> None:
        file = next((file for file in _in_use if file.size < SHARED_BYTES), None) or _MatchFile()
        _in_use.add(file)
        self._batches.append(file.put(self._last[:BATCH]))
        del self._last[:BATCH]
