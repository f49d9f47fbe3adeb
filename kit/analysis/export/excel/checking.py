"""Verifying a workbook. Its citations go through the memo checker, as a memo of one link to a line."""

import asyncio
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from kit.analysis.export.excel.finding import CitedCells
from kit.analysis.export.excel.judging import CellJudge, plainly
from kit.analysis.export.excel.verdict import WorkbookVerdict
from kit.analysis.figures.written import Written
from kit.analysis.memos import checking
from kit.analysis.memos.check import Check
from kit.analysis.memos.claims import BETWEEN_CELLS, Claim
from kit.analysis.memos.memo import MAX_FILE_BYTES, MAX_MEMO, Memo
from kit.analysis.memos.sources import Sources
from kit.analysis.memos.support import CitedPlace
from kit.analysis.memos.uncited import Uncited
from kit.documents.office.saved_cells import read_saved_cells
from kit.errors import InputError, UnreadableError

MOVED = (
    "Cells were sorted, or moved by a script, and references did not follow them. So the sheet of sources "
    "may show other cells' numbers, and their notes were used."
)
NO_LIST = "The workbook has no sheet of sources, so a deleted input or note would go unseen."


async def verify_workbook(path: Path, sources: Sources, *, strict: bool = False) -> WorkbookVerdict:
    return await verify_cells(path.name, await asyncio.to_thread(read_workbook, path), sources, strict=strict)


async def verify_cells(
    name: str, found: CitedCells, sources: Sources, *, strict: bool = False
) -> WorkbookVerdict:
    checks: dict[str, Check] = {}
    remarks = [NO_LIST] if found.cited and not found.listed else []
    remarks += [MOVED] if found.were_moved else []
    for citations in _batches(note.citation for note in (*found.cited.values(), *found.listed.values())):
        verdict = await checking.verify(await asyncio.to_thread(Memo, "\n\n".join(citations)), sources)
        by_line = {f"line {2 * number + 1}": citation for number, citation in enumerate(citations)}
        checks |= {by_line[check.where]: check for check in verdict if check.where in by_line}
        remarks += [remark for remark in verdict.remarks if remark not in remarks]
    _keep_only_latest_superseded(checks.values())
    _excuse_adjusted_inputs(checks.values())
    judge = await asyncio.to_thread(CellJudge, found, checks)
    unlinked = list(_without_source(found))
    return WorkbookVerdict(name, judge.checks, judge.sound_formulas, unlinked, remarks, strict=strict)


def _batches(citations: Iterable[str]) -> Iterator[list[str]]:
    """A comparison of hundreds of companies is longer than one memo may be."""
    batch: list[str] = []
    length = 0
    for citation in dict.fromkeys(citations):
        if (length := length + len(citation)) > MAX_MEMO // 2:
            yield batch
            batch, length = [], len(citation)
        batch.append(citation)
    yield batch


def read_workbook(path: Path) -> CitedCells:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"{path} is over {MAX_FILE_BYTES // 10**6} MB. Verify a copy with fewer sheets.")
        return CitedCells(read_saved_cells(path.read_bytes()))
    except OSError as error:
        raise InputError(f"Could not read {path}: {error.strerror}. Check the path.") from None
    except UnreadableError as error:
        raise InputError(f"Could not read {path}. {error}") from None


def _keep_only_latest_superseded(checks: Collection[Check]) -> None:
    """A cell stands under its period. So only a company's last period is overtaken, and only by news."""
    figures = [(check, check.support.figure) for check in checks if check.support and check.support.figure]
    ends = sorted((figure.period_end or "", figure.ticker or "") for _, figure in figures)
    latest = {ticker: end for end, ticker in ends}
    for check, figure in figures:
        is_history = (figure.period_end or "") < latest[figure.ticker or ""]
        if check.stale == "superseded" and (is_history or _was_passed_over(check)):
            check.stale = check.newer = None


def _excuse_adjusted_inputs(checks: Collection[Check]) -> None:
    """An input from before a split is not stale while the formula that adjusts it is up to date."""
    adjusted = {
        _spot(place)
        for check in checks
        if check.support and check.support.arithmetic and not check.stale
        if any(kind == "number" for kind, _ in check.support.arithmetic.steps)
        for place in check.support.places
    }
    for check in (check for check in checks if check.stale == "restated"):
        if check.support and len(check.support.places) == 1 and _spot(check.support.places[0]) in adjusted:
            check.stale = check.newer = None


def _spot(place: CitedPlace) -> tuple[str, int]:
    return place.document.file.sha256, place.start


def _was_passed_over(check: Check) -> bool:
    """Whether the exported version already had the newer file, so that the older period was asked for."""
    assert check.support and check.newer
    document, newer = check.support.places[0].document, check.newer.locator.partition("?sha256=")[2]
    is_as_cited = document.locator in check.locator
    return is_as_cited and any(file.sha256[:32] == newer[:32] for file in document._inventory.files)


def _without_source(found: CitedCells) -> Iterator[Uncited]:
    for position, (at, value) in enumerate(found.uncited()):
        shown = plainly(value)
        text = BETWEEN_CELLS.join([*found.row_texts(at)[:1], shown])
        number = Written(shown, len(text) - len(shown), len(text), value)
        yield Uncited(Claim(text, text, str(at), position), number)
