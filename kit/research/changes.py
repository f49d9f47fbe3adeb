"""kit_diff: what changed between two filings, the weightiest first."""

import asyncio
from collections import Counter
from collections.abc import Iterator

from kit.analysis.diff import pairs
from kit.analysis.diff.passage import ChangedPassage
from kit.analysis.diff.result import Diff
from kit.analysis.quoting.locator import one_line
from kit.display import count, shortened
from kit.research.evidence import Evidence
from kit.research.limits import Reply
from kit.research.replies import Entry, label_of, listed

HEADING_SHOWN = 120
LONGEST_ROW = 200


async def changes(
    evidence: Evidence,
    ticker: str,
    asked: pairs.DiffChoice,
    from_version: str | None,
    max_tokens: int,
    cursor: str | None,
) -> Reply:
    inventory = await evidence.inventory(ticker)
    earlier = await evidence.sources.inventory(inventory.ticker, from_version) if from_version else None
    diff = await pairs.diff_of(evidence, inventory, earlier, asked)
    evidence.skip(inventory, diff.skipped)
    notes = list(diff.remarks)
    rows = list(diff) if asked.kind else [row for row in diff if not row.is_small]
    if small := len(diff) - len(rows):
        notes.append(f"Left out: {count(small, 'small rewording')}. Ask for the kind wording or dates.")
    return await asyncio.to_thread(listed, evidence, _entries(diff, rows), max_tokens, cursor, notes)


def _entries(diff: Diff, rows: list[ChangedPassage]) -> Iterator[Entry]:
    tally = Counter(row.change for row in diff)
    summary = ", ".join(f"{number:,} {change}" for change, number in tally.items()) or "no changes"
    yield "", ", ".join(filter(None, [diff.section, f"{diff.old.path} to {diff.new.path}: {summary}"]))
    for row in rows:
        heading = f"# {row.change.capitalize()}"
        if row.is_heading:
            heading += " heading"
        elif row.heading:
            heading += f", under: {shortened(row.heading, HEADING_SHOWN)}"
        is_row = "\t" in row.text or (row.kind == "figures" and len(row.text) < LONGEST_ROW)
        if row.old and row.new and is_row:
            # Marks inside a table's row hide which column a figure is in.
            rows_now_and_then = (f"{label_of(side.locator)} {side.quote}" for side in (row.new, row.old))
            yield heading, "\nwas ".join(rows_now_and_then)
        elif row.old and row.new:
            yield heading, f"{label_of(row.new.locator)} was {label_of(row.old.locator)}\n{row.marked()}"
        else:
            yield heading, f"{label_of(row.new_locator or row.old_locator or '')}\n{one_line(row.text)}"
