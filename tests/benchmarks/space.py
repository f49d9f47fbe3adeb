"""The space that the lists of many small versions take, and what removing the old ones frees."""

import asyncio
import sys

import kit
from tests.benchmarks.timing import KIT, run, scratch_home

ADDS = (100, 1000)


async def add_one_by_one(folder, count):
    async with kit.connect() as client:
        for number in range(count):
            note = folder / f"{number}.txt"
            note.write_text(f"Note {number}.")
            await client.evidence.add("NOTES", note)


def megabytes_of_lists(folder):
    return sum(path.stat().st_size for path in folder.glob("home/catalogs/**/*") if path.is_file()) / 1e6


def main():
    for count in map(int, sys.argv[1:] or ADDS):
        with scratch_home() as folder:
            asyncio.run(add_one_by_one(folder, count))
            print(f"{count:,} adds of one file: {megabytes_of_lists(folder):.2f} MB of lists")
            print(run(*KIT, "store", "remove", "NOTES", "--old", "--yes").splitlines()[0])
            print(f"with only the latest version: {megabytes_of_lists(folder):.2f} MB")


if __name__ == "__main__":
    main()
