"""A spreadsheet number as its format shows it, in US English."""

import re
from contextlib import suppress
from datetime import datetime
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import lru_cache
from typing import NamedTuple

from openpyxl.styles.numbers import is_date_format, is_timedelta_format
from openpyxl.utils.datetime import from_excel

from kit.documents.numerals import CURRENCY

_TOKEN = re.compile(
    r'"([^"]*)"|\\(.)|\[\$([^\]-]*)[^\]]*\]|\[[^\]]*\]|[_*].|((?i:general)|[#0?.][#0?.,]*)|(.)'
)
_SECTION = re.compile(r'((?:"[^"]*"|\\.|[^;])*)(?:;|$)')
# A condition, an exponent, a fraction, or digits with text between them.
_UNSUPPORTED = re.compile(r"\[[<>=]|[eE][-+][0#]|[?#0]/[?#\d]")
_ROUNDING = Context(prec=400, rounding=ROUND_HALF_UP)


class _Pattern(NamedTuple):
    before: str
    digits: str
    after: str


class Shown(NamedTuple):
    text: str
    value: Decimal | datetime | None
    """Unrounded. A percentage is in points, as it is shown."""
    unit: str = ""


@lru_cache(1024)
def _patterns(code: str) -> list[_Pattern]:
    """For positive numbers, then for negative ones and for zero if they have their own."""
    patterns = []
    for section in ["General"] if _UNSUPPORTED.search(code) else _SECTION.findall(code)[:3]:
        parts: list[str] = [""]
        for *literals, digits, other in _TOKEN.findall(section.replace("@", "General")):
            if digits:
                parts += (digits, "")
            else:
                parts[-1] += "".join(literals) + other
        if len(parts) > 3:
            return [_Pattern("", "General", "")]
        if section:
            patterns.append(_Pattern(*[*parts, "", ""][:3]))
    return patterns or [_Pattern("", "General", "")]


_is_date = lru_cache(1024)(lambda code: is_date_format(code) and not is_timedelta_format(code))


def shows_scaled(code: str) -> bool:
    """Whether it shows a number in thousands or millions."""
    return _patterns(code)[0].digits.endswith(",")


def format_power(code: str) -> int | None:
    """The power of ten that it divides a number by. None if it also names a scale, as `0.0,"bn"` does."""
    _, digits, after = _patterns(code)[0]
    power = 3 * (len(digits) - len(digits.rstrip(",")))
    return None if power and any(map(str.isalpha, after)) else power


def show(stored: str, code: str, epoch: datetime) -> Shown:
    # Excel keeps fifteen digits. The rest are the noise of binary fractions.
    number = Decimal(f"{float(stored):.15g}")
    if not number.is_finite():
        return Shown(stored, None)
    if _is_date(code):
        with suppress(OverflowError, ValueError):
            moment = from_excel(float(stored), epoch)
            return Shown(
                str(moment).removesuffix(" 00:00:00"), moment if isinstance(moment, datetime) else None
            )
        code = "General"
    patterns = _patterns(code)
    which = 1 if number < 0 else 2 if not number else 0
    before, digits, after = patterns[which] if which < len(patterns) else patterns[0]
    sign = "-" if number < 0 and len(patterns) == 1 else ""
    unit = ""
    if "%" in before + after:
        number, unit = number.scaleb(2), "%"
    elif (before or after) and (currency := re.search(CURRENCY, before + after)):
        unit = currency[0]
    return Shown(" ".join(f"{sign}{before}{_digits(number.copy_abs(), digits)}{after}".split()), number, unit)


def _digits(number: Decimal, pattern: str) -> str:
    if pattern.lower() == "general":
        return f"{number:f}"
    # Each comma at the end shows the number in thousands.
    shape = pattern.rstrip(",")
    whole, _, places = shape.partition(".")
    rounded = number.scaleb(3 * (len(shape) - len(pattern))).quantize(
        Decimal(1).scaleb(-len(places)), context=_ROUNDING
    )
    if not rounded and "0" not in pattern:
        return ""
    units, _, fraction = (f"{rounded:,f}" if "," in whole else f"{rounded:f}").partition(".")
    fraction = fraction.rstrip("0").ljust(places.count("0"), "0")
    return units.zfill(whole.count("0")) + (f".{fraction}" if fraction else "") if pattern else ""
