"""Which of a sentence's periods, companies and metrics govern one of its numbers.

Each pattern reads an outline's tokens: N is a number, P a period, M a metric, C a company and ^ the start.
Words that fit no pattern govern nothing, so they cannot contradict.
"""

from kit.analysis.memos.context.governing.grammar import (
    COMPARES,
    FORESEES,
    HEDGES,
    LINKS,
    REPORTS,
    is_base,
    listed_with,
)
from kit.analysis.memos.context.governing.metrics import metric_place, metrics_of
from kit.analysis.memos.context.governing.owners import companies_of, is_owner
from kit.analysis.memos.context.governing.periods import base_periods, is_compared, periods_of

__all__ = [
    "COMPARES",
    "FORESEES",
    "HEDGES",
    "LINKS",
    "REPORTS",
    "base_periods",
    "companies_of",
    "is_base",
    "is_compared",
    "is_owner",
    "listed_with",
    "metric_place",
    "metrics_of",
    "periods_of",
]
