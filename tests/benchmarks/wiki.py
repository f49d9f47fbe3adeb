"""Warm wiki calls through the client on 500 and 5,000 pages, and search beside ripgrep."""

import asyncio
import random
import time
from functools import partial
from itertools import accumulate

import kit
from tests.benchmarks.timing import median_seconds, median_seconds_awaiting, run, scratch_home

WORDS = [
    f"{a}{b}{c}{d}"
    for a in "bcdfghjklmnprstvw"
    for b in "aeiou"
    for c in "bdglmnprt"
    for d in ("ex", "ic", "um", "ar")
]
ZIPF = list(accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))
QUERIES = {"a common word": WORDS[3], "a rarer word": WORDS[2000], "three words": " ".join(WORDS[50:500:150])}


def write_pages(folder, pages):
    chance = random.Random(pages)
    folder.mkdir(parents=True)
    for number in range(pages):
        thesis, body = (" ".join(chance.choices(WORDS, cum_weights=ZIPF, k=k)) for k in (20, 400))
        edges = "".join(f"  - ticker: T{chance.randrange(pages)}\n    confidence: 0.8\n" for _ in range(4))
        (folder / f"T{number}.md").write_text(f"---\nthesis: {thesis}\ndependencies:\n{edges}---\n{body}\n")


async def measure(pages):
    with scratch_home() as folder:
        write_pages(folder / "home/wiki", pages)
        async with kit.connect() as client:
            times = {"first search": await median_seconds_awaiting(partial(client.wiki.search, "first"), 1)}
            times["neighbors"] = await median_seconds_awaiting(partial(client.wiki.neighbors, "T7"), 300)
            for name, query in QUERIES.items():
                times[f"search, {name}"] = await median_seconds_awaiting(
                    partial(client.wiki.search, query), 300
                )
            time.sleep(1)
            rescan = partial(client.wiki.search, QUERIES["a rarer word"])
            times["search that also lists the folder"] = await median_seconds_awaiting(rescan, 1)
        ripgrep = partial(run, "rg", "-l", "-F", QUERIES["a rarer word"], folder / "home/wiki")
        times["rg -l -F"] = median_seconds(ripgrep, 9)
        return times


def main():
    small, large = (asyncio.run(measure(pages)) for pages in (500, 5000))
    for name in small:
        print(
            f"{name}: {small[name] * 1000:.2f} ms on 500 pages, {large[name] * 1000:.2f} ms on 5,000 "
            f"({large[name] / small[name]:.1f}x); rg takes {large['rg -l -F'] / large[name]:.1f}x as long"
        )


if __name__ == "__main__":
    main()
