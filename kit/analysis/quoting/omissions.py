"""What an ellipsis may leave out: words of one statement that neither negate it nor give its figure."""

import re

from kit.analysis.quoting.breaks import CLAUSE_JOINT, likely_starts, sentence_starts
from kit.analysis.quoting.negation import has_negation
from kit.analysis.quoting.tokens import UNIT, compiled

HIDES_NEGATION = "The ellipsis leaves out a negation. Quote the two parts separately."
HIDES_FIGURE = "The ellipsis skips one figure to reach another. Quote the two parts separately."
JOINS_STATEMENTS = "The ellipsis joins parts of two statements. Quote the two parts separately."

_OPENS_WITH_FIGURE = rf"\W*\d|{UNIT}"
# The quote would go on with what the source sets aside, or drop the exception from its subject.
_SETS_ASIDE = r"\b(?:(?:rather|other)\s+than|instead\s+of|except|excluding)\b[^,;.()]*\Z"
_DIGIT = re.compile(r"\d")
_FULL_STOP = re.compile(r"[.!?。][\"'”’)]*\Z")
# "But not limited to" goes on with the same statement, and so does any joint inside an aside.
_JOINT_OR_ASIDE = rf"\([^()]*\)|,\s+(?:(?:al)?though|while)\b[^,;]*,|but\s+not\s+limited|({CLAUSE_JOINT})"


def omission_fault(text: str, start: int, end: int, stop: int, path: str) -> str | None:
    """Why a quote that goes on to `stop` may not leave out `text[start:end]`, if it may not."""
    if has_negation(text, start, end) or compiled(_SETS_ASIDE).search(text, start, end):
        return HIDES_NEGATION
    if _DIGIT.search(text, start, end) and compiled(_OPENS_WITH_FIGURE).match(text[end:stop]):
        return HIDES_FIGURE
    return JOINS_STATEMENTS if _joins_statements(text, start, end, path) else None


def _joins_statements(text: str, start: int, end: int, path: str) -> bool:
    full_stop = _FULL_STOP.search(text, max(0, start - len('.")')), start)
    first = full_stop.start() if full_stop else start
    # To refuse a fair ellipsis costs less than to pass one that joins two sentences.
    if starts := sorted({*sentence_starts(text, first, end, path), *likely_starts(text, first, end, path)}):
        # Whole sentences may be left out between whole sentences, since the quote still shows two.
        return not (full_stop and not text[start : starts[0]].strip() and starts[-1] == end)
    joints = [found.end() for found in compiled(_JOINT_OR_ASIDE).finditer(text, start, end) if found[1]]
    # A clause that is quoted from its start, or with its own joint, keeps its subject.
    return bool(joints and text[joints[-1] : end].strip() and not compiled(CLAUSE_JOINT).match(text, end))
