"""The part of a file that an agent names: a section, some pages, a table, or what surrounds a locator."""

import re
from itertools import pairwise
from typing import NamedTuple

from kit.analysis.document import Document
from kit.analysis.sections import SIGNATURES_LENGTH
from kit.analysis.statements import find_statements, statement_named
from kit.analysis.whereabouts import Whereabouts
from kit.compact.tokens import estimate_tokens
from kit.documents import Anchor, Area, fold
from kit.documents.headings import LONGEST_TITLE, possible_headings
from kit.documents.page_numbers import PrintedPage
from kit.errors import InputError, NotFoundError

AROUND = 1200
# A heading may have this many more than its name, as in "Note 12 - ".
NUMBERING_CHARACTERS = 20
OTHERS_SHOWN = 4
COVER, BACK, WHOLE = "cover", "back", "all"
_NOTE = re.compile(r"(?i)note\s+\d{1,2}\b")
_PAGES = re.compile(r"((?:[A-Za-z]+-)?\d+)(?:\s*(?:[-–]|to)\s*((?:[A-Za-z]+-)?\d+))?")


class FilePart(NamedTuple):
    start: int
    end: int
    name: str = ""
    notes: tuple[str, ...] = ()


def pages_of(document: Document) -> list[PrintedPage]:
    """As sources are named: a PDF's pages from 1, and other files' by the numbers printed on them."""
    content = document.content
    printed = Whereabouts(document).printed_pages
    counted = enumerate(pairwise([*content.page_starts, len(content.text)]), 1)
    return printed or [PrintedPage(start, end, str(number)) for number, (start, end) in counted]


def page_part(document: Document, typed: str) -> FilePart:
    if not (asked := _PAGES.fullmatch(typed.strip())):
        raise InputError(f"{typed!r} is not a page. Write it like 52, 52-54 or F-7.")
    if not (pages := pages_of(document)):
        raise NotFoundError(f"{document.path} has no page numbers. Ask for a section, or for all.")
    labels = [page.label for page in pages]
    first, last = (label.upper() for label in (asked[1], asked[2] or asked[1]))
    if first not in labels or last not in labels[labels.index(first) :]:
        raise NotFoundError(f"{document.path} has no page {typed}. It has {labels[0]} to {labels[-1]}.")
    number = labels.index(first)
    return FilePart(pages[number].start, pages[labels.index(last, number)].end)


def table_part(document: Document, words: str) -> FilePart:
    best = document.tables.find(words)
    others = [table for table in document.tables.search(words) if table._tidy is not best._tidy]
    whole = [best, *(table for table in others if best.statement and table.statement == best.statement)]
    notes = [
        f"Also fits: {table.title[:LONGEST_TITLE] or 'a table'}, at {table.locator}"
        for table in others[:OTHERS_SHOWN]
        if not best.statement
    ]
    start, end = min(table._tidy.start for table in whole), max(table._tidy.end for table in whole)
    return FilePart(start, end, best.title[:LONGEST_TITLE], tuple(notes))


def around(document: Document, anchor: Anchor, max_tokens: int) -> FilePart:
    """In whole lines. What comes before it takes at most a quarter of the reply."""
    text = document.text
    start, end = document.content.span(anchor)
    if anchor.unit == "page" and not isinstance(anchor, Area):
        return FilePart(start, end)
    reach = start - min(AROUND, max_tokens)
    earlier = text.find("\n", reach, start) + 1 if reach > 0 else 0
    first = earlier if earlier or reach <= 0 else text.rfind("\n", 0, start) + 1
    return FilePart(first, at if (at := text.find("\n", end + AROUND)) >= 0 else len(text))


def section_part(document: Document, name: str) -> FilePart:
    if part := _outside_sections(document).get(name.strip().lower()):
        return part
    try:
        item = document.sections[name]
    except NotFoundError:
        if part := _statement(document, name) or _under_heading(document, name):
            return part
        remedy = "Leave it out for the outline, or read a page, a table or all."
        raise NotFoundError(f"{document.path} has no section or heading {name!r}. {remedy}") from None
    if target := item.target:
        note = f"{item.name} only points elsewhere, so this is {target.title}."
        return FilePart(target.start, target.end, item.name, (note,))
    return FilePart(item.start, item.end, item.name, tuple(item.notes))


def _outside_sections(document: Document) -> dict[str, FilePart]:
    parts, sections = {WHOLE: FilePart(0, len(document.text))}, document.sections
    if sections:
        parts[COVER] = FilePart(0, sections[0].start)
        parts[BACK] = FilePart(sections[-1].end, len(document.text))
    return parts


def _statement(document: Document, name: str) -> FilePart | None:
    kind = statement_named(name)
    parts = [part for part in find_statements(document.content) if part.kind == kind] if kind else []
    return FilePart(parts[0].start, parts[-1].end) if parts else None


def _under_heading(document: Document, name: str) -> FilePart | None:
    """To the next note, or else to the end of its section, since plain text does not rank its headings."""
    headings = list(possible_headings(document.content))
    wanted = re.compile(rb"(?<!\w)%s(?!\w)" % re.escape(fold(name).encode()))
    found = [line for line in headings if name.strip() and wanted.search(fold(line.words).encode())]
    if not found:
        return None
    longest_fit = 2 * len(name) + NUMBERING_CHARACTERS
    best = min(found, key=lambda line: (not _NOTE.match(line.words), len(line.words) > longest_fit))
    ends = [item.end for item in document.sections if item.end > best.start]
    if note := _NOTE.match(best.words):
        later = (line for line in headings if line.start > best.start and _NOTE.match(line.words))
        ends += [line.start for line in later if not line.words.startswith(f"{note[0]} ")]
    notes = [
        f"Also a heading: {line.words}, at {document.locate(line.start, line.end)}"
        for line in found[: OTHERS_SHOWN + 1]
        if line is not best
    ]
    return FilePart(best.start, min(ends, default=len(document.text)), best.words, tuple(notes))


def contents_of(document: Document) -> list[str]:
    """Each name that `section` takes, with its size. Empty for a file with no sections."""
    if not (sections := document.sections):
        return []
    text, outside = document.text, _outside_sections(document)

    def entry(name: str, start: int, end: int) -> str:
        return f"{name}: {estimate_tokens(text[start:end]):,}"

    lines = [entry(COVER, *outside[COVER][:2])]
    for item in sections._items.values():
        shown = item.target or item
        lines.append(entry(f"{item.name} ({item.title})" if item.item else item.name, shown.start, shown.end))
    if len(sections.after) > SIGNATURES_LENGTH:
        lines.append(entry(f"{BACK} (what follows the last section)", *outside[BACK][:2]))
    titles = (heading.words for heading in possible_headings(document.content))
    notes = {title for title in titles if _NOTE.match(title) and len(title) > len("Note 10")}
    return lines + sorted(notes, key=lambda note: (int(re.findall(r"\d+", note)[0]), note))
