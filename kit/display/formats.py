"""Tables, counts and sizes, as escaped HTML and as plain text."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from markupsafe import Markup, escape

from kit.terminal import printable_json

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


def marked(text: str, spans: Iterable[tuple[int, int]]) -> RichCell:
    """`text` with each of `spans` highlighted. They are in order, and apart."""
    html, plain, at = "", "", 0
    for start, end in spans:
        before, found, at = text[at:start], text[start:end], end
        html += f"{escape(before)}<mark>{escape(found)}</mark>"
        plain += f"{before}«{found}»"
    return RichCell(Markup(f"{html}{escape(text[at:])}"), plain + text[at:])


def highlight(before: str, found: str, after: str) -> RichCell:
    return marked(before + found + after, [(len(before), len(before + found))])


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
        # An untrusted notebook drops the stylesheet, and would set prose to the right.
        is_name = isinstance(value, str) and _HYPHENATED_NAME.fullmatch(value)
        return Markup((' class="name"' if is_name else "") + ' style="text-align:left"')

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
