"""The read-only token, limits, health, the log and stopping."""

import asyncio
import json
import os
import signal
import socket
import threading

import httpx
import pytest

import kit
from kit.errors import AuthenticationError, InputError, NotAllowedError, RateLimitError, StoreError
from kit.server.http import health
from kit.server.http.access import Access
from kit.store.catalog import Catalog
from tests.kernel import wait_until
from tests.stores import open_store
from tests.team.helpers import READ_TOKEN, TOKEN, Cable, add, listening, replica

pytestmark = pytest.mark.anyio


@pytest.fixture(autouse=True)
def tokens(monkeypatch):
    monkeypatch.setenv("FULL", TOKEN)
    monkeypatch.setenv("READ", READ_TOKEN)


async def post(http, url, tool, **arguments):
    headers = {
        "Authorization": f"Bearer {TOKEN}",
        "Accept": "application/json",
        "MCP-Protocol-Version": "2026-07-28",
        "Mcp-Method": "tools/call",
        "Mcp-Name": tool,
    }
    body = {
        "jsonrpc": "2.0",
        "id": 1,
        "method": "tools/call",
        "params": {"name": tool, "arguments": arguments},
    }
    return await http.post(url, headers=headers, json=body)


@pytest.fixture
async def http():
    async with httpx.AsyncClient(trust_env=False, timeout=30) as http:
        yield http


@pytest.fixture
def held(monkeypatch):
    """Makes each look-up of a snapshot wait until `held.set()`. `held.inside` lists those that came."""
    release, inventory = threading.Event(), Catalog.inventory
    release.inside = []

    def waiting(*given):
        release.inside.append(given)
        release.wait(30)
        return inventory(*given)

    monkeypatch.setattr(Catalog, "inventory", waiting)
    yield release
    release.set()


@pytest.mark.parametrize("path", ["/mcp", "/sse"])
async def test_the_read_only_token_reads_and_changes_nothing(path, home, tmp_path, monkeypatch):
    add(open_store(), "ACME", {"a.txt": "Sales rose."})
    monkeypatch.setattr("kit.server.tools.proxy.proxy_enabled", lambda: True)
    with listening(project_root=tmp_path, upstream=pytest.fail) as server:
        url = server.url.replace("/mcp", path)
        async with kit.connect(url, token_env="FULL") as full, kit.connect(url, token_env="READ") as reader:
            everything, offered = await full.tools(), await reader.tools()
            assert all(tool.annotations.read_only_hint for tool in offered.values())
            withheld = everything.keys() - offered.keys()
            assert withheld >= {"gather", "wiki_write", "heocode_claim", "hypa_mcp_proxy", "hypa_compress"}
            assert "jev_evaluate" in withheld
            for name in withheld - {"gather", "jev_evaluate"}:
                with pytest.raises(NotAllowedError, match="only read"):
                    await reader.call(name, {})
            snapshot = await reader.evidence.snapshot("ACME")
            assert (await reader.verify((await snapshot.cite("Sales rose")).markdown)).ok

            await full.call("heocode_parallel", {"description": "Everyone answers."})
            before = (
                await full.call("heocode_status"),
                await full.call("heocode_get_tasks", {"status": "all"}),
            )
            seen = await reader.call("heocode_get_tasks", {"agent": "onlooker", "look_only": False})
            assert len(seen["tasks"]) == 1
            assert "onlooker" not in json.dumps([await full.call("heocode_status"), seen, before])


async def test_tokens_are_told_apart(monkeypatch):
    with pytest.raises(InputError, match="limit nobody"):
        Access(TOKEN, read_token=TOKEN)
    with pytest.raises(InputError, match="limit nobody"):
        Access(None, read_token=READ_TOKEN)
    monkeypatch.setenv("WRONG", READ_TOKEN + "x")
    with listening() as server, pytest.raises(AuthenticationError):
        await kit.connect(server.url, token_env="WRONG")


async def test_work_past_the_limit_is_refused_at_once_on_both_transports(http, held, monkeypatch):
    monkeypatch.setenv("KIT_MAX_CALLS", "2")
    add(open_store(), "ACME", {"a.txt": "one"})
    with listening() as server:
        async with kit.connect(server.url.replace("/mcp", "/sse"), token_env="FULL") as legacy:
            busy = asyncio.gather(*(post(http, server.url, "raw_list", ticker="ACME") for _ in range(2)))
            await asyncio.to_thread(wait_until, lambda: len(held.inside) == 2)
            refused = await post(http, server.url, "raw_list", ticker="ACME")
            assert (refused.status_code, refused.headers["retry-after"]) == (429, "1")
            assert "KIT_MAX_CALLS" in refused.text
            with pytest.raises(RateLimitError):
                await legacy.call("raw_list", {"ticker": "ACME"})
            assert (await http.get(server.url.replace("/mcp", "/health"))).status_code == 200
            held.set()
            assert [reply.status_code for reply in await busy] == [200, 200]
            assert (await legacy.call("raw_list", {"ticker": "ACME"}))["available"]


async def test_waiters_have_their_own_limit_and_keep_no_call_out(http, database_url, monkeypatch):
    monkeypatch.setenv("KIT_MAX_CALLS", "1")
    monkeypatch.setenv("KIT_MAX_WAITS", "60")
    with listening() as server:
        waiting = {
            asyncio.create_task(post(http, server.url, "heocode_claim", agent=f"w{n}", wait_seconds=25))
            for n in range(61)
        }
        (refused,), waiting = await asyncio.wait(waiting, return_when=asyncio.FIRST_COMPLETED)
        assert refused.result().status_code == 429
        assert (await post(http, server.url, "heocode_research", query="Why?")).status_code == 200
        (winner,), waiting = await asyncio.wait(waiting, return_when=asyncio.FIRST_COMPLETED)
        assert "Why?" in winner.result().text
    assert {reply.status_code for reply in await asyncio.gather(*waiting)} == {503}


def accepts_connections(url):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", httpx.URL(url).port)) == 0


async def test_a_stop_lets_running_calls_finish(http, held):
    add(open_store(), "ACME", {"a.txt": "one"})
    with listening() as server:
        running = asyncio.create_task(post(http, server.url, "raw_list", ticker="ACME"))
        await asyncio.to_thread(wait_until, lambda: held.inside)
        server.stop()
        await asyncio.to_thread(wait_until, lambda: not accepts_connections(server.url))
        held.set()
        assert "a.txt" in (await running).text


async def test_the_log_names_each_call_and_holds_no_secret(store_url, http, home):
    add(open_store(), "ACME", {"a.txt": "A confidential plan."})
    with replica(home) as server:
        base = server.url.removesuffix("/mcp")
        assert (await http.get(f"{base}/health", headers={"Host": "probe"})).json() == {"status": "ok"}
        async with kit.connect(server.url, token_env="READ") as client:
            (file,) = (await client.call("raw_manifest", {"ticker": "ACME"}))["files"]
            assert "plan" in (await http.get(file["url"])).text
        async with kit.connect(f"{base}/sse", token_env="FULL") as client:
            await client.call("evidence_search", {"ticker": "NONE", "query": "confidential"})
        assert (await http.get(f"{base}/{TOKEN}?token={TOKEN}")).status_code == 401
        server.process.send_signal(signal.SIGTERM)
        assert server.process.wait(10) == 0
    log = server.log.read_text()
    lines = [json.loads(line) for line in log.splitlines() if line.startswith("{")]
    calls = [(line["role"], line["tool"], line.get("error")) for line in lines if "tool" in line]
    assert calls == [("read", "raw_manifest", None), ("full", "evidence_search", "NotFoundError")]
    assert 401 in [line.get("status") for line in lines]
    for secret in (TOKEN, READ_TOKEN, file["url"][-20:], "confidential", "Traceback"):
        assert secret not in log


async def test_the_hosted_guides_skill_address_gives_the_companion_skill(http):
    with listening() as server:
        reply = await http.get(server.url.replace("/mcp", "/skills/hyperdd/SKILL.md"))
    assert reply.text.startswith("---\nname: evidence-kit\n")


@pytest.mark.team
@pytest.mark.slow
async def test_a_silent_bucket_does_not_hold_up_a_stop(bucket, http, home):
    with Cable(os.environ["AWS_ENDPOINT_URL"]) as cable, replica(home, AWS_ENDPOINT_URL=cable.url) as server:
        await post(http, server.url, "raw_list", ticker="ACME")
        cable.become("silent")
        earlier = cable.accepted
        stuck = asyncio.create_task(post(http, server.url, "raw_list", ticker="ACME"))
        await asyncio.to_thread(wait_until, lambda: cable.accepted > earlier)
        server.process.send_signal(signal.SIGTERM)
        assert await asyncio.to_thread(server.process.wait, 11) == 0
        await asyncio.gather(stuck, return_exceptions=True)


@pytest.mark.team
async def test_losing_the_database_under_a_waiting_call_logs_no_traceback(
    postgres, monkeypatch, caplog, waiters
):
    with Cable(postgres) as cable:
        monkeypatch.setenv("KIT_DATABASE", cable.url)
        async with kit.connect() as client:
            await client.call("heocode_status", {})
            waiting = asyncio.create_task(client.call("heocode_claim", {"agent": "ann", "wait_seconds": 20}))
            await waiters(1)
            cable.become("down")
            with pytest.raises(StoreError, match="Could not use the database"):
                await waiting
    assert "Traceback" not in caplog.text


@pytest.mark.team
@pytest.mark.parametrize("variable", ["AWS_ENDPOINT_URL", "KIT_DATABASE"])
async def test_an_outage_shows_in_health_and_calls_and_then_passes(
    bucket, postgres, variable, http, monkeypatch
):
    monkeypatch.setattr(health, "FRESH_SECONDS", 0)
    call = ("heocode_status", {}) if variable == "KIT_DATABASE" else ("raw_list", {"ticker": "ACME"})
    add(open_store(), "ACME", {"a.txt": "one"})
    with Cable(os.environ[variable]) as cable:
        monkeypatch.setenv(variable, cable.url)
        with listening() as server:
            probe = server.url.replace("/mcp", "/health")
            async with kit.connect(server.url, token_env="FULL") as client:
                await client.call(*call)
                cable.become("down")
                reply = await http.get(probe)
                assert (reply.status_code, reply.json()) == (503, {"status": "unavailable"})
                with pytest.raises(StoreError, match="Could not use the"):
                    await client.call(*call)
                cable.become("up")
                assert (await http.get(probe)).status_code == 200
                await client.call(*call)
