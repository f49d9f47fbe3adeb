"""Whether each cited cell still holds, or works out, the figure that its source has."""

from collections.abc import Mapping
from dataclasses import replace
from decimal import Decimal

from kit.analysis.export.excel.captions import wrong_captions
from kit.analysis.export.excel.finding import CitedCells
from kit.analysis.export.excel.formulas import refers_to_cells, worked_out
from kit.analysis.figures.workbook.notes import FORMULA, INPUT, CellNote
from kit.analysis.figures.written import numbers_in
from kit.analysis.memos.check import Check, Status
from kit.display import shortened
from kit.documents.numerals import EXACT
from kit.documents.office.saved_cells import CellAddress, SavedCell

# What a spreadsheet's floating point may be out by.
ABSOLUTE_SLACK, RELATIVE_SLACK = Decimal("1e-7"), Decimal("1e-12")
TEXT_SHOWN = 60
RESTORE = "Restore it, or delete its note and its row on the sheet of sources to make it your own."
MOVED = "Cells may have moved from under it. Mend its references, or export again."
DELETED = "This input is no longer in the workbook. Restore it, or delete this row too."
BROKEN_LINK = "The note's citation is damaged. Copy it again from the sheet of sources."


class CellJudge:
    """`checks` has the memo checker's word on each citation."""

    def __init__(self, found: CitedCells, checks: Mapping[str, Check]) -> None:
        self._found, self._checks = found, checks
        self._right = {
            at: value
            for at, note in found.cited.items()
            if (value := self._right_value(at, note)) is not None
        }
        self.checks: list[Check] = []
        """Of each input, and of each formula that is wrong or stale."""
        self.sound_formulas = 0
        for at, note in found.cited.items():
            self._judge(at, note)
        for at, note in found.deleted.items():
            if note.kind != FORMULA:
                self.checks.append(_failed(self._check(at, note), "unavailable", DELETED))
        for at, note, reason in wrong_captions(found):
            check = _failed(self._check(at, note), "contradicted", reason)
            self.checks.append(replace(check, quote=_content(found.cells[at]), description="Caption"))
        for at, note in found.listed.items():
            self._judge_listed(at, note)

    def _check(self, at: CellAddress, note: CellNote) -> Check:
        damaged = Check("", note.citation, "", "malformed", BROKEN_LINK)
        check = replace(self._checks.get(note.citation, damaged), where=str(at))
        check.description = ", ".join(filter(None, [note.row, note.column])) or check.description
        return check

    def _right_value(self, at: CellAddress, note: CellNote) -> Decimal | None:
        """In the cell's scale. It is read from the source, since a citation's own number may be rounded."""
        check = self._checks.get(note.citation)
        if not (check and check.status == "verified" and (written := next(numbers_in(check.quote), None))):
            return None
        exact = check.support.value if check.support else None
        value = written.value if exact is None else exact.copy_sign(written.digits or exact)
        scaled = [value.scaleb(-power, EXACT) for power in note.powers]
        return next((one for one in scaled if _agree(self._shown(at), one)), scaled[0])

    def _judge(self, at: CellAddress, note: CellNote) -> None:
        check, cell, right = self._check(at, note), self._found.cells[at], self._right.get(at)
        is_live = bool(cell.formula and note.kind != INPUT and refers_to_cells(cell.formula))
        if right is not None:
            fault = self._formula_fault(at, cell, right) if is_live else _entry_fault(cell, note, right)
            if fault:
                _failed(check, "miscalculated" if note.kind == FORMULA else "misquoted", fault)
                check.quote = _content(cell)
            elif label := self._found.wrong_label(at):
                reason = f"It stands by “{label}”, but is the figure for {check.description}. Move it back."
                _failed(check, "contradicted", reason)
            elif note.kind == FORMULA and not is_live:
                check.reason = "Its formula was replaced by its value, so it no longer follows its inputs."
        if is_live and check.status == "verified" and not check.stale:
            self.sound_formulas += 1
        else:
            self.checks.append(check)

    def _judge_listed(self, at: CellAddress, note: CellNote) -> None:
        """On the sheet of sources, a number typed over a link. What links show is judged in its own cell."""
        cell, right = self._found.cells.get(at, SavedCell()), self._right_value(at, note)
        is_typed = cell.value is not None and not cell.formula
        if is_typed and right is not None and (fault := _entry_fault(cell, note, right)):
            check = _failed(self._check(at, note), "misquoted", fault)
            self.checks.append(replace(check, quote=_content(cell)))

    def _formula_fault(self, at: CellAddress, cell: SavedCell, right: Decimal) -> str | None:
        """It is worked out with the right inputs, so that one wrong input is one fault."""
        assert cell.formula
        result = worked_out(cell.formula, at.sheet, lambda other: self._right.get(other, self._shown(other)))
        moved = MOVED if self._found.were_moved else None
        if result is None and cell.value is None:
            remedy = moved or "Recalculate and save."
            return f"Its formula has no result here. It should give {plainly(right)}. {remedy}"
        if not _agree(gives := cell.value if result is None else result, right):
            remedy = moved or RESTORE
            return f"Its formula gives {plainly(gives)}, but the sources give {plainly(right)}. {remedy}"
        if cell.value is not None and not _agree(cell.value, right):
            as_saved = worked_out(cell.formula, at.sheet, self._shown)
            if as_saved is not None and not _agree(cell.value, as_saved):
                return f"It was saved with {plainly(cell.value)}, not its result. Recalculate and save."
        return None

    def _shown(self, at: CellAddress) -> Decimal | str | None:
        cell = self._found.cells.get(at, SavedCell())
        return "#N/A" if cell.formula and cell.value is None else cell.value


def _entry_fault(cell: SavedCell, note: CellNote, right: Decimal) -> str | None:
    if cell.formula and note.kind == INPUT:
        problem = "The input was replaced by a formula"
    elif _agree(worked_out(cell.formula, "", lambda _: None) if cell.formula else cell.value, right):
        return None
    elif note.kind == FORMULA and cell.value is not None:
        problem = "Its formula was typed over"
    elif cell.value is None and not cell.formula:
        problem = "The cell was emptied"
    else:
        problem = (
            "The number was replaced by text" if isinstance(cell.value, str) else "The number was edited"
        )
    return f"{problem}. It should be {plainly(right)}{f' ({note.unit})' if note.unit else ''}. {RESTORE}"


def _failed(check: Check, status: Status, reason: str) -> Check:
    check.status, check.reason, check.stale, check.newer = status, reason, None, None
    return check


def _agree(held: Decimal | str | None, right: Decimal) -> bool:
    slack = ABSOLUTE_SLACK + RELATIVE_SLACK * abs(right)
    return isinstance(held, Decimal) and EXACT.subtract(held, right).copy_abs() <= slack


def _content(cell: SavedCell) -> str:
    return plainly(cell.formula or cell.value)


def plainly(value: Decimal | str | None) -> str:
    return f"{float(value):,.15g}" if isinstance(value, Decimal) else shortened(value or "", TEXT_SHOWN)
