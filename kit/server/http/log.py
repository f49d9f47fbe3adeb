"""The request log: a line of JSON for each request, with no header, query, argument or reply in it."""

import json
import os
import queue
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime

MAX_UNWRITTEN = 10_000
_PATHS = {"/mcp", "/mcp/", "/sse", "/messages", "/health", "/uploads"}
_FOLDERS = ("/files/", "/skills/", "/uploads/")
_METHODS = {"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"}


@dataclass(slots=True)
class RequestRecord:
    method: str
    path: str
    client: str | None
    role: str | None = None
    """full or read"""
    tool: str | None = None
    error: str | None = None
    """The class of the tool's error."""
    status: int | None = None
    started: float = field(default_factory=time.monotonic)


class RequestLog:
    """A thread does the writing, so a stalled reader of the log never stalls the server."""

    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor
        self._lines: queue.SimpleQueue[str | None] = queue.SimpleQueue()
        self._dropped = 0
        self._writer = threading.Thread(target=self._write, name="kit-log", daemon=True)
        self._writer.start()

    def request(self, record: RequestRecord) -> None:
        # A caller can type anything into a path or a method, a token included.
        folder = next((f"{name}*" for name in _FOLDERS if record.path.startswith(name)), "other")
        self.note(
            client=record.client,
            method=record.method if record.method in _METHODS else "other",
            path=record.path if record.path in _PATHS else folder,
            role=record.role,
            tool=record.tool,
            status=record.status,
            error=record.error,
            ms=round((time.monotonic() - record.started) * 1000, 1),
        )

    def note(self, **facts: object) -> None:
        if self._lines.qsize() >= MAX_UNWRITTEN:
            self._dropped += 1
            return
        now = datetime.now(UTC).isoformat(timespec="milliseconds")
        line = {"time": now, **facts, "lines_dropped": self._dropped or None}
        self._dropped = 0
        self._lines.put(json.dumps({name: value for name, value in line.items() if value is not None}))

    def close(self) -> None:
        self._lines.put(None)
        self._writer.join(1)

    def _write(self) -> None:
        while (line := self._lines.get()) is not None:
            with suppress(OSError):
                os.write(self._descriptor, f"{line}\n".encode())
