"""One company's files, and the lines and sentences in them that a subject names."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice

from kit.analysis.figures.cells import CellFigure
from kit.analysis.figures.facts import facts_in
from kit.analysis.figures.places import FileFigures
from kit.analysis.filings.calendar import FiscalCalendar, kind_of_file
from kit.analysis.financials.filed import needed_files
from kit.analysis.financials.history import FinancialHistory
from kit.analysis.memos.context.topics import Topic, Topics
from kit.analysis.memos.suggestions.lines import FigureLine, names, row_line, standard_line, tagged_lines
from kit.analysis.memos.suggestions.subject import Subject
from kit.analysis.memos.suggestions.timing import CompanyPeriods
from kit.analysis.quoting.pinned import PinnedText
from kit.errors import KitError
from kit.store.file import File
from kit.store.inventory import Inventory
from kit.store.store import Store

MOST_MENTIONS = 120
MOST_ROWS = 25
LONGEST_ROW = 300
_FIGURES = re.compile(r"\d[\d,.]*\)?\s*%?\s+[$(\s]*\d")


class CompanyFigures:
    """`files` are in the store, the newest first. Nothing is read until a number needs it."""

    def __init__(self, store: Store, inventory: Inventory, files: Sequence[File], topics: Topics) -> None:
        self._store, self._inventory, self._files, self._topics = store, inventory, files, topics
        self._opened: dict[str, FileFigures] = {}
        self._standard: dict[str, FigureLine] = {}
        self._rows: dict[frozenset[str], list[FigureLine]] = {}

    def open(self, path: str) -> FileFigures:
        if path not in self._opened:
            file = self._inventory.file(path)
            self._store.blobs.verify(file)
            document = PinnedText(self._store, self._inventory, file)
            self._opened[path] = FileFigures(document)
        return self._opened[path]

    @cached_property
    def _history(self) -> FinancialHistory:
        return FinancialHistory(self._store, self._inventory, needed_files(self._files))

    @cached_property
    def times(self) -> CompanyPeriods:
        filed = self._history.filed
        years = [
            file.period_end for file in filed.files if file.period_end and kind_of_file(file) == "annual"
        ]
        calendar = filed._calendar if filed.files else FiscalCalendar(self._files)
        return CompanyPeriods(calendar, [*sorted(years)[-1:], *filed.periods().ends[-1:]])

    def standard(self, topics: frozenset[Topic]) -> list[FigureLine]:
        lines = []
        for metric in self._history.vocabulary.metrics.values():
            own = self._topics.by_name.get(metric.name)
            if own and any(names(topic, own) for topic in topics):
                if metric.name not in self._standard:
                    self._standard[metric.name] = standard_line(self._history, metric, own)
                lines.append(self._standard[metric.name])
        return lines

    @cached_property
    def tagged(self) -> list[FigureLine]:
        return list(tagged_lines(facts_in(self._store, self._inventory, self._files), self._topics))

    def rows(self, subject: Subject) -> list[FigureLine]:
        """The untagged rows whose labels have one of the subject's words."""
        if subject.words not in self._rows:
            found = (self._rows_in(file, lowered, subject) for file, lowered in self._texts)
            self._rows[subject.words] = [row for rows in found for row in rows]
        return self._rows[subject.words]

    def _rows_in(self, file: FileFigures, lowered: str, subject: Subject) -> Iterator[FigureLine]:
        spans: dict[tuple[int, int], None] = {}
        for word in {_rarest(lowered, words) for words in (subject.narrowing, subject.words)}:
            for place in _places(lowered, word):
                start, end = lowered.rfind("\n", 0, place) + 1, lowered.find("\n", place)
                if 0 < end - start < LONGEST_ROW and _FIGURES.search(lowered, place, end):
                    spans[start, end] = None
        for span in sorted(spans)[:MOST_ROWS]:
            by_unit = defaultdict(list)
            for cell in file.within(*span):
                if isinstance(cell, CellFigure) and cell.period_end:
                    by_unit[cell.unit].append(cell)
            yield from (row_line(cells, self._topics) for cells in by_unit.values())

    def mentions(self, subject: Subject) -> Iterator[tuple[FileFigures, int]]:
        """Where each file has the subject's rarest word."""
        for file, lowered in self._texts:
            yield from ((file, place) for place in _places(lowered, _rarest(lowered, subject.words)))

    @cached_property
    def _texts(self) -> list[tuple[FileFigures, str]]:
        texts = []
        for file in self._files:
            with suppress(KitError):
                figures = self.open(file.path)
                # The dotted capital is the one letter that is longer in lower case.
                texts.append((figures, figures.document.text.replace("İ", "I").lower()))
        return texts


def _rarest(lowered: str, words: frozenset[str]) -> str:
    counts = sorted((lowered.count(word), word) for word in words)
    return next((word for count, word in counts if count), "")


def _places(lowered: str, word: str) -> list[int]:
    found = re.finditer(re.escape(word), lowered) if word else iter(())
    return [each.start() for each in islice(found, MOST_MENTIONS)]
