"""How long the board and the wiki take while a server's evidence is slow, or its bucket is frozen.

    .ci/with-services python -m tests.benchmarks.isolation

Without KIT_TEST_S3, the frozen bucket is left out.
"""

import asyncio
import itertools
import os
import shutil
import statistics
import time
from collections import defaultdict
from contextlib import suppress

import kit
from kit.errors import KitError
from kit.store import intake
from kit.store.store import Store
from tests.benchmarks.timing import require_filings, scratch_home
from tests.stores import bucket_environment
from tests.team.helpers import TOKEN, Cable, replica

SECONDS = 8
TICKERS = ["AAPL", "AMZN", "BA", "KO", "META", "NVDA", "TSLA"]
PAGE = "---\nthesis: {}\n---\nNotes on suppliers."
QUOTE = "NVIDIA pioneered accelerated computing"
SLOW_CALLS = [
    lambda ticker: ("evidence_search", {"ticker": ticker, "query": "no such phrase"}),
    lambda ticker: ("kit_retrieve", {"tickers": [ticker], "question": "What are the main risks?"}),
    lambda ticker: (
        "kit_compute",
        {"job": "compare", "tickers": [ticker], "options": {"metrics": ["revenue"]}},
    ),
    lambda ticker: ("kit_screen", {"tickers": [ticker], "query": "suppl* NEAR/9 risk*"}),
    lambda ticker: ("raw_list", {"ticker": ticker}),
]


async def keep_busy(url, callers):
    async def caller(client, number):
        for turn in itertools.count(number):
            ticker = TICKERS[turn % len(TICKERS)]
            with suppress(KitError):
                await client.call(*SLOW_CALLS[number % len(SLOW_CALLS)](ticker))
            await asyncio.sleep(0.5)

    async with kit.connect(url, token_env="TEAM_TOKEN") as client:
        await asyncio.gather(*(caller(client, number) for number in range(callers)))


def probes(client, citation):
    numbers = itertools.count()

    async def submit(text):
        task = await client.call("heocode_handoff", {"description": f"{next(numbers)} {time.time()}"})
        await client.call("heocode_submit", {"task_id": task["task_id"], "result": text, "agent": "ann"})

    return {
        "heocode_status": lambda: client.call("heocode_status"),
        "post and submit": lambda: submit("Done."),
        "the same, cited": lambda: submit(citation),
        "wiki_read": lambda: client.call("wiki_read", {"ticker": "NVDA"}),
        "wiki_search": lambda: client.call("wiki_search", {"query": "suppliers"}),
        "wiki.read, cited": lambda: client.wiki.read("NVDA"),
        "wiki_write": lambda: client.call(
            "wiki_write", {"ticker": f"T{time.time_ns()}", "markdown": PAGE.format("New.")}
        ),
    }


async def measure(title, asking, seconds):
    times, failures = defaultdict(list), defaultdict(int)

    async def repeat(name):
        end = time.perf_counter() + seconds
        while (started := time.perf_counter()) < end:
            try:
                await asyncio.wait_for(asking[name](), 20)
            except (KitError, TimeoutError):
                failures[name] += 1
            times[name].append(time.perf_counter() - started)
            await asyncio.sleep(0.2)

    await asyncio.gather(*map(repeat, asking))
    print(title)
    for name in asking:
        median, worst = statistics.median(times[name]) * 1000, max(times[name]) * 1000
        failed = f"{failures[name]} of {len(times[name])} failed"
        print(f"  {name:18} median {median:6,.0f} ms, worst {worst:6,.0f} ms, {failed}")


async def under(title, url, callers, begin):
    async with kit.connect(url, token_env="TEAM_TOKEN") as client:
        citation = (await (await client.evidence.snapshot("NVDA")).cite(QUOTE)).markdown
        await client.wiki.write("NVDA", f"{PAGE.format('Strong.')} {citation}")
        asking = probes(client, citation)
        for ask in asking.values():
            await ask()
        await measure("Idle", asking, 2)
        begin()
        busy = asyncio.create_task(keep_busy(url, callers))
        await asyncio.sleep(0.5)
        await measure(title, asking, SECONDS)
        busy.cancel()


def main():
    filings = require_filings()
    os.environ["TEAM_TOKEN"] = TOKEN
    with scratch_home() as folder:
        home = folder / "server"
        for ticker in TICKERS:
            intake.add(Store(home), ticker, [filings / ticker])
        shutil.rmtree(home / "cache")
        with replica(home) as server:
            asyncio.run(under("60 callers on cold filings", server.url, 60, lambda: None))
    if s3 := os.environ.get("KIT_TEST_S3"):
        os.environ.update(bucket_environment(s3))
        with scratch_home() as folder, Cable(os.environ["AWS_ENDPOINT_URL"]) as cable:
            intake.add(Store(folder / "adder", os.environ["KIT_STORE"]), "NVDA", [filings / "NVDA"])
            with replica(folder / "server", AWS_ENDPOINT_URL=cable.url) as server:
                asyncio.run(
                    under("150 callers on a frozen bucket", server.url, 150, lambda: cable.become("silent"))
                )


if __name__ == "__main__":
    main()
