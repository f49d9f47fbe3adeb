"""The result of a phrase search."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self, overload

from markupsafe import Markup
from pydantic import Field

from kit.analysis.long_rows import LongRows, RowsOnDemand
from kit.analysis.portfolio import skipped_in, skipped_ticker
from kit.analysis.quoting.citation import to_paste
from kit.analysis.quoting.locator import Locator, markdown_link
from kit.analysis.source_view import SourceView, quoted
from kit.display import Result, RichCell, count, dtypes, highlight
from kit.documents.words import stands_whole
from kit.errors import NotFoundError
from kit.wire import spelled
from kit.wire.evidence import Hit, SearchPage

# With no more than this on one side, the context may end where the text does.
UNCUT_CONTEXT = 40
_OPERATOR = re.compile(r"\s(?:OR|AND|NOT|NEAR(?:/\d+)?)\s|\w ?\| ?\w")
_QUERY_MARK = re.compile(r'[^\W\d]\*(?![\w*])|"~\d|^["“].*["”]$')


class Match(Hit):
    """One occurrence of a phrase. `start` and `end` are source bytes, END excluded. A PDF has a `page`."""

    # A slot, so that it is no part of a match's value, and costs nothing in the many that are never shown.
    __slots__ = ("_find_view",)

    citation: str | None = Field(default=None, repr=False)
    """Set where the match clips a word or a figure, and so cannot be cited as it is."""

    @property
    def ticker(self) -> str:
        """The company whose file has it."""
        return Locator.parse(self.locator).ticker

    @property
    def version(self) -> str:
        """The version that was searched."""
        return Locator.parse(self.locator).version

    @property
    def markdown(self) -> str:
        """A citation that verifies. It quotes "112%" for a match of "12%" inside that figure."""
        return self.citation or markdown_link(self.text, self.locator)

    def _shown(self) -> "_ShownMatch":
        find = getattr(self, "_find_view", None)
        return _ShownMatch(self, find(self) if find else None)

    def _repr_html_(self) -> str:
        return self._shown()._repr_html_()

    def _repr_mimebundle_(self, include: object = None, exclude: object = None) -> dict[str, str]:
        return self._shown()._repr_mimebundle_()

    def _place_in_context(self) -> int:
        return self.context.find(self.text) if self.context_offset is None else self.context_offset

    def _is_inside_a_word(self) -> bool:
        """As far as its context shows."""
        at = self._place_in_context()
        end = at + len(self.text)
        return 0 <= at < end <= len(self.context) and not stands_whole(self.context, at, end)

    def _in_context(self) -> RichCell:
        at = self._place_in_context()
        if at < 0:
            return highlight(self.context, "", "")
        before, after = self.context[:at], self.context[at + len(self.text) :]
        # The context is cut by length, so its outermost words may be halves.
        before = "…" + before.split(None, 1)[-1] if len(before) > UNCUT_CONTEXT else before
        after = after.rsplit(None, 1)[0] + "…" if len(after) > UNCUT_CONTEXT and after.strip() else after
        return highlight(before, self.text, after)


@dataclass(repr=False)
class _ShownMatch(Result):
    match: Match
    view: SourceView | None

    def to_json(self) -> Any:
        return self.match.model_dump()

    def _title(self) -> str:
        return str(self.view.name) if self.view else Locator.parse(self.match.locator).in_words()

    def _html_body(self, limit: int) -> Markup:
        return quoted(self.view, self.match._in_context()) + to_paste(self.match.markdown)


class MatchPage(SearchPage):
    matches: list[Match] = spelled("matches", "results")  # type: ignore[assignment]


class Matches(LongRows[Match]):
    """A search's matches. `complete` is False if a file was skipped, or the list was `truncated`."""

    _skipped_as = "Not searched"
    _cut_short = "The search stopped early, so there may be more matches."

    columns = dtypes(
        "ticker path page start end text context locator", page="Int64", start="Int64", end="Int64"
    )

    def __init__(
        self,
        matches: Iterable[Match],
        phrase: str,
        versions: Mapping[str, str],
        *,
        server_side: bool = False,
        inside_words: int = 0,
        views: Mapping[str, Callable[[Match], SourceView | None]] | None = None,
        **gaps: Any,
    ) -> None:
        super().__init__(matches, **gaps)
        self.phrase = phrase
        self.versions = versions
        self.server_side = server_side
        self._inside_words, self._views, self._given_remarks = inside_words, views or {}, self.remarks
        self.remarks = [*self._advice(), *self.remarks]

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_views": {}}

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        return twin

    @overload
    def __getitem__(self, index: int) -> Match: ...
    @overload
    def __getitem__(self, index: slice) -> Self: ...
    def __getitem__(self, index: int | slice) -> Match | Self:
        """A match that is picked out shows in its table or paragraph."""
        found = super().__getitem__(index)
        if isinstance(found, Match) and len(views := self._views):
            ticker = found.ticker if len(views) > 1 else next(iter(views))
            object.__setattr__(found, "_find_view", views.get(ticker))
        return found

    def _advice(self) -> Iterator[str]:
        if 2 * self._inside_words > len(self):
            yield (
                f"{self._inside_words:,} of {len(self):,} matches are inside longer words. "
                "To leave those out, use whole_words=True (--whole-words)."
            )
        if _QUERY_MARK.search(self.phrase) or (not self and _OPERATOR.search(self.phrase)):
            yield (
                "The phrase looks like a query, but search takes every character literally. "
                "For OR, AND, NOT, * and quoted phrases, use screen."
            )

    @property
    def version(self) -> str | None:
        """The version searched. With several tickers, see `versions`."""
        return next(iter(self.versions.values())) if len(self.versions) == 1 else None

    def _json_without_rows(self) -> dict[str, Any]:
        return {
            "version": self.version,
            "versions": self.versions,
            **self._gaps_json(),
            "server_side": self.server_side,
        }

    def _json_row(self, row: Match) -> dict[str, Any]:
        return {**self._record(row), "markdown": row.markdown}

    def _title(self) -> str:
        searched = ", ".join(f"{ticker} at {version}" for ticker, version in self.versions.items())
        return self._marked(f"{count(len(self), 'match', 'matches')} for “{self.phrase}” in {searched}")

    def _cells(self, rows: Sequence[Match]) -> list[dict[str, object]]:
        cells: list[dict[str, object]] = []
        for match in rows:
            ticker = match.ticker if len(self.versions) > 1 else next(iter(self.versions))
            view = self._views[ticker](match) if ticker in self._views else None
            place = (view.name.place if view else None) or (f"page {match.page}" if match.page else None)
            cells.append(
                {
                    **({"ticker": ticker} if len(self.versions) > 1 else {}),
                    "path": match.path,
                    "at": place or _byte_range(match),
                    "match": match._in_context(),
                }
            )
        return cells

    def _notes(self, limit: int | None) -> list[str]:
        own_matcher = "The server's own matcher ran this search. It may miss a phrase that markup splits."
        return [own_matcher, *super()._notes(limit)] if self.server_side else super()._notes(limit)


def joined(searches: Mapping[str, Matches | NotFoundError]) -> Matches:
    """The searches of several tickers, as one."""
    parts = [found for found in searches.values() if isinstance(found, Matches)]
    lacking = {ticker: str(found) for ticker, found in searches.items() if isinstance(found, NotFoundError)}
    if not parts:
        raise NotFoundError("\n".join(lacking.values()))
    if len(searches) == 1:
        return parts[0]
    return Matches(
        RowsOnDemand(map(len, parts), lambda number: parts[number].__getitem__),
        parts[0].phrase,
        {ticker: version for part in parts for ticker, version in part.versions.items()},
        skipped=[
            *(skipped_ticker(ticker, why) for ticker, why in lacking.items()),
            *(
                skipped_in(t, file.path, file.reason)
                for part in parts
                for t in part.versions
                for file in part.skipped
            ),
        ],
        inside_words=sum(part._inside_words for part in parts),
        views={ticker: view for part in parts for ticker, view in part._views.items()},
        truncated=any(part.truncated for part in parts),
        server_side=parts[0].server_side,
        remarks=[remark for part in parts for remark in part._given_remarks],
    )


def _byte_range(match: Match) -> str:
    if match.start is not None and match.end is not None:
        return f"bytes {match.start}–{match.end}"
    return match.locator.partition("#")[2].replace("=", " ")
