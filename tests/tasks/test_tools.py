"""The tools as an outside agent calls them."""

import asyncio
import time

import pytest
from mcp import MCPError

from tests.tasks.conftest import Refused

pytestmark = pytest.mark.anyio
NAMES = pytest.mark.parametrize("names", [("opencode", "hermes"), ("mcp", "mcp")], ids=["distinct", "same"])


@NAMES
async def test_handoff_and_research_need_only_the_arguments_of_the_spec(agents, names):
    sender, worker = await agents(*names)
    for sent in await sender.handoff(description="Refactor auth"), await sender.research(query="Why?"):
        task_id = sent["task_id"]
        assert task_id not in await sender.ids()
        assert task_id in await worker.ids()
        assert task_id in await worker.ids(agent="hermes")
        await worker.submit(task_id=task_id, result="Done")
        newest = (await sender.get_tasks(status="completed"))["tasks"][0]
        assert (newest["id"], newest["result"], newest["from_agent"]) == (task_id, "Done", names[0])
        assert newest["claimed_by"] == names[1]
    assert await worker.ids(agent="hermes") == []


@NAMES
@pytest.mark.parametrize("introduced", [True, False])
async def test_parallel_keeps_each_answer(agents, names, introduced):
    first, second = await agents(*names)
    if introduced:
        await first.ping()
        await second.ping()
    task_id = (await first.parallel(description="Write tests"))["task_id"]
    assert await first.ids(agent="opencode") == [task_id]
    assert (await first.submit(task_id=task_id, result="X"))["status"] == "in_progress"
    assert await first.ids(agent="opencode") == []
    assert await second.ids(agent="hermes") == [task_id]
    task = (await second.submit(task_id=task_id, result="Y"))["task"]
    assert task["status"] == "completed"
    assert {a["agent"]: a["result"] for a in task["results"]} == {"opencode": "X", "hermes": "Y"}
    assert "X" in task["result"] and "Y" in task["result"]
    assert (await second.submit(task_id=task_id, result="Y"))["duplicate"]
    with pytest.raises(Refused, match="already"):
        await second.submit(task_id=task_id, result="Z")


async def test_twins_that_never_give_a_name_answer_separately(agents):
    twins = await agents("mcp", "mcp")
    task_id = (await twins[0].parallel(description="Both"))["task_id"]
    assert [await twin.ids() for twin in twins] == [[task_id], [task_id]]
    assert [(await t.submit(task_id=task_id, result="Done"))["status"] for t in twins] == [
        "in_progress",
        "completed",
    ]


async def test_parallel_stops_waiting_for_an_offline_agent_and_keeps_its_late_answer(agents, clock):
    boss, a, b, slow, gone = await agents("boss", "a", "b", "slow", "gone")
    for agent in a, b, slow, gone:
        await agent.ping()
    task_id = (await boss.parallel(description="Estimate"))["task_id"]
    await a.submit(task_id=task_id, result="1")
    await b.submit(task_id=task_id, result="no data", status="failed")
    clock(400)
    await slow.ping()
    clock(400)
    assert (await boss.task(task_id))["status"] == "in_progress"
    task = (await slow.submit(task_id=task_id, result="3"))["task"]
    assert task["status"] == "completed"
    assert [answer["status"] for answer in task["results"]] == ["completed", "failed", "absent", "completed"]
    task = (await gone.submit(task_id=task_id, result="4"))["task"]
    assert [answer["result"] for answer in task["results"]] == ["1", "no data", "4", "3"]


async def test_parallel_waits_for_named_agents_however_long(agents, clock):
    boss, a, b, other = await agents("boss", "a", "b", "other")
    task_id = (await boss.parallel(description="Estimate", agents=["a", "B"]))["task_id"]
    assert await other.ids() == []
    with pytest.raises(Refused, match="is for a, B"):
        await other.submit(task_id=task_id, result="?")
    assert (await a.claim())["task"]["id"] == task_id
    assert (await a.claim())["task"] is None
    await a.submit(task_id=task_id, result="1")
    clock(86_400)
    assert (await b.claim())["task"]["id"] == task_id
    assert (await b.submit(task_id=task_id, result="2"))["status"] == "completed"


async def test_a_task_goes_only_to_its_addressee_and_type(agents):
    [boss], [worker] = await agents("boss"), await agents("any client", agent="Hermes")
    first = await boss.handoff(description="A", to_agent="hermes", evidence={"acme": "v1"})
    await boss.handoff(description="B", to_agent="other")
    question = await boss.research(query="C")
    assert first["task"]["evidence"] == {"ACME": "v1"}
    assert await worker.ids() == [first["task_id"], question["task_id"]]
    with pytest.raises(Refused, match="it is for hermes"):
        await boss.claim(agent="x", task_id=first["task_id"])
    assert (await worker.claim(task_type="research"))["task"]["id"] == question["task_id"]
    assert (await worker.claim(task_type="research"))["task"] is None


async def test_of_many_claims_exactly_one_wins(agents):
    boss, *workers = await agents("boss", *"abcdef")
    task_id = (await boss.handoff(description="Once"))["task_id"]
    replies = await asyncio.gather(
        *(w.claim(**given) for w in workers for given in ({}, {"task_id": task_id}))
    )
    assert sum(reply["task"] is not None for reply in replies) == 1


async def test_pings_renew_a_lease_and_three_lost_leases_fail_the_task(agents, clock):
    boss, worker = await agents("boss", "mcp")
    task_id = (await boss.handoff(description="Hard"))["task_id"]
    await worker.claim(agent="w", lease_seconds=60)
    for _ in range(3):
        clock(40)
        assert (await worker.ping())["renewed"] == [task_id]
    status = await boss.status()
    assert (status["agents"]["w"]["status"], status["agents"]["w"]["tasks"]) == ("busy", [task_id])
    for attempt in 2, 3:
        clock(61)
        assert (await worker.ping(claims={task_id: attempt - 1}))["lost"] == [task_id]
        assert (await worker.claim(agent="w", lease_seconds=60))["task"]["attempt"] == attempt
    clock(61)
    task = await boss.task(task_id)
    assert task["status"] == "failed" and "3 attempts" in task["reason"]
    assert [event["event"] for event in task["history"]] == ["created", *["claimed", "expired"] * 3, "failed"]
    await boss.resolve(task_id=task_id, status="pending")
    assert (await worker.claim(agent="w"))["task"]["attempt"] == 4


async def test_a_restarted_agent_cannot_keep_a_dead_claim_for_ever(agents, clock):
    boss, dead, restarted = await agents("boss", "w", "w")
    task_id = (await boss.handoff(description="Stuck"))["task_id"]
    await dead.claim(lease_seconds=60)
    for _ in range(15):
        clock(50)
        await restarted.ping()
    assert await restarted.ids() == [task_id]


@pytest.mark.parametrize("names", [("a", "b"), ("a", "a")])
async def test_a_late_submit_is_fenced(agents, clock, names):
    boss, late, current = await agents("boss", *names)
    task_id = (await boss.handoff(description="Race"))["task_id"]
    await late.claim(lease_seconds=60)
    clock(61)
    await current.claim()
    for who, given in (late, {}), (late, {"attempt": 1}), (current, {"attempt": 1}):
        with pytest.raises(Refused, match="is claimed by"):
            await who.submit(task_id=task_id, result="late", **given)
    await current.submit(task_id=task_id, result="right")
    for result in "late", "right":
        with pytest.raises(Refused, match="already completed"):
            await late.submit(task_id=task_id, result=result)
    assert (await boss.task(task_id))["result"] == "right"


async def test_retries_do_not_duplicate(agents):
    boss, reconnected, worker = await agents("boss", "boss", "w")
    sent = await asyncio.gather(*(who.handoff(description="Same") for who in (boss, reconnected, boss)))
    [task_id] = {reply["task_id"] for reply in sent}
    assert sorted(reply["duplicate"] for reply in sent) == [False, True, True]
    replies = [await worker.submit(task_id=task_id, result="Done") for _ in range(2)]
    assert [reply["duplicate"] for reply in replies] == [False, True]
    assert replies[0]["task"] == replies[1]["task"]
    assert (await boss.handoff(description="Same"))["task_id"] != task_id

    keyed = [(await boss.handoff(description="Keyed", request_id=key))["task_id"] for key in "112"]
    assert keyed[0] == keyed[1] != keyed[2]
    with pytest.raises(Refused, match="used for another task"):
        await boss.handoff(description="Other", request_id="1")


async def test_progress_holds_a_task_and_pending_gives_it_back(agents):
    boss, a, b = await agents("boss", "a", "b")
    task_id = (await boss.handoff(description="Long"))["task_id"]
    await a.submit(task_id=task_id, result="half way", status="in_progress")
    assert (await b.claim())["task"] is None
    await a.submit(task_id=task_id, result="not for me", status="pending")
    task = (await b.claim())["task"]
    assert task["result"] is None
    assert [event["note"] for event in task["history"] if "note" in event] == ["half way", "not for me"]


async def test_a_waiter_wakes_for_new_work_for_a_lost_lease_and_for_the_result(agents, waiters):
    boss, a, b = await agents("boss", "a", "b")
    began = time.monotonic()
    listing = asyncio.create_task(a.ids(wait_seconds=30))
    await waiters(1)
    task_id = (await boss.handoff(description="Now"))["task_id"]
    assert await listing == [task_id]
    outcome = asyncio.create_task(boss.get_tasks(task_id=task_id, wait_seconds=30))
    await a.claim(lease_seconds=0.2)
    assert (await b.claim(wait_seconds=30))["task"]["attempt"] == 2
    await b.submit(task_id=task_id, result="Done")
    assert (await outcome)["tasks"][0]["result"] == "Done"
    assert await a.ids(wait_seconds=0.05) == []
    assert time.monotonic() - began < 29, "a waiter slept to the end of its time"


async def test_paging_clearing_and_export(agents):
    boss, worker = await agents("boss", "w")
    ids = [(await boss.handoff(description=f"Task {n}"))["task_id"] for n in range(7)]
    for arguments, expected in ({}, ids), ({"status": "all"}, ids[::-1]):
        found, page = [], {"next_cursor": None}
        while not found or page["next_cursor"]:
            page = await worker.get_tasks(limit=3, cursor=page["next_cursor"], **arguments)
            found += [task["id"] for task in page["tasks"]]
        assert found == expected
    await worker.submit(task_id=ids[0], result="ok")
    await worker.submit(task_id=ids[1], result="no", status="failed")
    await boss.resolve(task_id=ids[2])
    await worker.claim()
    assert (await boss.status())["counts"] == {
        "pending": 3,
        "in_progress": 1,
        "completed": 2,
        "failed": 1,
        "cancelled": 0,
    }
    assert await boss.clear() == {"removed": 3}
    state = await boss.export()
    assert list(state) == ["tasks", "agents"]
    assert [task["id"] for task in state["tasks"]] == ids[3:]
    assert {"description", "from_agent", "to_agent", "status", "result", "task_type"} < set(state["tasks"][0])
    assert {name: agent["status"] for name, agent in state["agents"].items()} == {"boss": "idle", "w": "busy"}


async def test_mistakes_get_clear_errors_and_odd_text_survives(agents):
    boss, worker = await agents("boss", "100%_w/")
    for call in worker.resolve, worker.claim, worker.get_tasks:
        assert "no task 'task_\\x00'" in (await call(task_id="task_\0"))["reason"]
    odd = "NUL \0, '; DROP TABLE tasks; é 📈"
    task_id = (await boss.handoff(description=odd))["task_id"]
    for call, arguments, message in [
        (boss.handoff, {"description": " "}, "no description"),
        (boss.research, {"query": "x" * 200_001}, "over the limit of 200,000"),
        (boss.handoff, {"description": "x", "to_agent": "a\nb"}, "not an agent's name"),
        (worker.submit, {"task_id": task_id, "result": "x" * 200_001}, "over the limit"),
        (worker.submit, {"task_id": task_id, "result": "x", "status": "maybe"}, "'completed', 'failed'"),
        (worker.get_tasks, {"cursor": "elsewhere"}, "not from this board"),
        (worker.clear, {"status": "pending"}, "'completed', 'failed'"),
    ]:
        with pytest.raises(MCPError, match=message):
            await call(**arguments)
    assert (await worker.claim())["task"]["description"] == odd
    await worker.submit(task_id=task_id, result=odd, status="Done")
    for call, arguments in (boss.resolve, {"result": "other"}), (worker.claim, {}):
        with pytest.raises(Refused, match="already completed"):
            await call(task_id=task_id, **arguments)
