"""kit_retrieve and kit_screen: passages that answer a question, and who mentions something how often."""

import asyncio
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby, islice

from kit.analysis.filings.choosing import FileFilter
from kit.analysis.quoting.locator import Locator
from kit.analysis.quoting.pinned import PinnedText
from kit.analysis.retrieval.results import Passage
from kit.analysis.retrieval.retriever import check_question, retrieve_files
from kit.analysis.screening.counts import TickerCounts, YearCount
from kit.analysis.screening.results import Screen
from kit.analysis.screening.screener import checked_screen, screen_files
from kit.analysis.whereabouts import Whereabouts
from kit.display import count
from kit.research.evidence import Evidence
from kit.research.limits import Reply
from kit.research.lines import text_of
from kit.research.replies import Entry, label_of, listed
from kit.store.inventory import Inventory
from kit.store.store import Store

ONE_COMPANY, EACH_OF_SEVERAL = 4, 2
# Of a line longer than LONG_LINE that was said before, only the opening is shown.
OPENING_SHOWN, LONG_LINE = 50, 200
HEADING_REACH = 300


async def retrieve(
    evidence: Evidence,
    tickers: Sequence[str],
    question: str,
    path: str | None,
    wanted: FileFilter,
    section: str | None,
    limit: int | None,
    max_tokens: int,
) -> Reply:
    check_question(question, limit, section)
    companies = await evidence.each_chosen(tickers, path, wanted, fetched=True)
    total = (limit or (EACH_OF_SEVERAL if companies[1:] else ONE_COMPANY)) * len(companies)
    found = await asyncio.to_thread(
        retrieve_files, evidence.store, companies, question, total, section=section
    )
    evidence.skipped += found.skipped
    inventories = {company.inventory.ticker: company.inventory for company in companies}
    said: set[str] = set()
    entries = (_passage(evidence.store, inventories[passage.ticker], passage, said) for passage in found)
    notes = [*found.remarks, *([] if found else ["No passage matches."])]
    reply = await asyncio.to_thread(listed, evidence, entries, max_tokens, None, notes)
    # What a ranking leaves out is its weakest, so more room serves better than a further page.
    reply.pop("next_cursor", None)
    return reply


def _passage(store: Store, inventory: Inventory, passage: Passage, said: set[str]) -> Entry:
    document = PinnedText(store, inventory, inventory.by_path[passage.path])
    anchor = Locator.parse(passage.locator).anchor
    start, end = document.content.span(anchor) if anchor else (0, len(document.text))
    name, lines = Whereabouts(document).at(start), text_of(document, start, end).split("\n")
    # Filings repeat whole paragraphs, in the notes and again in the discussion.
    text = "\n".join(f"{line[:OPENING_SHOWN]}… (as above)" if line in said else line for line in lines)
    said.update(line for line in lines if len(line) > LONG_LINE)
    heading = passage.heading if passage.heading and passage.heading not in text[:HEADING_REACH] else None
    place = ", ".join(filter(None, [name.place, heading]))
    return f"# {name.filing}", f"{label_of(passage.locator)} {place}".rstrip() + f"\n{text}"


async def screen(
    evidence: Evidence,
    query: str,
    tickers: Sequence[str] | None,
    wanted: FileFilter,
    section: str | None,
    limit: int,
    max_tokens: int,
    cursor: str | None,
) -> Reply:
    checked_screen(query, section, None)
    companies = await evidence.each_chosen(tickers, None, wanted, fetched=True)
    found = await asyncio.to_thread(screen_files, evidence.store, companies, query, section=section)
    evidence.skipped += found.skipped
    return await asyncio.to_thread(
        listed, evidence, _screened(found, limit), max_tokens, cursor, found.remarks
    )


def _screened(found: Screen, limit: int) -> Iterator[Entry]:
    """All the counts, and then each company's first sentences, from its newest file on."""
    ranked = [row for row in found.counts() if row.hits]
    heading = f"{count(found.total, 'hit')} for {found.query}. By fiscal year (per 10,000 words):"
    yield from ((heading, f"{row.ticker}: {_years(row)}") for row in ranked)
    if none := [row.ticker for row in found.counts() if row.hits == 0]:
        yield heading, f"None in: {', '.join(none)}"
    sizes = (row.hits or 0 for row in found._counts)
    firsts = dict(zip((row.ticker for row in found._counts), accumulate(sizes, initial=0), strict=False))
    for row in ranked:
        hits = (found[number] for number in range(firsts[row.ticker], firsts[row.ticker] + (row.hits or 0)))
        for _, (hit, *_) in islice(groupby(hits, lambda hit: hit.sentence_locator), limit):
            place = ", ".join(filter(None, [hit.section, f"page {hit.page}" if hit.page else None]))
            filing = f"{hit.form} FY{hit.year}" if hit.form and hit.year else ""
            line = f"{label_of(hit.sentence_locator)} {place}".rstrip() + f"\n{hit.sentence}"
            yield f"# {hit.ticker} {hit.path} {filing}".rstrip(), line


def _years(row: TickerCounts) -> str:
    def one(year: YearCount) -> str:
        hits = f"{year.hits:,} ({year.per_10k or 0:.1f}) in {count(year.files, 'file')}"
        return f"{f'FY{year.year}' if year.year else 'undated'} {hits if year.files else 'not read'}"

    return ", ".join(one(year) for year in sorted(row.years.values(), key=lambda year: -(year.year or 0)))
