"""The rows of several files' statements, matched up as one list."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from decimal import Decimal

from kit.analysis.figures.repeats import grouped
from kit.analysis.financials.printed import PrintedRow, PrintedStatement
from kit.analysis.financials.wording import wordings


@dataclass(eq=False)
class JoinedRow:
    first: PrintedRow
    """As the statement that sets the layout has it."""
    rows: dict[int, PrintedRow] = field(default_factory=dict)
    """By each file's order."""

    def sign(self, order: int) -> int:
        """-1 where that file prints the row the other way round, such as a cost in brackets."""
        row, first = self.rows[order], self.first
        own, usual = ([e for e in r.entries if e and Decimal(e.value)] for r in (row, first))
        if not (own and usual):
            return 1
        if row.concept and row.concept == first.concept:
            return 1 if own[0].negated == usual[0].negated else -1
        return 1 if None in (row.parent, first.parent) else row.weight * first.weight


def joined(statements: Mapping[int, PrintedStatement]) -> list[JoinedRow]:
    """The first statement sets the layout. A row that only another has follows its neighbour there."""
    result: list[JoinedRow] = []
    for order, statement in statements.items():
        matches = _matches(statement, result, statements)
        place = 0
        for number, row in enumerate(statement.rows):
            if match := matches.get(number):
                place = result.index(match) + 1
            elif row.entries or number + 1 not in matches:
                match = JoinedRow(row)
                result.insert(place, match)
                place += 1
            if match:
                match.rows[order] = row
    return result


def _matches(
    statement: PrintedStatement, known: list[JoinedRow], statements: Mapping[int, PrintedStatement]
) -> dict[int, JoinedRow]:
    """By the surest test first. A test counts only where it picks one row on each side."""
    matches: dict[int, JoinedRow] = {}
    for keys in (_name, _tag_and_label, _tag, _label_in_section, _label_in_total, _amounts):
        taken = set(matches.values())
        theirs: dict[Hashable, set[JoinedRow]] = {}
        for other in (other for other in known if other not in taken):
            for order, row in other.rows.items():
                for key in keys(row, statements[order]):
                    theirs.setdefault(key, set()).add(other)
        waiting = (
            (n, key) for n, r in enumerate(statement.rows) if n not in matches for key in keys(r, statement)
        )
        for key, own in grouped(waiting, lambda pair: pair[1]).items():
            if len(own) == 1 and len(theirs.get(key, ())) == 1:
                (number, _), (other,) = own[0], theirs[key]
                if number not in matches and other not in taken:
                    matches[number] = other
                    taken.add(other)
    return matches


def _words(label: str | None) -> str:
    return wordings(label)[-1] if label else ""


def _name(row: PrintedRow, statement: PrintedStatement) -> list[Hashable]:
    return [row.name] if row.name else []


def _tag(row: PrintedRow, statement: PrintedStatement) -> list[Hashable]:
    # Opening and closing cash share a tag.
    pairs = zip(row.entries, statement.columns, strict=False)
    closes = any(entry and entry.span.end == column.end for entry, column in pairs)
    return [(row.concept, row.members, closes)] if row.concept else []


def _tag_and_label(row: PrintedRow, statement: PrintedStatement) -> list[Hashable]:
    return [(tag, _words(row.label)) for tag in _tag(row, statement)]


def _label_in_section(row: PrintedRow, statement: PrintedStatement) -> list[Hashable]:
    return [(_words(row.label), _words(row.section), bool(row.entries), row.foots is None)]


def _label_in_total(row: PrintedRow, statement: PrintedStatement) -> list[Hashable]:
    total = row
    for _ in statement.rows:
        if total.parent is None or (total := statement.rows[total.parent]).name:
            break
    units = frozenset(
        entry.unit.partition("/")[2] or entry.unit == "shares" for entry in row.entries if entry
    )
    return [(_words(row.label), total.name if total is not row else None, units)] if row.label else []


def _amounts(row: PrintedRow, statement: PrintedStatement) -> list[Hashable]:
    """A renamed row still has the same amount for a period that both files print."""
    entries = (entry for entry in row.entries if entry and len(entry.value.strip("-0.")) > 1)
    return [(entry.span, Decimal(entry.value), row.foots is None) for entry in entries]
