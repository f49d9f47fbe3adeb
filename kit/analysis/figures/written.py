"""Numbers as people write them in a sentence: reading one, judging its rounding, and writing one."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import ROUND_HALF_UP, Context, Decimal

from kit.analysis.figures import units
from kit.documents.dates import MONTH
from kit.documents.numerals import NUMBER_WORDS, ONES, SCALES, TEENS, TENS, any_of

EXACT = Context(prec=60, rounding=ROUND_HALF_UP)
"""The caller's own decimal context must not change an answer."""
_SCALE_NAMES = {12: "trillion", 9: "billion", 6: "million", 3: "thousand"}
_MEASURES = {
    "points": (-2, r"(?:percentage|%)[ -]points?\b|p?pts?\b|pp\b|points?\b"),
    "basis_points": (-4, r"basis[ -]points?\b|bps?\b"),
    "percent": (-2, r"%|per ?cent\b|pct\b"),
    "cents": (-2, r"¢|cents?\b"),
    "times": (0, r"[x×](?![\w×])|times\b"),
}
_SPACE = r"[ \t\xa0\u2009\u202f]"
_SIGN = any_of((*units.CURRENCIES, *units.CODES))
_MINUS = r"(?:(?<![\w%)])[-‐‑–−]|\b(?i:minus|negative)\ )"
_LONG_SCALES = "|".join(name for name in SCALES if len(name) > 1)
_WORD_VALUES = {**{word: Decimal(value) for word, value in NUMBER_WORDS.items()}, "half": Decimal("0.5")}
_BELOW_100 = rf"(?:(?:{TENS})(?:[ -](?:{ONES}))?|{ONES}|{TEENS})"
_WORDS = rf"(?:half\ a|{_BELOW_100}(?:\ hundred(?:(?:\ and)?\ {_BELOW_100})?)?(?:[ -]and[ -]a[ -]half)?)"
# Words are a number only before a scale or a rate: "one of three segments" has none.
_IN_WORDS = rf"""(?i:(?<!half\ of\ )(?<!point\ )(?<!-) {_WORDS} (?=(?:\ (?:to|and|or)\ {_BELOW_100})?
    \s(?:(?:thousand|[mb]illion|trillion|per\ ?cent|cents)\b|(?:percentage|basis)\ point)))"""
_NUMBER = re.compile(
    rf"""(?P<opened>\({_SPACE}?)? (?:(?P<minus>{_MINUS})|(?<![\w%)])(?P<plus>\+))?
    (?:(?<![A-Za-z])(?P<sign>{_SIGN}){_SPACE}*
       (?P<opened_late>\({_SPACE}?)? (?P<minus_late>[-‐‑–−])? |(?<![\w.]))
    (?P<digits>\d{{1,3}}(?:,\d\d)*(?:[,\u2009\u202f]\d{{3}})++(?:\.\d++)?|\d++(?:\.\d++)?|\.\d++
       |(?P<words>{_IN_WORDS}))
    (?(opened_late){_SPACE}?\)|(?(opened)(?P<closed>{_SPACE}?\))?))
    (?P<scale>(?:\s|-)?(?i:{_LONG_SCALES})s?\b|(?(sign){_SPACE}?[kmbtKMBT]|[kKMBmb])(?![\w&'’-]))?
    (?:(?:\s|-)?(?i:{"|".join(f"(?P<{name}>{pattern})" for name, (_, pattern) in _MEASURES.items())}))?
    (?(closed)|(?(opened)(?P<closed_late>{_SPACE}?\))?))
    (?(sign)|(?:\ (?P<code>{"|".join([*units.CODES, *units.SPELLED])})\b)?)""",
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
    | (?<![\d.,])(?:19|20)\d\d(?:[-–/]\d\d(?!\d)|[sEAF])?\b(?![.,]\d)
    | \b[^\W\d]+-\d+\b(?![.,]\d)""",
    re.VERBOSE,
)
_RANGE_JOINT = re.compile(r"\s*[-‐‑–—]\s*|\s+(?:to|and|or)\s+")
_PRINTED_MINUS = re.compile(rf"(?:\(\s?|{_MINUS})(?:(?:{_SIGN})\s*)?\Z")
_DECIMAL_COMMA = re.compile(r",\d\d?$|\.\d{3}[.,]")
_CLOSED = re.compile(r"\s?%?\s?\)")
MAX_DIGITS = 40
_UNGROUPED = str.maketrans("", "", ",\u2009\u202f")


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
        if value and not (is_like or 1 <= digits.copy_abs() < 1000) and self.scale in _SCALE_NAMES:
            return replace(self, scale=0, digits=digits)._in_nearest_scale(value)
        parts = _NUMBER.fullmatch(self.text)
        after = self.text[parts.end("digits") :].replace(")", "").rstrip() if parts else ""
        before = "" if parts and parts["code"] else _before_digits(self.currency)
        return f"{'-' if digits < 0 else ''}{before}{digits.copy_abs():,f}{after}"

    def _in_nearest_scale(self, value: Decimal) -> str:
        power = next((power for power in _SCALE_NAMES if value.copy_abs() >= 10**power), 0)
        digits = (
            value.copy_abs()
            .scaleb(-power, EXACT)
            .quantize(Decimal("0.1" if power else "0.01"), context=EXACT)
        )
        scale = f" {_SCALE_NAMES[power]}" if power else ""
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
        digits = (
            _from_words(found["words"]) if found["words"] else Decimal(found["digits"].translate(_UNGROUPED))
        )
        yield Written(
            text[first : found.end()],
            first,
            found.end(),
            digits.copy_negate() if minus or bracketed else digits,
            SCALES[found["scale"].lstrip("-").strip().lower().removesuffix("s")] if found["scale"] else 0,
            next((name for name in _MEASURES if found[name]), ""),
            found["sign"] or units.SPELLED.get(found["code"], found["code"]) or "",
            bracketed,
        )


def _from_words(words: str) -> Decimal:
    total = Decimal(0)
    for word in words.lower().replace("-", " ").split():
        total = (
            EXACT.multiply(total, 100) if word == "hundred" else EXACT.add(total, _WORD_VALUES.get(word, 0))
        )
    return total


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
        or number.text.endswith(tuple(_SCALE_NAMES.values()))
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
    mark = "," if _DECIMAL_COMMA.search(shown) else "."
    digits = re.sub(rf"[^0-9{mark}]", "", shown).replace(mark, ".")
    if re.fullmatch(r"\d+\.?\d*|\.\d+", digits):
        number = Decimal(digits)
        size = number if number.scaleb(size.adjusted() - number.adjusted(), EXACT) == size else size
    sign = _PRINTED_MINUS.search(text, max(0, start - 8), start)
    is_negative = shown.startswith("-") or (sign and ("(" not in sign[0] or _CLOSED.match(text, end)))
    return size.copy_negate() if is_negative and size else size


def read_number(text: str) -> Written | None:
    """The number that `text` is, if it is one and nothing more."""
    text = text.strip()
    return next((number for number in numbers_in(text) if number.text == text), None)


def spelled(value: Decimal, unit: str, *, as_percent: bool = False) -> str:
    """How an analyst would write it: $130,497 million, $2.94, 62.4%. Whole amounts lose no digit."""
    minus, size = "-" if value < 0 else "", value.copy_abs()
    if as_percent:
        return f"{minus}{_rounded(size.scaleb(2, EXACT), 1)}%"
    currency = units.currency_of(unit)
    before = minus + (units.sign_of(currency) if currency else "")
    whole = size == size.to_integral_value()
    if size >= 10**6 and (not whole or size % 10**5 == 0):
        millions = size.scaleb(-6, EXACT)
        return f"{before}{_rounded(millions, 0 if millions == millions.to_integral_value() else 1)} million"
    if whole and (size >= 1000 or not size or not currency):
        return before + _rounded(size, 0)
    # A printed rate keeps its places, and a small quotient keeps two digits.
    exact_places = -int(size.normalize(EXACT).as_tuple().exponent)
    places = exact_places if exact_places <= 4 else 1 - size.adjusted()
    return before + _rounded(size, max(2, places))


def _rounded(size: Decimal, places: int) -> str:
    return f"{size.quantize(Decimal(1).scaleb(-places), context=EXACT):,f}"
