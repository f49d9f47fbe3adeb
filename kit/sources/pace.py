"""A limit on the rate of requests that every process on one store shares."""

import asyncio
import time
from pathlib import Path

from filelock import FileLock

from kit.net.retry import LONGEST_PAUSE_SECONDS
from kit.store.storage import disk_errors


class Pace:
    """`file` holds the time before which nobody may send."""

    def __init__(self, file: Path, interval: float) -> None:
        self._file = file
        self._interval = interval
        self._queue = asyncio.Lock()

    async def turn(self) -> None:
        # A turn is taken when it is used. Turns booked ahead would bunch up whenever a process ran late.
        async with self._queue:
            while wait := self._close_for(self._interval, only_if_open=True):
                await asyncio.sleep(wait)

    def pause(self, seconds: float) -> None:
        self._close_for(seconds, only_if_open=False)

    def _close_for(self, seconds: float, *, only_if_open: bool) -> float:
        """Returns how long it was still closed for."""
        with disk_errors(f"write {self._file}"), FileLock(f"{self._file}.lock").acquire(poll_interval=0.002):
            now = time.time()
            try:
                wait = max(float(self._file.read_bytes()) - now, 0)
            except (FileNotFoundError, ValueError):
                wait = 0
            if wait > LONGEST_PAUSE_SECONDS:  # The clock was put back.
                wait = 0
            if not (only_if_open and wait):
                self._file.write_bytes(repr(now + max(seconds, wait)).encode())
            return wait
