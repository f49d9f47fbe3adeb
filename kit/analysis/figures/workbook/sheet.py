"""Writing to one worksheet, so that text stays text and columns fit."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import Any

from kit.analysis.quoting.locator import one_line
from kit.display import shortened

FONT = {"font_name": "Arial", "font_size": 10}
QUIET: dict[str, Any] = {"font_color": "#595959"}
BAND: dict[str, Any] = {"bold": True, "font_color": "#FFFFFF", "bg_color": "#1F3864"}
NARROWEST, WIDEST = 12, 64
# Excel's own limits.
LONGEST_TEXT, LONGEST_URL = 32_000, 2079
NOTE_PIXELS, NOTE_LINE_PIXELS, NOTE_LINE_LETTERS = 440, 15, 70


class SheetWriter:
    def __init__(self, book: Any, name: str, redact: Callable[[str], str]) -> None:
        self.name, self.sheet, self._redact = name, book.add_worksheet(name), redact
        self._format = cache(lambda **style: book.add_format(FONT | style))
        self._widths: dict[int, int] = defaultdict(lambda: NARROWEST)
        self.sheet.hide_gridlines(2)
        self.sheet.set_landscape()
        self.sheet.fit_to_pages(1, 0)

    def text(self, row: int, column: int, text: str, *, spills: bool = False, **style: Any) -> None:
        """Text that `spills` runs on over empty cells, and so widens no column."""
        text = self._plain(text)
        # Someone who edits the cell must not turn it into a formula either.
        style["quote_prefix"] = text.startswith(("=", "+", "-", "@"))
        if not text:
            self.sheet.write_blank(row, column, None, self._format(**style))
            return
        # XlsxWriter takes text between these tags for its own XML.
        self.sheet.write_string(row, column, text + " " * text.endswith("</r>"), self._format(**style))
        self._fit(column, 0 if spills else len(text) + 2 * style.get("indent", 0))

    def number(self, row: int, column: int, value: float, formula: str | None, **style: Any) -> None:
        if formula:
            self.sheet.write_formula(row, column, formula, self._format(**style), value)
        else:
            self.sheet.write_number(row, column, value, self._format(**style))
        self._fit(column, len(f"({value:,.2f})") + style["num_format"].count('"'))

    def date(self, row: int, column: int, day: object, **style: Any) -> None:
        self.sheet.write_datetime(row, column, day, self._format(num_format="yyyy-mm-dd", **style))

    def link(self, row: int, column: int, url: str) -> None:
        if len(url) > LONGEST_URL or url != self._plain(url):
            self.text(row, column, url)
        else:
            self.sheet.write_url(row, column, url, self._format(font_color="#0563C1", underline=1))
            self._fit(column, len(url))

    def note(self, row: int, column: int, lines: Iterable[str], tail: str = "") -> None:
        """Its box fits `lines`. `tail` is for programs, and may run on below."""
        lines = [shortened(self._plain(line), LONGEST_TEXT // 20) for line in lines if line]
        height = NOTE_LINE_PIXELS * (2 + sum(1 + len(line) // NOTE_LINE_LETTERS for line in lines))
        box = {"width": NOTE_PIXELS, "height": height, "author": "evidence-kit", "font_size": 9}
        self.sheet.write_comment(row, column, "\n\n".join(filter(None, ["\n".join(lines), tail])), box)

    def band(self, row: int, headings: Sequence[str], numbers: range) -> None:
        for column, heading in enumerate(headings):
            style = {"align": "right"} if column in numbers else {"indent": int(column >= numbers.stop)}
            self.text(row, column, heading, **BAND | style)

    def finish(self, frozen_rows: int, frozen_columns: int) -> None:
        for column, width in self._widths.items():
            self.sheet.set_column(column, column, width)
        self.sheet.freeze_panes(frozen_rows, frozen_columns)
        self.sheet.repeat_rows(0, frozen_rows - 1)

    def _fit(self, column: int, letters: int) -> None:
        self._widths[column] = min(WIDEST, max(self._widths[column], letters + 3))

    def _plain(self, text: str) -> str:
        return shortened(one_line(self._redact(text)), LONGEST_TEXT).encode(errors="replace").decode()
