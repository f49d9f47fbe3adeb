"""A warm comparison of 500 tickers by ten metrics, against one of 50.

Each ticker has a real 10-K and 10-Q, cut off after the cash flow statement and stripped of styles so that a
thousand can be read in a minute. A closing comment makes each one's bytes its own, so no two share a cached
report. Each size runs in a process of its own, which shows its peak memory.
"""

import asyncio
import re
import sys
from functools import cache

import kit
from tests.benchmarks.timing import cpu_seconds, peak_megabytes, require_filings, run, scratch_home

SIZES = (50, 500)
RUNS = 3
FILINGS = {
    "AAPL": ("10-K/2024-11-01.htm", "10-Q/2025-08-01.htm"),
    "NVDA": ("10-K/2025-02-26.htm", "10-Q/2025-08-27.htm"),
}
METRICS = (
    *("revenue", "gross_margin", "operating_margin", "net_income", "capex"),
    *("free_cash_flow", "ebitda", "cash", "total_debt", "equity"),
)


@cache
def statements_of(company, path):
    data = (require_filings() / company / path).read_bytes()
    cash_flow = data.index(b'name="us-gaap:NetCashProvidedByUsedInFinancingActivities"')
    return re.sub(
        rb' style="(?!display:none)[^"]*"', b"", data[: data.index(b"</table>", cash_flow)] + b"</table>"
    )


async def fill(folder, numbers):
    async with kit.connect("local") as client:
        for number in numbers:
            company = list(FILINGS)[number % len(FILINGS)]
            for path in FILINGS[company]:
                data = statements_of(company, path)
                (folder / f"{path[:4]}.htm").write_bytes(data + f"<!-- {number} -->".encode())
            await client.evidence.add(f"T{number}", *folder.glob("*.htm"))
        await client.evidence.compare([f"T{number}" for number in numbers], METRICS, "TTM")


async def measure(size):
    tickers, times = [f"T{number}" for number in range(size)], []
    async with kit.connect("local") as client:
        # Both sizes do the same work in all, so that the best run of each is as likely to be lucky.
        for _ in range(1 + RUNS):
            started = cpu_seconds()
            for _ in range(max(SIZES) // size):
                assert (await client.evidence.compare(tickers, METRICS, "TTM")).complete
            times.append((cpu_seconds() - started) / max(SIZES))
    peak = peak_megabytes()
    print(f"{size:4} tickers: {min(times[1:]) * 1000:.2f} CPU ms each, best of {RUNS}. Peak {peak:.0f} MB.")


def main():
    require_filings()
    with scratch_home() as folder:
        asyncio.run(fill(folder, range(max(SIZES))))
        for size in SIZES:
            code = f"from tests.benchmarks.comparison import asyncio, measure; asyncio.run(measure({size}))"
            print(run(sys.executable, "-c", f"import sys; sys.path[:] = {sys.path}; {code}"), end="")


if __name__ == "__main__":
    main()
