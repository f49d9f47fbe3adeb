"""A place in a source, with the text around it."""

from typing import Any

from markupsafe import Markup

from kit.analysis.quoting.clipping import whole_words
from kit.analysis.quoting.locator import Locator
from kit.analysis.quoting.pinned import PinnedText
from kit.display import CHARACTERS_PER_ROW, Result, RichCell, highlight
from kit.markdown import web_link

DEFAULT_CONTEXT = 400
SHOWN_PER_ROW = 3 * CHARACTERS_PER_ROW


class Excerpt(Result):
    """`text` is what the locator points to. `before` and `after` are its context."""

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

    def in_context(self) -> RichCell:
        """The text, marked, between `before` and `after`."""
        return highlight(self.before, self.text, self.after)

    def to_json(self) -> Any:
        names = ("locator", "path", "page", "before", "text", "after", "source_url", "remark")
        return {name: getattr(self, name) for name in names}

    def _title(self) -> str:
        return Locator.parse(self.locator).in_words()

    def _notes(self, limit: int | None) -> list[str]:
        return [self.remark] if self.remark else []

    def _shown(self, limit: int | None) -> RichCell:
        if limit is None or len(self.text) <= limit * SHOWN_PER_ROW:
            return self.in_context()
        return highlight(self.before, self.text[: limit * SHOWN_PER_ROW], "… (.text has the rest)")

    def _text_body(self, limit: int | None) -> str:
        return f"{self._shown(limit)}\n{self.source_url or ''}".rstrip()

    def _html_body(self, limit: int) -> Markup:
        link = web_link(self.source_url, self.source_url or "")
        return Markup("<pre>{}</pre>{}").format(self._shown(limit), link)
