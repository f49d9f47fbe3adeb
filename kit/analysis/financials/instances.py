"""Statements from an XBRL instance file, which has the numbers but does not print them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal

from kit.analysis.filings.spans import Span, days_between, shifted
from kit.analysis.financials.footing import foot, record_sum
from kit.analysis.financials.printed import (
    Entry,
    PrintedRow,
    PrintedStatement,
    TaggedEntry,
    most_exact_first,
)
from kit.analysis.financials.standard_lines import standard_concepts, standard_presentation
from kit.analysis.statements import MAIN_KINDS, TITLES, may_be_primary, statement_roles
from kit.documents.dates import QUARTER_DAYS
from kit.documents.xbrl.linkbases import Linkbases, Network, Presented
from kit.documents.xbrl.names import name_in_words

# The notes tag a few of a statement's lines for other periods too, such as each quarter's revenue.
MIN_SHARE_OF_LINES = 0.6
WITHOUT_LINKBASES = (
    "This is built from standard XBRL concepts, not as printed: the company's own lines are left out. "
    "Add the filing's main document, or its _pre, _lab and _cal files beside the instance."
)
_BASIS = re.compile(r":(?:Predecessor|Successor)Member$")
_BRACKETED = re.compile(r" ?\[\w+\]$")

_Members = tuple[str, ...]
_ByConcept = dict[str, dict[_Members, dict[Span, Entry]]]


class InstanceStatements:
    """With no presentation linkbase, each is built from standard concepts, and says so."""

    def __init__(self, linkbases: Linkbases) -> None:
        self._linkbases = linkbases
        # The SEC has filers number their roles in the order of the filing.
        ordered = sorted(linkbases.presentation, key=lambda role: linkbases.titles.get(role, ""))
        self._lines = {
            role: linkbases.presented(role) for role in ordered if may_be_primary(linkbases.title(role))
        }
        self._roles = statement_roles(self._lines)
        self.concepts = {line.concept for role in self._roles.values() for line in self._lines[role]}
        """Those that the statements may show."""
        self.concepts.update(*(standard_concepts(kind) for kind in MAIN_KINDS if kind not in self._roles))

    def filled_with(self, facts: Sequence[TaggedEntry]) -> dict[str, PrintedStatement]:
        linkbases, by_concept = self._linkbases, _by_concept(facts)
        labels = linkbases.labels(self.concepts)
        statements = {}
        for kind in MAIN_KINDS:
            role = self._roles.get(kind, "")
            whole = {concept for concept in by_concept if () in by_concept[concept]}
            lines = self._lines[role] if role else standard_presentation(kind, whole)
            series = _series(lines, by_concept)
            if not (columns := _columns(kind, lines, series)):
                continue
            title = linkbases.titles.get(role, "").split(" - ", 2)[-1] or TITLES[kind].capitalize()
            rows = list(_rows(lines, columns, series, labels))
            statement = PrintedStatement(kind, title, columns, rows, [] if role else [WITHOUT_LINKBASES])
            _record_sums(statement, linkbases.calculation.get(role, {}))
            foot(statement, complete=bool(role) and role not in linkbases.calculation)
            statements[kind] = statement
        return statements


def _by_concept(facts: Sequence[TaggedEntry]) -> _ByConcept:
    """Where a number is repeated, the most exact one in the usual currency."""
    usual = Counter(fact.entry.unit.partition("/")[0] for fact in facts)
    found: _ByConcept = defaultdict(lambda: defaultdict(dict))
    for concept, members, entry in sorted(
        facts, key=lambda fact: (-usual[fact.entry.unit.partition("/")[0]], most_exact_first(fact.entry))
    ):
        own = tuple(member for member in members if not _BASIS.search(member))
        found[concept][own].setdefault(entry.span, entry)
    return dict(found)


def _series(lines: Sequence[Presented], facts: _ByConcept) -> _ByConcept:
    """Each line's parts that the statement lists, such as products and services, and then the whole."""
    listed = [line.concept for line in lines if line.concept.endswith("Member")]
    series = {}
    for line in lines:
        own = facts.get(line.concept, {})
        parts = [members for members in own if all(member in listed for member in members)]
        parts.sort(key=lambda members: (not members, list(map(listed.index, members))))
        series[line.concept] = {members: own[members] for members in parts}
    return series


def _columns(kind: str, lines: Sequence[Presented], facts: _ByConcept) -> list[Span]:
    """The shortest periods first, and among those the latest."""
    counts = Counter(
        span
        for line in lines
        for series in facts[line.concept].values()
        for span in series
        if bool(span.start) == (kind != "balance")
    )
    spans = [span for span, count in counts.items() if count >= MIN_SHARE_OF_LINES * max(counts.values())]
    spans.sort(key=lambda span: span.end, reverse=True)
    return sorted(
        spans, key=lambda span: round(days_between(span.start or span.end, span.end) / QUARTER_DAYS)
    )


def _rows(
    lines: Sequence[Presented], columns: list[Span], facts: _ByConcept, labels: Mapping[tuple[str, str], str]
) -> Iterator[PrintedRow]:
    def label_of(concept: str, role: str) -> str:
        label = labels.get((concept, role)) or labels.get((concept, "label"))
        return _BRACKETED.sub("", label or name_in_words(concept).capitalize())

    roles = {line.concept: line.label_role for line in lines}
    for line in lines:
        headings = [name for name in line.ancestors[1:] if name.endswith("Abstract")]
        section = label_of(headings[-1], roles[headings[-1]]).rstrip(":") if headings else None
        label = label_of(line.concept, line.label_role)
        if line.concept.endswith("Abstract") and line.ancestors:
            yield PrintedRow(label, [], label.rstrip(":"), len(headings))
        for members, series in facts[line.concept].items():
            entries = [_entry(series, column, line.label_role) for column in columns]
            own_label = ", ".join(label_of(member, roles[member]) for member in members) or label
            if any(entries):
                yield PrintedRow(
                    own_label, entries, label if members else section, len(headings), line.concept, members
                )


def _entry(series: dict[Span, Entry], column: Span, label_role: str) -> Entry | None:
    if not (entry := series.get(column)):
        opens = "periodstart" in label_role.lower() and column.start
        entry = series.get(Span(None, shifted(column.start or "", -1) if opens else column.end))
    if entry and label_role.startswith("negated") and (value := Decimal(entry.value)):
        return entry._replace(value=f"{value.copy_negate():f}", negated=True)
    return entry


def _record_sums(statement: PrintedStatement, calculation: Network) -> None:
    """A linkbase's weights are for the tags' values, and a row's is for the printed ones."""
    rows = {(row.concept, row.members): number for number, row in enumerate(statement.rows) if row.entries}

    def sign(number: int) -> int:
        return -1 if any(entry and entry.negated for entry in statement.rows[number].entries) else 1

    for (concept, members), total in rows.items():
        weights = {
            part: sign(total) * sign(part) * (1 if arc.weight > 0 else -1)
            for arc in calculation.get(concept or "", ())
            for part in (
                [rows[arc.child, ()]]
                if (arc.child, ()) in rows
                else [n for (c, _), n in rows.items() if c == arc.child]
            )
        }
        if weights and not members:
            record_sum(statement, total, weights)
