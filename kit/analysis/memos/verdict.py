"""The outcome of verifying a memo."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from markupsafe import Markup

from kit.analysis.memos import rendering
from kit.analysis.memos.check import Check
from kit.analysis.memos.memo import Memo
from kit.analysis.quoting.locator import one_line
from kit.display import Rows, count, dtypes, shortened
from kit.errors import InputError
from kit.store.storage import write_atomically

QUOTE_SHOWN = 100


class Verdict(Rows[Check]):
    """A row for each citation. It shows as the memo, marked up, and is true only if `ok`."""

    columns = dtypes(
        "quote locator status reason gone where passage difference source_url found_at", gone="boolean"
    )

    def __init__(self, memo: Memo, checks: Sequence[Check], remarks: Sequence[str] = ()) -> None:
        super().__init__(checks)
        self._memo = memo
        self.uncited = memo.uncited
        """The figures in sentences that have no citation. They do not count against `ok`."""
        self.remarks = list(remarks)

    @property
    def citations(self) -> list[Check]:
        """The check of each citation, in the memo's order."""
        return list(self)

    @property
    def ok(self) -> bool:
        """Whether the memo has citations, and every one is verified."""
        return len(self) > 0 and all(check.status == "verified" for check in self)

    def __bool__(self) -> bool:
        return self.ok

    @property
    def exit_status(self) -> int:
        """1 unless `ok`."""
        return 0 if self.ok else 1

    def to_json(self) -> Any:
        return {
            "ok": self.ok,
            "summary": self._title(),
            "citations": [self._record(check) for check in self],
            "uncited": [asdict(figure) for figure in self.uncited],
            "notes": self.remarks,
        }

    def to_html(self) -> str:
        """The marked-up memo as one page that needs no other file and loads nothing."""
        return rendering.page(self._memo, self._repr_html_())

    def export(self, path: str | os.PathLike[str]) -> Path:
        """Write `to_html()` to a file."""
        target = Path(path).expanduser()
        # Another suffix is more likely a slip that would overwrite the memo itself.
        if target.suffix.lower() not in (".html", ".htm"):
            raise InputError(
                f"The export is a web page, but {target} is not named like one. End it in .html."
            )
        write_atomically(target, self.to_html().encode(errors="replace"))
        return target

    def _record(self, row: Check) -> dict[str, Any]:
        passage = row.passage and one_line(str(row.passage.in_context()))
        return {
            **super()._record(row),
            "passage": passage,
            "difference": row.difference and str(row.difference),
        }

    def _title(self) -> str:
        if not len(self):
            return "Not verified: the memo has no citations. A citation is a link: [quote](locator)."
        tally = Counter[str](check.status for check in self)
        tally["gone from the newest version"] = sum(bool(check.gone) for check in self)
        parts = [f"{tally.pop('verified', 0):,} of {count(len(self), 'citation')} verified"]
        parts += [f"{number:,} {status}" for status, number in tally.items() if number]
        return f"{'OK' if self.ok else 'Not verified'}: {', '.join(parts)}"

    def _text_body(self, limit: int | None) -> str:
        lines = []
        for number, check in enumerate(self, 1):
            if limit is not None and number > limit and not check.reason:
                continue
            quote = shortened(check.quote, QUOTE_SHOWN)
            lines.append(
                f"{number:>3} {check.status:<11} {check.where}: {f'“{quote}”' if quote else check.locator}"
            )
            lines += [f"{'':16}{detail}" for detail in (check.reason, check.difference) if detail]
        if self.uncited:
            lines.append(f"{count(len(self.uncited), 'figure')} with no citation:")
            lines += [
                f"    {where}: {figures} in “{text}”" for where, figures, text in self._uncited_sentences()
            ]
        return "\n".join(lines)

    def _uncited_sentences(self) -> list[tuple[str, str, str]]:
        figures: dict[tuple[str, str], list[str]] = {}
        for uncited in self.uncited:
            figures.setdefault((uncited.where, uncited.sentence), []).append(uncited.figure)
        return [(where, ", ".join(found), sentence) for (where, sentence), found in figures.items()]

    def _html_body(self, limit: int) -> Markup:
        return rendering.marked_up(self._memo, self.citations, self._uncited_sentences())

    def _notes(self, limit: int | None) -> list[str]:
        return self.remarks
