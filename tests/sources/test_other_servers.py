import pytest

import kit
from kit.client.gather import helpers as gathering
from kit.errors import KitError, NotAllowedError
from tests.plain_server import DROP, PlainServer, Response

pytestmark = pytest.mark.anyio


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(gathering, "RETRY_SECONDS", 0.001)
    with PlainServer(token=None) as server:
        yield server


@pytest.fixture
async def remote(server):
    async with kit.connect(server.url, allow_paid=True) as client:
        yield client


async def test_a_remote_gather_needs_permission_and_a_network(server):
    for options in ({}, {"allow_paid": True, "offline": True}):
        async with kit.connect(server.url, **options) as client:
            with pytest.raises(NotAllowedError):
                await client.gather("ACME")
    assert not server.calls["gather"]


async def test_its_own_run_is_followed_through_a_hiccup(server, remote):
    replies = [{"call_id": "fc-0", "state": "failed"}, {"call_id": "fc-1", "status": "RUNNING"}]
    replies.append({"call_id": "fc-1", "state": "done", "sources": 3})
    server.add_tool(lambda: replies.pop(0), "status")
    server.fail("status", Response(503), after=2)
    run = await remote.gather("acme")
    assert run.ok and not replies and '"sources": 3' in str(run) and server.calls["gather"] == 1


@pytest.mark.parametrize(
    "reply",
    [{"call_id": "fc-9", "state": "done"}, {"state": "done"}, {"call_id": "fc-1", "state": {"phase": 2}}],
)
async def test_another_runs_status_is_never_taken_for_its_own(server, remote, reply):
    server.add_tool(lambda: reply, "status")
    run = await remote.gather("ACME")
    assert (run.state, run.call_id, run.ok) == ("unknown", "fc-1", False) and "cannot tell" in str(run)


@pytest.mark.parametrize("fault", [DROP, Response(503), Response(429)])
async def test_a_gather_is_sent_at_most_once(server, remote, fault):
    server.fail("gather", fault)
    with pytest.raises(KitError) as failure:
        await remote.gather("ACME")
    assert server.calls["gather"] == 1
    assert fault is not DROP or "kit status" in str(failure.value)


async def test_coverage_claims_no_more_than_the_server_said(server, remote):
    server.publish("ACME", {"10-K/a.htm": "a"})
    coverage = await remote.coverage("ACME")
    assert [(row.source, row.state, row.files) for row in coverage] == [("10-K", "unknown", 1)]
    assert "0 of 1" not in str(coverage) and not coverage.complete
