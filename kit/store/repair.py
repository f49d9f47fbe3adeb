"""Finding and mending damage to histories, and bringing a store of format 1 up to date."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from kit.errors import DamagedCatalogError
from kit.store import scratch
from kit.store.catalog import Catalog, origin_folders, origins
from kit.store.lists import MAX_WHOLE_FILES
from kit.store.names import LOCAL
from kit.store.store import Store


def check_history(catalog: Catalog, ticker: str) -> None:
    """Reads every entry, and raises at any damage."""
    log, lists = catalog.log(ticker), catalog.lists(ticker)
    if (current := log.checked_head()) and lists.key(current) not in lists.stored_keys():
        raise log.unlisted(current)


def mend_history(store: Store, catalog: Catalog, ticker: str, order: Sequence[str] = ()) -> int:
    """Write each damaged entry again, and say how many. `order` is another store's history, as a hint."""
    log, lists = catalog.log(ticker), catalog.lists(ticker)
    entries, receipts = log.entries(), log.receipts()
    stored, named = set(lists.stored_keys()), {lists.key(version or "") for version in entries.values()}
    if (head := entries.get(len(entries))) and len(entries) not in receipts:
        # An entry that names no list, beside a list that no entry names, has had a digit changed.
        entries[len(entries)] = head if lists.key(head) in stored or stored <= named else None
    if all(entries.values()) and not log.is_lost():
        return 0
    known = {number: version or receipts.get(number) for number, version in entries.items()}
    if not (known and all(known.values())):
        known = _filled_in(known, _oldest_first(store, catalog, ticker, order))
    mended = {number: version for number, version in known.items() if version and not entries.get(number)}
    for number, version in mended.items():
        log.rewrite(number, version)
    return len(mended)


def _filled_in(known: dict[int, str | None], readable: list[str]) -> dict[int, str | None]:
    """Entries without receipts take the versions that no other entry names, or else repeat a neighbour."""
    if not known:
        return dict(enumerate(readable, 1))
    named = set(known.values())
    unnamed = [version for version in readable if version not in named]
    filled, later = {}, readable[-1] if readable else None
    for number in sorted(known, reverse=True):
        filled[number] = later = known[number] or (unnamed.pop() if unnamed else later)
    return filled


def _oldest_first(store: Store, catalog: Catalog, ticker: str, order: Sequence[str] = ()) -> list[str]:
    """The versions that can be read. A local one never loses a path, which says more than a file's time."""
    lists, ages = catalog.lists(ticker), {}
    position = {version: number for number, version in enumerate(order)}
    for entry in store.storage.entries(f"{catalog.folder(ticker)}/snapshots"):
        with suppress(DamagedCatalogError):
            if inventory := lists.load(entry.key):
                paths = len(inventory.files) if catalog.origin == LOCAL else 0
                ages[inventory.version] = (paths, position.get(inventory.version, len(order)), entry.modified)
    return sorted(ages, key=ages.__getitem__)


def repair(store: Store, *, drop_lost: bool) -> tuple[list[str], list[str]]:
    """What was mended, and what could not be. `drop_lost` gives up local versions that cannot be read."""
    done, left = [], []
    with scratch.excluding_writers(store.blobs.scratch):
        for folder, origin in origin_folders(store.storage).items():
            if origin is None:
                store.storage.delete_folder(folder)
                done.append(f"Removed the damaged lists under {folder}. Download them again.")
        for catalog in map(store.catalog, dict.fromkeys([LOCAL, *origins(store.storage)])):
            for ticker in catalog.ticker_folders():
                if mended := mend_history(store, catalog, ticker):
                    current = catalog.history(ticker)[-1]
                    done.append(f"Mended {mended:,} of {ticker}'s history entries. It is at {current}.")
                lost = _unreadable(catalog, ticker)
                if lost and catalog.origin == LOCAL and not drop_lost:
                    left.append(f"{len(lost):,} of {ticker}'s versions cannot be read, such as {lost[-1]}.")
                elif lost:
                    done += _drop(store, catalog, ticker, lost)
    if damaged := store.disposable.damaged():
        for path in damaged:
            path.unlink(missing_ok=True)
        done.append(f"Removed {len(damaged):,} of the cache's files, which will be made again.")
    return done, left


def _unreadable(catalog: Catalog, ticker: str) -> list[str]:
    """The keys of the lists that are damaged, and the current one's if it is missing."""
    lists, lost = catalog.lists(ticker), []
    for key in dict.fromkeys([*lists.stored_keys(), *map(lists.key, catalog.history(ticker)[-1:])]):
        with suppress(DamagedCatalogError):
            if lists.load(key):
                continue
        lost.append(key)
    return lost


def _drop(store: Store, catalog: Catalog, ticker: str, lost: list[str]) -> Iterator[str]:
    lists, log, history = catalog.lists(ticker), catalog.log(ticker), catalog.history(ticker)
    readable = _oldest_first(store, catalog, ticker, history)
    if not readable:
        store.storage.delete_folder(catalog.folder(ticker))
        yield f"Removed {ticker} ({catalog.origin}), since none of its lists could be read."
        return
    if history and lists.key(history[-1]) in lost:
        log.append(readable[-1], log.last())
        yield f"{ticker} is back at {readable[-1]}, the newest version that can be read."
    if not store.storage.remote:
        for key in lost:
            store.storage.delete(key)
        yield f"Removed {len(lost):,} of {ticker}'s lists ({catalog.origin}), which could not be read."


def upgrade(store: Store) -> int:
    """Raise the format, and store long lists in parts. Returns how many. It is safe to stop at any time."""
    rewritten = 0
    with store.blobs.writing():
        store.format.upgrade()
        for catalog in map(store.catalog, origins(store.storage)):
            for ticker in catalog.tickers():
                check_history(catalog, ticker)
                lists, log, previous = catalog.lists(ticker), catalog.log(ticker), None
                receipts = log.receipts()
                for number, current in log.entries().items():
                    if current and number not in receipts:
                        log.confirm(number, current)
                for version in catalog.versions(ticker):
                    whole = None if lists.part_keys(version) else lists.inventory(version)
                    if whole and len(whole.files) > MAX_WHOLE_FILES:
                        lists.save(whole, like=previous)
                        rewritten += 1
                    previous = version
    return rewritten
