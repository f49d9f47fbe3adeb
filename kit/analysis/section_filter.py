"""Narrowing many files to one section each. A file that cannot be judged says so."""

import threading
from typing import NamedTuple

from cachetools import LRUCache, cached

from kit.analysis.quoting.pinned import PinnedText
from kit.analysis.sections import Sections, sections_matching
from kit.documents.sections import Section
from kit.errors import InputError
from kit.store.file import File
from kit.store.inventory import Inventory
from kit.store.store import Store

# Raise this whenever the same text would give other sections.
OUTLINE_VERSION = 1
CHOICES_IN_MEMORY = 50_000


class SectionRanges(NamedTuple):
    """With neither ranges nor a doubt, the file has sections and this is not one of them."""

    ranges: list[tuple[int, int]]
    doubt: str | None = None


def section_name(section: str | int | None) -> str | None:
    """The option as text, or None for whole files."""
    if section is not None and not (isinstance(section, str | int) and str(section).strip()):
        raise InputError(f'section is {section!r}. Name one, such as "1A", "Risk Factors" or "guidance".')
    return None if section is None else str(section)


def lacks_section(section: str) -> str:
    return f"No file has a section {section!r}. `kit sections TICKER PATH` lists a file's sections."


@cached(
    LRUCache(CHOICES_IN_MEMORY),
    key=lambda store, inventory, file, name: (file.sha256, file.path, name),
    lock=threading.Lock(),
)
def ranges_named(store: Store, inventory: Inventory, file: File, name: str) -> SectionRanges:
    """Every section that `name` fits, with what it points to. Raises as `PinnedText` does."""
    entries, listed = _outline(store, inventory, file)
    found = sections_matching(name, list(entries))
    ranges = [(section.start, section.end) for section in found]
    pointers = [target for section in found if (target := entries[section]) is not None]
    ranges += [(target[0], target[1]) for target in pointers if target]
    doubt = None
    if not entries:
        doubt = "No sections were found in it, so the section filter cannot judge it."
    elif sections_matching(name, listed):
        doubt = f"Its contents list section {name!r}, but no heading marks it. Leave out the section filter."
    elif not all(pointers):
        doubt = f"Its section {name!r} only points elsewhere. What it points to was not searched."
    return SectionRanges(ranges, doubt)


def _outline(
    store: Store, inventory: Inventory, file: File
) -> tuple[dict[Section, list[int] | None], list[Section]]:
    """The sections, then those that only a table of contents has.

    A section that points elsewhere has its target's start and end, or an empty list if that is not found.
    """

    def find() -> object:
        sections = Sections(PinnedText(store, inventory, file, keep=False))
        entries = [
            (
                section,
                [item.target.start, item.target.end] if item.target else [] if item.is_pointer else None,
            )
            for section, item in sections._items.items()
        ]
        return entries, sections._listed

    entries, listed = store.cached_json(file, "outline", OUTLINE_VERSION, find)
    return {_section(row): target for row, target in entries}, [_section(row) for row in listed]


def _section(row: list[object]) -> Section:
    return Section._make(tuple(field) if isinstance(field, list) else field for field in row)
