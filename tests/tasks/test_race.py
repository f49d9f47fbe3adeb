"""Processes race for tasks over real transports, and some are killed."""

import asyncio
import os
import subprocess
import sys
from collections import Counter
from contextlib import ExitStack, closing
from pathlib import Path

import pytest

import kit
from kit.server.workspace import Workspace
from kit.store.store import Store
from tests.client.transport.serving import serving

pytestmark = pytest.mark.anyio
FULL = pytest.param(8, 2000, marks=[pytest.mark.slow, pytest.mark.timeout(400)])


async def until(condition, racers):
    while not await condition():
        assert all(racer.poll() is None for racer in racers), "a racer crashed"
        await asyncio.sleep(0.05)


@pytest.mark.parametrize(("processes", "total"), [(3, 90), FULL])
async def test_every_task_ends_with_exactly_one_result(home, tmp_path, database_url, processes, total):
    with ExitStack() as cleanup:
        server = cleanup.enter_context(serving(cleanup.enter_context(closing(Workspace(Store(home))))))
        # A stdio server is not given KIT_DATABASE, so it can race only on SQLite.
        targets = [
            server.url,
            "local",
            server.sse_url if database_url else "stdio",
            server.sse_url,
        ]
        logs = [tmp_path / f"{number}.log" for number in range(processes)]
        racers = []
        for number, log in enumerate(logs):
            racer = subprocess.Popen(
                [sys.executable, "-m", "tests.tasks.racer", targets[number % len(targets)], log],
                cwd=Path(__file__).parents[2],
                env={**os.environ, "RACE_TOKEN": server.token},
            )
            cleanup.callback(racer.wait)
            cleanup.callback(racer.kill)
            racers.append(racer)

        async with kit.connect() as client:
            sent = []

            async def send(number=1):
                for _ in range(number):
                    sent.append((await client.tasks.handoff(f"job {len(sent)}")).id)

            async def all_have_worked():
                await send()
                return all(log.exists() for log in logs)

            async def one_has_stalled():
                await send()
                return logs[0].with_suffix(".stalled").exists()

            async def all_are_finished():
                return not await client.tasks.status()

            await until(all_have_worked, racers)
            # One dies while it holds a claim. The others die wherever they are, which may be mid-write.
            logs[0].with_suffix(".stall").touch()
            await until(one_has_stalled, racers)
            victims = racers[: processes // 2 + processes % 2]
            for victim in victims:
                victim.kill()
                await send(total // len(victims))
            await until(all_are_finished, racers[len(victims) :])
            tasks = {task.id: task for task in await client.tasks.list()}

    assert sorted(tasks) == sorted(sent) and len(sent) >= total
    for task in tasks.values():
        assert task.status == "completed" and task.result.startswith(f"{task.description} by ")
        assert Counter(event.event for event in task.history)["completed"] == 1
    accepted = [line.split(" ", 1) for log in logs for line in log.read_text().splitlines()]
    assert all(tasks[task_id].result == answer for task_id, answer in accepted)
    assert len(sent) - processes <= len({task_id for task_id, _ in accepted}) == len(accepted)
    assert tasks[logs[0].with_suffix(".stalled").read_text()].attempt > 1
