"""A file of a snapshot, with its text and the locators of places in it."""

from kit.analysis.quoting.locator import file_address, fragment
from kit.documents import Text
from kit.errors import UnreadableError
from kit.store.descriptions import Description
from kit.store.file import File
from kit.store.inventory import Inventory
from kit.store.store import Store


class PinnedText:
    """`content` is the extracted text with its source map, and `file` has the hash, form and dates."""

    def __init__(self, store: Store, inventory: Inventory, file: File, *, keep: bool = True) -> None:
        """Without `keep`, the text does not stay in the store's memory."""
        self._store, self._inventory = store, inventory
        self.ticker, self.version, self.path = inventory.ticker, inventory.version, file.path
        texts = store.texts
        try:
            self.content: Text = texts.get(file) if keep else texts.peek(file)
        except UnreadableError as error:
            raise UnreadableError(f"{file.path} has no text to show. {error}") from None
        self.file = Description.of(self.content).applied_to(file)
        self.locator = file_address(self.ticker, self.version, file.path, file.sha256)

    @property
    def text(self) -> str:
        """What a reader sees."""
        return self.content.text

    def source_bytes(self) -> bytes:
        """The file as stored, checked against its hash."""
        return self._store.blobs.read(self.file)

    def locate(self, start: int, end: int) -> str:
        """The locator of `text[start:end]`."""
        return self.locator + fragment(self.content.anchor(start, end))
