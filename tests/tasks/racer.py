"""A worker for the race: python -m tests.tasks.racer TARGET LOG. It logs each answer that was accepted."""

import asyncio
import os
import sys
from pathlib import Path

import kit
from kit.errors import ConflictError

LEASE_SECONDS = 1


async def work(target, log):
    server = [sys.executable, "-m", "kit", "serve"] if target == "stdio" else target
    async with kit.connect(server, token_env="RACE_TOKEN" if "://" in target else None) as client:
        while True:
            # All racers share one name, so only the attempt number tells their claims apart.
            task = await client.tasks.claim("racer", lease_seconds=LEASE_SECONDS, wait=None)
            if log.with_suffix(".stall").exists():
                # Renamed, so that the test never finds the file empty.
                log.with_suffix(".stall").write_text(task.id)
                log.with_suffix(".stall").replace(log.with_suffix(".stalled"))
                await asyncio.Event().wait()
            answer = f"{task.description} by {os.getpid()}/{task.attempt}"
            try:
                await client.tasks.submit(task, answer)
            except ConflictError:
                continue
            with log.open("a") as file:
                file.write(f"{task.id} {answer}\n")


if __name__ == "__main__":
    asyncio.run(work(sys.argv[1], Path(sys.argv[2])))
