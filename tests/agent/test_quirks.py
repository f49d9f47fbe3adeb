"""Replies as compatible servers really shape them."""

import json

import pytest

from kit.agent import run, tool
from kit.errors import AuthenticationError, ServerError
from tests.agent.model_server import Raw, chunk, ending, refuses, says
from tests.agent.test_authoring import using

pytestmark = pytest.mark.anyio
ONE, TWO = '{"n": 1}', '{"n": 2}'


@tool
def up(n: int = 0):
    return n + 10


@tool
def down(n: int = 0):
    return n - 10


def piece(name, arguments, **more):
    return {"function": {"name": name, "arguments": arguments}, **more}


def streamed(*pieces):
    return Raw(b"".join(chunk({"tool_calls": [one]}) for one in pieces) + ending("tool_calls"))


def plain(kind="application/json", **message):
    return Raw(json.dumps({"choices": [{"message": message}]}).encode(), headers={"Content-Type": kind})


def event(value):
    return Raw(b"data: %s\n\n" % json.dumps(value).encode())


@pytest.mark.parametrize(
    ("reply", "results"),
    [
        (plain(tool_calls=[piece("up", ONE), piece("up", ONE)]), "11 11"),
        (plain(tool_calls=[piece("up", {"n": 1}, id="a"), piece("down", {"n": 2}, id="a")]), "11 -8"),
        (streamed(piece("up", ONE), piece("up", TWO)), "11 12"),
        (streamed(piece("up", ONE, index=0, id=""), piece("down", TWO, index=0, id="")), "11 -8"),
        (streamed(piece("up", ""), piece(None, ONE), piece("up", ""), piece(None, TWO)), "11 12"),
        (streamed(piece("up", ""), piece("down", "null")), "10 -10"),
        (
            streamed(
                *(piece("up", '{"n"', id=id) for id in "12"), *(piece(None, f":{id}}}", id=id) for id in "12")
            ),
            "11 12",
        ),
        (streamed(piece("up", '{"n"', index=0), piece(None, ":1}")), "11"),
        (streamed(piece("up", '{"n"', index=0, id="a"), piece("up", ":1}", index=0, id="b")), "11"),
        (streamed(piece("up", {}, id="a"), piece("up", ONE, id="a")), "11"),
        (streamed(piece("up", '{"n"'), piece(None, ONE)), "Error:"),
        (streamed(piece("up", ONE, id="a"), piece("up", ONE, id="a"), piece("up", "", id="a")), "11"),
        (streamed(piece("up", '{"'), piece(None, 'x": '), piece(None, ONE)), "Error:"),
        (streamed(piece("up", ONE + TWO)), "Error:"),
    ],
)
async def test_calls_are_told_apart_without_ids_or_indexes(server, reply, results):
    await run(using(up, down), "go", **server.will(reply, says("done")))
    assert [result.split()[0] for result in server.results()] == results.split()


@pytest.mark.parametrize(
    "reply",
    [
        plain(content="Yes."),
        plain("text/plain", content="Yes."),
        plain(content=[{"type": "thinking", "thinking": []}, {"type": "text", "text": "Yes."}]),
        Raw(says("Yes.").body, headers={"Content-Type": "application/json"}),
        Raw(event({"choices": []}).body + chunk({"content": "Yes."}, "stop", usage={"prompt_tokens": 0})),
    ],
)
async def test_an_answer_is_read_and_counted_in_any_wrapping(server, reply):
    result = await run(using(), "go", **server.will(reply))
    assert result.text == "Yes." and result.usage.total_tokens


@pytest.mark.parametrize("finish", ["model_length", "MAX_TOKENS", "abort", "insufficient_system_resource"])
async def test_each_word_for_a_cut_off_gives_no_answer(server, finish):
    result = await run(using(), "go", **server.will(says("Revenue was 12", finish), says("", "length")))
    assert (result.status, result.text) == ("unfinished", None)


@pytest.mark.parametrize(
    ("reply", "kind", "said"),
    [
        ({"error": {"code": 401, "message": "bad key"}}, AuthenticationError, "bad key"),
        ({"object": "error", "code": 400, "message": "too long"}, ServerError, "too long"),
        ({"choices": [{"error": {"code": 402, "message": "broke"}}]}, ServerError, "broke. Add credit"),
    ],
)
async def test_an_error_inside_a_stream_counts_as_its_code(server, reply, kind, said):
    with pytest.raises(kind, match=said):
        await run(using(), "go", **server.will(event(reply)))
    assert len(server.requests) == 1


async def test_a_server_that_refuses_to_report_usage_is_asked_without(server):
    result = await run(using(), "go", **server.will(refuses(422, "unknown: stream_options"), says("Yes.")))
    assert result.text == "Yes." and "stream_options" not in server.requests[1]


async def test_a_base_url_may_have_a_query_or_be_the_whole_address(server):
    for rest in ("?api-version=1", "/chat/completions?api-version=1"):
        server.will(says("Yes."))
        await run(using(), "go", model="test", base_url=server.url + rest)
    assert server.paths == ["/v1/chat/completions?api-version=1"] * 2


async def test_reasoning_goes_back_whole_with_the_results_also_after_a_resume(server):
    parts = [{"text": "h"}, {"text": "m"}, {"signature": "S"}]
    body = b"".join(
        chunk(
            {"reasoning_content": part.get("text"), "reasoning_details": [{"type": "reasoning.text", **part}]}
        )
        for part in parts
    )
    options = server.will(Raw(body + streamed(piece("up", ONE, extra_content={"x": "T"})).body), says("done"))
    await run(using(up), "go", session="s", max_steps=1, **options)
    await run(using(up), session="s", **options)
    sent = server.requests[1]["messages"][2]
    assert sent["reasoning_details"] == [{"type": "reasoning.text", "text": "hm", "signature": "S"}]
    assert (sent["reasoning_content"], sent["tool_calls"][0]["extra_content"]) == ("hm", {"x": "T"})
