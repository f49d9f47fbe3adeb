"""Invented statements, typed one row a line as "label | amount | concept", with no file to read."""

from decimal import Decimal

from kit.analysis.filings.spans import Span
from kit.analysis.financials import vocabulary
from kit.analysis.financials.footing import foot
from kit.analysis.financials.metrics import metrics_of
from kit.analysis.financials.printed import Entry, PrintedRow, PrintedStatement

# Two years of large numbers, so that no rows add up by chance.
SCALES = {"2024": 1_000_003, "2023": 700_001}


def typed(kind, text):
    """An amount with a point is per share, and one that ends in "sh" counts shares."""
    columns = [Span(None if kind == "balance" else f"{year}-01-01", f"{year}-12-31") for year in SCALES]
    rows, section = [], None
    for line in filter(str.strip, text.splitlines()):
        label, amount, tag = (part.strip() for part in f"{line}||".split("|")[:3])
        unit = "shares" if amount.endswith("sh") else "USD/shares" if "." in amount else "USD"
        entries = [
            Entry(
                f"{Decimal(amount.removesuffix('sh')) * (1 if '/' in unit else scale):f}", unit, span, 0, 0, 1
            )
            for span, scale in zip(columns, SCALES.values(), strict=True)
            if amount
        ]
        section = section if amount else label.rstrip(":")
        concept, *members = tag.split() or [None]
        rows.append(PrintedRow(label, entries, section, len(line) - len(line.lstrip()), concept, (*members,)))
    statement = PrintedStatement(kind, "", columns, rows)
    foot(statement)
    return statement


def read(kind, text, home=None):
    """The statement with its names, each metric's latest amount as typed, and the gaps."""
    names, statement = vocabulary.load(home), typed(kind, text)
    metrics, gaps = metrics_of({kind: statement}, [], names)
    amounts = {
        name: float(
            sum(term.sign * Decimal(term.entry.value) for term in sums[0])
            / (1 if "/" in sums[0][0].entry.unit else SCALES["2024"])
        )
        for name, sums in metrics.items()
    }
    return statement, amounts, gaps
