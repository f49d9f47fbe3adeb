"""How long a write to the board or the wiki waits for its citations to be checked.

It waits for its own work, such as reading a cited filing, but not for other calls or for a silent bucket.
"""

import asyncio
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from kit import settings
from kit.errors import KitError
from kit.server.workspace import WorkJob, Workspace

CHECK_SECONDS = 20
UNCHECKED = "It was saved, but its citations were not checked. Run kit_verify."


class Backlog:
    """What the evidence is busy with. Use it only on the server's loop."""

    def __init__(self, workspace: Workspace) -> None:
        self._store = workspace.store
        self._calls: dict[object, float] = {}
        self._probe: tuple[float, asyncio.Task[None]] | None = None

    @contextmanager
    def counting(self) -> Iterator[None]:
        self._calls[call := object()] = time.monotonic()
        try:
            yield
        finally:
            del self._calls[call]

    def probe(self) -> None:
        """Ask a bucket for a sign of life, unless that is being asked."""
        if self._store.storage.remote and (self._probe is None or self._probe[1].done()):
            self._probe = time.monotonic(), asyncio.create_task(asyncio.to_thread(self._ask))

    def _ask(self) -> None:
        with suppress(KitError):
            self._store.check()

    def longest_wait(self) -> float:
        """The age of the oldest call or probe that has no answer yet."""
        now = time.monotonic()
        probed = self._probe[0] if self._probe and not self._probe[1].done() else now
        return now - min(probed, next(iter(self._calls.values()), now))


async def checked(workspace: Workspace, job: WorkJob[dict[str, Any]], *arguments: object) -> dict[str, Any]:
    """What `job` adds to the reply, or a warning that it was given up."""
    backlog, patience = workspace.service(Backlog), settings.patience()
    deadline = time.monotonic() + CHECK_SECONDS
    checking = asyncio.create_task(workspace.on_evidence(job, *arguments))
    try:
        while time.monotonic() < deadline:
            if workspace.worker:
                backlog.probe()
            if (await asyncio.wait([checking], timeout=min(patience, CHECK_SECONDS)))[0]:
                return checking.result()
            if backlog.longest_wait() >= patience:
                break
    except KitError as error:
        return {"warning": f"{UNCHECKED} {error}"}
    finally:
        checking.cancel()
    return {"warning": f"{UNCHECKED} The evidence is slow to answer."}
