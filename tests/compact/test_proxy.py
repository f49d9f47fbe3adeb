import json

import pytest

import kit
from kit.client.proxy import call_upstream, close_upstreams
from kit.errors import InputError, NotAllowedError, ServerTimeoutError
from kit.server.workspace import Workspace
from kit.store.store import Store
from tests.client.transport.serving import serving
from tests.plain_server import HANG, PlainServer

pytestmark = pytest.mark.anyio


@pytest.fixture
def upstream(home, monkeypatch):
    with PlainServer() as server:
        server.publish("ACME", {"a.txt": b"wafers"})
        servers = {"team": {"url": server.url, "token_env": "TEAM_TOKEN"}, "bare": {"url": server.url}}
        home.mkdir(exist_ok=True)
        (home / "mcp.json").write_text(json.dumps({"mcpServers": servers}))
        monkeypatch.setenv("TEAM_TOKEN", server.token)
        monkeypatch.setenv("HYPERDD_TOKEN", server.token)
        monkeypatch.setenv("HYPA_LETTA_ENABLE_MCP_PROXY", "1")
        yield server
        close_upstreams()


async def proxy(client, action, **more):
    return await client.call("hypa_mcp_proxy", {"action": action, **more})


async def test_it_is_off_unless_asked_for(client):
    assert "hypa_mcp_proxy" not in await client.tools()


async def test_every_action(upstream, client):
    assert (await proxy(client, "list"))["servers"] == ["team", "bare"]
    assert "evidence_read" in [tool["name"] for tool in (await proxy(client, "list", server="team"))["tools"]]
    found = await proxy(client, "search", query="evidence snapshot")
    assert found["tools"][0]["name"] == "evidence_snapshot" and found["skipped"][0]["server"] == "bare"
    schema = await proxy(client, "schema", server="team", tool="evidence_snapshot")
    assert "ticker" in schema["tools"][0]["input_schema"]["properties"]
    reply = await proxy(
        client, "invoke", server="team", tool="evidence_snapshot", arguments={"ticker": "ACME"}
    )
    assert reply["result"]["files"][0]["path"] == "a.txt"
    checks = (await proxy(client, "auth_check"))["servers"]
    assert [(check["ok"], check.get("kind")) for check in checks] == [
        (True, None),
        (False, "AuthenticationError"),
    ]
    assert upstream.token not in json.dumps([found, checks])


async def test_only_configured_servers_are_reached(upstream, client):
    assert (await proxy(client, "invoke", server=upstream.url, tool="raw_list"))["available"] is False
    with pytest.raises(InputError, match="invoke needs tool"):
        await proxy(client, "invoke", server="team")
    async with kit.connect(offline=True) as offline:
        with pytest.raises(NotAllowedError, match="offline"):
            await proxy(offline, "auth_check")
    assert not upstream.requests


async def test_a_paid_call_needs_leave_and_is_sent_once(upstream, client, monkeypatch):
    gather = {"server": "team", "tool": "gather", "arguments": {"ticker": "ACME"}}
    with pytest.raises(NotAllowedError, match="cost money"):
        await proxy(client, "invoke", **gather)
    assert upstream.calls["gather"] == 0
    upstream.fail("gather", HANG)
    async with kit.connect(allow_paid=True) as paying:
        await proxy(paying, "list", server="team")
        monkeypatch.setenv("HYPA_LETTA_MCP_PROXY_TIMEOUT_MS", "400")
        with pytest.raises(ServerTimeoutError, match="not sent again"):
            await proxy(paying, "invoke", **gather)
    assert upstream.calls["gather"] == 1


async def test_a_bad_configuration_is_named_without_its_contents(upstream, client, home):
    (home / "mcp.json").write_text(
        '{"mcpServers": {"a": {"url": "x", "headers": {"Authorization": "s3cret"}}}}'
    )
    with pytest.raises(InputError, match=r"a\.headers.*token_env") as raised:
        await proxy(client, "list")
    assert "s3cret" not in str(raised.value)


async def test_a_server_that_may_pay_does_not_pay_for_a_client_that_may_not(upstream, home):
    with serving(Workspace(Store(home), allow_paid=True, upstream=call_upstream), token=None) as server:
        async with kit.connect(server.url) as client:
            assert (await proxy(client, "auth_check", server="team"))["servers"][0]["ok"]
            with pytest.raises(NotAllowedError, match="cost money"):
                await proxy(client, "invoke", server="team", tool="gather", arguments={"ticker": "ACME"})
    assert upstream.calls["gather"] == 0
