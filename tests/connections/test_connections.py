import asyncio
import base64
import gzip
import json
import logging
import posixpath
import random
import threading
import traceback
from urllib.parse import quote, unquote

import pytest

from kit.connections import Secret, bearer, define_connection, redact, use_secret
from kit.connections.rules import Destination
from kit.errors import (
    AuthenticationError,
    InputError,
    KitError,
    NotAllowedError,
    ServerTimeoutError,
    UnreachableError,
)
from kit.net.secrets import public_url
from tests.connections.web import Answer, Web, redirect

pytestmark = pytest.mark.anyio
TOKEN = 'hush/9f+2c"71=aB<e5d0'


@pytest.fixture
def web():
    with Web() as web:
        web.routes["*"] = b'{"ok": true}'
        yield web


@pytest.fixture
def other():
    with Web() as web:
        web.routes["*"] = b"archive"
        yield web


@pytest.fixture
def github(web, other, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", TOKEN)
    return define_connection(
        id="github-api",
        origin=web.url,
        methods=["GET", "head", "POST"],
        path_prefix="/repos/",
        redirect_origins=[{"origin": other.url, "path_prefix": "/opencomputer/"}],
        headers={"Authorization": bearer(use_secret("GITHUB_TOKEN")), "X-Team": "research"},
    )


async def test_a_request_carries_its_secret_and_body(github, web):
    response = await github.fetch("/repos/a/./x/../b", method="post", params={"q": "a b"}, json={"n": 1})
    assert (response.status_code, response.json()) == (200, {"ok": True})
    (request,) = web.requests
    assert (request.method, json.loads(request.body)) == ("POST", {"n": 1})
    assert request.target in ("/repos/a/b?q=a+b", "/repos/a/b?q=a%20b")
    assert request.headers["Authorization"] == f"Bearer {TOKEN}"
    assert "authorization" not in response.request.headers


async def test_params_add_to_a_query(github, web):
    await github.fetch("/repos/a?page=2", params={"q": "x"})
    assert web.asked() == ["/repos/a?page=2&q=x"]


async def test_refusals_come_before_the_secret_is_read(github, web, other, monkeypatch):
    monkeypatch.setattr(Secret, "resolve", lambda _: pytest.fail("the secret was read"))
    outside = [
        *("/user", "/repos", "/repository/x", "repos/x", "", "/repos/../user", "/repos/%2e%2e/user"),
        *(
            "/repos/.%2E/user",
            "/repos/..%2fuser",
            "/repos/a%2Fb",
            "/repos/%252e%252e/user",
            "/repos/..;/user",
        ),
        *("/repos/..\\user", "/repos/a%5c..", "/repos/a\r\nX: y", "/repos/%00", "/user?/repos/", "/repos/.."),
        *("/repos/%c0%ae%c0%ae/user", other.url.removeprefix("http:") + "/repos/x", other.url + "/repos/x"),
    ]
    for path in outside:
        with pytest.raises(NotAllowedError, match="only paths under /repos/"):
            await github.fetch(path)
    with pytest.raises(NotAllowedError, match="not DELETE"):
        await github.fetch("/repos/x", method="DELETE")
    for header in ("Host", "Cookie", "x-team", "X-HTTP-Method-Override"):
        with pytest.raises(NotAllowedError):
            await github.fetch("/repos/x", headers={header: "DELETE"})
    assert not web.requests and not other.requests


def test_no_accepted_path_leaves_its_prefix():
    pieces = [
        "/",
        "/",
        "/",
        "..",
        ".",
        "%2e",
        "%2F",
        "%25",
        "2e",
        "2f",
        "repos",
        "x",
        ";",
        "\\",
        "?",
        "#",
        "é",
        " ",
    ]
    choices, accepted = random.Random(5), 0
    destination = Destination("https://example.com", "/repos")
    for _ in range(5000):
        url = destination.url("/repos" + "".join(choices.choices(pieces, k=choices.randint(0, 7))))
        if url is not None:
            accepted += 1
            as_served = posixpath.normpath(unquote(unquote(url.raw_path.decode().partition("?")[0])))
            assert (as_served + "/").startswith("/repos/") and url.host == "example.com"
    assert accepted > 500


@pytest.mark.parametrize(
    "options",
    [
        {"origin": "http://example.com"},
        {"origin": "http://127.0.0.1.example.com"},
        {"origin": "https://me:hunter22@example.com"},
        {"origin": "https://example.com/api"},
        {"origin": "example.com"},
        {"redirect_origins": ["http://example.com"]},
        {"redirect_origins": [{"host": "example.com"}]},
        {"path_prefix": "/a/../b"},
        {"methods": ["TRACE"]},
        {"headers": {"Authorization": "Bearer hunter22"}},
        {"headers": {"X-API-Key": "hunter22"}},
        {"headers": {"Cookie": "id=hunter22"}},
        {"headers": {"X-Other": "Basic hunter22"}},
        {"headers": {"X-Other": f"Key {use_secret('NAME')}"}},
        {"headers": {"Accept": "a\nhunter22"}},
    ],
)
def test_unsafe_definitions_are_refused_without_being_repeated(options):
    with pytest.raises(KitError) as refusal:
        define_connection(**{"id": "api", "origin": "https://example.com", **options})
    assert "hunter22" not in str(refusal.value)


def test_origins_have_one_spelling():
    assert define_connection(id="a", origin="HTTPS://Example.com:443/").origin == "https://example.com"
    assert define_connection(id="a", origin="http://[::1]:81").origin == "http://[::1]:81"


def test_a_value_is_not_taken_for_a_name():
    for mistake in (
        lambda: bearer("abc"),
        lambda: use_secret("sk-abc"),
        lambda: use_secret("ghp_" + "aB3" * 12),
    ):
        with pytest.raises(InputError):
            mistake()


@pytest.mark.parametrize("value", ["", "first-line\nsecond-line"])
async def test_an_unusable_secret_is_named_and_not_shown(github, web, monkeypatch, value):
    monkeypatch.setenv("GITHUB_TOKEN", value)
    with pytest.raises(AuthenticationError, match="Export GITHUB_TOKEN") as refusal:
        await github.fetch("/repos/x")
    assert "first-line" not in str(refusal.value) and not web.requests


async def test_one_declared_redirect_is_followed_bare(github, web, other):
    web.routes["*"] = Answer(
        status=302, headers={"Location": f"{other.url}/opencomputer/a?sig=1", "Set-Cookie": "a=b"}
    )
    response = await github.fetch("/repos/x", headers={"X-Trace": "7"})
    assert response.text == "archive" and "sig" not in str(response.url)
    assert other.asked() == ["/opencomputer/a?sig=1"]
    assert not {"authorization", "x-team", "x-trace", "cookie"} & set(
        map(str.lower, other.requests[0].headers)
    )


async def test_other_redirects_are_refused(github, web, other):
    for location in ("/repos/y", f"{other.url}/else", f"{other.url}/opencomputer/%2e%2e/else", ""):
        web.routes["*"] = redirect(location)
        with pytest.raises(NotAllowedError, match="redirect_origins"):
            await github.fetch("/repos/x")
    web.routes["*"] = redirect(f"{other.url}/opencomputer/a?t={quote(TOKEN)}")
    with pytest.raises(NotAllowedError, match="secret in a redirect"):
        await github.fetch("/repos/x")
    web.routes["*"] = redirect(f"{other.url}/opencomputer/a", 307)
    with pytest.raises(NotAllowedError, match="only GET and HEAD"):
        await github.fetch("/repos/x", method="POST")
    assert not other.requests
    other.routes["*"] = redirect(f"{other.url}/opencomputer/b")
    with pytest.raises(NotAllowedError, match="twice"):
        await github.fetch("/repos/x")
    assert len(other.requests) == 1


async def test_an_echoed_secret_shows_nowhere(github, web, caplog):
    caplog.set_level(logging.DEBUG)
    echoes = [
        TOKEN,
        json.dumps(TOKEN),
        quote(TOKEN, safe=""),
        base64.b64encode(b"u:" + TOKEN.encode()).decode(),
    ]
    web.routes["*"] = Answer(" ".join(echoes).encode(), 401, {"X-Echo": TOKEN})
    response = await github.fetch("/repos/x")
    assert response.text.count("<hidden>") == 4 and response.headers["x-echo"] == "<hidden>"
    web.routes["*"] = Answer(headers={f"Bad header {TOKEN}": "x"})
    with pytest.raises(UnreachableError) as failure:
        await github.fetch("/repos/x")
    assert "X-Echo" in caplog.text
    shown = caplog.text + repr(github) + repr(response) + "".join(traceback.format_exception(failure.value))
    assert "hush" not in shown
    assert redact(f"said {TOKEN}.") == "said <hidden>."


async def test_a_stream_gives_exact_bytes_and_stops_at_an_echo(github, web):
    data = random.Random(1).randbytes(300_000)
    web.routes["*"] = [data, data + TOKEN.encode() + data]
    async with github.stream("/repos/x") as reply:
        chunks = [chunk async for chunk in reply.chunks()]
    assert b"".join(chunks) == data and len(chunks) > 1
    with pytest.raises(NotAllowedError, match="repeats a secret"):
        async with github.stream("/repos/x") as reply:
            async for chunk in reply.chunks():
                assert b"hush" not in chunk


async def test_size_is_limited_after_decompression(web):
    connection = define_connection(id="a", origin=web.url, max_bytes=1000)
    web.routes["*"] = [
        Answer(gzip.compress(b"a" * n), headers={"Content-Encoding": "gzip"}) for n in (1000, 1001)
    ]
    assert (await connection.fetch("/")).content == b"a" * 1000
    with pytest.raises(NotAllowedError, match="over the limit"):
        await connection.fetch("/")


async def test_a_cut_or_slow_reply_is_an_error(web):
    web.routes["/cut"] = Answer(b"half", headers={"Content-Length": 8, "Connection": "close"})
    gave_up = threading.Event()
    web.routes["/slow"] = lambda _: gave_up.wait(10) and b""
    with pytest.raises(UnreachableError):
        await define_connection(id="a", origin=web.url).fetch("/cut")
    with pytest.raises(ServerTimeoutError):
        await define_connection(id="a", origin=web.url, timeout=0.05).fetch("/slow")
    gave_up.set()


def test_a_connection_serves_any_event_loop_and_no_proxy_sees_loopback(github, other, monkeypatch):
    for name in ("http_proxy", "https_proxy", "all_proxy"):
        monkeypatch.setenv(name, other.url)
    monkeypatch.setenv("no_proxy", "")
    assert [asyncio.run(github.fetch("/repos/x")).status_code for _ in range(2)] == [200, 200]
    assert not other.requests


@pytest.mark.parametrize(
    ("url", "public"),
    [
        ("https://a.com/f.pdf?X-Amz-Date=1&X-Amz-Signature=ab", "https://a.com/f.pdf"),
        ("https://a.com/f.pdf?sv=1&se=2&sig=ab#page=2", "https://a.com/f.pdf"),
        ("https://me:pw@a.com/get?id=5&api_key=ab&t=a1b2c3d4e5f6a7b8c9d0e1", "https://a.com/get?id=5"),
    ],
)
def test_public_urls_hold_no_credential(url, public):
    assert public_url(url) == public
