"""The result of a screen."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Self

from kit.analysis.long_rows import LongRows
from kit.analysis.screening.counts import Counts, TickerCounts
from kit.analysis.screening.hits import ScreenHit
from kit.display import count, dtypes, shortened
from kit.wire.evidence import Skipped

TITLE_QUERY = 160
CELL_REACH = 110
TICKERS_NAMED = 12


class Screen(LongRows[ScreenHit]):
    """Hits by ticker, the newest file first. `total` and `counts()` are whole, even if the list is cut."""

    _skipped_as = "Not screened"
    _cut_short = "The list of hits was cut short. The total and .counts() are whole."
    columns = dtypes(
        "ticker path form year section page text sentence locator sentence_locator",
        year="Int64",
        page="object",
    )

    def __init__(
        self,
        hits: Iterable[ScreenHit],
        query: str,
        section: str | None,
        versions: Mapping[str, str],
        counts: Sequence[TickerCounts],
        **gaps: Any,
    ) -> None:
        super().__init__(hits, **gaps)
        self.query = query
        """As it was read, with brackets that show its grouping."""
        self.section, self.versions, self._counts = section, versions, counts

    @property
    def total(self) -> int:
        """How many hits there are, listed or not."""
        return sum(row.hits or 0 for row in self._counts)

    def counts(self) -> Counts:
        """The whole screen's hits by ticker and fiscal year, raw and per 10,000 words."""
        return Counts(self._counts, self._subject(), skipped=self.skipped, remarks=self.remarks)

    @classmethod
    def from_json(cls, record: Mapping[str, Any]) -> Self:
        """Undo `to_json`."""
        return cls(
            map(ScreenHit.from_json, record["matches"]),
            record["query"],
            record["section"],
            record["versions"],
            [TickerCounts.from_json(row) for row in record["counts"]],
            skipped=map(Skipped.model_validate, record["skipped"]),
            truncated=record["truncated"],
            remarks=record["notes"],
        )

    def _json_without_rows(self) -> dict[str, Any]:
        return {
            "query": self.query,
            "section": self.section,
            "total": self.total,
            "versions": self.versions,
            "counts": [row.to_json() for row in self._counts],
            **self._gaps_json(),
        }

    def _json_row(self, row: ScreenHit) -> dict[str, Any]:
        return dict(row.to_json())

    def _subject(self) -> str:
        return shortened(self.query, TITLE_QUERY) + (f" in section {self.section}" if self.section else "")

    def _title(self) -> str:
        with_hits = sum(bool(row.hits) for row in self._counts)
        screened = sum(row.hits is not None for row in self._counts)
        companies = f"{with_hits:,} of {count(screened, 'ticker')}"
        return self._marked(f"{count(self.total, 'hit')} for {self._subject()}, in {companies}")

    def _cells(self, rows: Sequence[ScreenHit]) -> list[dict[str, object]]:
        return [
            {
                "ticker": hit.ticker,
                "filing": hit._filing(),
                "section": hit.section,
                "page": hit.page and str(hit.page),
                "hit": hit._in_sentence(CELL_REACH),
            }
            for hit in rows
        ]

    def _notes(self, limit: int | None) -> list[str]:
        """The first rows are all one company's, so a note says who else has hits."""
        ranked = [f"{row.ticker} {row.hits:,}" for row in self.counts() if row.hits]
        if len(ranked) > TICKERS_NAMED:
            ranked[TICKERS_NAMED:] = [f"and {len(ranked) - TICKERS_NAMED:,} more"]
        tally = f"By ticker: {', '.join(ranked)}. For each year, use .counts(), or --counts."
        return [tally, *super()._notes(limit)] if ranked[1:] else super()._notes(limit)
