"""A report as JSON, in two parts, so that reading its metrics does not load its statements."""

import json
import zlib
from functools import lru_cache
from typing import Any, NamedTuple

from kit.analysis.filings.spans import Span
from kit.analysis.financials.printed import Addend, Entry, PrintedReport, PrintedRow, PrintedStatement
from kit.store.descriptions import Description

# About one company's reports, which are asked for one metric after another.
OPEN_SUMMARIES = 64


class Summary(NamedTuple):
    """Thousands stay in memory, so the metrics stay compressed until one is asked for."""

    description: Description
    columns: dict[str, list[Span]]
    compressed: bytes
    """The gaps on one line, and then a line for each metric: its name and its sums."""
    needs_other_files: bool = False
    """It only marks the place, and `compressed` is the report's Dependence, which leads to the report."""

    def gaps(self) -> dict[str, str]:
        return dict(json.loads(_lines(self.compressed).partition(b"\n")[0]))

    def metrics(self) -> list[str]:
        return [line.partition(b"\t")[0].decode() for line in _lines(self.compressed).split(b"\n")[1:-1]]

    def sums(self, metric: str) -> list[list[Addend]]:
        lines, name = _lines(self.compressed), f"\n{metric}\t".encode()
        if (start := lines.find(name)) < 0:
            return []
        sums = json.loads(lines[start + len(name) : lines.index(b"\n", start + 1)].decode())
        return [[Addend(sign, label, _entry(*entry)) for sign, label, entry in terms] for terms in sums]


_lines = lru_cache(OPEN_SUMMARIES)(zlib.decompress)


def summarized(printed: PrintedReport, description: Description) -> Summary:
    columns = {kind: statement.columns for kind, statement in printed.statements.items()}
    lines = [_compact(printed.gaps), *(f"{name}\t{_compact(sums)}" for name, sums in printed.metrics.items())]
    return Summary(description, columns, zlib.compress("\n".join([*lines, ""]).encode(), level=1))


def packed_summary(summary: Summary) -> bytes:
    head = _compact([summary.description, summary.columns, summary.needs_other_files])
    return head.encode() + b"\n" + summary.compressed


def unpacked_summary(data: bytes) -> Summary:
    head, _, compressed = data.partition(b"\n")
    description, columns, needs_other_files = json.loads(head)
    columns = {kind: list(map(Span._make, spans)) for kind, spans in columns.items()}
    return Summary(Description(*description), columns, compressed, needs_other_files)


def packed_statements(statements: dict[str, PrintedStatement]) -> bytes:
    return _compact(statements).encode()


def unpacked_statements(data: bytes) -> dict[str, PrintedStatement]:
    return {
        kind: PrintedStatement(kind, title, list(map(Span._make, columns)), list(map(_row, rows)), *rest)
        for kind, title, columns, rows, *rest in json.loads(data).values()
    }


def _field_values(item: Any) -> list[object]:
    return [getattr(item, name) for name in item.__match_args__]


_compact = json.JSONEncoder(separators=(",", ":"), default=_field_values, check_circular=False).encode


def _row(values: list[Any]) -> PrintedRow:
    row = PrintedRow(*values)
    row.entries, row.members = [entry and _entry(*entry) for entry in values[1]], tuple(row.members)
    return row


def _entry(value: str, unit: str, span: list[Any], *rest: Any) -> Entry:
    return Entry(value, unit, Span(*span), *rest)
