"""One file of one snapshot, read."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, Any

from kit.analysis.quoting.locator import file_address, fragment
from kit.analysis.sections import Sections
from kit.display import LongText, count
from kit.documents import Text
from kit.errors import UnreadableError
from kit.store.file import File
from kit.store.inventory import Inventory
from kit.store.store import Store

if TYPE_CHECKING:
    from kit.analysis.figures.facts import Facts
    from kit.analysis.figures.tables import Tables


class Document(LongText):
    """`content` is the extracted text with its source map, and `file` has the hash, form and dates."""

    def __init__(self, store: Store, inventory: Inventory, file: File) -> None:
        self.store = store
        self.inventory = inventory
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

    @cached_property
    def sections(self) -> Sections:
        """The Items of a 10-K, 10-Q, 8-K or 20-F."""
        return Sections(self)

    @cached_property
    def facts(self) -> Facts:
        """Every number that the file tags with inline XBRL."""
        from kit.analysis.figures.facts import facts_in

        return facts_in(self.store, self.inventory, [self.file])

    @cached_property
    def tables(self) -> Tables:
        """The tables of an HTML, CSV, XLSX or DOCX file."""
        return self.read_tables()

    def read_tables(self, *, decimal: str | None = None) -> Tables:
        """`tables`, given the decimal mark ("." or ",") of a file that leaves it unclear."""
        from kit.analysis.figures.tables import tables_of

        return tables_of(self, decimal)

    def source_bytes(self) -> bytes:
        return self.store.blobs.read(self.file)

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

    def _notes(self, limit: int | None) -> list[str]:
        notes = super()._notes(limit)
        if self.content.unread_pages:
            notes.append(
                f"Pages that are images with no text: {', '.join(map(str, self.content.unread_pages))}."
            )
        return notes
