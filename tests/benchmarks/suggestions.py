"""How many numbers of an uncited memo get a link, and how many wrong numbers do.

The memos are in uncited_memos. In each, the numbers under "## Errors" are wrong or are in no filing.
It lists the numbers that it got wrong, or with -v all of them.
"""

import asyncio
import sys
from pathlib import Path

import kit
from tests.benchmarks.timing import SHARED, cpu_seconds, require_filings, scratch_home

MEMOS = Path(__file__).resolve().with_name("uncited_memos")
IN_HTML = ("AAPL", "BA", "KO", "META", "NVDA", "TSLA")
IN_PDF = {"NKE": "NIKE_2019_10K.pdf", "ADBE": "ADOBE_2022_10K.pdf"}


async def measure(client, path):
    true, _, wrong = path.read_text().partition("## Errors")
    began = cpu_seconds()
    verdict = await client.verify(f"{true}## Errors{wrong}")
    seconds, first_wrong = cpu_seconds() - began, true.count("\n") + 1
    tally = {False: [0, 0], True: [0, 0]}
    for number in verdict.uncited:
        is_wrong = int(number.where.split()[-1]) > first_wrong
        tally[is_wrong][0] += bool(number.suggestion)
        tally[is_wrong][1] += 1
        if "-v" in sys.argv or is_wrong == bool(number.suggestion):
            print(
                "  WRONG" if is_wrong else "  true", number.figure, repr(number.sentence), number.description
            )
    again = await client.verify(verdict.with_suggestions())
    verified = sum(check.status == "verified" for check in again)
    print(
        f"{path.name}: true {tally[False]}, wrong {tally[True]}, "
        f"filled in {verified} of {len(again)} verify, {seconds:.1f} s"
    )


async def main():
    with scratch_home():
        async with kit.connect() as client:
            for ticker in IN_HTML:
                await client.evidence.add(ticker, require_filings() / ticker)
            for ticker, name in IN_PDF.items():
                await client.evidence.add(ticker, SHARED / "financebench/pdfs" / name)
            for path in sorted(MEMOS.rglob("*.md")):
                await measure(client, path)


if __name__ == "__main__":
    asyncio.run(main())
