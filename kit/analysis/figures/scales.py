"""What a note such as "(in thousands, except share data)" says of amounts, and of counts of shares."""

import re
from bisect import bisect_right
from functools import lru_cache
from typing import NamedTuple

from kit.documents import Text
from kit.documents.numerals import CURRENCY_WORD, KNOWN_CURRENCY, SCALE_WORD, SYMBOL, power_of
from kit.documents.tables.captions import is_scale_note, stated_scale

# A statement's title and scale stand within so many characters of its rows.
NOTE_REACH = 600
FURTHEST_NOTE = 3000
_SCALE_WORD = re.compile(rf"\b({SCALE_WORD})s?\b|000['’]?s?\b", re.I)
_IN_SCALE = re.compile(rf"\bin ({SCALE_WORD})s\b", re.I)
_OF_WHAT = re.compile(rf" of (?:[\w.]+ ){{0,2}}?(?:shares|units|{CURRENCY_WORD})")
_OF_SHARES = re.compile(r"(?<!per )(?<!per-)(?<!per common )(?<!per ordinary )\b(?:shares?|units)\b", re.I)
_CURRENCY = re.compile(rf"{SYMBOL}|\b(?:{CURRENCY_WORD}|{KNOWN_CURRENCY})\b", re.I)
_OF_MONEY = re.compile(rf"{_CURRENCY.pattern}|\b(?:amounts|income)\b", re.I)
_PART_HEADING = re.compile(
    r"\n(?:(?P<notes>N(?:otes|OTES) (?i:to\b[^\n]{0,60}?financial statements))"
    r"|(?:Item|ITEM)\s+\d|SIGNATURES)"
)
_STANDING_NOTE = re.compile(
    r"[^\n(]{0,40}(?:\n[^\n\t(]{0,70}){0,3}?"
    r"(?:\(?(?i:continued|unaudited)\)\s*)?(\([^()]{8,160}\))"
)


class Scales(NamedTuple):
    """The powers of ten that a note gives."""

    money: int | None = None
    shares: int | None = None
    names_money: bool = False
    """It says "dollars in millions", and so perhaps nothing of shares."""


@lru_cache(1024)
def scales_in(note: str) -> Scales:
    first = stated_scale(note)
    if first is None:
        return Scales()
    general, _, excepted = note.lower().partition("except")
    money = shares = None
    done = 0
    words = list(_SCALE_WORD.finditer(general))
    for word in words:
        # What is scaled comes first, but for "millions of shares".
        after = _OF_WHAT.match(general, word.end())
        end = after.end() if after else word.end()
        subject, done = general[done:end], end
        power = _power(word)
        if _OF_SHARES.search(subject):
            shares = power
        if money is None and (_OF_MONEY.search(subject) or not _OF_SHARES.search(subject)):
            money = power
    if named := _OF_SHARES.search(excepted):
        own = _SCALE_WORD.search(excepted, named.end())
        shares = _power(own) if own else 0
    money = money if words else first
    names_money = shares is None and bool(_CURRENCY.search(general))
    return Scales(money, money if shares is None else shares, names_money)


def _power(word: re.Match[str]) -> int:
    return power_of(word[1] or "thousand")


def note_on_page(text: str, start: int, end: int) -> str:
    """A statement's scale, where a footer parts it from the rows or it is printed under them."""
    above = text[max(0, start - NOTE_REACH) : start].rpartition("\f")[2].splitlines()
    below = text[end : end + NOTE_REACH].partition("\f")[0].splitlines()
    # Where no page ends below it, a note there is the next table's.
    lines = [*reversed(above), *(below if "\f" in text[end : end + NOTE_REACH] else ())]
    return next(filter(is_scale_note, map(str.strip, lines)), "")


def scale_above(text: str, place: int) -> int:
    """That of the nearest words such as "in millions". They may be another table's, so it is not certain."""
    notes = _IN_SCALE.findall(text, max(0, place - FURTHEST_NOTE), place)
    return power_of(notes[-1]) if notes else 0


def standing_note(content: Text, place: int) -> str:
    """The scale that the title of the notes to the financial statements gives to all their tables."""
    starts, notes = _standing_notes(content.text)
    return notes[bisect_right(starts, place) - 1]


@lru_cache(16)
def _standing_notes(text: str) -> tuple[list[int], list[str]]:
    starts, notes = [0], [""]
    for heading in _PART_HEADING.finditer(text):
        note = _STANDING_NOTE.match(text, heading.end()) if heading["notes"] else None
        if not heading["notes"] or (note and stated_scale(note[1]) is not None):
            starts.append(heading.start())
            notes.append(note[1] if note else "")
    return starts, notes
