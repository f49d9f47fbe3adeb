"""Amounts that take several words: "less than 5", "$250 to $300 million", "one and a half"."""

import re

from kit.analysis.quoting.bounds import COMPARISON, COMPARISON_SIGN, FILLER, LOOSE_COMPARISON, OPEN_END
from kit.analysis.quoting.tokens import CURRENCY_SIGN, GAP, REACH, SCALE, UNIT, compiled
from kit.documents.dates import MONTH, YEAR
from kit.documents.numerals import (
    DASH,
    DIGIT_RUN,
    ONES,
    SCALE_WORDS,
    SCALES,
    SYMBOL,
    SYMBOLS,
    TEENS,
    TENS,
    any_of,
)

_LINK = rf"(?:{DASH}\s*|{GAP})"
_POWER = f"hundred|dozen|{any_of(SCALE_WORDS)}"
_ORDINAL = "third|fourth|fifth|sixth|seventh|eighth|ninth|tenth"
_PART = rf"half|(?:quarter|hundredth|thousandth|{_ORDINAL})s?"
_NUMBER_WORD = rf"(?i:{ONES}|{TEENS}|{TENS}|zero|(?:{_POWER})s?|tens|{_PART}|first|second)\b"

_SMALL = rf"(?:(?:{TENS})(?:{_LINK}(?:{ONES}|first|second|{_ORDINAL})\b)?|{TEENS}|{ONES}|zero)\b"
_FRACTION = rf"(?:{ONES}){_LINK}(?:{_PART})\b(?!-party)"
_AND_A_PART = rf"{_LINK}and{_LINK}(?:a{_LINK}(?:half|quarter|third)\b|{_FRACTION})"
_POWERS = rf"(?:{_LINK}(?:{_POWER})s?\b)+"
_IN_WORDS = (
    rf"(?i:\b(?:(?:{_FRACTION}|half|quarter)(?:{GAP}of)?{_LINK}a{_POWERS}|{_FRACTION}"
    rf"|(?:tens|hundreds){GAP}of{_POWERS}|\d+{_AND_A_PART}(?:{_POWERS})?"
    rf"|(?:{_SMALL}|(?:a|several)(?={_POWERS}))(?:{_AND_A_PART}|(?:{GAP}point(?:{GAP}{_SMALL})+))?"
    rf"(?:{_POWERS}(?:(?:{GAP}and)?{GAP}{_SMALL})?)*)"
    rf"(?:{_LINK}(?:{SCALE}|cents?)\b)?)"
)
# Only a cut that has one of these after it can fall inside a number in words.
_MORE_WORDS = rf"{_LINK}?(?:(?:and|of|a|point){_LINK}){{0,2}}(?:{_NUMBER_WORD}|{SCALE}|cents?\b)"

_DIGITS = rf"\.?{DIGIT_RUN}"
_SIGNS = rf"(?:[-−(]?(?:{CURRENCY_SIGN}|[A-Z]{{3}} ?(?=\d))\s?)?[-−(]?"
_NO_AMOUNT = rf"{_SIGNS}(?:[A-Za-z]{{2}}[a-z]|\b{YEAR}\b|\d+(?:[(a-z]\w*[-)]|[ -](?:year|month|week|day)))"
_BOUND_BEHIND = (
    rf"(?:\b(?i:{COMPARISON}|(?:negative|minus){GAP}|(?P<loose>{LOOSE_COMPARISON})){FILLER}"
    rf"|{COMPARISON_SIGN}|± ?|\+/[-−] ?){_SIGNS}\Z"
)
_OPENS_AMOUNT = (
    rf"(?:(?:than|least|most|to|excess|of|approximately|about){GAP}){{0,2}}"
    rf"(?={_SIGNS}(?:\.?\d|{_NUMBER_WORD}))"
)

_RANGE_JOINT = rf"(?:-?{GAP}(?:to|through|and|or){GAP}|[ \xa0]?{DASH}[^\S\t]*|-to-|/(?={CURRENCY_SIGN}))"
_IN_A_LIST = rf"(?:,{GAP}{CURRENCY_SIGN}{_DIGITS})*,?"
# In a table's row, "515 -4.3%" is an amount and its fall.
_NEXT_CELL = rf"[ \xa0]{DASH}{_DIGITS} ?%"
_FAR_END = (
    rf"(?!{_NEXT_CELL}){_IN_A_LIST}{_RANGE_JOINT}(?:(?:approximately|about|negative){GAP})?{_SIGNS}"
    rf"(?:{_DIGITS}\)?(?:{UNIT}|(?i:x|{any_of(SCALES)})\b)|(?i:{_SMALL}){_LINK}{SCALE}\b)"
)
# A year, a day or a numbered item does not share the unit of the figure after it.
_NEAR_END = rf"(?:(?<![\w.,]){_DIGITS}\)?|\b(?i:{_SMALL}))"
_NOT_A_QUANTITY = (
    rf"(?:\b{YEAR}|\b(?=[A-Z]){MONTH}\s\d\d?"
    r"|\b(?:Note|Item|Level|Tier|Section|Rule|Phase)s?\s[\d.]+)\Z"
)
_FIGURE_BEHIND = rf"(?:\d|%|\b{_NUMBER_WORD}|{SCALE})\Z"
# The start of a range's joint, which a quote may have taken without what follows.
_DANGLING = rf"(?:{GAP}(?:to|and|or|through)|,|\s?{DASH})(?:\s?{CURRENCY_SIGN})?\Z"
_MAY_DANGLE = (" to", " and", " or", " through", ",", "-", "–", *SYMBOLS)
# Most quotes start and stop at words that show at a glance that no amount is near.
_AMOUNT_STEM = (
    r"(?:a[ \n-]|and|about|approx|bil|bn|bps|basis|c(?:ent|rore)|dozen|e(?:igh|lev|xcess)"
    r"|f(?:i[frv]|our|orty)|half|hund|l(?:akh|east)|m(?:ill|ost|[mn])|nin|o(?:ne|f)|p(?:er ?cent|oint|ts)"
    r"|quarter|s(?:ix|even|econd)|t(?:[ow]|en|h(?:an|ir|ous|ree)|rill|hrough)|or\s|zero)"
)
_PLAIN_START = re.compile(rf"(?!(?i:{_AMOUNT_STEM}))[A-Za-z][a-z]|(?<=\d\s)[mb]illion")
_AMOUNT_WORDS = frozenset(
    word + plural
    for word in (
        f"{ONES}|{TEENS}|{TENS}|{_POWER}|{_ORDINAL}|zero|first|second|half|quarter|hundredth|thousandth"
        "|a|and|or|of|to|through|several|point|per|cent|percent|percentage|basis|bps|pts|bn|mn|mm"
    ).split("|")
    for plural in ("", "s")
)
_LONGEST_WORD = max(map(len, _AMOUNT_WORDS)) + len(" ,")
_MAY_GO_ON = re.compile(rf"\s?(?:{DASH}|\+)|,?\s+(?:to|through|and|or)\s|(?:,\s|/){SYMBOL}")


def amount_start(text: str, start: int, end: int) -> int:
    """Where the amount that the quote opens with begins, with the comparison that bounds it."""
    if _PLAIN_START.match(text, start):
        return start
    if not (opening := compiled(_OPENS_AMOUNT).match(text, start)):
        return _words_around(text, start)[0] if text.startswith(("a ", "and ", "-"), start) else start
    figure = opening.end()
    if figure >= end:
        return start
    bound = compiled(_BOUND_BEHIND).search(text, max(0, figure - REACH), figure)
    if bound and not (bound["loose"] and compiled(_NO_AMOUNT).match(text, figure)):
        return min(start, bound.start())
    return _words_around(text, start)[0] if text[start].isalpha() else start


def amount_end(text: str, start: int, end: int) -> int:
    """Where the amount that the quote closes with ends, with the unit that a range states only once."""
    word = text[max(0, end - _LONGEST_WORD) : end].rpartition(" ")[2].rstrip(".,;:").lower()
    if word.isalpha() and word not in _AMOUNT_WORDS:
        return end
    if (last := _words_around(text, end)[1]) > end:
        return last
    figure = end
    if text.endswith(_MAY_DANGLE, start, end) and (
        joint := compiled(_DANGLING).search(text, max(start, end - len(" through US$")), end)
    ):
        figure = joint.start()
    if figure <= start or not _MAY_GO_ON.match(text, figure):
        return end
    behind = max(0, figure - REACH // 2)
    if rest := compiled(OPEN_END).match(text, figure):
        is_cut = compiled(_FIGURE_BEHIND).search(text, behind, figure) is not None
    elif rest := compiled(_FAR_END).match(text, figure):
        is_number = compiled(_NEAR_END + r"\Z").search(text, behind, figure) is not None
        is_cut = is_number and not compiled(_NOT_A_QUANTITY).search(text, behind, figure)
    return max(end, rest.end()) if rest and is_cut else end


def _words_around(text: str, cut: int) -> tuple[int, int]:
    """The number in words that `cut` falls inside, or else the cut itself."""
    if compiled(_MORE_WORDS).match(text, cut):
        for number in compiled(_IN_WORDS).finditer(text, max(0, cut - REACH), cut + REACH):
            if number.start() < cut < number.end():
                return number.span()
    return cut, cut
