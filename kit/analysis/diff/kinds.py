"""What kind of change a rewording is, and how much a change weighs."""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterable
from decimal import Decimal
from functools import lru_cache

from kit.analysis.figures.written import Written, quantities_in
from kit.analysis.stems import STOP_WORDS, terms
from kit.documents.dates import MONTH, YEAR
from kit.documents.numerals import SCALE_WORD

KINDS = ("added", "removed", "figures", "wording", "dates")
LENGTH_DISCOUNT = 0.4
"""A long passage has more new words by length alone, so its weight is divided by this power of it."""
EXPECTED = 4
"""The least weight of an expected figure, which is more than that of any other."""
SMALL_REWORDING = 4
"""A rewording that weighs less than this is small."""

_YEARS = re.compile(rf"(?:\b|(?<=FY)){YEAR}\b|(?<=FY)\d\d\b")
# The first look ahead only saves time.
_DATE_PART = re.compile(
    rf"(?=[A-Z1-4fstn])(?:\b(?=[A-Z]){MONTH}(?:\s+\d\d?\b(?![.,]\d))?|(?:\b|FY\s?){YEAR}\b|\bFY\s?\d\d\b"
    r"|\bQ[1-4]\b|\b[1-4]Q|(?i:\b(?:first|second|third|fourth)(?=[ -](?:fiscal )?(?:quarter|half))"
    r"|\b(?:three|six|nine)(?= months)))"
)
# One word more or less of each group can turn a sentence round, as when a risk that "may" happen now "has".
_TURNING = [
    re.compile(rf"\b(?:{words})\b", re.IGNORECASE)
    for words in (
        r"not|no|never|cannot|unable|without|\w+n['’]t",
        r"material(?:ly)?|substantial doubt",
        r"ha(?:s|ve|d) (?:\w+ly |also |in the past )?(?:\w+ed|been|had)",
        r"increased?|higher|up|rose|grew|rais(?:es|ed|ing)|gains?|favorabl[ey]",
        r"decreased?|lower(?:s|ed)?|down|fell|declined?|loss|unfavorabl[ey]",
        r"single|sole|only",
    )
]
_NAME = re.compile(r"(?<=[a-z,] )[A-Z]\w+")
_LOOKS_AHEAD = re.compile(r"\b(?:guidance|outlook|forecast|(?<!than[- ])(?:expect|anticipat))", re.IGNORECASE)
_HEADLINES = [
    re.compile(rf"\b(?:{words})\b", re.IGNORECASE)
    for words in (r"revenues?|sales|eps|earnings per share", r"margin|operating income|ebitda|cash flow")
]
_FOOTNOTE = re.compile(r"(?:\(\d\) ?|\*+ ?|\d )[A-Z]")
_INITIALS = re.compile(r"\b[A-Z]{3,6}\b")
_FOOTNOTE_MARKS = re.compile(r"(?<=[a-z)])\d(?:,\d)+\b")
_MAY_HAVE_NUMBER = re.compile(rf"\d|{SCALE_WORD}|cent|point")
_WORD = re.compile(r"\w+")


def kind_of_rewording(old: str, new: str, year_steps: Collection[int]) -> str:
    """Dates that moved by one of `year_steps` rolled over with the filing. Any others count as figures."""
    if _values(old) != _values(new):
        return "figures"
    before, after = (_WORD.findall(_DATE_PART.sub("", text).lower()) for text in (old, new))
    if before != after or _DATE_PART.findall(old) == _DATE_PART.findall(new):
        return "wording"
    years = ([int(year) % 100 for year in _YEARS.findall(text)] for text in (old, new))
    steps = {(later - earlier) % 100 for earlier, later in zip(*years, strict=False)}
    return "dates" if steps <= {0, *year_steps} else "figures"


@lru_cache(2)
def _quantities(text: str) -> list[Written]:
    """Cached, since a rewording is weighed just after its kind is found."""
    text = _FOOTNOTE_MARKS.sub("", text).replace("\ufffe", "-")  # PDFium's hyphen at a line's end.
    return quantities_in(text) if _MAY_HAVE_NUMBER.search(text) else []


def _values(text: str) -> list[tuple[Decimal, bool]]:
    return [(number.value, number.bracketed) for number in _quantities(text)]


def looks_ahead(text: str) -> bool:
    """Whether it gives a figure for what is expected."""
    return bool(_LOOKS_AHEAD.search(text) and _quantities(text))


def subject_terms(text: str) -> list[str]:
    return [term for term in terms(text) if term.isalpha() and term not in STOP_WORDS]


def weight_of_figures(text: str, *, under_guidance: bool) -> float:
    """What is expected comes first, from revenue and earnings down, and a footnote comes last.

    Elsewhere prose comes before a table's rows, and money or a rate before a count.
    """
    if _FOOTNOTE.match(text):
        return 0
    has_measure = any(number.currency or number.measure for number in _quantities(text))
    if under_guidance or looks_ahead(text):
        rank = next((len(_HEADLINES) - at for at, words in enumerate(_HEADLINES) if words.search(text)), 0)
        return EXPECTED + has_measure * (1 + rank)
    return 1 + text.endswith(".") + has_measure


def weight_of_rewording(old: str, new: str) -> float:
    """The number of telling words that came or went. A name, or a change of sense, counts as many."""
    old, new = _DATE_PART.sub("", _abbreviated(old, new)), _DATE_PART.sub("", _abbreviated(new, old))
    changed = set(subject_terms(old)) ^ set(subject_terms(new))
    names = changed.intersection(terms(" ".join(_NAME.findall(f"{old} . {new}"))))
    turns = sum(len(words.findall(old)) != len(words.findall(new)) for words in _TURNING)
    return len(changed) + (len(names) + 2 * turns) * SMALL_REWORDING


def _abbreviated(text: str, other: str) -> str:
    """With the initials that only `other` uses, so that "earnings per share" to "EPS" changes no word."""
    for initials in sorted(set(_INITIALS.findall(other)) - set(_INITIALS.findall(text))):
        spelled = r"\b" + r"[ -](?:(?:and|of) )?".join(rf"{letter}[a-z]{{2,}}" for letter in initials)
        if not re.search(spelled, other, re.IGNORECASE):
            text = re.sub(spelled, initials, text, flags=re.IGNORECASE)
    return text


def weights_of_news(passages: Iterable[str], other_side: str) -> list[float]:
    """For the additions, or the removals, in the document's order.

    A subject is a word that the other side lacks. The more passages use it, the more it weighs, most of all
    in the one that brings it up.
    """
    known = set(terms(" ".join(set(other_side.split()))))
    each = [subject_terms(_DATE_PART.sub("", text)) for text in passages]
    uses = Counter(term for used in each for term in set(used) - known)
    weights = []
    for used in each:
        subjects = sum(math.sqrt(uses[term]) if term in known else uses[term] for term in set(used))
        known.update(used)
        weights.append(subjects / (len(used) + 1) ** LENGTH_DISCOUNT + math.log(len(used) + 1))
    return weights
