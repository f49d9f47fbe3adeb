"""A short record of rewrites and savings, for the diagnostics. Failing to write it never fails the work."""

import json
import os
import re
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from kit.compact import private

MAX_BYTES = 1_000_000
PAUSE_SECONDS = 4 * 3600
_SECRET_NAME = r"(?:token|secret|passw|api[_-]?key|_key|credential|authorization|cookie)"
_SECRET = (
    rf"(?i)({_SECRET_NAME}[\w-]*[=: ]+(?:bearer |basic )?|bearer |\s(?:-u|--user) |://(?=\S*@))"
    r"""(?:"[^"]*"|'[^']*'|[^\s"'@]+)"""
)


def record(home: Path | None, **entry: object) -> None:
    with suppress(OSError, RuntimeError):
        path = private.folder(home) / "ledger.jsonl"
        with private.open_to_append(path) as file:
            file.write(json.dumps({"time": int(time.time()), **entry}).encode() + b"\n")
            full = file.tell() > MAX_BYTES
        if full:
            path.replace(path.with_suffix(".old"))


def without_secrets(command: str) -> str:
    """Beside signed URLs, a command line holds secrets as options, headers and the values of variables."""
    if "?" in command:
        from kit.net.secrets import redact

        command = redact(command)
    for name, value in os.environ.items():
        if len(value) >= 8 and value in command and re.search(_SECRET_NAME, name.lower()):
            command = command.replace(value, "<hidden>")
    return re.sub(_SECRET, r"\1<hidden>", command[:500])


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
