"""What earlier runs have reported. It is one file for each server, replaced whole at the end of a run."""

import asyncio
import hashlib
import time
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from pathlib import Path

from pydantic import BaseModel, ValidationError

from kit.errors import WaitTimeoutError
from kit.progress import progress_bar
from kit.store.file import File
from kit.store.scratch import try_lock
from kit.store.storage import disk_errors, write_atomically

WAIT_SECONDS = 3600
POLL_SECONDS = 0.05
DIGITS = 20


def digest(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode(errors="replace")).hexdigest()[:DIGITS]


class DocumentState(BaseModel):
    seen: dict[str, str] = {}
    """For each of its tickers, the name of the list of files that are no news."""
    reported: dict[str, list[str]] = {}
    """For each citation's digest, what was said of it."""
    tasked: list[str] = []
    """The citations that its task is about."""
    tasks: int = 0


class WatchState(BaseModel):
    documents: dict[str, DocumentState] = {}
    lists: dict[str, list[str]] = {}
    """The starts of files' hashes. A version's name would not do, since a store may remove old versions."""

    def of(self, key: str) -> DocumentState:
        return self.documents.setdefault(key, DocumentState())

    def seen(self, ticker: str, documents: Iterable[str]) -> set[str] | None:
        """The files that were reported for any of the documents. None if none of them was watched before."""
        names = {self.of(key).seen.get(ticker, "") for key in documents} & self.lists.keys()
        return {start for name in names for start in self.lists[name]} if names else None

    def note(self, ticker: str, documents: Iterable[str], files: Iterable[File]) -> None:
        starts = sorted({file.sha256[:DIGITS] for file in files})
        self.lists[name := digest(*starts)] = starts
        for key in documents:
            self.of(key).seen[ticker] = name


class StateFile:
    def __init__(self, home: Path, origin: str) -> None:
        self.folder = home / "watch"
        self._path = self.folder / f"{digest(origin)}.json"

    @asynccontextmanager
    async def locked(self) -> AsyncIterator[None]:
        """A second run waits, and then finds that the first has reported the news. A kill frees the lock."""
        deadline, path = time.monotonic() + WAIT_SECONDS, self._path.with_suffix(".lock")
        with disk_errors(f"write in {self.folder}"), progress_bar("Waiting for another watch"):
            self.folder.mkdir(parents=True, exist_ok=True)
            while (lock := try_lock(path)) is None:
                if time.monotonic() > deadline:
                    raise WaitTimeoutError("Another `kit watch` has run for an hour. End it, and try again.")
                await asyncio.sleep(POLL_SECONDS)
        try:
            yield
        finally:
            lock.release()

    def load(self, remarks: list[str]) -> WatchState:
        with disk_errors(f"read {self._path}"):
            data = self._path.read_bytes() if self._path.exists() else b"{}"
        try:
            return WatchState.model_validate_json(data)
        except ValidationError:
            remarks.append(f"{self._path} was damaged, so some of this may have been reported before.")
            return WatchState()

    def save(self, state: WatchState) -> None:
        used = {name for document in state.documents.values() for name in document.seen.values()}
        state.lists = {name: starts for name, starts in state.lists.items() if name in used}
        write_atomically(self._path, state.model_dump_json().encode())
