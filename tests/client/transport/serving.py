"""Our HTTP server in a thread, on a free loopback port.

with serving(Workspace(Store(folder))) as server:
    monkeypatch.setenv("TEAM_TOKEN", server.token)
    client = await kit.connect(server.url, token_env="TEAM_TOKEN")
"""

import threading
from contextlib import contextmanager
from dataclasses import dataclass

from kit.server.http.access import Access
from kit.server.http.listener import Listener

TOKEN = "test-token-4f9a1c7e"


@dataclass
class Served:
    url: str
    token: str | None

    @property
    def base(self):
        return self.url.removesuffix("/mcp")

    @property
    def sse_url(self):
        return f"{self.base}/sse"

    @property
    def headers(self):
        return {"Authorization": f"Bearer {self.token}"} if self.token else {}


@contextmanager
def serving(workspace, *, token=TOKEN, port=0, public_url=None):
    """`token=None` serves without authentication. The caller closes the workspace."""
    listener = Listener(workspace, Access(token, public_url=public_url), port)
    thread = threading.Thread(target=listener.run, daemon=True)
    thread.start()
    try:
        yield Served(listener.url, token)
    finally:
        listener.stop()
        thread.join()
