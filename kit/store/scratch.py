"""Scratch folders. Each writer locks its own, and the system frees that lock even after a kill."""

import shutil
import time
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from kit.errors import ConflictError
from kit.store.storage import disk_errors

if TYPE_CHECKING:
    from filelock import BaseFileLock

START_LOCK = "gate.lock"
WAIT_SECONDS = 30.0
_FOLDER_NAME = ".kit-{}.partial"


def try_lock(path: Path) -> "BaseFileLock | None":
    """The lock at `path`, held, or None where someone else has it."""
    from filelock import FileLock, Timeout

    lock = FileLock(path, thread_local=False)
    with suppress(Timeout):
        lock.acquire(blocking=False)
        return lock
    return None


@contextmanager
def _start_lock(parent: Path) -> Iterator[None]:
    """The lock that a writer needs in order to start."""
    from filelock import FileLock

    with ExitStack() as held:
        with disk_errors(f"write to {parent}"):
            held.enter_context(FileLock(parent / START_LOCK))
        yield


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    """A scratch folder in `parent` that is locked while in use, and removed afterwards."""
    folder = parent / _FOLDER_NAME.format(uuid.uuid4().hex[:8])
    with disk_errors(f"write to {parent}"):
        folder.mkdir(parents=True)
        lock = try_lock(folder / "held")
    try:
        yield folder
    finally:
        if lock:
            lock.release()
        shutil.rmtree(folder, ignore_errors=True)


def clear_abandoned(parent: Path) -> int:
    """Remove the scratch folders of writers that died. Returns how many are still in use."""
    in_use = 0
    with disk_errors(f"write to {parent}"):
        for folder in parent.glob(_FOLDER_NAME.format("*")):
            with suppress(FileNotFoundError):
                if lock := try_lock(folder / "held"):
                    lock.release()
                    shutil.rmtree(folder, ignore_errors=True)
                else:
                    in_use += 1
    return in_use


@contextmanager
def writing_in(parent: Path) -> Iterator[Path]:
    """A scratch folder in `parent`. Waits while another process is `excluding_writers`."""
    with ExitStack() as held:
        with _start_lock(parent):
            folder = held.enter_context(scratch_folder(parent))
        yield folder


@contextmanager
def excluding_writers(parent: Path) -> Iterator[None]:
    """Wait until `parent` has no writer, and let none start until the block ends."""
    deadline = time.monotonic() + WAIT_SECONDS
    while time.monotonic() < deadline:
        with _start_lock(parent):
            if not clear_abandoned(parent):
                yield
                return
        time.sleep(0.02)
    raise ConflictError(
        "An add or a download is still writing to the store, so nothing was removed. Try again when it ends."
    )
