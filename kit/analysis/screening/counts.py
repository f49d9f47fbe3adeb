"""A screen's hits by ticker and fiscal year, as a heat map."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from markupsafe import Markup

from kit.analysis.partial import PartialRows
from kit.display import DataFrame, RichCell, count, dtypes

WORDS_IN_A_RATE = 10_000
UNDATED = "undated"
NO_FILING, NOT_READ = "–", "not read"
FAINTEST, DARKEST = 0.08, 0.6


@dataclass
class YearCount:
    """The hits in one company's files for one fiscal year."""

    year: int | None
    hits: int
    words: int
    files: int
    """How many were screened. With none, `hits` says nothing."""
    complete: bool
    """False if a file of that year was skipped, or read only in part."""

    @property
    def per_10k(self) -> float | None:
        """Hits for each 10,000 words screened."""
        return self.hits * WORDS_IN_A_RATE / self.words if self.words else None


@dataclass
class TickerCounts:
    """A year that `years` lacks has no filing."""

    ticker: str
    years: dict[int | None, YearCount]

    @property
    def hits(self) -> int | None:
        """In all years. None if no file was screened."""
        screened = [year.hits for year in self.years.values() if year.files]
        return sum(screened) if screened else None

    def _add(self, more: YearCount) -> None:
        year = self.years.setdefault(more.year, more)
        if year is not more:
            year.hits += more.hits
            year.words += more.words
            year.files += more.files
            year.complete &= more.complete

    def to_json(self) -> dict[str, Any]:
        """`from_json` undoes it."""
        years = [{**vars(year), "per_10k": year.per_10k} for year in self.years.values()]
        return {"ticker": self.ticker, "hits": self.hits, "years": years}

    @classmethod
    def from_json(cls, record: dict[str, Any]) -> "TickerCounts":
        """Undo `to_json`."""
        years = (
            YearCount(y["year"], y["hits"], y["words"], y["files"], y["complete"]) for y in record["years"]
        )
        return cls(record["ticker"], {year.year: year for year in years})


class Counts(PartialRows[TickerCounts]):
    """A row for each ticker, the most hits first."""

    _skipped_as = "Not screened"
    columns = dtypes("ticker hits", hits="Int64")

    def __init__(self, rows: Iterable[TickerCounts], subject: str, **gaps: Any) -> None:
        super().__init__(sorted(rows, key=lambda row: 1 if (hits := row.hits) is None else -hits), **gaps)
        self._subject = subject
        years = {year for row in self for year in row.years}
        self.years: list[int | None] = [*sorted(filter(None, years)), *(years & {None})]
        """The fiscal years, and None last if some files have none."""

    def to_dataframe(self, *, per_10k: bool = False) -> DataFrame:
        """Tickers by fiscal years. A year with no filing, or none that could be read, is missing and not 0.

        Args:
            per_10k: Hits for each 10,000 words, in place of hits.
        """
        import pandas

        def value(cell: YearCount | None) -> float | None:
            return None if not (cell and cell.files) else cell.per_10k if per_10k else cell.hits

        return pandas.DataFrame(
            [[value(row.years.get(year)) for year in self.years] for row in self],
            index=pandas.Index([row.ticker for row in self], name="ticker"),
            columns=pandas.Index([year or UNDATED for year in self.years], name="year"),
            dtype="float64" if per_10k else "Int64",
        )

    def to_json(self) -> Any:
        return {"years": self.years, "counts": [row.to_json() for row in self], **self._gaps_json()}

    def _title(self) -> str:
        total = sum(row.hits or 0 for row in self)
        return self._marked(f"{count(total, 'hit')} for {self._subject}, by fiscal year")

    def _cells(self, rows: Sequence[TickerCounts]) -> list[dict[str, object]]:
        highest = max((year.per_10k or 0 for row in self._whole for year in row.years.values()), default=0)
        return [
            {
                "ticker": row.ticker,
                **{str(year or UNDATED): _cell(row.years.get(year), highest) for year in self.years},
                "all": NO_FILING if row.hits is None else f"{row.hits:,}",
            }
            for row in rows
        ]

    def _notes(self, limit: int | None) -> list[str]:
        key = f"A cell has the hits, and in brackets the hits per 10,000 words. {NO_FILING} is no filing."
        if any(year.files and not year.complete for row in self for year in row.years.values()):
            key += " ≥ marks a year of which something was not screened."
        return [key, *super()._notes(limit)]


def _cell(cell: YearCount | None, highest: float) -> RichCell | str:
    if cell is None or not cell.files:
        return NO_FILING if cell is None else NOT_READ
    text = f"{'' if cell.complete else '≥'}{cell.hits:,}"
    if not (cell.hits and cell.per_10k):
        return text
    text += f" ({cell.per_10k:,.{1 if cell.per_10k >= 1 else 2}f})"
    shade = FAINTEST + (DARKEST - FAINTEST) * cell.per_10k / highest
    box = Markup('<div style="background:rgba(255,140,0,{:.2f});margin:-.4em;padding:.4em">{}</div>')
    return RichCell(box.format(shade, text), text)
