"""The tagged numbers of each file, cached on disk and in memory. Both caches can be thrown away."""

import json
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from kit.documents import EXTRACTOR_VERSION
from kit.documents.encoding import decode_source
from kit.documents.xbrl import Context, Tagged, TaggedNumber, Unread, read_tagged
from kit.evidence.store import Store
from kit.evidence.texts import text_key
from kit.wire.evidence import File

# Raise this whenever the same bytes would give other facts.
READER_VERSION = 1


def tagged_in(store: Store, file: File) -> Tagged:
    """Raises as `Texts.get` does."""
    key = text_key(file)
    path = store.cache / f"facts-{EXTRACTOR_VERSION}.{READER_VERSION}" / key[:2] / key
    with suppress(OSError, ValueError, TypeError):
        return _load(path)
    text = store.texts.get(file)
    tagged = Tagged([], [], [])
    if text.kind in ("html", "xml"):
        tagged = read_tagged(decode_source(store.blobs.read(file)).characters, text)
    store.disposable.write(path, json.dumps(tagged).encode())
    return tagged


@lru_cache(128)
def _load(path: Path) -> Tagged:
    contexts, numbers, unread = json.loads(path.read_bytes())
    return Tagged(
        [Context(start, end, tuple(map(tuple, dimensions))) for start, end, dimensions in contexts],
        list(map(TaggedNumber._make, numbers)),
        list(map(Unread._make, unread)),
    )
