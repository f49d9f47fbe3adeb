"""File contents, named by their SHA-256 and never changed."""

import hashlib
import os
from collections.abc import Iterable
from contextlib import AbstractContextManager, suppress
from pathlib import Path

from kit.errors import IntegrityError, NotFoundError
from kit.evidence.storage import Storage, disk_errors, scratch_file
from kit.evidence.workers import at_work
from kit.wire.evidence import File


def blob_key(sha256: str) -> str:
    return f"blobs/{sha256[:2]}/{sha256}"


class Blobs:
    def __init__(self, storage: Storage, scratch: Path) -> None:
        self._storage = storage
        self.scratch = scratch

    def put(self, chunks: Iterable[bytes], *, expected: File | None = None) -> tuple[str, int]:
        """Store a stream and return its hash and size. Storing a blob again repairs a damaged copy."""
        digest, size = hashlib.sha256(), 0
        with disk_errors(f"write to {self.scratch}"), scratch_file(self.scratch) as temporary:
            with temporary.open("wb") as file:
                for chunk in chunks:
                    digest.update(chunk)
                    size += file.write(chunk)
                file.flush()
                os.fsync(file.fileno())
            sha256 = digest.hexdigest()
            if expected:
                check_arrival(expected, sha256)
            self.move_in(sha256, temporary)
        return sha256, size

    def move_in(self, sha256: str, scratch: Path) -> None:
        """Take over a scratch file whose hash the caller has checked."""
        self._storage.move_in(blob_key(sha256), scratch)

    def writing(self) -> AbstractContextManager[Path]:
        """Hold this from a first blob until its snapshot is saved, so that no clean-up takes the blob.

        It gives a scratch folder of the holder's own.
        """
        return at_work(self.scratch)

    def has(self, file: File) -> bool:
        """A blob of the wrong length, as a power cut leaves it, counts as absent and so is fetched again."""
        path = self._storage.local_file(blob_key(file.sha256))
        with suppress(OSError):
            return path is not None and path.stat().st_size == file.size
        return False

    def path(self, file: File) -> Path:
        """Where the bytes are on this machine. They are not checked."""
        path = self._storage.local_file(blob_key(file.sha256))
        if path is None:
            raise NotFoundError(
                f"The bytes of {file.path} are not in the store. "
                "Run `kit download` while online, or add the file again."
            )
        return path

    def read(self, file: File) -> bytes:
        """The whole file, checked against its hash."""
        with disk_errors(f"read {file.path} from the store"):
            data = self.path(file).read_bytes()
        _check(file, hashlib.sha256(data).hexdigest())
        return data

    def verify(self, file: File) -> None:
        """Check the file against its hash without holding it in memory."""
        with disk_errors(f"read {file.path} from the store"), self.path(file).open("rb") as stored:
            _check(file, hashlib.file_digest(stored, "sha256").hexdigest())

    def read_range(self, file: File, start: int, length: int) -> bytes:
        """Part of the file. Only a reader that has all the parts can check the hash."""
        with disk_errors(f"read {file.path} from the store"), self.path(file).open("rb") as stored:
            if stored.seek(0, os.SEEK_END) != file.size:
                self.verify(file)
            stored.seek(start)
            return stored.read(length)


def check_arrival(file: File, actual: str) -> None:
    if actual != file.sha256:
        raise IntegrityError(
            f"{file.path} arrived with SHA-256 {actual}, but its snapshot lists {file.sha256}. "
            "It was not kept. Try again, then tell the server's operator."
        )


def _check(file: File, actual: str) -> None:
    if actual != file.sha256:
        raise IntegrityError(
            f"The stored copy of {file.path} is damaged: its SHA-256 is {actual}, not {file.sha256}. "
            "Add or download the file again to repair it."
        )
