"""Pinning many tickers and choosing their files, where one that fails does not fail the others."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from kit.analysis.filings.choosing import FileFilter
from kit.analysis.portfolio import OF_ONE_TICKER, CompanyFiles, as_one_error, skipped_ticker, stored_files
from kit.client.download.fetch import Resolved
from kit.client.evidence.mirror import Mirror
from kit.client.transport.loop import gather
from kit.errors import KitError, NotFoundError
from kit.progress import progress_bar
from kit.wire.evidence import Skipped

CHOICES_KEPT = 8

_Options = tuple[str | None, FileFilter]


class ChosenCompanies(NamedTuple):
    companies: list[CompanyFiles]
    failed: list[Skipped]
    remarks: list[str]


class _Remembered(NamedTuple):
    pin: str | None
    resolved: Resolved
    unchanged: Callable[[], bool]
    choices: dict[_Options, CompanyFiles]


class Portfolio:
    """In process, it remembers what each ticker led to: asking again would take longer than the screen."""

    def __init__(self, mirror: Mirror) -> None:
        self._mirror = mirror
        self._remembered: dict[str, _Remembered] = {}

    async def every_ticker(self) -> tuple[list[str], list[str]]:
        """Those in the store or the lock file, and a remark if the server may have more."""
        mirror = self._mirror
        folders = await mirror.store.run(mirror.catalog.ticker_folders)
        if not (tickers := sorted({*folders, *mirror.lock.pins()})):
            remedy = "Add some with `kit add` or `kit gather`" if mirror.caller.in_process else "Name them"
            raise NotFoundError(f"No tickers are known for {mirror.caller.server}. {remedy}.")
        only_seen = (
            "These are the tickers that you have used or pinned. The server may have others: name them."
        )
        return tickers, [] if mirror.caller.in_process else [only_seen]

    async def choose(self, tickers: Sequence[str], prefix: str | None, wanted: FileFilter) -> ChosenCompanies:
        """With their files in the store. If every ticker fails, that is an error."""
        lock, options = self._mirror.lock, (prefix, wanted)
        pins, in_lock = lock.pins(), {ticker for ticker, _ in lock.all()}
        resolved: dict[str, Resolved] = {}
        chosen: dict[str, CompanyFiles] = {}
        failures: dict[str, KitError] = {}
        for ticker in tickers:
            known = self._remembered.get(ticker)
            pin = pins.get(ticker)
            if known and known.pin == pin and (pin or ticker not in in_lock) and self._holds(known):
                resolved[ticker] = known.resolved
                if company := known.choices.get(options):
                    chosen[ticker] = company

        if waiting := [ticker for ticker in tickers if ticker not in chosen]:
            with progress_bar("Choosing files", total=len(waiting), unit="ticker") as bar:

                async def choose_one(ticker: str) -> None:
                    try:
                        if ticker not in resolved:
                            resolved[ticker] = await self._resolve(
                                ticker, pins.get(ticker), ticker in in_lock
                            )
                        chosen[ticker] = await self._files(resolved[ticker], options)
                    except OF_ONE_TICKER as error:
                        failures[ticker] = error
                    bar.update()

                await gather(*map(choose_one, waiting))
        if not chosen:
            raise as_one_error([failures[ticker] for ticker in tickers])
        await self._mirror.pin_first_uses({t: found.inventory.version for t, found in resolved.items()})
        return ChosenCompanies(
            [chosen[ticker] for ticker in tickers if ticker in chosen],
            [skipped_ticker(ticker, failures[ticker]) for ticker in tickers if ticker in failures],
            [remark for ticker in tickers if ticker in chosen for remark in resolved[ticker].remarks],
        )

    def _holds(self, known: _Remembered) -> bool:
        """A pinned version that is not the current one can be removed with no change to the history."""
        inventory, newer = known.resolved
        return known.unchanged() and bool(
            not newer or self._mirror.catalog.find(inventory.ticker, inventory.version)
        )

    async def _resolve(self, ticker: str, pin: str | None, in_lock: bool) -> Resolved:
        """As `Mirror.choose`, which would read and write the lock file once for each ticker."""
        mirror = self._mirror
        if in_lock and not pin:
            return await mirror.choose(ticker, None)
        self._remembered.pop(ticker, None)
        unchanged = None
        if mirror.caller.in_process and not mirror.store.storage.remote:
            # First, so that a version which is published meanwhile counts as a change.
            unchanged = mirror.catalog.log(ticker).watch()
        try:
            resolved = await mirror.resolve(ticker, pin)
        except NotFoundError:
            if not pin:
                raise
            return await mirror.choose(ticker, None)
        if unchanged:
            self._remembered[ticker] = _Remembered(pin, resolved, unchanged, {})
        return resolved

    async def _files(self, resolved: Resolved, options: _Options) -> CompanyFiles:
        inventory = resolved.inventory
        company = await stored_files(self._mirror, inventory, *options)
        known = self._remembered.get(inventory.ticker)
        if known and known.resolved is resolved:
            if len(known.choices) == CHOICES_KEPT:
                known.choices.clear()
            known.choices[options] = company
        return company
