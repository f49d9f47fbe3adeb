"""One file's statements and standard metrics, as figures that cite it."""

from collections.abc import Callable
from decimal import Decimal
from functools import cached_property

from kit.analysis.figures.about import About
from kit.analysis.figures.facts import facts_in
from kit.analysis.figures.figure import Figure, SourceFigure
from kit.analysis.figures.written import as_printed
from kit.analysis.filings.spans import Span
from kit.analysis.financials.formulas import signed_sum
from kit.analysis.financials.printed import NO_SCALE, Addend, Entry, PrintedRow, PrintedStatement
from kit.analysis.financials.report_cache import Summary
from kit.analysis.quoting.citation import Citation, citation_at
from kit.analysis.quoting.locator import file_address, fragment
from kit.analysis.quoting.pinned import PinnedText
from kit.analysis.source_view import SourceView
from kit.documents import Anchor
from kit.store.file import File
from kit.store.inventory import Inventory
from kit.store.store import Store


class ReportedNumber(SourceFigure):
    """An entry as its source gives it: a tagged one has its tag's sign. Only citing it loads the text."""

    def __init__(self, report: "Report", label: str, entry: Entry) -> None:
        self._report, self._entry = report, entry
        notes = (entry.doubt,) if entry.doubt else ()
        self._about = About(entry.unit, *entry.span, report.inventory.ticker, label, notes=notes)
        self.decimals = entry.decimals

    @property
    def value(self) -> Decimal:
        """Exact and fully scaled."""
        printed = Decimal(self._entry.value)
        return printed.copy_negate() if self._entry.negated else printed

    @property
    def scale_known(self) -> bool:
        """False where the source does not say whether it is in units, thousands or millions."""
        return self._entry.doubt != NO_SCALE

    @property
    def _pinned(self) -> PinnedText:
        return PinnedText(self._report.store, self._report.inventory, self._report.file)

    @property
    def path(self) -> str:
        """The file that has it."""
        return self._report.file.path

    @property
    def span(self) -> tuple[int, int]:
        """Its place in the document's text."""
        report, entry = self._report, self._entry
        if entry.written:
            return report.store.texts.get(report.file).span(Anchor("bytes", entry.start, entry.end))
        return entry.start, entry.end

    @property
    def printed(self) -> Decimal:
        """The number as printed: unscaled, and with the printed sign."""
        report, value = self._report, Decimal(self._entry.value)
        if self._entry.written:
            return value
        text = report.store.texts.get(report.file).text
        return as_printed(text, *self.span, value).copy_sign(value)

    @cached_property
    def citation(self) -> Citation:
        """The number as printed, and its place."""
        report, entry = self._report, self._entry
        inventory, file = report.inventory, report.file
        if entry.written:
            address = file_address(inventory.ticker, inventory.version, file.path, file.sha256)
            locator = address + fragment(Anchor("bytes", entry.start, entry.end))
            return Citation(entry.written, locator, view=lambda: SourceView(self._pinned, *self.span))
        if entry.start < entry.end:
            return citation_at(self._pinned, entry.start, entry.end)
        own = (entry.start, self.value, *entry.span)
        hidden = (fact for fact in facts_in(report.store, inventory, [file]) if fact.hidden)
        return next(f for f in hidden if (f.start, f.value, f.period_start, f.period_end) == own).citation


class Report:
    """Only `statements` loads them, with `load`. `file` has the form and dates that the document states."""

    def __init__(
        self,
        store: Store,
        inventory: Inventory,
        file: File,
        summary: Summary,
        load: Callable[[], dict[str, PrintedStatement]],
    ) -> None:
        self.store, self.inventory = store, inventory
        self._listed, self._summary, self._load = file, summary, load
        self.columns: dict[str, list[Span]] = summary.columns
        """The periods of each statement that it has."""

    @property
    def gaps(self) -> dict[str, str]:
        """Why a statement or a metric could not be read, by its name."""
        return self._summary.gaps()

    @property
    def metrics(self) -> list[str]:
        """The standard names that it has figures for."""
        return self._summary.metrics()

    @cached_property
    def file(self) -> File:
        return self._summary.description.applied_to(self._listed)

    @cached_property
    def statements(self) -> dict[str, PrintedStatement]:
        """By kind. They are shared with other callers, so leave them as they are."""
        return self._load() if self.columns else {}

    def sums(self, metric: str) -> list[list[Addend]]:
        """One for each period that the file reports, at the cost of that metric alone."""
        return self._summary.sums(metric)

    def sum_of(self, terms: list[Addend], metric: str | None = None) -> Figure:
        """The figure that some of its numbers add up to."""
        total = signed_sum(
            (-sign if entry.negated else sign, ReportedNumber(self, label, entry))
            for sign, label, entry in terms
        )
        label = terms[0].label if len(terms) == 1 else (metric or "").replace("_", " ").capitalize()
        return total._with(metric=metric, label=label)

    def figure(self, row: PrintedRow, entry: Entry) -> Figure:
        """A number of a statement, with the sign that is printed."""
        return self.sum_of([Addend(1, row.label or row.section or "", entry)], row.name)
