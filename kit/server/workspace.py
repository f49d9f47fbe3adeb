"""What one server's tools work on."""

import threading
from collections.abc import Awaitable, Callable, Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar, cast

from mcp.server.context import ServerRequestContext

from kit.server import sessions
from kit.server.lanes import EVIDENCE, current_lane
from kit.store.catalog import Catalog
from kit.store.file import File
from kit.store.names import LOCAL
from kit.store.store import Store

Service = TypeVar("Service")
T = TypeVar("T")
WorkJob = Callable[..., Awaitable[T]]
"""A module's own async function, which takes a workspace and then arguments that can be pickled."""


def _file_url(call: "Call", file: File, expires_in: int) -> str:
    return call.store.blobs.path(file).as_uri()


@dataclass
class Workspace:
    store: Store
    origin: str = LOCAL
    """Whose snapshots are served. Offline, these are the ones downloaded from another server."""
    offline: bool = False
    """No tool may use the network."""
    allow_paid: bool = False
    agent: str | None = None
    """The caller's name on the task board, in place of its MCP client name."""
    database: str | None = None
    """A SQLAlchemy URL, in place of the SQLite file in the store."""
    project_root: Path | None = None
    """The folder that file tools may read. Without one they are off."""
    upstream: Callable[..., Awaitable[Any]] | None = None
    """How the proxy tool reaches other servers, since this layer may not import the client."""
    families: Collection[str] | None = None
    """The families of tools that are offered. None means all."""
    download_url: Callable[["Call", File, int], str] = _file_url
    worker: Callable[..., Awaitable[Any]] | None = None
    """Runs a job in the process that works on evidence, if the server has one."""
    _services: dict[Callable[..., Any], Any] = field(default_factory=dict, init=False)
    _lock: threading.RLock = field(default_factory=threading.RLock, init=False)

    def service(self, build: Callable[["Workspace"], Service]) -> Service:
        """The one `build(self)`, made on first use and closed with the workspace if it has `close`."""
        if build not in self._services:
            with self._lock:
                if build not in self._services:
                    self._services[build] = build(self)
        return cast(Service, self._services[build])

    def offers(self, family: str) -> bool:
        return self.families is None or family in self.families

    async def on_evidence(self, job: WorkJob[T], *arguments: object) -> T:
        """Run a job that reads or writes evidence, away from the board and the wiki."""
        before = current_lane.set(EVIDENCE)
        try:
            return cast(T, await (self.worker(job, *arguments) if self.worker else job(self, *arguments)))
        finally:
            current_lane.reset(before)

    def close(self) -> None:
        while self._services:
            _, service = self._services.popitem()
            if close := getattr(service, "close", None):
                close()


@dataclass(slots=True)
class Call:
    """A tool's first argument: the workspace, and the request that is being answered."""

    workspace: Workspace
    context: ServerRequestContext[Any] | None = None
    """None in the process that works on evidence."""

    @property
    def request(self) -> Any:
        """The HTTP request, if there is one."""
        return self.context and self.context.request

    @property
    def store(self) -> Store:
        return self.workspace.store

    @property
    def catalog(self) -> Catalog:
        return self.workspace.store.catalog(self.workspace.origin)

    @property
    def caller(self) -> str | None:
        params, request = self.context and self.context.session.client_params, self.request
        if params is None and request is not None:
            return self.workspace.agent or sessions.client_name(request.headers.get(sessions.HEADER, ""))
        return self.workspace.agent or (params.client_info.name if params else None)
