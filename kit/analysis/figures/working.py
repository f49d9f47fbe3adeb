"""How one figure shows: at its place in a source, or as a formula with each input's."""

from collections.abc import Sequence
from typing import NamedTuple

from markupsafe import Markup

from kit.analysis.quoting.citation import Citation, to_paste
from kit.analysis.source_view import STYLE
from kit.display import text_table

_QUIET = Markup('<div class="quiet">{}</div>')
_FOLD = Markup("<details><summary>{} = {} · {}</summary>{}</details>")


class ShownInput(NamedTuple):
    name: str
    value: str
    citation: Citation
    """It has no view if a server worked the figure out, and so no file is at hand."""


def as_text(formula: str | None, inputs: Sequence[ShownInput], markdown: str) -> str:
    if not formula:
        cited = inputs[0].citation
        setting = f"{cited._view.text()}\n" if cited._view else ""
        return f"\n{cited._title()}\n{setting}\n{markdown}"
    rows = [{"figure": name, "value": value, "source": cited._title()} for name, value, cited in inputs]
    return "\n".join([f"= {formula}", text_table(rows), markdown])


def as_html(
    formula: str | None, inputs: Sequence[ShownInput], left_out: int, markdown: str, limit: int
) -> Markup:
    if not formula:
        parts = [
            cited._view.titled() if cited._view else _QUIET.format(cited._title()) for *_, cited in inputs
        ]
    else:
        parts = [Markup("<div>= {}</div>").format(formula)]
        for name, value, cited in inputs:
            view = cited._view.html() if cited._view else cited._html_body(limit)
            parts.append(_FOLD.format(name, value, cited._title(), view))
        if left_out:
            parts.append(_QUIET.format(f"And {left_out:,} more: see .sources."))
    return STYLE + Markup().join(parts) + to_paste(markdown)
