"""Giving checked bytes their final names, in batches: a hop to a thread and a flush cost less when shared."""

import asyncio
import os
import shutil
import uuid
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from kit.evidence.storage import disk_errors

# Each file of a batch is open at once, and macOS allows a process 256.
BATCH_FILES = 32


@dataclass(slots=True)
class _Arrival:
    content: bytes | bytearray | Path
    desk: Path
    name: Callable[[Path], None]
    action: str
    landed: asyncio.Future[None]
    error: Exception | None = None

    @contextmanager
    def step(self) -> Iterator[None]:
        try:
            with disk_errors(self.action):
                yield
        except Exception as error:
            self.error = error


class Landing:
    def __init__(self) -> None:
        self._waiting: list[_Arrival] = []
        self._working: asyncio.Task[None] | None = None

    async def land(
        self, content: bytes | bytearray | Path, desk: Path, name: Callable[[Path], None], action: str
    ) -> None:
        """Write or copy `content` to a file in `desk`, flush it to the disk, and pass it to `name`."""
        arrival = _Arrival(content, desk, name, action, asyncio.get_running_loop().create_future())
        self._waiting.append(arrival)
        if self._working is None or self._working.done():
            self._working = asyncio.create_task(self._work())
        await arrival.landed

    async def _work(self) -> None:
        while self._waiting:
            batch = [arrival for arrival in self._waiting[:BATCH_FILES] if not arrival.landed.done()]
            del self._waiting[:BATCH_FILES]
            await asyncio.to_thread(_land, batch)
            for arrival in batch:
                if arrival.landed.done():
                    continue
                if arrival.error:
                    arrival.landed.set_exception(arrival.error)
                else:
                    arrival.landed.set_result(None)


def _land(batch: list[_Arrival]) -> None:
    stem = uuid.uuid4().hex[:12]
    paths = [arrival.desk / f"{stem}{number}" for number, arrival in enumerate(batch)]
    with suppress(OSError), ExitStack() as opened:
        written: list[tuple[_Arrival, BinaryIO]] = []
        for arrival, path in zip(batch, paths, strict=True):
            with arrival.step():
                if isinstance(arrival.content, Path):
                    shutil.copyfile(arrival.content, path)
                    file = opened.enter_context(path.open("ab", buffering=0))
                else:
                    file = opened.enter_context(path.open("wb", buffering=0))
                    rest = memoryview(arrival.content)
                    while rest:
                        rest = rest[file.write(rest) :]
                written.append((arrival, file))
        for arrival, stream in written:
            with arrival.step():
                os.fsync(stream.fileno())
    for arrival, path in zip(batch, paths, strict=True):
        if not arrival.error:
            with arrival.step():
                arrival.name(path)
        if arrival.error:
            with suppress(OSError):
                path.unlink()
