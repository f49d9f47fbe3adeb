"""What a cell's text means: a number with its sign and unit, a dash, a missing value, or words."""

import re
from decimal import Decimal
from functools import lru_cache

from kit.documents.dates import YEAR
from kit.documents.numerals import CURRENCY, DASH, DIGITS, EXACT, GROUP_MARKS, SCALE_WORD, from_digits
from kit.documents.tables.grid import Cell, Kind, Row

_SUFFIX = rf"(?:%|¢|[xX×]|(?i:bps?|pts?\.?|pp|ppts?|points?|{SCALE_WORD}|years?|yrs?\.?|months?|days?))"
MARKS = r"(?:[ ,]*+(?:\((?:\d\d?|[a-zA-Z]|[ivx]{2,4})(?:, ?\w\w?)*\)|\[\w\w?\]|[*†‡§]++|[⁽⁰¹²³⁴-⁹⁾]++))"
_NUMBER = re.compile(
    rf"""(?P<before>(?:(?:{CURRENCY}|\(|\+|{DASH})\ ?){{0,3}})
    (?!0[\d{GROUP_MARKS}])  # A code such as 007 is no number.
    (?P<digits>{DIGITS})(?P<stop>\.)?
    (?:[eE](?P<exponent>[-+]?\d\d?))?
    (?P<after>(?:(?:(?<=\.\d)|(?<=\.\d\d))[pc])?
        (?:\ ?(?:\)|{_SUFFIX}|{CURRENCY})){{0,3}})(?P<minus>-)?(?P<marks>{MARKS}*+)""",
    re.VERBOSE | re.ASCII,
)
_DASH = re.compile(rf"(?P<unit>{CURRENCY})? ?\(?(?:{DASH}{{1,3}}|(?i:nil)|-0-)\)? ?(?P<suffix>%)?{MARKS}*+")
_MISSING = re.compile(
    rf"(?:{CURRENCY} ?)?(?:(?i:n[/.]?[am]\.?|nan|null|not (?:meaningful|applicable))"
    rf"|#[A-Z/0]+[!?]?|{MARKS}) ?%?{MARKS}*+"
)
_UNIT = re.compile(rf"{CURRENCY}|{_SUFFIX}|[pc]")
BARE_YEAR = re.compile(YEAR)
_TIME = re.compile("(?i)year|yr|month|day")
OPENER = re.compile(rf"\(? ?{CURRENCY} ?\(?|\(")
CLOSER = re.compile(rf"(?:\) ?{_SUFFIX}?|{_SUFFIX} ?\)?){MARKS}*+")
STARTS_VALUE = re.compile(rf"[\d(.+]|{DASH}|(?i:nil|n/a)")
_ENDS_VALUE = re.compile(rf"(?:[\d)%*]|{DASH})$")
_RANGE_JOINT = re.compile(rf" ?(?:{DASH}|to) ?")
_FOOTNOTE = re.compile(r"(?:[\s,]*+(?:[(\[]\w{1,4}(?:, ?\w\w?)*[)\]]|\d\d?\b|[a-zA-Z]\b|[*†‡§#(),]))++")
_LONGEST_NUMBER, _LONGEST_RANGE = 60, 40
_OPENER_LENGTH, _CLOSER_LENGTH = 6, 12


@lru_cache(1 << 14)
def meaning(text: str) -> tuple[Kind, Decimal | None, str, str]:
    """The kind, value, unit and footnote marks of text whose decimal mark is a point."""
    if len(text) > _LONGEST_NUMBER:
        return Kind.TEXT, None, "", ""
    if parts := _NUMBER.fullmatch(text):
        before, digits, stop, exponent, after, minus, marks = parts.groups("")
        if ("(" in before) == (")" in after) and not (stop and "." in digits):
            negative = "(" in before or minus or (before and re.search(DASH, before))
            value = from_digits(digits).scaleb(int(exponent or 0), EXACT)
            unit = " ".join(_UNIT.findall(before + after))
            loose = _TIME.search(after) if after else not before and BARE_YEAR.fullmatch(digits + stop)
            kind = Kind.LOOSE_NUMBER if loose else Kind.NUMBER
            return kind, value.copy_negate() if negative and value else value, unit, marks.strip(" ,")
    if parts := _DASH.fullmatch(text):
        return Kind.DASH, Decimal(0), parts["unit"] or parts["suffix"] or "", ""
    return Kind.MISSING if _MISSING.fullmatch(text) else Kind.TEXT, None, "", ""


def interpret(cell: Cell, text: str | None = None, *, dash_is_zero: bool = True) -> None:
    """A statement prints zero as a dash. In a data file, a dash may as well mean "not known"."""
    cell.kind, cell.value, cell.unit, marks = meaning(cell.text if text is None else text)
    if cell.kind is Kind.DASH and not dash_is_zero:
        cell.kind, cell.value = Kind.MISSING, None
    if marks:
        cell.footnote = f"{marks} {cell.footnote}".strip()
    if cell.kind is Kind.TEXT and len(cell.text) < _LONGEST_RANGE:
        _read_range(cell, cell.text if text is None else text)


def _read_range(cell: Cell, text: str) -> None:
    for joint in _RANGE_JOINT.finditer(text, 1):
        (_, low, low_unit, _), (_, high, high_unit, _) = (
            meaning(text[: joint.start()]),
            meaning(text[joint.end() :]),
        )
        # Bare digits around a hyphen are more often a code, a date or some page numbers.
        if (
            low is not None
            and high is not None
            and (low_unit or high_unit or cell.scale is not None or ("." in text and low < high))
        ):
            cell.bounds, cell.unit = (low, high), high_unit or low_unit
            return


def is_footnote_mark(raised: str) -> bool:
    """Raised text may also be the "th" of a date, or a trademark."""
    return bool(_FOOTNOTE.fullmatch(raised))


def is_symbol(text: str) -> bool:
    return text in ("%", ")", ")%") or bool(OPENER.fullmatch(text))


def join_fragments(row: Row) -> Row:
    """Put each "$", ")", "%" and raised footnote mark that has a cell to itself back with its number."""
    joined: Row = []
    for cell in row:
        last = joined[-1] if joined else None
        if last and not cell.text:
            last.footnote, last.end = f"{last.footnote} {cell.footnote}".strip(), max(last.end, cell.end)
        elif (
            last
            and len(last.text) < _OPENER_LENGTH
            and OPENER.fullmatch(last.text)
            and STARTS_VALUE.match(cell.text)
        ):
            cell.text, cell.first = last.text + cell.text, last.first
            cell.start = cell.start if last.repeated else last.start
            joined[-1] = cell
        elif last and _closes(last, cell):
            last.text, last.end = (
                last.text + (" " if cell.text[0].isalpha() else "") + cell.text,
                max(last.end, cell.end),
            )
            last.footnote += cell.footnote
        else:
            joined.append(cell)
    for cell in joined:
        cell.text = cell.text or cell.footnote
        interpret(cell)
        if cell.scale is not None:
            _trust_tag(cell)
    return joined


def _closes(last: Cell, cell: Cell) -> bool:
    if len(cell.text) > _CLOSER_LENGTH or not CLOSER.fullmatch(cell.text) or cell.first > last.last + 1:
        return False
    # An X ticks a box, and "%" after a year heads the next column.
    return bool(_ENDS_VALUE.search(last.text)) and cell.text != "X" and not BARE_YEAR.fullmatch(last.text)


def _trust_tag(cell: Cell) -> None:
    if cell.kind is Kind.LOOSE_NUMBER:
        cell.kind = Kind.NUMBER
    if cell.scale == -2 and not cell.unit:
        cell.unit = "%"
