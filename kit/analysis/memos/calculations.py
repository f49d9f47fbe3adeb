"""Checking a `calc:` link: its result, and that the result comes from its inputs."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from decimal import Decimal

from kit.analysis.figures import units
from kit.analysis.figures.about import About
from kit.analysis.figures.fact import Fact
from kit.analysis.figures.figure import Figure
from kit.analysis.figures.formula import Arithmetic, Formula, split_target
from kit.analysis.figures.written import Written
from kit.analysis.memos import rounding
from kit.analysis.memos.claims import MemoLink
from kit.analysis.memos.constants import constants_of, significant_digits
from kit.analysis.memos.rounding import Amount
from kit.analysis.memos.support import CitedPlace, Support
from kit.documents.numerals import EXACT
from kit.errors import InputError

MAX_TARGET = 100_000
LEAST_EFFECT = Decimal("0.01")
"""Doubling some input must move the result by this share of it, or else change its rounding."""
DISTINCTIVE_DIGITS = 3
NOISE_PLACES = 20
"""Division leaves noise in the digits after so many."""


class Miscalculated(Exception):
    """The formula can be worked out, and does not bear out the number."""


def parse(link: MemoLink) -> tuple[Arithmetic, dict[str, str]]:
    """The formula, and the locator of each of its labels."""
    if len(link.locator) > MAX_TARGET:
        raise InputError(
            f"The formula and its locators have over {MAX_TARGET:,} characters. Cite it in steps."
        )
    text, own = split_target(link.locator)
    arithmetic, known = Arithmetic(text), link.definitions | own
    if not arithmetic.labels:
        raise InputError(
            "The formula has no input from a source. Use labels for its figures, or `estimate:`."
        )
    if undefined := [label for label in arithmetic.labels if label not in known]:
        raise InputError(
            f"The formula's label {undefined[0]} is not defined. Add a line [{undefined[0]}]: LOCATOR."
        )
    return arithmetic, {label: known[label] for label in arithmetic.labels}


class Calculation:
    """A formula with its inputs read from their sources. Raises InputError if it has no result."""

    def __init__(self, arithmetic: Arithmetic, inputs: Mapping[str, CitedPlace]) -> None:
        self.arithmetic, self.inputs = arithmetic, inputs
        columns = zip(*map(rounding.values_of, inputs.values()), strict=True)
        self._values, self._signed, self._printed = (dict(zip(inputs, c, strict=True)) for c in columns)
        self._signed |= _unmarked_rates(inputs)
        self.value = arithmetic.value(self._values)
        self._constants = constants_of(arithmetic)
        self.figure = self._as_figure()

    def support(self, spellings: Sequence[Written]) -> Support:
        """What the number rests on. Raises Miscalculated."""
        number = spellings[0]
        match = rounding.rounded(spellings, self._amounts())
        rescaled = None if match else rounding.rounded(spellings[:1], self._rescaled(number))
        changes_scale = bool(rescaled) or not (number.scale or number.measure)
        own = [c.value for c in self._constants if not c.is_usual(changes_scale=changes_scale)]
        match = match or rescaled
        places = self._that_matter(match.number if match else number, has_own=bool(own))
        if (fault := self._unit_fault(number)) or match is None:
            printed = next((amount.value for amount in self._amounts() if amount.unscaled), None)
            right = rounding.correction(spellings, self.figure, printed)
            problem = fault or f"{number.text} is not a rounding of the result."
            raise Miscalculated(f"{problem} Write {right}.")
        self._refuse_typed_figures(match.number, own)
        return Support("calculation", places, self.figure, *match, self.arithmetic, tuple(dict.fromkeys(own)))

    def _amounts(self) -> list[Amount]:
        amounts = [Amount(self.value)]
        with suppress(InputError):
            amounts.append(Amount(self.arithmetic.value(self._signed)))
        # Printed thousands and printed millions give no result together.
        if len(self._printed_powers) <= 1:
            unscaled = {label: self._printed[label].copy_sign(value) for label, value in self._values.items()}
            for inputs in (unscaled, self._printed):
                with suppress(InputError):
                    amounts.append(Amount(self.arithmetic.value(inputs), unscaled=True))
        return amounts

    def _rescaled(self, number: Written) -> list[Amount]:
        """In `a / b * 100` and `a / 1e9`, the formula itself gives the percentage or the billions."""
        powers = [constant.power for constant in self._constants if constant.power]
        powers.append(sum(powers))
        # Printed millions over 1,000 are billions.
        printed_powers = self._printed_powers & {number.scale + power for power in powers if power % 3 == 0}
        return [
            Amount(amount.value.scaleb(number.power, EXACT))
            for amount in (self._amounts() if number.power else ())
            if (printed_powers if amount.unscaled else -number.power in powers)
        ]

    @property
    def _printed_powers(self) -> set[int]:
        """The scales in which the inputs are printed."""
        powers = (self._values[name].adjusted() - p.adjusted() for name, p in self._printed.items() if p)
        return {power for power in powers if power > 0}

    def _unit_fault(self, number: Written) -> str | None:
        # Only tags tell a count from an amount for certain, and a constant may be a price.
        is_certain = self._all_tagged and all(c.is_usual(changes_scale=True) for c in self._constants)
        is_money = self.figure.unit == units.currency_of(self.figure.unit)
        return rounding.unit_fault(number, self.figure.unit) if is_certain or is_money else None

    @property
    def _all_tagged(self) -> bool:
        return all(isinstance(place.figure, Fact) for place in self.inputs.values())

    def _that_matter(self, number: Written, *, has_own: bool) -> tuple[CitedPlace, ...]:
        """The inputs that bear on the result. Two labels for one figure are one input."""
        labels: dict[tuple[str, str], list[str]] = {}
        for label, place in self.inputs.items():
            assert place.figure
            key = place.figure.locator if place.start == place.end else str(place.start)
            labels.setdefault((place.document.file.sha256, key), []).append(label)
        effects = {names[0]: self._effect(names) for names in labels.values()}
        needed = min(number.step / 2, abs(self.value) * LEAST_EFFECT) if has_own else 0
        if max(effects.values()) <= needed:
            raise Miscalculated(
                "The result does not depend on the inputs. Work it out from them, or use `estimate:`."
            )
        return tuple(self.inputs[name] for names in labels.values() for name in names if effects[names[0]])

    def _effect(self, labels: Sequence[str]) -> Decimal:
        """How far the result moves when one input doubles."""
        changed = self._values | {label: 2 * self._values[label] or Decimal(1) for label in labels}
        try:
            effect = abs(self.arithmetic.value(changed) - self.value)
        except InputError:
            return Decimal("Infinity")
        return effect if effect > abs(self.value).scaleb(-NOISE_PLACES) else Decimal(0)

    def _refuse_typed_figures(self, number: Written, own: Sequence[Decimal]) -> None:
        inputs = {significant_digits(value) for value in self._values.values()}
        for constant in own:
            digits = significant_digits(constant)
            if len(digits) >= DISTINCTIVE_DIGITS and digits in inputs:
                raise Miscalculated(f"The formula's {constant:f} cancels one of its inputs. Use the label.")
            if any(number.rounds(value) for value in (constant, -constant)) or (
                len(digits) >= DISTINCTIVE_DIGITS and digits == significant_digits(number.digits)
            ):
                raise Miscalculated(
                    f"The formula's {constant:f} is the answer itself. Work it out from the sources' "
                    "figures, or use `estimate:`."
                )

    def _as_figure(self) -> Figure:
        """The result with its unit and period, as the same arithmetic on figures gives them."""
        figures = {label: place.figure for label, place in self.inputs.items() if place.figure}
        try:
            return self.arithmetic.value(figures)
        except InputError as error:
            currencies = {units.currency_of(figure.unit) for figure in figures.values()} - {None}
            # A table may name its dollars over one column only.
            files = {place.document.locator for place in self.inputs.values()}
            may_be_one = len(files) == 1 and all(units.sign_fits("$", code or "") for code in currencies)
            if self._all_tagged or (len(currencies) > 1 and not may_be_one):
                raise Miscalculated(str(error)) from None
        return Figure(self.value, About(), Formula(tuple(figures.values())))


def _unmarked_rates(inputs: Mapping[str, CitedPlace]) -> dict[str, Decimal]:
    """A row of rates may print its % only once. Its other cells are then percentages too."""
    figures = {label: place.figure for label, place in inputs.items() if place.figure}
    rows = {f.row_label for f in figures.values() if not isinstance(f, Fact) and f._about.is_percentage}
    return {
        label: figure.value.scaleb(-2, EXACT)
        for label, figure in figures.items()
        if figure.value and not (figure.unit or figure.scale_known) and figure.row_label in rows - {""}
    }
