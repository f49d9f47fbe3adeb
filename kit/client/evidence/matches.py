"""The result of a phrase search."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Self

from pydantic import Field

from kit.analysis.quoting.locator import Locator, markdown_link
from kit.display import RichCell, Rows, count, highlight, skipped_notes
from kit.wire import spelled
from kit.wire.evidence import Hit, SearchPage, Skipped


class Match(Hit):
    """`start` and `end` are source bytes, END excluded. A PDF has a `page` instead."""

    citation: str | None = Field(default=None, repr=False)
    """Set where the match clips a word or a figure, and so cannot be cited as it is."""

    @property
    def ticker(self) -> str:
        return Locator.parse(self.locator).ticker

    @property
    def version(self) -> str:
        return Locator.parse(self.locator).version

    @property
    def markdown(self) -> str:
        """A citation that verifies. It quotes "112%" for a match of "12%" inside that figure."""
        return self.citation or markdown_link(self.text, self.locator)

    def in_context(self) -> RichCell:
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


class Matches(Rows[Match]):
    """`complete` is False if any file was skipped, or the list was cut short (`truncated`)."""

    columns = {
        "ticker": "str",
        "path": "str",
        "page": "Int64",
        "start": "Int64",
        "end": "Int64",
        "text": "str",
        "context": "str",
        "locator": "str",
    }

    def __init__(
        self,
        matches: Iterable[Match],
        phrase: str,
        versions: Mapping[str, str],
        *,
        skipped: Sequence[Skipped] = (),
        truncated: bool = False,
        server_side: bool = False,
        remarks: Sequence[str] = (),
    ) -> None:
        super().__init__(matches)
        self.phrase = phrase
        self.versions = versions
        self.skipped = list(skipped)
        self.truncated = truncated
        self.server_side = server_side
        self._remarks = remarks

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        if len(parts) == 1:
            return parts[0]
        return cls(
            (match for part in parts for match in part),
            parts[0].phrase,
            {ticker: version for part in parts for ticker, version in part.versions.items()},
            skipped=[
                Skipped(path=f"{ticker}/{file.path}", reason=file.reason)
                for part in parts
                for ticker in part.versions
                for file in part.skipped
            ],
            truncated=any(part.truncated for part in parts),
            server_side=parts[0].server_side,
            remarks=[remark for part in parts for remark in part._remarks],
        )

    @property
    def version(self) -> str | None:
        """The version searched. With several tickers, see `versions`."""
        return next(iter(self.versions.values())) if len(self.versions) == 1 else None

    @property
    def complete(self) -> bool:
        return not (self.truncated or self.skipped)

    def to_json(self) -> Any:
        return {
            "version": self.version,
            "versions": self.versions,
            "matches": [{**self._record(match), "markdown": match.markdown} for match in self],
            "skipped": [{"path": file.path, "reason": file.reason} for file in self.skipped],
            "truncated": self.truncated,
            "complete": self.complete,
            "server_side": self.server_side,
        }

    def _title(self) -> str:
        searched = ", ".join(f"{ticker} at {version}" for ticker, version in self.versions.items())
        title = f"{count(len(self), 'match', 'matches')} for “{self.phrase}” in {searched}"
        return title if self.complete else f"{title} (incomplete)"

    def _cells(self, rows: Sequence[Match]) -> list[dict[str, object]]:
        several = len(self.versions) > 1
        return [
            {
                **({"ticker": match.ticker} if several else {}),
                "path": match.path,
                "at": f"page {match.page}" if match.page else _byte_range(match),
                "match": match.in_context(),
            }
            for match in rows
        ]

    def _notes(self, limit: int | None) -> list[str]:
        unsearched = [f"Not searched: {file.path}. {file.reason}" for file in self.skipped]
        notes = skipped_notes(unsearched, limit, "more file")
        if self.truncated:
            notes.append("The search stopped early, so there may be more matches.")
        if self.server_side:
            notes.append("The server's own matcher ran this search. It may miss a phrase that markup splits.")
        return [*notes, *self._remarks, *super()._notes(limit)]


def _byte_range(match: Match) -> str:
    if match.start is not None and match.end is not None:
        return f"{match.start}–{match.end}"
    return match.locator.partition("#")[2].replace("=", " ")
