from pathlib import Path
from typing import Any

from kit.commands._files import exported
from kit.commands._session import ALL_FILES, DEFAULTS, FileChoice, VerbSession
from kit.display import Result
from kit.errors import InputError


async def facts(
    ticker: str,
    /,
    concept: str | None = None,
    *,
    series: bool = False,
    period: str | None = None,
    unit: str | None = None,
    dimension: list[str] | None = None,
    files: FileChoice = ALL_FILES,
    export: Path | None = None,
    session: VerbSession = DEFAULTS,
) -> Result:
    """List the numbers that filings tag with XBRL, or follow one over time.

    Example: `kit facts ACME Revenues --series --server demo`

    Args:
        ticker: The company.
        concept: Only this concept. Its prefix may be left out. A series also takes a standard name.
        series: Give one value for each period, from the latest filing that reports it.
        period: annual, quarterly, instant, 6-months, 9-months or trailing-year.
        unit: Only this unit, such as USD.
        dimension: Only facts with this MEMBER or AXIS=MEMBER. May be repeated.
        export: Also write the series to this .xlsx file, with live formulas and sources.
    """
    if series and not concept:
        raise InputError(f"A series needs a concept, as in `kit facts {ticker} Revenues --series`.")
    if export and not series:
        raise InputError("--export writes a series. Name a concept, and add --series.")
    snapshot = await session.snapshot(ticker, files.version)
    choices: dict[str, Any] = {"period": period, "unit": unit, "dimensions": dimension}
    if series and concept:
        return await exported(await snapshot.series(concept, **choices, **files.filters), export)
    return await snapshot.facts(concept, **choices, **files.filters)
