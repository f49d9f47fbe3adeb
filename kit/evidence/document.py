"""One file of one snapshot, read."""

from typing import Any

from kit.display import Result, count
from kit.documents import Text
from kit.errors import UnreadableError
from kit.evidence.inventory import Inventory
from kit.evidence.locator import file_address, fragment
from kit.evidence.store import Store
from kit.wire.evidence import File

CHARACTERS_PER_ROW = 150


class Document(Result):
    """`content` is the extracted text with its source map, and `file` has the hash, form and dates."""

    def __init__(self, store: Store, inventory: Inventory, file: File) -> None:
        self._store = store
        self.ticker = inventory.ticker
        self.version = inventory.version
        self.path = file.path
        try:
            self.content: Text = store.texts.get(file)
        except UnreadableError as error:
            raise UnreadableError(f"{file.path} has no text to show. {error}") from None
        self.file = store.texts.described(file)
        self.locator = file_address(self.ticker, self.version, file.path, file.sha256)

    @property
    def text(self) -> str:
        """What a reader sees."""
        return self.content.text

    def source_bytes(self) -> bytes:
        return self._store.blobs.read(self.file)

    def locate(self, start: int, end: int) -> str:
        """The locator of `text[start:end]`."""
        return self.locator + fragment(self.content.anchor(start, end))

    def to_json(self) -> Any:
        return {"version": self.version, **self.file.to_json(), "locator": self.locator, "text": self.text}

    def _title(self) -> str:
        file = self.file
        facts = [file.form, file.period_end and f"period ending {file.period_end}"]
        facts.append(count(len(self.content.page_starts), "page") if self.content.page_starts else None)
        return ", ".join([f"{self.path} in {self.ticker} at {self.version}", *filter(None, facts)])

    def _text_body(self, limit: int | None) -> str:
        return self.text[: limit and limit * CHARACTERS_PER_ROW]

    def _notes(self, limit: int | None) -> list[str]:
        notes = []
        if (shown := len(self._text_body(limit))) < len(self.text):
            notes.append(f"Showing {shown:,} of {len(self.text):,} characters. Use .text for all of them.")
        if self.content.unread_pages:
            notes.append(
                f"Pages that are images with no text: {', '.join(map(str, self.content.unread_pages))}."
            )
        return notes
