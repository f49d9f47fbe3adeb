"""Citations of spans of a document's text."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import Any

from markupsafe import Markup

from kit.analysis.quoting.clipping import visible_span, whole_span
from kit.analysis.quoting.locator import Locator, markdown_link, one_line
from kit.analysis.quoting.pinned import PinnedText
from kit.analysis.source_view import STYLE, SourceView, quoted
from kit.display import Result, highlight


class Citation(Result):
    """A quote and its place. Paste `markdown` into a memo."""

    def __init__(
        self,
        quote: str,
        locator: str,
        notes: Sequence[str] = (),
        view: Callable[[], SourceView] | None = None,
    ) -> None:
        """One that was read back from JSON has no file at hand, and so no `view`."""
        self.quote = one_line(quote)
        self.locator = locator
        self.notes = list(notes)
        self._make_view = view

    @cached_property
    def _view(self) -> SourceView | None:
        return self._make_view() if self._make_view else None

    @property
    def markdown(self) -> str:
        """A link whose text is the quote, ready for a memo."""
        return markdown_link(self.quote, self.locator)

    @property
    def path(self) -> str:
        """The cited file."""
        return Locator.parse(self.locator).path

    def to_json(self) -> Any:
        return {"quote": self.quote, "locator": self.locator, "markdown": self.markdown}

    def _title(self) -> str:
        return str(self._view.name) if self._view else Locator.parse(self.locator).in_words()

    def _text_body(self, limit: int | None) -> str:
        return f"{self.markdown}\n\n{self._view.text()}" if self._view else self.markdown

    def _html_body(self, limit: int) -> Markup:
        link = Markup('<pre class="quiet" style="user-select:all">{}</pre>').format(self.markdown)
        return quoted(self._view, highlight("", self.quote, "")) + link

    def _notes(self, limit: int | None) -> list[str]:
        return self.notes


class Citable(Result):
    """A part of a document, such as a fact or a table's row. By default it shows its citation."""

    @cached_property
    @abstractmethod
    def citation(self) -> Citation:
        """The quote and its place."""

    @property
    def locator(self) -> str:
        """The address of its source bytes."""
        return self.citation.locator

    @property
    def markdown(self) -> str:
        """A link whose text is the quote, ready for a memo."""
        return self.citation.markdown

    def _text_body(self, limit: int | None) -> str:
        view = self.citation._view
        return f"\n{view.name}\n{view.text()}\n\n{self.markdown}" if view else self.markdown

    def _html_body(self, limit: int) -> Markup:
        view = self.citation._view
        return STYLE + view.titled() + to_paste(self.markdown) if view else self.citation._html_body(limit)


def to_paste(markdown: str, title: str = "Citation") -> Markup:
    fold = Markup(
        '<details class="to-paste"><summary>{}</summary>'
        '<pre style="user-select:all;white-space:pre-wrap">{}</pre></details>'
    )
    return fold.format(title, markdown)


def citation_at(document: PinnedText, start: int, end: int) -> Citation:
    """A citation of `document.text[start:end]` that verifies: it is widened where it would be clipped."""
    text = document.text
    start, end = whole_span(text, *visible_span(text, start, end), document.path)
    return Citation(
        text[start:end], document.locate(start, end), view=partial(SourceView, document, start, end)
    )
