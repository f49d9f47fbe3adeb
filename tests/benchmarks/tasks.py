"""The board against a locked JSON state file: python -m tests.benchmarks.tasks [POSTGRES_URL]

Each process has its own MCP server and client, as each agent has over stdio, and repeats handoff, claim and
submit. Half of the tasks that the board starts with are pending. The state file is replaced atomically but
never synced, while the board syncs every write.
"""

import asyncio
import json
import multiprocessing
import statistics
import sys
import tempfile
import time
import uuid
from contextlib import ExitStack, closing
from pathlib import Path

import mcp
import mcp_types
from filelock import FileLock
from mcp.server.lowlevel import Server

from kit.database import Database
from kit.server.app import build_server
from kit.server.workspace import Workspace
from kit.store.store import Store
from kit.tasks import statefile
from kit.tasks.board import TaskBoard
from tests.benchmarks.timing import cpu_seconds
from tests.databases import postgres_schema

PROCESSES, SECONDS, ROUNDS, WAKES = 4, 2, 3, 100
spawn = multiprocessing.get_context("spawn")


def state(size):
    return {
        "tasks": [
            {
                "id": f"task_{number:012x}",
                "description": f"Reconcile the segment table of filing {number} with its XBRL facts",
                "from_agent": "analyst",
                "to_agent": None,
                "status": "completed" if number < size // 2 else "pending",
                "result": "They agree." if number < size // 2 else None,
                "task_type": "handoff",
            }
            for number in range(size)
        ],
        "agents": {},
    }


def state_file_server(path):
    lock = FileLock(f"{path}.lock")

    async def call_tool(context, params):
        given = params.arguments
        with lock.acquire(poll_interval=0.001):
            content = json.loads(path.read_bytes())
            tasks = content["tasks"]
            if params.name == "heocode_handoff":
                tasks.append(task := {"id": f"task_{uuid.uuid4().hex[:12]}", "status": "pending", **given})
            elif params.name == "heocode_claim":
                task = next(task for task in tasks if task["status"] == "pending")
                task.update(status="in_progress", to_agent=given["agent"])
            else:
                task = next(task for task in tasks if task["id"] == given["task_id"])
                task.update(status="completed", result=given["result"])
            path.with_suffix(".tmp").write_text(json.dumps(content), encoding="utf-8")
            path.with_suffix(".tmp").replace(path)
        return mcp_types.CallToolResult(content=[mcp_types.TextContent(text=json.dumps({"task": task}))])

    return Server("state file", on_call_tool=call_tool)


def connect(place, url):
    server = (
        state_file_server(place) if place.is_file() else build_server(Workspace(Store(place), database=url))
    )
    return mcp.Client(server, validate_tool_results=False)


async def call(client, tool, **arguments):
    result = await client.session.call_tool(f"heocode_{tool}", arguments)
    assert not result.is_error, result
    return json.loads(result.content[0].text)


async def work(place, url, start):
    async def cycle():
        await call(client, "handoff", description=f"Check {uuid.uuid4()}", from_agent="analyst")
        task = (await call(client, "claim", agent=name))["task"]
        await call(client, "submit", task_id=task["id"], result="They agree.")

    name, calls, slowest = multiprocessing.current_process().name, 0, 0
    async with connect(place, url) as client:
        await cycle()
        start.wait()
        began = time.time()
        while (now := time.time()) < began + SECONDS:
            await cycle()
            calls, slowest = calls + 3, max(slowest, time.time() - now)
        return calls, began, time.time(), slowest


async def wake(place, url, start):
    async with connect(place, url) as client:
        await call(client, "claim", agent="waiter", wait_seconds=0.1)
        began = cpu_seconds()
        await call(client, "claim", agent="waiter", wait_seconds=5)
        idle = (cpu_seconds() - began) / 5
        start.wait()
        delays = []
        for _ in range(WAKES):
            task = (await call(client, "claim", agent="waiter", wait_seconds=30))["task"]
            delays.append(time.time() - float(task["description"]))
        return idle, delays


async def send(place, url, start):
    async with connect(place, url) as client:
        await call(client, "ping")
        start.wait()
        for number in range(WAKES):
            await asyncio.sleep(0.03 + number % 11 / 1000)
            await call(client, "handoff", description=str(time.time()))


def run(job, *arguments):
    return asyncio.run(job(*arguments))


def main():
    with ExitStack() as cleanup:
        folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory()))
        manager, pool = cleanup.enter_context(spawn.Manager()), cleanup.enter_context(spawn.Pool(PROCESSES))

        def together(jobs, place, url):
            start = manager.Barrier(len(jobs))
            return pool.starmap(run, [(job, place, url, start) for job in jobs], chunksize=1)

        def board(size, server):
            home = Store(folder / uuid.uuid4().hex).home
            url = server and cleanup.enter_context(postgres_schema(server))
            with closing(Database(home, url)) as database:
                TaskBoard(database).adopt(statefile.records(statefile.parse(state(size))), {})
            return home, url

        (folder / "state.json").write_text(json.dumps(state(10_000)), encoding="utf-8")
        engines = {"SQLite": None} | ({"PostgreSQL": sys.argv[1]} if sys.argv[1:] else {})
        cases = {"JSON file, 10,000 tasks": (folder / "state.json", None)}
        for engine, server in engines.items():
            cases |= {f"{engine}, {size:,} tasks": board(size, server) for size in (10_000, 100_000)}
        rates, slowest = {name: [] for name in cases}, dict.fromkeys(cases, 0)
        for _ in range(ROUNDS):
            for name, case in cases.items():
                calls, starts, ends, waits = zip(*together([work] * PROCESSES, *case), strict=True)
                rates[name].append(sum(calls) / (max(ends) - min(starts)))
                slowest[name] = max(slowest[name], *waits)
        baseline = statistics.median(rates["JSON file, 10,000 tasks"])
        for name, found in rates.items():
            rate = statistics.median(found)
            spread = f"{min(found):,.0f} to {max(found):,.0f}; slowest cycle {slowest[name]:.2f} s"
            print(f"{name:27}{rate:7,.0f} calls/s {rate / baseline:5.1f}x  ({spread})")
        for engine, server in engines.items():
            (idle, delays), _ = together([wake, send], *board(0, server))
            p95 = statistics.quantiles(delays, n=20)[-1]
            print(f"{engine}: handoff sent to claim got, p95 {p95 * 1000:.1f} ms; idle {idle:.2%} of a core")


if __name__ == "__main__":
    main()
