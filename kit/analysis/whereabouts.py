"""A place in a source, named as people name it: NVIDIA 10-K, fiscal 2025, Item 8, page 52."""

from bisect import bisect_right
from functools import cached_property

from kit.analysis.company_names import usual_name
from kit.analysis.filings.listing import EVERYTHING, listing_of
from kit.analysis.outline import outline_of
from kit.analysis.source_name import SourceName
from kit.analysis.stored_text import StoredText
from kit.display import shortened
from kit.documents.headings import PlacedHeading, all_headings
from kit.documents.page_numbers import PrintedPage, page_label, printed_pages
from kit.documents.sections import Section
from kit.documents.text import DATA_KINDS
from kit.store.file import File

# Raise these whenever the same text would give another company or other pages, or other headings.
WHEREABOUTS_VERSION, HEADINGS_VERSION = 3, 4
LONGEST_SECTION, LONGEST_HEADING = 60, 200
# A passage may open with several headings, of which the last is the narrowest.
BETWEEN_HEADINGS = 5

_KINDS = {
    "annual": "annual report",
    "quarterly": "quarterly report",
    "release": "earnings release",
    "transcript": "call transcript",
}
# Financial statements that stand among the exhibits are known by the Item that points to them.
_BACK_MATTER = ("14", "15", "16", "19")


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
            self._company_and_pages[0] or document.ticker,
            file.form,
            file.fiscal_year,
            file.fiscal_period,
            None if offset is None else self._section(offset),
            None if offset is None else self._page(offset),
            called or file.path.rpartition("/")[2],
            (file.period_end or file.filed) if file.kind == "current" else None,
        )

    def heading_at(self, offset: int) -> str | None:
        """The heading that the text there opens with, else the nearest above it in the same section."""
        headings = self._headings
        at = bisect_right(headings, offset + BETWEEN_HEADINGS, key=lambda heading: heading.start) - 1
        if at < 0:
            return None
        heading = headings[at]
        for following in headings[at + 1 :]:
            if heading.end <= offset or following.start - heading.end > BETWEEN_HEADINGS:
                break
            heading = following
        is_own = heading.start >= offset or self._section(heading.start) == self._section(offset)
        return shortened(heading.words, LONGEST_HEADING) if is_own else None

    @property
    def printed_pages(self) -> list[PrintedPage]:
        """Empty for a PDF, whose pages are counted from 1."""
        return self._company_and_pages[1]

    def _section(self, offset: int) -> str | None:
        known_as = next((name for place, name in self._places if place.start <= offset < place.end), None)
        if not (known_as and known_as.item):
            return known_as and shortened(known_as.title, LONGEST_SECTION)
        # A quarterly report numbers each Part's Items from 1.
        by_part = known_as.part and (self._document.content.form or "").startswith("10-Q")
        return f"Part {known_as.part}, Item {known_as.item}" if by_part else f"Item {known_as.item}"

    def _page(self, offset: int) -> int | str | None:
        if self._document.content.kind == "pdf":
            return self._document.content.page_at(offset)
        label = page_label(self.printed_pages, offset)
        return int(label) if label and label.isdigit() else label

    @cached_property
    def _file(self) -> File:
        """With the period that the company's calendar gives it, where it states none."""
        file = self._document.file
        if file.fiscal_year and file.fiscal_period:
            return file
        listed = listing_of(self._document._inventory).choose([file], EVERYTHING).files[0]
        return listed if listed.kind and listed.fiscal_year else file

    @cached_property
    def _places(self) -> list[tuple[Section, Section]]:
        """Each stretch of the text, and the section that it is known by. The first that fits counts."""
        if self._document.content.kind in DATA_KINDS:
            return []
        outline = outline_of(self._document._store, self._document.file)
        return [
            *((section, section) for section in outline.sections if section.item not in _BACK_MATTER),
            *((target, item) for item, target in outline.targets.items() if target),
            *((item, item) for item in outline.items if item.item in _BACK_MATTER),
        ]

    @cached_property
    def _company_and_pages(self) -> tuple[str | None, list[PrintedPage]]:
        store, file, content = self._document._store, self._document.file, self._document.content

        def find() -> object:
            return usual_name(content), [] if content.kind == "pdf" else printed_pages(content)

        company, pages = store.cached_json(file, "whereabouts", WHEREABOUTS_VERSION, find)
        return company, list(map(PrintedPage._make, pages))

    @cached_property
    def _headings(self) -> list[PlacedHeading]:
        store, file, content = self._document._store, self._document.file, self._document.content

        def find() -> object:
            return all_headings(content, store.blobs.read(file), outline_of(store, file).items)

        return list(map(PlacedHeading._make, store.cached_json(file, "headings", HEADINGS_VERSION, find)))
