"""Judging the copy that a store already holds of a download."""

from typing import IO

from kit.errors import KitError, ServerError
from kit.sources.as_filed import ARCHIVE, is_viewer, may_be_injected, without_injection
from kit.sources.error_pages import HEAD_BYTES, why_no_revision, why_not_evidence
from kit.store.file import File
from kit.store.store import Store


def is_sound(store: Store, file: File) -> bool:
    """Whether it is the document itself. Earlier releases let viewers, walls and injected scripts in."""
    url = file.source_url or ""
    if is_viewer(url):
        return False
    try:
        data = store.blobs.read(file) if may_be_injected(url) else _head(store, file)
    except KitError:
        return False
    if may_be_injected(url) and without_injection(data) != data:
        return False
    return not why_not_evidence(file.path, data[:HEAD_BYTES], from_edgar=ARCHIVE in url)


def check_replacement(store: Store, old: File, body: IO[bytes]) -> None:
    """Raises if `body` would put something that is no revision of it in a good document's place."""
    head = body.read(HEAD_BYTES)
    body.seek(0)
    if is_sound(store, old) and (what := why_no_revision(_head(store, old), head)):
        raise ServerError(
            f"The server now sends {what}, so the earlier copy stays. Check the address in a browser. "
            "If the new one is right, save it and use `kit add --replace`."
        )


def _head(store: Store, file: File) -> bytes:
    return store.blobs.read_range(file, 0, min(file.size, HEAD_BYTES))
