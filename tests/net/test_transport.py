"""Every HTTP user of the kit, through one proxy, to a host that has a private certificate."""

import asyncio
import socketserver
import ssl
import threading
from contextlib import suppress

import pytest
import trustme

import kit
from kit.agent.models import Request
from kit.agent.provider import Provider
from kit.client.download.hosts import Hosts
from kit.connections import define_connection
from kit.errors import InputError
from kit.net.retry import retrying
from kit.net.transport import CERTIFICATE_VARIABLES
from kit.review.jev import Jev
from kit.store.bucket.address import Address
from tests.connections.web import Web

pytestmark = pytest.mark.anyio

# The name stands for this machine, but the kit does not count it as loopback.
HOST = "evidence.localhost"
AUTHORITY = trustme.CA()


class Tunnel(socketserver.StreamRequestHandler):
    """Accepts a CONNECT, then plays the host itself: it notes the request and answers 404."""

    def handle(self):
        self.server.tunnels.append(head(self.rfile))
        self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
        with (
            suppress(OSError),
            self.server.tls.wrap_socket(self.connection, server_side=True) as secure,
            secure.makefile("rb") as incoming,
        ):
            self.server.arrived.append(head(incoming))
            secure.sendall(b"HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\nConnection: close\r\n\r\n")


def head(incoming):
    first = incoming.readline().decode()
    while incoming.readline().strip():
        pass
    return first


@pytest.fixture
def proxy(home, monkeypatch):
    monkeypatch.setattr("kit.net.retry.FIRST_PAUSE_SECONDS", 0.001)
    for name in (*CERTIFICATE_VARIABLES, "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.lower(), raising=False)
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Tunnel) as server:
        server.daemon_threads, server.tunnels, server.arrived = True, [], []
        server.url = f"http://127.0.0.1:{server.server_address[1]}"
        server.origin = f"https://{HOST}:{server.server_address[1]}"
        server.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        AUTHORITY.issue_cert(HOST).configure_cert(server.tls)
        threading.Thread(target=server.serve_forever, args=[0.002], daemon=True).start()
        yield server
        server.shutdown()


async def download(origin):
    hosts = Hosts(1)

    async def attempt():
        async with hosts.get(f"{origin}/file", {}):
            pass

    try:
        await retrying(attempt)
    finally:
        await hosts.close()


async def model(origin):
    provider = Provider(f"{origin}/v1", None)
    try:
        await provider.complete("m", Request("", [], [], []), lambda _: None)
    finally:
        await provider.close()


async def jev(origin):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TYPESAFE_API_KEY", "key-for-a-test")
        patch.setenv("TYPESAFE_BASE_URL", origin)
        await Jev().ask({"memo": "x"}, {"q": {"type": "noul", "instructions": "Is it?"}})


async def bucket(origin):
    from kit.store.bucket.objects import Objects

    keys = {"access_key_id": "id", "secret_access_key": "secret-for-a-test"}
    await asyncio.to_thread(Objects(Address("bucket", "", origin, "us-east-1", keys)).read, "key")


USERS = {
    "POST /mcp": lambda origin: kit.connect(f"{origin}/mcp"),
    "GET /sse": lambda origin: kit.connect(f"{origin}/sse"),
    "GET /file": download,
    "GET /page": lambda origin: define_connection(id="a", origin=origin).fetch("/page"),
    "POST /v1/chat/completions": model,
    "POST /v1/systemone": jev,
    "GET /bucket/key": bucket,
}


async def send_each(origin):
    for send in USERS.values():
        with suppress(kit.KitError):
            await send(origin)


@pytest.mark.parametrize(
    ("certificates", "through"),
    [
        ("REQUESTS_CA_BUNDLE", "HTTPS_PROXY"),
        ("SSL_CERT_FILE", "https_proxy"),
        ("CURL_CA_BUNDLE", "ALL_PROXY"),
    ],
)
async def test_all_use_the_same_proxy_and_certificate(proxy, monkeypatch, tmp_path, certificates, through):
    AUTHORITY.cert_pem.write_to_path(tmp_path / "authority.pem")
    monkeypatch.setenv(certificates, str(tmp_path / "authority.pem"))
    monkeypatch.setenv(through, proxy.url)
    await send_each(proxy.origin)
    assert {line.rpartition(" ")[0] for line in proxy.arrived} == set(USERS)


async def test_none_trusts_a_certificate_that_no_variable_names(proxy, monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", proxy.url)
    await send_each(proxy.origin)
    assert len(proxy.tunnels) >= len(USERS)
    assert not any(proxy.arrived)


async def test_none_sends_loopback_through_a_proxy(proxy, monkeypatch):
    for name in ("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"):
        monkeypatch.setenv(name, proxy.url)
    with Web() as web:
        await send_each(web.url)
    assert {f"{request.method} {request.target}" for request in web.requests} == set(USERS)
    assert not proxy.tunnels


async def test_a_proxy_that_cannot_be_used_is_named_without_its_password(proxy, monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", "ftp://me:hunter22@127.0.0.1:1")
    with pytest.raises(InputError, match="HTTPS_PROXY") as raised:
        await USERS["GET /page"](proxy.origin)
    assert "hunter22" not in str(raised.value)
