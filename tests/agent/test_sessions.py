import asyncio
import os
import re
import subprocess
import sys

import pytest

from kit.agent import Question, ScriptedModel, call, replay, run, tool, use_model, use_subagent, use_tool
from kit.errors import ConflictError, InputError, NotFoundError, StoreError
from tests.agent.model_server import calls, says
from tests.agent.test_authoring import using
from tests.kernel import wait_until

pytestmark = pytest.mark.anyio

AGENT = """
import time
from kit.agent import tool, use_tool

@tool
def pay(to: str, seconds: float = 0):
    with open("paid.txt", "a") as file:
        file.write(to)
    time.sleep(seconds)
    return f"paid {to}"

def agent():
    use_tool(pay)
    return "Pay."
"""


@pytest.mark.slow
def test_a_killed_run_resumes_without_repeating_a_call(server, command, tmp_path, home):
    (tmp_path / "payer.py").write_text(AGENT)
    words = [
        "agent",
        "run",
        "go",
        "--agent",
        "payer.py",
        "--session",
        "s",
        "--model",
        "m",
        "--base-url",
        server.url,
    ]
    slow = ("pay", {"to": "b", "seconds": 60})
    server.will(calls(("pay", {"to": "a"})), calls(slow), calls(slow), says("done"))
    paid = tmp_path / "paid.txt"
    with subprocess.Popen([sys.executable, "-m", "kit", *words]) as process:
        try:
            wait_until(lambda: paid.exists() and paid.read_text() == "ab")
            assert "running elsewhere" in command(*words).err
        finally:
            process.kill()
    ran = command(*words, "--json")
    assert (ran.json["text"], paid.read_text()) == ("done", "ab")
    assert [result[:22] for result in server.results()] == [
        "paid a",
        "The outcome is unknown",
        "Error: This same call ",
    ]
    assert "is unknown" in ran.json["notes"][0]
    assert os.name != "posix" or (home / "sessions/s.jsonl").stat().st_mode & 0o077 == 0
    assert command("agent", "replay", "s", "--json").json == ran.json
    assert command("agent", "sessions", "--json").json["sessions"][0]["status"] == "completed"


async def test_a_log_cut_anywhere_resumes_and_never_repeats_a_started_call(home, client):
    made = []
    act = tool(id="act", execute=lambda n: made.append(n))
    model = ScriptedModel([call("act", n=1), call("act", n=2)], call("act", n=3), "done")
    await run(using(act), "go", session="whole", model=model, client=client)
    whole = (home / "sessions/whole.jsonl").read_bytes()
    ends = [found.start() for found in re.finditer(b"\n", whole)]
    for cut in sorted({end + shift for end in ends[:-1] for shift in (-5, 0, 1)}):
        made.clear()
        (path := home / f"sessions/cut{cut}.jsonl").write_bytes(whole[:cut])
        result = await run(using(act), "go", session=path.stem, model=model, client=client)
        started = {int(n) for n in re.findall(rb'"start".*"call": (\d)}', whole[:cut])}
        assert (result.text, sorted(made)) == ("done", sorted({1, 2, 3} - started)), cut
        assert path.read_bytes().startswith(whole[:cut])
        assert (await replay(path.stem)).to_json() == result.to_json()


async def test_a_damaged_or_newer_log_is_refused(home):
    await run(using(), "go", session="s", model=ScriptedModel("done"))
    path = home / "sessions/s.jsonl"
    lines = path.read_text().splitlines(True)
    for changed, said in [([lines[0], "x\n", *lines[2:]], "line 2"), (['{"format": 2}\n'], "Upgrade")]:
        path.write_text("".join(changed))
        with pytest.raises(StoreError, match=said):
            await run(using(), "more", session="s", model=ScriptedModel())
    with pytest.raises(InputError):
        await run(using(), "go", session="../s")
    with pytest.raises(NotFoundError, match="no session other"):
        await run(using(), session="other")


async def test_a_cancelled_run_repeats_only_what_reads():
    entered, made = asyncio.Barrier(3), []

    async def slowly(name):
        made.append(name)
        if len(made) <= 2:
            await entered.wait()
            await asyncio.Event().wait()

    agent = using(tool(slowly, id="look", read_only=True), tool(slowly, id="act"))
    options = {
        "session": "s",
        "model": ScriptedModel([call("look", name="l"), call("act", name="a")], "done"),
    }
    running = asyncio.create_task(run(agent, "go", **options))
    await entered.wait()
    with pytest.raises(ConflictError):
        await run(agent, "go", **options)
    running.cancel()
    await asyncio.wait([running])
    assert (await replay("s")).status == "cancelled"
    result = await run(agent, **options)
    assert (made, [call.outcome for call in result.calls]) == (["l", "a", "l"], ["ok", "unknown"])


async def test_a_tool_that_hangs_or_exits_does_not_end_the_run():
    async def hang():
        await asyncio.Event().wait()

    agent = using(tool(hang), tool(id="leave", execute=lambda: sys.exit(3)))
    result = await run(
        agent, "go", tool_seconds=0.2, model=ScriptedModel([call("hang"), call("leave")], "done")
    )
    assert [call.outcome for call in result.calls] == ["unknown", "error"]


async def test_a_question_waits_for_the_next_input_or_a_callback():
    agent = using(tool(id="which", execute=lambda: Question("Which year?")))
    model = ScriptedModel(call("which"), lambda messages: messages[-1]["content"])
    for _ in range(2):
        waiting = await run(agent, "revenue?", session="s", model=model)
        assert (waiting.status, waiting.question, waiting.text) == ("waiting", "Which year?", None)
    assert (await run(agent, "2025", session="s", model=model)).text == "The user answered: 2025"
    assert (await run(agent, "revenue?", model=model, on_question=str.upper)).text.endswith("WHICH YEAR?")


async def test_turns_build_on_each_other_and_replay_notes_a_changed_agent(demo):
    model = ScriptedModel("one", lambda messages: " ".join(message["content"] for message in messages))
    await run(using(), "a", session="s", model=model, client=demo)
    assert (await run(using(), "b", session="s", model=model)).text == "Help. a one b"
    first = await replay("s", using(), turn=0)
    assert (first.text, first.remarks) == ("one", [])
    assert "other instructions" in (await replay("s", lambda: "New.")).remarks[0]


async def test_a_long_result_is_compacted_and_can_be_read_back():
    lines = [f"INFO row {n} loaded" for n in range(5000)]
    lines[3000] = "ERROR row 3000 is corrupt"

    def read_back(messages):
        handle = re.search(r"hypa:\w{10}", messages[-1]["content"])[0]
        return [call("read_result", handle=f"{handle}:11-11"), call("read_result", handle="hypa:0123456789")]

    agent = using(tool(id="log", execute=lambda: "\n".join(lines)))
    short, part, other = (await run(agent, "go", model=ScriptedModel(call("log"), read_back, "done"))).calls
    assert len(short.result) < 15_000 and lines[3000] in short.result
    assert (part.result.strip(), other.outcome) == (lines[10], "error")


async def test_a_subagent_resumes_from_its_own_log_and_a_reused_name_starts_afresh(home):
    entered, made = asyncio.Event(), []

    @tool
    async def act(n: int):
        made.append(n)
        if n == 2 and not entered.is_set():
            entered.set()
            await asyncio.Event().wait()

    def helper():
        use_model(ScriptedModel(call("act", n=1), call("act", n=2), "helped"))
        use_tool(act)
        return "Act."

    def boss():
        use_subagent(helper)
        return "Delegate."

    options = {"session": "s", "model": ScriptedModel(call("helper", task="x"), "done")}
    running = asyncio.create_task(run(boss, "go", **options))
    await entered.wait()
    running.cancel()
    await asyncio.wait([running])
    result = await run(boss, **options)
    assert (made, result.text) == ([1, 2], "done")
    assert "In helper: The outcome of act" in str(result)
    (home / "sessions/s.jsonl").unlink()
    await run(boss, "go", **options)
    assert made == [1, 2, 1, 2]
