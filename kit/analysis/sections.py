"""A filing's Items or a release's sections, as a result that can be looked up by number or title."""

import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, Self, overload

from kit.analysis.outline import outline_of
from kit.analysis.outline.releases import topic_named
from kit.analysis.quoting.pinned import PinnedText
from kit.display import LongText, Rows, count, dtypes
from kit.documents import fold
from kit.documents.sections import Section
from kit.documents.sections.candidates import ROMAN
from kit.errors import InputError, NotFoundError, nearest

_ITEM_NAME = re.compile(
    r"(?:(?:part\W*)?(iv|i{1,3})\W+|part\W*([1-4])\W+)?(?:item\W*)?(\d{1,2}(?:\.\d\d)?)\W?([a-k])?\.?"
)
_OCCURRENCE = re.compile(r"(.+?) ?\((\d{1,2})\)")
_SHORT_NAMES = {"md&a": "discussion and analysis", "mda": "discussion and analysis"}
SIGNATURES_LENGTH = 5000
NO_ITEMS = "This file has no Item headings outside a table of contents or an index. Use its .text."


class Item(LongText):
    """One Item of a filing, or one section of a release. `start` and `end` are offsets in the document."""

    def __init__(
        self,
        document: PinnedText,
        section: Section,
        outline: Sequence[Section] = (),
        targets: Mapping[Section, Section | None] | None = None,
    ) -> None:
        self._document, self._section, self._outline = document, section, outline
        self._targets = targets or {}
        self.part, self.item, self.title, self.start, self.end, self.also, self.topic = section

    @property
    def name(self) -> str:
        """Such as `Part II, Item 7`, or `Part II, Item 7 (2)` for a repeat. In a release, the title."""
        return _name(self._section, self._outline)

    @property
    def is_pointer(self) -> bool:
        """Whether it only says where its content is."""
        return self._section in self._targets

    @cached_property
    def target(self) -> "Item | None":
        """What a pointer points to, where that is found in the same file."""
        found = self._targets.get(self._section)
        return Item(self._document, found) if found else None

    @property
    def notes(self) -> list[str]:
        """Why its text is not all that the file has under this name."""
        notes = []
        if target := self.target:
            notes.append(
                f"This Item only points elsewhere. Its .target is {target.title}: "
                f"{target.characters:,} characters at {target.locator}"
            )
        elif self.is_pointer:
            notes.append(
                "This Item only points elsewhere. Its content is in the place or document that it names."
            )
        if others := [other for other in _alike(self._section, self._outline) if other != self._section]:
            kind = f"Item {self.item} repeats" if self.item else f"More than one section is on {self.topic}"
            notes.append(f"{kind}. Ask also for {_choices(others, self._outline, ' and ')}.")
        return notes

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
        record = {name: getattr(self, name) for name in (*Sections.columns, "text", "topic", "notes")}
        return record | {"is_pointer": self.is_pointer, "target": self.target and self.target.to_json()}

    def _text_body(self, limit: int | None) -> str:
        own = super()._text_body(limit)
        return (
            f"{own}\n\n[It points to {self.target.title}:]\n{self.target._text_body(limit)}"
            if self.target
            else own
        )

    def _notes(self, limit: int | None) -> list[str]:
        if self.target:
            return self.notes + [note.replace("use [", "use .target[") for note in self.target._notes(limit)]
        return self.notes + super()._notes(limit)

    def _title(self) -> str:
        return f"{self.name} of {self._document.path} in {self._document.ticker} at {self._document.version}"


def _alike(section: Section, outline: Sequence[Section]) -> list[Section]:
    """The sections with its Item or its topic."""
    if not (section.item or section.topic):
        return []
    return [s for s in outline if (s.part, s.item, s.topic) == (section.part, section.item, section.topic)]


def _plain_name(section: Section) -> str:
    if not section.item:
        return section.title
    return f"Part {section.part}, Item {section.item}" if section.part else f"Item {section.item}"


def _name(section: Section, outline: Sequence[Section]) -> str:
    name = _plain_name(section)
    earlier = sum(other.start < section.start and _plain_name(other) == name for other in outline)
    return f"{name} ({earlier + 1})" if earlier else name


def _choices(sections: Sequence[Section], outline: Sequence[Section], joiner: str) -> str:
    return joiner.join(f'"{_name(s, outline)}"' + (f" ({s.title})" if s.item else "") for s in sections)


def sections_matching(name: str, sections: Sequence[Section]) -> list[Section]:
    if numbered := _ITEM_NAME.fullmatch(name.strip().lower()):
        roman, arabic, number, letter = numbered.groups()
        part = ROMAN[int(arabic)] if arabic else roman and roman.upper()
        wanted = number + (letter or "").upper()
        in_part = [s for s in sections if part in (None, s.part)]
        return [s for s in in_part if s.item == wanted] or [s for s in in_part if wanted in s.also]
    words, topic = _SHORT_NAMES.get(fold(name), fold(name)), topic_named(name)
    on_topic = [s for s in sections if topic and s.topic == topic]
    # A topic's own name means every section on it. Other words mean a title first.
    if on_topic and topic_named(name, whole=True):
        return on_topic
    exact = [s for s in sections if fold(s.title) == words]
    if not exact and (repeat := _OCCURRENCE.fullmatch(name.strip())):
        return sections_matching(repeat[1], sections)[int(repeat[2]) - 1 : int(repeat[2])]
    return exact or [s for s in sections if words and words in fold(s.title)]


class Sections(Rows[Item]):
    """Index it by position, or by name: "1A", "Item 7", "Part II, Item 1", "Risk Factors" or "guidance"."""

    columns = dtypes("part item title page characters locator", page="Int64", characters="int64")

    def __init__(self, document: PinnedText) -> None:
        items, release, self._listed, targets = outline_of(document._store, document.file)
        self.unfound = list(dict.fromkeys(row.item for row in self._listed)) if items else []
        self._outline, self._attached = (items, release) if items else (release, [])
        self._items = {s: Item(document, s, among, targets) for among in (items, release) for s in among}
        super().__init__(self._items[section] for section in self._outline)
        self._document = document

    @property
    def after(self) -> str:
        """What follows the last Item: the signatures, and in some filings the financial statements."""
        return self._document.text[self._outline[-1].end :].strip() if self._outline else ""

    @overload
    def __getitem__(self, index: int | str) -> Item: ...
    @overload
    def __getitem__(self, index: slice) -> Self: ...
    def __getitem__(self, index: int | str | slice) -> Item | Self:
        return self.all_named(index)[0] if isinstance(index, str) else super().__getitem__(index)

    def __contains__(self, value: object) -> bool:
        return bool(self._named(value)) if isinstance(value, str) else value in self._rows

    def all_named(self, name: str) -> list[Item]:
        """The section of that name with its repeats, or a release's sections on that topic."""
        found, listed, path = self._named(name), sections_matching(name, self._listed), self._document.path
        # In a 10-Q, "1" must not mean Part II's just because Part I's has no heading.
        if listed and (not found or _ITEM_NAME.fullmatch(name.strip().lower())):
            other = f"Ask for {_choices(found, self._outline, ' or ')}, or use" if found else "Use"
            raise NotFoundError(
                f"{path} lists {_choices(listed, (), ' and ')} in a table of contents or an index, "
                f"but has no heading for it. {other} the file's .text."
            )
        if not found:
            names = (f"{s.item} ({s.title})" if s.item else s.title for s in self._items)
            raise NotFoundError(
                f"{path} has no section {name!r}. {nearest(name, names) if self else NO_ITEMS}"
            )
        if found[1:] and not set(found) <= set(_alike(found[0], found)):
            choices = _choices(found, list(self._items), " or ")
            raise InputError(f"{name!r} names more than one section of {path}. Ask for {choices}.")
        return [self._items[section] for section in found]

    def _named(self, name: str) -> list[Section]:
        return sections_matching(name, self._outline) or sections_matching(name, self._attached)

    def to_json(self) -> Any:
        document = self._document
        return {
            "version": document.version,
            "path": document.path,
            "sections": [
                self._record(row) | {"topic": row.topic, "is_pointer": row.is_pointer} for row in self
            ],
            "notes": self._whole._notes(None),
        }

    def _title(self) -> str:
        document = self._document
        noun = "section" if self and not self[0].item else "Item"
        return f"{count(len(self), noun)} in {document.path} of {document.ticker} at {document.version}"

    def _cells(self, rows: Sequence[Item]) -> list[dict[str, object]]:
        return [
            {"title": row.title, "topic": row.topic, "characters": row.characters}
            if not row.item
            else {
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
        if pointers := [item for item in self if item.is_pointer]:
            names = (item.name + (f" (to {item.target.title})" if item.target else "") for item in pointers)
            notes.append(f"These only point elsewhere: {'; '.join(names)}.")
        if repeats := dict.fromkeys(s.item for s in self._outline if s.item and _alike(s, self._outline)[1:]):
            example = f"{next(iter(repeats))} (2)"
            notes.append(f'These Items repeat: {", ".join(repeats)}. Ask for a later one as "{example}".')
        if topics := dict.fromkeys(section.topic for section in self._attached if section.topic):
            notes.append(f"A release follows. Ask for its sections by topic: {', '.join(topics)}.")
        if len(self.after) > SIGNATURES_LENGTH:
            notes.append(
                f"{len(self.after):,} characters follow the last Item, from the signatures on: see .after."
            )
        return notes
