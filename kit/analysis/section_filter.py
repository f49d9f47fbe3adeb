"""Narrowing many files to one section each. A file that cannot be judged says so."""

import threading
from typing import NamedTuple

from cachetools import LRUCache, cached

from kit.analysis.outline import outline_of
from kit.analysis.sections import sections_matching
from kit.errors import InputError
from kit.store.file import File
from kit.store.store import Store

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
    key=lambda store, file, name: (file.sha256, file.path, name),
    lock=threading.Lock(),
)
def ranges_named(store: Store, file: File, name: str) -> SectionRanges:
    """Every section that `name` fits, with what it points to. Raises as `Texts.get` does."""
    outline = outline_of(store, file)
    found = sections_matching(name, outline.sections)
    targets = [outline.targets[section] for section in found if section in outline.targets]
    ranges = [(place.start, place.end) for place in (*found, *filter(None, targets))]
    doubt = None
    if not outline.sections:
        doubt = "No sections were found in it, so the section filter cannot judge it."
    elif sections_matching(name, outline.unfound):
        doubt = f"Its contents list section {name!r}, but no heading marks it. Leave out the section filter."
    elif not all(targets):
        doubt = f"Its section {name!r} only points elsewhere. What it points to was not searched."
    return SectionRanges(ranges, doubt)
