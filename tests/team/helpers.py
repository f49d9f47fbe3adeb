"""Real replicas, and a cable to a test server that can be pulled."""

import os
import re
import socket
import subprocess
import sys
import tempfile
import threading
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from kit.server.http.access import Access
from kit.server.http.listener import Listener
from kit.server.workspace import Workspace
from kit.store import intake
from tests.files import write_files
from tests.kernel import wait_until
from tests.stores import open_store

TOKEN = "full-token-81c5e2"
READ_TOKEN = "read-token-3d90aa"


def add(store, ticker, files):
    """Publish {path: text or bytes}, and return the version."""
    with tempfile.TemporaryDirectory() as folder:
        return intake.add(store, ticker, [write_files(folder, files)], replace=True).version


def contents(store, ticker, version=None):
    return {f.path: store.blobs.read(f).decode() for f in store.catalog().inventory(ticker, version).files}


class Cable:
    """Forwards a loopback port to `url`'s. `sent` counts the bytes that went towards the server."""

    def __init__(self, url):
        target = urlsplit(url)
        self._target = (target.hostname, target.port)
        self._listening = socket.create_server(("127.0.0.1", 0))
        self.url = url.replace(f":{target.port}", f":{self._listening.getsockname()[1]}")
        self.sent = self.accepted = 0
        self.state = "up"
        self._sockets = []
        threading.Thread(target=self._accept, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._sockets.append(self._listening)
        self.become("down")

    def become(self, state):
        """up, down (connections are dropped) or silent (they are taken, and never answered)."""
        self.state = state
        while self._sockets:
            with suppress(OSError), self._sockets.pop() as end:
                end.shutdown(socket.SHUT_RDWR)

    def _accept(self):
        with suppress(OSError):
            while True:
                near, _ = self._listening.accept()
                self.accepted += 1
                if self.state == "down":
                    near.close()
                    continue
                self._sockets.append(near)
                if self.state == "up":
                    self._sockets.append(far := socket.create_connection(self._target))
                    for ends in ((near, far, True), (far, near, False)):
                        ends[0].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                        threading.Thread(target=self._pump, args=ends, daemon=True).start()

    def _pump(self, source, sink, counted):
        with suppress(OSError):
            while data := source.recv(1 << 16):
                self.sent += counted * len(data)
                sink.sendall(data)
            sink.shutdown(socket.SHUT_WR)


@contextmanager
def listening(store=None, **options):
    with closing(Workspace(store or open_store(), **options)) as workspace:
        listener = Listener(workspace, Access(TOKEN, read_token=READ_TOKEN), 0)
        thread = threading.Thread(target=listener.run, daemon=True)
        thread.start()
        try:
            yield listener
        finally:
            listener.stop()
            thread.join()


@dataclass
class Replica:
    process: subprocess.Popen
    log: Path

    @property
    def url(self):
        def announced():
            assert self.process.poll() is None, self.log.read_text()
            return re.search(r"Serving (\S+) ", self.log.read_text())

        wait_until(announced, 60)
        return announced()[1]


@contextmanager
def replica(home, *options, **variables):
    """`kit serve --http` in a process and a home of its own."""
    home.mkdir(parents=True, exist_ok=True)
    tokens = {"KIT_TOKEN": TOKEN, "KIT_READ_TOKEN": READ_TOKEN}
    words = [sys.executable, "-m", "kit", "serve", "--http", "--port", "0", *options]
    log = home.with_suffix(".log")
    with log.open("wb") as errors:
        process = subprocess.Popen(
            words, stderr=errors, env={**os.environ, "KIT_HOME": str(home), **tokens, **variables}
        )
    try:
        yield Replica(process, log)
    finally:
        process.kill()
        process.wait()
