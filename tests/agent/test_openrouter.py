"""OpenRouter's requests and errors, with a server on loopback in its place."""

import json

import pytest

from kit.agent import run, tool, work
from kit.errors import AuthenticationError, ServerError
from tests.agent.model_server import Raw, calls, says
from tests.agent.test_authoring import using

pytestmark = pytest.mark.anyio
CLAUDE = "anthropic/claude-sonnet-4.6"


@pytest.fixture
def openrouter(server, monkeypatch):
    monkeypatch.setattr("kit.agent.provider.OPENROUTER", server.url, raising=False)
    return server


def fails(code, message, *, streamed=False, headers=(), **metadata):
    body = json.dumps({"error": {"code": code, "message": message, "metadata": metadata}}).encode()
    if streamed:
        return Raw(b"data: %s\n\n" % body)
    return Raw(body, code, {"Content-Type": "application/json", **dict(headers)})


@tool
def price():
    return "100"


def marked(request):
    return [message["role"] for message in request["messages"] if "cache_control" in str(message)]


async def test_the_cache_mark_follows_the_end_of_the_history(openrouter):
    await run(using(price), "go", **openrouter.will(calls(("price", {})), says("ok")) | {"model": CLAUDE})
    assert list(map(marked, openrouter.requests)) == [["system", "user"], ["system", "tool"]]
    assert openrouter.results() == [[{"type": "text", "text": "100", "cache_control": {"type": "ephemeral"}}]]


async def test_every_model_gets_a_cap_and_only_anthropics_get_marks(openrouter, monkeypatch):
    await run(using(), "go", **openrouter.will(says("ok")) | {"model": "openai/gpt-5"})
    monkeypatch.setenv("KIT_MODEL_MAX_OUTPUT", "900")
    await run(using(), "go", **openrouter.will(says("ok")))
    assert [(r["max_tokens"], marked(r)) for r in openrouter.requests] == [(16_384, []), (900, [])]


async def test_another_server_gets_neither(server):
    await run(using(), "go", **server.will(says("ok")) | {"model": CLAUDE})
    assert "max_tokens" not in server.requests[0] and not marked(server.requests[0])


@pytest.mark.parametrize("streamed", [False, True])
@pytest.mark.parametrize(
    "form", [str, lambda m: {"message": m}, lambda m: json.dumps({"error": {"message": m}})]
)
async def test_an_error_keeps_the_providers_reason_and_hides_the_key(server, monkeypatch, form, streamed):
    monkeypatch.setenv("MY_KEY", "my-own-key-123")
    raw = form("prompt is too long for my-own-key-123")
    reply = fails(400, "Provider returned error", streamed=streamed, raw=raw, provider_name="Anthropic")
    with pytest.raises(ServerError, match="Anthropic: prompt is too long for <hidden>"):
        await run(using(), "go", api_key_env="MY_KEY", **server.will(reply))


async def test_moderation_fails_one_task_and_the_worker_goes_on(client, server):
    first, second = await client.tasks.handoff("one"), await client.tasks.handoff("two")
    replies = fails(403, "Refused", reasons=["violence"], flagged_input="one"), says("ok")
    await work(using(), client=client, idle_seconds=0, **server.will(*replies))
    refused = await client.tasks.get(first)
    assert refused.status == "failed" and "violence" in refused.result and "key" not in refused.result
    assert (await client.tasks.get(second)).status == "completed"
    with pytest.raises(AuthenticationError):
        await run(using(), "go", **server.will(fails(403, "Key limit exceeded")))


async def test_no_credit_stops_the_worker_and_fails_no_task(client, server):
    task = await client.tasks.handoff("one")
    with pytest.raises(ServerError, match=r"afford 900\. Add credit.*KIT_MODEL_MAX_OUTPUT"):
        await work(using(), client=client, idle_seconds=0, **server.will(fails(402, "You can afford 900")))
    assert (await client.tasks.get(task)).status == "pending"


async def test_credit_that_other_requests_hold_is_waited_for(server):
    held = fails(402, "In flight", headers={"Retry-After": "0.01"})
    assert (await run(using(), "go", **server.will(held, says("ok")))).text == "ok"
