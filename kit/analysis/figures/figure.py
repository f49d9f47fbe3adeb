"""A figure: a number that knows where it came from, and arithmetic that keeps its formula and sources."""

from __future__ import annotations

import re
from abc import abstractmethod
from collections.abc import Callable
from decimal import Decimal, localcontext
from functools import cached_property
from typing import Any, TypeAlias

from markupsafe import Markup

from kit.analysis.figures import units
from kit.analysis.figures.about import About
from kit.analysis.figures.combining import Term, combined, constant
from kit.analysis.figures.formula import Formula, calc_target
from kit.analysis.figures.working import ShownInput, as_html, as_text
from kit.analysis.figures.written import read_number
from kit.analysis.quoting.bounds import bound_in
from kit.analysis.quoting.citation import Citable
from kit.analysis.quoting.locator import Locator, markdown_link
from kit.analysis.quoting.pinned import PinnedText
from kit.analysis.source_name import SourceName
from kit.analysis.whereabouts import Whereabouts
from kit.display import Result
from kit.documents.numerals import EXACT, to_places
from kit.documents.text import Area
from kit.errors import InputError, NotFoundError

Operand: TypeAlias = "Figure | Decimal | float | int"
_FORMAT_SPEC = re.compile(r"\+?,?(?:\.\d\d?)?[f%]|,")


def json_number(value: Decimal | None) -> int | float | None:
    if value is None:
        return None
    return int(value) if value == value.to_integral_value() else float(value)


class Figure(Result):
    """A value with its unit, period and company, and either one place in a source or a formula.

    `value` is a Decimal, fully scaled, or None where the figure is missing and `reason` says why.
    Figures take + - * / **, `abs` and `sum`, with each other and with plain numbers.
    """

    reason: str | None = None

    def __init__(
        self,
        value: Decimal | None,
        about: About,
        formula: Formula[SourceFigure] | None,
        reason: str | None = None,
    ) -> None:
        self._value, self._about, self._formula, self.reason = value, about, formula, reason

    @property
    def value(self) -> Decimal | None:
        """Exact and fully scaled."""
        return self._value

    @property
    def unit(self) -> str:
        """Such as USD, shares or USD/shares. A ratio is "pure", and an unknown unit is empty."""
        return self._about.unit

    @property
    def period_start(self) -> str | None:
        """An ISO date. A balance has none."""
        return self._about.period_start

    @property
    def period_end(self) -> str | None:
        """An ISO date."""
        return self._about.period_end

    @property
    def period_name(self) -> str | None:
        """The company's own name for the period, such as "Q2 FY2025", where it is known."""
        return self._about.period_name

    @property
    def ticker(self) -> str | None:
        """The company, unless the figure combines several."""
        return self._about.ticker

    @property
    def label(self) -> str:
        """What it is called."""
        return self._about.label

    @property
    def metric(self) -> str | None:
        """Its standard name, such as "revenue", if it has one."""
        return self._about.metric

    @property
    def notes(self) -> list[str]:
        """What a reader should know of it, such as a restatement or a stock split."""
        return list(self._about.notes)

    @property
    def formula(self) -> str | None:
        """How it was worked out, or None if it stands in a source as it is."""
        if self._formula is None or self._formula.is_one_input:
            return None
        several = len({source.ticker for source in self.sources}) > 1
        return self._formula.written(
            lambda source: f"[{source._about.name(with_ticker=several)}]", spaced=True
        )

    @property
    def sources(self) -> list[SourceFigure]:
        """The figures in sources that it rests on, each with a `locator`."""
        return self._formula.inputs if self._formula else []

    @property
    def markdown(self) -> str:
        """A link that verifies, ready for a memo."""
        return self.cite()

    def cite(self, written: str | None = None) -> str:
        """A link that verifies. Its text is `written`: a right rounding, or a format such as ".0%".

        Where the source gives a limit, the link keeps its words, as in "up to $5 million".
        """
        if self.value is None or self._formula is None:
            raise NotFoundError(
                f"{self._about.name()} is missing, so it cannot be cited. {self.reason or ''}".strip()
            )
        cited = self.sources[0].citation if self._formula.is_one_input else None
        bound = bound_in(cited.quote) if cited else None
        if bound and written:
            written = written.removeprefix(bound.before).removesuffix(bound.after)
        text = self._spelled() if written is None else self._checked(self.value, written)
        target = cited.locator if cited else f"<{calc_target(self._formula, SourceFigure._place)}>"
        return markdown_link(bound.around(text) if bound else text, target)

    def _checked(self, value: Decimal, written: str) -> str:
        text = format(self, written) if _FORMAT_SPEC.fullmatch(written) else written
        if (number := read_number(text)) is None:
            raise InputError(
                f'{written!r} is not a number or a format. Write it like "{self._spelled()}" or ".1%".'
            )
        currency = units.currency_of(self.unit)
        if number.currency and self.unit and not (currency and units.sign_fits(number.currency, currency)):
            raise InputError(
                f"{self._about.name()} is in {self.unit}, not {number.currency}. Write {self._spelled()}."
            )
        if not number.rounds(value):
            raise InputError(
                f"{text} is not a rounding of {self._about.name()}. Write {number.respelled(value)}."
            )
        return text

    def _with(self, **about: Any) -> Figure:
        """The same value and sources, described otherwise."""
        return Figure(self.value, self._about._replace(**about), self._formula, self.reason)

    def _spelled(self) -> str:
        if self.value is None:
            return "missing"
        return units.spelled(self.value, self.unit, as_percent=self._about.is_percentage)

    def _when(self) -> str:
        return self._about.when

    def to_json(self) -> Any:
        names = ("unit", "period_start", "period_end", "period_name", "ticker", "label", "metric", "formula")
        return {
            "value": json_number(self.value),
            **{name: getattr(self, name) for name in names},
            "markdown": None if self.value is None else self.markdown,
            "sources": [source.locator for source in self.sources],
            "reason": self.reason,
            "notes": self.notes,
        }

    def _title(self) -> str:
        name = ", ".join(filter(None, (self.ticker, self.label, self._when())))
        return f"{name}: {self._spelled()}" if name else self._spelled()

    def _text_body(self, limit: int | None) -> str:
        return "" if self.value is None else as_text(self.formula, self._inputs(None), self.markdown)

    def _html_body(self, limit: int) -> Markup:
        if self.value is None:
            return Markup()
        return as_html(self.formula, self._inputs(limit), len(self.sources[limit:]), self.markdown, limit)

    def _inputs(self, limit: int | None) -> list[ShownInput]:
        return [ShownInput(s._about.name(), s._spelled(), s.citation) for s in self.sources[:limit]]

    def _notes(self, limit: int | None) -> list[str]:
        return [*filter(None, [self.reason]), *self.notes]

    def __format__(self, spec: str) -> str:
        if not spec or self.value is None:
            return self._spelled()
        with localcontext(EXACT):
            return format(self.value, spec)

    def __float__(self) -> float:
        return float("nan" if self.value is None else self.value)

    def __round__(self, places: int = 0) -> Decimal:
        """A plain number, with no sources. `cite` writes a rounding that verifies."""
        if self.value is None:
            raise NotFoundError(f"A missing figure cannot be rounded. {self.reason or ''}".strip())
        return to_places(self.value, places)

    def __add__(self, other: Operand) -> Figure:
        return _combined(self, "+", other)

    def __radd__(self, other: Operand) -> Figure:
        # `sum` starts from zero.
        return self if type(other) is int and other == 0 else _combined(other, "+", self)

    def __sub__(self, other: Operand) -> Figure:
        return _combined(self, "-", other)

    def __rsub__(self, other: Operand) -> Figure:
        return _combined(other, "-", self)

    def __mul__(self, other: Operand) -> Figure:
        return _combined(self, "*", other)

    def __rmul__(self, other: Operand) -> Figure:
        return _combined(other, "*", self)

    def __truediv__(self, other: Operand) -> Figure:
        return _combined(self, "/", other)

    def __rtruediv__(self, other: Operand) -> Figure:
        return _combined(other, "/", self)

    def __pow__(self, other: Operand) -> Figure:
        return _combined(self, "**", other)

    def __rpow__(self, other: Operand) -> Figure:
        return _combined(other, "**", self)

    def __neg__(self) -> Figure:
        return self._changed(Decimal.copy_negate, Formula.negated)

    def __abs__(self) -> Figure:
        return self._changed(Decimal.copy_abs, Formula.absolute)

    def _changed(
        self, value: Callable[[Decimal], Decimal], formula: Callable[[Formula[Any]], Formula[Any]]
    ) -> Figure:
        if self.value is None or self._formula is None:
            return self
        return Figure(value(self.value), self._about._replace(metric=None), formula(self._formula))

    def __lt__(self, other: Operand) -> bool:
        return _difference(self, other) < 0

    def __le__(self, other: Operand) -> bool:
        return _difference(self, other) <= 0

    def __gt__(self, other: Operand) -> bool:
        return _difference(self, other) > 0

    def __ge__(self, other: Operand) -> bool:
        return _difference(self, other) >= 0


class SourceFigure(Citable, Figure):
    """A figure that stands at one place in a source: a tagged fact, a table cell or a number in a sentence.

    A subclass gives `value`, `_about`, `path` and `citation`, each worked out when first asked for.
    """

    @property
    @abstractmethod
    def path(self) -> str:
        """The file that has it."""

    @property
    @abstractmethod
    def span(self) -> tuple[int, int]:
        """Its place in the document's text."""

    @property
    @abstractmethod
    def printed(self) -> Decimal | None:
        """The number as printed: unscaled, and with the printed sign."""

    @property
    @abstractmethod
    def _pinned(self) -> PinnedText:
        """The file that has it."""

    @cached_property
    def _source_name(self) -> SourceName:
        start, end = self.span
        return Whereabouts(self._pinned).at(start if start < end else None)

    @property
    def _source_url(self) -> str | None:
        return self._pinned.file.source_url

    @property
    def scale_known(self) -> bool:
        """False where the source does not say whether it is in units, thousands or millions."""
        return True

    @property
    def row_label(self) -> str:
        """The label of its row, where it was read from a table."""
        return ""

    @property
    def heading(self) -> str:
        """The headings above its column, where it was read from a table."""
        return ""

    @property
    def section(self) -> str:
        """The heading above its row, where it was read from a table."""
        return ""

    def _place(self) -> tuple[str, Decimal | None]:
        anchor = Locator.parse(self.locator).anchor
        is_exact = isinstance(anchor, Area) or (anchor and anchor.unit == "bytes")
        return self.locator, None if is_exact else self.printed

    @property
    def _formula(self) -> Formula[SourceFigure]:  # type: ignore[override]
        return Formula.of(self)


def missing(reason: str, about: About) -> Figure:
    """A figure that could not be established."""
    return Figure(None, about, None, reason)


def _as_term(operand: Operand) -> Term:
    if isinstance(operand, Figure):
        return Term(operand.value, operand._about, operand._formula, operand.reason)
    return constant(operand)


def _combined(left: Operand, operator: str, right: Operand) -> Figure:
    if getattr(right, "ndim", 0):
        # An array or a pandas column then applies it to each of its numbers.
        return NotImplemented  # type: ignore[no-any-return]
    term = combined(_as_term(left), operator, _as_term(right))
    return Figure(term.value, term.about, term.formula, term.reason)


def _difference(left: Figure, right: Operand) -> Decimal:
    if (difference := left - right).value is None:
        raise NotFoundError(f"A missing figure cannot be compared. {difference.reason}")
    return difference.value
