"""Edges that a company's filings suggest, and accepting them."""

from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass

from kit.analysis.partial import PartialRows
from kit.client.wiki.results import WikiPage
from kit.display import RichCell, count, dtypes, highlight
from kit.errors import InputError, NotFoundError, nearest
from kit.wire.evidence import Skipped

BEFORE_NAME, AFTER_NAME = 110, 50


@dataclass(frozen=True)
class SuggestedEdge:
    """`ticker` is None unless the store or the wiki knows the name."""

    number: int
    kind: str
    name: str
    ticker: str | None
    linked: bool
    """Whether the page has this edge already, with a citation."""
    sentence: str
    path: str
    locator: str
    markdown: str
    """The citation of the sentence. For an item of a list, that of the list's opening comes first."""
    spellings: tuple[str, ...]

    def _answers_to(self, choice: str) -> bool:
        own = (str(self.number), self.kind, f"{self.kind}s", self.ticker or "", *self.spellings)
        return choice in (text.casefold() for text in own)

    def _near_name(self) -> RichCell | str:
        for spelling in self.spellings:
            before, found, after = self.sentence.partition(spelling)
            if found:
                if len(before) > BEFORE_NAME:
                    start, end = before[: BEFORE_NAME // 2], before[-BEFORE_NAME // 2 :]
                    before = f"{start.rpartition(' ')[0]} … {end.partition(' ')[2]}"
                if len(after) > AFTER_NAME:
                    after = after[:AFTER_NAME].rpartition(" ")[0] + " …"
                return highlight(before, found, after)
        return self.sentence


class SuggestedEdges(PartialRows[SuggestedEdge]):
    """The suppliers, customers and competitors that a company's filings name. `accept` adds them."""

    _json_keys = ("ticker", "files", "suggestions")
    columns = dtypes(
        "number kind name ticker linked sentence path locator markdown", number="int64", linked="bool"
    )

    def __init__(
        self,
        ticker: str,
        rows: Iterable[SuggestedEdge],
        add: Callable[[Sequence[SuggestedEdge]], Awaitable[WikiPage]],
        *,
        files: Sequence[str],
        skipped: Iterable[Skipped],
        remarks: Iterable[str],
    ) -> None:
        super().__init__(rows, skipped=skipped, remarks=remarks)
        self.ticker, self._add = ticker, add
        self.files = list(files)
        """The paths that were read."""

    async def accept(self, *choices: int | str | SuggestedEdge) -> WikiPage:
        """Add all of these to the page in one write, or only some: by number, name, ticker or kind.

        An edge that the page already cites stays as it is, unless it is chosen by itself.
        """
        chosen: dict[int, SuggestedEdge] = {}
        for choice in choices or ("all",):
            word = str(choice.number if isinstance(choice, SuggestedEdge) else choice).strip().casefold()
            rows = list(self) if word == "all" else self._named(word)
            is_group = word == "all" or word.removesuffix("s") == rows[0].kind
            chosen |= {row.number: row for row in rows if not (row.linked and is_group)}
        if not len(self):
            raise NotFoundError(f"There are no suggestions for {self.ticker} here, so nothing was added.")
        return await self._add([chosen[number] for number in sorted(chosen)])

    def _named(self, word: str) -> list[SuggestedEdge]:
        if rows := [row for row in self if row._answers_to(word)]:
            return rows
        rows = [
            row for row in self if word and f"{row.name.casefold().replace(',', '')} ".startswith(f"{word} ")
        ]
        if len({row.name for row in rows}) != 1:
            hint = nearest(word, [row.name for row in rows or self])
            raise InputError(f"{word!r} is not one suggestion, so nothing was added. Give its number. {hint}")
        return rows

    def _title(self) -> str:
        files = self.files[0] if len(self.files) == 1 else count(len(self.files), "file")
        return self._marked(f"{count(len(self), 'suggested edge')} for {self.ticker}, from {files}")

    def _cells(self, rows: Sequence[SuggestedEdge]) -> list[dict[str, object]]:
        shows_linked = any(row.linked for row in rows)
        return [
            {
                "#": row.number,
                "kind": row.kind,
                "company": row.name,
                "ticker": row.ticker,
                **({"on the page": "yes" if row.linked else ""} if shows_linked else {}),
                "the filing says": row._near_name(),
            }
            for row in rows
        ]

    def _display_limit(self) -> int:
        # Nobody should accept rows that were not shown.
        return max(len(self), 1)

    def _notes(self, limit: int | None) -> list[str]:
        advice = (
            "To add them, use .accept() or --accept all. For some, use .accept(1, 3) or --accept 1,3."
            if len(self)
            else "Many filings name none. To read older ones, give a form, a year or a path."
        )
        return [*super()._notes(limit), advice]
