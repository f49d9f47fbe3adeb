"""The tables of each filing, cached on disk and in memory. Both caches can be thrown away."""

import json
from contextlib import suppress
from decimal import Decimal
from functools import lru_cache
from typing import Any, NamedTuple

from kit.analysis.statements import find_statements, statement_tables
from kit.documents import EXTRACTOR_VERSION
from kit.documents.table_reading import read_tables
from kit.documents.tables.grid import Cell, Kind
from kit.documents.tables.tidy import Column, Line, Tidy
from kit.store.file import File
from kit.store.store import Store
from kit.store.texts import text_key

# Raise this whenever the same bytes would give other tables.
TABLES_VERSION = 3
FILINGS_IN_MEMORY = 64
_FILINGS = ("html", "pdf", "text")
_DECIMAL_MARKS = {None: "", ".": "-point", ",": "-comma"}


class FileTables(NamedTuple):
    tables: list[Tidy]
    refusals: list[str]
    statements: list[str | None]
    """The kind of primary statement that each table is, if any."""


def file_tables(
    store: Store, file: File, decimal: str | None, *, only_statements: bool = False
) -> FileTables:
    # A filing's tables are small and slow to read. A spreadsheet's may be huge, so they are not kept.
    kept = store.texts.get(file).kind in _FILINGS and decimal in _DECIMAL_MARKS
    return (_kept if kept else _read)(store, file, decimal, only_statements)


def _read(store: Store, file: File, decimal: str | None, only_statements: bool) -> FileTables:
    content = store.texts.get(file)
    parts = find_statements(content) if only_statements else None
    if parts == []:
        return FileTables([], [], [])
    within = [(part.start, part.end) for part in parts] if parts else None
    tables, refusals = read_tables(store.blobs.read(file), content, decimal, within)
    kinds = statement_tables(content, tables, parts)
    numbers = sorted(kinds) if only_statements else range(len(tables))
    return FileTables([tables[number] for number in numbers], refusals, list(map(kinds.get, numbers)))


@lru_cache(FILINGS_IN_MEMORY)
def _kept(store: Store, file: File, decimal: str | None, only_statements: bool) -> FileTables:
    key = text_key(file)
    name = f"{key}{_DECIMAL_MARKS[decimal]}{'-statements' if only_statements else ''}"
    path = store.cache.joinpath(f"tables-{EXTRACTOR_VERSION}.{TABLES_VERSION}", key[:2], name)
    with suppress(ValueError, TypeError):
        tables, refusals, statements = json.loads(store.disposable.read(path) or b"")
        return FileTables([_unpacked(*table) for table in tables], refusals, statements)
    found = _read(store, file, decimal, only_statements)
    store.disposable.write(path, json.dumps(found, default=_packed).encode())
    return found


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
