"""A cited number or a calculation, worked again with newer figures and written as the memo writes it."""

import re
from collections.abc import Mapping
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from kit.analysis.figures.fact import Fact
from kit.analysis.figures.formula import SCHEME, Arithmetic, split_target
from kit.analysis.memos import rounding
from kit.analysis.memos.support import CitedPlace, Support
from kit.analysis.quoting.locator import markdown_link, one_line
from kit.documents.numerals import EXACT
from kit.errors import InputError

ONLY_INPUT = "a"
_LABEL = re.compile(r"\b[^\W\d]\w*")


class NewInput(NamedTuple):
    place: CitedPlace
    factor: Fraction = Fraction(1)
    """For a figure that is to be put into the shares of after a split."""


class Reworking:
    """`inputs` are the cited figures by their labels. A plain number is a formula of one input."""

    def __init__(self, support: Support, target: str, inputs: Mapping[str, CitedPlace]) -> None:
        assert support.number
        self._number, self._inputs = support.number, inputs
        self._stated = _stated(support)
        self._formula = split_target(target)[0].strip().lower() if support.arithmetic else ONLY_INPUT
        self._arithmetic = support.arithmetic or Arithmetic(ONLY_INPUT)

    def holds(self, new: Mapping[str, NewInput]) -> bool:
        """Whether the memo's number is right for these too."""
        value = self._value(new)
        if value is None:
            return False
        is_unsigned = self._stated < 0 <= self._number.digits
        return self._number.rounds(-value if is_unsigned else value)

    def result(self, new: Mapping[str, NewInput]) -> str:
        """Spelled as the memo spells its number. Empty if it cannot be worked out."""
        return "" if (value := self._value(new)) is None else one_line(self._number.respelled(value))

    def link(self, new: Mapping[str, NewInput]) -> str:
        """In the memo's own style. It is still to be verified."""
        if not (result := self.result(new)):
            return ""
        inputs = {label: new.get(label, NewInput(place)) for label, place in self._inputs.items()}
        formula = _LABEL.sub(lambda found: _adjusted(found[0], inputs), self._formula)
        locators = {label: one.place.figure.locator for label, one in inputs.items() if one.place.figure}
        definitions = "".join(f";{label}={locator}" for label, locator in locators.items())
        target = locators.get(formula, f"<{SCHEME}{formula}{definitions}>")
        return markdown_link(result, target)

    def _value(self, new: Mapping[str, NewInput]) -> Decimal | None:
        """Read as the memo read its inputs: with the tags' signs, with the printed signs, or unscaled."""
        stated = self._stated
        is_mixed = any(_is_tagged(one.place) != _is_tagged(self._inputs[label]) for label, one in new.items())
        for reading in (1, 0, 2) if is_mixed else (0, 1, 2):
            old = {label: rounding.values_of(place)[reading] for label, place in self._inputs.items()}
            with suppress(InputError):
                before = self._arithmetic.value(old)
                scale = EXACT.divide(stated, before) if before else Decimal(1)
                if scale.normalize().as_tuple().digits == (1,):
                    values = {label: _read(one, reading) for label, one in new.items()}
                    return EXACT.multiply(self._arithmetic.value(old | values), scale)
        return None


def _stated(support: Support) -> Decimal:
    """A figure within a quote is as the source prints it."""
    assert support.number
    return support.number.value if support.value is None else support.value


def _read(new: NewInput, reading: int) -> Decimal:
    value = rounding.values_of(new.place)[reading]
    return EXACT.divide(EXACT.multiply(value, new.factor.numerator), new.factor.denominator)


def _is_tagged(place: CitedPlace) -> bool:
    return isinstance(place.figure, Fact)


def _adjusted(label: str, inputs: Mapping[str, NewInput]) -> str:
    factor = inputs[label].factor if label in inputs else Fraction(1)
    steps = [f"{sign}{by}" for sign, by in (("*", factor.numerator), ("/", factor.denominator)) if by != 1]
    return f"({label}{''.join(steps)})" if steps else label
