"""Standard names for a statement's rows."""

from kit.analysis.financials.printed import PrintedStatement
from kit.analysis.financials.vocabulary import Vocabulary
from kit.analysis.financials.wording import wordings


def name_rows(statement: PrintedStatement, vocabulary: Vocabulary) -> None:
    """Set `name` on each row that one fits. No two rows share one."""
    named = {}
    for row in statement.rows:
        if row.entries and not row.members:
            fitting = vocabulary.of_concept(statement.kind, row.concept or "")
            for metric in (fitting or vocabulary.of_wording(statement.kind, wordings(row.label)[0]))[:1]:
                named[metric.name] = row
    if "net_income" not in named and "consolidated_net_income" in named:
        named["net_income"] = named.pop("consolidated_net_income")
    for name, row in named.items():
        row.name = name
