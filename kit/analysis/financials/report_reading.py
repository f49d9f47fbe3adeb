"""Reading one file's statements, from its tables or, if it is an XBRL instance, from its facts."""

from bisect import bisect_right
from collections.abc import Iterable
from functools import cache, cached_property

from kit.analysis.fact_cache import tagged_in
from kit.analysis.figures.fact import Fact, TaggedFile
from kit.analysis.figures.facts import Facts, facts_in
from kit.analysis.figures.table import Table
from kit.analysis.figures.tables import statement_tables_of
from kit.analysis.filings.calendar import FiscalCalendar
from kit.analysis.filings.spans import Span
from kit.analysis.financials import vocabulary
from kit.analysis.financials.dating import ColumnDates
from kit.analysis.financials.dependence import Dependence, calendar_of, dated_documents
from kit.analysis.financials.instances import WITHOUT_LINKBASES, InstanceStatements
from kit.analysis.financials.linkbase_files import LINKBASE_SUFFIXES, linkbase_sources, may_be_instance
from kit.analysis.financials.metrics import metrics_of
from kit.analysis.financials.misreadings import SCALE_WORD
from kit.analysis.financials.printed import Entry, PrintedReport, PrintedStatement, TaggedEntry
from kit.analysis.financials.reading import statement_from_tables
from kit.analysis.main_documents import PAGE_SUFFIXES, beside
from kit.analysis.statements import MAIN_KINDS, TITLES, may_be_primary
from kit.documents import MAX_DOCUMENT_BYTES, Text
from kit.documents.cover import describe
from kit.documents.encoding import decode_source
from kit.documents.markup import content as characters_of
from kit.documents.xbrl import Context, Tagged, TaggedNumber, read_tagged
from kit.documents.xbrl.linkbases import Linkbases, read_linkbases, schema_named_in
from kit.documents.xbrl.reader import is_instance
from kit.errors import UnreadableError
from kit.store.descriptions import Description
from kit.store.file import File
from kit.store.inventory import Inventory
from kit.store.store import Store

HEADING_REACH = 150
_PRINTED = ("html", "pdf", "text", "docx")

_StatementsAndFacts = tuple[dict[str, PrintedStatement], list[TaggedEntry]]


class ReportReader:
    """For one file. `read` also fills in its description, and the other files that it was read with."""

    def __init__(self, store: Store, inventory: Inventory, file: File) -> None:
        self._store, self._inventory, self._file = store, inventory, file
        self._vocabulary = vocabulary.load(store.home)
        self._tables: list[Table] = []
        self._is_in_notes = cache(self._vocabulary.is_in_notes)
        self._gaps: dict[str, str] = {}
        self._remedy = ""
        self.description = Description()
        self.others: list[File] | None = None
        """The snapshot's files that could change the result. None if the file stands alone."""
        self.dependence = Dependence()

    def read(self) -> PrintedReport:
        try:
            statements, facts = self._from_instance() or self._from_text()
        except UnreadableError as error:
            return PrintedReport({}, {}, dict.fromkeys(MAIN_KINDS, f"The file cannot be read. {error}"))
        metrics, gaps = metrics_of(statements, facts, self._vocabulary, is_scaled=self._is_scaled())
        if "balance" in statements and WITHOUT_LINKBASES in statements["balance"].notes:
            # A sum of only some of the borrowings would be too low, and look right.
            metrics.pop("total_debt", None)
            gaps["total_debt"] = f"The balance sheet's own lines are not known. {WITHOUT_LINKBASES}"
        absent = {
            kind: f"No {TITLES[kind]} was found in the file.{self._remedy}"
            for kind in MAIN_KINDS
            if kind not in statements
        }
        return PrintedReport(statements, metrics, absent | self._gaps | gaps)

    def _is_scaled(self) -> bool:
        starts = [table._tidy.start for table in self._tables]
        text = self._store.texts.get(self._file).text if starts else ""
        return any(
            SCALE_WORD.search(text, max(0, start - HEADING_REACH), start + HEADING_REACH) for start in starts
        )

    def _from_text(self) -> _StatementsAndFacts:
        content, statements = self._store.texts.get(self._file), {}
        self.description = Description.of(content)
        if content.unread_pages:
            self._remedy = " Some of its pages are images: add a copy made with OCR."
        if content.kind in _PRINTED:
            self._tables = statement_tables_of(self._store, self._inventory, self._file, lambda: self._facts)
        for kind in MAIN_KINDS:
            own = [table for table in self._tables if table.statement == kind]
            dates = ColumnDates(content, lambda: self.calendar)
            statement = statement_from_tables(kind, own, dates)
            self.dependence.periods += sorted(dates.asked_periods)
            if statement:
                statements[kind] = statement
            elif own:
                self._gaps[kind] = (
                    f"The columns of the {TITLES[kind]} give no dates. "
                    "Add an annual or quarterly report, which shows the company's fiscal calendar."
                )
        in_notes = (fact for fact in self._facts if self._is_in_notes(fact.concept))
        return statements, _entries((fact._number, fact._context) for fact in in_notes)

    @cached_property
    def calendar(self) -> FiscalCalendar:
        self.others = dated_documents(self._inventory)
        return calendar_of(self._store, self._inventory)

    @cached_property
    def _facts(self) -> Facts:
        store, inventory, file = self._store, self._inventory, self._file
        kind = store.texts.get(file).kind
        tagged = self._needed_numbers() if kind == "html" else Tagged([], [], [])
        if tagged.needs_definitions:
            self.others, self.dependence.needs_main_document = beside(inventory, file, PAGE_SUFFIXES), True
            if main := tagged_in(store, inventory, file)[1]:
                # An exhibit's form and dates are those of its filing.
                self.description = Description.of(store.texts.get(main))
            return facts_in(store, inventory, [file])
        source = TaggedFile(store, inventory, file)
        facts = [Fact(source, number, tagged.contexts[number.context]) for number in tagged.numbers]
        return Facts(facts, inventory.ticker, inventory.version, [])

    def _needed_numbers(self) -> Tagged:
        """Those in the statements, and those of the notes that a metric may use: a small part of all."""
        content = self._store.texts.get(self._file)
        starts = sorted(content.to_source.start(table._tidy.start) for table in self._tables)
        ends = sorted(content.to_source.end(table._tidy.end - 1) for table in self._tables)

        def wanted(concept: str, place: int) -> bool:
            return bisect_right(starts, place) > bisect_right(ends, place) or self._is_in_notes(concept)

        return read_tagged(
            decode_source(self._store.blobs.read(self._file)).characters, content, wanted=wanted
        )

    def _from_instance(self) -> _StatementsAndFacts | None:
        """None for any other file. An instance's text is mostly the notes' HTML, so it is not extracted."""
        store, file = self._store, self._file
        is_xml = may_be_instance(file) or store.texts.get(file).kind == "xml"
        if not is_xml or file.size > MAX_DOCUMENT_BYTES:
            return None
        data = store.blobs.read(file)
        source, _, to_bytes = decode_source(data)
        if not is_instance(source):
            return None
        self.description = Description.of(self._described(source))
        faults, schema = [], schema_named_in(data)
        self.others, self.dependence.schema = beside(self._inventory, file, LINKBASE_SUFFIXES), schema
        try:
            linkbases = read_linkbases(linkbase_sources(store, self._inventory, file, schema), may_be_primary)
        except UnreadableError as error:
            linkbases, faults = Linkbases(), [str(error)]
        outline = InstanceStatements(linkbases)
        verbatim = Text(source, "xml", source_to_bytes=to_bytes)
        verbatim.to_source.add_run(len(source), 0)
        tagged = read_tagged(
            source, verbatim, wanted=lambda c, _: c in outline.concepts or self._is_in_notes(c)
        )
        facts = _entries(((number, tagged.contexts[number.context]) for number in tagged.numbers), verbatim)
        statements = outline.filled_with(facts)
        for statement in statements.values():
            statement.notes += faults
        return statements, facts

    def _described(self, instance: str) -> Text:
        """Before 2010 no fact named the fiscal year, and only the text does."""
        if "DocumentFiscalYearFocus" not in instance:
            return self._store.texts.get(self._file)
        describe(text := Text("", "xml"), instance)
        return text


def _entries(
    facts: Iterable[tuple[TaggedNumber, Context]], instance: Text | None = None
) -> list[TaggedEntry]:
    """Those with a value and a date. `instance` is the source that they were read from, if it is one."""
    found = []
    for number, (first_day, last_day, dimensions) in facts:
        if number.value is None or not last_day:
            continue
        start, end, written = number.start, number.end, ""
        if instance:
            written = characters_of(instance.text[start:end])
            start, end = instance.source_to_bytes.start(start), instance.source_to_bytes.end(end - 1)
        entry = Entry(
            number.value, number.unit, Span(first_day, last_day), number.decimals, start, end, written=written
        )
        found.append(TaggedEntry(number.concept, tuple(member for _, member in dimensions), entry))
    return found
