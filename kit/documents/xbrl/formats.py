"""The numeric formats of XBRL's transformation registries 1 to 5, and of the SEC's own."""

import re
from collections.abc import Callable
from decimal import Decimal

from kit.documents.numerals import DASH, from_digits, from_words

_BLANKS = re.compile(r"[\s\u200b]+")
_PLAIN = re.compile(r"[0-9]+\.?[0-9]*|\.[0-9]+")
_UNITS_AND_CENTS = re.compile(r"(\d[\d.,，．'’ ]*+)[^\d]++(?:(\d\d?)[^\d]*)?")
_DASHES = re.compile(f"(?:{DASH}|[\u058a\u05be])+")


def plain(shown: str) -> Decimal:
    if not _PLAIN.fullmatch(shown):
        raise ValueError(shown)
    return from_digits(shown)


def _grouped(decimal_mark: str) -> Callable[[str], Decimal]:
    return lambda shown: from_digits(_BLANKS.sub("", shown), decimal_mark)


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
    return Decimal(0 if shown.strip().lower() in ("no", "none", "nil") else from_words(shown))


_READERS: dict[str, Callable[[str], Decimal]] = {
    name: reader
    for names, reader in (
        ("numdotdecimal numdotdecimalin numdotdecimalapos numcommadot numspacedot", _grouped(".")),
        ("numcommadecimal numcommadecimalapos numdotcomma numspacecomma numcomma", _grouped(",")),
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
