"""The folder of saved originals and counts. They may hold secrets, so only their owner can read them."""

import os
from io import BufferedWriter
from pathlib import Path

from kit import settings


def folder(home: Path | None) -> Path:
    """Its last part is the number of the format."""
    return (home or settings.home()) / "compact" / "1"


def open_to_append(path: Path) -> BufferedWriter:
    if not path.parent.is_dir():
        for step in reversed(path.parents[:3]):
            step.mkdir(mode=0o700, parents=True, exist_ok=True)
    return open(path, "ab", opener=lambda name, flags: os.open(name, flags, 0o600))
