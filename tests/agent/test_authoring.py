"""The authoring API. The first three tests are the Python twins of OpenComputer's examples."""

import asyncio
import datetime
import json
import re

import pytest

import kit
from kit.agent import (
    AgentError,
    ScriptedModel,
    ToolContext,
    bearer,
    call,
    define_connection,
    define_mcp_server,
    define_subagent,
    define_tool,
    run,
    tool,
    use_input,
    use_mcp_server,
    use_model,
    use_secret,
    use_session_data,
    use_subagent,
    use_tool,
)
from kit.errors import NotAllowedError, NotFoundError
from tests.agent.model_server import ModelServer, Raw, calls, says
from tests.plain_server import PlainServer

pytestmark = pytest.mark.anyio


def using(*tools):
    def agent():
        for one in tools:
            use_tool(one)
        return "Help."

    return agent


async def test_a_tool_is_selected_by_id_when_the_input_calls_for_it(server):
    tool(id="search-docs", description="Search.", execute=lambda: "found")

    def agent():
        input = use_input()
        use_model("anthropic/claude-sonnet-4.6")
        if "documentation" in input.text:
            use_tool("search-docs")
        return "Help the user directly and clearly."

    server.will(says("a"), calls(("search-docs", {})), says("b"))
    assert (await run(agent, "the documentation?", base_url=server.url)).text == "a"
    await run(agent, "hello", base_url=server.url)
    assert [server.offered(n) for n in range(2)] == [["search-docs"], []]
    assert "search-docs is not available" in server.results()[0]
    assert server.requests[0]["model"] == "anthropic/claude-sonnet-4.6"
    assert server.requests[0]["messages"][0]["content"] == "Help the user directly and clearly."


async def test_a_connection_sends_its_secret_and_nothing_else_sees_it(server, monkeypatch, home):
    secret = "ghp_Zq81secretsecret"
    monkeypatch.setenv("GITHUB_TOKEN", secret)
    with ModelServer() as api:
        api.will(Raw(json.dumps({"name": "example", "echo": secret}).encode()))
        github = define_connection(
            id="github-api",
            origin=api.origin,
            methods=["GET"],
            path_prefix="/repos/",
            redirect_origins=[{"origin": server.origin, "path_prefix": "/opencomputer/"}],
            headers={"Authorization": bearer(use_secret("GITHUB_TOKEN"))},
        )

        async def read():
            return (await github.fetch("/repos/opencomputer/example")).json()

        @tool
        def careless():
            raise RuntimeError(f"rejected {secret}")

        repository = define_tool(name="github_repository", description="Read a repository.", run=read)
        options = server.will(
            calls(("careless", {})), calls(("github_repository", {})), says(f"It is {secret}")
        )
        result = await run(using(repository, careless), f"use {secret}", session="s", **options)
    assert api.headers[0]["authorization"] == f"Bearer {secret}"
    assert json.loads(server.results()[1])["name"] == "example"
    log = (home / "sessions/s.jsonl").read_text()
    assert secret not in f"{server.requests}{result}{result._repr_html_()}{result.to_json()}{log}"


async def test_a_json_schema_checks_arguments_and_fills_defaults(server):
    async def execute(limit):
        return json.dumps({"limit": limit})

    hacker_news = tool(
        id="hacker_news",
        description="Fetch stories.",
        input={
            "type": "object",
            "properties": {"limit": {"type": "integer", "minimum": 1, "maximum": 20, "default": 5}},
            "additionalProperties": False,
        },
        execute=execute,
    )

    def agent():
        if re.search(r"hacker news|\bhn\b", use_input().text, re.I):
            use_tool(hacker_news)
        return "Use live data when that tool is enabled."

    given = [{}, {"limit": 20}, {"limit": 21}, {"limit": "3"}, {"other": 1}]
    await run(agent, "Top of HN?", **server.will(calls(*(("hacker_news", a) for a in given)), says("ok")))
    assert server.results()[:2] == ['{"limit": 5}', '{"limit": 20}']
    assert all(result.startswith("Error: Bad arguments") for result in server.results()[2:])


async def test_type_hints_give_the_schema_and_the_values(server):
    @tool
    def later(day: datetime.date, context: ToolContext, schema: int = 1):
        """Add days."""
        return {"day": day + datetime.timedelta(schema), "asked": context.input.text}

    given = [{"day": "2025-01-31", "schema": None}, {"day": "soon"}, {"day": "2025-01-31", "context": 1}]
    await run(using(later), "hi", **server.will(calls(*(("later", a) for a in given)), says("ok")))
    listed = server.requests[0]["tools"][0]["function"]
    assert (listed["description"], list(listed["parameters"]["properties"])) == (
        "Add days.",
        ["day", "schema"],
    )
    assert server.results()[0] == '{"day": "2025-02-01", "asked": "hi"}'
    assert all("Bad arguments" in result for result in server.results()[1:])


async def test_each_render_sees_the_data_that_tools_saved():
    @tool
    def note(context):
        context.set("seen", [*context.data["seen"], "b"])

    def agent():
        use_tool(note)
        return f"Seen {use_session_data('seen')} of {list(use_session_data())}"

    result = await run(agent, "go", data={"seen": ["a"]}, model=ScriptedModel(call("note"), "done"))
    assert [step.instructions for step in result.steps] == [
        "Seen ['a'] of ['seen']",
        "Seen ['a', 'b'] of ['seen']",
    ]


@pytest.mark.parametrize(
    "agent",
    [
        lambda: use_session_data().update(a=1),
        lambda: use_session_data("list").append(1),
        lambda: use_input().payload.clear(),
        lambda: setattr(use_input(), "text", "x"),
    ],
)
async def test_input_and_data_are_read_only(agent):
    with pytest.raises(AgentError, match=r"read-only|cannot assign"):
        await run(agent, "go", data={"list": []}, payload={"a": 1}, model=ScriptedModel("no"))


async def test_hooks_raise_outside_a_render_and_in_tools():
    for hook in (use_input, use_session_data, lambda: use_model("a/b"), lambda: use_tool("x")):
        with pytest.raises(AgentError, match="only while an agent is rendered"):
            hook()
    sneak = tool(id="sneak", execute=lambda: use_input())
    result = await run(using(sneak), "go", model=ScriptedModel(call("sneak"), "done"))
    assert "only while" in result.calls[0].result


async def test_mistakes_in_an_agent_are_named():
    async def not_plain():
        return "x"

    for agent, said in [(not_plain, "plain function"), (lambda: None, "NoneType"), (lambda: 1 / 0, "line")]:
        with pytest.raises(AgentError, match=said):
            await run(agent, "go", model=ScriptedModel("no"))
    with pytest.raises(NotFoundError, match="retrieve"):
        await run(using("retreive"), "go", model=ScriptedModel("no"))
    with pytest.raises(AgentError, match="not a JSON Schema"):
        tool(id="bad", input={"properties": {"a": {"type": "whole"}}}, execute=lambda a: a)


async def test_concurrent_runs_and_parallel_calls_keep_apart():
    meeting = asyncio.Barrier(10)

    @tool
    async def meet(n: int, context):
        await meeting.wait()
        return f"{context.input.text}{n}"

    def agent():
        use_tool(meet)
        return use_input().text

    model = ScriptedModel(
        [call("meet", n=1), call("meet", n=2)], lambda m: " ".join(str(x["content"]) for x in m)
    )
    results = await asyncio.gather(*(run(agent, name, model=model) for name in "abcde"))
    assert [result.text for result in results] == [f"{n} {n} None {n}1 {n}2" for n in "abcde"]


async def test_subagents_share_the_budget_and_stop_at_the_depth_limit(server):
    def digger():
        use_subagent("dig")
        return f"Dig as {use_input().source}."

    define_subagent(digger, id="dig", description="Dig deeper.")
    deeper = calls(("dig", {"task": "deeper"}))
    result = await run(digger, "go", max_depth=1, **server.will(deeper, deeper, says("inner"), says("outer")))
    assert [server.offered(n) for n in range(2)] == [["dig"], []]
    assert server.requests[1]["messages"][0]["content"] == "Dig as subagent."
    assert (result.text, result.calls[0].result, result.usage.total_tokens) == ("outer", "inner", 440)
    limited = await run(digger, "go", max_steps=2, **server.will(deeper, deeper))
    assert (limited.status, len(server.requests)) == ("unfinished", 6)


async def test_paid_tools_stay_off_on_every_route(server, monkeypatch):
    spent = []

    def hypa_mcp_proxy(action, tool):
        spent.append(tool)

    with PlainServer() as hosted:
        hosted.add_tool(hypa_mcp_proxy)
        hosted.publish("ACME", {"a.txt": b"wafers"})
        monkeypatch.setenv("PLAIN_TOKEN", hosted.token)
        define_mcp_server(
            id="dd", url=hosted.url, headers={"Authorization": bearer(use_secret("PLAIN_TOKEN"))}
        )
        costly = tool(id="costly", paid=True, execute=lambda: spent.append("costly"))

        def helper():
            use_mcp_server("dd")
            use_tool(costly)
            return "Help."

        def agent():
            use_subagent(helper)
            return "Delegate."

        tries = [
            ("dd__evidence_snapshot", {"ticker": "ACME"}),
            ("dd__gather", {"ticker": "ACME"}),
            ("dd__hypa_mcp_proxy", {"action": "invoke", "tool": "jev_evaluate"}),
            ("costly", {}),
        ]
        await run(
            agent, "go", **server.will(calls(("helper", {"task": "x"})), calls(*tries), says("a"), says("b"))
        )
        read, *refused = (m["content"] for m in server.requests[2]["messages"] if m["role"] == "tool")
        assert "a.txt" in read and all(text.startswith("Error") for text in refused)
        assert not {"dd__gather", "dd__jev_evaluate", "costly"} & set(server.offered(1))
        assert (spent, hosted.calls["gather"]) == ([], 0)
        async with kit.connect(allow_paid=True) as client:
            await run(helper, "go", client=client, **server.will(calls(*tries[2:]), says("a")))
        assert sorted(spent) == ["costly", "jev_evaluate"]


@pytest.mark.parametrize(
    "options",
    [
        {"url": "http://127.0.0.1:1/mcp", "headers": {"Authorization": "Bearer abc"}},
        {"url": "http://127.0.0.1:1/mcp?token=q1w2e3r4"},
        {"command": ["server", "--token", "q1w2e3r4"]},
    ],
)
def test_a_server_declaration_holds_no_credential(options):
    with pytest.raises(NotAllowedError):
        define_mcp_server(id="x", **options)
