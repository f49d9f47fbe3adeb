import asyncio
import json
import re
import signal
import subprocess
import sys
import threading
from contextlib import ExitStack

import pytest

import kit
from kit.agent import ScriptedModel, call, researcher, run, tool, work
from kit.agent.research import QuotingScript
from kit.errors import InputError
from kit.server.workspace import Workspace
from tests.agent.model_server import Raw, chunk, ending, refuses, says
from tests.agent.test_authoring import using
from tests.client.transport.serving import serving
from tests.kernel import wait_until
from tests.plain_server import PlainServer
from tests.research.filings import report
from tests.stores import open_store
from tests.team.helpers import add

pytestmark = pytest.mark.anyio


@pytest.mark.parametrize("server", ["in process", "a team's", "another kind"])
async def test_the_agent_gets_the_servers_own_replies_at_its_version(server, tmp_path, monkeypatch):
    old = {
        "10-K/2025.htm": report(2024, "Brevik makes our wafers."),
        "10-K/2026.htm": report(2025, "Nobody does."),
    }
    asked = {
        "kit_list": {"tickers": ["acme"]},
        "kit_retrieve": {"tickers": "ACME", "question": "Who makes its wafers?"},
        "kit_screen": {"query": "wafer*"},
        "kit_read": {"ticker": "ACME", "section": "all"},
        "kit_figures": {"tickers": ["ACME"], "metrics": ["revenue"], "change": True},
        "kit_diff": {"ticker": "ACME"},
        "kit_verify": {"memo": "It is 5."},
    }
    store = open_store()
    version = add(store, "ACME", old)
    async with kit.connect() as own:
        expected = [await own.call(name, arguments) for name, arguments in asked.items()]
    add(store, "ACME", {"10-K/2027.htm": report(2026, "We make no wafers.")})
    with ExitStack() as stack:
        target = "local"
        if server == "a team's":
            target = stack.enter_context(serving(Workspace(store), token=None)).url
        elif server == "another kind":
            hosted = stack.enter_context(PlainServer(token=None))
            target, version = hosted.url, hosted.publish("ACME", old)
            hosted.publish("ACME", {"a.htm": b"<p>Nobody makes our wafers.</p>"})
        if target != "local":
            monkeypatch.setenv("KIT_HOME", str(tmp_path / "laptop"))

        def memo(messages):
            return "Revenue was " + re.search(r"\[\$.*?\)", messages[-3]["content"])[0]

        model = ScriptedModel([call(name, **arguments) for name, arguments in asked.items()], memo)
        async with kit.connect(target) as client:
            result = await run(researcher, "go", client=client, model=model, evidence={"ACME": version})
    replies = [json.loads(call.result) for call in result.calls]
    assert replies[1:] == expected[1:] and f"ACME@{version}: 2 files" in replies[0]["text"]
    assert result.ok and f"(evidence://ACME/{version}/10-K/2026.htm?" in result.text
    assert "gather" not in result.steps[0].tools
    assert not any(row["result"].startswith(("{", "#")) for row in result._rows(None))


async def test_the_agent_reads_the_wiki(demo):
    model = ScriptedModel(
        [call("read_wiki", ticker="ACME"), call("search_wiki", query="foundry")], "No.", "No."
    )
    result = await run(researcher, "go", client=demo, model=model)
    assert all("BRVK" in call.result for call in result.calls)


async def test_bad_citations_are_repaired_sent_back_or_marked(demo):
    snapshot = await demo.evidence.snapshot("ACME")
    good = (await snapshot.cite("runs through 2028. A wafer takes")).markdown
    miscopied, false = re.sub(r"bytes=[\d-]+", "bytes=9000-9050", good), good.replace("2028", "2031")

    async def answer(*memos):
        return await run(researcher, "go", client=demo, model=ScriptedModel(*memos))

    assert (await answer(miscopied)).text == good
    second_try = await answer(false, good)
    assert second_try.ok and "2028" in second_try.steps[0].feedback
    stubborn = await answer(*[f"{good} and {false}."] * 3)
    assert stubborn.text.startswith("**This memo is not verified")
    assert stubborn.text.endswith(f"{good} and {false} **(unverified)**.")
    assert (stubborn.status, stubborn.ok, (await demo.verify(stubborn.text)).ok) == (
        "completed",
        False,
        False,
    )
    assert "no citations" in (await answer("It is 5.", "It is 5.")).text


async def test_a_task_is_answered_at_its_version_on_a_server_with_no_kit_tools(monkeypatch):
    with PlainServer() as hosted:
        monkeypatch.setenv("PLAIN_TOKEN", hosted.token)
        old = hosted.publish("ACME", {"a.htm": b"<p>Brevik makes our <b>wafers</b>.</p>"})
        hosted.publish("ACME", {"a.htm": b"<p>Nobody makes our wafers.</p>"})
        async with kit.connect(hosted.url, token_env="PLAIN_TOKEN") as client:
            task = await client.tasks.research("Who makes its wafers?", evidence={"ACME": old})
            await work(client=client, model=QuotingScript(), idle_seconds=0)
            done = await client.tasks.get(task)
    assert done.verdict.ok and "Brevik" in done.result


async def test_failed_runs_fail_their_tasks_but_a_missing_model_takes_none(client):
    task = await client.tasks.handoff("one")
    with pytest.raises(InputError, match="No model"):
        await work(using(), client=client, idle_seconds=0)
    await work(using(), client=client, idle_seconds=0, model=ScriptedModel())
    assert "script ends" in (await client.tasks.get(task)).result
    await client.tasks.resolve(task, status="pending")
    await work(using(), client=client, idle_seconds=0, max_steps=1, model=ScriptedModel(call("x")))
    failed = await client.tasks.get(task)
    assert failed.status == "failed" and "max_steps" in failed.result
    for number in range(4):
        await client.tasks.handoff(f"task {number}")
    with pytest.raises(kit.KitError, match="3 tasks in a row"):
        await work(using(), client=client, idle_seconds=0, model=ScriptedModel())
    assert len(await client.tasks.list(status="pending")) == 1


@pytest.mark.parametrize("status", [401, 404])
async def test_a_wrong_key_or_model_stops_the_worker_and_fails_no_task(client, server, status):
    task = await client.tasks.handoff("one")
    with pytest.raises(kit.KitError, match=f"HTTP {status}"):
        await work(using(), client=client, idle_seconds=0, **server.will(refuses(status)))
    assert (await client.tasks.get(task)).status == "pending"


async def test_the_lease_is_renewed_until_the_task_is_taken_away(client):
    entered = asyncio.Event()

    @tool
    async def linger():
        entered.set()
        await asyncio.Event().wait()

    task = await client.tasks.handoff("slow")
    options = {"client": client, "lease_seconds": 1, "max_tasks": 1, "model": ScriptedModel(call("linger"))}
    working = asyncio.create_task(work(using(linger), **options))
    await entered.wait()
    assert await client.tasks.claim("rival", wait=1.3) is None
    await client.tasks.resolve(task, "never mind", "cancelled")
    assert (await asyncio.wait_for(working, 10))[0].outcome == "lost"
    assert (await client.tasks.get(task)).result == "never mind"


@pytest.mark.skipif(sys.platform == "win32", reason="these signals cannot be sent on Windows")
@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
@pytest.mark.slow
def test_a_signal_stops_the_worker_and_gives_the_task_back(server, command, stop):
    task = command("tasks", "research", "Why?", "--json").json["task_id"]
    server.will(Raw(chunk({"content": "Thinking"}), rest=(threading.Event(), b"x")))
    words = [sys.executable, "-m", "kit", "agent", "work", "--model", "m", "--base-url", server.url]
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as process:
        try:
            wait_until(lambda: server.requests)
            process.send_signal(stop)
            assert "given back" in process.communicate(timeout=20)[0]
        finally:
            process.kill()
    assert (process.returncode, command("tasks", "show", task, "--json").json["status"]) == (0, "pending")


def test_a_cell_streams_text_then_shows_it_as_text(server, kernel):
    go_on = threading.Event()
    server.will(Raw(chunk({"content": "<script>x</script> so far "}), rest=(go_on, ending("stop"))))
    kernel.run("def mine():\n    return 'Help.'")
    request = kernel.start(f"%%agent mine --model m --base-url {server.url} --out result\nIs {{it}} $5?")
    while "so far" not in str(kernel.client.get_iopub_msg(timeout=60)["content"].get("data")):
        pass
    go_on.set()
    *_, cleared, final = kernel.finish(request).shown
    assert cleared == {"text/plain": ""}
    assert "&lt;script&gt;" in final["text/html"] and "100 tokens in" in final["text/html"]
    assert server.requests[0]["messages"][1]["content"] == "Is {it} $5?"

    server.will(Raw(rest=(threading.Event(), b"x")), says("resumed"))
    line = f"(await kit.agent.run(mine, 'go', session='s', model='m', base_url='{server.url}')).text"
    request = kernel.start(line)
    wait_until(lambda: len(server.requests) == 2)
    kernel.manager.interrupt_kernel()
    assert kernel.finish(request).error
    assert "resumed" in kernel.run(line).text


def test_the_tour_ends_in_a_verified_memo(command):
    shown = command("demo").out
    assert "scripted model" in shown and "OK: 1 of 1 citation verified" in shown


async def test_the_script_quotes_a_whole_sentence_where_lines_wrap(tmp_path):
    sentence = "Our suppliers may stop selling to us as a result of one\nor more bankruptcies."
    (tmp_path / "risks.txt").write_text(f"We sell books. {sentence} Costs may rise.")
    async with kit.connect() as client:
        await client.evidence.add("SHOP", tmp_path / "risks.txt")
        done = await run(
            researcher, "Which suppliers?", client=client, evidence="SHOP", model=QuotingScript()
        )
    assert done.verdict.ok and "one or more bankruptcies." in done.text
