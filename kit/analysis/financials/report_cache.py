"""A report as JSON, in two parts, so that reading its metrics does not load its statements."""

import json
from dataclasses import fields
from typing import Any, NamedTuple

from kit.analysis.financials.printed import Entry, PrintedReport, PrintedRow, PrintedStatement, Span, Term
from kit.store.descriptions import Description


class Summary(NamedTuple):
    """Each metric stays as JSON until asked for, since most questions are about a few."""

    description: Description
    columns: dict[str, list[Span]]
    packed_metrics: dict[str, str]
    gaps: dict[str, str]
    needs_other_files: bool = False
    """It only marks the place: the report is kept for each snapshot, since other files have a part in it."""

    def sums(self, metric: str) -> list[list[Term]]:
        packed = json.loads(self.packed_metrics.get(metric, "[]"))
        return [[Term(sign, label, _entry(*entry)) for sign, label, entry in terms] for terms in packed]


def summarized(printed: PrintedReport, description: Description) -> Summary:
    columns = {kind: statement.columns for kind, statement in printed.statements.items()}
    metrics = {name: _compact(sums) for name, sums in printed.metrics.items()}
    return Summary(description, columns, metrics, printed.gaps)


def packed(part: Summary | dict[str, PrintedStatement]) -> bytes:
    return _compact(part).encode()


def unpacked_summary(data: bytes) -> Summary:
    description, columns, *rest = json.loads(data)
    return Summary(
        Description(*description),
        {kind: list(map(Span._make, spans)) for kind, spans in columns.items()},
        *rest,
    )


def unpacked_statements(data: bytes) -> dict[str, PrintedStatement]:
    return {
        kind: PrintedStatement(kind, title, list(map(Span._make, columns)), list(map(_row, rows)), *rest)
        for kind, title, columns, rows, *rest in json.loads(data).values()
    }


def _compact(value: object) -> str:
    return json.dumps(value, separators=(",", ":"), default=_field_values)


def _field_values(item: Any) -> list[object]:
    return [getattr(item, field.name) for field in fields(item)]


def _row(values: list[Any]) -> PrintedRow:
    row = PrintedRow(*values)
    row.entries, row.members = [entry and _entry(*entry) for entry in values[1]], tuple(row.members)
    return row


def _entry(value: str, unit: str, span: list[Any], *rest: Any) -> Entry:
    return Entry(value, unit, Span(*span), *rest)
