"""Copying a ticker between stores. Versions stay as they are, and the destination loses nothing."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial
from itertools import groupby, pairwise
from typing import Literal

from kit.errors import DamagedCatalogError, IntegrityError, NotFoundError
from kit.store.catalog import Catalog
from kit.store.file import File
from kit.store.inventory import Inventory
from kit.store.names import folders_above
from kit.store.repair import check_history, mend_history
from kit.store.storage import overlapped
from kit.store.store import Store

State = Literal["sound", "damaged", "absent"]


@dataclass
class Copied:
    ticker: str
    version: str | None = None
    """The destination's current version afterwards."""
    versions: int = 0
    files: int = 0
    size: int = 0
    """These three count what the destination lacked."""
    repaired: int = 0
    """The files, lists and history entries that were damaged in the destination."""
    conflicts: list[str] = field(default_factory=list)
    """Paths that both sides changed. The destination's bytes stay current."""
    problem: str | None = None


def copy_ticker(source: Store, destination: Store, ticker: str) -> Copied:
    """Blobs go first, then lists, then history, so a copy that is cut short can simply be run again."""
    copied, theirs, ours = Copied(ticker), source.catalog(), destination.catalog()
    # Read before the versions, so that it names none that a writer adds meanwhile.
    history = theirs.history(ticker)
    with destination.blobs.writing():
        try:
            check_history(theirs, ticker)
            if ours.log(ticker).is_lost():
                copied.repaired += mend_history(destination, ours, ticker, history)
            _bring_versions(source, destination, copied)
            copied.repaired += mend_history(destination, ours, ticker, history)
            copied.conflicts = _join_histories(theirs, ours, ticker, history)
            check_history(ours, ticker)
        except (IntegrityError, NotFoundError, DamagedCatalogError) as error:
            copied.problem = str(error)
    copied.version = next(reversed(ours.history(ticker)), None)
    return copied


def _bring_versions(source: Store, destination: Store, copied: Copied) -> None:
    theirs, ours = source.catalog().lists(copied.ticker), destination.catalog().lists(copied.ticker)
    remote = source.storage.remote or destination.storage.remote
    copied.repaired += ours.restore_parts_from(theirs)
    seen: set[str] = set()
    previous = None
    for version in source.catalog().versions(copied.ticker):
        if (inventory := theirs.inventory(version)) is None:
            continue
        files = list({f.sha256: f for f in inventory.files if f.sha256 not in seen}.values())
        seen.update(file.sha256 for file in files)
        states = overlapped(partial(_bring_file, source, destination), files, remote=remote)
        for file, state in zip(files, states, strict=True):
            copied.repaired += state == "damaged"
            if state != "sound":
                copied.files += 1
                copied.size += file.size
        try:
            state = "sound" if ours.inventory(version) else "absent"
        except DamagedCatalogError:
            state = "damaged"
            copied.repaired += 1
        if state != "sound":
            destination.catalog().save(inventory, like=previous, lists=ours)
            copied.versions += 1
        previous = version


def _bring_file(source: Store, destination: Store, file: File) -> State:
    """Returns how the destination's copy was before."""
    state: State
    try:
        destination.blobs.verify_original(file)
        return "sound"
    except NotFoundError:
        state = "absent"
    except IntegrityError:
        state = "damaged"
    try:
        destination.blobs.put(source.blobs.chunks(file), expected=file)
    except IntegrityError:
        # This names the real fault.
        source.blobs.verify(file)
        raise
    return state


def _join_histories(theirs: Catalog, ours: Catalog, ticker: str, history: list[str]) -> list[str]:
    """Returns the paths in conflict. A version that was removed still shows which side is behind."""
    while history:
        own, stored = ours.history(ticker), set(ours.versions(ticker))
        unseen = iter(history)
        if all(version in unseen for version, _ in groupby(own)):
            ahead = list(unseen)
        elif history[-1] in own:
            break
        elif own[-1] in history:
            ahead = history[len(history) - history[::-1].index(own[-1]) :]
        else:
            return _merge(theirs, ours, ticker, history, own)
        path = [next(reversed(own), None), *(version for version in ahead if version in stored)]
        steps = pairwise(version for version, _ in groupby(path))
        # A writer who gets in between makes a step fail, and the histories are compared afresh.
        if all(ours.advance(ticker, before, str(version)) for before, version in steps):
            break
    return []


def _merge(theirs: Catalog, ours: Catalog, ticker: str, history: list[str], own: list[str]) -> list[str]:
    """Both sides moved on, so the current version becomes their union."""
    incoming, present = theirs.inventory(ticker, history[-1]), ours.inventory(ticker, own[-1])
    # The destination has the source's lists by now.
    they_had = _ever_listed(ours, ticker, history) | _removed_ancestor(present, incoming, history)
    we_had = _ever_listed(ours, ticker, own) | _removed_ancestor(incoming, present, own)
    conflicts: list[str] = []

    def revise(files: dict[str, File]) -> Iterable[File]:
        conflicts.clear()
        folders = folders_above(*files)
        for file in incoming.files:
            held = files.get(file.path)
            if held and (held.sha256 == file.sha256 or (file.path, file.sha256) in we_had):
                continue
            if held is None:
                clashes = file.path in folders or not files.keys().isdisjoint(folders_above(file.path))
            else:
                clashes = (held.path, held.sha256) not in they_had
            if clashes:
                conflicts.append(file.path)
            else:
                files[file.path] = file
        return files.values()

    ours.publish(ticker, revise)
    return conflicts


def _ever_listed(catalog: Catalog, ticker: str, versions: Iterable[str]) -> set[tuple[str, str]]:
    stored = filter(None, map(catalog.lists(ticker).inventory, set(versions)))
    return {(file.path, file.sha256) for inventory in stored for file in inventory.files}


def _removed_ancestor(one: Inventory, other: Inventory, others_history: list[str]) -> set[tuple[str, str]]:
    """If `one` has only gained files since the sides parted, the rest make a version that both once had."""
    shared = [file for file in one.files if file.path in other.by_path]
    known = Inventory.versioned_by_content(one.ticker, shared).version in others_history
    return {(file.path, file.sha256) for file in shared} if known else set()
