"""What a document reports on, and its place in the company's fiscal calendar."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date

from kit.analysis.filings import kind_of
from kit.analysis.filings.periods import Mention, mentions, paired
from kit.documents import Text
from kit.documents.dates import year_ending

QUARTER_DAYS = 91.3

_RESULTS = re.compile(
    r"(?:reports?|announce[sd]|delivers|posts)\b.{0,120}(?:results|earnings|quarter)"
    r"|(?:quarter|year|q[1-4])\b.{0,40}(?:results|earnings|reported)"
    r"|earnings (?:release|call)|results of operations and financial condition"
)
_YEAR = re.compile(r" (20\d\d|19[89]\d)\b")


@dataclass(frozen=True)
class Filing:
    kind: str
    """annual, quarterly, current, release (of earnings, or the call on them) or other."""
    year: int | None = None
    other_year: int | None = None
    """A year that ends in January 2023 is "2022" to some and "2023" to others."""
    quarter: int | None = None
    day: int | None = None
    """The period's end, or the event's date, as an ordinal."""


def describe(content: Text) -> Filing:
    """From the document alone. A server's listing is outside the version, so it must not sway a ranking."""
    front = content.text[:12_000]
    kind = kind_of(content.form)
    day = date.fromisoformat(content.period_end).toordinal() if content.period_end else None
    filing = Filing(kind, content.fiscal_year, day=day)
    if not content.form and len(content.text) > 100_000 and "annual report" in front[:3000].lower():
        filing = replace(filing, kind="annual")
    if filing.kind == "annual":
        return _annual(filing, content)
    if kind == "quarterly":
        stated = re.fullmatch("Q([1-4])", content.fiscal_period or "")
        return replace(filing, quarter=int(stated[1]) if stated else None)
    opening = " ".join(front[: None if kind == "current" else 3000].lower().split())
    if results := _RESULTS.search(opening):
        found = mentions(opening[max(0, results.start() - 200) :][:3000])
        if first := next((mention for mention in found if mention.quarter), None):
            return replace(filing, kind="release", year=_year_of_release(found, first), quarter=first.quarter)
    if day:
        return replace(filing, year=date.fromordinal(day).year)
    return filing


def _year_of_release(found: list[Mention], quarter: Mention) -> int | None:
    """The year named with the quarter, as in "Q2 FY24"; else the year that its first date implies."""
    for mention in paired([mention for mention in found if not mention.day], reach=20):
        if mention.year and mention.quarter == quarter.quarter:
            return mention.year
    day = next((mention.day for mention in found if mention.day), None)
    return day.year - (quarter.quarter == 4 and day.month <= 3) if day else None


def _annual(filing: Filing, content: Text) -> Filing:
    if not filing.day:
        usual = Counter(map(int, _YEAR.findall(content.text))).most_common(1)
        return replace(filing, year=filing.year or (usual[0][0] if usual else None))
    ending = year_ending(date.fromordinal(filing.day))
    return replace(filing, other_year=ending) if filing.year == ending - 1 else filing


def with_fiscal_calendar(filings: Sequence[Filing]) -> list[Filing]:
    """Place each quarterly or current report in its fiscal year, counting from the nearest annual report."""
    annuals = [(f.day, f.year, f.other_year) for f in filings if f.kind == "annual" and f.day and f.year]

    def placed(filing: Filing) -> Filing:
        day = filing.day
        if not day or filing.kind not in ("quarterly", "current"):
            return filing
        last_year = date.fromordinal(day).year - 1
        calendar = (date(max(1, last_year), 12, 31).toordinal(), last_year, None)
        end, year, other = min(annuals, key=lambda annual: abs(annual[0] - day), default=calendar)
        if filing.kind == "current":
            return replace(filing, other_year=year + 1 + int((day - end - 1) // (4 * QUARTER_DAYS)))
        years, quarter = divmod(round((day - end) / QUARTER_DAYS) - 1, 4)
        return replace(
            filing,
            year=filing.year or year + years + 1,
            other_year=other and other + years + 1,
            quarter=filing.quarter or quarter + 1,
        )

    return [placed(filing) for filing in filings]
