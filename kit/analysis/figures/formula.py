"""Arithmetic over inputs: built by a figure's operators, written as a `calc:` link, and read back."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from decimal import Decimal, DecimalException, InvalidOperation, localcontext
from operator import add, mul, sub, truediv
from string import ascii_lowercase
from typing import Any, Generic, TypeVar

from kit.documents.numerals import EXACT
from kit.errors import InputError

Input = TypeVar("Input")

SCHEME = "calc:"
MAX_TOKENS = 1000
LONGEST_TOKEN = 100
MAX_DEPTH = 50
MAX_EXPONENT = 100
MAX_MAGNITUDE = 40
_SUM, _PRODUCT, _SIGN, _POWER, _ATOM = range(5)
_BINDING = {"+": _SUM, "-": _SUM, "*": _PRODUCT, "/": _PRODUCT, "**": _POWER}
_SPELLINGS = {"^": "**", "×": "*", "÷": "/", "−": "-"}
_TOKEN = re.compile(r"\d+\.?\d*(?:[eE][-+]?\d\d?)?|\.\d+|[^\W\d]\w*|\*\*|\S")


def _power(base: Decimal, exponent: Decimal) -> Decimal:
    if abs(exponent) > MAX_EXPONENT:
        raise InvalidOperation
    return EXACT.power(base, exponent)


def _bounded(operation: Callable[[Decimal, Decimal], Decimal]) -> Callable[[Decimal, Decimal], Decimal]:
    def apply(left: Decimal, right: Decimal) -> Decimal:
        result = operation(left, right)
        if not result.is_finite() or (result and abs(result.adjusted()) > MAX_MAGNITUDE):
            raise InvalidOperation
        return result

    return apply


OPERATORS = {
    "+": _bounded(EXACT.add),
    "-": _bounded(EXACT.subtract),
    "*": _bounded(EXACT.multiply),
    "/": _bounded(EXACT.divide),
    "**": _bounded(_power),
}
"""Each raises a DecimalException where there is no result, or an absurd one."""
_ON_FIGURES: Mapping[str, Callable[[Any, Any], Any]] = {"+": add, "-": sub, "*": mul, "/": truediv, "**": pow}


@dataclass(frozen=True)
class Formula(Generic[Input]):
    """Its symbols and inputs in writing order. It is flat, so that a long sum needs no deep recursion."""

    parts: tuple[str | Input, ...]
    binding: int = _ATOM

    @classmethod
    def of(cls, only: Input) -> Formula[Input]:
        return cls((only,))

    @classmethod
    def constant(cls, number: Decimal) -> Formula[Input]:
        return cls((f"{number:f}",), _SIGN if number < 0 else _ATOM)

    @property
    def is_one_input(self) -> bool:
        return len(self.parts) == 1 and not isinstance(self.parts[0], str)

    @property
    def is_ratio_to_itself(self) -> bool:
        """Its result depends on no input, so no link to it verifies."""
        return self.parts[1:] == (" / ", self.parts[0])

    @property
    def is_difference(self) -> bool:
        return self.binding == _SUM and " - " in self.parts

    @property
    def inputs(self) -> list[Input]:
        return list(dict.fromkeys(part for part in self.parts if not isinstance(part, str)))

    def joined(self, operator: str, right: Formula[Input]) -> Formula[Input]:
        binding = _BINDING[operator]
        left = self._within(_ATOM if operator == "**" else binding)
        right_binding = _ATOM if right.binding == _SIGN else binding + (operator != "+")
        return Formula((*left, f" {operator} ", *right._within(right_binding)), binding)

    def negated(self) -> Formula[Input]:
        return Formula(("-", *self._within(_ATOM)), _SIGN)

    def absolute(self) -> Formula[Input]:
        return Formula(("abs(", *self.parts, ")"))

    def _within(self, binding: int) -> tuple[str | Input, ...]:
        return self.parts if self.binding >= binding else ("(", *self.parts, ")")

    def written(self, name: Callable[[Input], str], *, spaced: bool = False) -> str:
        return "".join(
            (part if spaced else part.strip()) if isinstance(part, str) else name(part) for part in self.parts
        )


def calc_target(formula: Formula[Input], locate: Callable[[Input], tuple[str, Decimal | None]]) -> str:
    """A link's target that needs no definitions: calc:a/b-1;a=LOCATOR;b=LOCATOR.

    `locate` gives an input's locator, and its printed number where that locator may hold several.
    """
    if len(formula.parts) > MAX_TOKENS:
        raise InputError(f"The formula has over {MAX_TOKENS:,} parts. Cite it in steps.")
    places = dict.fromkeys(map(locate, formula.inputs))
    labels = {
        place: ascii_lowercase[n % 26] + str(n // 26 or "") + label_ending(place[1])
        for n, place in enumerate(places)
    }
    definitions = "".join(f";{label}={locator}" for (locator, _), label in labels.items())
    return SCHEME + formula.written(lambda source: labels[locate(source)]) + definitions


def label_ending(printed: Decimal | None) -> str:
    """The label a_is_12_5 picks the figure that is printed 12.5, since a sheet has no finer locator."""
    return "" if printed is None else f"_is_{printed:f}".replace("-", "minus_").replace(".", "_")


def split_target(target: str) -> tuple[str, dict[str, str]]:
    """A `calc:` target's arithmetic, and the locators that it defines itself."""
    arithmetic, *definitions = target[len(SCHEME) :].split(";")
    pairs = (definition.partition("=") for definition in definitions)
    return arithmetic, {label.strip().lower(): locator.strip() for label, _, locator in pairs}


class Arithmetic:
    """A formula as a memo writes it: numbers, labels, + - * / ** ^, brackets and abs()."""

    def __init__(self, text: str) -> None:
        tokens = [found[0] for found, _ in zip(_TOKEN.finditer(text), range(MAX_TOKENS + 1), strict=False)]
        if len(tokens) > MAX_TOKENS or max(map(len, tokens), default=0) > LONGEST_TOKEN:
            raise InputError(
                f"The formula has over {MAX_TOKENS:,} parts, or a very long one. Cite it in steps."
            )
        self._waiting = [_SPELLINGS.get(token, token.lower()) for token in reversed(tokens)]
        self.steps: list[tuple[str, str]] = []
        """In postfix order: each is a number, a label, a sign or an operator, with its text."""
        self._read(_SUM, 0)
        if self._waiting:
            raise _unexpected(self._waiting[-1])
        self.labels = list(dict.fromkeys(text for kind, text in self.steps if kind == "label"))

    def value(self, inputs: Mapping[str, Input]) -> Input:
        """Of Decimals, or of figures, which then give the result its unit, period and sources."""
        stack: list[Any] = []
        try:
            for kind, text in self.steps:
                if kind == "operator":
                    are_plain = all(isinstance(operand, Decimal) for operand in stack[-2:])
                    stack[-2:] = [(OPERATORS if are_plain else _ON_FIGURES)[text](*stack[-2:])]
                elif kind == "sign":
                    with localcontext(EXACT):
                        stack[-1] = abs(stack[-1]) if text == "abs" else -stack[-1]
                else:
                    stack.append(inputs[text] if kind == "label" else Decimal(text))
        except DecimalException:
            raise InputError(
                "The formula divides by zero, or its result is out of range. Correct it."
            ) from None
        result: Input = stack[0]
        return result

    def _read(self, least_binding: int, depth: int) -> None:
        if depth > MAX_DEPTH:
            raise InputError(f"The formula is nested over {MAX_DEPTH} deep. Cite it in steps.")
        self._read_operand(depth)
        while self._waiting and _BINDING.get(self._waiting[-1], -1) >= least_binding:
            operator = self._waiting.pop()
            self._read(_SIGN if operator == "**" else _BINDING[operator] + 1, depth + 1)
            self.steps.append(("operator", operator))

    def _read_operand(self, depth: int) -> None:
        token = self._waiting.pop() if self._waiting else ""
        if token in ("-", "+"):
            self._read(_SIGN, depth + 1)
            self.steps += [("sign", "-")] if token == "-" else []
        elif token == "(":
            self._read(_SUM, depth + 1)
            if (closing := self._waiting.pop() if self._waiting else "") != ")":
                raise _unexpected(closing)
        elif token == "abs" and self._waiting[-1:] == ["("]:
            self._read_operand(depth + 1)
            self.steps.append(("sign", "abs"))
        elif token.isidentifier():
            self.steps.append(("label", token))
        elif token.lstrip(".")[:1].isdecimal():
            self.steps.append(("number", token))
        else:
            raise _unexpected(token)


def _unexpected(token: str) -> InputError:
    problem = f"has an unexpected {token!r}" if token else "ends too soon"
    return InputError(f"The formula {problem}. Use labels, numbers, + - * / **, brackets and abs().")
