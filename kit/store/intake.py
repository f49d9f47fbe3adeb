"""Adding the user's own files and folders to a ticker's evidence."""

import glob
import os
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from kit.display import Rows, count, dtypes
from kit.errors import ConflictError, InputError, NotFoundError, nearest
from kit.progress import progress_bar
from kit.stopping import stop_if_abandoned
from kit.store.extracting import effort_of
from kit.store.file import File
from kit.store.names import check_path, clean_ticker, folders_above, is_safe_path
from kit.store.storage import REQUESTS_AT_ONCE
from kit.store.store import Store
from kit.workers.sharing import is_worth_sharing, side_by_side

CHUNK_BYTES = 1 << 20
# Larger data files are read by the first search instead, so that adding one takes little memory.
EAGER_TEXT_BYTES = 32_000_000
FILING_SUFFIXES = (".htm", ".html", ".xhtml", ".pdf")
SYSTEM_FILES = {"thumbs.db", "desktop.ini", "__macosx", "icon\r"}


@dataclass(frozen=True)
class AddedFile:
    path: str
    status: str
    """added, replaced, unchanged or skipped"""
    reason: str | None = None


class Added(Rows[AddedFile]):
    """What became of each file. `version` is now current, and `changed` says whether it is new."""

    columns = dtypes("path status reason")

    def __init__(self, ticker: str, version: str, outcomes: Sequence[AddedFile]) -> None:
        super().__init__(sorted(outcomes, key=lambda outcome: outcome.status != "skipped"))
        self.ticker = ticker
        self.version = version
        self._stored = sum(outcome.status in ("added", "replaced") for outcome in outcomes)
        self.changed = self._stored > 0

    def _title(self) -> str:
        outcome = f"{count(self._stored, 'file')} stored" if self.changed else "nothing changed"
        return f"{self.ticker} at {self.version}: {outcome}"

    def _cells(self, rows: Sequence[AddedFile]) -> list[dict[str, object]]:
        return [
            {"path": row.path, "status": ": ".join(filter(None, [row.status, row.reason]))} for row in rows
        ]

    def to_json(self) -> Any:
        return {
            "ticker": self.ticker,
            "version": self.version,
            "changed": self.changed,
            "files": [asdict(row) for row in self if row.status != "skipped"],
            "skipped": [asdict(row) for row in self if row.status == "skipped"],
        }


def add(
    store: Store,
    ticker: str,
    sources: Sequence[str | os.PathLike[str]],
    *,
    prefix: str | None = None,
    replace: bool = False,
) -> Added:
    """Publish one new version with all of `sources`, or none."""
    ticker = clean_ticker(ticker)
    found, skipped = files_to_add(sources, prefix, avoid=store.home)
    incoming: dict[str, File] = {}

    def keep(entry: tuple[str, Path]) -> File:
        return store_file(store, entry[0], read_chunks(entry[1]))

    share = is_worth_sharing([effort_of(path, _size_of(source)) for path, source in found])
    threads = REQUESTS_AT_ONCE if store.storage.remote else 0
    with store.blobs.writing():
        with (
            progress_bar(f"Adding to {ticker}", total=len(found), unit="file") as bar,
            side_by_side(keep, found, share=share, threads=threads) as kept,
        ):
            for file in kept:
                take_in(incoming, file)
                bar.update()
        version, outcomes = publish(store, ticker, incoming, replace=replace)
    return Added(ticker, version, outcomes + skipped)


def files_to_add(
    sources: Sequence[str | os.PathLike[str]], prefix: str | None, *, avoid: Path
) -> tuple[list[tuple[str, Path]], list[AddedFile]]:
    """`find_files`, in the snapshot's folder `prefix`. Finding none is an error."""
    found, skipped = find_files(sources, avoid=avoid)
    if not found:
        left_out = "".join(f" Skipped {outcome.path}: {outcome.reason}." for outcome in skipped[:5])
        raise InputError(f"There are no files to add.{left_out} Name a file, or a folder that has some.")
    folder = "".join(f"{name}/" for name in re.split(r"[/\\]", prefix or "") if name not in ("", "."))
    return [(listed_path(folder + path), source) for path, source in found], skipped


def take_in(incoming: dict[str, File], file: File) -> None:
    if incoming.setdefault(file.path, file).sha256 != file.sha256:
        raise InputError(
            f"Two different files would both become {file.path}. Add their parent folder instead."
        )


def publish(
    store: Store, ticker: str, incoming: dict[str, File], *, replace: bool
) -> tuple[str, list[AddedFile]]:
    """List stored files in a new version. Returns that, and what became of each."""
    outcomes: list[AddedFile] = []

    def revise(files: dict[str, File]) -> list[File]:
        outcomes[:] = merge(ticker, files, incoming, replace=replace)
        return list(files.values())

    return store.catalog().publish(ticker, revise).version, outcomes


def merge(
    ticker: str, files: dict[str, File], incoming: dict[str, File], *, replace: bool
) -> list[AddedFile]:
    """Put `incoming` among `files`, unless they conflict."""
    outcomes = [AddedFile(path, _status(files.get(path), file)) for path, file in incoming.items()]
    if not replace and (clashes := [row.path for row in outcomes if row.status == "replaced"]):
        raise ConflictError(
            f"{ticker} already has different bytes at {', '.join(clashes[:5])}. Nothing was added. "
            "Use --replace (replace=True) to supersede them; older versions keep the old bytes."
        )
    files.update((row.path, incoming[row.path]) for row in outcomes if row.status != "unchanged")
    _refuse_file_as_folder(files)
    return outcomes


def listed_path(path: str) -> str:
    return check_path(unicodedata.normalize("NFC", path))


def store_file(store: Store, path: str, chunks: Iterator[bytes], **known: Any) -> File:
    """Store bytes, ready to publish at `path`. What is not `known` about them is read from the document."""
    path = listed_path(path)
    sha256, size = store.blobs.put(chunks)
    return described(store, File(path=path, size=size, sha256=sha256, **known))


def described(store: Store, file: File) -> File:
    if file.size <= EAGER_TEXT_BYTES or file.path.lower().endswith(FILING_SUFFIXES):
        return store.texts.described(file)
    return file


def find_files(
    sources: Sequence[str | os.PathLike[str]], *, avoid: Path
) -> tuple[list[tuple[str, Path]], list[AddedFile]]:
    """Each file with its path inside the snapshot, and what was left out."""
    found: list[tuple[str, Path]] = []
    skipped: list[AddedFile] = []
    avoid = avoid.resolve()

    def visit(source: Path, path: str, root: Path) -> None:
        if reason := _reason_to_skip(source, root, avoid):
            skipped.append(AddedFile(path or source.name, "skipped", reason))
        elif path and not is_safe_path(path):
            skipped.append(AddedFile(ascii(path)[1:-1], "skipped", "a name that cannot be stored; rename it"))
        elif source.is_dir():
            for child in sorted(source.iterdir()):
                visit(child, f"{path}/{child.name}".lstrip("/"), root)
        else:
            found.append((path or source.name, source))

    try:
        for source in (match for pattern in sources for match in _expand(pattern)):
            visit(source, "", source)
    except OSError as error:
        raise InputError(f"Could not read {error.filename}: {error.strerror}. Nothing was added.") from error
    return found, skipped


def _expand(pattern: str | os.PathLike[str]) -> list[Path]:
    """Magics and Windows shells leave `~` and `*` as typed."""
    path = Path(pattern).expanduser()
    if not os.fspath(pattern):
        raise InputError("One of the paths to add is empty. Name a file or a folder.")
    if path.exists():
        return [path]
    if matches := sorted(glob.glob(str(path))):  # noqa: PTH207
        return [Path(match) for match in matches]
    beside = [child.name for child in path.parent.iterdir()] if path.parent.is_dir() else []
    raise NotFoundError(f"There is no file or folder {path}. {nearest(path.name, beside) if beside else ''}")


def _reason_to_skip(source: Path, root: Path, avoid: Path) -> str | None:
    name = source.name
    if (name.startswith((".", "~$")) and name != "..") or name.lower() in SYSTEM_FILES:
        return "hidden"
    if source != root and source.is_symlink() and source.exists():
        target, inside = source.resolve(), root.resolve()
        if source.is_dir() or not target.is_relative_to(inside):
            return "a link; name its target to add it"
        if any(part.startswith(".") for part in target.relative_to(inside).parts):
            return "a link to a hidden file"
    if source.is_dir():
        return "the store itself" if source.resolve() == avoid else None
    return None if source.is_file() else "not a regular file"


def read_chunks(source: Path) -> Iterator[bytes]:
    try:
        with source.open("rb") as file:
            while chunk := file.read(CHUNK_BYTES):
                stop_if_abandoned()
                yield chunk
    except OSError as error:
        raise InputError(f"Could not read {source}: {error.strerror}. Nothing was added.") from error


def _size_of(source: Path) -> int:
    try:
        return source.stat().st_size
    except OSError:
        return 0  # Reading it says what is wrong.


def _status(old: File | None, new: File) -> str:
    if old is None:
        return "added"
    return "unchanged" if old.sha256 == new.sha256 else "replaced"


def _refuse_file_as_folder(files: dict[str, File]) -> None:
    if both := sorted(folders_above(*files) & files.keys()):
        raise ConflictError(f"{both[0]} would be both a file and a folder. Rename one, or use --path.")
