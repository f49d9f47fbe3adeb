"""From what the user asked for to a server that the client can reach, or that `kit serve` runs."""

import os
import tempfile
from contextlib import ExitStack
from pathlib import Path

import mcp

from kit import settings
from kit.client.proxy import call_upstream
from kit.client.transport.http import Url
from kit.client.transport.options import Options
from kit.client.transport.session import Endpoint, OnEnd, sdk_client
from kit.client.transport.stdio import Command
from kit.errors import NotAllowedError
from kit.server.app import build_server
from kit.server.demo import demo_store
from kit.server.workspace import Workspace
from kit.store.catalog import LOCAL
from kit.store.store import Store

__all__ = ["Command", "Endpoint", "InProcess", "Url", "open_workspace", "resolve", "team_or_own_store"]

DEMO = "demo"


class InProcess:
    def __init__(self, name: str, workspace: Workspace) -> None:
        self.name = name
        self.workspace = workspace

    def open(self, on_end: OnEnd, seconds: float) -> mcp.Client:
        return sdk_client(build_server(self.workspace))


def resolve(options: Options, cleanup: ExitStack) -> tuple[Endpoint, Store, str]:
    """The endpoint for `options`, the store that keeps its bytes, and their origin in that store."""
    target = options.target if options.target is not None else os.environ.get("KIT_URL", "").strip() or LOCAL
    if target in (DEMO, LOCAL):
        name = str(target)
    else:
        remote = _remote(target, options.token_env)
        name = remote.name
        if not options.offline:
            return remote, _own_store(), name
    workspace = open_workspace(name, options, cleanup, project_root=Path.cwd())
    return InProcess(name, workspace), workspace.store, workspace.origin


def open_workspace(
    name: str,
    options: Options,
    cleanup: ExitStack,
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
        store = _own_store()
    workspace = Workspace(
        store,
        LOCAL if name == DEMO else name,
        offline=options.offline,
        allow_paid=options.allow_paid,
        agent=agent,
        database=database,
        project_root=project_root,
        upstream=call_upstream,
    )
    cleanup.callback(workspace.close)
    return workspace


def team_or_own_store(bucket: str | None = None, *, offline: bool = False) -> Store:
    """What the local server serves: `bucket`, else the one in KIT_STORE, else the user's folder."""
    bucket = bucket or os.environ.get("KIT_STORE", "").strip()
    if bucket and offline:
        raise NotAllowedError(
            "Offline, the bucket is out of reach. While online, run `kit store copy s3://... local`, "
            "and then unset KIT_STORE."
        )
    return Store(settings.home(), bucket)


def _own_store() -> Store:
    """Other servers' snapshots are the user's own business, and never go to a team's bucket."""
    return Store(settings.home())


def _remote(target: str | tuple[str, ...], token_env: str | None) -> Endpoint:
    return Command(target, token_env) if isinstance(target, tuple) and target else Url(str(target), token_env)
