"""Whether the store and the database answer. Anyone may ask, so the reason goes only to the log."""

import asyncio
import threading
import time
from concurrent.futures import Future

from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from kit.errors import KitError
from kit.net.secrets import redact
from kit.server.database import database
from kit.server.http.load import RETRY_LATER
from kit.server.http.log import RequestLog
from kit.server.workspace import Workspace

FRESH_SECONDS = 1.0
PATIENCE_SECONDS = 3.0


def check_database(workspace: Workspace) -> None:
    with workspace.service(database).read() as connection:
        connection.exec_driver_sql("SELECT 1")


class Health:
    """However many ask, one probe runs at a time, and at most one a second."""

    def __init__(self, workspace: Workspace, log: RequestLog | None) -> None:
        self._workspace = workspace
        self._log = log
        self._probe: asyncio.Future[str | None] | None = None
        self._probed_at = 0.0
        self._problem: str | None = None

    async def serve(self, request: Request) -> Response:
        if self._probe is None or (self._probe.done() and time.monotonic() - self._probed_at > FRESH_SECONDS):
            found: Future[str | None] = Future()
            self._probe, self._probed_at = asyncio.wrap_future(found), time.monotonic()
            # A thread of its own, since a server whose pool is full is busy, not broken.
            threading.Thread(target=lambda: found.set_result(self._look()), daemon=True).start()
        probe = self._probe
        await asyncio.wait([probe], timeout=PATIENCE_SECONDS)
        problem = probe.result() if probe.done() else "The store or the database is slow to answer."
        if problem != self._problem and self._log:
            self._log.note(health=problem or "ok")
        self._problem = problem
        headers = {"Cache-Control": "no-store"}
        if problem:
            return JSONResponse({"status": "unavailable"}, 503, headers | RETRY_LATER)
        return JSONResponse({"status": "ok"}, 200, headers)

    def _look(self) -> str | None:
        try:
            self._workspace.store.check()
            check_database(self._workspace)
        except Exception as error:
            return redact(str(error)) if isinstance(error, KitError) else type(error).__name__
        return None
