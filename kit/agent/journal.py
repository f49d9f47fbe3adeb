"""A session's event log: one JSON object a line, only ever appended to."""

import json
import os
import re
import time
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Self

from filelock import FileLock, Timeout

from kit import settings
from kit.errors import ConflictError, InputError, NotFoundError, StoreError, nearest
from kit.store.storage import disk_errors

FORMAT = 1
Event = dict[str, Any]
_TORN = b'{"type": "torn"}'


def folder(home: Path) -> Path:
    return home / "sessions"


def path_in(home: Path, session: str) -> Path:
    if not isinstance(session, str) or not re.fullmatch(r"\w[\w.+-]{0,149}", session, re.ASCII):
        raise InputError(f"{session!r} cannot name a session. Use up to 150 letters, digits, _, . and -.")
    return folder(home) / f"{session}.jsonl"


def locate(session: str, home: Path | None) -> Path:
    """A session that the user names goes to their own store, since the demo's is thrown away."""
    if home and (path := path_in(home, session)).exists():
        return path
    return path_in(settings.home(), session)


def new_name() -> str:
    return f"{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(3).hex()}"


def missing(path: Path) -> NotFoundError:
    others = (other.stem for other in path.parent.glob("*.jsonl"))
    return NotFoundError(f"There is no session {path.stem} in {path.parent}. {nearest(path.stem, others)}")


def read(path: Path) -> list[Event]:
    with disk_errors(f"read {path}"):
        if not path.exists():
            raise missing(path)
        return _parse(path.read_bytes(), path)


def _parse(data: bytes, path: Path) -> list[Event]:
    """A line may be torn only at the end, or where the next writer has marked it so."""
    events: list[Event] = []
    torn = None
    for number, line in enumerate(data.splitlines(), 1):
        if line == _TORN:
            torn = None
            continue
        try:
            event = json.loads(line)
        except ValueError:
            torn = torn or number
            continue
        if torn or not isinstance(event, dict):
            raise damaged(path, f"line {torn or number}")
        if not events and event.get("format") != FORMAT:
            raise StoreError(
                f"{path} has format {event.get('format')}, and this release reads {FORMAT}. "
                "Upgrade evidence-kit."
            )
        events.append(event)
    if torn and data.endswith(b"\n") and torn < data.count(b"\n") - 1:
        raise damaged(path, f"line {torn}")
    return events[1:]


def damaged(path: Path, place: str) -> StoreError:
    return StoreError(f"{path} is damaged at {place}. Restore it, or start a new session.")


class Journal:
    """The one writer of a session. The lock goes with the process, however that ends."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def __enter__(self) -> Self:
        path = self.path
        with ExitStack() as cleanup, disk_errors(f"open {path}"):
            for step in (path.parent.parent, path.parent):
                step.mkdir(mode=0o700, parents=True, exist_ok=True)
            try:
                cleanup.enter_context(FileLock(path.with_suffix(".lock"), 0, 0o600, thread_local=False))
            except Timeout:
                raise ConflictError(
                    f"The session {path.stem} is running elsewhere. Wait for it, or use another name."
                ) from None
            self._file = cleanup.enter_context(
                open(path, "a+b", buffering=0, opener=lambda name, flags: os.open(name, flags, 0o600))
            )
            self._file.seek(0)
            data = self._file.read()
            self.events = _parse(data, path)
            if data and not data.endswith(b"}\n"):
                self._write(b"\n%s\n" % _TORN)
            if not re.search(rb'(?m)^\{"format": \d+\}\r?$', data):
                self._write(b'{"format": %d}\n' % FORMAT)
            self._name_is_synced = bool(self.events)
            self._cleanup = cleanup.pop_all()
        return self

    def __exit__(self, *exception: object) -> None:
        self._cleanup.close()

    def append(self, event: Event) -> None:
        """Once this returns, the event outlives the process. After `sync`, it outlives a power cut."""
        with disk_errors(f"write {self.path}"):
            self._write(json.dumps(event).encode() + b"\n")

    def sync(self) -> None:
        with disk_errors(f"write {self.path}"):
            os.fsync(self._file.fileno())
            if not self._name_is_synced and os.name == "posix":
                descriptor = os.open(self.path.parent, os.O_RDONLY)
                try:
                    os.fsync(descriptor)
                finally:
                    os.close(descriptor)
            self._name_is_synced = True

    def _write(self, data: bytes) -> None:
        try:
            while data:
                data = data[self._file.write(data) :]
        except OSError:
            # A later event would be joined to the half that was written.
            self._file.close()
            raise
