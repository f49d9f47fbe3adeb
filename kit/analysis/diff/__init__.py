"""The passages that differ between two filings, each under its heading and with a citation on both sides."""

from kit.analysis.diff.comparing import compare as compare
from kit.analysis.diff.passage import ChangedPassage as ChangedPassage
from kit.analysis.diff.result import Diff as Diff
