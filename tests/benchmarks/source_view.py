"""The time and size of showing a memo of 200 citations, from an HTML 10-K and from a PDF."""

import asyncio
import random
import re

import kit
from kit.analysis.quoting.citation import citation_at
from tests.benchmarks.timing import SHARED, cpu_seconds, require_filings, scratch_home

FILES = {"META": "filings/META/10-K/2025-01-30.htm", "NKE": "financebench/pdfs/NIKE_2021_10K.pdf"}
FIGURES, QUOTES = 120, 80


def memo_on(document):
    chance, text = random.Random(1), document.text
    figures = [found.span() for found in re.finditer(r"\d{1,3},\d{3}", text)]
    quotes = [found.span() for found in re.finditer(r"(?<=\. )[A-Z][a-z]+ [a-z ]{30,80}\b", text)]
    spans = chance.sample(figures, FIGURES) + chance.sample(quotes, QUOTES)
    return "\n\n".join(f"It has {citation_at(document, *span).markdown}." for span in spans)


async def main():
    async with kit.connect() as client:
        for ticker, path in FILES.items():
            await client.evidence.add(ticker, SHARED / path)
            snapshot = await client.evidence.snapshot(ticker)
            verdict = await client.verify(memo_on(await snapshot.document(snapshot.files[0])))
            start = cpu_seconds()
            page = verdict.to_html()
            seconds, size = cpu_seconds() - start, len(page.encode()) / 1e6
            print(f"{path}: {seconds:.2f} s of CPU, {size:.2f} MB, {page.count('<img')} pictures")


if __name__ == "__main__":
    require_filings()
    with scratch_home():
        asyncio.run(main())
