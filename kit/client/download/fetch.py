"""Making sure that the store has the bytes that a helper needs."""

from __future__ import annotations

import gc
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from kit import settings
from kit.client.transport.loop import gather
from kit.display import byte_size
from kit.errors import NotAllowedError
from kit.progress import progress_bar
from kit.store.file import File
from kit.store.inventory import Inventory

if TYPE_CHECKING:
    from kit.client.client import Client

UNASKED_BYTES = 500_000_000
OBJECTS_BETWEEN_COLLECTIONS = 50_000


def connections() -> int:
    """How many transfers run at once."""
    return settings.whole_number("KIT_CONNECTIONS", 100)


@contextmanager
def fewer_collections() -> Iterator[None]:
    """Transfers in flight keep setting off full garbage collections, which find little and cost much."""
    usual = gc.get_threshold()
    if raised := 0 < usual[0] < OBJECTS_BETWEEN_COLLECTIONS:
        gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    try:
        yield
    finally:
        if raised:
            gc.set_threshold(*usual)


async def fetch(client: Client, inventory: Inventory, files: Sequence[File], *, asked: bool = False) -> None:
    """Make sure that the store has `files`. `asked` means that the user named them, whatever their size."""
    if client.in_process:
        return
    blobs = client.store.blobs
    missing = list({file.sha256: file for file in files if not blobs.has(file)}.values())
    if not missing:
        return
    size = sum(file.size for file in missing)
    if not asked and size > UNASKED_BYTES:
        raise NotAllowedError(
            f"This needs {byte_size(size)} of {inventory.ticker}'s files from the server. "
            f"Narrow it with prefix=, or fetch them first with `kit download {inventory.ticker}`."
        )
    engine = client.evidence.engine
    links = engine.links(inventory.ticker, inventory.version)
    links.paths = inventory.paths
    bar = progress_bar(f"Fetching {inventory.ticker}", total=size, unit="B")
    with bar, blobs.writing() as scratch_dir, fewer_collections():

        async def bring(file: File) -> None:
            if not blobs.has(file):
                await engine.bring(links, file, scratch_dir, bar.update)

        await gather(*map(bring, missing), limit=connections())
