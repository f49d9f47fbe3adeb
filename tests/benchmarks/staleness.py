"""What `verify` flags between two real reports of a company, and its cost. `--show` prints the flags."""

import asyncio
import random
import re
import sys
import tarfile
from collections import Counter
from contextlib import suppress
from pathlib import Path
from unittest.mock import patch

from rapidfuzz import fuzz, process

import kit
from kit.analysis.figures.places import FileFigures
from kit.analysis.quoting.citation import citation_at
from kit.documents.sentences import find_sentences
from tests.benchmarks.timing import SHARED, cpu_seconds, require_filings, scratch_home

# No rule was tuned on these reports.
HELD_OUT = {"AMAZON": 2020, "COCACOLA": 2016, "CVSHEALTH": 2017, "BLOCK": 2017, "ACTIVISIONBLIZZARD": 2017}
# The next report of each recasts this year.
RECAST = {
    "KRAFTHEINZ": 2017,
    "MICROSOFT": 2017,
    "PFIZER": 2019,
    "GENERALMILLS": 2018,
    "CVSHEALTH": 2017,
    "BESTBUY": 2015,
}
METRICS = (
    "revenue cost_of_revenue gross_profit research_and_development operating_income interest_expense "
    "pretax_income income_tax net_income eps_diluted operating_cash_flow capex depreciation_and_amortization "
    "dividends_paid buybacks cash receivables inventory current_assets ppe total_assets payables "
    "current_liabilities total_debt total_liabilities equity"
)
FIGURES, SENTENCES, TIMED = 300, 200, 100
SLIGHTLY_REWORDED = 75


def figures_of(document, rng):
    file, found = FileFigures(document), []
    places = list(re.finditer(r"\d[\d,.]*\d", document.text))
    for place in rng.sample(places, len(places)):
        found += [figure for figure in file.within(*place.span())[:1] if figure.value is not None]
        if len(found) == FIGURES:
            return file, found
    return file, found


async def flags(client, name, old, new):
    await client.evidence.add(name, old, new)
    snapshot, rng = await client.evidence.snapshot(name), random.Random(18)
    document, later = await snapshot.document(old.name), await snapshot.document(new.name)
    file, figures = figures_of(document, rng)
    risks = document.sections["1A"]
    sentences = [s for s in find_sentences(document.content, risks.start, risks.end) if len(s.text) > 60]
    sentences = rng.sample(sentences, min(SENTENCES, len(sentences)))
    links = [f"At the time: {figure.markdown}" for figure in figures]
    links += [citation_at(document, sentence.start, sentence.end).markdown for sentence in sentences]
    verdict = await client.verify("\n\n#\n".join(links))
    tally, texts = (
        Counter(figures=len(figures), sentences=len(sentences)),
        [s.text for s in find_sentences(later.content)],
    )
    for check, cited in zip(verdict, [*figures, *sentences], strict=True):
        is_figure = hasattr(cited, "span")
        nearest, score, _ = (
            ("", 0, 0) if is_figure else process.extractOne(cited.text, texts, scorer=fuzz.ratio)
        )
        tally["sentences kept or slightly reworded"] += score >= SLIGHTLY_REWORDED
        tally["of those, called dropped"] += score >= SLIGHTLY_REWORDED and check.stale == "dropped"
        if check.stale:
            tally[f"{'figures' if is_figure else 'sentences'} {check.stale}"] += 1
            if check.newer.markdown:
                again = await client.verify(check.newer.markdown)
                tally["newer citations"] += 1
                tally["of those, verified"] += again[0].status == "verified"
        if check.stale and "--show" in sys.argv:
            own = document.text[slice(*file.around(*cited.span))] if is_figure else cited.text
            other = (
                nearest
                if check.stale == "dropped"
                else (await client.open(check.newer.locator, context_chars=70)).in_context()
            )
            print(f"{name} {check.stale} {check.quote[:14]}: {' '.join(own.split())[:200]}")
            print(f"    {' '.join(str(other).split())[:200]}")
    return tally


async def restatements(client, name, year, old, new):
    """Each report is read alone. A metric that then differs should be called restated, and no other."""
    snapshots, pairs = [], []
    for ticker, file in ((f"{name[:6]}.A", old), (f"{name[:6]}.B", new)):
        await client.evidence.add(ticker, file)
        snapshots.append(await client.evidence.snapshot(ticker))
    for metric in METRICS.split():
        with suppress(kit.KitError):
            pairs.append([await snapshot.figure(metric, f"FY{year}") for snapshot in snapshots])
    await client.evidence.add(snapshots[0].ticker, new)
    verdict = await client.verify("\n\n#\n".join(f"At the time: {was.markdown}" for was, _ in pairs))
    return Counter(
        f"{'same' if was.value == now.value else 'differs'}, called {check.stale}"
        for (was, now), check in zip(pairs, verdict, strict=True)
    )


def report_pairs(years):
    """For each company, the 10-K of its year and the next."""
    pairs = {}
    with tarfile.open(SHARED / "financebench" / "documents.tar.xz") as archive:
        for member in archive:
            name, year = (*Path(member.name).name.split("_"), "")[:2]
            if name in years and member.name.endswith("_10K.txt") and int(year) - years[name] in (0, 1):
                (path := Path(Path(member.name).name)).write_bytes(archive.extractfile(member).read())
                pairs.setdefault(name, []).append(path)
    return {name: sorted(pair) for name, pair in pairs.items()}


async def cost(client):
    folder = require_filings() / "NVDA"
    await client.evidence.add("TIMED", folder / "10-K" / "2023-02-24.htm")
    document = await (await client.evidence.snapshot("TIMED")).document("2023-02-24.htm")
    memo = "\n\n".join(f"It is {f.markdown}" for f in figures_of(document, random.Random(18))[1][:TIMED])

    async def milliseconds(runs=7):
        times = []
        for _ in range(runs):
            started = cpu_seconds()
            await client.verify(memo)
            times.append(1000 * (cpu_seconds() - started))
        return f"{min(times):.0f} ms"

    async def nothing(*_):
        return set()

    with patch("kit.analysis.memos.checking.flag_stale", nothing):
        print(f"{TIMED} figures, with staleness left out: {await milliseconds()}")
    print(f"With no later filing: {await milliseconds()}")
    await client.evidence.add("TIMED", folder / "10-K" / "2025-02-26.htm", folder / "10-Q")
    print(f"With two later filings: {await milliseconds(1)} the first time, then {await milliseconds()}")


async def main():
    filings = require_filings()
    studied = {
        "NVDA": sorted((filings / "NVDA" / "10-K").iterdir()),
        "AAPL": sorted((filings / "AAPL" / "10-Q").iterdir()),
    }
    held_out = {name[:8]: pair for name, pair in report_pairs(HELD_OUT).items()}
    async with kit.connect() as client:
        for title, pairs in (("Studied", studied), ("Held out", held_out)):
            tallies = [await flags(client, name, *sorted(pair)) for name, pair in pairs.items()]
            print(title, {key: sum(tally[key] for tally in tallies) for key in sorted(set().union(*tallies))})
        recast = [await restatements(client, n, RECAST[n], *pair) for n, pair in report_pairs(RECAST).items()]
        print("Standard metrics", dict(sum(recast, Counter())))
        await cost(client)


if __name__ == "__main__":
    with scratch_home():
        asyncio.run(main())
