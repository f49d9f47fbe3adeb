from dataclasses import asdict, dataclass
from typing import Any

from kit.commands._session import DEFAULTS, Session
from kit.display import Result, Rows, count


@dataclass(frozen=True)
class Holding:
    ticker: str
    version: str
    files: int
    size: int
    current: bool


class Holdings(Rows[Holding]):
    columns = {"ticker": "str", "version": "str", "files": "int64", "size": "int64", "current": "bool"}

    def to_json(self) -> Any:
        return {"snapshots": [asdict(row) for row in self]}

    def _title(self) -> str:
        return f"{count(len(self), 'snapshot')} in the store" + ("" if self else ". Add one with `kit add`.")


async def ls(
    ticker: str | None = None,
    /,
    *,
    version: str | None = None,
    prefix: str | None = None,
    history: bool = False,
    session: Session = DEFAULTS,
) -> Result:
    """List a ticker's files, or the tickers in the store.

    Example: `kit ls ACME --server demo`

    Args:
        ticker: The company. Leave it out to list them all.
        version: An older version.
        prefix: Only this file or folder.
        history: List the stored versions instead, oldest first.
    """
    if ticker:
        snapshot = await session.snapshot(ticker, version)
        if not history:
            return snapshot.under(prefix) if prefix else snapshot
    catalog = (await session.client()).catalog
    holdings = []
    for name in [snapshot.ticker] if ticker else catalog.tickers():
        current = catalog.current(name)
        for stored in [current] if current and not history else catalog.versions(name):
            files = catalog.inventory(name, stored).files
            holdings.append(Holding(name, stored, len(files), sum(f.size for f in files), stored == current))
    return Holdings(holdings)
