"""A ticker's new files, each with the main changes in its risks and its guidance."""

import asyncio
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress

from kit.analysis.diff import ChangedPassage, compare
from kit.analysis.filings import oldest_first, whole_reports
from kit.analysis.filings.calendar import kind_of_file
from kit.analysis.filings.choosing import label
from kit.analysis.financials.reports import may_hold_statements
from kit.analysis.memos.sources import Sources
from kit.analysis.quoting.locator import file_address
from kit.analysis.quoting.pinned import PinnedText
from kit.client.watch.report import News
from kit.client.watch.state import DIGITS
from kit.documents.forms import ANNOUNCEMENTS
from kit.errors import InputError, NotFoundError, UnreadableError
from kit.stopping import stop_if_abandoned
from kit.store.file import File
from kit.store.inventory import Inventory

MOST_COMPARED = 12
CHANGES_SHOWN = 5
_COMPARED = ("annual", "quarterly", *ANNOUNCEMENTS)
_OUTLOOK = re.compile(
    r"(?i)\b(?:(?:we|company) (?:\w+ )?(?:expect|anticipate)s?|our (?:\S+ ){0,3}(?:guidance|outlook))\b"
)
_ACCOUNTING = re.compile(r"(?i)recogni[sz]|\bvest|amorti[sz]|reclassif|accounting|realized")
_NO_UPDATE = re.compile(r"(?i)no material changes?|annual report on form")


async def filings_of(
    sources: Sources, newest: Inventory, seen: Collection[str], remarks: list[str]
) -> list[News]:
    """Oldest first. `seen` has the starts of the hashes that are no news."""
    new = {file.path for file in newest.files if file.sha256[:DIGITS] not in seen}
    if not new:
        return []
    # Where a server says nothing of a file, only reading it tells what it is.
    untold = [f for f in await sources.described(newest) if f.path in new and not (f.kind or f.form)]
    for file in list(filter(may_hold_statements, untold))[-MOST_COMPARED:]:
        with suppress(NotFoundError):
            await sources.fetch(newest, file)
    files = await sources.described(newest)
    added = oldest_first(file for file in files if file.path in new)
    pairs = [(old, file) for file in added if (old := _predecessor(file, files))]
    if pairs[MOST_COMPARED:]:
        remarks.append(f"Only the last {MOST_COMPARED} of {newest.ticker}'s new filings were compared.")
    earlier, items = {file.path: old for old, file in pairs[-MOST_COMPARED:]}, []
    for file in added:
        items.append(_filing(newest, file))
        try:
            if old := earlier.get(file.path):
                sides = [await sources.document(newest, side) for side in (old, file)]
                items += await asyncio.to_thread(list, _changes(*sides, remarks=remarks))
        except (UnreadableError, NotFoundError) as error:
            remarks.append(f"Could not compare {file.path} of {newest.ticker} with the one before. {error}")
    return items


def _filing(inventory: Inventory, file: File) -> News:
    part = "" if file.fiscal_period in (None, "FY") else f"{file.fiscal_period} "
    period = file.fiscal_year and file.kind != "current" and f"{part}fiscal {file.fiscal_year}"
    named = [f"{inventory.ticker} {label(file) or 'file'}", period, file.filed and f"filed {file.filed}"]
    return News(
        "filing",
        ", ".join(str(name) for name in named if name),
        ticker=inventory.ticker,
        path=file.path,
        locator=file_address(inventory.ticker, inventory.version, file.path, file.sha256),
    )


def _predecessor(file: File, files: Sequence[File]) -> File | None:
    """A quarterly report follows the last report of either kind. An amendment or an exhibit has none."""
    kind = kind_of_file(file)
    kinds = ("annual", kind) if kind == "quarterly" else (kind,)
    same = whole_reports([other for other in files if kind_of_file(other) in kinds], kind)
    return same[same.index(file) - 1] if kind in _COMPARED and file in same[1:] else None


def _changes(old: PinnedText, new: PinnedText, *, remarks: list[str]) -> Iterator[News]:
    kind, guidance = kind_of_file(new.file), compare(old, new).where(about="guidance")
    diffs = {"guidance": guidance}
    if kind not in ANNOUNCEMENTS:
        diffs = {"guidance": guidance.where(lambda row: row.new_text and _is_outlook(row.new_text))}
        # A small company may leave the Item out.
        stop_if_abandoned()
        with suppress(NotFoundError, InputError):
            risks = compare(old, new, "Risk Factors")
            # A quarterly report only updates the risks, so what it leaves out still stands.
            diffs = {"risks": risks.where(lambda row: kind == "annual" or _is_an_update(row)), **diffs}
    told = set()
    for topic, diff in diffs.items():
        remarks += [f"Not compared: {entry.path} of {new.ticker}. {entry.reason}" for entry in diff.skipped]
        for row in (row for row in diff.main(CHANGES_SHOWN) if row.text not in told):
            told.add(row.text)
            yield News(
                "change",
                row.marked() if row.old and row.new else row.text,
                ticker=new.ticker,
                path=new.path,
                where=topic,
                status="changed" if row.change == "reworded" else row.change,
                locator=row.new_locator or row.old_locator,
                note=None if row.is_heading else row.heading,
                markdown=row.markdown,
            )


def _is_outlook(text: str) -> bool:
    """A report also expects to recognize, vest and amortize."""
    return bool(_OUTLOOK.search(text) and not _ACCOUNTING.search(text))


def _is_an_update(row: ChangedPassage) -> bool:
    return bool(row.new_text) and not _NO_UPDATE.search(row.text)
