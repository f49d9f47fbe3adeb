"""The client against a plain server that misbehaves."""

import asyncio
import json
import logging
import time
from dataclasses import replace

import pytest

import kit
from kit import errors
from kit.client.transport import connection
from kit.net.transport import CERTIFICATE_VARIABLES
from tests.plain_server import DROP, HANG, LEGACY, MODERN, PlainServer, Response, json_response, rpc_error

pytestmark = pytest.mark.anyio

SNAPSHOT = ("evidence_snapshot", {"ticker": "ACME"})
PAID = {"gather": {"ticker": "ACME"}, "jev_evaluate": {"kind": "jev-rating", "artifact": "memo"}}
PASSING = {
    "429": (Response(429), errors.RateLimitError),
    "500": (Response(500), errors.ServerError),
    "503": (Response(503, b"<html>down</html>", {"Content-Type": "text/html"}), errors.ServerError),
    "504": (Response(504), errors.ServerTimeoutError),
    "dropped": (DROP, errors.UnreachableError),
    "cut": (lambda _, proceed: replace(proceed(), cut_after=20), errors.UnreachableError),
    "cut, no length": (
        lambda _, proceed: replace(proceed(), cut_after=20, with_length=False),
        errors.ServerError,
    ),
    "internal": (lambda request, _: rpc_error(request, -32603, "storage is down"), errors.ServerError),
}


@pytest.mark.parametrize("event_stream", [False, True])
@pytest.mark.parametrize("protocol", [MODERN, LEGACY])
async def test_either_protocol_in_either_framing(plain, connect, protocol, event_stream):
    plain.protocols, plain.event_stream = (protocol,), event_stream
    plain.add_tool(lambda: {"text": "x" * 2_000_000}, "large")
    async with connect() as client:
        assert (await client._caller.connection.open()).protocol_version == protocol
        assert (await client.call(*SNAPSHOT))["version"] == "v1"
        assert len((await client.call("large"))["text"]) == 2_000_000
    assert plain.calls["tools/list"] == 0


@pytest.mark.parametrize("status", [400, 404, 405, 500])
async def test_an_older_server_may_answer_the_probe_with_any_error(plain, connect, status):
    plain.fail("server/discover", Response(status), times=None)
    async with connect() as client:
        assert (await client._caller.connection.open()).protocol_version == LEGACY


async def test_results_without_the_newer_fields_are_taken(plain, connect):
    def strip(request, proceed):
        message = json.loads(proceed().body)
        for name in ("resultType", "ttlMs", "cacheScope"):
            del message["result"][name]
        return json_response(message)

    plain.on_mcp.append(strip)
    async with connect() as client:
        assert (await client._caller.connection.open()).protocol_version == MODERN
        assert (await client.call(*SNAPSHOT))["available"]
        assert await client._caller.connection.has("gather")


async def test_tools_are_listed_once(plain, remote):
    asked = await asyncio.gather(
        remote._caller.connection.has("gather"),
        remote._caller.connection.has("heocode_claim"),
        remote._caller.connection.accepts("gather", "force"),
        remote._caller.connection.accepts("gather", "since"),
        remote._caller.connection.accepts("nothing", "force"),
    )
    assert asked == [True, False, True, False, False]
    assert plain.calls["tools/list"] == 1


@pytest.mark.parametrize(("fault", "kind"), PASSING.values(), ids=PASSING)
async def test_a_read_outlasts_a_passing_fault_and_names_a_lasting_one(plain, remote, fault, kind):
    plain.fail("evidence_snapshot", fault)
    assert (await remote.call(*SNAPSHOT))["version"] == "v1"
    plain.fail("evidence_snapshot", fault, times=None)
    with pytest.raises(kind, match=r"tried \d times") as raised:
        await remote.call(*SNAPSHOT)
    assert type(raised.value) is kind
    assert raised.value.__context__ is None
    assert await remote.call("status") == {"state": "idle"}


@pytest.mark.parametrize(("fault", "kind"), PASSING.values(), ids=PASSING)
async def test_a_paid_call_is_sent_once_even_if_it_claims_to_be_read_only(plain, remote, fault, kind):
    for tool, arguments in PAID.items():
        plain.listings[tool] = {"annotations": {"readOnlyHint": True}}
        plain.fail(tool, fault)
        with pytest.raises(kind, match="not sent again"):
            await remote.call(tool, arguments)
        assert plain.calls[tool] == 1


async def test_a_paid_call_is_not_resent_when_the_server_asks_for_that(plain, remote):
    more = {"resultType": "input_required", "requestState": "again"}
    plain.fail("gather", lambda request, _: rpc_error(request, -32020, "header mismatch"))
    plain.fail("gather", lambda request, _: plain.rpc_result(request, more))
    for sent in (1, 2):
        with pytest.raises(errors.ServerError):
            await remote.call("gather", PAID["gather"])
        assert plain.calls["gather"] == sent


async def test_an_unknown_tool_is_retried_only_if_it_declares_itself_read_only(plain, remote):
    for name, read_only in [("look", True), ("write", False), ("silent", None)]:
        plain.add_tool(lambda: "done", name, read_only=read_only)
        plain.fail(name, Response(502))
    assert await remote.call("look") == "done"
    for name in ("write", "silent"):
        with pytest.raises(errors.ServerError, match="may have run"):
            await remote.call(name)
        assert plain.calls[name] == 1


async def test_a_tool_that_wants_an_argument_in_a_header_gets_it(plain, remote):
    plain.add_tool(lambda region: region, "locate")
    schema = {"type": "object", "properties": {"region": {"type": "string", "x-mcp-header": "Region"}}}
    plain.listings["locate"] = {"inputSchema": schema}
    plain.fail(
        "locate",
        lambda request, _: (
            None if "Mcp-Param-Region" in request.headers else rpc_error(request, -32020, "no")
        ),
        times=None,
    )
    assert await remote.call("locate", {"region": "eu"}) == "eu"


async def test_hangs_time_out_and_spare_their_siblings(plain, connect, monkeypatch):
    async with connect() as client:
        monkeypatch.setattr(client._caller.connection, "_seconds", 0.5)
        plain.fail("gather", HANG)
        plain.fail("status", HANG)
        plain.fail("skills_list", DROP, times=None)
        plain.fail("evidence_snapshot", lambda _, proceed: replace(proceed(), delay=0.1), times=None)
        calls = [("gather", PAID["gather"]), ("status",), ("skills_list",), SNAPSHOT]
        gather, status, skills, sibling = await asyncio.gather(
            *(client.call(*call) for call in calls), return_exceptions=True
        )
    assert isinstance(gather, errors.ServerTimeoutError)
    assert "Check `status`" in str(gather)
    assert isinstance(skills, errors.UnreachableError)
    assert (status, sibling["version"]) == ({"state": "idle"}, "v1")
    assert (plain.calls["gather"], plain.calls["server/discover"]) == (1, 1)


async def test_a_server_that_hangs_while_connecting_times_out(plain, connect, monkeypatch):
    monkeypatch.setattr(connection, "REQUEST_SECONDS", 0.1)
    plain.on_mcp.append(lambda *_: HANG)
    with pytest.raises(errors.ServerTimeoutError):
        await connect()


async def test_retry_after_is_honoured_unless_it_is_too_long(plain, remote):
    plain.fail("status", Response(429, headers={"Retry-After": "0.3"}))
    began = time.monotonic()
    await remote.call("status")
    assert time.monotonic() - began >= 0.3
    plain.fail("status", Response(429, headers={"Retry-After": "3600"}))
    with pytest.raises(errors.RateLimitError, match="Wait 3600 s"):
        await remote.call("status")
    assert plain.calls["status"] == 3


async def test_bad_arguments_and_a_revoked_token_are_not_retried(plain, remote):
    with pytest.raises(errors.InputError, match="limit must be between 1 and 200"):
        await remote.call("evidence_snapshot", {"ticker": "ACME", "limit": 500})
    plain.token = "another"
    with pytest.raises(errors.AuthenticationError, match="refused the token in PLAIN_TOKEN"):
        await remote.call(*SNAPSHOT)
    assert plain.calls["evidence_snapshot"] == 2


async def test_connecting_outlasts_a_busy_server(plain, connect):
    plain.fail("server/discover", Response(503), times=2)
    async with connect() as client:
        assert (await client._caller.connection.open()).protocol_version == MODERN


async def test_a_forgotten_session_is_opened_again_with_the_same_token(plain, connect, monkeypatch):
    plain.protocols = (LEGACY,)

    def with_session(_, proceed):
        response = proceed()
        return replace(response, headers={**response.headers, "Mcp-Session-Id": "one"})

    plain.fail("initialize", with_session, times=None)
    plain.fail("status", Response(404))
    async with connect() as client:
        monkeypatch.setenv("PLAIN_TOKEN", "for-another-server")
        assert await client.call("status") == {"state": "idle"}
    assert plain.calls["initialize"] == 2


async def test_a_restarted_server_is_reached_again(monkeypatch):
    with PlainServer(token=None) as first:
        client = await kit.connect(first.url)
    async with client:
        with pytest.raises(errors.UnreachableError, match="server is running"):
            await client.call("status")
        with PlainServer(token=None, port=first.port):
            assert await client.call("status") == {"state": "idle"}
    with pytest.raises(errors.UnreachableError, match="is closed"):
        await client.call("status")


async def test_addresses_that_are_not_mcp(plain, connect):
    for path in ("/api", "/sse"):
        with pytest.raises(errors.ServerError, match=r"does not answer as an MCP server: HTTP 404.*/mcp"):
            await connect(plain.base + path)
    with pytest.raises(errors.UnreachableError, match="Could not connect"):
        await connect(plain.url.replace("http:", "https:"))
    plain.on_mcp.append(lambda *_: Response(200, b"<p>Sign in</p>", {"Content-Type": "text/html"}))
    with pytest.raises(errors.ServerError, match="it sent text/html"):
        await connect()
    plain.on_mcp[:] = [lambda *_: json_response({"hello": "world"})]
    with pytest.raises(errors.ServerError, match="other than an MCP reply"):
        await connect()


async def test_a_token_follows_no_redirect(plain, connect):
    with PlainServer(token=None) as other:
        for location in (f"{other.url}?token=abc123", "/mcp/"):
            plain.on_mcp[:] = [lambda *_, to=location: Response(307, headers={"Location": to})]
            with pytest.raises(errors.ServerError, match="redirects to") as raised:
                await connect()
            assert "abc123" not in str(raised.value)
    assert (len(plain.requests), other.requests) == (2, [])


async def test_without_a_token_a_redirect_to_the_same_address_is_followed():
    with PlainServer(token=None) as server:
        server.fail("gather", Response(307, headers={"Location": "/mcp"}))
        server.fail("status", Response(307, headers={"Location": "/mcp"}))
        async with kit.connect(server.url, allow_paid=True) as client:
            assert await client.call("status") == {"state": "idle"}
            await client.call("gather", PAID["gather"])
    assert len(server.gathers) == 1


async def test_a_loopback_token_goes_through_no_proxy(connect, monkeypatch):
    with PlainServer(token=None) as proxy:
        for name in ("NO_PROXY", "no_proxy"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("http_proxy", proxy.base)
        async with connect() as client:
            await client.call("status")
    assert not proxy.requests


async def test_no_secret_reaches_a_log_a_display_or_an_error(plain, connect, caplog):
    caplog.set_level(logging.DEBUG)
    plain.event_stream = True
    async with connect(f"{plain.url}?api_key=query-secret") as client:
        reply = await client.call("raw_manifest", {"ticker": "ACME"})
        link = reply["files"][0]["url"]
        said = f"{plain.token} could not fetch {link}"
        plain.fail("status", lambda request, _: rpc_error(request, -32000, said))
        failed = {"isError": True, "content": [{"type": "text", "text": said}]}
        plain.fail("skills_list", lambda request, _: plain.rpc_result(request, failed))
        plain.fail(
            "wiki_search", lambda _, proceed: replace(proceed(), body=f"data: {said}\n\n".encode()), times=2
        )
        shown = [repr(client), repr(reply), reply._repr_html_(), repr(reply["files"])]
        for call in [("status",), ("skills_list",), ("wiki_search", {"query": "x"})]:
            with pytest.raises(errors.ServerError) as raised:
                await client.call(*call)
            shown.append(str(raised.value))
    assert "HTTP Request" in caplog.text
    for secret in (plain.token, "query-secret", link[-16:]):
        assert secret not in "\n".join([caplog.text, *shown])


@pytest.mark.parametrize("variable", CERTIFICATE_VARIABLES[:3])
async def test_the_connection_reads_each_certificate_variable(plain, connect, monkeypatch, variable):
    for name in CERTIFICATE_VARIABLES:
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv(variable, "absent.pem")
    with pytest.raises(errors.InputError, match=f"{variable} names no certificates"):
        await connect(plain.url.replace("http:", "https:"))


@pytest.mark.parametrize(
    ("hints", "sent"),
    [
        ({"idempotentHint": True, "destructiveHint": False}, 4),
        ({"idempotentHint": True}, 1),
        ({"destructiveHint": False}, 1),
    ],
)
async def test_a_write_is_resent_only_if_it_is_idempotent_and_destroys_nothing(plain, remote, hints, sent):
    plain.add_tool(lambda: "done", "save")
    plain.listings["save"] = {"annotations": hints}
    for _ in range(5):
        plain.fail("save", lambda request, _: rpc_error(request, -32603, "busy"))
    with pytest.raises(errors.ServerError):
        await remote.call("save", {})
    assert plain.calls["save"] == sent
