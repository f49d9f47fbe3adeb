import hashlib
import logging
import random

import pytest

import kit
from tests.plain_server import PlainServer


def noise(size, seed=0):
    return random.Random(seed).randbytes(size)


def tree(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()
    }


@pytest.fixture
def server(monkeypatch, caplog, home):
    """Whatever the test did, no secret was logged or stored, and no blob has the wrong bytes."""
    caplog.set_level(logging.DEBUG)
    monkeypatch.setattr("kit.net.retry.FIRST_PAUSE_SECONDS", 0.001)
    with PlainServer() as server:
        monkeypatch.setenv("KIT_URL", server.url)
        monkeypatch.setenv("KIT_TOKEN", server.token)
        yield server
    assert not any("Authorization" in request.headers for request in server.file_requests)
    logged = "\n".join(record.getMessage() for record in caplog.get_records("call"))
    for text in [logged.encode(), *tree(home / "catalogs").values()]:
        assert b"signature=" not in text
        assert server.token.encode() not in text
    for name, data in tree(home / "blobs").items():
        assert name.endswith(hashlib.sha256(data).hexdigest())


@pytest.fixture
async def remote(server):
    async with kit.connect() as client:
        yield client
