"""Giving checked bytes their final name, whole or not at all."""

import itertools
import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from kit.stopping import stop_if_abandoned
from kit.store.storage import disk_errors

# Waiting for the disk would cost a small file more than fetching it again after a power cut.
SMALL_BYTES = 1 << 18
BLOCK_BYTES = 1 << 20
_numbers = itertools.count()


def scratch_name(scratch_dir: Path) -> Path:
    return scratch_dir / str(next(_numbers))


def blocks_of(path: Path) -> Iterator[bytes]:
    """A library's copy or hash of a large file could not be interrupted."""
    with path.open("rb") as file:
        while block := file.read(BLOCK_BYTES):
            stop_if_abandoned()
            yield block


def land(content: bytearray | Path, scratch_dir: Path, name: Callable[[Path], None], action: str) -> None:
    """Write or copy `content` to a file in `scratch_dir`, unless it is one, and pass that to `name`."""
    scratch = (
        content if isinstance(content, Path) and content.parent == scratch_dir else scratch_name(scratch_dir)
    )
    try:
        with disk_errors(action):
            if not isinstance(content, Path):
                scratch.write_bytes(content)
            elif content != scratch:
                _copy(content, scratch)
            name(scratch)
    except BaseException:
        with suppress(OSError):
            scratch.unlink()
        raise


def _copy(source: Path, target: Path) -> None:
    with target.open("wb") as file:
        file.writelines(blocks_of(source))
        if file.tell() > SMALL_BYTES:
            file.flush()
            os.fsync(file.fileno())
