"""A warm screen of 500 tickers beside `rg -w` on the raw files, its cold cost, and a million hits' memory.

Usage: python -m tests.benchmarks.screen [FOLDER]     A folder keeps the store from one run to the next.

Each ticker has one of eleven real 10-Ks. A closing paragraph makes its bytes and its text its own, so no two
share a cache. The kit counts every occurrence in any letter case. `rg -w -c` only counts lines, in one letter
case, which is quicker for it. Medians of wall time are shown. No result is cached.
A hit is made when it is read, so that is timed apart.
"""

import asyncio
import os
import subprocess
import sys
import time
from pathlib import Path

import kit
from tests.benchmarks.timing import (
    KIT,
    median_seconds,
    median_seconds_awaiting,
    require_filings,
    scratch_home,
)

TICKERS, RUNS, TARGET = 500, 5, 5
WORDS = ("photoresist", "Taiwan", "AI", "revenue", "the")
OTHERS = {
    "tariff*": r"tariff\w*",
    '"export controls"': "export controls",
    'tariff* OR "export controls"': r"tariff\w*|export controls",
    '"of the"': "of the",
    "tariff* AND China": None,
    "supply NEAR/5 demand": None,
}


async def fill(client, raw):
    reports = sorted(path for path in require_filings().glob("*/10-K/*.htm") if "OLD" not in path.parts)
    raw.mkdir(exist_ok=True)
    for number in range(TICKERS):
        if not (path := raw / f"{number}.htm").exists():
            data = reports[number % len(reports)].read_bytes()
            path.write_bytes(data.replace(b"</body>", b"<p>Copy %d.</p></body>" % number))
            await client.evidence.add(f"T{number}", path)


async def measure(raw):
    async with kit.connect("local") as client:
        await fill(client, raw)
        started = time.perf_counter()
        found = await client.evidence.screen("kettle")
        assert found.complete
        assert len(set(found.versions.values())) == TICKERS
        size = sum(path.stat().st_size for path in raw.iterdir()) / 1e6
        print(f"The first screen of {size:,.0f} MB: {time.perf_counter() - started:.1f} s")
        ratios = {}
        for query, pattern in {**{word: word for word in WORDS}, **OTHERS}.items():
            ratios[query] = await compare(client, raw, query, pattern)
        found, started = await client.evidence.screen("Taiwan"), time.perf_counter()
        repr(found)
        shown = time.perf_counter()
        each = (len(list(found)), time.perf_counter() - shown)
        print(f"Showing 20 hits: {(shown - started) * 1000:.0f} ms. Reading all {each[0]:,}: {each[1]:.2f} s")
    return min(ratios[word] for word in WORDS)


async def compare(client, raw, query, pattern):
    async def screen():
        return (await client.evidence.screen(query)).counts()

    def ripgrep():
        subprocess.run(["rg", "-w", "-c", pattern, raw], capture_output=True)

    hits, ours = sum(row.hits for row in await screen()), await median_seconds_awaiting(screen, RUNS)
    theirs = median_seconds(ripgrep, RUNS) if pattern else None
    beside = f"{theirs / ours:5.1f}x rg's {theirs * 1000:.0f} ms" if theirs else ""
    print(f"{query:30}{hits:10,} hits {ours * 1000:6.1f} ms  {beside}", flush=True)
    return theirs and theirs / ours


def peak_memory(*words):
    started = time.perf_counter()
    process = subprocess.Popen([*KIT, *words], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    peak = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    print(f"kit {' '.join(words)[:40]}: {peak:.0f} MB, {time.perf_counter() - started:.1f} s")


def main():
    kept = [Path(folder).absolute() for folder in sys.argv[1:]]
    with scratch_home() as scratch:
        folder = kept[0] if kept else scratch
        os.environ["KIT_HOME"] = str(folder / "home")
        least = asyncio.run(measure(folder / "raw"))
        peak_memory("screen", "the", "--counts")
        if not kept:
            peak_memory("screen", "the", "--limit", "1000000", "--json")
            peak_memory(
                "search", ",".join(f"T{number}" for number in range(TICKERS * 2 // 3)), "the", "--json"
            )
    if least < TARGET:
        sys.exit(f"A word's screen is only {least:.1f}x as fast as rg. The target is {TARGET}x.")


if __name__ == "__main__":
    main()
