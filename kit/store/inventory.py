"""The immutable list of files that one version of a ticker's evidence holds."""

import hashlib
import json
import unicodedata
from bisect import bisect_left
from collections.abc import Iterable
from pathlib import PurePath
from typing import Self

from kit.errors import InputError, NotFoundError, nearest
from kit.store.file import File

VERSION_DIGITS = 16


class Inventory:
    def __init__(self, ticker: str, version: str, files: Iterable[File]) -> None:
        self.ticker = ticker
        self.version = version
        self.files = sorted(files, key=lambda file: file.path)
        self.by_path = {file.path: file for file in self.files}
        self.paths = list(self.by_path)

    @classmethod
    def versioned_by_content(cls, ticker: str, files: Iterable[File]) -> Self:
        """The same files give the same version on every machine. docs/storage.md has the formula."""
        files = list(files)
        listing = sorted((file.path, file.size, file.sha256) for file in files)
        canonical = json.dumps(listing, ensure_ascii=False, separators=(",", ":"))
        return cls(ticker, hashlib.sha256(canonical.encode()).hexdigest()[:VERSION_DIGITS], files)

    def file(self, path: str | PurePath | File) -> File:
        path = _as_text(path)
        file = self.by_path.get(path) or self.by_path.get(_as_listed(path))
        if file is None:
            raise NotFoundError(f"{self} has no file {path!r}. {nearest(path, self.paths)}")
        return file

    def under(self, prefix: str | PurePath | File | None) -> list[File]:
        """The file at `prefix`, or the files in that folder. Part of a name matches nothing."""
        prefix = _as_text(prefix or "")
        folder = _as_listed(prefix).rstrip("/")
        if not folder:
            return self.files
        if file := self.by_path.get(prefix) or self.by_path.get(folder):
            return [file]
        # "0" follows "/", so these two bounds enclose exactly the folder.
        files = self.files[bisect_left(self.paths, folder + "/") : bisect_left(self.paths, folder + "0")]
        if not files:
            known = sorted({*self.paths, *(path.rpartition("/")[0] for path in self.paths)} - {""})
            raise NotFoundError(f"{self} has no file or folder {prefix!r}. {nearest(folder, known)}")
        return files

    def changes_since(self, old: "Inventory") -> list[tuple[str, str]]:
        """Each path that was added, removed or modified, in path order."""
        changes = []
        for path in sorted(old.by_path.keys() | self.by_path.keys()):
            before, after = old.by_path.get(path), self.by_path.get(path)
            if before is None or after is None:
                changes.append((path, "removed" if after is None else "added"))
            elif before.sha256 != after.sha256:
                changes.append((path, "modified"))
        return changes

    def __str__(self) -> str:
        return f"{self.ticker} at {self.version}"


def _as_text(path: str | PurePath | File) -> str:
    if isinstance(path, File):
        return path.path
    if isinstance(path, PurePath):
        return path.as_posix()
    if not isinstance(path, str):
        raise InputError(f"A path is text, not {type(path).__name__}. Take one from snapshot.files.")
    return path


def _as_listed(path: str) -> str:
    """A path as typed on Windows or macOS, in the spelling that snapshots use."""
    return unicodedata.normalize("NFC", path.replace("\\", "/")).removeprefix("./")
