"""Where work on a snapshot gets its files."""

from collections.abc import Sequence
from typing import Protocol

from kit.analysis.filings.choosing import Choice, FileFilter
from kit.store.file import File
from kit.store.inventory import Inventory
from kit.store.store import Store


class FileSupplier(Protocol):
    """A server has its files in its store. A client brings them there."""

    store: Store

    async def chosen(self, inventory: Inventory, path: str | None, wanted: FileFilter) -> Choice:
        """The files under `path` that pass, with their kinds and periods."""

    async def fetch(self, inventory: Inventory, files: Sequence[File]) -> None:
        """Bring the files' bytes into the store."""
