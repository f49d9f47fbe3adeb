"""One look for every result: escaped HTML for notebooks, plain text for terminals, JSON for programs.

HTML is built only from `Markup`, whose `format` and `join` escape whatever is not already `Markup`.
"""

from __future__ import annotations

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, ForwardRef, TypeVar, overload

from markupsafe import Markup

from kit import settings
from kit.terminal import printable as printable
from kit.terminal import printable_json

if TYPE_CHECKING:
    from pandas import DataFrame as DataFrame
else:
    # pandas is slow to load, so it loads only if someone resolves the annotation.
    DataFrame = ForwardRef("__import__('pandas').DataFrame")

Row = TypeVar("Row")

CHARACTERS_PER_ROW = 150

# Translucent colours read well in both the light and the dark theme.
STYLE = Markup(
    "<style>"
    ".kit table{margin:.4em 0!important;table-layout:auto!important}"
    ".kit td,.kit th{text-align:left!important;vertical-align:top!important;max-width:none!important}"
    ".kit td{overflow-wrap:break-word}"
    ".kit td.number,.kit th.number{text-align:right!important}"
    ".kit td.number,.kit td.name{white-space:nowrap}"
    ".kit pre{white-space:pre-wrap;overflow-wrap:anywhere;margin:.4em 0!important}"
    ".kit mark{background:#fc36;color:inherit}"
    ".kit ins,.kit .good{background:#2b53;text-decoration:none}"
    ".kit del,.kit .bad{background:#f443}"
    ".kit .note{border-left:3px solid #e90;padding-left:.6em;margin:.3em 0}"
    ".kit .quiet{opacity:.7}"
    "</style>"
)
# A browser would break a path or a date at its hyphens.
_HYPHENATED_NAME = re.compile(r"(?=.*[-–])\S{1,40}")


@dataclass(frozen=True)
class RichCell:
    """A table cell whose HTML is more than its text."""

    html: Markup
    text: str

    def __html__(self) -> Markup:
        return self.html

    def __str__(self) -> str:
        return self.text


def highlight(before: str, found: str, after: str) -> RichCell:
    return RichCell(Markup("{}<mark>{}</mark>{}").format(before, found, after), f"{before}«{found}»{after}")


def coloured(text: str, css_class: str) -> RichCell:
    return RichCell(Markup('<span class="{}">{}</span>').format(css_class, text), text)


def _cell_text(value: object) -> str:
    if value is None:
        return ""
    return f"{value:,}" if type(value) is int else " ".join(str(value).split())


def html_table(rows: Sequence[Mapping[str, object]]) -> Markup:
    def kind(value: object) -> Markup:
        if type(value) in (int, float):
            return Markup(' class="number"')
        return Markup(' class="name"' if isinstance(value, str) and _HYPHENATED_NAME.fullmatch(value) else "")

    def cell(value: object) -> Markup:
        return Markup("<td{}>{}</td>").format(
            kind(value), value if isinstance(value, RichCell) else _cell_text(value)
        )

    if not rows:
        return Markup()
    head = Markup().join(Markup("<th{}>{}</th>").format(kind(value), name) for name, value in rows[0].items())
    body = Markup().join(Markup("<tr>{}</tr>").format(Markup().join(map(cell, row.values()))) for row in rows)
    return Markup("<table><thead><tr>{}</tr></thead><tbody>{}</tbody></table>").format(head, body)


def text_table(rows: Sequence[Mapping[str, object]]) -> str:
    if not rows:
        return ""
    lines = [list(rows[0]), *([_cell_text(value) for value in row.values()] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    pads = [str.rjust if type(value) in (int, float) else str.ljust for value in rows[0].values()]
    return "\n".join(
        "  ".join(pad(text, width) for pad, text, width in zip(pads, line, widths, strict=True)).rstrip()
        for line in lines
    )


def count(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def shortened(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def byte_size(size: float) -> str:
    for unit in ("B", "kB", "MB", "GB"):
        if size < 1000 or unit == "GB":
            break
        size /= 1000
    return f"{size:.0f} B" if unit == "B" else f"{size:.1f} {unit}"


def json_text(value: object) -> str:
    return printable_json(json.dumps(value, indent=2, ensure_ascii=False, default=str))


def dtypes(names: str, **others: str) -> dict[str, str]:
    """A DataFrame's columns in order, each with its pandas dtype: text, unless `others` names it."""
    return dict.fromkeys(names.split(), "str") | others


class Result(ABC):
    """What a helper or a verb returns. A subclass gives a title, a body and notes on what is missing."""

    _caveat: str | None = None
    """A last note, from whoever made the result."""

    @abstractmethod
    def to_json(self) -> Any:
        """What `--json` prints."""

    @abstractmethod
    def _title(self) -> str: ...

    def _text_body(self, limit: int | None) -> str:
        """The body as plain text. A notebook passes a row limit; the command passes None."""
        return ""

    def _html_body(self, limit: int) -> Markup:
        body = self._text_body(limit)
        return Markup("<pre>{}</pre>").format(body) if body else Markup()

    def _notes(self, limit: int | None) -> list[str]:
        """Whatever makes this result, or its display, incomplete."""
        return []

    @property
    def exit_status(self) -> int:
        """What the command exits with after printing this."""
        return 0

    def _all_notes(self, limit: int | None) -> list[str]:
        return [*self._notes(limit), *filter(None, [self._caveat])]

    def _as_text(self, limit: int | None) -> str:
        parts = [self._title(), self._text_body(limit), *self._all_notes(limit)]
        return printable("\n".join(part for part in parts if part))

    def __str__(self) -> str:
        return self._as_text(None)

    def __repr__(self) -> str:
        return self._as_text(settings.display_rows())

    def _repr_html_(self) -> str:
        limit = settings.display_rows()
        notes = Markup().join(Markup('<div class="note">{}</div>').format(n) for n in self._all_notes(limit))
        # The two ignore classes keep MathJax from reading "$5 and $6" as mathematics.
        frame = Markup('<div class="kit tex2jax_ignore mathjax_ignore">{}<b>{}</b>{}{}</div>')
        return printable(str(frame.format(STYLE, self._title(), self._html_body(limit), notes)))


class LongText(Result):
    """A result whose body is a text, of which a notebook shows the start."""

    @property
    @abstractmethod
    def text(self) -> str: ...

    def _text_body(self, limit: int | None) -> str:
        return self.text[: limit and limit * CHARACTERS_PER_ROW]

    def _notes(self, limit: int | None) -> list[str]:
        shown, total = len(self._text_body(limit)), len(self.text)
        cut = f"Showing {shown:,} of {total:,} characters. Use .text for all of them."
        return [cut] if shown < total else []


class Rows(Result, Sequence[Row]):
    """A many-row result: a sequence that shows as a table and converts to a typed DataFrame."""

    columns: ClassVar[Mapping[str, str]]
    """The DataFrame's columns, each an attribute of a row, with its pandas dtype."""
    _json_keys: ClassVar[Sequence[str]]
    """The attributes that `--json` prints, and last the key of the rows."""

    def __init__(self, rows: Iterable[Row]) -> None:
        self._rows = list(rows)

    def __len__(self) -> int:
        return len(self._rows)

    def __iter__(self) -> Iterator[Row]:
        return iter(self._rows)

    @overload
    def __getitem__(self, index: int) -> Row: ...
    @overload
    def __getitem__(self, index: slice) -> list[Row]: ...
    def __getitem__(self, index: int | slice) -> Row | list[Row]:
        return self._rows[index]

    def to_json(self) -> Any:
        *fields, rows = self._json_keys
        records = [row.to_json() if isinstance(row, Result) else self._record(row) for row in self]
        return {**{name: getattr(self, name) for name in fields}, rows: records}

    def _record(self, row: Row) -> dict[str, Any]:
        return {name: getattr(row, name) for name in self.columns}

    def _cells(self, rows: Sequence[Row]) -> list[dict[str, object]]:
        """The displayed table for `rows`. Override it to show fewer or richer columns."""
        return [self._record(row) for row in rows]

    def to_dataframe(self) -> DataFrame:
        """Every row, in typed columns."""
        import pandas

        records = [self._record(row) for row in self._rows]
        return pandas.DataFrame(records, columns=list(self.columns)).astype(dict(self.columns))

    def _text_body(self, limit: int | None) -> str:
        return text_table(self._cells(self._rows[:limit]))

    def _html_body(self, limit: int) -> Markup:
        return html_table(self._cells(self._rows[:limit]))

    def _notes(self, limit: int | None) -> list[str]:
        if limit is None or len(self) <= limit:
            return []
        return [f"Showing {limit} of {len(self):,} rows. Use .to_dataframe() for all of them."]
