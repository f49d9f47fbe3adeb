"""The one table of figures, for series, statements, breakdowns and comparisons.

In HTML each number opens to show its formula and its citation. In text, marks lead to a list of sources.
"""

import os
from abc import abstractmethod
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from markupsafe import Markup

from kit.analysis.figures.amounts import Scale
from kit.analysis.figures.figure import Figure
from kit.analysis.figures.grid import MAX_DEPTH, FigureColumn, FigureGrid, LabelledFigures
from kit.analysis.figures.tracing import citation_of, name_of, origin_of, paths_of, place_of
from kit.display import Result, shortened

LABEL_WIDTH = 60
FILINGS_NAMED = 12
# Front ends style every table in an output, so these rules must outrank theirs.
_STYLE = Markup(
    "<style>"
    ".kit table.figures{border-collapse:collapse;font-variant-numeric:tabular-nums}"
    ".kit .figures caption{caption-side:top;text-align:left;white-space:nowrap;opacity:.7;color:inherit}"
    # Without styles, each number has a triangle that says so.
    ".kit .filings::after{content:' Click a number for its source.'}"
    ".kit .figures tr{background:none!important}"
    ".kit .figures tbody tr:hover{background:#8882!important}"
    ".kit .figures td,.kit .figures th{padding:.2em .6em!important}"
    ".kit .figures thead th{border-bottom:1px solid;vertical-align:bottom!important;white-space:nowrap}"
    ".kit .figures small,.kit .figures tbody th{font-weight:normal}"
    ".kit .figures tbody th{max-width:34em!important;white-space:normal}"
    ".kit .figures .total td,.kit .figures .subtotal td{border-top:1px solid #888}"
    ".kit .figures summary{display:block;cursor:pointer}"
    ".kit .figures summary::-webkit-details-marker{display:none}"
    ".kit .figures summary:hover{text-decoration:underline}"
    ".kit .figures .plain::after{content:')';visibility:hidden}"
    ".kit .figures details div{width:24em;white-space:normal;text-align:left;overflow-wrap:anywhere;"
    "font-size:90%;margin:.3em 0;padding:.4em;background:#8882}"
    ".kit .figures code{user-select:all;white-space:normal;background:none}"
    "</style>"
)


class FigureTable(FigureGrid):
    """Sources are listed by column, or `by_line`."""

    def __init__(
        self,
        columns: Sequence[FigureColumn],
        lines: Sequence[LabelledFigures],
        headings: Sequence[str] = ("",),
        *,
        by_line: bool = False,
        with_reasons: bool = True,
        scaled: bool = True,
    ) -> None:
        super().__init__(columns, lines, headings)
        self._by_line, self._with_reasons = by_line, with_reasons
        self.scale = Scale(self.figures, scaled=scaled)

    def html(self) -> Markup:
        reasons = _Marks()
        head = [Markup('<th scope="col">{}</th>').format(heading) for heading in self.headings]
        for name, detail, _ in self.columns:
            below = Markup('<br><small class="plain">{}</small>').format(detail) if detail else ""
            cell = Markup('<th scope="col" class="number"><span class="plain">{}</span>{}</th>')
            head.append(cell.format(name, below))
        body = Markup().join(self._html_line(line, reasons) for line in self.lines)
        table = (
            '{}<table class="figures"><caption>{}</caption><thead><tr>{}</tr></thead>'
            "<tbody>{}</tbody></table>"
        )
        notes = Markup().join(Markup('<div class="note">{}</div>').format(note) for note in reasons.legend())
        return (
            Markup(table).format(_STYLE, self.scale.caption, Markup().join(head), body)
            + self._filings()
            + notes
        )

    def _filings(self) -> Markup:
        """For paper, and for an export in which no number can be opened."""
        by_file = {
            (source.ticker, source.path): source for figure in self.figures for source in figure.sources
        }
        names = [name.filing if (name := name_of(one)) else paths_of([one]) for one in by_file.values()]
        if len(names) > FILINGS_NAMED:
            names[FILINGS_NAMED:] = [f"and {len(names) - FILINGS_NAMED} more"]
        return (
            Markup('<div class="quiet filings">From {}.</div>').format("; ".join(names))
            if names
            else Markup()
        )

    def _html_line(self, line: LabelledFigures, reasons: "_Marks") -> Markup:
        label = Markup("{}{}").format(
            "\N{EM SPACE}" * min(line.depth, MAX_DEPTH), _stressed(line.label, line)
        )
        if not line.figures:
            heading = Markup('<tr><th colspan="{}"><i>{}</i></th></tr>')
            return heading.format(len(self.headings) + len(self.columns), label)
        cells = [Markup('<td class="name">{}</td>').format(text) for text in line.texts]
        cells += [
            Markup('<td class="number">{}</td>').format(self._html_cell(figure, line, reasons))
            for figure in line.figures
        ]
        row = Markup('<tr class="{}"><th scope="row">{}</th>{}</tr>')
        return row.format(line.role, label, Markup().join(cells))

    def _html_cell(self, figure: Figure | None, line: LabelledFigures, reasons: "_Marks") -> Markup:
        if figure is None:
            return Markup()
        written = self.scale.written(figure)
        if figure.value is None:
            cell = Markup('<span class="plain quiet" title="{}">{} {}</span>')
            return cell.format(figure.reason, written, reasons.of(self._reason(figure)))
        trace = [f"= {figure.formula}"] if figure.formula else []
        trace += [*dict.fromkeys(map(place_of, figure.sources)), *figure.notes]
        return Markup(
            '<details><summary{} title="{}">{}</summary><div>{}<br><code>{}</code></div></details>'
        ).format(
            Markup("" if written.endswith(")") else ' class="plain"'),
            trace[0],
            _stressed(written, line),
            Markup("<br>").join(trace),
            citation_of(figure),
        )

    def _reason(self, figure: Figure) -> str:
        return figure.reason or "" if self._with_reasons else ""

    def text(self) -> str:
        marks = _Marks()
        usual = [self._usual_origin(number) for number in range(len(self.columns))]
        names = [(column.name, marks.of(origin)) for column, origin in zip(self.columns, usual, strict=True)]
        grid = [_TextLine(list(self.headings), names, "Source" if self._by_line else "")]
        blank = [""] * len(self.headings)
        if any(column.detail for column in self.columns):
            grid.append(_TextLine(blank, [(column.detail, "") for column in self.columns]))
        for line in self.lines:
            label = "  " * min(line.depth, MAX_DEPTH) + shortened(" ".join(line.label.split()), LABEL_WIDTH)
            cells, sources = self._text_cells(line, usual, marks)
            grid.append(
                _TextLine([label, *line.texts, *blank][: len(blank)], cells, sources, line.role != "line")
            )
        return "\n".join(filter(None, [self.scale.caption, *_aligned(grid), *marks.legend()]))

    def _usual_origin(self, number: int) -> str:
        column = self.columns[number]
        if self._by_line or column.formula:
            return f"{column.name} = {column.formula}" if column.formula else ""
        figures = (line.figures[number] for line in self.lines if line.figures)
        origins = Counter(origin_of(figure) for figure in figures if figure and figure.sources)
        return origins.most_common(1)[0][0] if origins else ""

    def _text_cells(
        self, line: LabelledFigures, usual: list[str], marks: "_Marks"
    ) -> tuple[list[tuple[str, str]], str]:
        """Each number with its own mark, if it needs one, and then the marks of the whole line."""
        cells, own = [], []
        for figure, origin, column in zip(line.figures, usual, self.columns, strict=False):
            if figure is None:
                cells.append(("", ""))
            elif figure.value is None:
                cells.append((self.scale.written(figure), marks.of(self._reason(figure))))
            elif self._by_line:
                cells.append((self.scale.written(figure), ""))
                own.append(paths_of(figure.sources) if origin else origin_of(figure))
            else:
                mark = "" if column.formula or origin_of(figure) == origin else marks.of(origin_of(figure))
                cells.append((self.scale.written(figure), mark))
        distinct = list(dict.fromkeys(own))
        fullest = [one for one in distinct if not any(one != other and one in other for other in distinct)]
        return cells, "".join(map(marks.of, fullest))


class ShownAsFigures(Result):
    """A result whose body is a table of figures."""

    @abstractmethod
    def _table(self, limit: int | None) -> FigureTable:
        """`limit` is a notebook's row limit, for a result that may be cut."""

    def _sheet_name(self) -> str:
        return type(self).__name__

    def export(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> Path:
        """Write an Excel workbook with live formulas and each input's source. `verify` checks it later.

        It replaces an earlier export. A file that someone has saved since is replaced only with `overwrite`.
        """
        from kit.analysis.figures.workbook import writing

        target = Path(path).expanduser()
        grid, notes = self._table(None), self._all_notes(None)
        writing.export(grid, target, self._sheet_name(), self._title(), notes, overwrite=overwrite)
        return target

    def _text_body(self, limit: int | None) -> str:
        return self._table(limit).text()

    def _html_body(self, limit: int) -> Markup:
        return self._table(limit).html()


class _Marks:
    """Numbers each distinct note in the order of first use."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}

    def of(self, note: str) -> str:
        return f"[{self._numbers.setdefault(note, len(self._numbers) + 1)}]" if note else ""

    def legend(self) -> list[str]:
        return [f"[{number}] {note}" for note, number in self._numbers.items()]


class _TextLine(NamedTuple):
    texts: list[str]
    cells: list[tuple[str, str]]
    """Each number and its mark."""
    last: str = ""
    is_ruled: bool = False


def _aligned(grid: list[_TextLine]) -> Iterable[str]:
    """Digits line up, so a closing bracket and a mark each have a place of their own."""

    def hung(number: str) -> str:
        return number if number.endswith(")") else f"{number} "

    lefts = [max(map(len, column)) for column in zip(*(line.texts for line in grid), strict=True)]
    columns = list(zip(*(line.cells for line in grid if line.cells), strict=True))
    widths = [(max(len(hung(n)) for n, _ in cells), max(len(m) for _, m in cells)) for cells in columns]
    for texts, cells, last, is_ruled in grid:
        left = [text.ljust(width) for text, width in zip(texts, lefts, strict=True)]
        if is_ruled:
            rules = ["-" * (width - 1) + " " * (mark_width + 1) for width, mark_width in widths]
            yield "  ".join([*(" " * width for width in lefts), *rules]).rstrip()
        right = [hung(n).rjust(w) + m.ljust(mw) for (n, m), (w, mw) in zip(cells, widths, strict=False)]
        yield "  ".join([*left, *right, last]).rstrip()


def _stressed(text: str, line: LabelledFigures) -> str:
    return Markup("<b>{}</b>").format(text) if line.role == "total" else text
