"""Copying a ticker between stores. Versions stay as they are, and the destination loses nothing."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from kit.errors import IntegrityError, NotFoundError
from kit.store.catalog import Catalog
from kit.store.file import File
from kit.store.names import folders_above
from kit.store.storage import overlapped
from kit.store.store import Store


@dataclass
class Copied:
    ticker: str
    version: str | None = None
    """The destination's current version afterwards."""
    versions: int = 0
    files: int = 0
    size: int = 0
    """These three count what the destination lacked."""
    conflicts: list[str] = field(default_factory=list)
    """Paths that both sides changed. The destination's bytes stay current."""
    problem: str | None = None


def copy_ticker(source: Store, destination: Store, ticker: str) -> Copied:
    """Blobs go first, then lists, then history, so a copy that is cut short can simply be run again."""
    copied, theirs, ours = Copied(ticker), source.catalog(), destination.catalog()
    # Read before the versions, so that it names none that a writer adds meanwhile.
    history = theirs.history(ticker)
    versions = theirs.versions(ticker)
    remote = source.storage.remote or destination.storage.remote
    seen: set[str] = set()

    def bring(file: File) -> bool:
        if destination.blobs.has(file):
            return False
        try:
            destination.blobs.put(source.blobs.chunks(file), expected=file)
        except IntegrityError:
            # This drops a damaged local copy of a sound object, and otherwise names the real fault.
            source.blobs.verify(file)
            destination.blobs.put(source.blobs.chunks(file), expected=file)
        return True

    with destination.blobs.writing():
        try:
            for version in versions:
                inventory = theirs.inventory(ticker, version)
                files = list({f.sha256: f for f in inventory.files if f.sha256 not in seen}.values())
                seen.update(file.sha256 for file in files)
                for file, brought in zip(files, overlapped(bring, files, remote=remote), strict=True):
                    if brought:
                        copied.files += 1
                        copied.size += file.size
                if ours.find(ticker, version) is None:
                    ours.remember(inventory, current=False)
                    copied.versions += 1
        except (IntegrityError, NotFoundError) as error:
            copied.problem = str(error)
        else:
            copied.conflicts = _join_histories(theirs, ours, ticker, _stored(history, versions))
    copied.version = ours.current(ticker)
    return copied


def _stored(history: Sequence[str], versions: Iterable[str]) -> list[str]:
    kept = set(versions)
    return [version for version, _ in groupby(version for version in history if version in kept)]


def _join_histories(theirs: Catalog, ours: Catalog, ticker: str, history: list[str]) -> list[str]:
    """Returns the paths in conflict."""
    while history:
        own = _stored(ours.history(ticker), ours.versions(ticker))
        if own == history[: len(own)]:
            ahead = history[len(own) :]
        elif history[-1] in own:
            break
        elif own[-1] in history:
            ahead = history[len(history) - history[::-1].index(own[-1]) :]
        else:
            return _merge(theirs, ours, ticker, history, own)
        steps = zip([own[-1] if own else None, *ahead], ahead, strict=False)
        # A writer who gets in between makes a step fail, and the histories are compared afresh.
        if all(ours.advance(ticker, before, version) for before, version in steps):
            break
    return []


def _merge(theirs: Catalog, ours: Catalog, ticker: str, history: list[str], own: list[str]) -> list[str]:
    """Both sides moved on, so the current version becomes their union."""
    they_had, we_had = _ever_listed(theirs, ticker, history), _ever_listed(ours, ticker, own)
    conflicts: list[str] = []

    def revise(files: dict[str, File]) -> Iterable[File]:
        conflicts.clear()
        folders = folders_above(*files)
        for file in theirs.inventory(ticker, history[-1]).files:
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
    return {(f.path, f.sha256) for version in set(versions) for f in catalog.inventory(ticker, version).files}
