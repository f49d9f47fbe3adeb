"""The index of some files' passages: building it, and packing it into one checked file."""

import io
import json
import shutil
import tempfile
import weakref
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, Self

import tantivy

from kit.analysis.retrieval.filing import filings_of
from kit.analysis.retrieval.names import Name, names_in
from kit.analysis.retrieval.passages import PassageSpan, cut
from kit.analysis.retrieval.weights import weights
from kit.analysis.retrieval.words import ANALYZER, prepared
from kit.errors import IntegrityError, NotFoundError, UnreadableError
from kit.progress import progress_bar
from kit.store.descriptions import Description
from kit.store.file import File
from kit.store.texts import Texts

# Raise this whenever the same text would give other passages, terms or descriptions.
FORMAT = 4
WRITER_BYTES = 128_000_000
_CONTENTS = "contents.json"

_builder = tantivy.SchemaBuilder()
_builder.add_text_field("text", tokenizer_name="words")
_builder.add_text_field("topic", tokenizer_name="raw", index_option="basic")
_builder.add_unsigned_field("number", fast=True)
SCHEMA = _builder.build()


class Index:
    """Passages are numbered in path order, then in reading order. Their text stays in the store."""

    def __init__(self, folder: Path) -> None:
        contents = json.loads((folder / _CONTENTS).read_bytes())
        index = tantivy.Index.open(str(folder))
        index.config_reader("manual")
        self.searcher = index.searcher()
        self.paths: list[str] = contents["paths"]
        self.skipped: dict[str, str] = contents["skipped"]
        self.lasting: bool = contents["lasting"]
        """False if a file failed in a way that can be repaired, so that this index must not be reused."""
        self.filings = filings_of([File(**entry) for entry in contents["filings"]])
        self.file_of: list[int] = contents["file_of"]
        self.spans = [PassageSpan(*row) for row in contents["spans"]]
        self.statements: dict[str, dict[int, list[int]]] = {}
        for number, span in enumerate(self.spans):
            if span.statement:
                by_file = self.statements.setdefault(span.statement, {})
                by_file.setdefault(self.file_of[number], []).append(number)
        self.names = [tuple(name) for name in contents["names"]]
        self.last_year = max((filing.year or 0 for filing in self.filings), default=0)
        self.weights = lru_cache(64)(partial(weights, self.filings))
        # Windows cannot remove mapped files until the index is dropped.
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)

    @classmethod
    def build(cls, texts: Texts, files: Sequence[File]) -> tuple[Self, bytes]:
        """The index, and an archive of it for `unpack`."""
        archive = io.BytesIO()
        with _private_folder() as folder:
            _write(texts, files, folder)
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


def _write(texts: Texts, files: Sequence[File], folder: Path) -> None:
    index = tantivy.Index(SCHEMA, str(folder))
    index.register_tokenizer("words", ANALYZER)
    # One thread, so that the same files give the same index.
    writer = index.writer(WRITER_BYTES, 1)
    contents: dict[str, Any] = {
        "paths": [],
        "filings": [],
        "file_of": [],
        "spans": [],
        "skipped": {},
        "lasting": True,
    }
    names: set[Name] = set()
    with progress_bar("Indexing", total=len(files), unit="file") as bar:
        for file in files:
            bar.update()
            try:
                content = texts.in_memory(file) or texts.from_disk(file)
            except (UnreadableError, NotFoundError, IntegrityError) as error:
                contents["skipped"][file.path] = str(error)
                contents["lasting"] &= isinstance(error, UnreadableError)
                continue
            if content.unread_reason:
                contents["skipped"][file.path] = content.unread_reason
            for span in cut(content):
                document = tantivy.Document()
                document.add_text("text", prepared(content.text[span.start : span.end]))
                document.add_text("topic", span.topic)
                document.add_unsigned("number", len(contents["spans"]))
                writer.add_document(document)
                contents["spans"].append(span)
                contents["file_of"].append(len(contents["paths"]))
            names |= names_in(content)
            contents["paths"].append(file.path)
            # From the document alone. A server's list is outside the version, so it must not sway a ranking.
            bare = File(path=file.path, size=file.size, sha256=file.sha256)
            contents["filings"].append(Description.of(content).applied_to(bare).to_json())
    contents["names"] = sorted(names, key=lambda name: (-len(name), name))
    writer.commit()
    writer.wait_merging_threads()
    (folder / _CONTENTS).write_bytes(json.dumps(contents).encode())
