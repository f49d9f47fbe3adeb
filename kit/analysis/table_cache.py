"""The tables of each filing, cached on disk and in memory. Both caches can be thrown away."""

import json
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from decimal import Decimal
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple
from zlib import crc32

from kit.analysis.pdf_grids import cuts_in, grids_in_parts
from kit.analysis.statements import StatementPart, find_statements, main_parts, statement_tables
from kit.documents import Text
from kit.documents.furniture import page_furniture
from kit.documents.table_reading import Spans, read_tables, tables_from
from kit.documents.tables.grid import Cell, Kind
from kit.documents.tables.tidy import Column, Line, Tidy
from kit.errors import InputError, UnreadableError
from kit.store.extracting import effort, unless_it_crashed
from kit.store.file import File
from kit.store.store import Store
from kit.workers.pool import in_worker
from kit.workers.sharing import compute, fill_caches

# Raise this whenever the same bytes would give other tables.
TABLES_VERSION = 14
FILINGS_IN_MEMORY = 64
PART_CHARACTERS = 512
CARRY_OVER_CHARACTERS = 300
# Reading so many characters past a statement takes in the next page, where its table may go on.
OVERLEAF = 400
LONGEST_CELL = 100
_FILINGS = ("html", "pdf", "text")
_DECIMAL_MARKS = {None: "", ".": "-point", ",": "-comma"}


class FileTables(NamedTuple):
    tables: list[Tidy]
    refusals: list[str]
    statements: list[str | None]
    """The kind of primary statement that each table is, if any."""


def file_tables(store: Store, file: File, decimal: str | None) -> FileTables:
    _check(decimal)
    # A filing's tables are small and slow to read. A spreadsheet's may be huge, so they are not kept.
    return (_kept if store.texts.get(file).kind in _FILINGS else _read)(store, file, decimal)


def prepare_tables(store: Store, files: Sequence[File], decimal: str | None) -> None:
    """Before asking for the tables of each of `files`."""

    def fill(file: File) -> None:
        if store.texts.get(file).kind in _FILINGS:
            _kept(store, file, decimal)

    _check(decimal)
    unread = [file for file in files if not _path(store, file, _DECIMAL_MARKS[decimal]).exists()]
    fill_caches("Reading tables", fill, unread, effort)


def main_statement_tables(store: Store, file: File) -> FileTables:
    """The income statement, balance sheet and cash flow alone. Whoever asks keeps what it makes of them."""
    content = store.texts.get(file)
    if not (parts := main_parts(find_statements(content))):
        return FileTables([], [], [])
    # Markup says where its table ends.
    overleaf = 0 if content.kind == "html" else OVERLEAF
    within = [(part.start, min(part.end + overleaf, len(content.text))) for part in parts]
    tables, refusals = _tables(store, file, store.blobs.read(file), content, None, within)
    kinds = statement_tables(content, tables, parts)
    numbers = sorted(kinds)
    return FileTables([tables[number] for number in numbers], refusals, list(map(kinds.get, numbers)))


def _tables(
    store: Store,
    file: File,
    data: bytes,
    content: Text,
    decimal: str | None,
    within: Spans | None = None,
    furniture: dict[int, int] | None = None,
) -> tuple[list[Tidy], list[str]]:
    """`read_tables`, in workers for a PDF or a long job."""
    with unless_it_crashed(store.disposable, file, f"tables-{crc32(repr(within).encode())}"):
        if content.kind == "pdf" and within is None and (cuts := cuts_in(content)):
            furniture = page_furniture(content)
            grids = grids_in_parts(data, content, furniture, cuts, file.path)
            return tables_from(grids, content, decimal, furniture)
        if content.kind == "pdf":
            return in_worker(read_tables, data, content, decimal, within, furniture)
        size = 0 if within else len(data)
        return compute(read_tables, data, content, decimal, within, furniture, size=size)


def _read(store: Store, file: File, decimal: str | None) -> FileTables:
    content = store.texts.get(file)
    tables, refusals = _tables(store, file, store.blobs.read(file), content, decimal)
    return FileTables(tables, refusals, list(map(statement_tables(content, tables).get, range(len(tables)))))


@lru_cache(FILINGS_IN_MEMORY)
def _kept(store: Store, file: File, decimal: str | None) -> FileTables:
    return _on_disk(store, file, _DECIMAL_MARKS[decimal], lambda: _read(store, file, decimal))


def _path(store: Store, file: File, variant: str) -> Path:
    return store.cache_path(file, "tables", TABLES_VERSION, variant)


def _check(decimal: str | None) -> None:
    if decimal not in _DECIMAL_MARKS:
        raise InputError(f'The decimal mark is {decimal!r}. Give "." or ",".')


def _on_disk(store: Store, file: File, variant: str, read: Callable[[], FileTables]) -> FileTables:
    path = _path(store, file, variant)
    with suppress(ValueError, TypeError):
        tables, refusals, statements = json.loads(store.disposable.read(path) or b"")
        return FileTables([_unpacked(*table) for table in tables], refusals, statements)
    found = read()
    store.disposable.write(path, json.dumps(found, default=_packed).encode())
    return found


class TablesByPlace:
    """A file's tables, read and kept a part at a time: a page of a PDF, or a stretch of HTML."""

    def __init__(self, store: Store, file: File, content: Text) -> None:
        self._store, self._file, self._content = store, file, content
        self._parts: dict[int, FileTables] = {}
        stretches = range(0, len(content.text), PART_CHARACTERS) if content.kind == "html" else [0]
        self._starts = content.page_starts if content.kind == "pdf" else stretches

    def meeting(self, start: int, end: int) -> Iterator[tuple[Tidy, str | None]]:
        """The tables that meet a span, each with its kind of statement. One may come more than once."""
        for number in range(max(0, bisect_right(self._starts, start) - 1), bisect_left(self._starts, end)):
            if number not in self._parts:
                self._parts[number] = self._part(number)
            tables, _, statements = self._parts[number]
            pairs = zip(tables, statements, strict=True)
            yield from ((table, kind) for table, kind in pairs if table.start < end and start < table.end)

    def is_in_paragraph(self, start: int, end: int) -> bool:
        """HTML's text has a tab between cells, so a long line with none needs no table read."""
        text = self._content.text
        last = text.find("\n", end)
        line = text[text.rfind("\n", 0, start) + 1 : None if last < 0 else last]
        is_long = self._content.kind == "html" and len(line) > LONGEST_CELL
        return is_long and not any(gap in line for gap in ("\t", "\n", "  "))

    def _part(self, number: int) -> FileTables:
        try:
            if self._content.kind not in ("html", "pdf"):
                return file_tables(self._store, self._file, None)
            return _on_disk(self._store, self._file, f"-part{number}", lambda: self._read(number))
        except UnreadableError:
            return FileTables([], [], [])

    def _read(self, number: int) -> FileTables:
        start = self._starts[number]
        end = self._starts[number + 1] if number + 1 < len(self._starts) else len(self._content.text)
        tables = self._within(start, end)
        # A table with no headings or title may take those of the one before.
        is_headed = tables and tables[0].title and any(column.header for column in tables[0].columns)
        if tables and (not is_headed or (not tables[0].scale and self._continues_statement(start))):
            earlier = max(0, min(start, tables[0].start) - CARRY_OVER_CHARACTERS)
            tables = self._within(earlier, end)
        tables = [table for table in tables if table.start < end and start < table.end]
        kinds = statement_tables(self._content, tables, self._statements) if self._statements else {}
        return FileTables(tables, [], [kinds.get(number) for number in range(len(tables))])

    def _within(self, start: int, end: int) -> list[Tidy]:
        place = self._store, self._file, self.data, self._content
        return _tables(*place, None, [(start, end)], self.furniture)[0]

    def _continues_statement(self, start: int) -> bool:
        """A statement's further page may repeat its headings, and not its scale."""
        is_paged = self._content.kind == "pdf"
        return is_paged and any(part.start < start <= part.end + OVERLEAF for part in self._statements)

    @cached_property
    def furniture(self) -> dict[int, int]:
        return page_furniture(self._content)

    @cached_property
    def data(self) -> bytes:
        return self._store.blobs.read(self._file)

    @cached_property
    def _statements(self) -> Sequence[StatementPart]:
        return find_statements(self._content)


def _packed(item: Any) -> object:
    if isinstance(item, Decimal):
        return str(item)
    return item.name if isinstance(item, Kind) else [getattr(item, name) for name in item.__match_args__]


def _unpacked(*fields: Any) -> Tidy:
    table = Tidy(*fields)
    table.columns = [Column(name, tuple(header), *rest) for name, header, *rest in fields[3]]
    table.lines = [Line([cell and _cell(*cell) for cell in cells], *rest) for cells, *rest in fields[4]]
    return table


def _cell(*fields: Any) -> Cell:
    cell = Cell(*fields)
    kind, value, bounds = fields[5:8]
    cell.kind, cell.value = Kind[kind], value and Decimal(value)
    cell.bounds = bounds and (Decimal(bounds[0]), Decimal(bounds[1]))
    return cell
