"""The figures at a place in a file: tagged facts, table cells, and numbers in sentences."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from functools import cached_property

from kit.analysis.fact_cache import is_cached, tagged_in
from kit.analysis.figures.cells import CellFigure, TableContext
from kit.analysis.figures.fact import Fact, TaggedFile
from kit.analysis.figures.facts import may_have_facts
from kit.analysis.figures.figure import SourceFigure
from kit.analysis.figures.prose import SentenceFigure, sentence_figures
from kit.analysis.quoting.pinned import PinnedText
from kit.analysis.table_cache import TablesByPlace
from kit.documents import Anchor
from kit.documents.extraction import markup_of
from kit.documents.sentences import sentences_at
from kit.documents.tables.tidy import Line, Tidy
from kit.documents.xbrl import Context, Tagged, TaggedNumber
from kit.documents.xbrl.passages import PassageFacts

READ_BY_PASSAGE = 40_000
"""After so many characters, reading and caching all the facts is cheaper."""
SHORT_PASSAGE = 200
# One that ends otherwise may have a footnote mark.
_ROW_LABEL = re.compile(r"([A-Z][^\t]*[A-Za-z]{2}\)?)\t")
_DIGIT = re.compile(r"\d")


class FileFigures:
    """Make one for each file, and ask it about many places. It reads only the tables at those places."""

    def __init__(self, document: PinnedText) -> None:
        self._store, self._inventory, self.document = document._store, document._inventory, document
        self._tables = TablesByPlace(self._store, document.file, document.content)
        self._contexts: dict[int, TableContext] = {}
        self._characters_left = READ_BY_PASSAGE

    def within(self, start: int, end: int) -> list[SourceFigure]:
        """Each figure that this span of the text meets, whole and in order. Dates and years are none.

        A number is its tagged fact, else its table cell, else a number in a sentence.
        """
        found: list[SourceFigure] = [*self._facts_within(start, end)]
        if found and not self._has_other_digits(found, start, end):
            return found
        cells = list(self._cells_within(start, end))
        # A cell's other digits are footnote marks.
        taken = [*found, *cells]
        found += _apart_from(found, cells)
        if not found or self._has_other_digits(taken, start, end):
            found += _apart_from(taken, self._in_sentences(start, end))
        return sorted(found, key=lambda figure: figure.span)

    def hidden_at(self, anchor: Anchor) -> list[SourceFigure]:
        """The facts in these bytes that the page does not show, and that so have no span of text."""
        return [
            PlacedFact(self, number, [])
            for number in (self._numbers if anchor.unit == "bytes" else ())
            if number.start == number.end
            and anchor.start <= number.first_byte < number.last_byte <= anchor.end
        ]

    def around(self, start: int, end: int) -> tuple[int, int]:
        """The span of the table rows, or else the sentences, that hold this span."""
        spans = [(start, end)]
        if self.document.content.kind != "html" and (lines := list(self._lines_within(start, end))):
            spans += [(line.start, line.end) for _, line in lines]
        else:
            spans += [(part.start, part.end) for part in sentences_at(self.document.content, start, end)]
        return min(first for first, _ in spans), max(last for _, last in spans)

    def _has_other_digits(self, figures: list[SourceFigure], start: int, end: int) -> bool:
        for first, last in sorted(figure.span for figure in figures):
            if _DIGIT.search(self.document.text, start, first):
                return True
            start = max(start, last)
        return bool(_DIGIT.search(self.document.text, start, end))

    @cached_property
    def _tagged(self) -> tuple[TaggedFile, list[Context], list[TaggedNumber]]:
        packed, main = tagged_in(self._store, self._inventory, self.document.file)
        source = TaggedFile(self._store, self._inventory, self.document.file, main)
        source.document = self.document
        return source, packed.contexts, packed.by_place()

    @cached_property
    def _numbers(self) -> list[TaggedNumber]:
        if self.document.content.kind not in ("html", "xml") or not may_have_facts([self.document.file]):
            return []
        return self._tagged[2]

    def _facts_within(self, start: int, end: int) -> Iterator["PlacedFact"]:
        passage = self._passage(start, end)
        numbers = sorted(passage.numbers, key=lambda number: number.start) if passage else self._numbers
        first = bisect_left(numbers, start, key=lambda number: number.start)
        while first and numbers[first - 1].end > start:
            first -= 1
        by_place: dict[int, list[TaggedNumber]] = {}
        for number in numbers[first : bisect_left(numbers, end, key=lambda number: number.start)]:
            if number.start < number.end and number.value is not None:
                by_place.setdefault(number.start, []).append(number)
        return (PlacedFact(self, number, others, passage) for number, *others in by_place.values())

    def _passage(self, start: int, end: int) -> Tagged | None:
        """A memo cites a few places of a filing, and reading all its facts costs more than its text did."""
        self._characters_left -= max(end - start, SHORT_PASSAGE)
        return self._passages.within(start, end) if self._characters_left > 0 and self._passages else None

    @cached_property
    def _passages(self) -> PassageFacts | None:
        content, file = self.document.content, self.document.file
        if content.kind != "html" or not may_have_facts([file]) or is_cached(self._store, file):
            return None
        return PassageFacts(markup_of(self._store.blobs.read(file), content), content)

    @cached_property
    def _own_file(self) -> TaggedFile:
        source = TaggedFile(self._store, self._inventory, self.document.file)
        source.document = self.document
        return source

    def _plain_label(self, place: int) -> str | None:
        """An HTML row's label from the text alone, where the line before shows that a row starts."""
        text = self.document.text
        first = text.rfind("\n", 0, place) + 1
        before = text[text.rfind("\n", 0, max(0, first - 1)) + 1 : first].rstrip()
        label = _ROW_LABEL.match(text, first, place)
        is_plain = label and self.document.content.kind == "html" and ("\t" in before or before.endswith(":"))
        return " ".join(label[1].split()) if label and is_plain else None

    def _lines_within(self, start: int, end: int) -> Iterator[tuple[TableContext, Line]]:
        if self._tables.is_in_paragraph(start, end):
            return
        seen = set()
        for tidy, statement in self._tables.meeting(start, end):
            lines = tidy.lines
            # Only a PDF's rows may be out of order, and only a data file's are many.
            if self.document.content.kind != "pdf":
                first = bisect_right(lines, start, key=lambda line: line.end)
                lines = lines[first : bisect_left(lines, end, key=lambda line: line.start)]
            for line in lines:
                if line.start < end and start < line.end and line.start not in seen:
                    seen.add(line.start)
                    yield self._context(tidy, statement), line

    def _context(self, tidy: Tidy, statement: str | None) -> TableContext:
        def facts_by_place() -> dict[int, Fact]:
            return {fact.start: fact for fact in self._facts_within(tidy.start, tidy.end)}

        if id(tidy) not in self._contexts:
            self._contexts[id(tidy)] = TableContext(self.document, tidy, statement, facts_by_place)
        return self._contexts[id(tidy)]

    def _cells_within(self, start: int, end: int) -> Iterator[CellFigure]:
        for table, line in self._lines_within(start, end):
            for column, cell in zip(table.tidy.columns, line.cells, strict=True):
                if cell and cell.start < end and start < cell.end and CellFigure.holds(column, cell):
                    figure = CellFigure(table, line, column, cell)
                    if figure.span[0] < end and start < figure.span[1]:
                        yield figure

    def _in_sentences(self, start: int, end: int) -> list[SentenceFigure]:
        return [
            figure
            for sentence in sentences_at(self.document.content, start, end)
            for figure in sentence_figures(self.document, sentence.start, sentence.end)
            if figure.span[0] < end and start < figure.span[1]
        ]


def _apart_from(known: list[SourceFigure], others: Iterable[SourceFigure]) -> list[SourceFigure]:
    taken = {place for figure in known for place in range(*figure.span)}
    return [figure for figure in others if taken.isdisjoint(range(*figure.span))]


class PlacedFact(Fact):
    """A fact that knows the row and the column in which it is printed."""

    def __init__(
        self,
        figures: FileFigures,
        number: TaggedNumber,
        others: list[TaggedNumber],
        passage: Tagged | None = None,
    ) -> None:
        source, contexts = (figures._own_file, passage.contexts) if passage else figures._tagged[:2]
        super().__init__(source, number, contexts[number.context])
        self._figures = figures
        self.other_tags = [Fact(source, other, contexts[other.context]) for other in others]
        """One printed number may be tagged several times, as basic and diluted earnings often are."""

    @cached_property
    def cell(self) -> CellFigure | None:
        """The table cell that shows it, if any."""
        return None if self.hidden else next(self._figures._cells_within(*self.span), None)

    @property
    def row_label(self) -> str:
        """The label of its printed row, if it stands in a table."""
        plain = None if self.hidden else self._figures._plain_label(self.start)
        return plain or (self.cell.row_label if self.cell else "")

    @property
    def heading(self) -> str:
        """The headings above its column, if it stands in a table."""
        return self.cell.heading if self.cell else ""

    @property
    def section(self) -> str:
        """The heading above its row, if it stands in a table."""
        return self.cell.section if self.cell else ""
