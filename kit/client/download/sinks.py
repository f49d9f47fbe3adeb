"""Where a file's bytes gather until their hash is known: in memory, or in a file that outlives a kill."""

import asyncio
import hashlib
import os
import shutil
import struct
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from kit.client.download.landing import BLOCK_BYTES, scratch_name
from kit.display import byte_size
from kit.errors import StoreError
from kit.store.file import File
from kit.store.scratch import try_lock
from kit.store.storage import disk_errors

BUFFER_BYTES = 1 << 18
FLUSH_BYTES = 16 << 20
USUAL_PIECES, SMALLEST_PIECE, LARGEST_PIECE = 16, 1 << 20, 4 << 20
_COUNT = struct.Struct("<Q")


class Memory:
    def __init__(self, file: File) -> None:
        self.pieces = [range(file.size)]
        self.data = bytearray()

    def missing(self, piece: range) -> range:
        """The end of `piece` that is yet to come."""
        return piece[len(self.data) :]

    def write(self, offset: int, data: bytes) -> None:
        self.data[offset : offset + len(data)] = data

    def clear(self) -> None:
        self.data.clear()

    async def sha256(self) -> str:
        return hashlib.sha256(self.data).hexdigest()


class _Follower:
    """Reads a growing file in order, to hash it and perhaps to copy it, so little is left for the end."""

    def __init__(self, source: Path, size: int, copy_to: Path | None) -> None:
        self.digest = hashlib.sha256()
        self.copy = copy_to and scratch_name(copy_to)
        self.reached = 0
        self.busy: asyncio.Task[None] | None = None
        self._source = source
        self._size = size
        self._flushed = 0

    def advance(self, stop: int) -> None:
        if stop > self.reached:
            self.busy = asyncio.create_task(asyncio.to_thread(self._read, range(self.reached, stop)))
            self.reached = stop

    def _read(self, stretch: range) -> None:
        try:
            with self._source.open("rb", buffering=0) as file:
                file.seek(stretch.start)
                for at in stretch[::BLOCK_BYTES]:
                    block = file.read(min(BLOCK_BYTES, stretch.stop - at))
                    self.digest.update(block)
                    self._append(block)
        except OSError:
            # This leaves the digest wrong, and so is caught as a mismatch.
            self.digest.update(b"unread")

    def _append(self, block: bytes) -> None:
        if not (copy := self.copy):
            return
        try:
            with copy.open("ab") as file:
                file.write(block)
                if file.tell() >= min(self._flushed + FLUSH_BYTES, self._size):
                    self._flushed = file.tell()
                    _flush_and_forget(file)
        except OSError:
            # The store still gets the file, and the plain copy that follows reports the cause.
            self.drop_copy()

    def drop_copy(self) -> None:
        copy, self.copy = self.copy, None
        if copy:
            with suppress(OSError):
                copy.unlink()


class Partial:
    """The file's bytes, followed by a count of those that each piece has received.

    A count is written after its bytes, so a kill loses nothing that it claims. A power cut might, and then
    the hash fails and the file starts again.
    """

    def __init__(self, file: File, scratch: Path, scratch_dir: Path, copy_to: Path | None) -> None:
        _check_room(file, scratch)
        self._size = file.size
        self._step = min(max(file.size // USUAL_PIECES + 1, SMALLEST_PIECE), LARGEST_PIECE)
        self.pieces = [range(at, min(at + self._step, file.size)) for at in range(0, file.size, self._step)]
        self._action = f"write {file.path} to {scratch}"
        with disk_errors(self._action):
            # Where another process has the same file in hand, this one keeps to its own scratch_dir.
            self._lock = try_lock(scratch / f"{file.sha256[:3]}.lock")
            self.path = (scratch if self._lock else scratch_dir) / f"{file.sha256}.part"
            self.path.touch()
            self._file = self.path.open("r+b", buffering=0)
            self._file.seek(file.size)
            tail = self._file.read(_COUNT.size * len(self.pieces))
        counts = _COUNT.iter_unpack(tail.ljust(_COUNT.size * len(self.pieces), b"\0"))
        self._received = [min(count, len(piece)) for (count,), piece in zip(counts, self.pieces, strict=True)]
        self._copy_to = copy_to
        self._follower = _Follower(self.path, file.size, copy_to)

    def missing(self, piece: range) -> range:
        return piece[self._received[piece.start // self._step] :]

    def write(self, offset: int, data: bytes) -> None:
        end = offset + len(data)
        self._put(offset, data)
        for index in range(offset // self._step, (end - 1) // self._step + 1):
            piece = self.pieces[index]
            self._received[index] = max(self._received[index], min(end, piece.stop) - piece.start)
            self._put(self._size + index * _COUNT.size, _COUNT.pack(self._received[index]))
        if self._follower.busy is None or self._follower.busy.done():
            self._follow()

    def _put(self, offset: int, data: bytes) -> None:
        with disk_errors(self._action):
            self._file.seek(offset)
            rest = memoryview(data)
            while rest:
                rest = rest[self._file.write(rest) :]

    def clear(self) -> None:
        self._received = [0] * len(self.pieces)
        with disk_errors(self._action):
            self._file.truncate(0)
        # The old one's thread may still be at work, so the new one shares nothing with it.
        self._follower.drop_copy()
        self._follower = _Follower(self.path, self._size, self._copy_to)

    def _follow(self) -> None:
        """Hand over the finished pieces that come next."""
        stop = self._follower.reached
        while stop < self._size and not self.missing(piece := self.pieces[stop // self._step]):
            stop = piece.stop
        self._follower.advance(stop)

    async def sha256(self) -> str:
        with disk_errors(self._action):
            await asyncio.gather(asyncio.to_thread(os.fsync, self._file.fileno()), self._catch_up())
        return self._follower.digest.hexdigest()

    async def _catch_up(self) -> None:
        if self._follower.busy:
            await self._follower.busy
        self._follow()
        if self._follower.busy:
            await self._follower.busy

    def finish(self) -> Path:
        """The file, without its counts."""
        with disk_errors(self._action), self._file:
            self._file.truncate(self._size)
        return self.path

    def take_copy(self) -> Path | None:
        """The second copy, which holds the very bytes that were hashed."""
        copy, self._follower.copy = self._follower.copy, None
        return copy

    def close(self) -> None:
        self._follower.drop_copy()
        self._file.close()
        if not any(self._received):
            with suppress(OSError):
                self.path.unlink()
        if self._lock:
            self._lock.release()


Sink = Memory | Partial
"""Its `pieces` are stretches of the file that can be fetched side by side."""


def _flush_and_forget(file: BinaryIO) -> None:
    """The system can then use the same memory for the next part, which is quicker than finding more."""
    file.flush()
    os.fsync(file.fileno())
    if hasattr(os, "posix_fadvise"):
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def _check_room(file: File, scratch: Path) -> None:
    """Refuse at once a file that cannot fit, unless part of it is already here."""
    with suppress(OSError):
        free = shutil.disk_usage(scratch).free
        if file.size > free and not (scratch / f"{file.sha256}.part").exists():
            raise StoreError(
                f"{file.path} needs {byte_size(file.size)}, and the store's disk has {byte_size(free)} free. "
                "Free some space (see `kit store`), or move the store with KIT_HOME."
            )
