"""Words, and figures with their sign and unit. A cut inside one changes it: "12%" out of "112%"."""

import re
from functools import cache

from kit.analysis.quoting.breaks import HAS_BLOCKS
from kit.documents.dates import YEAR
from kit.documents.numerals import CURRENCIES, DASH, SCALE_WORD, SHORT_SCALES, SYMBOL, any_of

CURRENCY_SIGN = rf"(?:[A-Z]{{0,3}}{SYMBOL})"
"""A currency's. Its code is a word of its own, which a quote may leave out."""
# A dash is a minus sign where it touches a figure and does not join it to what comes before.
MINUS_SIGN = rf"(?<![\w%)])(?<!{DASH}){DASH}(?:{CURRENCY_SIGN}\s*)?(?=\.?\d)"
UNSEEN = r"\xad\u200b-\u200f\u2060\ufeff"
GAP = r"[^\S\t]+"
"""Between two words of one cell or sentence."""
REACH = 48

_PAD = rf"(?:[^\S\n]|[{UNSEEN}])*+"
_RAISED = "²³¹⁰⁴-⁹"
# Footnote marks are not part of a word, and neither are scripts that are written without spaces.
_LETTERS = rf"(?:[^\W_{_RAISED}\u0e00-\u0eff\u2e80-\ud7ff\uf900-\ufaff]|[\u0300-\u036f])++"
_JOINT = "|".join(
    [
        r"(?<=\d)[.,/:](?=\d)",
        r"(?<=\d)['’\u2009\u202f\xa0](?=\d{3}\b)",
        r"(?<=[nN])['’](?=[tT]\b)",
        r"(?<=[^\W\d])(?:[-\xad\u2010] *\n[ \t]*|\ufffe)(?=[^\W\d])",
        rf"[{UNSEEN}]+",
    ]
)
_WORD = rf"(?:(?i:non|un|anti){DASH}|(?<![\w.])\.(?=\d))?{_LETTERS}(?:(?:{_JOINT}){_LETTERS})*"

SCALE = rf"(?i:{SCALE_WORD}|bn|mn|mm|per\s?cent|bps|pts|(?:basis|percentage)\s+points?)"
# These also head columns and open sentences, so they count only in a figure's cell, and not after a year.
_PLURAL_SCALE = rf"(?:hundred|cent|{SCALE_WORD})s?"
_LOOSE_SCALE = (
    rf"(?:{_PLURAL_SCALE}|(?<= )(?i:{_PLURAL_SCALE})(?! [Oo]f\b)|dozen|pct|pp|bp|ppts?|per-cent"
    rf"|(?i:mill|{any_of(SHORT_SCALES)}))"
)
_FOOTNOTE_MARK = rf"(?:⁽?[{_RAISED}]+⁾?|[*†‡]+| ?[(\[][\da-z][)\]])"
# After a year, a percent sign opens the next column's heading.
UNIT = (
    rf"(?:(?:(?<!\b{YEAR}){_PAD})?[%‰¢]|{_FOOTNOTE_MARK}?(?:\s*|-){SCALE}\b| [KMBT](?![\w&-])"
    rf"|(?<!\b{YEAR}){_FOOTNOTE_MARK}?(?:[^\S\t]+{_LOOSE_SCALE}\b|[ \xa0][kmb](?![\w&)-]|\.\w))"
    rf"|(?<=\b10)⁻?[{_RAISED}]+|[{_RAISED}]+%)"
)
# As text, a footnote's number touches the word that it marks, and the first word of its note.
_AT_FOOTNOTE = rf"[A-Za-z][a-z]{{3,}}(?=\d\d?\b(?![.,]\d))|(?<![^\n\t])\d\d?(?!{SCALE})(?=[A-Z][a-z]+ )"
_NUMBER = rf"(?=\.?\d){_WORD}"
_SIGN = rf"(?:{MINUS_SIGN}|(?:[<>≤≥±]|− |\b(?i:negative|minus)\s+){CURRENCY_SIGN}?)"
# Ledgers put the minus last. In "5- to 7-year" and "2023-" the dash is no sign.
_LAST_MINUS = rf"(?<=\d)(?<!\b{YEAR})[-−](?=[\s.,;)]|\Z)(?!,?\s+(?:to|and|or)\b|\n[a-z]|,? \d+-)"
_PREFIXED = any_of(sign for sign in CURRENCIES if sign[-1] in "$¥" and sign[0] not in "$¥U")
_CURRENCY_PREFIX = rf"(?!US)[A-Z]{{1,3}}\$|{_PREFIXED}|(?:HK|NT|NZ|AU|CA|SG|MX|CAD|AUD|Cdn)\.? \$"
_INDIVISIBLE = (
    rf"{_AT_FOOTNOTE}"
    rf"|\({_PAD}(?:{CURRENCY_SIGN}{_PAD})?{_NUMBER}{UNIT}?{_PAD}\){UNIT}?"
    rf"|{_SIGN}?{_NUMBER}(?:(?<=\d[eE])[-+]\d+|[ -]\d/\d\d?\b(?!/))?(?:{UNIT}{{1,2}}|{_LAST_MINUS})?"
    rf"|(?:{_CURRENCY_PREFIX})(?: ?(?=\d))?|{_WORD}"
)
# A currency's code is no part of the number that it touches.
_WORDS = rf"{_AT_FOOTNOTE}|[A-Z]{{3}}(?=\d)|\d[\d.,]*(?<=\d)(?=(?:{SCALE}|[kmbKMB])\b)|{_WORD}"
_PLAIN_NUMBER = r"-?\d+(?:\.\d+)?%?"

# Shortcuts that keep search quick: the commonest cuts between tokens, and the commonest token.
_PLAIN_CUT = re.compile(
    r"(?<=[a-z.,;:]\s)(?=[A-Za-z])|(?<=[a-z]{2})(?=[.,;:]?\s[A-Za-z]|[.,;:\t]\s?[$\d]|[.,;:]\s)"
    r"|(?<=[a-z,] )(?<!tive )(?<!inus )(?<!Cdn )(?=[$\d])|(?<=[a-z\d%)]\t)(?=[$\d])"
    r"|(?<=[a-z\d%)]\t\$\t)(?=\d)|(?<=[\d%])(?=[.,;]\s|\t[$\d(]|\n[A-Z][a-z]+\t)|(?<=%)(?= [a-z]|\n)"
    r"|(?<=[,;:])(?=\s)|(?<=[a-z]{2})(?<!tive)(?<!inus)(?= \d)"
    r"|(?<=[A-Za-z]{2}\.)(?=\s)|(?<=[A-Z]{2}\s)(?=[A-Z]{2})|(?<=[A-Z]{2})(?=\s[A-Z]{2})"
    r"|(?<=[a-z]{3})(?<!tive)(?<!inus)(?= \(?\$? ?\d| \([a-z]{2})|(?<=[a-z\d)%]\n)(?=[A-Z][a-z]+ [a-z])"
)
_PLAIN_WORD = re.compile(r"(?<=[a-z.,;:] )[A-Za-z]+(?=[.,;:]? [A-Za-z])")
# A quote that opens with a word, even with a unit, claims nothing about the figure before it.
_OPENS_WITH_WORD = re.compile(r"(?<=[\w.,;:)%]\s)[A-Za-z]|(?<=\d\s)%")
_JOINING_DASH = re.compile(rf"(?:(?<=[\w%)])|(?<={DASH})){DASH}+(?:{CURRENCY_SIGN}\s*)?\.?\d")
_QUOTED_OR_COMMA = re.compile(r'("[^"\n]*"?)|,')
_SPACED_THOUSANDS = re.compile(r"(?<![\w.,])\d{1,3}(?: \d{3})+\b")
# Text that groups digits with commas, or is laid out with leaders or rules, has spaces between its columns.
_SIGN_OF_COLUMNS = re.compile(r"\d,\d{3}\b|\.{4}|-{4}|\S {2,}\d")
_TABLE_REACH = 600


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    """Long patterns take milliseconds to compile, which most commands need not spend."""
    return re.compile(pattern)


def token_start(text: str, start: int, path: str) -> int:
    """Where the word or figure that `start` falls inside begins."""
    if _OPENS_WITH_WORD.match(text, start) or _PLAIN_CUT.match(text, start):
        return start
    first = _token_around(text, start, path, _INDIVISIBLE)[0]
    # Cut loose, the dash of "2023-2024" would read as a minus sign.
    return first - bool(_JOINING_DASH.match(text, first))


def token_end(text: str, end: int, path: str) -> int:
    """Where the word or figure that `end` falls inside ends."""
    return end if _PLAIN_CUT.match(text, end) else _token_around(text, end, path, _INDIVISIBLE)[1]


def splits_word(text: str, cut: int, path: str) -> bool:
    """Whether `cut` falls among the letters of a word or the digits of a number."""
    beside_space = " " in text[max(0, cut - 1) : cut + 1]
    return not beside_space and _token_around(text, cut, path, _WORDS) != (cut, cut)


def _token_around(text: str, cut: int, path: str, tokens: str) -> tuple[int, int]:
    """The word or figure that `cut` falls inside, or else the cut itself."""
    offset = max(0, cut - REACH)
    word = _PLAIN_WORD.match(text, text.rfind(" ", offset, cut) + 1)
    if word and word.start() < cut < word.end():
        return word.span()
    window = text[offset : cut + REACH]
    if "," in window and path.lower().endswith(".csv"):
        window = _with_fields_apart(text, offset, window)
    elif path.lower().endswith(HAS_BLOCKS):
        window = _with_thousands_joined(text, cut, window)
    for token in compiled(tokens).finditer(window):
        start, end = token.start() + offset, token.end() + offset
        if start >= cut:
            break
        if end > cut:
            # A run that long is data, such as base64 or a list, and only its numbers are indivisible.
            endless = max(cut - start, end - cut) >= REACH and tokens != _PLAIN_NUMBER
            return _token_around(text, cut, path, _PLAIN_NUMBER) if endless else (start, end)
    return cut, cut


def _with_thousands_joined(text: str, cut: int, window: str) -> str:
    """Where tabs part the cells, "1 234 567" is one number. In a PDF or a text table it may be three."""
    joined = _SPACED_THOUSANDS.sub(lambda number: number[0].replace(" ", "\xa0"), window)
    if joined != window and _SIGN_OF_COLUMNS.search(text, max(0, cut - _TABLE_REACH), cut + _TABLE_REACH):
        return joined if "\t" in window else window
    return joined


def _with_fields_apart(text: str, offset: int, window: str) -> str:
    """Outside quotation marks, a comma in a CSV file parts two values and is no part of a number."""
    sample = text[:1000].partition("\n")[0] + window
    if ";" in sample or "\t" in sample:  # Such a file may have decimal commas.
        return window
    opened = '"' if text.count('"', text.rfind("\n", 0, offset) + 1, offset) % 2 else ""
    return _QUOTED_OR_COMMA.sub(lambda found: found[1] or ";", opened + window)[len(opened) :]
