import asyncio
from contextlib import closing

import httpx
import mcp
import pytest
from mcp.client.sse import sse_client

import kit
from kit.client.tasks.helpers import WaitTimeoutError
from kit.errors import ConflictError, NotAllowedError, NotFoundError, ServerError
from kit.server.workspace import Workspace
from kit.store.store import Store
from tests.client.transport.serving import serving
from tests.plain_server import DROP, PlainServer
from tests.tasks.conftest import Agent, mcp_client

pytestmark = pytest.mark.anyio


class SpecBoard(PlainServer):
    """Only He-OCode's ten tools, with only the arguments that its README shows."""

    def __init__(self):
        super().__init__(token=None)
        self.tools = {name: tool for name, tool in self.tools.items() if name.startswith("heocode_")}
        self.board = {}

    def tool_heocode_handoff(self, description, to_agent=None, from_agent=None):
        task_id = f"task_{len(self.board)}"
        self.board[task_id] = {"id": task_id, "description": description, "status": "pending"}
        return {"task_id": task_id}

    def tool_heocode_research(self, query):
        reply = self.tool_heocode_handoff(query)
        self.board[reply["task_id"]]["task_type"] = "research"
        return reply

    def tool_heocode_parallel(self, description):
        return self.tool_heocode_handoff(description)

    def tool_heocode_get_tasks(self, agent=None, status="pending"):
        return {"tasks": [task for task in self.board.values() if task["status"] == status]}

    def tool_heocode_submit(self, task_id, result, status="completed"):
        self.board[task_id].update(result=result, status=status)
        return {"ok": True}

    def tool_heocode_resolve(self, task_id, result=None):
        return self.tool_heocode_submit(task_id, result)

    def tool_heocode_export(self):
        return {
            "tasks": list(self.board.values()),
            "agents": {"hermes": {"name": "hermes", "status": "idle"}},
        }

    def tool_heocode_status(self):
        return {"tasks": len(self.board)}

    def tool_heocode_ping(self):
        return {"pong": True}

    def tool_heocode_clear(self):
        return {"ok": True}


async def test_a_research_result_is_a_checked_memo(demo):
    snapshot = await demo.evidence.snapshot("ACME")
    sent = await demo.tasks.research("Who makes <b>its</b> wafers?", evidence=snapshot)
    waiting = asyncio.create_task(demo.tasks.wait(sent))
    task = await demo.tasks.claim("analyst", task_type="research")
    assert task.evidence == {"ACME": snapshot.version}
    citation = await snapshot.cite("single supplier")
    await demo.tasks.submit(task, f"{citation.markdown}, [two suppliers]({citation.locator}) <script>")
    done = await waiting
    assert [check.status for check in done.verdict] == ["verified", "misquoted"]
    html = done._repr_html_()
    assert "1 of 2 citations verified" in html and "<script>" not in html and "<b>its" not in html


async def test_a_wait_times_out_and_leaves_the_task(client):
    task = await client.tasks.handoff("Slow")
    with pytest.raises(WaitTimeoutError, match=r"after 0\.05 s \(not yet claimed\)"):
        await client.tasks.wait(task, timeout=0.05)
    await client.tasks.resolve(task, "Not needed", "cancelled")
    assert (await client.tasks.wait(task.id)).status == "cancelled"
    with pytest.raises(NotFoundError, match="no task 'task_x'"):
        await client.tasks.wait("task_x")


async def test_a_claimed_copy_speaks_for_its_own_attempt(client, clock):
    await client.tasks.handoff("Twice")
    first = await client.tasks.claim("w", lease_seconds=60)
    clock(61)
    with pytest.raises(ConflictError, match="Claim it again"):
        await client.tasks.submit(first, "still going", "in_progress")
    second = await client.tasks.claim("w")
    assert (await client.tasks.ping("w", first)).lost == [first.id]
    assert (await client.tasks.ping("w")).renewed == [first.id]
    with pytest.raises(ConflictError):
        await client.tasks.submit(first, "stale")
    assert (await client.tasks.submit(second.id, "fresh")).result == "fresh"


async def test_lost_replies_duplicate_nothing_and_strand_nothing(client, clock, monkeypatch):
    call, lose = mcp.ClientSession.call_tool, {"heocode_handoff", "heocode_claim", "heocode_submit"}

    async def lossy(session, tool, *arguments, **options):
        reply = await call(session, tool, *arguments, **options)
        if tool in lose:
            lose.remove(tool)
            raise TimeoutError
        return reply

    monkeypatch.setattr(mcp.ClientSession, "call_tool", lossy)
    await client.tasks.handoff("Once")
    assert await client.tasks.claim("w", lease_seconds=60) is None
    for _ in range(2):
        clock(40)
        assert (await client.tasks.ping("w")).renewed == []
    await client.tasks.submit(await client.tasks.claim("w"), "Done")
    assert [(task.result, task.attempt) for task in await client.tasks.list()] == [("Done", 2)]


@pytest.mark.parametrize("transport", ["local", "url", "sse_url"])
async def test_a_cancelled_wait_claims_nothing(client, home, transport, waiters):
    with closing(Workspace(Store(home))) as workspace, serving(workspace, token=None) as server:
        async with kit.connect(getattr(server, transport, transport)) as worker:
            await worker.tasks.status()
            waiting = asyncio.create_task(worker.tasks.claim("gone", wait=30))
            await waiters(1)
            waiting.cancel()
            await waiters(0)
            task = await client.tasks.handoff("Later")
            assert (await client.tasks.get(task)).status == "pending"


async def test_a_waiter_that_died_in_an_http_session_claims_nothing(client, home, waiters):
    with closing(Workspace(Store(home))) as workspace, serving(workspace, token=None) as server:
        accept = {"Accept": "application/json, text/event-stream"}
        async with httpx.AsyncClient(headers=accept) as http:

            def send(method, params, **fields):
                return http.post(
                    server.url, json={"jsonrpc": "2.0", "method": method, "params": params, **fields}
                )

            me = {"name": "dead", "version": "1"}
            hello = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": me}
            http.headers["mcp-session-id"] = (await send("initialize", hello, id=1)).headers["mcp-session-id"]
            await send("notifications/initialized", {})
            claim = {"name": "heocode_claim", "arguments": {"wait_seconds": 30}}
            waiting = asyncio.create_task(send("tools/call", claim, id=2))
            await waiters(1)
            waiting.cancel()
        # Once the server has answered a later request, it has seen that connection close.
        async with httpx.AsyncClient(trust_env=False) as http:
            await http.get(f"{server.base}/health")
        task = await client.tasks.handoff("Later")
        await waiters(0)
        assert (await client.tasks.get(task)).status == "pending"


async def test_the_board_shows_who_is_doing_what(client):
    for name in "bull", "bear":
        await client.tasks.ping(name)
    sent = await client.tasks.parallel("Estimate the $5 margin")
    assert len(await client.tasks.list("onlooker")) == 1
    claims = [await client.tasks.claim(name) for name in ("bull", "bear")]
    await client.tasks.submit(claims[0], "60%")
    board = await client.tasks.status()
    assert "bear   busy    Estimate the $5 margin" in str(board) and "1 of 2 answered" in str(board)
    await client.tasks.submit(claims[1], "40%")
    done = await client.tasks.wait(sent)
    assert {answer.agent: answer.result for answer in done.results} == {"bull": "60%", "bear": "40%"}
    assert (await client.tasks.list()).to_dataframe()["created_at"].dt.year.notna().all()


async def test_long_lists_are_followed_and_cut_lists_say_so(client):
    for number in range(4):
        await client.tasks.handoff(str(number) * 150_000)
    assert len(await client.tasks.list()) == len((await client.tasks.export())["tasks"]) == 4
    assert not (await client.tasks.list(limit=4)).truncated
    assert "There are more" in str(await client.tasks.list(limit=3))


async def test_a_server_with_only_the_ten_tools_is_enough():
    with SpecBoard() as server:
        async with kit.connect("demo", tasks=server.url) as client:
            task = await client.tasks.research("Why?", evidence="acme")
            assert "Evidence: ACME at version" in server.board[task.id]["description"]
            waiting = asyncio.create_task(client.tasks.wait(task))
            [offered] = await client.tasks.list("hermes")
            await client.tasks.ping("hermes")
            citation = await (await client.evidence.snapshot("ACME")).cite("single supplier")
            await client.tasks.submit(offered, citation.markdown, agent="hermes")
            assert (await waiting).verdict.ok
            assert (await client.tasks.status()).counts == {"completed": 1}
            with pytest.raises(ServerError, match="has no heocode_claim"):
                await client.tasks.claim("hermes")
            with pytest.raises(ServerError, match="takes no to_agent"):
                await client.tasks.research("Who?", "hermes")
            server.fail("heocode_handoff", DROP)
            with pytest.raises(ServerError):
                await client.tasks.handoff("Sent at most once")
            assert server.calls["heocode_handoff"] == 1


async def test_tasks_go_to_the_local_board_when_the_target_has_none(client):
    with PlainServer(token=None) as plain, SpecBoard() as board:
        for server in plain, board:
            async with kit.connect(server.url) as remote:
                await remote.tasks.handoff(type(server).__name__)
        async with kit.connect(tasks=board.url, offline=True) as offline:
            with pytest.raises(NotAllowedError, match="Offline"):
                await offline.tasks.handoff("Nowhere")
    assert [task.description for task in await client.tasks.list()] == ["PlainServer"]
    assert [task["description"] for task in board.board.values()] == ["SpecBoard"]


async def test_the_targets_token_does_not_follow_the_tasks(monkeypatch):
    with PlainServer() as plain, SpecBoard() as board:
        monkeypatch.setenv("PLAIN_TOKEN", plain.token)
        async with kit.connect(plain.url, token_env="PLAIN_TOKEN", tasks=board.url) as client:
            await client.tasks.handoff("Work")
    assert board.requests and not any("Authorization" in request.headers for request in board.requests)


@pytest.mark.parametrize("transport", ["http", "legacy http", "sse"])
async def test_the_patterns_work_over_http_between_clients_of_one_name(home, transport):
    with closing(Workspace(Store(home))) as workspace, serving(workspace, token=None) as server:
        options = {"mode": "legacy"} if transport == "legacy http" else {}
        targets = [sse_client(server.sse_url) if transport == "sse" else server.url for _ in range(2)]
        one, two = (mcp_client(target, "mcp", **options) for target in targets)
        async with one, two:
            opencode, hermes = Agent(one), Agent(two)
            task_id = (await opencode.handoff(description="Refactor"))["task_id"]
            assert (await hermes.task(task_id))["from_agent"] == "mcp"
            assert await hermes.ids(agent="hermes") == [task_id]
            await hermes.submit(task_id=task_id, result="Done")
            assert await opencode.ids(status="completed") == [task_id]
            task_id = (await opencode.parallel(description="Test"))["task_id"]
            assert await opencode.ids(agent="opencode") == await hermes.ids(agent="hermes") == [task_id]
            await opencode.submit(task_id=task_id, result="X")
            task = (await hermes.submit(task_id=task_id, result="Y"))["task"]
            assert task["status"] == "completed"
            # The newest protocol has no sessions, so there the two cannot be told apart.
            names = ("mcp", "mcp") if transport == "http" else ("opencode", "hermes")
            assert {a["result"]: a["agent"] for a in task["results"]} == dict(zip("XY", names, strict=True))
