"""Reading one file's statements, from its tables or, if it is an XBRL instance, from its facts."""

from typing import NamedTuple

from kit.analysis.figures.cache import Packed, tagged_in
from kit.analysis.figures.fact import Fact, TaggedFile
from kit.analysis.figures.facts import facts_in
from kit.analysis.figures.tables import statement_tables_of
from kit.analysis.financials import vocabulary
from kit.analysis.financials.instances import statements_from_instance
from kit.analysis.financials.metrics import metrics_of
from kit.analysis.financials.naming import name_rows
from kit.analysis.financials.printed import KINDS, PrintedReport
from kit.analysis.financials.reading import statement_from_tables
from kit.documents.xbrl.linkbases import Linkbases, read_linkbases, schema_named_in
from kit.errors import UnreadableError
from kit.store.descriptions import Description
from kit.store.file import File
from kit.store.inventory import Inventory
from kit.store.store import Store

LINKBASE_SUFFIXES = (".xsd", "_pre.xml", "_lab.xml", "_cal.xml")
MAX_LINKBASE_BYTES = 50_000_000
_NAMES = {"income": "income statement", "balance": "balance sheet", "cash_flow": "cash flow statement"}


class ReadReport(NamedTuple):
    printed: PrintedReport
    description: Description
    needs_other_files: bool
    is_final: bool = True
    """False while a file that it may need is listed but not downloaded."""


def read_report(store: Store, inventory: Inventory, file: File) -> ReadReport:
    try:
        content = store.texts.get(file)
        packed, main = tagged_in(store, inventory, file)
        is_instance = content.kind == "xml" and bool(packed.by_concept)
        printed = (_from_instance if is_instance else _from_tables)(store, inventory, file)
    except UnreadableError as error:
        gaps = dict.fromkeys(KINDS, f"The file cannot be read. {error}")
        return ReadReport(PrintedReport({}, {}, gaps), Description(), needs_other_files=False)
    for kind in KINDS:
        if kind not in printed.statements:
            printed.gaps.setdefault(kind, f"No {_NAMES[kind]} was found in the file.")
    _add_names(printed, TaggedFile(store, inventory, file, main), packed)
    needs_other_files = is_instance or packed.needs_definitions or main is not None
    is_final = not (needs_other_files and store.blobs.absent(beside(inventory, file)))
    # An exhibit's form and dates are those of its filing.
    description = Description.of(store.texts.get(main) if main else content)
    return ReadReport(printed, description, needs_other_files, is_final)


def _add_names(printed: PrintedReport, source: TaggedFile, packed: Packed) -> None:
    names = vocabulary.load(source.store.home)
    for statement in printed.statements.values():
        name_rows(statement, names)
    numbers = packed.numbers(set(filter(names.is_in_notes, packed.by_concept)))
    facts = [Fact(source, number, packed.contexts[number.context]) for number in numbers]
    printed.metrics, gaps = metrics_of(printed.statements, facts, names)
    printed.gaps |= gaps


def beside(inventory: Inventory, file: File) -> list[File]:
    """The files in its folder that it may be read with."""
    folder = file.path.rpartition("/")[0]
    suffixes = (
        LINKBASE_SUFFIXES if file.path.lower().endswith((".xml", ".xbrl")) else (".htm", ".html", ".xhtml")
    )
    return [
        other
        for other in inventory.under(folder)
        if other.path.rpartition("/")[0] == folder and other.path.lower().endswith(suffixes)
    ]


def _from_tables(store: Store, inventory: Inventory, file: File) -> PrintedReport:
    printed = PrintedReport({}, {})
    if store.texts.get(file).kind not in ("html", "pdf", "text", "docx"):
        return printed
    tables = statement_tables_of(store, inventory, file)
    for kind in KINDS:
        own = [table for table in tables if table.statement == kind.removesuffix("_flow")]
        if statement := statement_from_tables(kind, own):
            printed.statements[kind] = statement
        elif own:
            printed.gaps[kind] = f"The columns of the {_NAMES[kind]} name no period for certain."
    return printed


def _from_instance(store: Store, inventory: Inventory, file: File) -> PrintedReport:
    faults = []
    try:
        linkbases = read_linkbases(_linkbase_files(store, inventory, file))
    except UnreadableError as error:
        linkbases, faults = Linkbases(), [str(error)]
    statements = statements_from_instance(facts_in(store, inventory, [file]), linkbases)
    for statement in statements.values():
        statement.title = statement.title or _NAMES[statement.kind].capitalize()
        statement.notes += faults
    return PrintedReport(statements, {})


def _linkbase_files(store: Store, inventory: Inventory, instance: File) -> list[bytes]:
    """Those named after its schema. If they were renamed, those that refer to it."""
    schema = schema_named_in(store.blobs.read(instance))
    files = [f for f in beside(inventory, instance) if f.size <= MAX_LINKBASE_BYTES and store.blobs.has(f)]
    names = {f"{schema}{suffix}" for suffix in LINKBASE_SUFFIXES}
    if named := [file for file in files if file.path.rpartition("/")[2] in names]:
        return list(map(store.blobs.read, named))
    return [data for data in map(store.blobs.read, files) if schema and f'"{schema}'.encode() in data]
