"""Standard figures, series and statements of a snapshot, from only the files that bear on them."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Sequence
from contextlib import nullcontext, suppress

from kit.analysis.figures.figure import Figure
from kit.analysis.figures.series import Series
from kit.analysis.filings.listing import EVERYTHING
from kit.analysis.filings.periods import PeriodName, asked_for
from kit.analysis.filings.supplier import FileSupplier
from kit.analysis.financials import vocabulary
from kit.analysis.financials.breakdown import Breakdown
from kit.analysis.financials.breaking_down import breakdown_of, dimension_named
from kit.analysis.financials.comparison import ComparedCompany, compared
from kit.analysis.financials.filed import needed_files
from kit.analysis.financials.formulas import printed_parts
from kit.analysis.financials.history import IN_SHARES, FinancialHistory
from kit.analysis.financials.linkbase_files import linkbases_for
from kit.analysis.financials.periods import series_kind
from kit.analysis.financials.reported import instead_of_concept
from kit.analysis.financials.statement import Statement
from kit.analysis.financials.statement_building import statement_choice, statement_of
from kit.analysis.financials.vocabulary import Metric
from kit.documents.fiscal import Period
from kit.errors import NotFoundError
from kit.store.file import File
from kit.store.inventory import Inventory
from kit.store.store import Store

# This many of the latest columns are in the files that the latest period needs.
RECENT_COLUMNS = {"annual": 3, "quarterly": 8, "ttm": 4}


async def history_for(
    supplier: FileSupplier,
    inventory: Inventory,
    metrics: Iterable[str],
    asked: Period | None,
    *,
    years_only: bool = False,
    files: Sequence[File],
) -> FinancialHistory:
    """Enough for these metrics in the `asked` period, or with None in all. `files` are described."""
    names = vocabulary.load(supplier.store.home)
    kinds = set()
    for typed in metrics:
        metric = names.find(typed)
        kinds |= {part.kind for part in printed_parts(metric, names)} if metric else {"unknown"}
    # A quarterly report repeats the year's closing balances, and may be the first to show a split.
    interim = kinds != {"flow"} or not (years_only or (asked is not None and asked.is_whole_year))
    needed = needed_files(files, asked, interim=interim, all_later=not kinds.isdisjoint(IN_SHARES))
    await supplier.fetch(inventory, [*needed, *linkbases_for(inventory, needed)])
    return await asyncio.to_thread(FinancialHistory, supplier.store, inventory, needed)


async def figure(
    supplier: FileSupplier,
    inventory: Inventory,
    metric: str,
    period: PeriodName | None,
    files: Sequence[File],
) -> Figure:
    history = await history_for(supplier, inventory, [metric], asked_for(period), files=files)
    found = await asyncio.to_thread(history.figure, metric, period)
    if found.value is None:
        raise NotFoundError(f"{inventory.ticker}: {found.reason}")
    return found


async def series(
    supplier: FileSupplier, inventory: Inventory, metric: str, period: str | None, files: Sequence[File]
) -> Series[Figure]:
    years_only = series_kind(period) == "annual"
    history = await history_for(supplier, inventory, [metric], None, years_only=years_only, files=files)
    found = await asyncio.to_thread(history.series, metric, period)
    if not found:
        reason = found.missing[-1].reason if found.missing else " ".join(found.remarks)
        raise NotFoundError(f"{inventory.ticker} has no {found.period} series of {found.name}. {reason}")
    return found


async def statement(
    supplier: FileSupplier,
    inventory: Inventory,
    files: Sequence[File],
    kind: str,
    period: PeriodName | None,
    periods: int | Sequence[PeriodName] | None,
) -> Statement:
    choice = statement_choice(kind, period, periods)
    # Each statement needs the files that its most demanding row does.
    like = {"income": "eps_diluted", "balance": "total_assets", "cash_flow": "capex"}[choice.kind]

    async def made(asked: Period | None) -> Statement:
        years_only = choice.period == "annual"
        history = await history_for(supplier, inventory, [like], asked, years_only=years_only, files=files)
        return await asyncio.to_thread(statement_of, history, choice)

    if len(choice.named) == 1:
        return await made(asked_for(choice.named[0]))
    if choice.latest and choice.latest <= RECENT_COLUMNS[choice.period]:
        with suppress(NotFoundError):
            if len((recent := await made(asked_for("TTM"))).periods) == choice.latest:
                return recent
    return await made(None)


async def breakdown(
    supplier: FileSupplier,
    inventory: Inventory,
    metric: str,
    by: str,
    period: PeriodName | None,
    files: Sequence[File],
) -> Breakdown:
    by = dimension_named(by)
    history = await history_for(supplier, inventory, [metric], asked_for(period), files=files)
    return await asyncio.to_thread(breakdown_of, history, metric, by, period)


async def comparison_row(
    supplier: FileSupplier,
    inventory: Inventory,
    metrics: Sequence[Metric],
    period: PeriodName | None,
    working: asyncio.Lock | None = None,
) -> ComparedCompany:
    """`working` is held for the arithmetic."""
    files = (await supplier.chosen(inventory, None, EVERYTHING)).files
    names = [metric.name for metric in metrics]
    history = await history_for(supplier, inventory, names, asked_for(period), files=files)
    async with working or nullcontext():
        return await asyncio.to_thread(compared, history, metrics, period)


async def unless_standard(
    store: Store, typed: str, period: str | None, of_concept: Callable[[], Awaitable[Series[Figure]]]
) -> Series[Figure] | None:
    """The concept's series. None for a standard name, or for another spelling of one that no fact has."""
    names = vocabulary.load(store.home)
    if "_".join(typed.split()) in names:
        return None
    try:
        return await of_concept()
    except NotFoundError as error:
        instead_of_concept(typed, names, error)
        return None
