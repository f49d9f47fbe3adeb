"""The folder of things that can be made again, kept under a size where one is set."""

import os
import threading
import time
from contextlib import suppress
from pathlib import Path

import stringzilla

from kit.errors import StoreError
from kit.store.storage import write_atomically

# A trim has to look at every file, so it makes room for many more.
TRIM_TO = 0.8
RECOUNT_AFTER = 0.1
CHECKSUM_BYTES = 8
BUCKET_PREFIX = "bucket-"


class Cache:
    """Anyone may delete any of it at any time. The files used longest ago go first."""

    def __init__(self, folder: Path, scratch: Path, limit: int | None = None) -> None:
        self.folder = folder
        self.scratch = scratch
        self.limit = limit
        self._room = 0.0
        self._lock = threading.Lock()

    def read(self, path: Path) -> bytes | None:
        """What `write` put at `path`. None if it is missing, damaged, or was written under another name."""
        if (data := self._checked(path)) is not None:
            self.used(path)
        return data

    def damaged(self) -> list[Path]:
        """The files that `read` would refuse. A bucket's blobs, and other caches, have their own checks."""
        own = [
            f for f in self.folder.glob("*/") if f.name != "blobs" and not f.name.startswith(BUCKET_PREFIX)
        ]
        files = (path for folder in own for path in folder.rglob("[!.]*"))
        return sorted(path for path in files if self._checked(path) is None and path.is_file())

    def _checked(self, path: Path) -> bytes | None:
        with suppress(OSError), path.open("rb", buffering=0) as file:
            checksum, data = file.read(CHECKSUM_BYTES), file.readall()
            if checksum == self._checksum(path, data):
                return data
        return None

    def write(self, path: Path, data: bytes) -> None:
        # A full or read-only disk costs only speed here.
        with suppress(StoreError):
            write_atomically(path, self._checksum(path, data) + data, scratch=self.scratch, durable=False)
            self.added(path, len(data))

    def _checksum(self, path: Path, data: bytes) -> bytes:
        # Only the name inside the cache counts, so that a store can move.
        name = "/".join(path.parts[len(self.folder.parts) :])
        return int(stringzilla.hash(data, stringzilla.hash(name))).to_bytes(CHECKSUM_BYTES)

    def used(self, path: Path) -> None:
        if self.limit is not None:
            # This clock is finer than the file system's, so any later write changes the file's time.
            now = time.time_ns()
            with suppress(OSError):
                os.utime(path, ns=(now, now))

    def added(self, path: Path, size: int) -> None:
        """Make room for a new file, which itself stays for now."""
        if self.limit is None:
            return
        with self._lock:
            self._room -= size
            if self._room < 0:
                # Other processes may be filling the same folder, so it is counted again before it seems full.
                self._room = min(self.limit - self._trim(self.limit, str(path)), self.limit * RECOUNT_AFTER)

    def _trim(self, limit: int, keep: str) -> int:
        files = []
        for folder, _, names in os.walk(self.folder):
            for name in names:
                path = f"{folder}{os.sep}{name}"
                with suppress(OSError):
                    status = os.stat(path)  # noqa: PTH116
                    files.append((status.st_mtime_ns, status.st_size, path))
        total = sum(size for _, size, _ in files)
        if total > limit * (1 - RECOUNT_AFTER):
            for _, size, path in sorted(files):
                if total <= limit * TRIM_TO:
                    break
                if path != keep:
                    with suppress(OSError):
                        Path(path).unlink()
                        total -= size
        return total
