"""Giving checked bytes their final name, whole or not at all."""

import itertools
import os
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from kit.store.storage import disk_errors

# Waiting for the disk would cost a small file more than fetching it again after a power cut.
SMALL_BYTES = 1 << 18
_numbers = itertools.count()


def scratch_name(scratch_dir: Path) -> Path:
    return scratch_dir / str(next(_numbers))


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
                shutil.copyfile(content, scratch)
                _flush_if_large(scratch)
            name(scratch)
    except BaseException:
        with suppress(OSError):
            scratch.unlink()
        raise


def _flush_if_large(path: Path) -> None:
    with path.open("ab") as file:
        if file.tell() > SMALL_BYTES:
            os.fsync(file.fileno())
