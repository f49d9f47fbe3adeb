"""What a verified link rests on."""

from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Literal

from kit.analysis.figures.fact import Fact
from kit.analysis.figures.figure import Figure, SourceFigure
from kit.analysis.figures.formula import Arithmetic
from kit.analysis.figures.places import FileFigures
from kit.analysis.figures.written import Written
from kit.analysis.quoting.bounds import Bound, bound_in
from kit.analysis.quoting.clipping import whole_span
from kit.analysis.quoting.locator import one_line
from kit.analysis.quoting.pinned import PinnedText

CheckKind = Literal["quote", "number", "calculation"]
LONGEST_LABEL = 200


@dataclass(frozen=True)
class CitedPlace:
    """`document.text[start:end]`, which is one figure or a quote. A hidden fact's span is empty."""

    file: FileFigures
    start: int
    end: int
    figure: SourceFigure | None = None
    label: str = ""
    """Its name in a formula."""

    @property
    def document(self) -> PinnedText:
        return self.file.document

    @cached_property
    def whole_span(self) -> tuple[int, int]:
        """With the sign, scale or negation that a quote could not leave out."""
        return whole_span(self.document.text, self.start, self.end, self.document.path)

    @cached_property
    def whole_words(self) -> str:
        return one_line(self.document.text[slice(*self.whole_span)])

    @cached_property
    def bound(self) -> Bound | None:
        """What makes the figure a limit, such as "up to"."""
        return bound_in(self.whole_words) if self.start < self.end else None

    @cached_property
    def statement_span(self) -> tuple[int, int]:
        """The source's sentences or table rows that hold it."""
        return self.file.around(self.start, self.end) if self.start < self.end else (self.start, self.end)

    @property
    def statement(self) -> str:
        return self.document.text[slice(*self.statement_span)]


@dataclass(frozen=True)
class Support:
    kind: CheckKind
    places: tuple[CitedPlace, ...]
    """One for a quote or a number. For a calculation, each input that bears on the result."""
    figure: Figure | None = None
    """The cited figure, or the result of the calculation. A quote has none."""
    number: Written | None = None
    """As the memo writes it, with offsets in `claim.text`. It has the scale that its table's heading gives,
    where it needs that to be right."""
    value: Decimal | None = None
    """What `number` rounds: the figure's value, or that with the printed sign, or as printed and unscaled.
    A number with no sign may stand for a negative value, and then the words must say so."""
    arithmetic: Arithmetic | None = None
    assumptions: tuple[Decimal, ...] = ()
    """The constants of a formula that are the author's own, as a rate of growth or a price is."""


def label_on_line(fact: Fact) -> str:
    """The first cell of its row, from the text alone, since reading the table takes long."""
    if fact.hidden:
        return ""
    text = fact._source.document.text
    label, is_row, _ = text[text.rfind("\n", 0, fact.start) + 1 : fact.start].partition("\t")
    return label if is_row and len(label) <= LONGEST_LABEL and any(map(str.isalpha, label)) else ""


def described(place: CitedPlace) -> str:
    """A figure's company, label, period and value."""
    figure = place.figure
    assert figure
    names = [figure.label]
    if isinstance(figure, Fact):
        names = [label_on_line(figure) or figure.concept, *figure.dimensions.values()]
    when = figure._when() or figure.heading
    return f"{', '.join(filter(None, [figure.ticker, *names, when]))}: {figure._spelled()}"
