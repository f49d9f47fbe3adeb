"""The base of every result, and the frame that it shows in."""

import sys
from abc import ABC, abstractmethod
from copy import copy
from typing import Any, Self

from markupsafe import Markup

from kit import settings
from kit.terminal import printable

NO_LIMIT = sys.maxsize
"""The row limit of a result whose `all` was called."""

# Translucent colours read well in both the light and the dark theme.
STYLE = Markup(
    "<style>"
    ".kit table{margin:.4em 0!important;table-layout:auto!important}"
    ".kit td,.kit th{text-align:left!important;vertical-align:top!important;max-width:none!important}"
    ".kit td{overflow-wrap:break-word}"
    ".kit td.number,.kit th.number{text-align:right!important}"
    ".kit td.number,.kit td.name{white-space:nowrap}"
    ".kit pre{white-space:pre-wrap;word-break:normal;overflow-wrap:anywhere;margin:.4em 0!important}"
    ".kit mark{background:#fc36;color:inherit}"
    ".kit ins,.kit .good{background:#2b53}"
    ".kit del,.kit .bad{background:#f443}"
    ".kit p.title{margin:0 0 .2em}"
    ".kit .note{border-left:3px solid #e90;padding-left:.6em;margin:.3em 0}"
    ".kit .note>i{font-style:normal}"
    ".kit .quiet{opacity:.7}"
    "</style>"
)
# The two ignore classes keep MathJax from reading "$5 and $6" as mathematics.
_FRAME = Markup('<div class="kit tex2jax_ignore mathjax_ignore">{}</div>')
# A notebook gets a second, plainer copy for JupyterLab's default HTML export. That export drops `style` and
# `hidden`, and its own stylesheet hides `jp-Collapser`, so there the second shows in place of the first.
# The classic template's stylesheet hides `collapse`.
_NOTEBOOK_FRAME = Markup(
    '<div class="kit tex2jax_ignore mathjax_ignore jp-Collapser collapse" '
    'style="display:block;visibility:inherit;background:none;box-shadow:none;opacity:1">{}</div>'
    '<div class="kit-exported tex2jax_ignore mathjax_ignore" hidden="hidden" style="display:none">{}</div>'
)


class Result(ABC):
    """What a helper or a verb returns. It shows as a title, a body and notes on what is missing."""

    _caveat: str | None = None
    """A last note, from whoever made the result."""
    _uncut = False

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
        return Markup('<pre style="word-break:normal">{}</pre>').format(body) if body else Markup()

    def _notes(self, limit: int | None) -> list[str]:
        """Whatever makes this result, or its display, incomplete."""
        return []

    @property
    def exit_status(self) -> int:
        """What the command exits with after printing this."""
        return 0

    def all(self) -> Self:
        """The same result, which a notebook shows to its end."""
        uncut = copy(self)
        vars(uncut)["_uncut"] = True
        return uncut

    def _display_limit(self) -> int:
        return NO_LIMIT if self._uncut else settings.display_rows()

    def _shown_title(self) -> str:
        return self._title()

    def _all_notes(self, limit: int | None) -> list[str]:
        return [*self._notes(limit), *filter(None, [self._caveat])]

    def _as_text(self, limit: int | None) -> str:
        parts = [self._shown_title(), self._text_body(limit), *self._all_notes(limit)]
        return printable("\n".join(part for part in parts if part))

    def __str__(self) -> str:
        return self._as_text(None)

    def __repr__(self) -> str:
        return self._as_text(self._display_limit())

    def _repr_html_(self) -> str:
        return printable(str(_FRAME.format(STYLE + self._html_content())))

    def _repr_mimebundle_(self, include: object = None, exclude: object = None) -> dict[str, str]:
        from kit.display.exported import for_export

        content = self._html_content()
        return {"text/html": printable(str(_NOTEBOOK_FRAME.format(STYLE + content, for_export(content))))}

    def _html_content(self) -> Markup:
        limit = self._display_limit()
        title = Markup('<p class="title"><b>{}</b></p>').format(self._shown_title())
        notes = (Markup('<p class="note"><i>{}</i></p>').format(note) for note in self._all_notes(limit))
        return title + self._html_body(limit) + Markup().join(notes)
