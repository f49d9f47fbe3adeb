"""The tagged numbers of each file, cached on disk and in memory. Both caches can be thrown away."""

import json
from collections import defaultdict
from collections.abc import Container
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from kit.documents import EXTRACTOR_VERSION
from kit.documents.encoding import decode_source
from kit.documents.xbrl import Context, Tagged, TaggedNumber, Unread, read_tagged
from kit.store.cache import Cache
from kit.store.file import File
from kit.store.store import Store
from kit.store.texts import text_key

# Raise this whenever the same bytes would give other facts.
READER_VERSION = 3
FILES_IN_MEMORY = 400


class Packed(NamedTuple):
    """Each concept's numbers stay as JSON until asked for, since most questions are about one concept."""

    contexts: list[Context]
    by_concept: dict[str, str]
    unread: list[Unread]
    hidden: list[tuple[int, int]]
    """The source bytes of each number that the page does not show."""

    def numbers(self, concepts: Container[str]) -> list[TaggedNumber]:
        """In source order."""
        packs = (pack for name, pack in self.by_concept.items() if name in concepts)
        return [TaggedNumber._make(fields) for _, fields in sorted(json.loads(f"[{','.join(packs)}]"))]


def tagged_in(store: Store, file: File) -> Packed:
    """Raises as `Texts.get` does."""
    key = text_key(file)
    path = store.cache.joinpath(f"facts-{EXTRACTOR_VERSION}.{READER_VERSION}", key[:2], key)
    with suppress(ValueError, TypeError):
        return _load(store.disposable, path)
    text = store.texts.get(file)
    tagged = Tagged([], [], [])
    if text.kind in ("html", "xml"):
        tagged = read_tagged(decode_source(store.blobs.read(file)).characters, text)
    entries = defaultdict(list)
    for position, number in enumerate(tagged.numbers):
        entries[number.concept].append((position, number))
    by_concept = {name: json.dumps(rows)[1:-1] for name, rows in entries.items()}
    hidden = [(n.first_byte, n.last_byte) for n in tagged.numbers if n.start == n.end]
    packed = Packed(tagged.contexts, by_concept, tagged.unread, hidden)
    store.disposable.write(path, json.dumps(packed).encode())
    return packed


@lru_cache(FILES_IN_MEMORY)
def _load(cache: Cache, path: Path) -> Packed:
    """A miss raises, so that it is not remembered."""
    contexts, by_concept, unread, hidden = json.loads(cache.read(path) or b"")
    return Packed(
        [Context(start, end, tuple(map(tuple, dimensions))) for start, end, dimensions in contexts],
        dict(by_concept),
        list(map(Unread._make, unread)),
        [(first, last) for first, last in hidden],
    )
