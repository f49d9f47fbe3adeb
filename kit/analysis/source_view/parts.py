"""Choosing what shows of a place: its facts, or else the tables and paragraphs that it meets."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from weakref import WeakKeyDictionary

from markupsafe import Markup

from kit.analysis.fact_cache import tagged_in
from kit.analysis.source_view.facts import fact_among
from kit.analysis.source_view.marking import Block, Span, meets
from kit.analysis.source_view.prose import paragraphs_at, prose
from kit.analysis.source_view.table import CitedRows
from kit.analysis.stored_text import StoredText
from kit.analysis.table_cache import TablesByPlace, file_tables
from kit.documents import Anchor
from kit.documents.furniture import LINE
from kit.documents.tables.tidy import Tidy
from kit.documents.xbrl import Context, TaggedNumber
from kit.errors import KitError

FEWEST_NEIGHBOURS = 2
CHARACTERS_A_ROW = 100
# For a longer place, reading all the file's tables at once is cheaper.
READ_BY_PLACE = 20_000
MOST_FACTS = 20
LONGEST_COMPARED = 2000

_LETTERS_OR_DIGITS = re.compile(r"[^\W\d_]+|\d+")


class ReadFile(TablesByPlace):
    """What the views of one file share, as the many citations of a memo do."""

    def __init__(self, document: StoredText) -> None:
        super().__init__(document._store, document.file, document.content)
        self._inventory = document._inventory

    @cached_property
    def facts(self) -> tuple[list[TaggedNumber], list[Context]]:
        packed, _ = tagged_in(self._store, self._inventory, self._file)
        return packed.by_place(), packed.contexts

    def tables(self, start: int, end: int) -> list[Tidy]:
        """Those with a row in the span. A table that only lays out prose is none."""
        found = []
        with suppress(KitError):
            if end - start > READ_BY_PLACE:
                found = file_tables(self._store, self._file, None).tables
            elif not self.is_in_paragraph(start, end):
                found = [table for table, _ in self.meeting(start, end)]
        with_figures = {
            table.start: table
            for table in found
            if meets(((line.start, line.end) for line in table.lines), start, end)
            and len(table.columns) > 1
            and any(column.type != "text" or column.header for column in table.columns)
        }
        return [with_figures[place] for place in sorted(with_figures)]


_files: WeakKeyDictionary[StoredText, ReadFile] = WeakKeyDictionary()


def read_file(document: StoredText) -> ReadFile:
    return _files.get(document) or _files.setdefault(document, ReadFile(document))


def facts_at(document: StoredText, span: Span, hidden: Anchor | None) -> list[TaggedNumber]:
    """The facts there that no page shows."""
    if not hidden and document.content.kind != "xml":
        return []
    numbers, _ = read_file(document).facts
    if hidden:
        return [n for n in numbers if (n.first_byte, n.last_byte) == (hidden.start, hidden.end)]
    return [number for number in numbers if meets([span], number.start, number.end)]


class Parts:
    """`blocks` show the span up to `end`."""

    def __init__(
        self,
        document: StoredText,
        span: Span,
        marks: Sequence[Span],
        hidden: Anchor | None,
        context: int,
        longest: int | None,
    ) -> None:
        self._content, self._marks, self._context = document.content, marks, context
        self.file = read_file(document)
        start, self.end = span
        facts = facts_at(document, span, hidden)
        if facts and (len(facts) == 1 or hidden or self._holds_only(span, facts)):
            self.blocks = [fact_among(fact, *self.file.facts) for fact in facts[:MOST_FACTS]]
            return
        self.end = min(self.end, start + longest) if longest else self.end
        self.blocks = list(self._blocks(start, self.end))
        if self.end < span[1]:
            rest = f"… The place has {span[1] - start:,} characters. Only its start is shown."
            self.blocks.append(Block(Markup('<p class="quiet">{}</p>').format(rest), rest))

    def _holds_only(self, span: Span, facts: Sequence[TaggedNumber]) -> bool:
        return len(facts) <= MOST_FACTS and len(self._content.text[slice(*span)].split()) == len(facts)

    def _blocks(self, start: int, end: int) -> Iterator[Block]:
        tables = self.file.tables(start, end)
        neighbours = max(FEWEST_NEIGHBOURS, self._context // CHARACTERS_A_ROW)
        at = start
        for table in tables:
            block = CitedRows(self._content, table, (start, end), self._marks, neighbours).block()
            if self._shows(block, max(start, table.start), min(end, table.end)):
                yield from self._prose(at, table.start, clip=True)
                yield block
                at = max(at, table.end)
        yield from self._prose(at, end, clip=at > start)

    def _shows(self, block: Block, start: int, end: int) -> bool:
        """Reading a table can lose words, such as those of a cover page. The cited ones must all show."""
        if end - start > LONGEST_COMPARED:
            return True
        return all(word in block.text for word in _LETTERS_OR_DIGITS.findall(self._content.text, start, end))

    def _prose(self, start: int, end: int, *, clip: bool) -> Iterator[Block]:
        """With `clip`, the span lies beside a table, whose rows must not show again as context."""
        content, furniture = self._content, self.file.furniture
        if clip and not LINE.search(content.text, start, max(start, end)):
            return
        # A running header may itself be what is cited.
        furniture = {at: to for at, to in furniture.items() if not (at <= start < to or at < end <= to)}
        found = paragraphs_at(content, furniture, start, max(end, start + 1), 0 if clip else self._context)
        for first, last in found:
            if meets([(start, end)], first, last) or not self._is_row(first, last):
                yield prose(content, furniture, (first, last), self._marks)

    def _is_row(self, start: int, end: int) -> bool:
        """A PDF's text has no tab between cells."""
        content = self._content
        return "\t" in content.text[start:end] or (
            content.kind == "pdf" and bool(self.file.tables(start, end))
        )
