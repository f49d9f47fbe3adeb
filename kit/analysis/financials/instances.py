"""Statements from an XBRL instance file, which has the numbers but does not print them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from kit.analysis.figures.fact import Fact
from kit.analysis.filings.durations import days_between
from kit.analysis.financials.footing import foot, record_sum
from kit.analysis.financials.printed import KINDS, Entry, PrintedRow, PrintedStatement, Span
from kit.analysis.financials.reading import day_before
from kit.analysis.financials.standard_lines import standard_presentation
from kit.documents.xbrl.linkbases import Linkbases, Network, Presented

# The notes tag a few of a statement's lines for other periods too, such as each quarter's revenue.
MIN_SHARE_OF_LINES = 0.6
QUARTER_DAYS = 91
WITHOUT_LINKBASES = (
    "This is built from standard XBRL concepts, not as printed: the company's own lines are left out. "
    "Add the filing's main document, or its _pre, _lab and _cal files beside the instance."
)
_MARKS = {
    "income": (
        "NetIncomeLoss|ProfitLoss",
        "IncomeTax|BeforeTax",
        r"Per\w*(?:Share|Unit)",
        "Revenue|Sales|Expenses",
    ),
    "balance": ("^Assets$", "Liabilities", "Equity|Capital", "Cash"),
    "cash_flow": tuple(rf"Cash\w*{part}Activities" for part in ("Operating", "Investing", "Financing")),
}
_MARK_PATTERNS = {kind: [re.compile(mark) for mark in marks] for kind, marks in _MARKS.items()}
_NOT_PRIMARY = re.compile(r"parenthetical|details?\b|disclosure|schedule|parent ?(?:company|only)", re.I)
_BASIS = re.compile(r":(?:Predecessor|Successor)Member$")
_BRACKETED = re.compile(r" ?\[\w+\]$")

_Members = tuple[str, ...]
_ByConcept = dict[str, dict[_Members, dict[Span, Fact]]]


def statements_from_instance(facts: Iterable[Fact], linkbases: Linkbases) -> dict[str, PrintedStatement]:
    """With no presentation linkbase, each is built from standard concepts, and says so."""
    by_concept = _by_concept(facts)
    roles = {role: linkbases.presented(role) for role in _primary_roles(linkbases)}
    statements = {}
    for kind in KINDS:
        role = _role_of(kind, roles)
        lines = (
            roles[role]
            if role
            else standard_presentation(kind, {c for c in by_concept if () in by_concept[c]})
        )
        if not (columns := _columns(kind, lines, by_concept)):
            continue
        title = linkbases.titles.get(role or "", "").split(" - ", 2)[-1]
        rows = list(_rows(lines, columns, by_concept, linkbases))
        statement = PrintedStatement(kind, title, columns, rows, [] if role else [WITHOUT_LINKBASES])
        _record_sums(statement, linkbases.calculation.get(role or "", {}))
        foot(statement, complete=bool(role) and role not in linkbases.calculation)
        statements[kind] = statement
    return statements


def _by_concept(facts: Iterable[Fact]) -> _ByConcept:
    """Where a number is repeated, the most exact one in the usual currency."""
    facts = [fact for fact in facts if fact.value is not None]
    usual = Counter(fact.unit.partition("/")[0] for fact in facts)
    found: _ByConcept = defaultdict(lambda: defaultdict(dict))
    for fact in sorted(
        facts, key=lambda f: (-usual[f.unit.partition("/")[0]], f.decimals is not None, -(f.decimals or 0))
    ):
        members = tuple(member for member in fact.dimensions.values() if not _BASIS.search(member))
        if fact.period_end:
            found[fact.concept][members].setdefault(Span(fact.period_start, fact.period_end), fact)
    return dict(found)


def _primary_roles(linkbases: Linkbases) -> list[str]:
    """The SEC has filers number their roles in the order of the filing."""
    names = {role: linkbases.titles.get(role) or role.rpartition("/")[2] for role in linkbases.presentation}
    primary = [role for role, name in names.items() if not _NOT_PRIMARY.search(name)]
    return sorted(primary, key=lambda role: linkbases.titles.get(role, ""))


def _role_of(kind: str, roles: dict[str, list[Presented]]) -> str | None:
    def marks(kind: str, role: str) -> int:
        concepts = [line.concept.rpartition(":")[2] for line in roles[role]]
        return sum(any(map(mark.search, concepts)) for mark in _MARK_PATTERNS[kind])

    # A cash flow statement names income, taxes, assets and liabilities too.
    merits = {
        role: marks(kind, role) for role in roles if (marks("cash_flow", role) > 1) == (kind == "cash_flow")
    }
    return max(
        (role for role in merits if merits[role] >= len(_MARKS[kind]) - 1),
        key=merits.__getitem__,
        default=None,
    )


def _series(
    line: Presented, lines: Sequence[Presented], facts: _ByConcept
) -> Iterator[tuple[_Members, dict[Span, Fact]]]:
    """A line's parts that the statement lists, such as products and services, and then the whole."""
    listed = [other.concept for other in lines if other.concept.endswith("Member")]
    own = facts.get(line.concept, {})
    parts = [members for members in own if members and all(member in listed for member in members)]
    for members in [*sorted(parts, key=lambda members: list(map(listed.index, members))), ()]:
        if members in own:
            yield members, own[members]


def _columns(kind: str, lines: Sequence[Presented], facts: _ByConcept) -> list[Span]:
    """The shortest periods first, and among those the latest."""
    counts = Counter(
        span
        for line in lines
        for _, series in _series(line, lines, facts)
        for span in series
        if bool(span.start) == (kind != "balance")
    )
    spans = [span for span, count in counts.items() if count >= MIN_SHARE_OF_LINES * max(counts.values())]
    spans.sort(key=lambda span: span.end, reverse=True)
    return sorted(
        spans, key=lambda span: round(days_between(span.start or span.end, span.end) / QUARTER_DAYS)
    )


def _rows(
    lines: Sequence[Presented], columns: list[Span], facts: _ByConcept, linkbases: Linkbases
) -> Iterator[PrintedRow]:
    def label_of(concept: str, role: str) -> str:
        label = linkbases.labels.get((concept, role)) or linkbases.labels.get((concept, "label"))
        return _BRACKETED.sub("", label or _in_words(concept))

    roles = {line.concept: line.label_role for line in lines}
    for line in lines:
        headings = [name for name in line.ancestors[1:] if name.endswith("Abstract")]
        section = label_of(headings[-1], roles[headings[-1]]).rstrip(":") if headings else None
        label = label_of(line.concept, line.label_role)
        if line.concept.endswith("Abstract") and line.ancestors:
            yield PrintedRow(label, [], label.rstrip(":"), len(headings))
        for members, series in _series(line, lines, facts):
            entries = [_entry(series, column, line.label_role) for column in columns]
            own_label = ", ".join(label_of(member, roles[member]) for member in members) or label
            if any(entries):
                yield PrintedRow(
                    own_label, entries, label if members else section, len(headings), line.concept, members
                )


def _in_words(concept: str) -> str:
    return re.sub(
        r"(?<=[a-z])(?=[A-Z])", " ", concept.rpartition(":")[2].removesuffix("Abstract")
    ).capitalize()


def _entry(series: dict[Span, Fact], column: Span, label_role: str) -> Entry | None:
    opens = "periodstart" in label_role.lower() and column.start
    balance = Span(None, day_before(column.start or "") if opens else column.end)
    span = column if column in series else balance
    if (fact := series.get(span)) is None or fact.value is None:
        return None
    negated = label_role.startswith("negated") and bool(fact.value)
    value = fact.value.copy_negate() if negated else fact.value
    return Entry(f"{value:f}", fact.unit, span, fact.decimals, fact.start, fact._number.end, negated)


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
