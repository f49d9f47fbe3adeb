"""One hit of a screen, and making it from a run of tokens."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from functools import lru_cache, partial
from typing import Any, Self

from markupsafe import Markup

from kit.analysis.filings.choosing import label
from kit.analysis.quoting.citation import citation_at, to_paste
from kit.analysis.quoting.clipping import whole_span
from kit.analysis.quoting.locator import markdown_link, one_line
from kit.analysis.quoting.pinned import PinnedText
from kit.analysis.screening.matching import FileMatcher
from kit.analysis.screening.query import ScreenQuery
from kit.analysis.source_view import SourceView, quoted
from kit.analysis.whereabouts import Whereabouts
from kit.display import Result, RichCell, highlight
from kit.documents.sentences import BULLETS
from kit.documents.words import end_of_token
from kit.store.file import File
from kit.store.inventory import Inventory
from kit.store.store import Store

# Of a longer sentence, a hit keeps this many tokens on each side.
SENTENCE_REACH = 120


@dataclass(frozen=True, repr=False)
class ScreenHit(Result):
    """One place where a query matches. It is plain data, and needs its file only to show in its setting."""

    ticker: str
    path: str
    form: str | None
    year: int | None
    section: str | None
    page: int | str | None
    text: str
    """The words that matched, widened where a quote of them alone would change their meaning."""
    locator: str
    sentence: str
    sentence_locator: str
    span: tuple[int, int]
    """Where the words that matched stand in `sentence`."""
    _make_view: Callable[[], SourceView] | None = field(default=None, compare=False)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_make_view"}

    @property
    def markdown(self) -> str:
        """A citation of `text` that verifies."""
        return markdown_link(self.text, self.locator)

    @property
    def sentence_markdown(self) -> str:
        """A citation of the whole sentence."""
        return markdown_link(self.sentence, self.sentence_locator)

    def to_json(self) -> Any:
        return {**self.__getstate__(), "span": list(self.span), "markdown": self.markdown}

    @classmethod
    def from_json(cls, record: Mapping[str, Any]) -> Self:
        """Undo `to_json`."""
        values = {**record, "span": tuple(record["span"])}
        return cls(*(values[part.name] for part in fields(cls) if part.compare))

    def _in_sentence(self, reach: int | None = None) -> RichCell:
        start, end = self.span
        before, after = self.sentence[:start], self.sentence[end:]
        if reach and len(before) > reach:
            before = "…" + before[-reach:].split(" ", 1)[-1]
        if reach and len(after) > reach:
            after = after[:reach].rsplit(" ", 1)[0] + "…"
        return highlight(before, self.sentence[start:end], after)

    def _filing(self) -> str:
        return f"{self.form} {self.year}" if self.form and self.year else self.path

    def _title(self) -> str:
        if self._make_view:
            return str(self._make_view().name)
        place = [f"{self.ticker} {self._filing()}", self.section, self.page and f"page {self.page}"]
        return ", ".join(str(part) for part in place if part)

    def _text_body(self, limit: int | None) -> str:
        return f"{self._make_view().text() if self._make_view else self._in_sentence()}\n{self.markdown}"

    def _html_body(self, limit: int) -> Markup:
        view = self._make_view() if self._make_view else None
        return quoted(view, self._in_sentence()) + to_paste(self.markdown)


def _view(store: Store, inventory: Inventory, file: File, start: int, end: int) -> SourceView:
    """The text is loaded again, so that a list of hits does not keep every file's in memory."""
    return SourceView(PinnedText(store, inventory, file), start, end)


class FileHits:
    """A file's hits by number, in reading order."""

    def __init__(self, document: PinnedText, file: File, matcher: FileMatcher, query: ScreenQuery) -> None:
        self._document, self._file, self._matcher = document, file, matcher
        self._whereabouts = Whereabouts(document)
        runs = matcher.hits(query)
        self._runs = runs.only(matcher.starts[runs.firsts].argsort(kind="stable"))
        # Hits side by side often share their sentence.
        self._quoted = lru_cache(1)(_quoted)

    def __call__(self, number: int) -> ScreenHit:
        document, text = self._document, self._document.text
        first, stop = int(self._runs.firsts[number]), int(self._runs.stops[number])
        start, end = int(self._matcher.starts[first]), self._end(stop)
        citation, name = citation_at(document, start, end), self._whereabouts.at(start)
        opening, sentence, sentence_locator = self._quoted(document, *self._sentence(first, stop))
        # The letter keeps the blank that may stand before the hit.
        offset = len(one_line(text[opening:start] + text[start])) - 1
        return ScreenHit(
            document.ticker,
            document.path,
            label(self._file) or None,
            self._file.fiscal_year,
            name.section,
            name.page or document.content.page_at(start),
            citation.quote,
            citation.locator,
            sentence,
            sentence_locator,
            (offset, len(one_line(text[opening:end]))),
            partial(_view, document._store, document._inventory, document.file, start, end),
        )

    def _sentence(self, first: int, stop: int) -> tuple[int, int]:
        bounds, starts = self._matcher.sentences, self._matcher.starts
        opens, closes = bounds.searchsorted([first + 1, stop]).tolist()
        opening = max(int(bounds[opens - 1]), first - SENTENCE_REACH)
        opening += opening < first and self._document.text[starts[opening]] in BULLETS
        return int(starts[opening]), self._end(min(int(bounds[closes]), stop + SENTENCE_REACH))

    def _end(self, stop: int) -> int:
        return end_of_token(self._document.text, int(self._matcher.starts[stop - 1]))


def _quoted(document: PinnedText, start: int, end: int) -> tuple[int, str, str]:
    """Where a quote of the span starts, the quote and its locator."""
    start, end = whole_span(document.text, start, end, document.path)
    return start, one_line(document.text[start:end]), document.locate(start, end)
