"""A figure: a number that knows where it came from, and arithmetic that keeps its formula and sources."""

from __future__ import annotations

import re
from abc import abstractmethod
from collections.abc import Callable
from decimal import Decimal, DecimalException, localcontext
from functools import cached_property
from numbers import Rational, Real
from typing import Any, TypeAlias

from markupsafe import Markup

from kit.analysis.figures import units
from kit.analysis.figures.about import About, combined_period
from kit.analysis.figures.formula import OPERATORS, Formula, calc_target
from kit.analysis.figures.written import read_number
from kit.analysis.quoting.bounds import bound_in
from kit.analysis.quoting.citation import Citable, to_paste
from kit.analysis.quoting.locator import Locator, markdown_link
from kit.analysis.quoting.pinned import PinnedText
from kit.analysis.source_name import SourceName
from kit.analysis.source_view import STYLE
from kit.analysis.whereabouts import Whereabouts
from kit.display import Result, text_table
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
        return self._formula.written(lambda source: f"[{source._name(with_ticker=several)}]", spaced=True)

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
                f"{self._name()} is missing, so it cannot be cited. {self.reason or ''}".strip()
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
                f"{self._name()} is in {self.unit}, not {number.currency}. Write {self._spelled()}."
            )
        if not number.rounds(value):
            raise InputError(f"{text} is not a rounding of {self._name()}. Write {number.respelled(value)}.")
        return text

    def _with(self, **about: Any) -> Figure:
        """The same value and sources, described otherwise."""
        return Figure(self.value, self._about._replace(**about), self._formula, self.reason)

    def _spelled(self) -> str:
        if self.value is None:
            return "missing"
        return units.spelled(self.value, self.unit, as_percent=self._about.is_percentage)

    def _when(self) -> str:
        return self.period_name or " to ".join(filter(None, (self.period_start, self.period_end)))

    def _name(self, *, with_ticker: bool = True) -> str:
        parts = (self.ticker if with_ticker else None, self.label or "figure", self._when())
        return ", ".join(filter(None, parts))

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
        if self.value is None:
            return ""
        if not self.formula:
            cited = self.sources[0].citation
            setting = f"{cited._view.text()}\n" if cited._view else ""
            return f"\n{cited._title()}\n{setting}\n{self.markdown}"
        rows = [
            {"figure": s._name(), "value": s._spelled(), "source": s.citation._title()} for s in self.sources
        ]
        return "\n".join([f"= {self.formula}", text_table(rows), self.markdown])

    def _html_body(self, limit: int) -> Markup:
        if self.value is None:
            return Markup()
        # A figure that a server worked out has no file at hand, and so only its source's name.
        cited = [(source, source.citation) for source in self.sources[:limit]]
        if not self.formula:
            name = Markup('<div class="quiet">{}</div>')
            shown = (c._view.titled() if c._view else name.format(c._title()) for _, c in cited)
            return STYLE + Markup().join(shown) + to_paste(self.markdown)
        fold = Markup("<details><summary>{} = {} · {}</summary>{}</details>")
        inputs = Markup().join(
            fold.format(
                s._name(), s._spelled(), c._title(), c._view.html() if c._view else c._html_body(limit)
            )
            for s, c in cited
        )
        if rest := len(self.sources[limit:]):
            inputs += Markup('<div class="quiet">And {:,} more: see .sources.</div>').format(rest)
        return STYLE + Markup("<div>= {}</div>").format(self.formula) + inputs + to_paste(self.markdown)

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


def _as_figure(operand: Operand) -> Figure:
    if isinstance(operand, Figure):
        return operand
    number = None
    if isinstance(operand, Rational):
        number = EXACT.divide(int(operand.numerator), int(operand.denominator))
    elif isinstance(operand, Decimal | Real):
        # By its digits, so that 0.1 is a tenth.
        number = Decimal(str(operand))
    if number is None or not number.is_finite():
        raise InputError(f"A figure combines with figures and finite numbers, not with {operand!r}.")
    return Figure(number, About(units.PURE), Formula.constant(number))


def _difference(left: Figure, right: Operand) -> Decimal:
    if (difference := left - right).value is None:
        raise NotFoundError(f"A missing figure cannot be compared. {difference.reason}")
    return difference.value


def _combined(first: Operand, operator: str, second: Operand) -> Figure:
    if getattr(second, "ndim", 0):
        # An array or a pandas column then applies it to each of its numbers.
        return NotImplemented  # type: ignore[no-any-return]
    left, right = _as_figure(first), _as_figure(second)
    figures = [operand for operand in (first, second) if isinstance(operand, Figure)]
    tickers = {figure.ticker for figure in figures}
    unit = _unit(left, operator, right, both=len(figures) == 2)
    about = About(
        unit,
        *combined_period((figure._about for figure in figures), operator),
        ticker=tickers.pop() if len(tickers) == 1 else None,
        is_percentage=unit == units.PURE and _is_percentage(left, operator, right),
        notes=tuple(dict.fromkeys(note for figure in figures for note in figure.notes)),
    )
    if left.value is None or right.value is None or left._formula is None or right._formula is None:
        absent = left if left.value is None else right
        return missing(absent.reason or f"{absent._name()} has no value.", about)
    try:
        value = OPERATORS[operator](left.value, right.value)
    except DecimalException:
        return missing(f"{left:,f} {operator} {right:,f} has no value.", about)
    return Figure(value, about, left._formula.joined(operator, right._formula))


def _unit(left: Figure, operator: str, right: Figure, *, both: bool) -> str:
    currencies = {units.currency_of(figure.unit) for figure in (left, right)}
    mixes_currencies = len(currencies - {None}) == 2 and operator == "/"
    is_sum = operator in ("+", "-")
    if mixes_currencies or (is_sum and both and left.unit and right.unit and left.unit != right.unit):
        raise InputError(
            f"Cannot work out {left.unit} {operator} {right.unit}: {left._name()} and {right._name()} have "
            "different units. Convert one with plain numbers, or compare ratios."
        )
    if is_sum:
        return left.unit if left.sources and left.unit else right.unit if right.sources else left.unit
    if operator != "**":
        return units.product(left.unit, right.unit, 1 if operator == "*" else -1)
    return units.PURE if left.unit == units.PURE else ""


def _is_percentage(left: Figure, operator: str, right: Figure) -> bool:
    """A ratio less one, or a change over its base, is a rate. So is a sum or an average of rates."""
    if operator == "-" and not right.sources and right.value == 1:
        return True
    if operator in ("+", "-"):
        return left._about.is_percentage or right._about.is_percentage
    if operator == "/" and left._formula and right.sources:
        return left._formula.is_difference and set(right.sources) < set(left.sources)
    return operator == "/" and left._about.is_percentage
