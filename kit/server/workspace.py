"""What one server's tools work on."""

import threading
from collections.abc import Awaitable, Callable, Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar, cast

from mcp.server.context import ServerRequestContext

from kit.server import sessions
from kit.store.catalog import LOCAL, Catalog
from kit.store.file import File
from kit.store.store import Store

Service = TypeVar("Service")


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
    _services: dict[Callable[..., Any], Any] = field(default_factory=dict, init=False)
    _lock: threading.RLock = field(default_factory=threading.RLock, init=False)

    def service(self, build: Callable[["Workspace"], Service]) -> Service:
        """The one `build(self)`, made on first use and closed with the workspace if it has `close`."""
        if build not in self._services:
            with self._lock:
                if build not in self._services:
                    self._services[build] = build(self)
        return cast(Service, self._services[build])

    def close(self) -> None:
        while self._services:
            _, service = self._services.popitem()
            if close := getattr(service, "close", None):
                close()


@dataclass(slots=True)
class Call:
    """A tool's first argument: the workspace, and the request that is being answered."""

    workspace: Workspace
    context: ServerRequestContext[Any]

    @property
    def store(self) -> Store:
        return self.workspace.store

    @property
    def catalog(self) -> Catalog:
        return self.workspace.store.catalog(self.workspace.origin)

    @property
    def caller(self) -> str | None:
        params, request = self.context.session.client_params, self.context.request
        if params is None and request is not None:
            return self.workspace.agent or sessions.client_name(request.headers.get(sessions.HEADER, ""))
        return self.workspace.agent or (params.client_info.name if params else None)
