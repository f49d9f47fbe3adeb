"""The real SDK against a server that misbehaves."""

import json
import os
import random
import time

import pytest

from kit.agent import keys, run, tool
from kit.errors import AuthenticationError, InputError, NotAllowedError, RateLimitError, ServerError
from tests.agent.model_server import ModelServer, Raw, calls, chunk, ending, refuses, says
from tests.agent.test_authoring import using

pytestmark = pytest.mark.anyio


@pytest.fixture
def sent():
    sent = []

    @tool
    def send(to: str):
        sent.append(to)
        return "sent"

    return sent


SEND = ("send", {"to": "ann"})


async def test_malformed_calls_go_back_as_errors(server, sent):
    bad = [("send", '{"to": '), ("send", "[1]"), ("send", '{"to": NaN}'), ("", "{}"), ("no such!", "{}")]
    result = await run(using("send"), "go", **server.will(calls(*bad, SEND, id=None), says("done")))
    assert [call.outcome for call in result.calls] == ["error"] * 5 + ["ok"]
    assert (sent, result.text) == (["ann"], "done")
    made = server.requests[-1]["messages"][2]["tool_calls"]
    assert len({call["id"] for call in made}) == 6
    assert all(isinstance(json.loads(call["function"]["arguments"]), dict) for call in made)


async def test_calls_are_reassembled_however_they_are_split(server, sent):
    chance, wanted, body = random.Random(8), [f'é{n} "x"' for n in range(30)], b""
    for number, name in enumerate(wanted):
        text = json.dumps({"to": name}, ensure_ascii=False)
        cuts = [0, *sorted(chance.sample(range(len(text)), 3)), len(text)]
        body += chunk({"tool_calls": [{"index": 0, "id": f"i{number}", "function": {"name": "send"}}]})
        for at, start in enumerate(cuts[:-1]):
            body += chunk(
                {"tool_calls": [{"index": 0, "function": {"arguments": text[start : cuts[at + 1]]}}]}
            )
    await run(using("send"), "go", **server.will(Raw(body + ending("stop")), says("done")))
    assert sorted(sent) == sorted(wanted)


@pytest.mark.parametrize(
    "fault",
    [
        refuses(429, Retry_After="0"),
        refuses(503),
        calls(SEND, finish=None),
        Raw(calls(SEND, finish=None).body, missing=50),
        Raw(chunk({"content": "The answer is"}) + b"data: [DONE]\n\n"),
        Raw(chunk({"content": "The"}) + b'data: {"choi'),
        Raw(chunk({"content": "The"}) + b'data: {"error": {"message": "overloaded"}}\n\n'),
        Raw(b"data: [1]\n\n"),
    ],
)
async def test_a_failed_reply_is_asked_for_again_and_doubles_nothing(server, sent, fault):
    result = await run(using("send"), "go", **server.will(fault, calls(SEND), fault, says("done")))
    assert (sent, result.text, len(server.requests)) == (["ann"], "done", 4)


async def test_retries_end_in_an_error_and_the_session_goes_on(server, sent):
    cut = Raw(chunk({"content": "Half an ans"}))
    with pytest.raises(ServerError, match=r"cut off.*4 times.*session s"):
        await run(using("send"), "go", session="s", **server.will(calls(SEND), *[cut] * 4))
    assert (await run(using("send"), session="s", **server.will(says("done")))).text == "done"
    assert sent == ["ann"]
    assert "Half" not in str(server.requests[-1])


async def test_retry_after_is_obeyed_within_reason(server):
    started = time.monotonic()
    await run(using(), "go", **server.will(refuses(429, Retry_After="0.2"), says("done")))
    assert time.monotonic() - started >= 0.2
    with pytest.raises(RateLimitError, match="3600 s"):
        await run(using(), "go", **server.will(refuses(429, Retry_After="3600")))


@pytest.mark.parametrize("reply", [says("Half", "length"), calls(SEND, finish="length"), says("")])
async def test_a_reply_that_is_not_whole_is_no_answer(server, sent, reply):
    result = await run(using("send"), "go", **server.will(reply))
    assert (result.status, result.text, result.exit_status, sent) == ("unfinished", None, 1, [])


@pytest.mark.parametrize("limit", [{"max_steps": 2}, {"max_tokens": 200}])
async def test_a_limit_gives_an_unfinished_result(server, sent, limit):
    result = await run(using("send"), "go", **limit, **server.will(calls(SEND), calls(SEND), says("done")))
    assert (result.status, result.text, len(server.requests)) == ("unfinished", None, 2)
    assert next(iter(limit)) in str(result)
    assert (await run(using("send"), session=result.session, **server.will())).text == "done"


async def test_only_a_named_key_is_sent(server, monkeypatch):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "ambient-value")
    monkeypatch.setenv("OPENROUTER_API_KEY", "ambient-value")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Key: ambient-value\nAuthorization: Bearer ambient-value")
    monkeypatch.setenv("MY_KEY", "my-own-key-123")
    with ModelServer() as other:
        monkeypatch.setenv("OPENAI_BASE_URL", other.url)
        await run(using(), "go", **server.will(says("a")))
        with pytest.raises(AuthenticationError, match=r"bad <hidden>.*MY_KEY"):
            await run(using(), "go", api_key_env="MY_KEY", **server.will(refuses(401, "bad my-own-key-123")))
        with pytest.raises(ServerError, match="redirects"):
            await run(using(), "go", api_key_env="MY_KEY", **server.will(refuses(307, Location=other.url)))
        assert other.requests == []
    assert [sent.get("authorization") for sent in server.headers[:2]] == [None, "Bearer my-own-key-123"]
    assert "ambient" not in str(server.headers)


def test_which_key_goes_where(monkeypatch):
    names = ("OPENROUTER_API_KEY", "OPENAI_API_KEY", "KIT_MODEL_KEY", "HYPERDD_TOKEN", "MINE")
    for name in names:
        monkeypatch.setenv(name, f"value-of-{name}")
    monkeypatch.setenv("OPENAI_BASE_URL", "https://x.example")

    def key(url, named=None):
        return getattr(keys.key_for(url, named), "variable", None)

    assert keys.address_for("a/b", None) == keys.OPENROUTER
    monkeypatch.setenv("KIT_MODEL_URL", "https://llm.example/v1")
    assert key(keys.OPENROUTER) == "OPENROUTER_API_KEY"
    assert key("https://llm.example/v2") == "KIT_MODEL_KEY"
    assert key("https://x.example", "MINE") == "MINE"
    for url in ("https://api.openai.com/v1", "http://openrouter.ai", "https://openrouter.ai.example"):
        assert key(url) is None
    for named in ("OPENROUTER_API_KEY", "openrouter_api_key", "KIT_MODEL_KEY", "HYPERDD_TOKEN"):
        with pytest.raises(NotAllowedError, match="goes only to"):
            key("https://x.example", named)
    with pytest.raises(NotAllowedError, match="unencrypted"):
        key("http://x.example", "MINE")
    monkeypatch.delenv("OPENROUTER_API_KEY")
    with pytest.raises(AuthenticationError, match="OPENROUTER_API_KEY is not set"):
        key(keys.OPENROUTER)


async def test_a_missing_model_is_explained():
    with pytest.raises(InputError, match="No model is chosen"):
        await run(using(), "go")
    with pytest.raises(InputError, match="provider/model"):
        await run(using(), "go", model="llama")


@pytest.mark.skipif("KIT_TEST_MODEL_URL" not in os.environ, reason="KIT_TEST_MODEL_URL names no local model")
async def test_a_real_local_model_answers():
    result = await run(
        using(), "What is the capital of France?", model="local", base_url=os.environ["KIT_TEST_MODEL_URL"]
    )
    assert "Paris" in result.text
    assert result.usage.output_tokens and not result.usage.estimated
