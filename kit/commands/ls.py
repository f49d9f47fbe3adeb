from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING

from kit.commands._session import DEFAULTS, InSnapshot, VerbSession
from kit.display import Result, Rows, count, dtypes
from kit.store.names import clean_ticker
from kit.store.storage import overlapped

if TYPE_CHECKING:
    from kit.store.catalog import Catalog


@dataclass(frozen=True)
class Holding:
    ticker: str
    version: str
    files: int
    size: int
    current: bool


class Holdings(Rows[Holding]):
    _json_keys = ("snapshots",)
    columns = dtypes("ticker version files size current", files="int64", size="int64", current="bool")

    def __init__(self, rows: Iterable[Holding], where: str = "in the store") -> None:
        super().__init__(rows)
        self._where = where
        self._remedy = "" if self else ". Add one with `kit add`."

    def _title(self) -> str:
        return f"{count(len(self), 'snapshot')} {self._where}{self._remedy}"


async def ls(
    ticker: str | None = None,
    /,
    *,
    version: str | None = None,
    path: InSnapshot = None,
    history: bool = False,
    session: VerbSession = DEFAULTS,
) -> Result:
    """List a ticker's files, or the tickers in the store or on a team's server.

    Example: `kit ls ACME --server demo`

    Args:
        ticker: The company. Leave it out to list them all.
        version: An older version.
        path: Only this file or folder.
        history: List the stored versions instead, oldest first.
    """
    client = await session.client()
    if ticker and not history:
        snapshot = await session.snapshot(ticker, version)
        await snapshot._files.described(path)
        return snapshot.under(path) if path else snapshot
    if ticker:
        # This refuses an unknown ticker, and gets a server's current version if the store has none.
        await client.evidence.versions(ticker)
    elif not history and (held := await client.evidence._on_server()) is not None:
        return Holdings((Holding(*row, current=True) for row in held), f"on {client._mirror.caller.server}")
    store, catalog = client.store, client._mirror.catalog
    tickers = [clean_ticker(ticker)] if ticker else await store.run(catalog.tickers)
    each = overlapped(partial(_holdings, catalog, history), tickers, remote=store.storage.remote)
    held_here = await store.run(Holdings, chain.from_iterable(each))
    if not (ticker or client._mirror.caller.in_process):
        held_here._remedy = f". {client._mirror.caller.server} may have others, which it does not list."
    return held_here


def _holdings(catalog: "Catalog", history: bool, ticker: str) -> list[Holding]:
    holdings, current = [], catalog.current(ticker)
    for stored in [current] if current and not history else catalog.versions(ticker):
        files = catalog.inventory(ticker, stored).files
        holdings.append(Holding(ticker, stored, len(files), sum(f.size for f in files), stored == current))
    return holdings
