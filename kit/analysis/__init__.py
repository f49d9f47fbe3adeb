"""Everything that is worked out from stored bytes.

The result types below load on first use, so that a helper can name one in its signature at no cost.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from kit.analysis.diff import Diff as Diff
    from kit.analysis.document import Document as Document
    from kit.analysis.export.bundles.result import Bundle as Bundle
    from kit.analysis.figures.facts import Facts as Facts
    from kit.analysis.figures.figure import Figure as Figure
    from kit.analysis.figures.series import Series as Series
    from kit.analysis.figures.tables import Tables as Tables
    from kit.analysis.financials.breakdown import Breakdown as Breakdown
    from kit.analysis.financials.comparison import ComparedCompany as ComparedCompany
    from kit.analysis.financials.comparison import Comparison as Comparison
    from kit.analysis.financials.statement import Statement as Statement
    from kit.analysis.memos.verdict import Verdict as Verdict
    from kit.analysis.quoting.citing import Cited as Cited
    from kit.analysis.retrieval.results import Passages as Passages
    from kit.analysis.screening.results import Screen as Screen

_HOMES = {
    "Breakdown": "financials.breakdown",
    "Bundle": "export.bundles.result",
    "Cited": "quoting.citing",
    "ComparedCompany": "financials.comparison",
    "Comparison": "financials.comparison",
    "Diff": "diff",
    "Document": "document",
    "Facts": "figures.facts",
    "Figure": "figures.figure",
    "Passages": "retrieval.results",
    "Screen": "screening.results",
    "Series": "figures.series",
    "Statement": "financials.statement",
    "Tables": "figures.tables",
    "Verdict": "memos.verdict",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
