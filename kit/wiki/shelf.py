"""Where pages are kept: the narrow interface, and the folder of Markdown files behind it."""

import os
import time
from collections.abc import Hashable
from contextlib import suppress
from pathlib import Path
from typing import Protocol

from kit.store.storage import Folder, Storage, disk_errors, write_atomically
from kit.wiki.page import MAX_PAGE_BYTES

SECOND = 1_000_000_000


def is_page(name: str) -> bool:
    """Editors leave their backups and locks beside a page."""
    return name[-3:].lower() == ".md" and name[0] not in ".~#"


class Shelf(Protocol):
    remote: bool
    history: Storage
    """Holds the revisions that writes replaced, under `history_prefix`."""
    history_prefix: str

    def stamps(self) -> dict[str, Hashable]:
        """Each page's file name, with a value that changes whenever the file does."""

    def read(self, name: str) -> bytes | None: ...

    def replace(self, name: str, expected: bytes | None, data: bytes) -> bool:
        """Write only if the page still holds `expected`."""

    def describe(self, name: str) -> str:
        """The page's place, for a person who has to open it."""


class FolderShelf:
    remote = False
    history_prefix = ""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.history: Storage = Folder(folder / ".history")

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

        private = self._folder / ".history"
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
