"""File contents, named by their SHA-256 and never changed."""

import hashlib
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import BinaryIO

from kit.errors import IntegrityError, NotFoundError
from kit.stopping import stop_if_abandoned
from kit.store.file import File
from kit.store.scratch import writing_in
from kit.store.storage import Storage, disk_errors, overlapped, scratch_file

CHUNK_BYTES = 1 << 18
REMOTE_CHUNK_BYTES = 8 << 20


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
        return writing_in(self.scratch)

    def has(self, file: File) -> bool:
        """A blob of the wrong length, as a power cut leaves it, counts as absent and so is fetched again."""
        return self._storage.size(blob_key(file.sha256)) == file.size

    def absent(self, files: Sequence[File]) -> dict[str, str]:
        """The paths of the files that the store lacks, each with what to do about it."""
        held = overlapped(self.has, files, remote=self._storage.remote)
        return {file.path: str(_missing(file)) for file, has in zip(files, held, strict=True) if not has}

    def path(self, file: File) -> Path:
        """Where the bytes are on this machine. They are not checked."""
        if (path := self._storage.local_file(blob_key(file.sha256))) is None:
            raise _missing(file)
        return path

    def signed_urls(self, files: Sequence[File], seconds: int) -> Sequence[str] | None:
        """Links straight to the storage, if it has its own."""
        return self._storage.signed_urls([blob_key(file.sha256) for file in files], seconds)

    def read(self, file: File) -> bytes:
        """The whole file, checked against its hash."""

        def attempt() -> tuple[str, bytes]:
            with self._open(file) as stored:
                data = stored.read()
            return hashlib.sha256(data).hexdigest(), data

        return self._checked(file, attempt)

    def verify(self, file: File) -> None:
        """Check the file against its hash without holding it in memory."""

        def attempt() -> tuple[str, bytes]:
            digest = hashlib.sha256()
            for chunk in self.chunks(file):
                digest.update(chunk)
            return digest.hexdigest(), b""

        self._checked(file, attempt)

    def verify_original(self, file: File) -> None:
        """`verify`, where a local copy must not hide damage in the bucket."""
        self._storage.drop_copy(blob_key(file.sha256))
        self.verify(file)

    def chunks(self, file: File) -> Iterator[bytes]:
        """The file in pieces, which are not checked."""
        size = REMOTE_CHUNK_BYTES if self._storage.remote else CHUNK_BYTES
        with self._open(file) as stored:
            while chunk := stored.read(size):
                stop_if_abandoned()
                yield chunk

    def read_range(self, file: File, start: int, length: int) -> bytes:
        """Part of the file. Only a reader that has all the parts can check the hash."""
        with self._open(file) as stored:
            if stored.seek(0, os.SEEK_END) == file.size:
                stored.seek(start)
                return stored.read(length)
        self.verify(file)
        with self._open(file) as stored:
            stored.seek(start)
            return stored.read(length)

    @contextmanager
    def _open(self, file: File) -> Iterator[BinaryIO]:
        with disk_errors(f"read {file.path} from the store"):
            if (stored := self._storage.open(blob_key(file.sha256))) is None:
                raise _missing(file)
            with stored:
                yield stored

    def _checked(self, file: File, attempt: Callable[[], tuple[str, bytes]]) -> bytes:
        """A damaged local copy of a sound object costs only a second try."""
        for _ in range(2):
            actual, data = attempt()
            if actual == file.sha256:
                return data
            if not self._storage.drop_copy(blob_key(file.sha256)):
                break
        raise IntegrityError(
            f"The stored copy of {file.path} is damaged: its SHA-256 is {actual}, not {file.sha256}. "
            "Add or download the file again to repair it."
        )


def _missing(file: File) -> NotFoundError:
    return NotFoundError(
        f"The bytes of {file.path} are not in the store. "
        "Run `kit download` while online, or add the file again."
    )


def check_arrival(file: File, actual: str) -> None:
    if actual != file.sha256:
        raise IntegrityError(
            f"{file.path} arrived with SHA-256 {actual}, but its snapshot lists {file.sha256}. "
            "It was not kept. Try again, then tell the server's operator."
        )
