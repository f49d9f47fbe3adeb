"""The storage interface over a bucket, with local copies of the blobs that were used lately."""

import hashlib
import io
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, cast

from kit.errors import InputError, NotAllowedError
from kit.store.bucket.address import Address
from kit.store.cache import Cache
from kit.store.storage import StoredObject, disk_errors, move, scratch_file

if TYPE_CHECKING:
    from kit.store.bucket.objects import Objects

SIZES_IN_MEMORY = 200_000
# A larger object is read in ranges, so that it neither empties the cache nor delays the first byte.
MAX_COPY_BYTES = 256_000_000
NO_REMOVAL = (
    "Nothing is removed from a bucket, since a writer on another machine may be about to list the same file. "
    "To slim one, copy the tickers that you want to a new prefix with `kit store copy`."
)


class Bucket:
    """Nothing is ever removed from it, so an object that was seen once is known to exist."""

    remote = True

    def __init__(self, address: Address, cache: Cache) -> None:
        try:
            from kit.store.bucket.objects import Objects
        except ImportError:
            raise InputError('A bucket needs obstore. In your clone, run `pip install ".[team]"`.') from None
        self.address = address
        self.objects = Objects(address)
        self._cache = cache
        self._max_copy = min(MAX_COPY_BYTES, (cache.limit or 0) // 4)
        self._sizes: dict[str, int] = {}
        self._sound_copies: dict[str, tuple[int, int]] = {}

    def __str__(self) -> str:
        return str(self.address)

    def read(self, key: str) -> bytes | None:
        found = self.objects.read(key)
        return found[0] if found else None

    def write(self, key: str, data: bytes) -> None:
        self.objects.write(key, data, len(data))
        self._seen(key, len(data))

    def create(self, key: str, data: bytes) -> bool:
        return self.objects.replace(key, None, data)

    def move_in(self, key: str, file: Path) -> None:
        size = file.stat().st_size
        self.objects.write(key, file, size)
        self._seen(key, size)
        if size <= self._max_copy:
            with suppress(OSError):
                self._keep(key, file, size)

    def size(self, key: str) -> int | None:
        if (size := self._sizes.get(key)) is None and (size := self.objects.size(key)) is not None:
            self._seen(key, size)
        return size

    def open(self, key: str) -> BinaryIO | None:
        if copy := self._open_copy(key):
            return copy
        size = self._sizes.get(key, 0)
        if size <= self._max_copy:
            if not (found := self.objects.stream(key)):
                return None
            size, chunks = found
            self._seen(key, size)
            if size <= self._max_copy:
                with suppress(OSError):
                    self._download(key, chunks)
        # The copy may be too large, gone again already, or have met a full disk.
        return self._open_copy(key) or cast(BinaryIO, _Ranges(self.objects, key, size))

    def local_file(self, key: str) -> Path | None:
        path = self._cache.folder / key
        if not self._has_sound_copy(key):
            if not (found := self.objects.stream(key)):
                return None
            with disk_errors(f"write {path}"):
                self._download(key, found[1])
        return path

    def drop_copy(self, key: str) -> bool:
        self._sizes.pop(key, None)
        with suppress(OSError):
            (self._cache.folder / key).unlink()
            return True
        return False

    def signed_urls(self, keys: Sequence[str], seconds: int) -> Sequence[str] | None:
        return self.objects.sign(keys, seconds)

    def names(self, folder: str) -> list[str]:
        return sorted(name for name in self.objects.children(folder) if not name.startswith("."))

    def entries(self, folder: str) -> list[StoredObject]:
        return self.objects.entries(folder)

    def delete(self, key: str) -> None:
        raise NotAllowedError(NO_REMOVAL)

    def delete_folder(self, folder: str) -> None:
        raise NotAllowedError(NO_REMOVAL)

    def _seen(self, key: str, size: int) -> None:
        if len(self._sizes) >= SIZES_IN_MEMORY:
            self._sizes.clear()
            self._sound_copies.clear()
        self._sizes[key] = size

    def _open_copy(self, key: str) -> BinaryIO | None:
        with suppress(OSError):
            if self._has_sound_copy(key):
                return (self._cache.folder / key).open("rb")
        return None

    def _has_sound_copy(self, key: str) -> bool:
        """A key ends in its blob's hash. A copy is hashed again whenever its size or time has changed."""
        path = self._cache.folder / key
        with suppress(OSError):
            if self._sound_copies.get(key) != _stamp(path):
                with path.open("rb") as copy:
                    if not key.endswith(hashlib.file_digest(copy, "sha256").hexdigest()):
                        return False
            self._cache.used(path)
            self._sound_copies[key] = _stamp(path)
            return True
        return False

    def _download(self, key: str, chunks: Iterator[memoryview]) -> None:
        with scratch_file(self._cache.scratch) as temporary:
            with temporary.open("wb") as file:
                size = sum(map(file.write, chunks))
            self._keep(key, temporary, size)

    def _keep(self, key: str, file: Path, size: int) -> None:
        move(file, self._cache.folder / key)
        self._cache.added(self._cache.folder / key, size)


def _stamp(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_size, status.st_mtime_ns


class _Ranges(io.RawIOBase):
    """An object as a file. Each read is one request."""

    def __init__(self, objects: "Objects", key: str, size: int) -> None:
        self._objects, self._key, self._size = objects, key, size
        self._position = 0

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = (0, self._position, self._size)[whence] + offset
        return self._position

    def read(self, size: int = -1) -> bytes:
        start = self._position
        end = self._size if size < 0 else min(self._size, start + size)
        if end <= start:
            return b""
        self._position = end
        return self._objects.read_range(self._key, start, end)
