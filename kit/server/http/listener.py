"""Listening on a port until told to stop."""

import errno
import socket
from collections.abc import Callable

import uvicorn

from kit.errors import InputError
from kit.server.http.access import Access
from kit.server.http.load import Load
from kit.server.http.log import RequestLog
from kit.server.http.routes import Application
from kit.server.workspace import Workspace

# Under the ten seconds that container runtimes allow before they kill.
GRACE_SECONDS = 8
# Longer than clients keep an idle connection, so that none sends a call down one that is being closed.
KEEP_ALIVE_SECONDS = 75


class _Server(uvicorn.Server):
    load: Load
    on_stopping: Callable[[], None]

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self.on_stopping()
        # A call at work gets time to finish. One that only waits can ask another replica at once.
        self.load.waits.cancel_all()
        await super().shutdown(sockets)


class Listener:
    """Holds its port from the start, so `url` is known, and clients may connect, before `run`."""

    def __init__(
        self,
        workspace: Workspace,
        access: Access,
        port: int,
        log: RequestLog | None = None,
        *,
        with_worker: bool = False,
    ) -> None:
        """`with_worker` gives the work on evidence a process of its own."""
        application = Application(workspace, access, log, with_worker=with_worker)
        self._socket = _listen(access.host, port)
        host = f"[{access.host}]" if ":" in access.host else access.host
        self.url = f"http://{host}:{self._socket.getsockname()[1]}/mcp"
        self._server = _Server(
            uvicorn.Config(
                application,
                lifespan="on",
                ws="none",
                log_config=None,
                # It would record every link's signature.
                access_log=False,
                server_header=False,
                timeout_keep_alive=KEEP_ALIVE_SECONDS,
                timeout_graceful_shutdown=GRACE_SECONDS,
            )
        )
        self._server.load = application.load

    def run(self, on_stopping: Callable[[], None] = lambda: None) -> None:
        self._server.on_stopping = on_stopping
        with self._socket:
            self._server.run([self._socket])

    def stop(self) -> None:
        """Safe to call from another thread or a signal handler."""
        self._server.should_exit = True


def _listen(host: str, port: int) -> socket.socket:
    if not 0 <= port <= 65535:
        raise InputError(f"There is no port {port}. Give --port a number up to 65535, or 0 for a free one.")
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listening = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise InputError(
                f"Port {port} is in use, perhaps by another `kit serve`. Stop that, or pass another --port."
            ) from None
        raise InputError(
            f"Could not listen on {host} port {port}: {error.strerror}. Check --host and --port."
        ) from None
    # Connections inherit this. Without it, each reply's body waits 40 ms behind its headers.
    listening.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listening
