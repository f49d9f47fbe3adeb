"""`kit add` and a first search of 2,500 PDF pages on every core, beside bare PDFium's text on one.

Each side runs in new processes on an empty store, start-up included, and the two take turns. Processor time
counts the workers too, so it means something on a busy machine, where the clock does not.
Then how long work goes on after an interrupt.
"""

import asyncio
import shutil
import statistics
import sys
import time

import pypdfium2 as pdfium

import kit
from kit.workers.pool import worker_count
from tests.benchmarks.timing import KIT, SHARED, cpu_seconds, run, scratch_home

PAGES = 2500
RUNS = 3
BARE = """
import sys, pypdfium2 as pdfium
for path in sys.argv[1:]:
    for page in pdfium.PdfDocument(path):
        page.get_textpage().get_text_range()
"""
IN_PYTHON = """
import asyncio, sys, kit
async def main():
    async with kit.connect() as client:
        await client.evidence.add("PDF", *sys.argv[1:])
        await client.evidence.search("PDF", "supply chain")
asyncio.run(main())
"""


def chosen_pdfs():
    """In order of name, until there are enough pages."""
    paths, pages = [], 0
    for path in sorted((SHARED / "financebench" / "pdfs").glob("*.pdf")):
        if pages < PAGES:
            paths.append(path)
            pages += len(pdfium.PdfDocument(path))
    return paths, pages


def timed(*commands):
    """Seconds by the clock, and of processor time."""
    used, started = cpu_seconds(), time.perf_counter()
    for command in commands:
        run(*command)
    return time.perf_counter() - started, cpu_seconds() - used


async def seconds_of_work_after_an_interrupt(call, wait=0.7):
    """To the next tenth of a second. None if the call finished first."""
    task = asyncio.ensure_future(call)
    if (await asyncio.wait([task], timeout=wait))[0]:
        return None
    task.cancel()
    started = last = time.perf_counter()
    while time.perf_counter() - last < 1:
        used = cpu_seconds()
        await asyncio.sleep(0.1)
        last = time.perf_counter() if cpu_seconds() - used > 0.025 else last
    return last - started


async def interrupts(paths):
    async with kit.connect() as client:
        evidence = client.evidence
        print(f"add: {await seconds_of_work_after_an_interrupt(evidence.add('PDF', *paths)):.2f} s")
        await evidence.add("PDF", *paths)
        snapshot = await evidence.snapshot("PDF")
        calls = {
            "search": lambda: snapshot.search("no such phrase"),
            "retrieve": lambda: snapshot.retrieve("Who are the suppliers?"),
            "screen": lambda: evidence.screen("tariff*"),
            "compare": lambda: evidence.compare(["PDF"], ["revenue"]),
            "tables": snapshot.tables,
        }
        for name, call in calls.items():
            shutil.rmtree(client.store.cache, ignore_errors=True)
            for file in snapshot._inventory.files:
                client.store.texts.release(file)
            seconds = await seconds_of_work_after_an_interrupt(call())
            print(f"{name}: " + ("finished first" if seconds is None else f"{seconds:.2f} s"))


def main():
    paths, pages = chosen_pdfs()
    if pages < PAGES:
        sys.exit("Skipped: FinanceBench's PDFs are not in ../shared.")
    sides = {
        "bare PDFium": [[sys.executable, "-c", BARE, *paths]],
        "kit add, kit search": [[*KIT, "add", "PDF", *paths], [*KIT, "search", "PDF", "supply chain"]],
        "the same in Python": [[sys.executable, "-c", IN_PYTHON, *paths]],
    }
    times = {name: [] for name in sides}
    for _ in range(RUNS):
        for name, commands in sides.items():
            with scratch_home():
                times[name].append(timed(*commands))
    print(f"{pages:,} pages in {len(paths)} PDFs, {worker_count()} workers")
    medians = {name: list(map(statistics.median, zip(*runs, strict=True))) for name, runs in times.items()}
    bare = medians["bare PDFium"]
    for name, (clock, used) in medians.items():
        print(f"{name}: {clock:.2f} s ({clock / bare[0]:.2f}x), CPU {used:.2f} s ({used / bare[1]:.2f}x)")
    print("Work after an interrupt")
    with scratch_home():
        asyncio.run(interrupts(paths[:8]))


if __name__ == "__main__":
    main()
