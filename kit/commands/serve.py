import os
import shlex
import signal
import sys
import threading
from contextlib import ExitStack, closing
from pathlib import Path
from typing import TYPE_CHECKING

from kit import progress, settings
from kit.client.transport.loop import run_sync
from kit.commands._session import DEFAULTS, VerbSession
from kit.errors import InputError
from kit.progress import in_kernel

if TYPE_CHECKING:
    from kit.server.http.log import RequestLog
    from kit.server.workspace import Workspace

HOST = "127.0.0.1"
PORT = 8377
STANDARD_ERROR = 2


def serve(
    *,
    http: bool = False,
    tools: str | None = None,
    host: str = HOST,
    port: int = PORT,
    no_auth: bool = False,
    public_url: str | None = None,
    root: Path | None = None,
    agent: str | None = None,
    store: str | None = None,
    database: str | None = None,
    quiet: bool = False,
    session: VerbSession = DEFAULTS,
) -> None:
    """Serve the store to MCP clients, over stdio or HTTP.

    Example: `kit serve --http --port 8377`

    Args:
        http: Listen at /mcp, and at /sse for legacy clients. The token is KIT_TOKEN, else a kept one.
            KIT_READ_TOKEN adds a read-only one.
        tools: Offer only these families, such as research,board. The others are evidence, compute, wiki,
            gather, review, compact and proxy.
        host: The address to listen on.
        port: The port to listen on. 0 takes a free one.
        no_auth: Ask for no token. Allowed on loopback only.
        public_url: Where clients reach the server through a reverse proxy.
        root: The folder that file tools may read. By default the working folder, and none over HTTP.
        agent: The caller's name on the task board.
        store: An s3://bucket/prefix for the evidence and the wiki. By default KIT_STORE, else KIT_HOME.
        database: A postgresql:// URL for the task board and gather runs. By default KIT_DATABASE.
        quiet: Write no request log.
    """
    from kit.client.proxy import call_upstream
    from kit.client.transport.endpoints import open_workspace

    if in_kernel():
        raise InputError("A server would hold this kernel for good. Run `kit serve` in a terminal.")
    if session.server not in (None, "local", "demo"):
        raise InputError(
            "`kit serve` serves the local store or the demo. Use --server local or --server demo."
        )
    if not http and (host, port, no_auth, public_url) != (HOST, PORT, False, None):
        raise InputError("--host, --port, --no-auth and --public-url are for HTTP. Add --http.")
    if no_auth and session.token_env:
        raise InputError("--no-auth and --token-env contradict each other. Leave one out.")
    if session.server == "demo" and (store or database):
        raise InputError("The demo is thrown away, so it takes no --store or --database. Leave them out.")
    if "" in (store, database):
        raise InputError("--store or --database is empty. Give it a URL, or leave it out.")
    if root and not root.expanduser().is_dir():
        raise InputError(f"--root {root} is not a folder. Name the folder that file tools may read.")
    families = None if tools is None else _families(tools)
    settings.drop_placeholders()
    project_root = root.expanduser().resolve() if root else None if http else Path.cwd()
    with ExitStack() as cleanup:
        workspace = open_workspace(
            session.server or "local",
            session.options(inherit=False),
            cleanup,
            call_upstream,
            project_root=project_root,
            agent=agent,
            bucket=store,
            database=database,
        )
        workspace.families = families
        if database or (http and settings.text("KIT_DATABASE")):
            from kit.server.http.health import check_database

            check_database(workspace)
        cleanup.enter_context(progress.silenced())
        if http:
            from kit.server.http.log import RequestLog

            log = None if quiet else cleanup.enter_context(closing(RequestLog(STANDARD_ERROR)))
            _serve_http(workspace, host, port, public_url, no_auth, session.token_env, log)
        else:
            _serve_stdio(workspace, cleanup)


def _families(typed: str) -> list[str]:
    from kit.server.app import FAMILIES

    names = typed.lower().replace(",", " ").split()
    if not names or not set(names) <= set(FAMILIES):
        raise InputError(f"--tools is {typed!r}. Name some of these, with commas: {', '.join(FAMILIES)}.")
    return names


def _serve_stdio(workspace: "Workspace", cleanup: ExitStack) -> None:
    from kit.server.app import serve_stdio

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        run_sync(serve_stdio(workspace))
    except KeyboardInterrupt:
        cleanup.close()
        # A thread is blocked on standard input, and an ordinary exit would wait for it.
        os._exit(0)


def _serve_http(
    workspace: "Workspace",
    host: str,
    port: int,
    public_url: str | None,
    no_auth: bool,
    variable: str | None,
    log: "RequestLog | None",
) -> None:
    from kit.client.transport.tokens import named_token
    from kit.net.transport import is_loopback
    from kit.server.http.access import TOKEN_FILE, Access, checked_token, kept_token
    from kit.server.http.listener import GRACE_SECONDS, Listener

    if no_auth:
        token, value = None, ""
    elif variable or settings.text("KIT_TOKEN"):
        variable = variable or "KIT_TOKEN"
        token, value = named_token(variable).value, f"<the value of {variable} here>"
    else:
        file = settings.home() / TOKEN_FILE
        token, value = kept_token(file), f'"$(cat {shlex.quote(str(file))})"'
    read_token = checked_token(settings.text("KIT_READ_TOKEN"), "KIT_READ_TOKEN") or None
    listener = Listener(workspace, Access(token, host, public_url, read_token), port, log, with_worker=True)
    # uvicorn raises the signal again once it has stopped, which would skip the clean-up.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: listener.stop())
    url = f"{public_url.rstrip('/').removesuffix('/mcp')}/mcp" if public_url else listener.url
    lines = [f"Serving {listener.url} until Ctrl-C. To connect:", f"  export KIT_URL={url}"]
    if token:
        lines.append(f"  export KIT_TOKEN={value}")
    if not is_loopback(host) and not public_url:
        lines.append("The kit sends a token to another machine only over HTTPS. See --public-url.")
    if workspace.store.storage.remote and not (workspace.database or settings.text("KIT_DATABASE")):
        lines.append("The task board is in this replica's own file. To share it, pass --database.")
    print("\n".join(lines), file=sys.stderr, flush=True)
    # An ordinary exit waits for every thread, and one that is stuck on a silent bucket would hold it up.
    last_resort = threading.Timer(GRACE_SECONDS + 1, os._exit, [0])
    last_resort.daemon = True
    listener.run(last_resort.start)
