"""The outcome of verifying a workbook."""

from collections import Counter
from collections.abc import Sequence

from markupsafe import Markup

from kit.analysis.memos.check import Check
from kit.analysis.memos.memo import Memo
from kit.analysis.memos.uncited import Uncited
from kit.analysis.memos.verdict import Verdict
from kit.analysis.source_view.web_page import web_page
from kit.display import RichCell, count, html_table
from kit.errors import InputError

CELLS_NAMED = 12
PASSAGE_ROWS = 5
_PAGE_STYLE = Markup(
    "<style>:root{color-scheme:light dark}body{font:15px/1.5 system-ui,sans-serif;margin:2em}"
    "table{border-collapse:collapse}td,th{padding:.3em .6em}"
    ".kit>table>*>tr{border-bottom:1px solid #8884}</style>"
)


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

    def with_suggestions(self) -> str:
        """A workbook has no text to fill in, so this raises."""
        raise InputError("Links are filled into a memo, not into a workbook. Leave out --fill.")

    def to_html(self) -> str:
        """Every cell and its source, as one page that needs no other file and loads nothing."""
        return web_page(self._name, _PAGE_STYLE, Markup(self._whole.all()._repr_html_()))

    def _title(self) -> str:
        if not len(self):
            return f"Not verified: no note in {self._name} has a citation. Export it with --export."
        tally = Counter[str](check.status for check in self)
        tally.update(check.stale for check in self if check.stale)
        tally["gone from the newest version"] = sum(bool(check.gone) for check in self)
        parts = [f"{tally.pop('verified', 0):,} of {count(len(self), 'cell')} verified"]
        parts += [f"{number:,} {status}" for status, number in tally.items() if number]
        others = (
            (self._sound_formulas, "formula", "sound"),
            (len(self.uncited), "number", "uncited"),
        )
        parts += [f"{count(number, noun)} {state}" for number, noun, state in others if number]
        outcome = "Not verified" if not self.ok else "Partly sourced" if self.uncited else "OK"
        return f"{outcome}: {', '.join(parts)}"

    def _text_body(self, limit: int | None) -> str:
        lines = []
        for check in self._shown(0):
            lines.append(f"{_outcome(check):<13} {check.where}: {check.quote} ({check.description})")
            lines += [f"{'':14}{text}" for text in (*_findings(check), _source(check)) if text]
        return "\n".join(lines)

    def _html_body(self, limit: int) -> Markup:
        return html_table([_html_row(check) for check in self._shown(limit)])

    def _shown(self, limit: int) -> list[Check]:
        """Every cell with a finding, the worst first, and then the others."""
        found = sorted(filter(_findings, self), key=_rank)
        return [*found, *(check for check in self if not _findings(check))][: max(limit, len(found))]

    def _notes(self, limit: int | None) -> list[str]:
        notes = [f"Typed in with no citation: {_cells(self.uncited)}."] if self.uncited else []
        if limit is not None and len(self) > len(self._shown(limit)):
            notes.append("To see every cell with its source, use .all().")
        return [*notes, *self.remarks]


def _findings(check: Check) -> list[str]:
    return [text for text in (check.reason, check.newer and check.newer.note) if text]


def _rank(check: Check) -> tuple[bool, ...]:
    """One move can break dozens of formulas, which must not bury an edited input."""
    return check.status == "verified", check.status == "miscalculated", check.stale != "restated"


def _outcome(check: Check) -> str:
    return check.stale or check.status


def _source(check: Check) -> str:
    passages = [check.passage, *(given.passage for given in check.inputs)]
    return "; ".join(dict.fromkeys(str(passage.source) for passage in passages if passage))


def _html_row(check: Check) -> dict[str, object]:
    """Only a cell with a finding opens to its place in the filing, since a workbook has hundreds."""
    source: object = _source(check)
    passages = [check.passage] if check.passage else [given.passage for given in check.inputs]
    if passages and _findings(check):
        views = Markup().join(passage._html_body(PASSAGE_ROWS) for passage in passages)
        source = RichCell(
            Markup("<details><summary>{}</summary>{}</details>").format(source, views), str(source)
        )
    outcome = Markup("<b>{}</b> {}").format(_outcome(check), " ".join(_findings(check)))
    figure = {"cell": check.where, "figure": check.description, "holds": check.quote}
    return {**figure, "check": RichCell(outcome, outcome.striptags()), "source": source}


def _cells(numbers: Sequence[Uncited]) -> str:
    more = f" and {len(numbers) - CELLS_NAMED:,} more" if len(numbers) > CELLS_NAMED else ""
    return ", ".join(number.where for number in numbers[:CELLS_NAMED]) + more
