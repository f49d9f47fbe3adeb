import pytest

import kit
from kit.server.demo import demo_store
from kit.server.workspace import Workspace
from tests.client.transport.serving import TOKEN, serving
from tests.plain_server import PlainServer

FILES = {"10-K/2025.htm": b"<p>We rely on a <b>single</b> supplier.</p>", "notes.txt": b"the end"}


@pytest.fixture(autouse=True)
def _short_pauses(monkeypatch):
    monkeypatch.setattr("kit.net.retry.FIRST_PAUSE_SECONDS", 0.001)


@pytest.fixture
def plain(home, monkeypatch):
    with PlainServer() as server:
        server.publish("ACME", FILES)
        monkeypatch.setenv("PLAIN_TOKEN", server.token)
        yield server


@pytest.fixture
def connect(plain):
    return lambda url=plain.url: kit.connect(url, token_env="PLAIN_TOKEN", allow_paid=True)


@pytest.fixture
async def remote(connect):
    async with connect() as client:
        yield client


@pytest.fixture(scope="session")
def demo_workspace(tmp_path_factory):
    workspace = Workspace(demo_store(tmp_path_factory.mktemp("served")))
    yield workspace
    workspace.close()


@pytest.fixture(scope="session")
def _ours(demo_workspace):
    with serving(demo_workspace) as server:
        yield server


@pytest.fixture
def ours(_ours, home, monkeypatch):
    """Our HTTP server on the demo, with its token in TEAM_TOKEN."""
    monkeypatch.setenv("TEAM_TOKEN", TOKEN)
    return _ours
