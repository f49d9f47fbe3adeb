"""Several companies' figures, from only the files that bear on them."""

import asyncio
from collections.abc import Sequence
from datetime import date

from kit.analysis.filings.periods import PeriodName, asked_for
from kit.analysis.financials import vocabulary
from kit.analysis.financials.asking import comparison_row
from kit.analysis.financials.comparison import (
    ComparedCompany,
    Comparison,
    metrics_named,
    not_compared,
)
from kit.analysis.financials.vocabulary import Metric
from kit.client.evidence.mirror import Mirror
from kit.client.evidence.on_server import OnServer
from kit.client.transport.loop import gather
from kit.errors import InputError, KitError, NotFoundError
from kit.progress import progress_bar
from kit.store.names import clean_ticker
from kit.workers.sharing import as_one_job


async def compare(
    mirror: Mirror, tickers: Sequence[str], typed: str | Sequence[str], period: PeriodName | None
) -> Comparison:
    names = vocabulary.load(mirror.store.home)
    metrics = metrics_named(typed, names)
    asked_for(period)
    wanted = list(dict.fromkeys(str(ticker).strip().upper() for ticker in tickers))
    malformed = {}
    for ticker in wanted:
        try:
            clean_ticker(ticker)
        except InputError as error:
            malformed[ticker] = not_compared(ticker, metrics, error)
    rows = await OnServer(mirror).compare(
        [ticker for ticker in wanted if ticker not in malformed],
        metrics=[metric.name for metric in metrics],
        period=None if period is None else str(period)[:10] if isinstance(period, date) else str(period),
        vocabulary=None if names.digest == vocabulary.load().digest else names.digest,
    )
    if not rows:
        return Comparison(await _worked_out(mirror, wanted, metrics, period), metrics, period)
    if not any(row.version for row in rows):
        raise NotFoundError(rows[0].skipped[0].reason)
    by_ticker = {row.ticker: row for row in rows} | malformed
    return Comparison([by_ticker[ticker] for ticker in wanted], metrics, period)


async def _worked_out(
    mirror: Mirror, tickers: Sequence[str], metrics: Sequence[Metric], period: PeriodName | None
) -> list[ComparedCompany]:
    failures: list[KitError] = []
    # Fetching overlaps. Arithmetic in several threads would only contend for the interpreter.
    working = asyncio.Lock()

    async def row(ticker: str) -> ComparedCompany:
        try:
            inventory = (await mirror.choose(clean_ticker(ticker), None)).inventory
            return await comparison_row(mirror, inventory, metrics, period, working)
        except KitError as error:
            failures.append(error)
            return not_compared(ticker, metrics, error)
        finally:
            bar.update()

    with as_one_job(), progress_bar("Comparing", total=len(tickers), unit="ticker") as bar:
        rows = await gather(*map(row, tickers))
    if len(failures) == len(rows):
        raise failures[0]
    return rows
