"""Our HTTP server, as curl, a browser and the kit see it."""

import asyncio
import hashlib
import json
import logging
import shutil
import subprocess
import time
from types import SimpleNamespace

import httpx
import mcp
import pytest

import kit
from kit import errors, settings
from kit.server.http import links, transports
from kit.server.http.access import Access, kept_token
from kit.server.workspace import Workspace
from kit.store.store import Store
from tests.client.transport.serving import serving

pytestmark = pytest.mark.anyio

LIST = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
TYPED = {"Accept": "application/json", "MCP-Protocol-Version": "2026-07-28", "Mcp-Method": "tools/list"}


@pytest.fixture(scope="module")
def http():
    with httpx.Client(verify=False, trust_env=False) as client:
        yield client


async def manifest(server, **arguments):
    async with kit.connect(server.url, token_env="TEAM_TOKEN") as client:
        return (await client.call("raw_manifest", {"ticker": "ACME", **arguments}))["files"]


@pytest.mark.skipif(not shutil.which("curl"), reason="curl is not installed")
def test_the_hosted_guides_curl_requests_work_as_written(ours):
    def curl(data, *headers):
        common = [f"Authorization: Bearer {ours.token}", "Content-Type: application/json"]
        common += ["Accept: application/json", "MCP-Protocol-Version: 2026-07-28"]
        flags = [word for header in (*common, *headers) for word in ("-H", header)]
        words = ["curl", "--fail", "--max-time", "120", ours.url, *flags, "--data", data]
        return json.loads(subprocess.run(words, capture_output=True, check=True).stdout)["result"]

    listed = curl('{"jsonrpc":"2.0","id":1,"method":"tools/list"}', "Mcp-Method: tools/list")
    assert "evidence_snapshot" in [tool["name"] for tool in listed["tools"]]
    called = curl(
        '{"jsonrpc":"2.0","id":2,"method":"tools/call",'
        '"params":{"name":"evidence_snapshot","arguments":{"ticker":"ACME","limit":10}}}',
        "Mcp-Method: tools/call",
        "Mcp-Name: evidence_snapshot",
    )
    assert {"version", "files", "next_cursor"} <= json.loads(called["content"][0]["text"]).keys()


def test_an_mcp_client_is_held_to_the_protocol_and_bad_bodies_are_refused(ours, http):
    headers = {**ours.headers, **TYPED, "Content-Type": "application/json"}
    strict = http.post(
        ours.url, json=LIST, headers={**headers, "Accept": "application/json, text/event-stream"}
    )
    assert (strict.status_code, strict.json()["error"]["code"]) == (400, -32602)
    for body in (b"", b"[]", b"{", b"\xff", b"[" * 100_000, json.dumps({**LIST, "params": 3}).encode()):
        assert http.post(ours.url, content=body, headers=headers).status_code == 400


async def test_a_request_past_the_size_limit_is_refused(ours):
    async with kit.connect(ours.url, token_env="TEAM_TOKEN") as client:
        with pytest.raises(errors.InputError, match="too large"):
            await client.call("raw_list", {"ticker": "x" * transports.MAX_REQUEST_BYTES})


@pytest.mark.parametrize("authorization", [None, "Bearer wrong", "Bearer", "Basic dGVzdA==", "Bearer é"])
def test_every_mcp_route_wants_the_token(ours, http, authorization):
    headers = {"Authorization": authorization.encode()} if authorization else {}
    for method, path in [("POST", "/mcp"), ("POST", "/mcp/"), ("GET", "/sse"), ("POST", "/messages")]:
        response = http.request(method, ours.base + path, headers=headers)
        assert response.status_code == 401
        assert response.headers["WWW-Authenticate"].startswith("Bearer")


@pytest.mark.parametrize(
    ("header", "status"),
    [
        ({"Host": "example.com"}, 421),
        ({"Host": "localhost:9"}, 200),
        ({"Origin": "https://example.com"}, 403),
        ({"Origin": "null"}, 403),
        ({"Origin": "http://localhost:6274"}, 200),
    ],
)
def test_host_and_origin(ours, http, header, status):
    assert http.post(ours.url, json=LIST, headers={**ours.headers, **TYPED, **header}).status_code == status


async def test_a_wrong_path_says_where_mcp_is(ours):
    with pytest.raises(errors.ServerError, match=r"HTTP 404.*usually /mcp"):
        await kit.connect(ours.base, token_env="TEAM_TOKEN")


@pytest.mark.parametrize("path", ["/mcp", "/sse"])
async def test_the_kit_connects_and_errors_keep_their_class(ours, demo_workspace, path, monkeypatch, caplog):
    caplog.set_level(logging.DEBUG)
    with pytest.raises(errors.AuthenticationError, match="none was sent"):
        await kit.connect(ours.base + path)
    monkeypatch.setenv("KIT_URL", ours.base + path)
    monkeypatch.setenv("KIT_TOKEN", ours.token)
    async with kit.connect() as client:
        snapshot = await client.evidence.snapshot("ACME")
        assert all(await asyncio.gather(*(snapshot.search("supplier") for _ in range(5))))
        link = (await client.call("raw_manifest", {"ticker": "ACME"}))["files"][0]["url"]
        with pytest.raises(errors.NotFoundError):
            await client.evidence.snapshot("NOPE")
        with pytest.raises(errors.InputError, match="Bad arguments"):
            await client.call("raw_manifest", {"ticker": "ACME", "expires_in": 86_401})

        def damaged(*_):
            raise errors.IntegrityError("The stored copy is damaged.")

        monkeypatch.setattr(demo_workspace.store.blobs, "read_range", damaged)
        with pytest.raises(errors.IntegrityError, match="damaged"):
            await client.call("evidence_read", {"ticker": "ACME", "path": snapshot.files[0].path})
    assert ours.token not in caplog.text and link[-16:] not in caplog.text


async def test_the_older_protocol_needs_no_session(tmp_path):
    with serving(Workspace(Store(tmp_path / "served")), token=None) as server:
        async with mcp.Client(server.url, mode="legacy") as client:
            assert client.protocol_version == "2025-11-25"
            reply = await client.call_tool("raw_list", {"ticker": "ACME"})
    assert json.loads(reply.content[0].text)["available"] is False


async def test_an_event_stream_that_died_is_reopened_even_for_a_write(tmp_path, caplog, monkeypatch):
    monkeypatch.setattr("kit.server.http.listener.GRACE_SECONDS", 0.05)
    workspace = Workspace(Store(tmp_path / "served"))
    with serving(workspace, token=None) as server:
        client = await kit.connect(server.sse_url)
    async with client:
        with serving(workspace, token=None, port=httpx.URL(server.url).port):
            assert (await client.call("heocode_handoff", {"description": "Read the 10-K"}))["task_id"]
            await client.close()
    workspace.close()
    assert "Traceback" not in caplog.text


async def test_links_serve_ranges_without_a_token(ours, http):
    file = (await manifest(ours))[0]
    whole = http.get(file["url"])
    assert hashlib.sha256(whole.content).hexdigest() == file["sha256"]
    assert whole.headers["Content-Type"] == "application/octet-stream"
    for wanted, part in [("10-19", slice(10, 20)), ("100-", slice(100, None)), ("-5", slice(-5, None))]:
        response = http.get(file["url"], headers={"Range": f"bytes={wanted}"})
        assert (response.status_code, response.content) == (206, whole.content[part])
    assert http.get(file["url"], headers={"Range": f"bytes={file['size']}-"}).status_code == 416


async def test_a_link_opens_one_file_until_it_expires(ours, http, monkeypatch):
    file, other, *_ = await manifest(ours)
    lasting = (await manifest(ours, expires_in=86_400))[0]["url"]
    url = file["url"]
    for altered in (
        url.replace(file["sha256"], other["sha256"]),
        url.replace("expires=", "expires=9"),
        url.partition("?")[0],
        url + "é",
    ):
        assert http.get(altered, headers=ours.headers).status_code == 403
    for later, statuses in [(14 * 60, [200, 200]), (16 * 60, [403, 200]), (86_500, [403, 403])]:
        monkeypatch.setattr(links, "time", SimpleNamespace(time=lambda later=later: time.time() + later))
        assert [http.get(link).status_code for link in (url, lasting)] == statuses


async def test_links_name_the_public_url_and_work_wherever_the_token_is_the_same(ours, demo_workspace, http):
    public = "https://kit.example.com/research"
    with serving(Workspace(demo_workspace.store), public_url=f"{public}/mcp") as replica:
        url = (await manifest(replica))[0]["url"]
        assert url.startswith(f"{public}/files/")
        through_proxy = http.get(url.replace(public, replica.base), headers={"Host": "kit.example.com"})
    assert through_proxy.status_code == http.get(url.replace(public, ours.base)).status_code == 200
    with serving(Workspace(demo_workspace.store), token="rotated-token") as rotated:
        assert http.get(url.replace(public, rotated.base)).status_code == 403


def test_only_bundled_skills_are_served(ours, http, tmp_path, monkeypatch):
    for folder in ("data/skills/review", "data"):
        (tmp_path / folder).mkdir(parents=True, exist_ok=True)
        (tmp_path / folder / "SKILL.md").write_text("# Résumé", encoding="utf-8")
    monkeypatch.setattr(settings, "bundled_data", lambda: tmp_path / "data")
    assert http.get(f"{ours.base}/skills/review/SKILL.md").text == "# Résumé"
    for name in ("other", "%2E%2E", "*"):
        assert http.get(f"{ours.base}/skills/{name}/SKILL.md").status_code == 404


@pytest.mark.parametrize("where", [{"host": "0.0.0.0"}, {"host": ""}, {"public_url": "https://a.example"}])
def test_no_auth_is_for_loopback_only(where):
    with pytest.raises(errors.NotAllowedError):
        Access(None, **where)


def test_a_made_token_is_kept(home):
    assert kept_token(home / "token") == kept_token(home / "token") != kept_token(home / "another")
