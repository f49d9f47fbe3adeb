"""A place in a source, named as people name it: NVIDIA 10-K, fiscal 2025, Item 8, page 52."""

import re
from bisect import bisect_right
from collections import Counter
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from kit.analysis.filings.listing import EVERYTHING, listing_of
from kit.analysis.release_sections import find_release_sections
from kit.analysis.section_pointers import find_target, is_pointer
from kit.analysis.source_name import SourceName as SourceName
from kit.analysis.stored_text import StoredText
from kit.display import shortened
from kit.documents import Text
from kit.documents.page_numbers import printed_pages
from kit.documents.sections import Section, find_sections
from kit.store.file import File

# Raise this whenever the same text would give other names, sections or pages.
WHEREABOUTS_VERSION = 1
LONGEST_HEADING = 60
SPELLINGS_COUNTED = 30

_LEGAL_FORM = re.compile(
    r"(?i)(?:,? (?:& |and )?(?:inc|incorporated|corp|corporation|co|company|ltd|limited|plc|llc|l\.?p|n\.?v"
    r"|s\.?a|ag|se)\.?| ?/\w+/?)+$"
)
_KINDS = {
    "annual": "annual report",
    "quarterly": "quarterly report",
    "release": "earnings release",
    "transcript": "call transcript",
}
# Financial statements that stand among the exhibits are known by the Item that points to them.
_BACK_MATTER = ("14", "15", "16", "19")


class _Landmarks(NamedTuple):
    """Each section and page is its start, its end and its name. The first section that fits counts."""

    company: str | None
    sections: list[tuple[int, int, str]]
    pages: list[tuple[int, int, str]]


class Whereabouts:
    """Names places in one file. Nothing is read until the first is asked for."""

    def __init__(self, document: StoredText) -> None:
        self._document = document

    def at(self, offset: int | None) -> SourceName:
        """The name of a place in the text. With None, that of the whole file."""
        file, document = self._file, self._document
        by_kind = _KINDS.get(file.kind or "")
        called = by_kind if file.kind in ("release", "transcript") else file.form or by_kind
        return SourceName(
            self._landmarks.company or document.ticker,
            file.form,
            file.fiscal_year,
            file.fiscal_period,
            None if offset is None else self._section(offset),
            None if offset is None else self._page(offset),
            called or file.path.rpartition("/")[2],
            (file.period_end or file.filed) if file.kind == "current" else None,
        )

    def _section(self, offset: int) -> str | None:
        return next((name for start, end, name in self._landmarks.sections if start <= offset < end), None)

    def _page(self, offset: int) -> int | str | None:
        if self._document.content.kind == "pdf":
            return self._document.content.page_at(offset)
        pages = self._landmarks.pages
        number = bisect_right(pages, offset, key=lambda page: page[0]) - 1
        if number < 0 or offset >= pages[number][1]:
            return None
        label = pages[number][2]
        return int(label) if label.isdigit() else label

    @cached_property
    def _file(self) -> File:
        """With the period that the company's calendar gives it, where it states none."""
        file = self._document.file
        if file.fiscal_year and file.fiscal_period:
            return file
        listed = listing_of(self._document._inventory).choose([file], EVERYTHING).files[0]
        return listed if listed.kind and listed.fiscal_year else file

    @cached_property
    def _landmarks(self) -> _Landmarks:
        document = self._document

        def find() -> _Landmarks:
            content = document.content
            pages = [] if content.kind == "pdf" else printed_pages(content)
            return _Landmarks(_company(content), _sections(content), list(pages))

        return _Landmarks(
            *document._store.cached_json(document.file, "whereabouts", WHEREABOUTS_VERSION, find)
        )


def _company(content: Text) -> str | None:
    """Without its legal form, and spelled as the prose spells it: "COCA COLA CO" is Coca-Cola."""
    name = _LEGAL_FORM.sub("", re.sub(r"(?i)^the ", "", content.company or ""))
    if not name.isupper() or not (words := re.findall(r"\w+", name)):
        return name or None
    rest = r"\W{1,3}".join([words[0][1:], *words[1:]])
    spelling = re.compile(rf"{words[0][0]}(?i:{rest})\b")
    used = Counter(found[0] for found in islice(spelling.finditer(content.text), SPELLINGS_COUNTED))
    in_prose = (written for written, _ in used.most_common() if not written.isupper())
    return " ".join(next(in_prose, name).split())


def _sections(content: Text) -> list[tuple[int, int, str]]:
    if content.kind in ("csv", "json", "xlsx", "xml"):
        return []
    items = find_sections(content)
    release = find_release_sections(content, items[-1].end if items else 0)
    # A quarterly report numbers each Part's Items from 1.
    by_part = (content.form or "").startswith("10-Q")

    def name(section: Section) -> str:
        if not section.item:
            return shortened(section.title, LONGEST_HEADING)
        return (f"Part {section.part}, " if by_part and section.part else "") + f"Item {section.item}"

    places = [(section, section) for section in (*items, *release) if section.item not in _BACK_MATTER]
    for item in items:
        if is_pointer(content, item) and (target := find_target(content, item, items)):
            places.append((target, item))
    places += [(item, item) for item in items if item.item in _BACK_MATTER]
    return [(place.start, place.end, name(known_as)) for place, known_as in places]
