"""Verifying 100 citations against parsing their files once, and the cost of citing and of searching."""

import asyncio
import random
from functools import partial

import kit
from kit.analysis.quoting.citation import citation_at
from kit.documents import extract
from kit.server.workspace import Workspace
from tests.benchmarks.timing import SHARED, median_seconds_awaiting, require_filings, scratch_home
from tests.client.transport.serving import serving

CITATIONS = 100


async def milliseconds(job, runs=9):
    return await median_seconds_awaiting(job, runs) * 1e3


def memo_of(documents, size):
    chance = random.Random(1)
    sentences = []
    for number in range(size):
        document = documents[number % len(documents)]
        start = chance.randrange(len(document.text) - 200)
        citation = citation_at(document, start, start + chance.randrange(20, 160))
        sentences.append(f"The filing says that {citation.markdown}, which matters.")
    return "\n\n".join(sentences)


async def verify_afresh(memo):
    """With a new client, so that the text comes from the disk cache."""
    async with kit.connect() as client:
        assert (await client.verify(memo)).ok


async def compare(client, ticker, *paths):
    await client.evidence.add(ticker, *paths)
    snapshot = await client.evidence.snapshot(ticker)
    documents = [await snapshot.document(file.path) for file in snapshot]
    sources = {document.path: document.source_bytes() for document in documents}
    memo = memo_of(documents, CITATIONS)
    assert (await client.verify(memo)).ok
    parse = await milliseconds(
        partial(asyncio.to_thread, lambda: [extract(d, name) for name, d in sources.items()]), 3
    )
    warm, fresh = (
        await milliseconds(partial(client.verify, memo)),
        await milliseconds(partial(verify_afresh, memo)),
    )
    print(
        f"{len(sources)} of {ticker}'s files, {sum(map(len, sources.values())) / 1e6:.1f} MB: "
        f"parse {parse:.0f} ms; verify {warm:.1f} ms ({warm / parse:.2f} of parsing), "
        f"from a new client {fresh:.1f} ms ({fresh / parse:.2f})"
    )
    return snapshot, documents


async def main():
    filings = require_filings()
    async with kit.connect() as client:
        await compare(client, "AAPL", max((filings / "AAPL/10-K").iterdir()))
        await compare(client, "PDF", min((SHARED / "financebench").rglob("*.pdf")))
        await compare(client, "NVDA", filings / "NVDA")
        snapshot, documents = await compare(client, "ALL", filings)

        async def absent():
            try:
                await snapshot.cite("Our gross margin fell to 12.5% because of a shortage of wafers")
            except kit.KitError:
                return
            raise AssertionError("The quote was meant to be absent.")

        jobs = {
            "verify 1,000 citations": partial(client.verify, memo_of(documents, 10 * CITATIONS)),
            "cite in all files": partial(snapshot.cite, "Revenue $130,497"),
            "cite an absent quote in all files": absent,
            "search, 50 whole matches": partial(snapshot.search, "supply chain", limit=49),
            "search, 50 clipped matches": partial(snapshot.search, "uppl", limit=49),
        }
        for name, job in jobs.items():
            print(f"{name}: {await milliseconds(job):.2f} ms")
        memo = memo_of(documents[:1], CITATIONS)
        with serving(Workspace(client.store), token=None) as server:
            async with kit.connect(server.url) as remote:
                over_http = await milliseconds(partial(remote.call, "kit_verify", {"memo": memo}))
        print(f"kit_verify over HTTP, {CITATIONS} citations of one file: {over_http:.1f} ms")


if __name__ == "__main__":
    with scratch_home():
        asyncio.run(main())
