"""Where a quote may start and end. A cut elsewhere changes what the source says: "12%" out of "112%"."""

import re
from functools import cache

DASH = r"[-\u2010-\u2015\u2212\ufe58\ufe63\uff0d]"
CURRENCY = r"(?:[A-Z]{0,3}[$€£¥₹₩])"
# A dash is a minus sign where it touches a figure and does not join it to what comes before.
MINUS = rf"(?<![\w%)])(?<!{DASH}){DASH}(?:{CURRENCY}\s*)?(?=\.?\d)"
NEGATION = r"(?:\b(?:not|no|never|neither|nor|none|cannot|without)|\b[a-z]+n['’]t)\b"

UNSEEN = r"\xad\u200b-\u200f\u2060\ufeff"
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
_SCALE = (
    r"(?i:thousand|[mb]illion|trillion|lakh|crore|bn|mn|mm|per\s?cent|bps|pts|(?:basis|percentage)\s+points?)"
)
# After a year, a percent sign opens the next column's heading.
UNIT = (
    rf"(?:(?:(?<!\b(?:19|20)\d\d){_PAD})?[%‰¢]|(?:\s*|-){_SCALE}\b| [KMB](?![\w&-])|(?<=\b10)⁻?[{_RAISED}]+)"
)
# As text, a footnote's number touches the word that it marks, and the first word of its note.
_AT_FOOTNOTE = rf"[A-Za-z][a-z]{{3,}}(?=\d\d?\b(?![.,]\d))|(?<![^\n\t])\d\d?(?!{_SCALE})(?=[A-Z][a-z]+ )"
_NUMBER = rf"(?=\.?\d){_WORD}"
_SIGN = rf"(?:{MINUS}|(?:[<>≤≥±]|− |\b(?i:negative|minus)\s+){CURRENCY}?)"
_INDIVISIBLE = (
    rf"{_AT_FOOTNOTE}"
    rf"|\({_PAD}(?:{CURRENCY}{_PAD})?{_NUMBER}{UNIT}?{_PAD}\){UNIT}?"
    rf"|{_SIGN}?{_NUMBER}(?:(?<=\d[eE])[-+]\d+)?{UNIT}?"
    rf"|(?!US)[A-Z]{{1,3}}\$|{_WORD}"
)
_WORDS = f"{_AT_FOOTNOTE}|{_WORD}"
_PLAIN_NUMBER = r"-?\d+(?:\.\d+)?%?"
# These take milliseconds to compile, which most commands need not spend.
_compiled = cache(re.compile)
# Shortcuts that keep search quick: the commonest cuts between tokens, and the commonest token.
_PLAIN_CUT = re.compile(
    r"(?<=[a-z.,;:]\s)(?=[A-Za-z])|(?<=[a-z]{2})(?=[.,;:]?\s[A-Za-z]|[.,;:\t]\s?[$\d]|[.,;:]\s)"
    r"|(?<=[a-z,] )(?<!tive )(?<!inus )(?=[$\d])|(?<=[a-z\d%)]\t)(?=[$\d])|(?<=[a-z\d%)]\t\$\t)(?=\d)"
    r"|(?<=[\d%])(?=[.,;]\s|\t[$\d(]|\n[A-Z][a-z]+\t)|(?<=%)(?= [a-z]|\n)"
    r"|(?<=[A-Za-z]{2}[.,;:])(?=\s)|(?<=[A-Z]{2}\s)(?=[A-Z]{2})|(?<=[A-Z]{2})(?=\s[A-Z]{2})"
)
_PLAIN_WORD = re.compile(r"(?<=[a-z.,;:] )[A-Za-z]+(?=[.,;:]? [A-Za-z])")
# A quote that opens with a unit claims nothing about the figure before it.
_UNIT_ALONE = re.compile(rf"(?<=\d\s)(?:%|{_SCALE}\b)")
_SOFTENERS = r"(?:\s+(?:be|been|yet|longer|[a-z]+ly)){0,2}"
# A capital "No" at the end of a line or a cell is an answer on a form.
_NEGATED = re.compile(
    rf"(?<![Ww]hether or )(?:{NEGATION}{_SOFTENERS}[^\S\t]+|(?i:{NEGATION}){_SOFTENERS} +)\Z"
)
_MAY_BE_NEGATED = re.compile(r"n(?:o(?:t|r|ne)?|ever|either|['’]t)\s|without\s")
_NEGATION_AHEAD = re.compile(r"[^\S\t]+(?i:not|never|no(?:\s+longer)?)\b")
_AUXILIARY = re.compile(
    r"(?i)\b(?:is|are|was|were|am|do|does|did|has|have|had|can|could|may|might|must|shall|should|will|would)\Z"
)
_JOINING_DASH = re.compile(rf"(?:(?<=[\w%)])|(?<={DASH})){DASH}+(?:{CURRENCY}\s*)?\.?\d")
_VISIBLE = re.compile(rf"[^\s\x00-\x1f\x7f-\x9f\u0300-\u036f{UNSEEN}]")
_QUOTED_OR_COMMA = re.compile(r'("[^"\n]*"?)|,')
_SPACED_THOUSANDS = re.compile(r"(?<![\w.,])\d{1,3}(?: \d{3})+\b")
_REACH = 48


def whole_span(text: str, start: int, end: int, path: str) -> tuple[int, int]:
    """The least span around `text[start:end]` that clips nothing. `path` names the text's file."""
    while True:
        first, last = start, end
        if not (_PLAIN_CUT.match(text, start) or _UNIT_ALONE.match(text, start)):
            first = _token_around(text, start, path)[0]
            # Cut loose, the dash of "2023-2024" would read as a minus sign.
            first -= bool(_JOINING_DASH.match(text, first))
        if not _PLAIN_CUT.match(text, end):
            last = _token_around(text, end, path)[1]
        behind = max(0, first - _REACH)
        if _MAY_BE_NEGATED.search(text[behind:first].lower()) and (
            negated := _NEGATED.search(text, behind, first)
        ):
            first = negated.start()
        if (ahead := _NEGATION_AHEAD.match(text, last)) and _AUXILIARY.search(text, max(0, last - 8), last):
            last = ahead.end()
        if first == start and last == end:
            return start, end
        start, end = first, last


def visible_span(text: str, start: int, end: int) -> tuple[int, int]:
    """The span without blanks at its edges. A blank span gives the nearest visible character."""
    if first := _VISIBLE.search(text, start):
        start, end = first.start(), max(end, first.end())
    while end > 0 and not _VISIBLE.match(text, end - 1):
        end -= 1
    return max(0, min(start, end - 1)), end


def splits_word(text: str, cut: int, path: str) -> bool:
    """Whether `cut` falls among the letters of a word or the digits of a number."""
    return _token_around(text, cut, path, _WORDS) != (cut, cut)


def _token_around(text: str, cut: int, path: str, tokens: str = _INDIVISIBLE) -> tuple[int, int]:
    """The word or figure that `cut` falls inside, or else the cut itself."""
    offset = max(0, cut - _REACH)
    word = _PLAIN_WORD.match(text, text.rfind(" ", offset, cut) + 1)
    if word and word.start() < cut < word.end():
        return word.span()
    window = text[offset : cut + _REACH]
    if "," in window and path.lower().endswith(".csv"):
        window = _with_fields_apart(text, offset, window)
    elif path.lower().endswith((".htm", ".html", ".xhtml", ".docx", ".xlsx")):
        # Tabs part their cells, so "1 234 567" is one number. In a PDF it may be three.
        window = _SPACED_THOUSANDS.sub(lambda number: number[0].replace(" ", "\xa0"), window)
    for token in _compiled(tokens).finditer(window):
        start, end = token.start() + offset, token.end() + offset
        if start >= cut:
            break
        if end > cut:
            # A run that long is data, such as base64 or a list, and only its numbers are indivisible.
            endless = max(cut - start, end - cut) >= _REACH and tokens != _PLAIN_NUMBER
            return _token_around(text, cut, path, _PLAIN_NUMBER) if endless else (start, end)
    return cut, cut


def _with_fields_apart(text: str, offset: int, window: str) -> str:
    """Outside quotation marks, a comma in a CSV file parts two values and is no part of a number."""
    sample = text[:1000].partition("\n")[0] + window
    if ";" in sample or "\t" in sample:  # Such a file may have decimal commas.
        return window
    opened = '"' if text.count('"', text.rfind("\n", 0, offset) + 1, offset) % 2 else ""
    return _QUOTED_OR_COMMA.sub(lambda found: found[1] or ";", opened + window)[len(opened) :]
