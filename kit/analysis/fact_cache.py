"""The tagged numbers of each file, cached on disk and in memory. Both caches can be thrown away."""

import json
from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from kit.analysis.main_documents import possible_main_documents
from kit.documents import Text
from kit.documents.encoding import decode_source
from kit.documents.extraction import markup_of
from kit.documents.xbrl import Context, TaggedNumber, Unread, agree_on_namespaces, read_tagged
from kit.store.cache import Cache
from kit.store.extracting import effort
from kit.store.file import File
from kit.store.inventory import Inventory
from kit.store.store import Store
from kit.workers.sharing import compute, fill_caches

# Raise this whenever the same bytes would give other facts.
READER_VERSION = 4
FILES_IN_MEMORY = 400
FILES_UNPACKED = 24


class Packed(NamedTuple):
    """Each concept's numbers stay as JSON until asked for, since most questions are about one concept."""

    contexts: list[Context]
    by_concept: dict[str, str]
    unread: list[Unread]
    hidden: list[tuple[int, int]]
    """The source bytes of each number that the page does not show."""
    needs_definitions: bool

    def by_place(self) -> list[TaggedNumber]:
        """All of them, in the order of the text. The list is shared, so leave it as it is."""
        return _by_place(tuple(self.by_concept.values()))

    def numbers(self, concepts: Container[str]) -> list[TaggedNumber]:
        """In source order."""
        return _unpacked(pack for name, pack in self.by_concept.items() if name in concepts)


def _unpacked(packs: Iterable[str]) -> list[TaggedNumber]:
    return [TaggedNumber._make(fields) for _, fields in sorted(json.loads(f"[{','.join(packs)}]"))]


@lru_cache(FILES_UNPACKED)
def _by_place(packs: tuple[str, ...]) -> list[TaggedNumber]:
    return sorted(_unpacked(packs), key=lambda number: number.start)


def tagged_in(store: Store, inventory: Inventory, file: File) -> tuple[Packed, File | None]:
    """A file's numbers, and its filing's main document if they need one. Raises as `Texts.get` does."""
    alone = _tagged(store, file, None)
    for group in possible_main_documents(inventory, file) if alone.needs_definitions else ():
        present = [main for main in group if store.blobs.has(main)]
        tried = [(_tagged(store, file, main), main) for main in present]
        if fitting := [(packed, main) for packed, main in tried if not packed.needs_definitions]:
            return fitting[0] if len({main.sha256 for _, main in fitting}) == 1 else (alone, None)
    return alone, None


def prepare_facts(store: Store, files: Sequence[File]) -> None:
    """Before asking for the numbers of each of `files`."""
    unread = [file for file in files if not _path(store, file, None).exists()] if len(files) > 1 else []
    fill_caches("Reading facts", lambda file: _tagged(store, file, None), unread, effort)


def is_cached(store: Store, file: File) -> bool:
    try:
        return bool(_load(store.disposable, _path(store, file, None)))
    except (ValueError, TypeError):
        return False


def _path(store: Store, file: File, main: File | None) -> Path:
    return store.cache_path(file, "facts", READER_VERSION, f".{main.sha256}" if main else "")


def _tagged(store: Store, file: File, main: File | None) -> Packed:
    path = _path(store, file, main)
    with suppress(ValueError, TypeError):
        return _load(store.disposable, path)
    text = store.texts.get(file)
    packed = Packed([], {}, [], [], False)
    if text.kind in ("html", "xml"):
        sources = store.blobs.read(file), store.blobs.read(main) if main else b""
        packed = compute(_read, text, *sources, size=file.size)
    store.disposable.write(path, json.dumps(packed).encode())
    return packed


def _read(text: Text, data: bytes, main_data: bytes) -> Packed:
    source, main_source = markup_of(data, text), decode_source(main_data).characters
    tagged = read_tagged(source, text, main_source if agree_on_namespaces(source, main_source) else "")
    entries = defaultdict(list)
    for position, number in enumerate(tagged.numbers):
        entries[number.concept].append((position, number))
    by_concept = {name: json.dumps(rows)[1:-1] for name, rows in entries.items()}
    hidden = [(n.first_byte, n.last_byte) for n in tagged.numbers if n.start == n.end]
    return Packed(tagged.contexts, by_concept, tagged.unread, hidden, tagged.needs_definitions)


@lru_cache(FILES_IN_MEMORY)
def _load(cache: Cache, path: Path) -> Packed:
    """A miss raises, so that it is not remembered."""
    contexts, by_concept, unread, hidden, needs_definitions = json.loads(cache.read(path) or b"")
    return Packed(
        [Context(start, end, tuple(map(tuple, dimensions))) for start, end, dimensions in contexts],
        dict(by_concept),
        list(map(Unread._make, unread)),
        [(first, last) for first, last in hidden],
        needs_definitions,
    )
