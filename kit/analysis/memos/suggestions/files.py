"""The companies that a memo is about, and the few of their files in which its numbers are looked for."""

import asyncio
import re
from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import suppress

from kit.analysis.filings import oldest_first
from kit.analysis.filings.calendar import kind_of_file
from kit.analysis.financials.reports import may_hold_statements
from kit.analysis.memos.claims import Claim
from kit.analysis.memos.context import ContextCheck
from kit.analysis.memos.sources import Sources
from kit.display import count
from kit.documents.forms import REPORTS, kinds_in_path
from kit.errors import KitError
from kit.store.file import File
from kit.store.inventory import Inventory

MOST_REPORTS = 12
MOST_OTHERS = 6
MOST_GUESSES = 4
LARGEST_UNASKED = 15_000_000
# Where a memo puts a ticker: first in a line, in brackets, after an exchange, or as an owner.
_TICKER = re.compile(r"(?:^|\(|: ?|\$)([A-Z]{2,5})\b(?![&-])|\b([A-Z]{2,5})['’]s")
_NO_TICKERS = frozenset(("FY", "TTM", "LTM", "GAAP", "USD", "EUR", "US", "AI", "CEO", "CFO", "NYSE", "YTD"))


async def learn_server_tickers(claims: Sequence[Claim], sources: Sources, context: ContextCheck) -> None:
    """No tool lists a server's companies, so it is asked about the few words that stand as tickers do."""
    words = Counter(a or b for claim in claims for a, b in _TICKER.findall(claim.prose))
    unknown = [w for w in words if w not in _NO_TICKERS and context.reader.outline(w).words == [w.lower()]]
    for word in sorted(unknown, key=lambda word: -words[word])[:MOST_GUESSES]:
        with suppress(KitError):
            await sources.in_use(word)
            context.reader.add_ticker(word)


async def files_to_search(
    sources: Sources, inventory: Inventory, years: Collection[int], cited: Collection[str]
) -> tuple[list[File], str | None]:
    """The newest first, with a remark if some are not at hand.

    A server is asked for nothing, unless the memo cites no file: then for the latest report of each kind.
    """
    described = oldest_first(await sources.described(inventory), reverse=True)
    readable = [file for file in described if may_hold_statements(file) or file.kind == "transcript"]
    newest = max((file.fiscal_year or 0 for file in readable), default=0)
    # A year's figures are also in the next year's reports.
    wanted = {None, newest, newest - 1, *years, *(year + 1 for year in years)}
    latest = [file for kind in REPORTS if (file := _latest(readable, kind))]
    timely = sorted(
        (f for f in readable if f.fiscal_year in wanted), key=lambda f: kind_of_file(f) != "annual"
    )
    paths = {*cited, *(file.path for file in latest)}
    paths.update([f.path for f in timely if kind_of_file(f) in REPORTS][:MOST_REPORTS])
    paths.update([f.path for f in timely if kind_of_file(f) not in REPORTS][:MOST_OTHERS])
    files = [file for file in described if file.path in paths]
    for file in () if cited else latest:
        if file.size <= LARGEST_UNASKED:
            await sources.fetch(inventory, file)
    at_hand = await asyncio.to_thread(lambda: [file for file in files if sources.store.blobs.has(file)])
    if len(at_hand) == len(files):
        return files, None
    absent, ticker = count(len(files) - len(at_hand), "file"), inventory.ticker
    return at_hand, f"Suggestions leave out {absent} of {ticker} on the server. Run `kit download {ticker}`."


def _latest(files: Sequence[File], kind: str) -> File | None:
    """A server may say nothing of its files, and then their paths must do."""
    if known := next((file for file in files if kind_of_file(file) == kind), None):
        return known
    named = (file for file in files if kind_of_file(file) == "unknown" and kind in kinds_in_path(file.path))
    return max(named, key=lambda file: file.path, default=None)
