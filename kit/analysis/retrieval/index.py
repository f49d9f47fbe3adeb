"""The index of some files' passages: building it, and packing it into one checked file."""

import io
import json
import shutil
import tempfile
import weakref
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, Self

import tantivy

from kit.analysis.retrieval.filing import filings_of
from kit.analysis.retrieval.names import Name, names_in
from kit.analysis.retrieval.passages import PassageSpan, cut
from kit.analysis.retrieval.weights import weights
from kit.analysis.stems import ANALYZER, prepared
from kit.documents import Text
from kit.errors import IntegrityError, KitError, NotFoundError, UnreadableError
from kit.progress import progress_bar
from kit.store.descriptions import Description
from kit.store.extracting import effort
from kit.store.file import File
from kit.store.store import Store
from kit.workers.sharing import compute, is_worth_sharing, side_by_side

# Raise this whenever the same text would give other passages, terms or descriptions.
FORMAT = 6
WRITER_BYTES = 128_000_000
_CONTENTS = "contents.json"
_LISTING = "files.json"

_builder = tantivy.SchemaBuilder()
_builder.add_text_field("text", tokenizer_name="words")
_builder.add_text_field("topic", tokenizer_name="raw", index_option="basic")
_builder.add_unsigned_field("number", indexed=True, fast=True)
SCHEMA = _builder.build()

# A file's passages, each with the words to index, and the rest of its entry.
_Passages = tuple[list[tuple[PassageSpan, str]], dict[str, Any]]


class Index:
    """Passages are numbered in path order, then in reading order. Their text stays in the store."""

    def __init__(self, folder: Path) -> None:
        contents = json.loads((folder / _CONTENTS).read_bytes())
        index = tantivy.Index.open(str(folder))
        index.config_reader("manual")
        self.searcher = index.searcher()
        # The engine's short cuts assume one segment's average length, and a count turns them off.
        self.must_count = self.searcher.num_segments > 1
        self.lasting: bool = contents["lasting"]
        """False if a file failed in a way that can be repaired, so that this index must not be reused."""
        entries = sorted(contents["files"], key=lambda entry: entry["path"])
        self.skipped: dict[str, str] = {entry["path"]: entry["gap"] for entry in entries if entry["gap"]}
        read = [entry for entry in entries if entry["filing"]]
        self.paths: list[str] = [entry["path"] for entry in read]
        self.filings = filings_of([File(**entry["filing"]) for entry in read])
        self.file_of = [number for number, entry in enumerate(read) for _ in entry["spans"]]
        self.spans = [PassageSpan(*row) for entry in read for row in entry["spans"]]
        # The engine has the passages in the order in which their files were added.
        self._stored_as = [entry["first"] + at for entry in read for at in range(len(entry["spans"]))]
        self.number_of = sorted(range(len(self.spans)), key=self._stored_as.__getitem__)
        self.statements: dict[str, dict[int, list[int]]] = {}
        for number, span in enumerate(self.spans):
            if span.statement:
                by_file = self.statements.setdefault(span.statement, {})
                by_file.setdefault(self.file_of[number], []).append(number)
        names = {tuple(name) for entry in read for name in entry["names"]}
        self.names: list[Name] = sorted(names, key=lambda name: (-len(name), name))
        self.last_year = max((filing.year or 0 for filing in self.filings), default=0)
        self.weights = lru_cache(64)(partial(weights, self.filings))
        # Windows cannot remove mapped files until the index is dropped.
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)

    def only(self, numbers: Iterable[int]) -> tantivy.Query:
        """A query that matches these passages, and adds nothing to a score."""
        stored = [self._stored_as[number] for number in numbers]
        return tantivy.Query.const_score_query(tantivy.Query.term_set_query(SCHEMA, "number", stored), 0.0)

    @classmethod
    def build(cls, store: Store, files: Sequence[File], base: bytes | None = None) -> tuple[Self, bytes]:
        """The index, and an archive of it for `unpack`. Files that the archive `base` has are not read."""
        archive = io.BytesIO()
        with _private_folder() as folder:
            if base:
                with zipfile.ZipFile(io.BytesIO(base)) as packed:
                    packed.extractall(folder)
            _write(store, files, folder)
            with zipfile.ZipFile(archive, "w") as packed:
                for part in folder.iterdir():
                    packed.write(part, part.name)
            return cls(folder), archive.getvalue()

    @classmethod
    def unpack(cls, archive: bytes) -> Self:
        """Unpacking gives this process a copy that no other can change under it."""
        with _private_folder() as folder, zipfile.ZipFile(io.BytesIO(archive)) as packed:
            packed.extractall(folder)
            return cls(folder)


@contextmanager
def _private_folder() -> Iterator[Path]:
    """An open index keeps its files mapped, so it outlives the folder."""
    with tempfile.TemporaryDirectory(prefix="kit-index-", ignore_cleanup_errors=True) as folder:
        yield Path(folder)


def files_in(archive: Path) -> set[tuple[str, str]]:
    """The path and hash of each file that an archive covers. Empty if it cannot be read."""
    with suppress(OSError, ValueError, KeyError, zipfile.BadZipFile), zipfile.ZipFile(archive) as packed:
        return {(path, sha256) for path, sha256 in json.loads(packed.read(_LISTING))}
    return set()


def _write(store: Store, files: Sequence[File], folder: Path) -> None:
    """Add the files that the index in `folder` lacks, or start one."""
    entries = json.loads((folder / _CONTENTS).read_bytes())["files"] if (folder / _CONTENTS).exists() else []
    held = {entry["path"] for entry in entries}
    new = [file for file in files if file.path not in held]
    store.texts.prefetch(new)
    index = tantivy.Index(SCHEMA, str(folder))
    index.register_tokenizer("words", ANALYZER)
    # One thread, so that the same files give the same index.
    writer = index.writer(WRITER_BYTES, 1)
    lasting, stored = True, sum(len(entry["spans"]) for entry in entries)
    with (
        progress_bar("Indexing", total=len(new), unit="file") as bar,
        side_by_side(partial(_read, store), new, share=is_worth_sharing(list(map(effort, new)))) as read,
    ):
        for file, found in zip(new, read, strict=True):
            bar.update()
            entry: dict[str, Any] = {"path": file.path, "first": stored, "spans": [], "filing": None}
            entries.append(entry)
            if isinstance(found, KitError):
                entry["gap"] = str(found)
                lasting &= isinstance(found, UnreadableError)
                continue
            passages, details = found
            for span, words in passages:
                document = tantivy.Document()
                document.add_text("text", words)
                document.add_text("topic", span.topic)
                document.add_unsigned("number", stored)
                writer.add_document(document)
                entry["spans"].append(span)
                stored += 1
            entry |= details
    writer.commit()
    writer.wait_merging_threads()
    (folder / _CONTENTS).write_bytes(json.dumps({"files": entries, "lasting": lasting}).encode())
    (folder / _LISTING).write_bytes(json.dumps([(file.path, file.sha256) for file in files]).encode())


def _read(store: Store, file: File) -> _Passages | KitError:
    try:
        content = store.texts.peek(file)
        # The engine's statistics go on counting what is deleted, so a file that goes needs a new index.
        # With this cache, the other files are not cut again for it.
        rows, names = store.cached_json(
            file, "passages", FORMAT, lambda: compute(_spans_and_names, content, size=file.size)
        )
    except (UnreadableError, NotFoundError, IntegrityError) as error:
        return error
    # From the document alone. A server's list is outside the version, so it must not sway a ranking.
    bare = File(path=file.path, size=file.size, sha256=file.sha256)
    filing = Description.of(content).applied_to(bare).to_json()
    passages = [
        (span, prepared(content.text[span.start : span.end])) for span in map(PassageSpan._make, rows)
    ]
    return passages, {"filing": filing, "gap": content.unread_reason, "names": names}


def _spans_and_names(content: Text) -> tuple[list[PassageSpan], list[Name]]:
    return list(cut(content)), sorted(names_in(content))
