"""`kit store copy`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kit import settings
from kit.commands._session import DEFAULTS, VerbSession
from kit.display import Result, Rows, byte_size, count, dtypes
from kit.errors import IncompleteError, InputError, NotAllowedError, NotFoundError

if TYPE_CHECKING:
    from kit.store.copying import Copied
    from kit.store.store import Store


class Copy(Rows["Copied"]):
    columns = dtypes("ticker version versions files size", versions="int64", files="int64", size="int64")

    def __init__(self, route: str, tickers: Sequence[Copied], pages: int, page_conflicts: list[str]) -> None:
        super().__init__(tickers)
        self.route = route
        self.pages = pages
        self.page_conflicts = page_conflicts

    def to_json(self) -> Any:
        return {
            "tickers": [asdict(row) for row in self],
            "pages": self.pages,
            "page_conflicts": self.page_conflicts,
        }

    def _title(self) -> str:
        versions, files, size = (sum(getattr(row, n) for row in self) for n in ("versions", "files", "size"))
        return (
            f"Copied {count(versions, 'version')}, {count(files, 'file')} ({byte_size(size)}) "
            f"and {count(self.pages, 'wiki page')} {self.route}"
        )

    def _cells(self, rows: Sequence[Copied]) -> list[dict[str, object]]:
        return [
            {
                "ticker": r.ticker,
                "current version": r.version,
                "new versions": r.versions,
                "new files": r.files,
            }
            for r in rows
        ]

    def _notes(self, limit: int | None) -> list[str]:
        notes = [f"{row.ticker} was not copied whole. {row.problem}" for row in self if row.problem]
        notes += [
            f"{row.ticker} was damaged in the destination, and had {count(row.repaired, 'repair')}."
            for row in self
            if row.repaired
        ]
        notes += [
            f"Both sides changed {', '.join(row.conflicts)} in {row.ticker}. The destination's stays "
            f"current, and the source's is in an earlier version (`kit ls {row.ticker} --history`)."
            for row in self
            if row.conflicts
        ]
        notes += [
            f"Both sides changed the page {name}. The destination's stays, with the source's as history."
            for name in self.page_conflicts
        ]
        return [*notes, *super()._notes(limit)]


def copy(
    source: str, destination: str, /, *, ticker: list[str] | None = None, session: VerbSession = DEFAULTS
) -> Result:
    """Copy every version and wiki page to another store. Citations still verify, and nothing is removed.

    Example: `kit store copy local s3://bucket/prefix`

    Args:
        source: local (your own folder), another store's folder, or s3://bucket/prefix.
        destination: The same choice. What it has already is checked, and sent again only if damaged.
        ticker: Only this company. It can be repeated.
    """
    from kit.progress import progress_bar
    from kit.store.copying import copy_ticker
    from kit.store.names import clean_ticker
    from kit.wiki.copying import copy_pages
    from kit.wiki.shelf import shelf_of

    if session.server:
        raise InputError("A copy goes between stores, and asks no server. Leave out --server.")
    if session.options().offline and "://" in source + destination:
        raise NotAllowedError("Offline, the bucket is out of reach. Leave out --offline.")
    theirs = _store(source, create=False)
    chosen = list(dict.fromkeys(map(clean_ticker, ticker or ())))
    for name in chosen:
        theirs.catalog().inventory(name)
    ours = _store(destination, create=True)
    if str(theirs.storage) == str(ours.storage):
        raise InputError(
            f"Both sides are {ours.storage}. Name two stores, such as local and s3://bucket/prefix."
        )
    tickers, rows = chosen or theirs.catalog().tickers(), []
    with progress_bar("Copying", total=len(tickers), unit="ticker") as bar:
        for name in tickers:
            rows.append(copy_ticker(theirs, ours, name))
            bar.update()
        pages = copy_pages(shelf_of(theirs), shelf_of(ours), chosen)
    report = Copy(f"from {theirs.storage} to {ours.storage}", rows, *pages)
    if failed := [row for row in rows if row.problem]:
        raise IncompleteError(
            f"{count(len(failed), 'ticker')} could not be copied whole, and the rest were. "
            f"{failed[0].ticker}: {failed[0].problem} Then copy again.",
            report,
        )
    return report


def _is_leftover(name: str) -> bool:
    """What a copy that was killed leaves in a new folder, or a file manager does."""
    return name in ("tmp", "write.lock", ".DS_Store")


def _store(name: str, *, create: bool) -> Store:
    from kit.store.store import Store

    if "://" in name or name.lower().startswith("s3:"):
        return Store(settings.home(), name, create=create)
    folder = Path(name).expanduser().absolute()
    if name == "local" or folder.resolve() == settings.home().resolve():
        return Store(settings.home(), create=create)
    if not (folder / "store.json").is_file():
        if not create:
            raise NotFoundError(
                f"There is no store at {folder}. Name local, a store's folder or an s3:// URL."
            )
        if folder.is_dir() and any(not _is_leftover(path.name) for path in folder.iterdir()):
            raise InputError(f"{folder} holds other files, and no store. Name a new folder.")
    return Store(folder, create=create)
