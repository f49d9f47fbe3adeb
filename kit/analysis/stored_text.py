"""What it takes to name and show a place in a file. Citations show their source, so this lies below them."""

from typing import Protocol

from kit.documents import Text
from kit.store.file import File
from kit.store.inventory import Inventory
from kit.store.store import Store


class StoredText(Protocol):
    """A `PinnedText` is one."""

    _store: Store
    _inventory: Inventory
    ticker: str
    file: File
    content: Text
