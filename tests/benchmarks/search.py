"""Adding, searching beside ripgrep, the cost of `%load_ext`, and memory for a huge file."""

import asyncio
import random
import shutil
import statistics
import sys
import time
from functools import partial

import kit
from tests.benchmarks.timing import (
    cpu_seconds,
    median_seconds,
    median_seconds_awaiting,
    require_filings,
    run,
    scratch_home,
)

BANDS = [(0, 0), (1, 5), (6, 25), (26, 50)]
PHRASES_PER_BAND = 8

TIMED_IN_A_SHELL = """
import time, IPython
shell = IPython.InteractiveShell.instance()
started = time.perf_counter()
shell.run_cell({!r}).raise_error()
print(time.perf_counter() - started)
"""
PEAK_OF_ADDING = """
import psutil, subprocess, sys, time
process = psutil.Popen([sys.executable, "-m", "kit", "add", "BIG", "big.csv"], stdout=subprocess.DEVNULL)
peak = 0
while process.poll() is None:
    peak = max(peak, process.memory_info().rss)
    time.sleep(0.005)
assert process.returncode == 0
print(peak)
"""


async def sample_phrases(snapshot):
    """Seeded phrases from the filings themselves, grouped by how many matches they have."""
    chance = random.Random(1)
    texts = [(await snapshot.document(file.path)).text.split() for file in snapshot.files]
    bands = {band: [] for band in BANDS}
    while any(len(phrases) < PHRASES_PER_BAND for phrases in bands.values()):
        words = chance.choice(texts)
        at = chance.randrange(len(words) - 6)
        picked = words[at : at + chance.randint(2, 6)]
        phrase = " ".join(picked if chance.random() < 0.8 else reversed(picked))
        found = len(await snapshot.search(phrase, limit=51))
        for (low, high), phrases in bands.items():
            if low <= found <= high and len(phrases) < PHRASES_PER_BAND:
                phrases.append(phrase)
    return bands


async def add_and_search(filings):
    async with kit.connect() as client:
        await client.evidence.add("WARMUP", filings / "OLD/8-K/buckle.htm")
        cpu, wall = cpu_seconds(), time.perf_counter()
        await client.evidence.add("ALL", filings)
        wall, cpu = time.perf_counter() - wall, cpu_seconds() - cpu
        snapshot = await client.evidence.snapshot("ALL")
        megabytes = sum(file.size for file in snapshot.files) / 1e6
        print(
            f"add and extract {megabytes:.1f} MB: {megabytes / wall:.0f} MB/s, {megabytes / cpu:.0f} per core"
        )
        if not shutil.which("rg"):
            sys.exit("Skipped the search: ripgrep is not installed.")
        for (low, high), phrases in (await sample_phrases(snapshot)).items():
            ours, theirs = [], []
            for phrase in phrases:
                ours.append(await median_seconds_awaiting(partial(snapshot.search, phrase), 30))
                ripgrep = partial(run, "rg", "-F", "-o", "-b", "--", phrase, filings, check=False)
                theirs.append(median_seconds(ripgrep, 7))
            ratios = [peer / own for own, peer in zip(ours, theirs, strict=True)]
            print(
                f"search, {low}-{high} matches: kit {statistics.median(ours) * 1000:.2f} ms, "
                f"rg -F {statistics.median(theirs) * 1000:.1f} ms, "
                f"{statistics.median(ratios):.1f}x (worst phrase {min(ratios):.1f}x)"
            )


def main():
    with scratch_home() as folder:
        asyncio.run(add_and_search(require_filings()))
        ours, pandas = (
            statistics.median(
                float(run(sys.executable, "-c", TIMED_IN_A_SHELL.format(cell))) for _ in range(5)
            )
            for cell in ("%load_ext kit", "import pandas")
        )
        print(
            f"%load_ext kit {ours * 1000:.1f} ms, import pandas {pandas * 1000:.0f} ms: {ours / pandas:.2f}"
        )
        with (folder / "big.csv").open("wb") as file:
            file.writelines(b"2025-01-01,12345.67\n" * 50_000 for _ in range(500))
        print(f"kit add of 500 MB: peak memory {int(run(sys.executable, '-c', PEAK_OF_ADDING)) / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
