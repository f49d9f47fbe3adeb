"""The numeric formats of XBRL's transformation registries 1 to 5, and of the SEC's own."""

import re
from collections.abc import Callable
from decimal import Decimal

from kit.documents.numerals import NUMBER_WORDS

_BLANKS = re.compile(r"[\s\u200b]+")
_PLAIN = re.compile(r"[0-9]+\.?[0-9]*|\.[0-9]+")
_UNITS_AND_CENTS = re.compile(r"(\d[\d.,，．'’ ]*+)[^\d]++(?:(\d\d?)[^\d]*)?")
_DASHES = re.compile("[-\u058a\u05be‐-―−\ufe58\ufe63\uff0d]+")
_POWERS = "thousand million billion trillion quadrillion quintillion"
_MULTIPLES = {word: 1000**n for n, word in enumerate(_POWERS.split(), 1)}


def plain(shown: str) -> Decimal:
    if not _PLAIN.fullmatch(shown):
        raise ValueError(shown)
    return Decimal(shown)


def _grouped(point: str, separators: str) -> Callable[[str], Decimal]:
    without_separators = str.maketrans("", "", separators + "'’`´′＇")

    def read(shown: str) -> Decimal:
        whole, _, fraction = _BLANKS.sub("", shown).partition(point)
        whole = whole.translate(without_separators)
        return plain(f"{whole}.{fraction}" if fraction else whole)

    return read


def _dash(shown: str) -> Decimal:
    if not _DASHES.fullmatch(shown):
        raise ValueError(shown)
    return Decimal(0)


def _units_and_cents(shown: str) -> Decimal:
    """As in "5 dollars 7 cents"."""
    parts = _UNITS_AND_CENTS.fullmatch(shown)
    if not parts:
        raise ValueError(shown)
    return Decimal(f"{''.join(filter(str.isdecimal, parts[1]))}.{int(parts[2] or 0):02}")


def _english(shown: str) -> Decimal:
    words = [word for word in re.split(r"[\s,‐-―-]+", shown.lower()) if word not in ("", "and")]
    if words in (["no"], ["none"], ["nil"]):
        return Decimal(0)
    total = group = 0
    for word in words:
        if word in NUMBER_WORDS and (
            group % 100 == 0 or (group % 10 == 0 and NUMBER_WORDS[word] < 10 < group % 100)
        ):
            group += NUMBER_WORDS[word]
        elif word == "hundred" and 0 < group < 100:
            group *= 100
        elif word in _MULTIPLES and group:
            total, group = total + group * _MULTIPLES[word], 0
        else:
            raise ValueError(shown)
    if not words:
        raise ValueError(shown)
    return Decimal(total + group)


_READERS: dict[str, Callable[[str], Decimal]] = {
    name: reader
    for names, reader in (
        ("numdotdecimal numdotdecimalin numdotdecimalapos numcommadot numspacedot", _grouped(".", ",")),
        ("numcommadecimal numcommadecimalapos numdotcomma numspacecomma numcomma", _grouped(",", ".")),
        ("numunitdecimal numunitdecimalin numunitdecimalapos", _units_and_cents),
        ("zerodash numdash", _dash),
        ("fixedzero", lambda _: Decimal(0)),
        ("numwordsen", _english),
    )
    for name in names.split()
}


def reader_for(name: str) -> Callable[[str], Decimal] | None:
    """The reader of a format, named without its prefix. It raises ValueError for text that does not fit."""
    # The fourth registry added hyphens to the earlier names.
    return _READERS.get(name.replace("-", ""))
