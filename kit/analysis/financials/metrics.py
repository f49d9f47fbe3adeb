"""Each standard metric of one file, as the printed numbers that add up to it."""

from collections.abc import Iterable, Mapping

from kit.analysis.figures.fact import Fact
from kit.analysis.financials.printed import PrintedStatement, Term
from kit.analysis.financials.vocabulary import Vocabulary


def metrics_of(
    statements: Mapping[str, PrintedStatement], facts: Iterable[Fact], vocabulary: Vocabulary
) -> tuple[dict[str, list[list[Term]]], dict[str, str]]:
    """One sum for each period of each metric, and the reason for each metric that has none."""
    metrics = {}
    for row in (row for statement in statements.values() for row in statement.rows):
        if row.name:
            entries = [entry for entry in row.entries if entry]
            flips = vocabulary[row.name].deducted and all(entry.value[0] == "-" for entry in entries)
            metrics[row.name] = [[Term(-1 if flips else 1, row.label, entry)] for entry in entries]
    return metrics, {}
