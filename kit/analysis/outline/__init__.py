"""A file's sections, and where those that only point elsewhere lead. They are found once, and cached."""

from typing import Any, NamedTuple

from kit.documents import Text
from kit.documents.sections import Section, find_outline
from kit.store.file import File
from kit.store.store import Store

# Raise this whenever the same text would give other sections.
OUTLINE_VERSION = 3


class FileOutline(NamedTuple):
    items: list[Section]
    release: list[Section]
    """The sections of an earnings release, which may follow a current report's Items."""
    unfound: list[Section]
    """The Items that a table of contents lists, but that have no heading."""
    targets: dict[Section, Section | None]
    """For each Item that only points elsewhere, that place if it is in this file."""

    @property
    def sections(self) -> list[Section]:
        return [*self.items, *self.release]


def outline_of(store: Store, file: File) -> FileOutline:
    """Raises as `Texts.get` does. The text is read only the first time."""

    def find() -> object:
        return _find(store.texts.peek(file))

    *lists, pointers = store.cached_json(file, "outline", OUTLINE_VERSION, find)
    items, release, unfound = (list(map(_section, rows)) for rows in lists)
    targets = {_section(pointer): target and _section(target) for pointer, target in pointers}
    return FileOutline(items, release, unfound, targets)


def _find(content: Text) -> object:
    # These load the readers of tables, which a command that finds the outline cached does without.
    from kit.analysis.outline.pointers import find_target, is_pointer
    from kit.analysis.outline.releases import find_release_sections

    items, unfound = find_outline(content)
    release = find_release_sections(content, items[-1].end if items else 0)
    pointers = [(item, find_target(content, item, items)) for item in items if is_pointer(content, item)]
    return items, release, unfound, pointers


def _section(row: list[Any]) -> Section:
    section = Section(*row)
    return section._replace(also=tuple(section.also))
