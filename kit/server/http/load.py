"""How much the server takes on at once. The rest is refused, since a queue would only hide the overload."""

import asyncio
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from kit import settings
from kit.errors import RateLimitError
from kit.server.lanes import BOARD, LANES

RETRY_LATER = {"Retry-After": "1"}


class Gate:
    """Use it only on the server's loop."""

    def __init__(self, what: str, variable: str, default: int) -> None:
        self._limit = settings.whole_number(variable, default)
        self._refusal = (
            f"The server is at its limit of {self._limit} {what} at once, so this one was not started. "
            f"Try again in a moment, or ask its operator to raise {variable}."
        )
        self._inside: set[asyncio.Task[Any] | None] = set()

    @contextmanager
    def entered(self) -> Iterator[None]:
        if len(self._inside) >= self._limit:
            raise RateLimitError(self._refusal)
        task = asyncio.current_task()
        self._inside.add(task)
        try:
            yield
        finally:
            self._inside.discard(task)

    def cancel_all(self) -> None:
        for task in filter(None, self._inside):
            task.cancel()


class Load:
    """Each kind has a gate of its own, so that no kind, however slow or idle, keeps another out."""

    def __init__(self) -> None:
        self._calls = {lane: Gate(f"{lane} calls", "KIT_MAX_CALLS", 128) for lane in LANES}
        self.waits = Gate("waiting calls and event streams", "KIT_MAX_WAITS", 256)
        self.downloads = Gate("downloads", "KIT_MAX_DOWNLOADS", 400)
        self.uploads = Gate("uploads", "KIT_MAX_UPLOADS", 32)

    def gate_for(self, lane: str, arguments: Mapping[str, Any]) -> Gate:
        return self.waits if lane == BOARD and arguments.get("wait_seconds") else self._calls[lane]
