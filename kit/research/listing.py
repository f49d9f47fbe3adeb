"""kit_list: the companies, or their files."""

from collections.abc import Sequence

from kit.analysis import filings
from kit.analysis.filings.choosing import FileFilter, label
from kit.display import count
from kit.research.evidence import Evidence
from kit.research.limits import Reply
from kit.research.replies import Entry, listed
from kit.store.file import File


async def catalogue(
    evidence: Evidence,
    tickers: Sequence[str] | None,
    path: str | None,
    wanted: FileFilter,
    max_tokens: int,
    cursor: str | None,
) -> Reply:
    entries: list[Entry] = []
    for inventory, files, unjudged in await evidence.each_chosen(tickers, path, wanted):
        evidence.skip(inventory, unjudged)
        files = filings.oldest_first(files, reverse=True)
        name = f"{inventory.ticker}@{inventory.version}: {count(len(files), 'file')}"
        if tickers or path or wanted:
            entries += [(f"{name}, newest first", f"{file.path}: {_described(file)}") for file in files]
        else:
            newest = next((file for file in files if file.fiscal_year), None)
            entries.append(("", name + (f", newest {_described(newest)}" if newest else "")))
    return listed(evidence, entries, max_tokens, cursor)


def _described(file: File) -> str:
    part = "" if file.fiscal_period in (None, "FY") else f"{file.fiscal_period} "
    words = [
        label(file),
        file.fiscal_year and f"{part}FY{file.fiscal_year}",
        file.period_end and f"to {file.period_end}",
        file.filed and file.filed not in file.path and f"filed {file.filed}",
    ]
    return " ".join(map(str, filter(None, words))) or "undated"
