"""The kinds of server that a client can reach, and how a session with each is opened."""

import os
import shlex
import tempfile
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, ExitStack, asynccontextmanager
from pathlib import Path
from typing import Any, Protocol

import mcp
import mcp_types
from mcp.client.stdio import stdio_client

import kit
from kit import settings
from kit.client.options import Options
from kit.errors import InputError, UnreachableError
from kit.evidence.catalog import LOCAL
from kit.evidence.store import Store
from kit.server.app import build_server
from kit.server.demo import demo_store
from kit.server.workspace import Workspace


class Endpoint(Protocol):
    name: str
    """Names the server in displays, lock files and the store. It holds no secret."""

    def open(self) -> AbstractAsyncContextManager[mcp.Client]: ...


def sdk_client(server: Any) -> mcp.Client:
    # Result validation makes a hidden tools/list, whose failure would hide a call that succeeded.
    identity = mcp_types.Implementation(name="kit", version=kit.__version__)
    return mcp.Client(server, client_info=identity, validate_tool_results=False, cache=None)


class InProcess:
    def __init__(self, name: str, workspace: Workspace) -> None:
        self.name = name
        self.workspace = workspace

    def open(self) -> mcp.Client:
        return sdk_client(build_server(self.workspace))


class Command:
    def __init__(self, words: tuple[str, ...]) -> None:
        self.name = shlex.join(words)
        self._words = words

    @asynccontextmanager
    async def open(self) -> AsyncIterator[mcp.Client]:
        # The SDK passes on only a few harmless variables. KIT_HOME is ours, and no secret.
        environment = {"KIT_HOME": os.environ["KIT_HOME"]} if "KIT_HOME" in os.environ else {}
        command = mcp.StdioServerParameters(
            command=self._words[0], args=list(self._words[1:]), env=environment
        )
        opened = False
        # A notebook's standard error has no file descriptor for a child to inherit.
        with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as log:
            try:
                async with sdk_client(stdio_client(command, errlog=log)) as client:
                    opened = True
                    yield client
            except Exception as error:
                if opened:
                    raise
                log.seek(0)
                said = log.read()[-500:].strip() or getattr(error, "strerror", None) or "it printed nothing"
                raise UnreachableError(
                    f"`{self.name}` did not start as an MCP server: {said}. Check that it runs in a terminal."
                ) from None


def resolve(options: Options, cleanup: ExitStack) -> tuple[Endpoint, Store, str]:
    """The endpoint for `options`, the store that keeps its bytes, and their origin in that store."""
    target = options.target if options.target is not None else os.environ.get("KIT_URL") or LOCAL
    if target == "demo":
        folder = cleanup.enter_context(
            tempfile.TemporaryDirectory(prefix="kit-demo-", ignore_cleanup_errors=True)
        )
        store, origin = demo_store(Path(folder)), LOCAL
    elif target == LOCAL:
        store, origin = Store(settings.home()), LOCAL
    else:
        endpoint = _remote(target)
        store, origin = Store(settings.home()), endpoint.name
        if not options.offline:
            return endpoint, store, origin
    workspace = Workspace(
        store, origin, offline=options.offline, allow_paid=options.allow_paid, project_root=Path.cwd()
    )
    cleanup.callback(workspace.close)
    return InProcess("demo" if target == "demo" else origin, workspace), store, origin


def _remote(target: str | tuple[str, ...]) -> Endpoint:
    if isinstance(target, tuple) and target:
        return Command(target)
    raise InputError('That is not a server. Give "demo", "local", a URL, or a command as a list of words.')
