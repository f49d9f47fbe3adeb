"""kit_read: a file's outline, or a part of its text with a locator over each passage and table."""

import asyncio
from dataclasses import dataclass, field

from kit.analysis.document import Document
from kit.analysis.quoting.clipping import whole_span
from kit.analysis.quoting.short import SCHEME, ShortLocator
from kit.analysis.whereabouts import Whereabouts
from kit.documents.page_numbers import PrintedPage, page_label
from kit.errors import InputError
from kit.research import parts
from kit.research.evidence import Evidence
from kit.research.limits import Reply
from kit.research.lines import ReadLine, headings_of, lines_of, unsaid
from kit.research.parts import FilePart
from kit.research.replies import Budget, fitting, label_of, listed, position_of

PASSAGE_CHARACTERS = 2500
LONGEST_TOKEN = 10
LABEL_TOKENS, PDF_LABEL_TOKENS = 22, 40


async def read(
    evidence: Evidence,
    ticker: str,
    path: str | None,
    section: str | None,
    page: str | None,
    table: str | None,
    max_tokens: int,
    cursor: str | None,
) -> Reply:
    if sum(map(bool, (section, page, table))) > 1:
        raise InputError("Give only one of section, page and table.")
    inventory, anchor = await evidence.inventory(ticker), None
    if path and path.startswith(SCHEME):
        short = ShortLocator.parse(path)
        pinned, anchor = await evidence.sources.with_hash(short.ticker, short.sha256), short.anchor
        inventory, file = pinned._inventory, pinned.file
    else:
        file = (await evidence.reports(inventory, path))[-1]
        await evidence.fetch(inventory, [file])

    def reply() -> Reply:
        document = Document(evidence.store, inventory, file)
        if part := _named(document, section, page, table) or (
            anchor and parts.around(document, anchor, max_tokens)
        ):
            return _text(evidence, document, part, max_tokens, cursor)
        if outline := parts.contents_of(document):
            heading = f"{_title(document, parts.pages_of(document))}. Its sections, with their tokens:"
            entries = [(heading, line) for line in outline]
            return listed(evidence, entries, max_tokens, cursor, [document.content.unread_reason])
        return _text(evidence, document, FilePart(0, len(document.text)), max_tokens, cursor)

    return await asyncio.to_thread(reply)


def _named(document: Document, section: str | None, page: str | None, table: str | None) -> FilePart | None:
    if section:
        return parts.section_part(document, section)
    if page:
        return parts.page_part(document, page)
    return parts.table_part(document, table) if table else None


def _title(document: Document, pages: list[PrintedPage]) -> str:
    span = f", pages {pages[0].label} to {pages[-1].label}" if pages[1:] else ""
    return f"{document.path}: {Whereabouts(document).at(None).filing}{span}"


@dataclass
class _Passage:
    """Lines that share a locator: a table's rows, or some prose of one page."""

    page: str | None
    headings: list[str]
    lines: list[ReadLine] = field(default_factory=list)

    def takes(self, line: ReadLine, page: str | None) -> bool:
        first = self.lines[0]
        if first.table or line.table:
            return bool(first.table and line.table and first.table.start == line.table.start)
        return page == self.page and line.start - first.start < PASSAGE_CHARACTERS


def _text(
    evidence: Evidence, document: Document, part: FilePart, max_tokens: int, cursor: str | None
) -> Reply:
    stamp = document.file.sha256[:4]
    start = position_of(cursor, stamp) if cursor else part.start
    if not part.start <= start <= part.end:
        raise InputError("The cursor is from another part of the file. Repeat the call that gave it.")
    notes = [] if cursor else [*part.notes, _unread(document, part)]
    budget = Budget(max_tokens, evidence.skipped, notes)
    pages = parts.pages_of(document)
    named = f"{_title(document, [])}, {part.name}" if part.name else _title(document, pages)
    title = [] if cursor else [named]
    budget.take("".join(title))
    passages, resume = _passages(document, pages, start, part.end, budget)
    lines, page = title, None
    for passage in passages:
        label = label_of(document.locate(passage.lines[0].start, passage.lines[-1].end))
        lines.append(label if passage.page in (None, page) else f"{label} page {passage.page}")
        lines += unsaid(passage.headings, lines)
        lines += [line.text for line in passage.lines]
        page = passage.page
    return budget.reply(lines, None if resume is None else f"{resume}.{stamp}")


def _passages(
    document: Document, pages: list[PrintedPage], start: int, end: int, budget: Budget
) -> tuple[list[_Passage], int | None]:
    """As many as the budget buys, and where the rest starts."""
    passages: list[_Passage] = []
    for line in lines_of(document, start, end):
        page = page_label(pages, line.start)
        passage = passages[-1] if passages and passages[-1].takes(line, page) else None
        if passage is None:
            passage = _Passage(page, headings_of(line.table) if line.table else [])
            budget.left -= PDF_LABEL_TOKENS if document.content.kind == "pdf" else LABEL_TOKENS
        if not budget.take("\n".join([*([] if passage.lines else passage.headings), line.text])):
            if passages:
                return passages, line.start
            line = _start_of(document, line, budget.left)
            return [_Passage(page, [], [line])], line.end if line.end < end else None
        if not passage.lines:
            passages.append(passage)
        passage.lines.append(line)
    return passages, None


def _start_of(document: Document, line: ReadLine, tokens: float) -> ReadLine:
    """Of a line that no reply has room for. It ends where no number is cut from its scale."""
    text = document.text
    words = fitting(
        text[line.start : min(line.end, line.start + LONGEST_TOKEN * int(tokens) + 1)],
        tokens - PDF_LABEL_TOKENS,
    )
    cut = line.start + len(words)
    whole = whole_span(text, line.start, cut, document.path)[1]
    end = whole if whole - cut < LABEL_TOKENS else cut
    return ReadLine(line.start, end, text[line.start : end])


def _unread(document: Document, part: FilePart) -> str:
    """Only what bears on this part."""
    content = document.content
    first, last = (content.page_at(offset) or 0 for offset in (max(0, part.start - 1), part.end))
    bears = content.unread_parts or any(first <= page <= last for page in content.unread_pages)
    return content.unread_reason if bears else ""
