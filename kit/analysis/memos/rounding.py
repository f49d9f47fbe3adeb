"""Whether a number in a memo is a right rounding of a figure."""

import re
from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

from kit.analysis.figures import units
from kit.analysis.figures.cells import CellFigure
from kit.analysis.figures.fact import Fact
from kit.analysis.figures.figure import Figure
from kit.analysis.figures.scales import scale_above
from kit.analysis.figures.written import Written, numbers_in
from kit.analysis.memos.support import CitedPlace
from kit.analysis.quoting.locator import one_line
from kit.documents.numerals import CODES, CURRENCY, DIGIT_RUN, EXACT, MINUS, SYMBOLS, any_of

FAR_OFF = 50
_LONGEST_SIGN = 6
_LONGEST_OPENING = 60
_SIGN_BEFORE = re.compile(rf"{CURRENCY}\s?\Z")
PRINTED_DIGITS = re.compile(rf"\.?{DIGIT_RUN}")
_PLAIN_OPENING = re.compile(
    rf"(?i)(?:{MINUS}|[+\xad({SYMBOLS}]|minus|negative|u\.?s\.?|rmb|{any_of(CODES)})*"
)


class Amount(NamedTuple):
    """One thing that a figure may rightly be called."""

    value: Decimal
    unscaled: bool = False
    """It is as printed, so only a number with no scale or measure can state it."""
    is_percentage: bool | None = None
    """Whether a number that states it must be a percentage, or must not. None if either will do."""

    def may_be_written(self, number: Written) -> bool:
        if self.unscaled and (number.scale or number.measure):
            return False
        return self.is_percentage in (None, number.is_percentage)


class Rounded(NamedTuple):
    number: Written
    value: Decimal


def rounded(spellings: Sequence[Written], amounts: Sequence[Amount]) -> Rounded | None:
    """A match with its sign right if there is one, or else a negative amount written with no sign."""
    pairs = [(n, a.value) for n in spellings for a in amounts if a.may_be_written(n)]
    signed = (Rounded(number, value) for number, value in pairs if number.rounds(value))
    unsigned = (
        Rounded(number, value)
        for number, value in pairs
        if value < 0 and "+" not in number.text and number.rounds(value.copy_abs())
    )
    return next(signed, None) or next(unsigned, None)


def as_shown(place: CitedPlace) -> Written | None:
    """The source's own spelling of a figure. None if more follows its number, as in "5½" or "5-7 million"."""
    text, (start, end) = place.document.text, place.whole_span
    sign = _SIGN_BEFORE.search(text, max(0, start - _LONGEST_SIGN), start)
    words = one_line(text[sign.start() if sign else start : end])
    words = words.removesuffix(place.bound.after) if place.bound else words
    first = next(numbers_in(words), None)
    return first if first and all(c.isalpha() or c in " )" for c in words[first.end :]) else None


def values_of(place: CitedPlace) -> tuple[Decimal, Decimal, Decimal]:
    """A figure's value; that with the printed sign and, if it has no scale, the nearest; and as printed."""
    figure = place.figure
    assert figure and figure.value is not None and figure.printed is not None
    signed = figure.value.copy_sign(figure.printed)
    power = 0 if figure.scale_known else scale_above(place.document.text, place.start)
    return figure.value, signed.scaleb(power, EXACT), figure.printed


def amounts_of(place: CitedPlace, before: str = "") -> list[Amount]:
    """`before` is what the memo has before the digits. It must repeat a "±" or an "HK$" of the source."""
    value, signed, printed = values_of(place)
    scaled, shown = [Amount(value), Amount(signed)], as_shown(place)
    is_tagged, has_scale = isinstance(place.figure, Fact), abs(value) != abs(printed)
    if place.start == place.end:
        return scaled
    opening = _opening(place)
    repeated = _squeezed(before).removesuffix("$").endswith(opening)
    # A label may end in "none" just before its row's dash.
    is_nil_cell = not value and place.figure and place.figure.row_label
    if not (is_tagged or repeated or is_nil_cell or _PLAIN_OPENING.fullmatch(opening)):
        return []
    if shown is None:
        # A tag, or the scale of a range such as "$5-7 billion", says what the number is. A dash is zero.
        return scaled if is_tagged or has_scale or not value else []
    if shown.scale or shown.measure:
        # The 5 of "$5 billion" is not the number as printed.
        if is_tagged:
            return [*scaled, Amount(shown.value.copy_sign(printed))]
        if shown.bracketed and printed > 0:
            # The brackets may be an aside or a minus sign, so the memo must keep them.
            return [Amount(shown.value), *scaled] if repeated else []
        return [Amount(shown.value), *(scaled if has_scale else ())]
    if (percentage := bare_percentage(place)) is not None:
        fraction = [Amount(value)] if _may_be_fraction(place) else []
        scaled = [*(amount._replace(is_percentage=False) for amount in scaled), *fraction]
        scaled.append(Amount(percentage, is_percentage=True))
    return [*scaled, Amount(printed, True), Amount(printed.copy_sign(value), True)]


def bare_percentage(place: CitedPlace) -> Decimal | None:
    """What a cell of unknown unit is, if it is a percentage whose sign is printed elsewhere."""
    figure = place.figure
    if not figure or figure.unit or figure.printed is None or isinstance(figure, Fact):
        return None
    is_bare = figure.value == figure.printed and (isinstance(figure, CellFigure) or not figure.scale_known)
    return figure.printed.scaleb(-2, EXACT) if is_bare else None


def _may_be_fraction(place: CitedPlace) -> bool:
    """A data file keeps 17.3% as 0.173, which no typeset table does."""
    is_data = place.document.content.kind in ("csv", "xlsx")
    return is_data and bool(place.figure) and abs(values_of(place)[2]) <= 1


def _opening(place: CitedPlace) -> str:
    """What a quote of the figure must have before its digits, less any bound, spaces or dollar sign."""
    text = place.document.text
    digit = PRINTED_DIGITS.search(text, place.start, place.end)
    opening = _squeezed(text[place.whole_span[0] : digit.start() if digit else place.start])
    return opening.removeprefix(_squeezed(place.bound.before) if place.bound else "").removesuffix("$")


def _squeezed(words: str) -> str:
    return "".join(words.lower().split())


def words_before(text: str, number: Written) -> str:
    """A claim's last words before the digits of one of its numbers."""
    return text[max(0, number.start - _LONGEST_OPENING) : number.start] + PRINTED_DIGITS.split(number.text)[0]


def unit_fault(number: Written, unit: str) -> str | None:
    """Why a number with this currency or measure cannot be in `unit`."""
    currency = units.currency_of(unit)
    if number.currency and currency and not units.sign_fits(number.currency, currency):
        return f"The figure is in {currency}, not {number.currency}."
    if (number.currency or number.measure == "cents") and unit in (units.PURE, units.SHARES):
        return f"The figure is {'a ratio' if unit == units.PURE else 'a number of shares'}, not money."
    if number.measure not in ("", "cents") and (currency or unit == units.SHARES):
        return f"The figure is in {unit}, and is not a ratio."
    return None


def place_unit_fault(number: Written, place: CitedPlace) -> str | None:
    """As `unit_fault`, but what the source prints beside the figure is never wrong."""
    assert place.figure
    fault = unit_fault(number, place.figure.unit)
    shown = as_shown(place) if fault else None
    is_bare_measure = number.measure and not number.currency
    is_shown = (
        shown and shown.measure == number.measure and (is_bare_measure or shown.currency == number.currency)
    )
    return None if is_shown else fault


def correction_at(spellings: Sequence[Written], place: CitedPlace, before: str) -> str:
    """As `correction`, for a cited figure."""
    assert place.figure
    number, percentage = spellings[0], bare_percentage(place)
    if percentage is not None and number.is_percentage and not _may_be_fraction(place):
        return f"{place.figure.printed:,f}%"
    unscaled = next((amount.value for amount in amounts_of(place, before) if amount.unscaled), None)
    return correction(spellings, place.figure, unscaled)


def correction(spellings: Sequence[Written], figure: Figure, printed: Decimal | None = None) -> str:
    """The right number, in the writer's own style where that can be."""
    number, value = next((n for n in spellings if n.power), spellings[0]), figure.value
    assert value is not None
    if not number.power and not figure._about.is_percentage and printed is not None:
        value = printed
    # The writer's style is no guide if the unit is wrong, or the size is far off.
    is_close = abs(value) / FAR_OFF < abs(number.value) < abs(value) * FAR_OFF
    if unit_fault(number, figure.unit) or not (is_close or number.measure):
        return figure._spelled()
    return one_line(number.respelled(value))
