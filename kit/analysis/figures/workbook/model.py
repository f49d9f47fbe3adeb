"""Which cells of a workbook are inputs, and the formulas that the others have over them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, TypeAlias

from kit.analysis.figures.amounts import Scale
from kit.analysis.figures.figure import Figure, SourceFigure
from kit.analysis.figures.formula import Arithmetic, Formula
from kit.analysis.figures.grid import FigureGrid, LabelledFigures, LineSum
from kit.analysis.filings.spans import days_between
from kit.documents.dates import MONTH_DAYS
from kit.documents.numerals import EXACT

Tree: TypeAlias = tuple[Any, ...]
"""("input", place, sign), ("number", value), or an operator and its operands. Equal trees are one cell."""


@dataclass(eq=False)
class ModelCell:
    """`line` and `column` count figures, in the table or else in the list of further inputs."""

    figure: Figure
    row_label: str
    column_label: str
    line: int = 0
    column: int = 0
    in_table: bool = True
    formula: Formula[ModelCell] | None = None
    terms: list[tuple[int, ModelCell]] = field(default_factory=list)
    """For a total that its rows add up to exactly: those rows, each with its sign."""

    def rests_on(self, other: ModelCell) -> bool:
        return self is other or any(cell.rests_on(other) for _, cell in self.terms)


class WorkbookModel:
    """`table` has a cell for each figure with a value. `inputs` are the others that its formulas need."""

    def __init__(self, grid: FigureGrid) -> None:
        self.scale = Scale([*grid.figures, *(source for figure in grid.figures for source in figure.sources)])
        self.table = [
            ModelCell(figure, line.label, column.name, line_number, column_number)
            for line_number, line in enumerate(grid.lines)
            for column_number, (figure, column) in enumerate(zip(line.figures, grid.columns, strict=False))
            if figure is not None and figure.value is not None
        ]
        self.inputs: list[ModelCell] = []
        self._sources: dict[tuple[str, Decimal | None], SourceFigure] = {}
        self._by_figure = {cell.figure: cell for cell in self.table}
        for cell in self.table:
            cell.terms = next(self._exact_sums(cell, grid.lines[cell.line].sums), [])
        trees = {cell: self._tree(cell.figure) for cell in self.table}
        self._holders: dict[Tree, ModelCell] = {}
        # A total may be the very figure of its only row, which must then be the input.
        for cell in sorted(self.table, key=lambda cell: bool(cell.terms)):
            self._holders.setdefault(trees[cell], cell)
        for cell, tree in trees.items():
            known = len(self.inputs)
            cell.formula = self._formula_of(cell, tree)
            for added in self.inputs[known:]:
                added.line, added.row_label = cell.line, _input_label(added.figure, grid.lines, cell.line)
        self._order_inputs()

    def value(self, cell: ModelCell) -> Decimal:
        """As the sheet holds it."""
        assert cell.figure.value is not None
        return cell.figure.value.scaleb(-self.scale.power_of(cell.figure), EXACT)

    def _exact_sums(self, total: ModelCell, sums: Sequence[LineSum]) -> Iterator[list[tuple[int, ModelCell]]]:
        """A total that is out by a rounding stays an input, so that the sheet shows what was printed."""
        power = self.scale.power_of(total.figure)
        for lines in sums:
            cells = (
                (sign, self._by_figure.get(row[total.column])) for sign, row in lines if row[total.column :]
            )
            terms = [(sign, cell) for sign, cell in cells if cell]
            fits = all(self.scale.power_of(c.figure) == power and not c.rests_on(total) for _, c in terms)
            if terms and fits and sum(sign * self.value(cell) for sign, cell in terms) == self.value(total):
                yield terms

    def _tree(self, figure: Figure) -> Tree:
        assert figure._formula
        sources = {f"x{number}": source for number, source in enumerate(figure.sources)}
        names = {source: name for name, source in sources.items()}
        stack: list[Tree] = []
        for kind, text in Arithmetic(figure._formula.written(names.__getitem__)).steps:
            if kind == "operator":
                stack[-2:] = [(text, *stack[-2:])]
            elif kind == "number":
                stack.append(("number", Decimal(text)))
            elif kind == "label":
                place = sources[text].locator, sources[text].value
                self._sources.setdefault(place, sources[text])
                stack.append(("input", place, 1))
            elif stack[-1][0] == "input":
                # A cost that is printed in brackets is still an input.
                _, place, sign = stack[-1]
                stack[-1] = ("input", place, -sign if text == "-" else -1 if place[1] < 0 else 1)
            else:
                stack[-1] = ("negated" if text == "-" else text, stack[-1])
        return stack[0]

    def _formula_of(self, cell: ModelCell, tree: Tree) -> Formula[ModelCell] | None:
        if cell.terms:
            (sign, first), *rest = cell.terms
            formula = Formula.of(first) if sign > 0 else Formula.of(first).negated()
            for sign, term in rest:
                formula = formula.joined("+" if sign > 0 else "-", Formula.of(term))
            return formula
        if tree[0] == "input" and self._holders[tree] is cell:
            return None
        worked = self._worked(tree) if self._holders[tree] is cell else self._referred_to(tree)
        return _rescaled(*worked, self.scale.power_of(cell.figure))

    def _referred_to(self, tree: Tree) -> tuple[Formula[ModelCell], int]:
        """A formula for it, by the cells that hold it or its parts, and the scale of its result."""
        if tree[0] == "input" and tree not in self._holders:
            _, place, sign = tree
            if ("input", place, -sign) in self._holders:
                return self._worked(("negated", ("input", place, -sign)))
            source = self._sources[place]
            cell = ModelCell(source if sign > 0 else -source, "", "", in_table=False)
            self.inputs.append(self._holders.setdefault(tree, cell))
        if holder := self._holders.get(tree):
            return Formula.of(holder), self.scale.power_of(holder.figure)
        return self._worked(tree)

    def _worked(self, tree: Tree) -> tuple[Formula[ModelCell], int]:
        operator, *operands = tree
        if operator == "number":
            return Formula.constant(operands[0]), 0
        (left, power), *others = map(self._referred_to, operands)
        if not others:
            return left.absolute() if operator == "abs" else left.negated(), power
        ((right, right_power),) = others
        if operator in ("*", "/"):
            return left.joined(operator, right), power + (right_power if operator == "*" else -right_power)
        common = 0 if operator == "**" else max(power, right_power)
        return _rescaled(left, power, common).joined(operator, _rescaled(right, right_power, common)), common

    def _order_inputs(self) -> None:
        """By the line that first uses them, and then each one's periods by date."""
        labels = list(dict.fromkeys(cell.figure.label for cell in self.inputs))

        def order(cell: ModelCell) -> tuple[int, int, str, str]:
            figure = cell.figure
            return cell.line, labels.index(figure.label), figure.period_end or "", figure.period_start or ""

        self.inputs.sort(key=order)
        for number, cell in enumerate(self.inputs):
            cell.line = number


def _rescaled(formula: Formula[ModelCell], power: int, wanted: int) -> Formula[ModelCell]:
    if power == wanted:
        return formula
    return formula.joined(
        "*" if power > wanted else "/", Formula.constant(Decimal(10 ** abs(power - wanted)))
    )


def _input_label(figure: Figure, lines: Sequence[LabelledFigures], user: int) -> str:
    """With its heading, where several lines are called "Other" or "Diluted"."""
    is_repeated = sum(line.label == lines[user].label for line in lines) > 1
    headings = [line.label.rstrip(":") for line in lines[:user] if is_repeated and not line.figures]
    start, end = figure.period_start, figure.period_end
    when = end and f"at {end}"
    if start and end:
        when = f"{round(days_between(start, end) / MONTH_DAYS)} months to {end}"
    return ", ".join(filter(None, [figure.ticker, *headings[-1:], figure.label, when]))
