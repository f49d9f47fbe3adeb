"""The outcome of verifying a workbook."""

from collections import Counter
from collections.abc import Sequence

from markupsafe import Markup

from kit.analysis.memos.check import Check
from kit.analysis.memos.memo import Memo
from kit.analysis.memos.uncited import Uncited
from kit.analysis.memos.verdict import Verdict
from kit.analysis.whereabouts import Whereabouts
from kit.display import RichCell, count, html_table
from kit.errors import InputError

CELLS_NAMED = 12


class WorkbookVerdict(Verdict):
    """A row for each input, and for each formula that is wrong or stale. `where` is its cell."""

    def __init__(
        self,
        name: str,
        checks: Sequence[Check],
        sound_formulas: int,
        unlinked: Sequence[Uncited],
        remarks: Sequence[str],
        *,
        strict: bool,
    ) -> None:
        super().__init__(Memo(), checks, unlinked, remarks, strict=strict)
        self._name, self._sound_formulas = name, sound_formulas
        self._displaced = [number for number in unlinked if number.in_formula]
        self._typed = [number for number in unlinked if not number.in_formula]

    def with_suggestions(self) -> str:
        """A workbook has no text to fill in, so this raises."""
        raise InputError("Links are filled into a memo, not into a workbook. Leave out --fill.")

    def _title(self) -> str:
        if not len(self):
            return f"Not verified: no note in {self._name} has a citation. Export it with --export."
        tally = Counter[str](check.status for check in self)
        tally.update(check.stale for check in self if check.stale)
        tally["gone from the newest version"] = sum(bool(check.gone) for check in self)
        parts = [f"{tally.pop('verified', 0):,} of {count(len(self), 'cell')} verified"]
        parts += [f"{number:,} {status}" for status, number in tally.items() if number]
        others = (
            (len(self._displaced), "formula", "broken by moved cells"),
            (self._sound_formulas, "formula", "sound"),
            (len(self._typed), "number", "uncited"),
        )
        parts += [f"{count(number, noun)} {state}" for number, noun, state in others if number]
        outcome = "Not verified" if not self.ok else "Partly sourced" if self.uncited else "OK"
        return f"{outcome}: {', '.join(parts)}"

    def _text_body(self, limit: int | None) -> str:
        lines = []
        for check in filter(_findings, self):
            lines.append(f"{_outcome(check):<13} {check.where}: {check.quote} ({check.description})")
            lines += [f"{'':14}{text}" for text in (*_findings(check), _source(check)) if text]
        return "\n".join(lines)

    def _html_body(self, limit: int) -> Markup:
        shown = [check for check in self if _findings(check)] or self[:limit]
        return html_table([_html_row(check) for check in shown])

    def _notes(self, limit: int | None) -> list[str]:
        notes = [f"{_cells(self._displaced)}: {self._displaced[0].reason}"] if self._displaced else []
        notes += [f"Typed in with no citation: {_cells(self._typed)}."] if self._typed else []
        if limit is not None and len(self) > limit and not any(map(_findings, self)):
            notes.append("To see every cell with its source, use .all().")
        return [*notes, *self.remarks]


def _findings(check: Check) -> list[str]:
    return [text for text in (check.reason, check.newer and check.newer.note) if text]


def _outcome(check: Check) -> str:
    return check.stale or check.status


def _source(check: Check) -> str:
    places = check.support.places if check.support else ()
    names = (Whereabouts(at.document).at(at.start if at.start < at.end else None) for at in places)
    return "; ".join(dict.fromkeys(map(str, names)))


def _html_row(check: Check) -> dict[str, object]:
    source: object = _source(check)
    if check.passage:
        opened = Markup("<details><summary>{}</summary>{}</details>")
        source = RichCell(opened.format(source, check.passage._html_body(1)), str(source))
    outcome = ". ".join([_outcome(check).capitalize(), *_findings(check)])
    return {
        "cell": check.where,
        "figure": check.description,
        "holds": check.quote,
        "check": outcome,
        "source": source,
    }


def _cells(numbers: Sequence[Uncited]) -> str:
    more = f" and {len(numbers) - CELLS_NAMED:,} more" if len(numbers) > CELLS_NAMED else ""
    return ", ".join(number.where for number in numbers[:CELLS_NAMED]) + more
