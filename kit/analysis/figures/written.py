"""Numbers as people write them in a sentence: reading one, and judging or correcting its rounding."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import Decimal

from kit.documents.dates import MONTH, YEAR
from kit.documents.numerals import (
    CODES,
    DASH,
    DIGITS,
    EXACT,
    KNOWN_CURRENCY,
    MINUS,
    ONES,
    SCALE_NAMES,
    SCALE_WORD,
    SCALE_WORDS,
    SCALES,
    TEENS,
    TENS,
    any_of,
    from_digits,
    from_words,
    power_of,
    to_places,
)

MAX_DIGITS = 40
_MEASURES = {
    "points": (-2, r"(?:percentage|%)[ -]points?\b|p?pts?\b|pp\b|points?\b"),
    "basis_points": (-4, r"basis[ -]points?\b|bps?\b"),
    "percent": (-2, r"%|per ?cent\b|pct\b"),
    "cents": (-2, r"¢|cents?\b"),
    "times": (0, r"[x×](?![\w×])|times\b"),
}
_SPACE = r"[ \t\xa0\u2009\u202f]"
# A PDF's line may end in a space before it wraps.
_JOINT = r"(?:\s|-|[ ]+\n(?=[a-z]))?"
# Pounds may as well be a weight.
_SPELLED_CURRENCIES = {"dollars": "$", "euros": "€", "yen": "¥"}
_MINUS = rf"(?:(?<![\w%)]){MINUS}|\b(?i:minus|negative)\ )"
_LONG_SCALES = any_of(name for name in SCALES if len(name) > 1)
_BELOW_100 = rf"(?:(?:{TENS})(?:[ -](?:{ONES}))?|{ONES}|{TEENS})"
_WORDS = rf"(?:half\ a|{_BELOW_100}(?:\ hundred(?:(?:\ and)?\ {_BELOW_100})?)?(?:[ -]and[ -]a[ -]half)?)"
# Words are a number only before a scale or a rate: "one of three segments" has none.
_IN_WORDS = rf"""(?i:(?<!half\ of\ )(?<!point\ )(?<!-) {_WORDS} (?=(?:\ (?:to|and|or)\ {_BELOW_100})?
    \s(?:(?:{SCALE_WORD}|per\ ?cent|cents)\b|(?:percentage|basis)\ point)))"""
# No number starts at a blank or inside a word, and most places are one or the other.
_MAY_START = r"(?!\s|\B[a-z])"
_NUMBER = re.compile(
    rf"""{_MAY_START} (?P<opened>\({_SPACE}?)? (?:(?P<minus>{_MINUS})|(?<![\w%)])(?P<plus>\+))?
    (?:(?<![A-Za-z])(?P<sign>{KNOWN_CURRENCY}){_SPACE}*
       (?P<opened_late>\({_SPACE}?)? (?P<minus_late>{MINUS})? |(?<![\w.]))
    (?P<digits>{DIGITS}|(?P<words>{_IN_WORDS}))
    (?(opened_late){_SPACE}?\)|(?(opened)(?P<closed>{_SPACE}?\))?))
    (?P<scale>{_JOINT}(?i:{_LONG_SCALES})s?\b|(?(sign){_SPACE}?[kmbtKMBT]|[kKMBmb])(?![\w&'’-]))?
    (?:{_JOINT}(?i:{"|".join(f"(?P<{name}>{pattern})" for name, (_, pattern) in _MEASURES.items())}))?
    (?(closed)|(?(opened)(?P<closed_late>{_SPACE}?\))?))
    (?(sign)|(?:\ (?P<code>{any_of([*CODES, *_SPELLED_CURRENCIES])})\b)?)""",
    re.VERBOSE,
)
_MONTH = rf"\b(?=[A-Z]){MONTH}"
_NO_QUANTITY = re.compile(
    rf"""https?://\S+ | \d{{4}}-\d\d-\d\d | \d\d?/\d\d?/\d{{2,4}} | \d\d?:\d\d
    | {_MONTH}\s+\d\d?\b(?![.,]\d) | (?<![\d.,])\d\d?\s{_MONTH}
    | \b[FC]Y\s?['’]?(?:\d\d){{1,2}}[-–/](?:\d\d){{1,2}}\b(?![.,]\d) | \b(?:pp?\.|pages)\s?\d+(?:[-–]\d+)?
    | \b(?i:item|note|part|page|section|table|figure|exhibit|form|rule|step|fy|tier|level|phase|topic|no\.
        |asc|asu|ifrs|ias)s?\s\d[\w.-]*
    | \b\d\d?-[A-Z]{{1,2}}\b | \b\d[QH]\d*\b | \b\d+(?:st|nd|rd|th)\b | \[\^?\d+\] | (?<=[a-z])\(\d\)
    | (?<![\d.,]){YEAR}(?:[-–/]\d\d(?!\d)|[sEAF])?\b(?![.,]\d)
    | \b[^\W\d]+-\d+\b(?![.,]\d)""",
    re.VERBOSE,
)
_RANGE_JOINT = re.compile(rf"\s*{DASH}\s*|\s+(?:to|and|or)\s+")
_PRINTED_MINUS = re.compile(rf"(?:\(\s?|{_MINUS})(?:{KNOWN_CURRENCY}\s*)?\Z")
_DECIMAL_COMMA = re.compile(r",\d\d?$|\.\d{3}[.,]")
_CLOSED = re.compile(r"\s?%?\s?\)")
_NOT_DIGITS = re.compile(r"[^0-9.,]")
_AND_A = re.compile(r"[ -]and[ -]a[ -]$")
_LONGEST_OPENING = len("(U.S.$  ")


@dataclass(frozen=True)
class Written:
    """A number with its sign, currency, scale and measure, as it stands at `start:end` of some text."""

    text: str
    start: int
    end: int
    digits: Decimal
    """Signed and unscaled, with as many decimal places as were written."""
    scale: int = 0
    """The power of ten of its scale word."""
    measure: str = ""
    """percent, points, basis_points, cents, times or none."""
    currency: str = ""
    """The sign or code, as written."""
    bracketed: bool = False
    """Its only minus sign is brackets, which in prose may as well be an aside."""

    @property
    def power(self) -> int:
        return self.scale + (_MEASURES[self.measure][0] if self.measure else 0)

    @property
    def is_percentage(self) -> bool:
        """Points and basis points are too."""
        return self.measure in ("percent", "points", "basis_points")

    @property
    def may_be_aside(self) -> bool:
        """Its brackets hold all of it, as in "sales ($5 million) rose", and so may be no minus sign."""
        return self.bracketed and self.text.startswith("(") and self.text.endswith(")")

    @property
    def value(self) -> Decimal:
        """Fully scaled, so 12% is 0.12."""
        return self.digits.scaleb(self.power, EXACT)

    @property
    def step(self) -> Decimal:
        """What one in its last digit is worth."""
        return Decimal(1).scaleb(int(self.digits.as_tuple().exponent) + self.power, EXACT)

    def rounds(self, value: Decimal) -> bool:
        """Whether this is `value` to the digits shown. An exact half may go either way."""
        return EXACT.multiply(EXACT.subtract(self.value, value).copy_abs(), 2) <= self.step

    def respelled(self, value: Decimal) -> str:
        """`value` in this number's style: its currency, scale, measure and decimal places."""
        digits = value.scaleb(-self.power, EXACT).quantize(self.digits, context=EXACT)
        is_like = digits and digits.adjusted() == self.digits.adjusted()
        if value and not (is_like or 1 <= digits.copy_abs() < 1000) and self.scale in SCALE_NAMES:
            return replace(self, scale=0, digits=digits)._in_nearest_scale(value)
        parts = _NUMBER.fullmatch(self.text)
        after = self.text[parts.end("digits") :].replace(")", "").rstrip() if parts else ""
        before = "" if parts and parts["code"] else _before_digits(self.currency)
        return f"{'-' if digits < 0 else ''}{before}{digits.copy_abs():,f}{after}"

    def _in_nearest_scale(self, value: Decimal) -> str:
        power = next((power for power in reversed(SCALE_NAMES) if value.copy_abs() >= 10**power), 0)
        digits = to_places(value.copy_abs().scaleb(-power, EXACT), 1 if power else 2)
        scale = f" {SCALE_NAMES[power]}" if power else ""
        return f"{'-' if value < 0 else ''}{_before_digits(self.currency)}{digits:,f}{scale}"


def _before_digits(currency: str) -> str:
    return f"{currency} " if currency.isalpha() else currency


def numbers_in(text: str, start: int = 0, stop: int | None = None) -> Iterator[Written]:
    """Every number in digits, years and the like included, and those such as "five percent" in words."""
    for found in _NUMBER.finditer(text, start, len(text) if stop is None else stop):
        if len(found["digits"]) > MAX_DIGITS:
            continue
        closed = found["closed"] or found["closed_late"]
        first = found.end("opened") if found["opened"] and not closed else found.start()
        minus = found["minus"] or found["minus_late"]
        bracketed = bool(found["opened_late"] or closed) and not minus and not found["plus"]
        digits = _from_words(found["words"]) if found["words"] else from_digits(found["digits"])
        yield Written(
            text[first : found.end()],
            first,
            found.end(),
            digits.copy_negate() if minus or bracketed else digits,
            power_of(found["scale"].lstrip("-").strip()) if found["scale"] else 0,
            next((name for name in _MEASURES if found[name]), ""),
            found["sign"] or _SPELLED_CURRENCIES.get(found["code"], found["code"]) or "",
            bracketed,
        )


def _from_words(words: str) -> Decimal:
    whole, half, _ = words.lower().partition("half")
    count = from_words(_AND_A.sub("", whole)) if whole else 0
    return Decimal(f"{count}.5" if half else count)


def quantities_in(text: str, start: int = 0, stop: int | None = None) -> list[Written]:
    """The numbers that state a quantity, which dates, years and names do not.

    The ends of a range share what either states, so "$5 to 7 million" gives $5 million and $7 million.
    """
    stop = len(text) if stop is None else stop
    labels = {at for found in _NO_QUANTITY.finditer(text, start, stop) for at in range(*found.span())}
    numbers = [
        number
        for number in numbers_in(text, start, stop)
        if number.currency
        or number.measure
        or number.text.endswith(tuple(SCALE_WORDS))
        or labels.isdisjoint(range(number.start, number.end))
    ]
    for at in range(1, len(numbers)):
        low, high = numbers[at - 1 : at + 1]
        if _RANGE_JOINT.fullmatch(text, low.end, high.start):
            numbers[at - 1 : at + 1] = _as_range(low, high)
    return numbers


def _as_range(low: Written, high: Written) -> tuple[Written, Written]:
    # "From $950 to $1.2 billion" is no range of billions.
    if low.scale or low.measure or (high.scale and low.digits > 10 * high.digits.copy_abs()):
        return low, high
    if low.currency and high.measure:
        return low, high
    currency = low.currency or high.currency
    return replace(low, scale=high.scale, measure=high.measure, currency=currency), replace(
        high, currency=high.currency or currency
    )


def as_printed(text: str, start: int, end: int, value: Decimal) -> Decimal:
    """How `text[start:end]` prints a tagged `value`. The tag leaves out the brackets or the minus sign."""
    shown, size = text[start:end], value.copy_abs()
    with suppress(ValueError):  # It may be in words.
        number = from_digits(_NOT_DIGITS.sub("", shown), "," if _DECIMAL_COMMA.search(shown) else ".")
        size = number if number.scaleb(size.adjusted() - number.adjusted(), EXACT) == size else size
    sign = _PRINTED_MINUS.search(text, max(0, start - _LONGEST_OPENING), start)
    is_negative = shown.startswith("-") or (sign and ("(" not in sign[0] or _CLOSED.match(text, end)))
    return size.copy_negate() if is_negative and size else size


def read_number(text: str) -> Written | None:
    """The number that `text` is, if it is one and nothing more."""
    text = text.strip()
    return next((number for number in numbers_in(text) if number.text == text), None)
