"""The words that make an amount a limit: "up to $5", "no less than 5%", "10% or more"."""

import re
from typing import NamedTuple

from kit.analysis.quoting.tokens import GAP, REACH, compiled
from kit.documents.numerals import CURRENCY

COMPARISON = (
    rf"(?:(?:less|more|greater|fewer|lower|higher){GAP}than(?:{GAP}or{GAP}equal{GAP}to)?"
    rf"|at{GAP}(?:least|most)|up{GAP}to|in{GAP}excess{GAP}of){GAP}"
)
LOOSE_COMPARISON = r"(?:over|under|above|below) "
"""A bound before an amount, but not in "over 5 years", "over 2023" or "under 401(k)"."""
COMPARISON_SIGN = r"(?<![\w\"'/=-])[<>≤≥≦≧]=?[ \t\xa0]?"
_IN_ALL = rf"(?:a{GAP}(?:total|maximum)|an{GAP}aggregate){GAP}of"
FILLER = rf"(?:(?:approximately|about|an{GAP}additional|{_IN_ALL}){GAP})?"
"""What may stand between a comparison and its amount."""
OPEN_END = rf"{GAP}or{GAP}(?:more|less|fewer|greater|higher|lower)\b(?!{GAP}than)|(?<=[\d%])\+(?![\w$(])"

# A memo may put a source's bound in these words too.
_PARAPHRASE = (
    r"(?:as (?:much|many|high|little|few|low) as|(?:capped|limited) (?:at|to)"
    r"|(?:maximum|minimum|ceiling|floor|cap|limit|upwards?|north) of|exceed(?:s|ed|ing)?|max\.?|min\.?) "
)
_OPENING = (
    rf"(?P<whole>(?i:(?P<denied>(?:\b(?:no|not|never|cannot)|n['’]t)\s+(?:(?:to|be|been)\s+)*)?"
    rf"(?P<words>\b(?:{COMPARISON}|{LOOSE_COMPARISON}|{_PARAPHRASE})|{COMPARISON_SIGN}){FILLER}))"
)
_OPENING_BEHIND = rf"{_OPENING}(?i:roughly |around |some |another |[~(]|{CURRENCY} ?)*\Z"
_FROM_ABOVE = r"(?i)less|fewer|lower|most|up\s+to|under|below|[<≤≦]|much|many|high as|max|ceiling|cap|limit"


class Bound(NamedTuple):
    """The words on each side of an amount."""

    before: str
    after: str
    is_upper: bool

    def around(self, amount: str) -> str:
        return f"{self.before}{amount}{self.after}"


def bound_in(quote: str) -> Bound | None:
    """That of an amount which is quoted whole, and with nothing else."""
    if quote.endswith(">"):  # The markup of a hidden fact.
        return None
    return _bound(compiled(_OPENING).search(quote), compiled(OPEN_END).search(quote))


def bound_beside(text: str, start: int, end: int) -> Bound | None:
    """The one that a memo gives to its number at `text[start:end]`."""
    opening = compiled(_OPENING_BEHIND).search(text, max(0, start - 2 * REACH), start)
    return _bound(opening, compiled(OPEN_END).match(text, end))


def is_kept(source: Bound | None, memo: Bound | None) -> bool:
    """In any words that limit it from the same side."""
    return source is None or (memo is not None and memo.is_upper == source.is_upper)


def _bound(opening: re.Match[str] | None, ending: re.Match[str] | None) -> Bound | None:
    after = ending[0] if ending else ""
    if opening:
        is_upper = bool(compiled(_FROM_ABOVE).search(opening["words"])) != bool(opening["denied"])
        return Bound(opening["whole"], after, is_upper)
    return Bound("", after, bool(compiled(_FROM_ABOVE).search(after))) if ending else None
