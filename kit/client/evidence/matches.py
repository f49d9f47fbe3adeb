"""The result of a phrase search."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from pydantic import Field

from kit.analysis.partial import PartialRows
from kit.analysis.quoting.locator import Locator, markdown_link
from kit.display import RichCell, count, dtypes, highlight
from kit.errors import NotFoundError
from kit.wire import spelled
from kit.wire.evidence import Hit, SearchPage, Skipped


class Match(Hit):
    """`start` and `end` are source bytes, END excluded. A PDF has a `page` instead."""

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

    def _in_context(self) -> RichCell:
        at = self.context.find(self.text) if self.context_offset is None else self.context_offset
        if at < 0:
            return highlight(self.context, "", "")
        before, after = self.context[:at], self.context[at + len(self.text) :]
        # The context is cut by length, so its outermost words may be halves.
        before = "…" + before.split(None, 1)[-1] if len(before) > 40 else before
        after = after.rsplit(None, 1)[0] + "…" if len(after) > 40 and after.strip() else after
        return highlight(before, self.text, after)


class MatchPage(SearchPage):
    matches: list[Match] = spelled("matches", "results")  # type: ignore[assignment]


class Matches(PartialRows[Match]):
    """`complete` is False if any file was skipped, or the list was cut short (`truncated`)."""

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
        **gaps: Any,
    ) -> None:
        super().__init__(matches, **gaps)
        self.phrase = phrase
        self.versions = versions
        self.server_side = server_side

    @property
    def version(self) -> str | None:
        """The version searched. With several tickers, see `versions`."""
        return next(iter(self.versions.values())) if len(self.versions) == 1 else None

    def to_json(self) -> Any:
        return {
            "version": self.version,
            "versions": self.versions,
            "matches": [{**self._record(match), "markdown": match.markdown} for match in self],
            **self._gaps_json(),
            "server_side": self.server_side,
        }

    def _title(self) -> str:
        searched = ", ".join(f"{ticker} at {version}" for ticker, version in self.versions.items())
        return self._marked(f"{count(len(self), 'match', 'matches')} for “{self.phrase}” in {searched}")

    def _cells(self, rows: Sequence[Match]) -> list[dict[str, object]]:
        several = len(self.versions) > 1
        return [
            {
                **({"ticker": match.ticker} if several else {}),
                "path": match.path,
                "at": f"page {match.page}" if match.page else _byte_range(match),
                "match": match._in_context(),
            }
            for match in rows
        ]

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
        (match for part in parts for match in part),
        parts[0].phrase,
        {ticker: version for part in parts for ticker, version in part.versions.items()},
        skipped=[
            Skipped(path=ticker, reason=why.removeprefix(f"{ticker}: ")) for ticker, why in lacking.items()
        ]
        + [
            Skipped(path=f"{ticker}/{file.path}", reason=file.reason)
            for part in parts
            for ticker in part.versions
            for file in part.skipped
        ],
        truncated=any(part.truncated for part in parts),
        server_side=parts[0].server_side,
        remarks=[remark for part in parts for remark in part.remarks],
    )


def _byte_range(match: Match) -> str:
    if match.start is not None and match.end is not None:
        return f"{match.start}–{match.end}"
    return match.locator.partition("#")[2].replace("=", " ")
