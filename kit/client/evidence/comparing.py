"""A figure's parts, and several companies' figures, from only the files that bear on them."""

import asyncio
from collections.abc import Sequence

from kit.analysis.filings.listing import EVERYTHING
from kit.analysis.financials import vocabulary
from kit.analysis.financials.asking import history_for
from kit.analysis.financials.breakdown import Breakdown
from kit.analysis.financials.breaking_down import breakdown_of, dimension_named
from kit.analysis.financials.comparison import (
    ComparedCompany,
    Comparison,
    compared,
    metrics_named,
    not_compared,
)
from kit.analysis.financials.periods import PeriodName, asked_for
from kit.client.evidence import describing
from kit.client.evidence.mirror import Mirror
from kit.client.transport.loop import gather
from kit.errors import KitError
from kit.store.file import File
from kit.store.inventory import Inventory
from kit.store.names import clean_ticker


async def breakdown(
    mirror: Mirror,
    inventory: Inventory,
    metric: str,
    by: str,
    period: PeriodName | None,
    files: Sequence[File],
) -> Breakdown:
    by = dimension_named(by)
    history = await history_for(mirror, inventory, [metric], asked_for(period), files=files)
    return await asyncio.to_thread(breakdown_of, history, metric, by, period)


async def compare(
    mirror: Mirror, tickers: Sequence[str], typed: str | Sequence[str], period: PeriodName | None
) -> Comparison:
    metrics, asked = metrics_named(typed, vocabulary.load(mirror.store.home)), asked_for(period)
    failures: list[KitError] = []
    # Fetching overlaps. Arithmetic in several threads would only contend for the interpreter.
    working = asyncio.Lock()

    async def row(ticker: str) -> ComparedCompany:
        try:
            inventory = (await mirror.choose(clean_ticker(ticker), None)).inventory
            files = (await describing.choose(mirror, inventory, None, EVERYTHING)).files
            history = await history_for(
                mirror, inventory, [metric.name for metric in metrics], asked, files=files
            )
            async with working:
                return await asyncio.to_thread(compared, history, metrics, period)
        except KitError as error:
            failures.append(error)
            return not_compared(ticker, metrics, error)

    rows = await gather(*map(row, dict.fromkeys(str(ticker).strip().upper() for ticker in tickers)))
    if len(failures) == len(rows):
        raise failures[0]
    return Comparison(rows, metrics, period)
