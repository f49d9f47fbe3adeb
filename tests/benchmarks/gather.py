"""Gathering: from a folder at two sizes, from EDGAR on loopback, and the cost of `status`."""

import asyncio
import os
import statistics
import tempfile
import time
from pathlib import Path

import kit
from kit.store import intake
from kit.store.store import Store
from tests.sources.conftest import IDENTITY, FakeEdgar

FILINGS = 40


async def timed(work):
    start = time.perf_counter()
    result = await work
    assert result.ok, result
    return time.perf_counter() - start


async def folders(client, home):
    for files in (500, 5000):
        folder = home / "in" / f"T{files}"
        folder.mkdir(parents=True)
        for number in range(files):
            (folder / f"{number}.txt").write_text(f"Note {number} of {files}. " * 500, encoding="utf-8")
        first, again = [await timed(client.gather(folder.name, source="folder")) for _ in range(2)]
        print(f"folder of {files:,} files: {first:.2f} s, and {again:.2f} s with nothing new")
        with tempfile.TemporaryDirectory() as fresh:
            start = time.perf_counter()
            intake.add(Store(Path(fresh)), "ADDED", [folder])
            print(f"  `kit add` of the same folder: {time.perf_counter() - start:.2f} s")


async def main():
    with tempfile.TemporaryDirectory() as folder, FakeEdgar() as edgar:
        home = Path(folder)
        os.environ.update(KIT_HOME=folder, KIT_EDGAR_URL=edgar.url, KIT_EDGAR_IDENTITY=IDENTITY)
        (home / "sources.toml").write_text("[sources.edgar]\n[sources.folder]\npath = 'in'", encoding="utf-8")
        for number in range(FILINGS):
            edgar.routes[edgar.file("10-Q", "2025-01-01")] = b"<p>Revenue rose by %d.</p>" % number * 40_000
        async with kit.connect("local", lock=False) as client:
            first = await timed(client.gather("BRK.B", source="edgar"))
            times = [request.time for request in edgar.requests]
            busiest = max(sum(start <= other <= start + 1 for other in times) for start in times)
            again = await timed(client.gather("BRK.B", source="edgar"))
            print(f"EDGAR, {FILINGS} filings of 1 MB: {first:.2f} s, and {again:.2f} s with nothing new")
            print(f"most requests in any second: {busiest}")
            await folders(client, home)
            calls = [await timed(client.status()) for _ in range(200)]
            print(f"status: {statistics.median(calls) * 1000:.1f} ms")


if __name__ == "__main__":
    asyncio.run(main())
