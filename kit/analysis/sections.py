"""A filing's Items, as a result that can be looked up by number or title."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import Any, overload

from kit.analysis.quoting.pinned import PinnedText
from kit.display import LongText, Rows, count, dtypes
from kit.documents import fold
from kit.documents.section_headings import ROMAN
from kit.documents.sections import Section, find_outline
from kit.errors import InputError, NotFoundError, nearest

_ITEM_NAME = re.compile(
    r"(?:(?:part\W*)?(iv|i{1,3})\W+|part\W*([1-4])\W+)?(?:item\W*)?(\d{1,2}(?:\.\d\d)?)\W?([a-k])?\.?"
)
_SHORT_NAMES = {"md&a": "discussion and analysis", "mda": "discussion and analysis"}
SIGNATURES_LENGTH = 5000
NO_ITEMS = "This file has no Item headings outside a table of contents or an index. Use its .text."


class Item(LongText):
    """`start` and `end` are offsets in the document's text."""

    def __init__(self, document: PinnedText, section: Section) -> None:
        self._document = document
        self.part, self.item, self.title, self.start, self.end, self.also = section

    @property
    def name(self) -> str:
        """Such as `Part II, Item 7`."""
        return f"Part {self.part}, Item {self.item}" if self.part else f"Item {self.item}"

    @property
    def text(self) -> str:
        """From its heading to the next Item."""
        return self._document.text[self.start : self.end]

    @property
    def characters(self) -> int:
        """The length of its text."""
        return self.end - self.start

    @property
    def page(self) -> int | None:
        """The page on which it starts, if the file has pages."""
        return self._document.content.page_at(self.start)

    @cached_property
    def locator(self) -> str:
        """The address of its source bytes."""
        return self._document.locate(self.start, self.end)

    def to_json(self) -> Any:
        return {name: getattr(self, name) for name in (*Sections.columns, "text")}

    def _title(self) -> str:
        return f"{self.name} of {self._document.path} in {self._document.ticker} at {self._document.version}"


class Sections(Rows[Item]):
    """Index it by position, or by name: "1A", "Item 7", "Part II, Item 1" or "Risk Factors"."""

    columns = dtypes("part item title page characters locator", page="Int64", characters="int64")

    def __init__(self, document: PinnedText) -> None:
        sections, self.unfound = find_outline(document.content)
        super().__init__(Item(document, section) for section in sections)
        self._document = document

    @property
    def after(self) -> str:
        """What follows the last Item: the signatures, and in some filings the financial statements."""
        return self._document.text[self._rows[-1].end :].strip() if self else ""

    @overload
    def __getitem__(self, index: int | str) -> Item: ...
    @overload
    def __getitem__(self, index: slice) -> list[Item]: ...
    def __getitem__(self, index: int | str | slice) -> Item | list[Item]:
        if not isinstance(index, str):
            return self._rows[index]
        found = self._named(index)
        path = self._document.path
        if not found:
            known = nearest(index, (f"{item.item} ({item.title})" for item in self)) if self else NO_ITEMS
            raise NotFoundError(f"{path} has no section {index!r}. {known}")
        if len(found) > 1:
            choices = " or ".join(f'"{item.name}" ({item.title})' for item in found)
            raise InputError(f"{index!r} names more than one section of {path}. Ask for {choices}.")
        return found[0]

    def __contains__(self, value: object) -> bool:
        return bool(self._named(value)) if isinstance(value, str) else value in self._rows

    def _named(self, name: str) -> list[Item]:
        if numbered := _ITEM_NAME.fullmatch(name.strip().lower()):
            roman, arabic, number, letter = numbered.groups()
            part = ROMAN[int(arabic)] if arabic else roman and roman.upper()
            wanted = number + (letter or "").upper()
            items = [item for item in self if part in (None, item.part)]
            own = [item for item in items if item.item == wanted]
            return own or [item for item in items if wanted in item.also]
        words = _SHORT_NAMES.get(fold(name), fold(name))
        exact = [item for item in self if fold(item.title) == words]
        return exact or [item for item in self if words and words in fold(item.title)]

    def to_json(self) -> Any:
        document = self._document
        return {
            "version": document.version,
            "path": document.path,
            "sections": list(map(self._record, self)),
            "notes": self._notes(None),
        }

    def _title(self) -> str:
        document = self._document
        return f"{count(len(self), 'Item')} in {document.path} of {document.ticker} at {document.version}"

    def _cells(self, rows: Sequence[Item]) -> list[dict[str, object]]:
        return [
            {
                "part": row.part,
                "item": ", ".join([row.item, *row.also]),
                "title": row.title,
                "characters": row.characters,
            }
            for row in rows
        ]

    # A form has at most about thirty Items, and its outline is of use only whole.
    def _text_body(self, limit: int | None) -> str:
        return super()._text_body(None)

    def _html_body(self, limit: int) -> Any:
        return super()._html_body(len(self))

    def _notes(self, limit: int | None) -> list[str]:
        if not self:
            return [NO_ITEMS]
        notes = []
        if self.unfound:
            notes.append(
                f"The table of contents lists Items that have no heading: {', '.join(self.unfound)}. "
                "Any text of theirs is in what comes before them."
            )
        if len(self.after) > SIGNATURES_LENGTH:
            notes.append(
                f"{len(self.after):,} characters follow the last Item, from the signatures on: see .after."
            )
        return notes
