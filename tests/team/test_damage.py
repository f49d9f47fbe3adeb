"""A bucket's local copies, and a service that takes one write a second to a key, as R2 does."""

import os
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import pytest

from kit.store.blobs import blob_key
from kit.store.store import Store
from tests.stores import open_store
from tests.team.helpers import add, contents

pytestmark = pytest.mark.team


def test_a_changed_local_copy_is_not_served(bucket):
    store = open_store()
    add(store, "X", {"a.txt": "Net income was 72,880."})
    file = store.catalog().inventory("X").file("a.txt")
    for read in (lambda: store.blobs.read_range(file, 0, 99), lambda: store.blobs.path(file).read_bytes()):
        store.blobs.path(file).write_bytes(b"Net income was 32,880.")
        assert read() == b"Net income was 72,880."


def test_a_sound_local_copy_hides_no_damage_from_the_doctor(bucket, command):
    store = open_store()
    add(store, "X", {"a.txt": "one"})
    store.storage.write(blob_key(store.catalog().inventory("X").file("a.txt").sha256), b"eno")
    checks = command("doctor", "X", "--json").json["checks"]
    assert any(row["check"] == "store" and "damaged" in row["detail"] for row in checks)


def test_a_buckets_history_is_mended(bucket, command):
    add(open_store(), "X", {"a.txt": "one"})
    open_store().storage.write("catalogs/local/_X/history/00000001", b"")
    assert "kit store repair" in command("doctor", "X").out
    assert command("store", "repair").status == 0
    assert contents(open_store(), "X") == {"a.txt": "one"}


@pytest.fixture
def refused(bucket, monkeypatch):
    """The writes that a strict stand-in, in front of the test server, answered with 429."""
    target, written, refused, lock = urlsplit(os.environ["AWS_ENDPOINT_URL"]).netloc, {}, [], threading.Lock()

    class Strict(BaseHTTPRequestHandler):
        def forward(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            if self.command == "PUT":
                with lock:
                    too_soon = time.monotonic() < written.get(self.path, 0) + 1
                    written[self.path] = time.monotonic()
                if too_soon:
                    refused.append(self.path)
                    self.send_error(429)
                    return
            upstream = HTTPConnection(target)
            upstream.request(self.command, self.path, body, dict(self.headers))
            reply = upstream.getresponse()
            self.send_response_only(reply.status)
            for name, value in reply.getheaders():
                if name.lower() not in ("transfer-encoding", "connection"):
                    self.send_header(name, value)
            self.end_headers()
            self.wfile.write(reply.read())
            upstream.close()

        do_GET = do_HEAD = do_PUT = forward

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Strict) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setattr("kit.store.bucket.objects.KEY_REST_SECONDS", 1.1)
        yield refused
        server.shutdown()


def test_a_first_publish_writes_no_key_twice_in_a_second(refused):
    add(open_store(), "X", {"a.txt": "one"})
    assert (contents(open_store(), "X"), refused) == ({"a.txt": "one"}, [])


@pytest.mark.slow
def test_writers_who_meet_on_a_key_wait_their_turn(refused, bucket, tmp_path):
    def write(number):
        add(Store(tmp_path / f"machine{number}", bucket), "X", {f"{number}.txt": "the same bytes"})

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(write, range(3)))
    assert refused and len(contents(open_store(), "X")) == 3
