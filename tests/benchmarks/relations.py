"""Suggested edges for each shared filing: their number, their time, and whether their citations verify.

With `--list` it prints each with its sentence, for labelling. `--financebench` reads that set's texts.
"""

import asyncio
import sys
import tarfile

import kit
from tests.benchmarks.timing import SHARED, cpu_seconds, require_filings, scratch_home


async def measure(client, company):
    await client.evidence.add(company.name, company)
    snapshot = await client.evidence.snapshot(company.name)
    distinct, seconds, cited, verified = {}, [], 0, 0
    for file in snapshot.files:
        started = cpu_seconds()
        found = await client.wiki.suggest(company.name, path=file.path)
        seconds.append(cpu_seconds() - started)
        for row in found:
            distinct.setdefault((row.kind, row.name), row)
        if len(found):
            verdict = await client.verify("\n\n".join({row.markdown for row in found}))
            cited += len(verdict)
            verified += sum(check.status == "verified" for check in verdict)
    print(
        f"{company.name}: {len(distinct)} distinct suggestions from {len(seconds)} files, at most "
        f"{max(seconds):.2f} s of CPU each; {verified} of {cited} citations verify"
    )
    for row in distinct.values() if "--list" in sys.argv else ():
        print(f"    {row.kind}: {row.name}: {row.sentence}")


async def measure_all():
    with scratch_home() as scratch:
        folder = require_filings()
        if "--financebench" in sys.argv:
            folder = scratch / "texts"
            with tarfile.open(SHARED / "financebench/documents.tar.xz") as archive:
                archive.extractall(folder, filter="data")
        async with kit.connect() as client:
            for company in sorted(folder.iterdir()):
                await measure(client, company)


def main():
    asyncio.run(measure_all())


if __name__ == "__main__":
    main()
