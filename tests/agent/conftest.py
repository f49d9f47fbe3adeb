import pytest

from kit.client.shared import shared
from tests.agent.model_server import ModelServer


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr("kit.net.retry.FIRST_PAUSE_SECONDS", 0.001)
    with ModelServer() as running:
        yield running


@pytest.fixture(autouse=True)
def _close_default_clients():
    yield
    shared.close()
