"""A fixture that runs a test on each kind of store. Use it with `from tests.stores import store_url`.

KIT_TEST_S3 names a test server and its bucket, as http://KEY:SECRET@127.0.0.1:PORT/BUCKET.
"""

import asyncio
import os
import threading
import uuid
from contextlib import contextmanager, nullcontext
from urllib.parse import urlsplit

import pytest

from kit import settings
from kit.store.store import Store


def service(variable, what):
    """A test server's URL. Under KIT_TEST_REQUIRE=1, which CI sets, the lack of one fails the test."""
    if not (url := os.environ.get(variable)):
        give_up = pytest.fail if os.environ.get("KIT_TEST_REQUIRE") == "1" else pytest.skip
        give_up(f"{variable} names no {what}; .ci/with-services starts one")
    return url


def bucket_environment(server):
    """The variables for a fresh prefix in the test bucket."""
    parts = urlsplit(server)
    return {
        "AWS_ENDPOINT_URL": f"{parts.scheme}://{parts.hostname}:{parts.port}",
        "AWS_ACCESS_KEY_ID": parts.username,
        "AWS_SECRET_ACCESS_KEY": parts.password,
        "KIT_STORE": f"s3:/{parts.path}/{uuid.uuid4().hex[:12]}",
    }


def without_aws_settings(monkeypatch):
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)


@contextmanager
def _in_bucket(monkeypatch):
    """Also fails the test if any of the kit's event loops waits on the bucket."""
    variables = bucket_environment(service("KIT_TEST_S3", "S3 server"))
    from kit.store.bucket.objects import Objects

    without_aws_settings(monkeypatch)
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    request, blocked = Objects._request, []

    def watched(self, **options):
        if asyncio._get_running_loop() and threading.current_thread() is not threading.main_thread():
            blocked.append(threading.current_thread().name)
            raise AssertionError("A request to the bucket was made on an event loop.")
        return request(self, **options)

    monkeypatch.setattr(Objects, "_request", watched)
    monkeypatch.setattr("kit.store.bucket.objects.KEY_REST_SECONDS", 0)
    yield variables["KIT_STORE"]
    assert not blocked


@pytest.fixture
def bucket(home, monkeypatch):
    """The URL of an empty bucket store, which is also put in KIT_STORE."""
    with _in_bucket(monkeypatch) as url:
        yield url


@pytest.fixture(params=["folder", pytest.param("bucket", marks=pytest.mark.team)])
def store_url(request, home, monkeypatch):
    """None for the folder, or a URL as from `bucket`."""
    with _in_bucket(monkeypatch) if request.param == "bucket" else nullcontext() as url:
        yield url


def open_store():
    """The store that `store_url` chose, as a new process would find it."""
    return Store(settings.home(), os.environ.get("KIT_STORE"))
