"""Checking every history, list and cache in the store, and every file that a list names."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from kit.errors import KitError, NotFoundError
from kit.progress import progress_bar
from kit.store.catalog import origins
from kit.store.file import File
from kit.store.inventory import Inventory
from kit.store.names import LOCAL
from kit.store.repair import check_history
from kit.store.store import Store
from kit.workers.sharing import side_by_side

FILES_AT_ONCE = 4


@dataclass
class Integrity:
    versions: int = 0
    verified: int = 0
    size: int = 0
    not_downloaded: int = 0
    """Files of other servers' snapshots that were never fetched, which is no fault."""
    problems: list[str] = field(default_factory=list)
    damaged_caches: list[Path] = field(default_factory=list)


def check_store(store: Store) -> Integrity:
    found = Integrity(damaged_caches=store.disposable.damaged())
    listed: dict[str, tuple[str, Inventory, File]] = {}
    for origin, inventory in _inventories(store, found):
        found.versions += 1
        for file in inventory.files:
            # A local listing wins, since it alone promises that the bytes are here.
            if origin == LOCAL or file.sha256 not in listed:
                listed[file.sha256] = origin, inventory, file

    def failure(file: File) -> KitError | None:
        try:
            store.blobs.verify_original(file)
        except KitError as error:
            return error
        return None

    files = [file for _, _, file in listed.values()]
    with (
        side_by_side(failure, files, share=False, threads=FILES_AT_ONCE) as failures,
        progress_bar("Checking the store", total=len(files), unit="file") as bar,
    ):
        for (origin, inventory, file), error in zip(listed.values(), failures, strict=True):
            bar.update()
            if error is None:
                found.verified += 1
                found.size += file.size
            elif isinstance(error, NotFoundError) and origin != LOCAL:
                found.not_downloaded += 1
            else:
                found.problems.append(f"{inventory} ({origin}): {error}")
    return found


def _inventories(store: Store, found: Integrity) -> Iterator[tuple[str, Inventory]]:
    @contextmanager
    def noting_damage() -> Iterator[None]:
        try:
            yield
        except KitError as error:
            if str(error) not in found.problems:
                found.problems.append(str(error))

    known = [LOCAL]
    with noting_damage():
        known = origins(store.storage)
    for catalog in map(store.catalog, known):
        for ticker in catalog.ticker_folders():
            with noting_damage():
                check_history(catalog, ticker)
            lists = catalog.lists(ticker)
            for key in lists.stored_keys():
                with noting_damage():
                    if inventory := lists.load(key):
                        yield catalog.origin, inventory
