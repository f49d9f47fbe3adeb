"""Where a file's bytes gather until their hash is known: in memory, or in a file that outlives a kill."""

import asyncio
import hashlib
import os
import shutil
import struct
from contextlib import suppress
from pathlib import Path
from typing import Protocol

from kit.display import byte_size
from kit.errors import StoreError
from kit.evidence.storage import disk_errors
from kit.evidence.workers import try_lock
from kit.wire.evidence import File

BUFFER_BYTES = 1 << 18
_COUNT = struct.Struct("<Q")


class Sink(Protocol):
    pieces: list[range]
    """Stretches of the file that can be fetched side by side."""

    def missing(self, piece: range) -> range:
        """The end of `piece` that is yet to come."""

    def write(self, offset: int, data: bytes) -> None: ...

    def clear(self) -> None: ...

    async def sha256(self) -> str: ...


class Memory:
    def __init__(self, file: File) -> None:
        self.pieces = [range(file.size)]
        self.data = bytearray()

    def missing(self, piece: range) -> range:
        return piece[len(self.data) :]

    def write(self, offset: int, data: bytes) -> None:
        self.data[offset : offset + len(data)] = data

    def clear(self) -> None:
        self.data.clear()

    async def sha256(self) -> str:
        return hashlib.sha256(self.data).hexdigest()


class Partial:
    """The file's bytes, followed by a count of those that each piece has received.

    A count is written after its bytes, so a kill loses nothing that it claims. A power cut might, and then
    the hash fails and the file starts again.
    """

    def __init__(self, file: File, scratch: Path, desk: Path) -> None:
        _check_room(file, scratch)
        self._size = file.size
        self._step = min(max(file.size // 16 + 1, 1 << 20), 4 << 20)
        self.pieces = [range(at, min(at + self._step, file.size)) for at in range(0, file.size, self._step)]
        self._action = f"write {file.path} to {scratch}"
        with disk_errors(self._action):
            # Where another process has the same file in hand, this one keeps to its own desk.
            self._lock = try_lock(scratch / f"{file.sha256[:3]}.lock")
            self.path = (scratch if self._lock else desk) / f"{file.sha256}.part"
            self.path.touch()
            self._file = self.path.open("r+b", buffering=0)
            self._file.seek(file.size)
            tail = self._file.read(_COUNT.size * len(self.pieces))
        counts = _COUNT.iter_unpack(tail.ljust(_COUNT.size * len(self.pieces), b"\0"))
        self._received = [min(count, len(piece)) for (count,), piece in zip(counts, self.pieces, strict=True)]
        self._digest = hashlib.sha256()
        self._hashed = 0
        self._hashing: asyncio.Task[None] | None = None

    def missing(self, piece: range) -> range:
        return piece[self._received[piece.start // self._step] :]

    def write(self, offset: int, data: bytes) -> None:
        end = offset + len(data)
        self._put(offset, data)
        for index in range(offset // self._step, (end - 1) // self._step + 1):
            piece = self.pieces[index]
            self._received[index] = max(self._received[index], min(end, piece.stop) - piece.start)
            self._put(self._size + index * _COUNT.size, _COUNT.pack(self._received[index]))
        if self._hashing is None or self._hashing.done():
            self._hash_behind()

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
        self._digest, self._hashed, self._hashing = hashlib.sha256(), 0, None

    def _hash_behind(self) -> None:
        """Hash finished pieces while later ones arrive, so that little is left to do at the end."""
        start = self._hashed
        while self._hashed < self._size and not self.missing(
            piece := self.pieces[self._hashed // self._step]
        ):
            self._hashed = piece.stop
        if self._hashed > start:
            work = asyncio.to_thread(self._hash, self._digest, range(start, self._hashed))
            self._hashing = asyncio.create_task(work)

    def _hash(self, digest: "hashlib._Hash", stretch: range) -> None:
        # A failure here leaves the digest wrong, and so is caught as a mismatch.
        try:
            with self.path.open("rb", buffering=0) as file:
                file.seek(stretch.start)
                for at in stretch[:: 1 << 20]:
                    digest.update(file.read(min(1 << 20, stretch.stop - at)))
        except OSError:
            digest.update(b"unread")

    async def sha256(self) -> str:
        if self._hashing:
            await self._hashing
        self._hash_behind()
        with disk_errors(self._action):
            await asyncio.gather(
                asyncio.to_thread(os.fsync, self._file.fileno()), *filter(None, [self._hashing])
            )
        return self._digest.hexdigest()

    def finish(self) -> Path:
        """The file, without its counts."""
        with disk_errors(self._action), self._file:
            self._file.truncate(self._size)
        return self.path

    def close(self) -> None:
        self._file.close()
        if not any(self._received):
            with suppress(OSError):
                self.path.unlink()
        if self._lock:
            self._lock.release()


def _check_room(file: File, scratch: Path) -> None:
    """Refuse at once a file that cannot fit, unless part of it is already here."""
    with suppress(OSError):
        free = shutil.disk_usage(scratch).free
        if file.size > free and not (scratch / f"{file.sha256}.part").exists():
            raise StoreError(
                f"{file.path} needs {byte_size(file.size)}, and the store's disk has {byte_size(free)} free. "
                "Free some space (see `kit store`), or move the store with KIT_HOME."
            )
