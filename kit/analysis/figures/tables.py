"""The tables of some files, and finding one by its words."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Self

from kit.analysis.figures.facts import Facts, facts_in
from kit.analysis.figures.results import PinnedRows
from kit.analysis.figures.table import Table
from kit.analysis.quoting.pinned import PinnedText
from kit.analysis.statements import statement_named
from kit.analysis.table_cache import FileTables, file_tables, main_statement_tables, prepare_tables
from kit.display import count, dtypes, shortened
from kit.documents import fold
from kit.documents.tables.grid import Kind
from kit.errors import InputError, NotFoundError, UnreadableError, nearest
from kit.store.file import File
from kit.store.inventory import Inventory
from kit.store.store import Store
from kit.wire.evidence import Skipped

TITLE_SHOWN = 80
LABELS_SHOWN = 60


class Tables(PinnedRows[Table]):
    """Tables, in the order of the files and of the tables in each."""

    _json_keys = ("version", "tables")
    columns = dtypes("path title scale scale_note locator", scale="Int64")

    def search(self, words: str) -> Self:
        """The tables that have all of `words`. Those with the phrase as a title or a label come first.

        A primary statement comes before all others for its usual name, whatever the filing calls it.
        """
        phrase, each = fold(words), [fold(word) for word in words.split()]
        if not phrase:
            raise InputError("Give some words from the table's title, headings or rows.")
        kind = statement_named(words)
        ranked = [(rank, table) for table in self if (rank := _rank(table, phrase, each, kind))]
        return self._only(table for _, table in sorted(ranked, key=lambda entry: entry[0], reverse=True))

    def find(self, words: str) -> Table:
        """The table that fits `words` best."""
        if found := self.search(words):
            return found[0]
        titles = {table.title[:TITLE_SHOWN] for table in self if table.title}
        unread = "" if self.complete else " Some could not be read: see .skipped."
        raise NotFoundError(
            f"No table has all the words {words!r}. {nearest(words, sorted(titles), 3)}{unread}"
        )

    def _title(self) -> str:
        return f"{count(len(self), 'table')} {self._source()}"

    def _cells(self, rows: Sequence[Table]) -> list[dict[str, object]]:
        several = len({table.path for table in self}) > 1
        return [
            {
                "number": number,
                **({"path": table.path} if several else {}),
                "title": shortened(table.title, TITLE_SHOWN),
                "rows": len(table),
                "labels": shortened(", ".join(row.label for row in table[:8] if row.label), LABELS_SHOWN),
            }
            for number, table in enumerate(rows)
        ]


def _rank(table: Table, phrase: str, words: list[str], kind: str | None) -> tuple[int, ...] | None:
    if kind and table.statement == kind:
        return (2,)
    title = fold(table.title)
    everything = fold(" ".join([table.title, *(column.name for column in table._tidy.columns), table.text]))
    if not all(word in everything for word in words):
        return None
    # A table of contents names every statement, but has no amounts.
    has_amounts = any(
        cell
        and cell.kind is Kind.NUMBER
        and (cell.unit or cell.scale is not None or not cell.text.isdecimal())
        for row in table[:100]
        for cell in row._line.cells[1:]
    )
    in_title = phrase in title
    is_label = any(fold(row.label) == phrase for row in table[:1000])
    return (
        has_amounts,
        in_title and len(title) < len(phrase) + 30,
        is_label,
        in_title,
        phrase in everything,
        all(word in title for word in words),
    )


def tables_of(store: Store, inventory: Inventory, document: PinnedText, decimal: str | None) -> Tables:
    try:
        found = file_tables(store, document.file, decimal)
    except UnreadableError as error:
        raise UnreadableError(f"{document.path} gives no tables. {error}") from None
    skipped = [Skipped(path=document.path, reason=reason) for reason in found.refusals]
    return Tables(_pinned(store, inventory, document, found), document.ticker, document.version, skipped)


def statement_tables_of(
    store: Store, inventory: Inventory, file: File, facts: Callable[[], Facts] | None = None
) -> list[Table]:
    """A filing's three main statements, each with `.statement`, at the cost of their pages alone.

    A statement may come in several tables. `facts` gives theirs, to spare reading all of the file's.
    Raises as `Texts.get` does.
    """
    found = main_statement_tables(store, file)
    return _pinned(store, inventory, PinnedText(store, inventory, file), found, facts)


def _pinned(
    store: Store,
    inventory: Inventory,
    document: PinnedText,
    found: FileTables,
    facts: Callable[[], Facts] | None = None,
) -> list[Table]:
    facts = facts or cache(partial(facts_in, store, inventory, [document.file]))
    pairs = zip(found.tables, found.statements, strict=True)
    return [Table(document, tidy, facts, statement) for tidy, statement in pairs]


def tables_in(store: Store, inventory: Inventory, files: Sequence[File], decimal: str | None) -> Tables:
    """A file that gives no tables is listed as skipped. If it is the only file, that is an error."""
    tables: list[Table] = []
    skipped: list[Skipped] = []
    prepare_tables(store, files, decimal)
    for file in files:
        try:
            found = tables_of(store, inventory, PinnedText(store, inventory, file), decimal)
        except (UnreadableError, NotFoundError) as error:
            if len(files) == 1:
                raise
            reason = str(error).removeprefix(f"{file.path} gives no tables. ")
            skipped.append(Skipped(path=file.path, reason=reason))
        else:
            tables += found
            skipped += found.skipped
    return Tables(tables, inventory.ticker, inventory.version, skipped)
