"""Giving checked bytes their final name, whole or not at all."""

import itertools
import os
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from kit.evidence.storage import disk_errors

# Waiting for the disk would cost a small file more than fetching it again after a power cut.
SMALL_BYTES = 1 << 18
_numbers = itertools.count()


def land(content: bytearray | Path, desk: Path, name: Callable[[Path], None], action: str) -> None:
    """Write or copy `content` to a scratch file in `desk`, and pass that to `name`."""
    scratch = desk / str(next(_numbers))
    try:
        with disk_errors(action):
            if isinstance(content, Path):
                shutil.copyfile(content, scratch)
                _flush_if_large(scratch)
            else:
                scratch.write_bytes(content)
            name(scratch)
    except BaseException:
        with suppress(OSError):
            scratch.unlink()
        raise


def _flush_if_large(path: Path) -> None:
    with path.open("ab") as file:
        if file.tell() > SMALL_BYTES:
            os.fsync(file.fileno())
