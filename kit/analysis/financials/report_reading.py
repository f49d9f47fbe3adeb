"""Reading one file's statements, from its tables or, if it is an XBRL instance, from its facts."""

from functools import cache, cached_property

from kit.analysis.figures.cache import tagged_in
from kit.analysis.figures.fact import Fact, TaggedFile
from kit.analysis.figures.facts import Facts, facts_in
from kit.analysis.figures.table import Table
from kit.analysis.figures.tables import statement_tables_of
from kit.analysis.filings.calendar import FiscalCalendar
from kit.analysis.financials import vocabulary
from kit.analysis.financials.dating import ColumnDates
from kit.analysis.financials.instances import WITHOUT_LINKBASES, statements_from_instance
from kit.analysis.financials.metrics import metrics_of
from kit.analysis.financials.printed import KINDS, TITLES, PrintedReport, PrintedStatement
from kit.analysis.financials.reading import statement_from_tables
from kit.documents.encoding import decode_source
from kit.documents.xbrl import Tagged, read_tagged
from kit.documents.xbrl.linkbases import Linkbases, read_linkbases, schema_named_in
from kit.errors import UnreadableError
from kit.store.descriptions import Description
from kit.store.file import File
from kit.store.inventory import Inventory
from kit.store.store import Store

LINKBASE_SUFFIXES = (".xsd", "_pre.xml", "_lab.xml", "_cal.xml")
MAX_LINKBASE_BYTES = 50_000_000
_PAGES = (".htm", ".html", ".xhtml")
_PRINTED = ("html", "pdf", "text", "docx")


class ReportReader:
    """For one file. `read` also fills in its description, and the other files that it was read with."""

    def __init__(self, store: Store, inventory: Inventory, file: File) -> None:
        self._store, self._inventory, self._file = store, inventory, file
        self._vocabulary = vocabulary.load(store.home)
        self._tables: list[Table] = []
        self._gaps: dict[str, str] = {}
        self.description = Description()
        self.others: list[File] | None = None
        """The snapshot's files that could change the result. None if the file stands alone."""

    def read(self) -> PrintedReport:
        try:
            content = self._store.texts.get(self._file)
            self.description = Description.of(content)
            statements = self._from_instance() if content.kind == "xml" else self._from_tables()
            facts = self._facts
        except UnreadableError as error:
            return PrintedReport({}, {}, dict.fromkeys(KINDS, f"The file cannot be read. {error}"))
        in_notes = set(filter(self._vocabulary.is_in_notes, {fact.concept for fact in facts}))
        metrics, gaps = metrics_of(statements, [f for f in facts if f.concept in in_notes], self._vocabulary)
        if "balance" in statements and WITHOUT_LINKBASES in statements["balance"].notes:
            # A sum of only some of the borrowings would be too low, and look right.
            metrics.pop("total_debt", None)
            gaps["total_debt"] = f"The balance sheet's own lines are not known. {WITHOUT_LINKBASES}"
        unread = " Some of its pages are images: add a copy made with OCR." if content.unread_pages else ""
        absent = {
            kind: f"No {TITLES[kind]} was found in the file.{unread}"
            for kind in KINDS
            if kind not in statements
        }
        return PrintedReport(statements, metrics, absent | self._gaps | gaps)

    def _from_tables(self) -> dict[str, PrintedStatement]:
        content, statements = self._store.texts.get(self._file), {}
        if content.kind in _PRINTED:
            self._tables = statement_tables_of(self._store, self._inventory, self._file, lambda: self._facts)
        for kind in KINDS:
            own = [table for table in self._tables if table.statement == kind.removesuffix("_flow")]
            if statement := statement_from_tables(kind, own, ColumnDates(content, lambda: self._calendar)):
                statements[kind] = statement
            elif own:
                self._gaps[kind] = (
                    f"The columns of the {TITLES[kind]} give no dates. "
                    "Add an annual or quarterly report, which shows the company's fiscal calendar."
                )
        return statements

    @cached_property
    def _calendar(self) -> FiscalCalendar:
        self.others = [
            file for file in self._inventory.files if file.path.lower().endswith((*_PAGES, ".pdf", ".txt"))
        ]
        return FiscalCalendar(self._store.texts.describe_all(self._inventory.ticker, self.others))

    @cached_property
    def _facts(self) -> Facts:
        store, inventory, file = self._store, self._inventory, self._file
        kind = store.texts.get(file).kind
        tagged = self._needed_numbers() if kind == "html" else Tagged([], [], [])
        if tagged.needs_definitions:
            self.others = self._beside(_PAGES)
            if main := tagged_in(store, inventory, file)[1]:
                # An exhibit's form and dates are those of its filing.
                self.description = Description.of(store.texts.get(main))
        if tagged.needs_definitions or kind == "xml":
            return facts_in(store, inventory, [file])
        source = TaggedFile(store, inventory, file)
        facts = [Fact(source, number, tagged.contexts[number.context]) for number in tagged.numbers]
        return Facts(facts, inventory.ticker, inventory.version, [])

    def _needed_numbers(self) -> Tagged:
        """Those in the statements, and those of the notes that a metric may use: a small part of all."""
        content = self._store.texts.get(self._file)
        spans = ((table._tidy.start, table._tidy.end) for table in self._tables)
        places = [
            range(content.to_source.start(start), content.to_source.end(end - 1)) for start, end in spans
        ]
        is_in_notes = cache(self._vocabulary.is_in_notes)

        def wanted(concept: str, place: int) -> bool:
            return is_in_notes(concept) or any(place in table for table in places)

        return read_tagged(
            decode_source(self._store.blobs.read(self._file)).characters, content, wanted=wanted
        )

    def _from_instance(self) -> dict[str, PrintedStatement]:
        if not self._facts:
            return {}
        faults = []
        try:
            linkbases = read_linkbases(self._linkbase_files())
        except UnreadableError as error:
            linkbases, faults = Linkbases(), [str(error)]
        statements = statements_from_instance(self._facts, linkbases)
        for statement in statements.values():
            statement.title = statement.title or TITLES[statement.kind].capitalize()
            statement.notes += faults
        return statements

    def _linkbase_files(self) -> list[bytes]:
        """Those named after the instance's schema. If they were renamed, those that refer to it."""
        blobs = self._store.blobs
        schema = schema_named_in(blobs.read(self._file))
        self.others = self._beside(LINKBASE_SUFFIXES)
        files = [file for file in self.others if file.size <= MAX_LINKBASE_BYTES and blobs.has(file)]
        names = {f"{schema}{suffix}" for suffix in LINKBASE_SUFFIXES}
        if named := [file for file in files if file.path.rpartition("/")[2] in names]:
            return list(map(blobs.read, named))
        return [data for data in map(blobs.read, files) if schema and f'"{schema}'.encode() in data]

    def _beside(self, suffixes: tuple[str, ...]) -> list[File]:
        folder = self._file.path.rpartition("/")[0]
        files = (file for file in self._inventory.under(folder) if file.path.rpartition("/")[0] == folder)
        return [file for file in files if file.path.lower().endswith(suffixes)]


def linkbases_of(store: Store, inventory: Inventory, instance: File) -> Linkbases:
    """Empty where there are none, or they cannot be read."""
    try:
        return read_linkbases(ReportReader(store, inventory, instance)._linkbase_files())
    except UnreadableError:
        return Linkbases()
