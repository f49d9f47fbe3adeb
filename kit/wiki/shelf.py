"""Where pages are kept: a folder of Markdown files, or a bucket that is laid out like one."""

import os
import time
from collections.abc import Hashable
from contextlib import suppress
from pathlib import Path
from typing import Protocol

from kit import settings
from kit.store.bucket.storage import Bucket
from kit.store.storage import Folder, disk_errors, write_atomically
from kit.store.store import Store
from kit.wiki.page import MAX_PAGE_BYTES
from kit.wiki.revisions import Revisions

FOLDER = "wiki"
SECOND = 1_000_000_000
_HISTORY = ".history"


def is_page(name: str) -> bool:
    """Editors leave their backups and locks beside a page."""
    return name[-3:].lower() == ".md" and name[0] not in ".~#"


def ticker_of(name: str) -> str:
    return name[:-3].upper()


class Shelf(Protocol):
    remote: bool
    revisions: Revisions

    def stamps(self) -> dict[str, Hashable]:
        """Each page's file name, with a value that changes whenever the file does."""

    def read(self, name: str) -> bytes | None: ...

    def replace(self, name: str, expected: bytes | None, data: bytes) -> bool:
        """Write only if the page still holds `expected`."""

    def describe(self, name: str) -> str:
        """The page's place, for a person who has to open it."""


class FolderShelf:
    remote = False

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.revisions = Revisions(Folder(folder / _HISTORY))

    def stamps(self) -> dict[str, Hashable]:
        stamps: dict[str, Hashable] = {}
        now = time.time_ns()
        with disk_errors(f"list the wiki at {self._folder}"), suppress(FileNotFoundError):
            for entry in list(os.scandir(self._folder)):
                if is_page(entry.name):
                    try:
                        status = entry.stat()
                    except FileNotFoundError:
                        continue
                    changed = status.st_mtime_ns
                    # A second edit within the clock's tick would leave the same stamp, so look again later.
                    tick = 2 * SECOND if changed % SECOND == 0 else SECOND // 50
                    unsettled = now if abs(now - changed) < tick else 0
                    stamps[entry.name] = (changed, status.st_ctime_ns, status.st_size, unsettled)
        return stamps

    def read(self, name: str) -> bytes | None:
        path = self._folder / name
        with disk_errors(f"read {path}"), suppress(FileNotFoundError), path.open("rb") as file:
            return file.read(MAX_PAGE_BYTES + 1)
        return None

    def replace(self, name: str, expected: bytes | None, data: bytes) -> bool:
        from filelock import FileLock

        private = self._folder / _HISTORY
        with disk_errors(f"write to {self._folder}"):
            private.mkdir(parents=True, exist_ok=True)
            (private / ".gitignore").write_bytes(b"*\n")
            with FileLock(private / "pages.lock"):
                if self.read(name) != expected:
                    return False
                write_atomically((self._folder / name).resolve(), data, scratch=private / "tmp")
        return True

    def describe(self, name: str) -> str:
        return str(self._folder / name)


class BucketShelf:
    remote = True

    def __init__(self, bucket: Bucket) -> None:
        self._bucket = bucket
        self.revisions = Revisions(bucket, f"{FOLDER}/{_HISTORY}/")

    def stamps(self) -> dict[str, Hashable]:
        return {
            name: tag for name, tag in self._bucket.objects.children(FOLDER).items() if tag and is_page(name)
        }

    def read(self, name: str) -> bytes | None:
        return self._bucket.read(f"{FOLDER}/{name}")

    def replace(self, name: str, expected: bytes | None, data: bytes) -> bool:
        key = f"{FOLDER}/{name}"
        current, tag = self._bucket.objects.read(key) or (None, None)
        return current == expected and self._bucket.objects.replace(key, tag, data)

    def describe(self, name: str) -> str:
        return f"{self._bucket}/{FOLDER}/{name}"


def shelf_of(store: Store) -> Shelf:
    if isinstance(store.storage, Bucket):
        return BucketShelf(store.storage)
    chosen = settings.for_own_store("KIT_WIKI", store.home)
    return FolderShelf(Path(chosen).expanduser().absolute() if chosen else store.home / FOLDER)
