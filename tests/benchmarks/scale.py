"""A server with 500 tickers and 100,000 files against one with 5 tickers, over HTTP.

    .ci/with-services python -m tests.benchmarks.scale [TICKERS]

Without KIT_TEST_S3 the stores are folders. Every file is different, and every ticker is searched once before
the timing, so the large server's memory is as full as it gets. It takes several minutes.
"""

import asyncio
import hashlib
import os
import random
import re
import statistics
import sys
import time
from contextlib import AsyncExitStack
from pathlib import Path

import kit
from kit.store.blobs import blob_key
from kit.store.file import File
from kit.store.storage import overlapped, write_atomically
from kit.store.store import Store
from tests.benchmarks.timing import scratch_home
from tests.stores import bucket_environment
from tests.team.helpers import TOKEN, replica

FILES = 200
WORDS_PER_FILE = 800
ROUNDS = 300
WORDS = "revenue margin wafer segment customer demand inventory capital fiscal growth risk the of and".split()  # noqa: SIM905


def fill(store, tickers):
    words = random.Random(1).choices(WORDS, k=100_000)

    def put(ticker, number):
        start = random.Random(f"{ticker}{number}").randrange(len(words) - WORDS_PER_FILE)
        needle = "a single supplier" if number % 20 == 0 else ""
        data = f"{ticker} {number} {' '.join(words[start : start + WORDS_PER_FILE])} {needle}".encode()
        file = File(path=f"notes/{number:03}.txt", size=len(data), sha256=hashlib.sha256(data).hexdigest())
        if store.storage.remote:
            store.storage.write(blob_key(file.sha256), data)
        else:
            write_atomically(store.home / blob_key(file.sha256), data, durable=False)
        return file

    def publish(ticker):
        files = [put(ticker, number) for number in range(FILES)]
        return store.catalog().publish(ticker, lambda _: files).version

    return dict(zip(tickers, overlapped(publish, tickers, remote=store.storage.remote), strict=True))


async def search(client, ticker, version=None):
    reply = await client.call(
        "evidence_search", {"ticker": ticker, "version": version, "query": "single supplier"}
    )
    assert len(reply["matches"]) == FILES // 20 and not reply["skipped"] and not reply["next_cursor"]


async def listing(client, ticker, version=None, download=False):
    reply = await client.call(
        "evidence_snapshot", {"ticker": ticker, "version": version, "download": download}
    )
    assert len(reply["files"]) == 100


CALLS = {
    "a page of 100 files, pinned": listing,
    "a page with links, pinned": lambda client, ticker, version: listing(client, ticker, version, True),
    "a page of the current version": lambda client, ticker, _: listing(client, ticker),
    "a warm search, pinned": search,
    "a warm search of the current version": lambda client, ticker, _: search(client, ticker),
}


async def start(stack, folder, count):
    """A filled store, its server, and a client that has searched all of it."""
    if server := os.environ.get("KIT_TEST_S3"):
        os.environ.update(bucket_environment(server))
    store, began = Store(folder / str(count), os.environ.get("KIT_STORE")), time.perf_counter()
    versions = await asyncio.to_thread(fill, store, [f"T{number}" for number in range(count)])
    filled = time.perf_counter()
    served = stack.enter_context(replica(store.home))
    client = await stack.enter_async_context(kit.connect(served.url, token_env="BENCHMARK_TOKEN"))
    queue = iter(versions.items())

    async def sweep():
        for ticker, version in queue:
            await search(client, ticker, version)

    await asyncio.gather(*(sweep() for _ in range(8)))
    print(
        f"{count} tickers, {count * FILES:,} files in {store.storage}: filled in {filled - began:.0f} s, "
        f"searched cold in {time.perf_counter() - filled:.0f} s",
        flush=True,
    )
    timed = list(versions.items())[:: count // 5][:5]
    for ticker, version in timed:
        await search(client, ticker, version)
    return served, client, timed


def peak_memory(process):
    status = Path(f"/proc/{process.pid}/status")
    if not status.exists():
        return "not measured on this system"
    kilobytes = re.search(r"VmHWM:\s*(\d+)", status.read_text())[1]
    return f"{int(kilobytes) * 1024 / 1e6:.0f} MB"


async def main(count):
    os.environ["BENCHMARK_TOKEN"] = TOKEN
    # A benchmark must never fill the team's own bucket.
    for name in [name for name in os.environ if name.startswith(("AWS_", "KIT_STORE", "KIT_DATABASE"))]:
        del os.environ[name]
    with scratch_home() as folder:
        async with AsyncExitStack() as stack:
            sides = [await start(stack, folder, size) for size in (5, count)]
            for name, call in CALLS.items():
                times = [[], []]
                # In turns, so that whatever else the machine does falls on both alike.
                for number in range(ROUNDS):
                    for taken, (_, client, timed) in zip(times, sides, strict=True):
                        began = time.perf_counter()
                        await call(client, *timed[number % 5])
                        taken.append(time.perf_counter() - began)
                small, large = (statistics.median(taken) * 1000 for taken in times)
                print(f"{name:38} {small:6.2f} ms {large:6.2f} ms  {large / small:.2f}x (goal: at most 1.5x)")
            print(f"Peak memory of the large server: {peak_memory(sides[1][0].process)} (goal: under 1 GB)")


if __name__ == "__main__":
    asyncio.run(main(max(6, int(sys.argv[1])) if sys.argv[1:] else 500))
