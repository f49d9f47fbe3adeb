"""What one call of a research tool works on."""

import asyncio
import hashlib
import re
from collections.abc import Sequence
from typing import TypeVar

from kit.analysis import filings
from kit.analysis.filings.choosing import Choice, FileFilter
from kit.analysis.filings.listing import EVERYTHING, listing_of
from kit.analysis.memos.sources import Sources
from kit.analysis.portfolio import (
    OF_ONE_TICKER,
    CompanyFiles,
    as_one_error,
    skipped_in,
    skipped_ticker,
    stored_files,
)
from kit.errors import InputError, KitError, NotFoundError
from kit.store.file import File
from kit.store.inventory import Inventory
from kit.store.names import clean_ticker
from kit.store.storage import REQUESTS_AT_ONCE
from kit.wire.evidence import Skipped

ALL = "*"

Found = TypeVar("Found")


def names_in(tickers: Sequence[str]) -> list[str]:
    """Each is TICKER or TICKER@VERSION. "NVDA,AMD" is two."""
    return [name for word in tickers for name in re.split(r"[,\s]+", word) if name]


class Evidence:
    """A server's own store. The agent's subclass keeps to its session's versions, and fetches files."""

    def __init__(self, sources: Sources) -> None:
        self.sources, self.store = sources, sources.store
        self.skipped: list[Skipped] = []
        """The companies and files that were asked for and not read."""
        self._versions: dict[str, str] = {}
        self._failures: list[KitError] = []

    @property
    def stamp(self) -> str:
        """Changes with any of the versions that this call has used."""
        return hashlib.sha256(repr(sorted(self._versions.items())).encode()).hexdigest()[:4]

    async def inventory(self, name: str) -> Inventory:
        typed, _, version = name.partition("@")
        ticker, sources = clean_ticker(typed), self.sources
        inventory = await (sources.inventory(ticker, version.strip()) if version else sources.in_use(ticker))
        self._versions[ticker] = inventory.version
        return inventory

    async def inventories(self, tickers: Sequence[str] | None) -> list[Inventory]:
        """None or "*" means all. One that is missing is skipped, unless all are."""
        names = names_in(tickers or [ALL])
        by_ticker: dict[str, str] = {}
        for name in (name for name in dict.fromkeys(names) if name != ALL):
            if by_ticker.setdefault(clean_ticker(name.partition("@")[0]), name).upper() != name.upper():
                raise InputError(f"{name} names a company twice. Ask for one version at a time.")
        if ALL in names:
            by_ticker = dict(sorted(({t: t for t in await self.sources.tickers()} | by_ticker).items()))
        found, wanted = [], list(by_ticker.items())
        # From a bucket, each list is a wait on the network.
        at_once = REQUESTS_AT_ONCE if self.store.storage.remote else 1
        for batch in (wanted[first : first + at_once] for first in range(0, len(wanted), at_once)):
            outcomes = await asyncio.gather(
                *(self.inventory(name) for _, name in batch), return_exceptions=True
            )
            for (ticker, _), outcome in zip(batch, outcomes, strict=True):
                if isinstance(outcome, OF_ONE_TICKER):
                    self._fail(ticker, outcome)
                elif isinstance(outcome, BaseException):
                    raise outcome
                else:
                    found.append(outcome)
        return self._unless_none(found)

    async def chosen(
        self, inventory: Inventory, path: str | None = None, wanted: FileFilter = EVERYTHING
    ) -> Choice:
        """The files that pass, with their kinds and periods."""
        choose = listing_of(inventory).read_and_choose
        return await asyncio.to_thread(choose, self.store, inventory.under(path), wanted)

    async def each_chosen(
        self,
        tickers: Sequence[str] | None,
        path: str | None = None,
        wanted: FileFilter = EVERYTHING,
        *,
        fetched: bool = False,
    ) -> list[CompanyFiles]:
        """A company with no such file is skipped, unless all are. `fetched` brings them into the store."""
        found = []
        for inventory in await self.inventories(tickers):
            try:
                if fetched:
                    found.append(await stored_files(self, inventory, path, wanted))
                else:
                    found.append(CompanyFiles(inventory, *await self.chosen(inventory, path, wanted)))
            except OF_ONE_TICKER as error:
                self._fail(inventory.ticker, error)
        return self._unless_none(found)

    def _fail(self, ticker: str, error: KitError) -> None:
        self.skipped.append(skipped_ticker(ticker, error))
        self._failures.append(error)

    def _unless_none(self, found: list[Found]) -> list[Found]:
        if not found:
            nothing = NotFoundError("There is no evidence here. Add some with gather or `kit add`.")
            raise as_one_error(self._failures or [nothing])
        return found

    async def fetch(self, inventory: Inventory, files: Sequence[File]) -> None:
        """Bring the files' bytes into the store."""

    def skip(self, inventory: Inventory, entries: Sequence[Skipped]) -> None:
        self.skipped += [skipped_in(inventory.ticker, e.path, e.reason) for e in entries]

    async def reports(self, inventory: Inventory, path: str | None) -> list[File]:
        """Oldest first: the file at `path`, the reports of that folder or form, or the annual ones."""
        try:
            inventory.under(path)
        except NotFoundError:
            if not path or "." in path:
                raise
            path, wanted = None, FileFilter(path)
        else:
            wanted = EVERYTHING
        files, unjudged = await self.chosen(inventory, path, wanted)
        self.skip(inventory, unjudged)
        if not (path or wanted):
            files = [file for file in files if file.kind == "annual"] or files
        return filings.whole_reports(files, wanted.kind)
