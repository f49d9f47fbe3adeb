"""Where a store keeps its objects: the narrow interface, and the folder behind it."""

import os
import shutil
import stat
import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple, Protocol, TypeVar

from kit.errors import StoreError

T = TypeVar("T")
R = TypeVar("R")

REQUESTS_AT_ONCE = 16


class StoredObject(NamedTuple):
    key: str
    size: int
    modified: float


class Storage(Protocol):
    """Whole objects under slash-separated keys. A reader sees all of an object or none of it."""

    remote: bool
    """Any call may wait on the network."""

    def read(self, key: str) -> bytes | None: ...

    def write(self, key: str, data: bytes) -> None: ...

    def create(self, key: str, data: bytes) -> bool:
        """Write only if the key is free. Of several racing writers, exactly one gets True."""

    def move_in(self, key: str, file: Path) -> None:
        """Take over a finished file from the store's scratch folder."""

    def size(self, key: str) -> int | None:
        """None where there is no such object. It is cheap to ask again."""

    def open(self, key: str) -> BinaryIO | None:
        """For an object that is large and never changes."""

    def local_file(self, key: str) -> Path | None:
        """A file on this machine that holds such an object. Use it at once, since it may be a cache's."""

    def drop_copy(self, key: str) -> bool:
        """Forget any local copy, and say whether there was one."""

    def signed_urls(self, keys: Sequence[str], seconds: int) -> Sequence[str] | None:
        """Links that a plain GET can fetch, if the storage has its own."""

    def names(self, folder: str) -> list[str]:
        """The sorted names directly under `folder`."""

    def entries(self, folder: str) -> list[StoredObject]:
        """Every object under `folder`, at any depth."""

    def delete(self, key: str) -> None: ...

    def delete_folder(self, folder: str) -> None:
        """Remove everything under `folder` at once."""


def overlapped(action: Callable[[T], R], items: Iterable[T], *, remote: bool) -> Iterator[R]:
    """`map`, with several requests under way at once where each waits on the network."""
    items = list(items)
    if not remote or len(items) < 2:
        yield from map(action, items)
        return
    from kit.workers.sharing import side_by_side

    with side_by_side(action, items, share=False, threads=REQUESTS_AT_ONCE) as results:
        yield from results


@contextmanager
def disk_errors(action: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StoreError(
            f"Could not {action}: {error.strerror or error}. Check the folder's permissions and free space."
        ) from error


@contextmanager
def scratch_file(folder: Path) -> Iterator[Path]:
    """A fresh name in `folder`. Whatever is still there afterwards is removed."""
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{uuid.uuid4().hex[:16]}.tmp"
    try:
        yield path
    finally:
        path.unlink(missing_ok=True)


def write_atomically(path: Path, data: bytes, *, scratch: Path | None = None, durable: bool = True) -> None:
    """Give `path` all of `data` or leave it as it was, whenever the process dies."""
    with disk_errors(f"write {path}"), scratch_file(scratch or path.parent) as temporary:
        with temporary.open("wb") as file:
            file.write(data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        move(temporary, path)


def move(source: Path, target: Path | str) -> None:
    """Rename, making the target's folder if need be. It runs for every file, and pathlib is slow."""
    try:
        os.replace(source, target)  # noqa: PTH105
    except FileNotFoundError:
        Path(target).parent.mkdir(parents=True, exist_ok=True)
        source.replace(target)


class Folder:
    remote = False

    def __init__(self, root: Path) -> None:
        self.root = root

    def __str__(self) -> str:
        return str(self.root)

    def read(self, key: str) -> bytes | None:
        with disk_errors(f"read {key} in {self}"), suppress(FileNotFoundError):
            return (self.root / key).read_bytes()
        return None

    def write(self, key: str, data: bytes) -> None:
        write_atomically(self.root / key, data, scratch=self.root / "tmp")

    def create(self, key: str, data: bytes) -> bool:
        from filelock import FileLock

        # A hard link would need no lock, but exFAT drives and many network shares have none.
        with disk_errors(f"lock {self}"), FileLock(self.root / "write.lock"):
            if (self.root / key).exists():
                return False
            self.write(key, data)
            return True

    def move_in(self, key: str, file: Path) -> None:
        path = f"{self.root}/{key}"
        with disk_errors(f"write {path}"):
            move(file, path)

    def size(self, key: str) -> int | None:
        path = f"{self.root}/{key}"
        with disk_errors(f"read {path}"), suppress(FileNotFoundError, NotADirectoryError):
            status = os.stat(path)  # noqa: PTH116
            return status.st_size if stat.S_ISREG(status.st_mode) else None
        return None

    def open(self, key: str) -> BinaryIO | None:
        path = self.local_file(key)
        return path.open("rb") if path else None

    def local_file(self, key: str) -> Path | None:
        return None if self.size(key) is None else Path(f"{self.root}/{key}")

    def drop_copy(self, key: str) -> bool:
        return False

    def signed_urls(self, keys: Sequence[str], seconds: int) -> Sequence[str] | None:
        return None

    def names(self, folder: str) -> list[str]:
        with disk_errors(f"list {folder} in {self}"), suppress(FileNotFoundError, NotADirectoryError):
            # File managers drop hidden files such as .DS_Store into any folder that they show.
            return sorted(name for name in os.listdir(self.root / folder) if name[0] != ".")  # noqa: PTH208
        return []

    def entries(self, folder: str) -> list[StoredObject]:
        found = []
        with disk_errors(f"list {folder} in {self}"):
            for parent, _, names in os.walk(self.root / folder):
                inside = Path(parent).relative_to(self.root).as_posix()
                prefix = "" if inside == "." else f"{inside}/"
                for name in names:
                    with suppress(FileNotFoundError):
                        if stat.S_ISREG((status := os.stat(f"{parent}/{name}")).st_mode):  # noqa: PTH116
                            found.append(StoredObject(prefix + name, status.st_size, status.st_mtime))
        return found

    def delete_folder(self, folder: str) -> None:
        # What a kill leaves in tmp/ is waste like any other.
        aside = self.root / "tmp" / uuid.uuid4().hex[:16]
        with disk_errors(f"remove {folder} from {self}"), suppress(FileNotFoundError):
            move(self.root / folder, aside)
            shutil.rmtree(aside)

    def delete(self, key: str) -> None:
        with disk_errors(f"remove {key} from {self}"):
            (self.root / key).unlink(missing_ok=True)
        # An empty folder would still show in `names`. The top-level ones stay, as writers expect them.
        with suppress(OSError):
            for folder in Path(key).parents[:-2]:
                (self.root / folder).rmdir()
