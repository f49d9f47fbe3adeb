"""A short record of rewrites and savings, for the diagnostics. Failing to write it never fails the work."""

import json
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from kit.compact import private

MAX_BYTES = 1_000_000
PAUSE_SECONDS = 4 * 3600


def record(home: Path | None, **entry: object) -> None:
    with suppress(OSError, RuntimeError):
        path = private.folder(home) / "ledger.jsonl"
        with private.open_to_append(path) as file:
            file.write(json.dumps({"time": int(time.time()), **entry}).encode() + b"\n")
            full = file.tell() > MAX_BYTES
        if full:
            path.replace(path.with_suffix(".old"))


def session(home: Path | None) -> list[dict[str, Any]]:
    """The entries since the last long pause, oldest first."""
    entries: list[dict[str, Any]] = []
    for name in ("ledger.old", "ledger.jsonl"):
        with suppress(OSError):
            for line in (private.folder(home) / name).read_bytes().splitlines():
                with suppress(ValueError, KeyError, TypeError):
                    entry = json.loads(line)
                    if entry["time"] - (entries[-1]["time"] if entries else 0) > PAUSE_SECONDS:
                        entries.clear()
                    entries.append(entry)
    return entries
