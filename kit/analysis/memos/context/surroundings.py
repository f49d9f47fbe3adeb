"""Where a cited figure stands in its source: its tags, and its cell or its sentence."""

import re
from functools import cached_property

from kit.analysis.figures.cells import CellFigure
from kit.analysis.figures.fact import Fact
from kit.analysis.figures.figure import SourceFigure
from kit.analysis.figures.places import PlacedFact
from kit.analysis.memos.context.governed import Governed
from kit.analysis.memos.context.reading import LONGEST_SENTENCE, SentenceReader
from kit.analysis.memos.support import CitedPlace
from kit.documents.dates import day_of


class Surroundings:
    """The tag is read first, since the row and the sentence cost more and are seldom needed."""

    def __init__(self, place: CitedPlace, reader: SentenceReader) -> None:
        assert place.figure
        self.place, self.reader, self.lexicon = place, reader, reader.topics
        self.figure: SourceFigure = place.figure
        self.document = place.document
        self.tags = (
            [self.figure, *getattr(self.figure, "other_tags", ())] if isinstance(self.figure, Fact) else []
        )
        self.start, self.end = day_of(self.figure.period_start), day_of(self.figure.period_end)

    @cached_property
    def cell(self) -> CellFigure | None:
        if isinstance(self.figure, PlacedFact):
            return self.figure.cell if self._is_in_row else None
        return self.figure if isinstance(self.figure, CellFigure) else None

    @cached_property
    def _is_in_row(self) -> bool:
        text, start = self.document.text, self.place.start
        end = text.find("\n", start)
        return text.find("\t", text.rfind("\n", 0, start) + 1, len(text) if end < 0 else end) >= 0

    @cached_property
    def sentence(self) -> Governed | None:
        """The source's own words, unless it stands in a table's row."""
        place = self.place
        if isinstance(self.figure, CellFigure) or place.start == place.end:
            return None
        if self._is_in_row and not re.search(
            r"[a-z]\s+\S{0,4}$",
            self.document.text[max(0, place.start - 12) : place.start].rpartition("\t")[2],
        ):
            return None
        first, last = place.statement_span
        if last - first > LONGEST_SENTENCE:
            return None
        found = self.reader.number_at(place.statement, place.start - first, place.end - first)
        return found and Governed(*found)
