"""From what the user asked for to a server that the client can reach, or that `kit serve` runs."""

import tempfile
from collections.abc import Awaitable, Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import mcp

from kit import settings
from kit.client.transport.http import Url
from kit.client.transport.options import Options
from kit.client.transport.session import Endpoint, OnEnd, sdk_client
from kit.client.transport.stdio import Command
from kit.server.app import build_server
from kit.server.demo import demo_store
from kit.server.workspace import Workspace
from kit.store.names import LOCAL
from kit.store.store import Store, team_or_own_store

DEMO = "demo"
Upstream = Callable[..., Awaitable[Any]]


class InProcess:
    def __init__(self, name: str, workspace: Workspace) -> None:
        self.name = name
        self.workspace = workspace

    def open(self, on_end: OnEnd, seconds: float) -> mcp.Client:
        return sdk_client(build_server(self.workspace))


def resolve(options: Options, cleanup: ExitStack, upstream: Upstream | None) -> Endpoint:
    name = options.server
    if name not in (DEMO, LOCAL):
        is_command = isinstance(name, tuple) and name
        remote = Command(tuple(name), options.token_env) if is_command else Url(str(name), options.token_env)
        if not options.offline:
            return remote
        name = remote.name
    workspace = open_workspace(str(name), options, cleanup, upstream, project_root=Path.cwd())
    return InProcess(str(name), workspace)


def open_workspace(
    name: str,
    options: Options,
    cleanup: ExitStack,
    upstream: Upstream | None,
    *,
    project_root: Path | None,
    agent: str | None = None,
    bucket: str | None = None,
    database: str | None = None,
) -> Workspace:
    """A workspace on the demo, on the local store, or on what was downloaded from the server `name`."""
    if name == DEMO:
        folder = tempfile.TemporaryDirectory(prefix="kit-demo-", ignore_cleanup_errors=True)
        store = demo_store(Path(cleanup.enter_context(folder)))
    elif name == LOCAL:
        store = team_or_own_store(bucket, offline=options.offline)
    else:
        # Other servers' snapshots are the user's own business, and never go to a team's bucket.
        store = Store(settings.home())
    workspace = Workspace(
        store,
        LOCAL if name == DEMO else name,
        offline=options.offline,
        allow_paid=options.allow_paid,
        agent=agent,
        database=database,
        project_root=project_root,
        upstream=upstream,
    )
    cleanup.callback(workspace.close)
    return workspace
