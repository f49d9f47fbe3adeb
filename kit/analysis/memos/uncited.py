"""Figures in sentences that have no citation."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

from kit.analysis.quoting.locator import one_line
from kit.analysis.quoting.tokens import CURRENCY, MINUS, UNIT
from kit.documents.dates import MONTH

_CITED = "\ufffc"
_ABBREVIATIONS = "U.S U.K Inc Corp Co Ltd vs e.g i.e approx No Mr Ms Dr"
_NO_ABBREVIATION = "".join(rf"(?<!\b{re.escape(word)})" for word in _ABBREVIATIONS.split())
# Citations that stand alone after a full stop belong to the sentence before them.
_SENTENCE_END = re.compile(
    rf"(?=[.!?]){_NO_ABBREVIATION}[.!?][\"”’)]*(?:\s*\(?{_CITED}[.)]*(?=\s*$|\s+[A-Z]))*(?:\s+(?![a-z])|$)"
)
_MONTH = rf"(?=[A-Z]){MONTH}"
_NOT_A_FIGURE = "|".join(
    [
        r"https?://\S+",
        r"\d{4}-\d\d-\d\d|\d\d?/\d\d?/\d{2,4}",
        rf"{_MONTH} \d\d?(?:st|nd|rd|th)?\b(?![.,]\d|{UNIT})|\d\d? {_MONTH}",
        r"(?i:item|note|part|page|section|table|figure|exhibit|form|rule|step|fy)s? \d[\w.]*",
        r"\d\d?-[A-Z]{1,2}\b|\d[QH]\d*\b|\d+(?:st|nd|rd|th)\b|^\d+(?:\.\d+)*\. |\[\^?\d+\]",
        rf"(?:19|20)\d\d(?:[-–/]\d\d(?!\d)|[sEAF])?\b(?![.,]\d|{UNIT})",
        r"[^\W\d]\w*(?:-\d+\b)?",
    ]
)
_NUMBER = rf"(?:{MINUS}|{CURRENCY} ?)?\.?\d+(?:[.,]\d+)*(?:{UNIT}|[^\W\d]{{1,3}}\b)?"
_FIGURE = re.compile(rf"(?:(?!{CURRENCY}|(?:USD|EUR|GBP|JPY|RMB)\d)(?:{_NOT_A_FIGURE}))|({_NUMBER})")


@dataclass(frozen=True)
class Uncited:
    figure: str
    sentence: str
    where: str


def stand_in(quote: str) -> str:
    """What takes a citation's place in the prose. A quote that ends a sentence still ends it."""
    return f"{_CITED}." if quote.rstrip('"”’').endswith((".", "!", "?")) else _CITED


def sentences(prose: str) -> list[str]:
    ends = [found.end() for found in _SENTENCE_END.finditer(prose)]
    return [prose[start:end] for start, end in pairwise([0, *ends, len(prose)])]


def uncited_in(statements: Iterable[str], where: str) -> list[Uncited]:
    """The uncited figures of sentences or table rows. Dates, years and names are not figures."""
    return [
        Uncited(figure, statement, where)
        for statement in (one_line(statement) for statement in statements if _CITED not in statement)
        for figure in _FIGURE.findall(statement)
        if figure
    ]
