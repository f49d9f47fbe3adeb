"""The outcome of verifying a memo."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

from markupsafe import Markup

from kit.analysis.memos import rendering
from kit.analysis.memos.check import Check, CheckedInput
from kit.analysis.memos.filling import filled
from kit.analysis.memos.marks import Mark, marks_of
from kit.analysis.memos.memo import Memo
from kit.analysis.memos.uncited import Uncited
from kit.analysis.quoting.locator import one_line
from kit.analysis.source_view.web_page import write_page
from kit.display import Result, Rows, count, dtypes, shortened

QUOTE_SHOWN = 100


class Verdict(Rows[Check]):
    """A row for each citation. It shows as the memo, marked up, and is true only if `ok`."""

    columns = dtypes(
        "quote locator status reason gone where passage difference source_url found_at "
        "kind description stale newer",
        gone="boolean",
    )

    def __init__(
        self,
        memo: Memo,
        checks: Sequence[Check],
        unlinked: Sequence[Uncited] = (),
        remarks: Sequence[str] = (),
        *,
        strict: bool = False,
    ) -> None:
        super().__init__(checks)
        self._memo, self._unlinked, self.strict = memo, unlinked, strict
        self.uncited = [number for number in unlinked if number.standing == "uncited"]
        """The numbers in sentences that have no citation. They count against `ok` if `strict`."""
        self.unsupported = [number for number in unlinked if number.standing == "unsupported"]
        """The numbers beside a citation that its source does not bear out. They count against `ok`."""
        self.remarks = list(remarks)

    @property
    def citations(self) -> list[Check]:
        """The check of each citation, in the memo's order."""
        return list(self)

    @property
    def stale(self) -> list[Check]:
        """The checks whose `stale` is set. They do not count against `ok`."""
        return [check for check in self if check.stale]

    @property
    def ok(self) -> bool:
        """Whether the memo has citations, every one is verified, and its other numbers are accounted for."""
        if self.unsupported or (self.strict and self.uncited):
            return False
        return len(self._whole) > 0 and all(check.status == "verified" for check in self._whole)

    def __bool__(self) -> bool:
        return self.ok

    @property
    def exit_status(self) -> int:
        """1 unless `ok`."""
        return 0 if self.ok else 1

    def to_json(self) -> Any:
        return {
            "ok": self.ok,
            "summary": self._shown_title(),
            "citations": [self._record(check) for check in self],
            "uncited": [number.to_json() for number in self.uncited],
            "unsupported": [number.to_json() for number in self.unsupported],
            "notes": self.remarks,
        }

    def with_suggestions(self) -> str:
        """The memo's text, or a notebook's JSON, with each suggested link in place of its number."""
        return filled(self._memo, self._unlinked)

    def to_html(self) -> str:
        """The marked-up memo as one page that needs no other file and loads nothing."""
        whole = self._whole
        outcome = "wrong" if not self.ok else "uncited" if self.uncited or whole.stale else "verified"
        return rendering.page(self._memo, whole._marks(), whole._title(), whole._all_notes(None), outcome)

    def export(self, path: str | os.PathLike[str]) -> Path:
        """Write `to_html()` to a file."""
        return write_page(path, self.to_html)

    def _marks(self) -> list[Mark]:
        return marks_of(self._memo, self.citations, self._unlinked)

    def _record(self, row: Check) -> dict[str, Any]:
        passage = row.passage and one_line(str(row.passage.in_context()))
        return {
            **super()._record(row),
            "passage": passage,
            "newer": row.newer and row.newer._asdict(),
            "difference": row.difference and str(row.difference),
            **({"inputs": [_input_record(given) for given in row.inputs]} if row.inputs else {}),
        }

    def _title(self) -> str:
        uncited = [f"{count(len(self.uncited), 'number')} uncited"] if self.uncited else []
        if not len(self):
            problem = ", and ".join(["the memo has no citations", *uncited])
            return f"Not verified: {problem}. A citation is a link: [quote](locator)."
        tally = Counter[str](check.status for check in self)
        tally["stale"] = len(self.stale)
        tally["gone from the newest version"] = sum(bool(check.gone) for check in self)
        parts = [f"{tally.pop('verified', 0):,} of {count(len(self), 'citation')} verified"]
        parts += [f"{number:,} {status}" for status, number in tally.items() if number]
        if self.unsupported:
            parts.append(f"{count(len(self.unsupported), 'number')} not in the cited source")
        if estimates := sum(link.kind == "estimate" for claim in self._memo.claims for link in claim.links):
            parts.append(f"{count(estimates, 'estimate')} by the author")
        outcome = "Not verified" if not self.ok else "Partly sourced" if uncited else "OK"
        return f"{outcome}: {', '.join(parts + uncited)}"

    def _text_body(self, limit: int | None) -> str:
        lines = []
        for number, check in enumerate(self, 1):
            if limit is not None and number > limit and not (check.reason or check.stale):
                continue
            quote = shortened(check.quote, QUOTE_SHOWN)
            what = f"“{quote}”" if quote else check.locator
            lines.append(f"{number:>3} {check.status:<11} {check.where}: {what}")
            lines += [f"{'':16}{detail}" for detail in _details(check) if detail]
        for title, numbers in (
            ("not in the cited source", self.unsupported),
            ("with no citation", self.uncited),
        ):
            if numbers:
                lines.append(f"{count(len(numbers), 'number')} {title}:")
                lines += _by_sentence(numbers)
        return "\n".join(lines)

    def _html_body(self, limit: int) -> Markup:
        if self._part_of is not None:
            return Result._html_body(self, len(self))
        return rendering.in_notebook(self._memo, self._marks())

    def _notes(self, limit: int | None) -> list[str]:
        return self.remarks


def _details(check: Check) -> Iterator[object]:
    yield from (check.reason, check.difference)
    if check.newer:
        yield f"Stale, {check.stale}: {check.newer.note}"
        yield check.newer.markdown and f"  {check.newer.markdown}"
    yield from (check.description, check.passage and check.passage.source)
    yield from (f"{given.label}: {given.description} ({given.passage.source})" for given in check.inputs)


def _input_record(given: CheckedInput) -> dict[str, str]:
    return {"label": given.label, "description": given.description, "locator": given.locator}


def _by_sentence(numbers: Sequence[Uncited]) -> Iterator[str]:
    for _, group in groupby(numbers, lambda number: number.claim.position):
        same = list(group)
        yield f"    {same[0].where}: {', '.join(number.figure for number in same)} in “{same[0].sentence}”"
        details = [number.reason for number in same if number.reason]
        for number in (number for number in same if number.suggestion):
            details += [f"{number.figure} matches {number.description}", f"  {number.suggestion}"]
        yield from (f"{'':8}{detail}" for detail in dict.fromkeys(details))
