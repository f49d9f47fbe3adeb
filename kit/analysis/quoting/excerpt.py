"""A place in a source, with the text around it."""

import os
from pathlib import Path
from typing import Any

from markupsafe import Markup

from kit.analysis.quoting.clipping import whole_words
from kit.analysis.quoting.locator import Locator
from kit.analysis.quoting.pinned import PinnedText
from kit.analysis.source_name import SourceName
from kit.analysis.source_view import STYLE, SourceView
from kit.analysis.source_view.web_page import write_page
from kit.display import CHARACTERS_PER_ROW, Result, RichCell, highlight
from kit.markdown import web_link

DEFAULT_CONTEXT = 400
SHOWN_PER_ROW = 3 * CHARACTERS_PER_ROW


class Excerpt(Result):
    """`text` is what the locator points to. `before` and `after` are its context.

    It shows in its table or paragraph, and `export` writes the whole file, open at this place.
    """

    def __init__(
        self, document: PinnedText, start: int, end: int, context_chars: int = DEFAULT_CONTEXT
    ) -> None:
        text = document.text
        first, last = max(0, start - context_chars), min(len(text), end + context_chars)
        # Context that is cut by length must not show half a figure either.
        first, last = whole_words(text, first, last, document.path)
        self.text = text[start:end]
        self.before = ("…" if first > 0 else "") + text[first:start].lstrip()
        self.after = text[end:last].rstrip() + ("…" if last < len(text) else "")
        self.locator = document.locate(start, end)
        self.path = document.path
        self.page = document.content.page_at(start)
        self.source_url = document.file.source_url
        self.remark: str | None = None
        """Set where the bytes were found under another version or path than the locator's."""
        self._view = SourceView(document, start, end)

    @property
    def source(self) -> SourceName:
        """The place as people name it, such as "NVIDIA 10-K, fiscal 2025, Item 8, page 52"."""
        return self._view.name

    def in_context(self) -> RichCell:
        """The text, marked, between `before` and `after`."""
        return highlight(self.before, self.text, self.after)

    def to_json(self) -> Any:
        names = ("locator", "path", "page", "before", "text", "after", "source_url", "remark")
        return {name: getattr(self, name) for name in names}

    def to_html(self) -> str:
        """The whole file as one page that opens at this place, and that runs and loads nothing."""
        from kit.analysis.source_view.filing_page import filing_page

        return filing_page(self._view)

    def export(self, path: str | os.PathLike[str]) -> Path:
        """Write `to_html()` to a file."""
        return write_page(path, self.to_html)

    def _title(self) -> str:
        return str(self.source)

    def _notes(self, limit: int | None) -> list[str]:
        return [self.remark] if self.remark else []

    def _file(self) -> str:
        locator = Locator.parse(self.locator)
        return f"{locator.path} in {locator.ticker} at {locator.version}"

    def _text_body(self, limit: int | None) -> str:
        shown = self._view.text(limit and limit * SHOWN_PER_ROW)
        return f"\n{shown}\n\n{self._file()}\n{self.source_url or ''}".rstrip()

    def _html_body(self, limit: int) -> Markup:
        return STYLE + self._view.html(limit * SHOWN_PER_ROW) + self._file_line()

    def _file_line(self) -> Markup:
        """The pinned file, as a link to its public URL where that is known."""
        return Markup('<div class="quiet">{}</div>').format(web_link(self.source_url, self._file()))
